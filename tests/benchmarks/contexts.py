"""The linear agents beside batch simulators that keep each inverse by rank-one updates.

Rates are million pulls a second, the best of three. JAX works in single precision.
"""

import functools
import statistics

import numpy as np

import workbench
from tests.benchmarks.engine import rate, seconds

AGENTS = ("lin-ucb", "lin-thompson", "lin-greedy")
SHAPES = (  # runs, steps, arms, features
    (1000, 500, 5, 2),
    (200, 1000, 10, 10),
    (16, 1000, 10, 50),
    (1, 10_000, 5, 10),
    (100, 500, 30, 5),
    (100, 500, 3, 25),
    (2, 5000, 10, 10),
    (16, 400, 5, 80),
    (16, 200, 10, 100),
)


def _choose(xp, agent, estimates, inverses, phi, normals, coins):
    """`xp` is NumPy or JAX's version of it."""
    runs, arms, size = inverses.shape[:3]
    if agent == "lin-greedy":
        return xp.where(coins < 0.1, (coins * 10 * arms).astype(int), estimates.argmax(axis=1))
    if xp is np:
        products = (inverses.reshape(runs, -1, size) @ phi[..., None]).reshape(runs, arms, size)
        variances = (products @ phi[..., None])[..., 0]
    else:
        variances = xp.einsum("raij,rj,ri->ra", inverses, phi, phi)
    weight = normals() if agent == "lin-thompson" else 1.0
    return (estimates + weight * xp.sqrt(variances)).argmax(axis=1)


def with_numpy(agent, runs, steps, arms, features):
    rng, size, each = np.random.default_rng(1), features + 1, np.arange(runs)
    truth = rng.normal(0, size**-0.5, (runs, arms, size))
    weights = np.zeros_like(truth)
    inverses = np.broadcast_to(np.eye(size), (runs, arms, size, size)).copy()
    normals = functools.partial(rng.standard_normal, (runs, arms))
    curves = []
    for _ in range(steps):
        phi = rng.uniform(-1, 1, (runs, size))
        phi[:, 0] = 1
        means, estimates = ((one @ phi[..., None])[..., 0] for one in (truth, weights))
        arm = _choose(np, agent, estimates, inverses, phi, normals, rng.random(runs))
        paid = means[each, arm] + rng.standard_normal(runs)
        inverse = inverses[each, arm]
        u = (inverse @ phi[..., None])[..., 0]
        damped = u / (1 + np.einsum("ri,ri->r", u, phi))[:, None]
        inverses[each, arm] = inverse - damped[:, :, None] * u[:, None]
        weights[each, arm] += damped * (paid - estimates[each, arm])[:, None]
        curves.append((paid.mean(), np.mean(means.max(axis=1) - means[each, arm])))
    return curves


@functools.cache
def _jitted(agent, runs, steps, arms, features):
    import jax
    import jax.numpy as jnp
    from jax import random

    size, each = features + 1, jnp.arange(runs)

    def curves(key):
        truth = random.normal(key, (runs, arms, size)) * size**-0.5

        def step(state, t):
            weights, inverses = state
            keys = random.split(random.fold_in(key, t), 3)
            phi = random.uniform(keys[0], (runs, size), minval=-1).at[:, 0].set(1)
            means, estimates = (jnp.sum(one * phi[:, None], axis=2) for one in (truth, weights))
            normals = functools.partial(random.normal, keys[1], (runs, arms))
            coins = random.uniform(keys[1], (runs,))
            arm = _choose(jnp, agent, estimates, inverses, phi, normals, coins)
            paid = means[each, arm] + random.normal(keys[2], (runs,))
            u = jnp.sum(inverses[each, arm] * phi[:, None], axis=2)
            damped = u / (1 + jnp.sum(u * phi, axis=1))[:, None]
            inverses = inverses.at[each, arm].add(-damped[:, :, None] * u[:, None])
            weights = weights.at[each, arm].add(damped * (paid - estimates[each, arm])[:, None])
            regret = jnp.mean(means.max(axis=1) - means[each, arm])
            return (weights, inverses), (paid.mean(), regret)

        start = 0 * truth, jnp.broadcast_to(jnp.eye(size), (runs, arms, size, size))
        return jax.lax.scan(step, start, jnp.arange(steps))[1]

    compiled = jax.jit(curves)
    return lambda: jax.block_until_ready(compiled(random.key(1)))


def with_jax(agent, *shape):
    return _jitted(agent, *shape)()


def main():
    ratios = []
    print("| Runs × steps × arms × features | Agent | NumPy | JAX | Workbench | Ratio |")
    for shape in SHAPES:
        runs, steps, arms, features = shape
        testbed = workbench.Linear(arms=arms, features=features)
        for agent in AGENTS:
            with_jax(agent, *shape)  # compiles
            numpy, jax = (
                runs * steps / seconds(functools.partial(peer, agent, *shape)) / 1e6
                for peer in (with_numpy, with_jax)
            )
            agents = [{"kind": agent}]
            ours = rate(
                workbench.Experiment(testbed=testbed, agents=agents, runs=runs, steps=steps)
            )
            ratios.append(ours / max(numpy, jax))
            size = " × ".join(f"{n:,}" for n in shape)
            print(f"| {size} | {agent} | {numpy:.2g} | {jax:.2g} | {ours:.3g} | {ratios[-1]:.1f} |")
    print(f"worst {min(ratios):.1f}, geometric mean {statistics.geometric_mean(ratios):.1f}")
