"""The shared regression on arm features, beside batch simulators in NumPy and in JAX.

The baselines use the tricks that the workbench does. With fixed vectors they keep each arm's
estimate and variance up to date with one product a step, and Thompson keeps a root of the inverse.
They draw their noise before the loop, and JAX works in single precision and is timed in two
layouts. Rates are million pulls a second.
"""

import functools
import statistics

import numpy as np

import workbench
from tests.benchmarks.engine import rate, seconds

AGENTS = ("lin-ucb", "lin-thompson", "lin-greedy")
SHAPES = (  # runs, steps, arms, features, fresh
    (1000, 500, 20, 4, False),
    (200, 1000, 100, 10, False),
    (32, 1000, 500, 16, False),
    (16, 2000, 40, 40, False),
    (1, 20_000, 30, 8, False),
    (500, 300, 10, 5, True),
    (48, 200, 50, 20, True),
    (1, 5000, 20, 10, True),
)


def _times(xp, rows, x):
    """Each run's rows [run, row, j] times its x [run, j]. XLA fuses a sum better than a product."""
    return (rows @ x[..., None])[..., 0] if xp is np else xp.sum(rows * x[:, None], axis=2)


def _combined(xp, rows, x):
    """The sum of each run's rows [run, j, column], weighted by its x [run, j]."""
    return (x[:, None] @ rows)[:, 0] if xp is np else xp.sum(rows * x[..., None], axis=1)


class Batch:
    """One step for all runs at once. `xp` is NumPy or JAX's version of it."""

    def __init__(self, xp, agent, runs, arms, features, fresh, arms_last):
        self.xp, self.agent, self.fresh, self.arms_last = xp, agent, fresh, arms_last
        self.runs, self.arms, self.features = runs, arms, features
        self.shape = (runs, features, arms) if arms_last else (runs, arms, features)
        self.feature_axis = 1 if arms_last else 2
        self.by_arm = functools.partial(_combined if arms_last else _times, xp)

    def on_sphere(self, normals):
        squares = (normals * normals).sum(axis=self.feature_axis, keepdims=True)
        return normals / self.xp.sqrt(squares)

    def start(self):
        """θ, the inverse or its root, and each arm's estimate and variance."""
        xp, runs, features = self.xp, self.runs, self.features
        matrix = xp.tile(xp.eye(features), (runs, 1, 1))
        by_arm = xp.zeros((runs, self.arms))
        return xp.zeros((runs, features)), matrix, by_arm, by_arm + 1

    def choose(self, state, vectors, luck):
        xp, (theta, matrix, levels, variances) = self.xp, state
        if self.agent == "lin-thompson":
            return self.by_arm(vectors, theta + _times(xp, matrix, luck)).argmax(axis=1)
        if self.fresh:
            levels = self.by_arm(vectors, theta)
        if self.agent == "lin-greedy":
            return xp.where(luck < 0.1, (luck * 10 * self.arms).astype(int), levels.argmax(axis=1))
        if self.fresh:
            products = matrix @ vectors if self.arms_last else vectors @ matrix
            variances = (products * vectors).sum(axis=self.feature_axis)
        return (levels + xp.sqrt(xp.maximum(variances, 0))).argmax(axis=1)

    def step(self, state, vectors, means, best, luck, noise):
        xp, each = self.xp, self.xp.arange(self.runs)
        arm = self.choose(state, vectors, luck)
        theta, matrix, levels, variances = state
        phi = vectors[each, :, arm] if self.arms_last else vectors[each, arm]
        mean = means[each, arm]
        reward = mean + noise
        if self.agent == "lin-thompson":  # Potter's update of a root of the inverse
            f = _combined(xp, matrix, phi)
            u = _times(xp, matrix, f)
            damping = 1 / (1 + (f * f).sum(axis=1, keepdims=True))
            matrix = matrix - (u * (damping / (1 + xp.sqrt(damping))))[..., None] * f[:, None]
        else:
            u = _times(xp, matrix, phi)
            damping = 1 / (1 + (u * phi).sum(axis=1, keepdims=True))
            matrix = matrix - (u * damping)[..., None] * u[:, None]
        move = damping * (reward - (theta * phi).sum(axis=1))[:, None]
        if not self.fresh and self.agent != "lin-thompson":
            overlaps = self.by_arm(vectors, u)
            levels = levels + move * overlaps
            if self.agent == "lin-ucb":
                variances = variances - damping * overlaps * overlaps
        return (theta + move * u, matrix, levels, variances), (reward.mean(), (best - mean).mean())


def with_numpy(agent, runs, steps, arms, features, fresh):
    batch = Batch(np, agent, runs, arms, features, fresh, arms_last=True)
    rng = np.random.Generator(np.random.SFC64(1))
    truth, noises = rng.standard_normal((runs, features)), rng.standard_normal((steps, runs))
    lucks = rng.random((steps, runs))
    if agent == "lin-thompson":
        lucks = rng.standard_normal((steps, runs, features))
    state, curves = batch.start(), []
    for t in range(steps):
        if fresh or not t:
            vectors = batch.on_sphere(rng.standard_normal(batch.shape))
            means = batch.by_arm(vectors, truth)
            best = means.max(axis=1)
        state, point = batch.step(state, vectors, means, best, lucks[t], noises[t])
        curves.append(point)
    return np.array(curves).T


def jitted(agent, runs, steps, arms, features, fresh, arms_last):
    import jax
    import jax.numpy as jnp
    from jax import random

    batch = Batch(jnp, agent, runs, arms, features, fresh, arms_last)

    def curves(key):
        keys = random.split(key, 4)
        truth = random.normal(keys[0], (runs, features))
        noises = random.normal(keys[1], (steps, runs))
        lucks = random.uniform(keys[2], (steps, runs))
        if agent == "lin-thompson":
            lucks = random.normal(keys[2], (steps, runs, features))
        normals = random.normal(keys[3], (steps if fresh else 1, *batch.shape))

        def arms_from(normals):
            vectors = batch.on_sphere(normals)
            means = batch.by_arm(vectors, truth)
            return vectors, means, means.max(axis=1)

        fixed = arms_from(normals[0])

        def step(state, drawn):
            normals, luck, noise = drawn
            return batch.step(state, *(arms_from(normals) if fresh else fixed), luck, noise)

        return jax.lax.scan(step, batch.start(), (normals if fresh else None, lucks, noises))[1]

    compiled, key = jax.jit(curves), random.key(1)
    jax.block_until_ready(compiled(key))
    return lambda: np.array(compiled(key))


def main(shapes=SHAPES):
    ratios = {}
    print("| Runs × steps × arms × features | Agent | NumPy | JAX | Workbench | Ratio | Regrets |")
    for shape in shapes:
        runs, steps, arms, features, fresh = shape
        testbed = workbench.ArmFeatures(arms=arms, features=features, fresh=fresh)
        for agent in AGENTS:
            peers = [functools.partial(with_numpy, agent, *shape)]
            peers += [jitted(agent, *shape, arms_last) for arms_last in (True, False)]
            numpy, *jax = (runs * steps / seconds(peer, repeat=2) / 1e6 for peer in peers)
            agents = [{"kind": agent}]
            described = workbench.Experiment(testbed=testbed, agents=agents, runs=runs, steps=steps)
            ours = rate(described)
            ratio = ratios[shape, agent] = ours / max(numpy, *jax)
            # That the regrets are alike shows that both play the same game.
            regrets = peers[1]()[1].sum(), workbench.simulate(described).summary["regret"][0]
            size = " × ".join(f"{n:,}" for n in shape[:4]) + (", fresh" if fresh else "")
            rates = f"{numpy:.2g} | {max(jax):.2g} | {ours:.3g} | {ratio:.1f}"
            print(f"| {size} | {agent} | {rates} | {regrets[0]:.0f}, {regrets[1]:.0f} |")
    several = [ratio for (shape, _), ratio in ratios.items() if shape[0] > 1]
    for name, some in (("all", list(ratios.values())), ("more than one run", several)):
        print(
            f"{name}: worst {min(some):.1f}, geometric mean {statistics.geometric_mean(some):.1f}"
        )
