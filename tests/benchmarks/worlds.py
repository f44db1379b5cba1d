"""Q-learning in the three worlds, beside a JAX scan of the same work.

The scan is written for speed: it works in single precision, draws its luck before the loop, reads
the workbench's own tables of moves, and updates one flat table of estimates in place. Like the
workbench, it gives curves and each run's totals. Rates are million pulls a second.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np

import workbench as wb
from tests.benchmarks.engine import rate, seconds

EXPLORER = wb.EpsilonGreedy(epsilon=0.1, step_size=0.3, per_segment=True, lookahead=1)
OPTIMIST = wb.Greedy(initial=20, step_size=0.1, per_segment=True, lookahead=0.95)
CASES = (
    ("corridor", wb.Corridor(), EXPLORER.replace(epsilon=0.6, lookahead=0.9), 2000, 1000),
    ("tic-tac-toe", wb.TicTacToe(skill=0.5), EXPLORER, 200, 10_000),
    ("against itself", wb.TicTacToe(opponent="self"), EXPLORER, 200, 10_000),
    ("pendulum", wb.Pendulum(), OPTIMIST, 200, 30_000),
)


def taken(table, index):
    return jnp.asarray(table).at[index].get(mode="promise_in_bounds")


def corridor(testbed):
    def step(world, state, arm, luck):
        is_last = state == testbed.length - 1
        walks = (arm == 1) & ~is_last
        reward = jnp.where(arm == 0, testbed.small, is_last * testbed.large)
        return world, jnp.where(walks, state + 1, 0), reward, walks

    return step, 0


def tic_tac_toe(testbed):
    tables = testbed.constants()
    after, replies = (np.int32(tables[name]) for name in ("after", "replies"))

    def alone(world, state, arm, luck):
        end = taken(after, 9 * state + arm)
        return world, jnp.maximum(end, 0), 1.0 * (end == -1), -1.0 * (end >= 0)

    def with_reply(world, state, arm, luck):
        middle = taken(after, 9 * state + arm)
        position = jnp.maximum(middle, 0)
        at = 10 * (2 * position + (luck[0] < testbed.skill))
        reply = taken(replies, at + 1 + (luck[1] * taken(replies, at)).astype(int))
        end = jnp.where(middle >= 0, taken(after, 9 * position + reply), middle)
        reward = (end == -1) * jnp.where(middle >= 0, -1.0, 1.0)
        return world, jnp.maximum(end, 0), reward, end >= 0

    return (alone, 0) if testbed.plays_itself else (with_reply, 2)


def box_of(cart):
    def passed(value, border):
        return 1 * (value >= -border) + (value >= border)

    x, v, angle, spin = cart
    lean = passed(angle, math.radians(6)) + passed(angle, math.radians(1)) + (angle >= 0)
    return 3 * (6 * (3 * passed(x, 0.8) + passed(v, 0.5)) + lean) + passed(spin, math.radians(50))


def pendulum(testbed):
    def step(cart, state, arm, luck):
        _, v, angle, spin = cart
        sine = angle * (1 - angle**2 / 6 * (1 - angle**2 / 20))  # exact enough, and quicker
        cosine = jnp.sqrt(1 - sine * sine)
        pushed = (20.0 * arm - 10 + 0.05 * spin * spin * sine) / 1.1
        turning = (9.8 * sine - cosine * pushed) / (0.5 * (4 / 3 - cosine * cosine / 11))
        cart += 0.02 * jnp.stack([v, pushed - turning * cosine / 22, spin, turning])
        stands = (abs(cart[0]) <= 2.4) & (abs(cart[2]) <= math.radians(12))
        cart = jnp.where(stands, cart, 0.1 * luck - 0.05)
        return cart, box_of(cart), 1.0 * stands, stands

    return step, 4


def jitted(testbed, agent, runs, steps):
    """Returns a function that gives the curves and each run's totals."""
    worlds = {"corridor": corridor, "tic-tac-toe": tic_tac_toe, "pendulum": pendulum}
    move, draws = worlds[testbed.kind](testbed)
    arms, states = testbed.arm_count(), len(testbed.segment_names())
    truth = testbed.optimal_values(1.0)
    epsilon = getattr(agent, "epsilon", 0)
    first_rows = states * jnp.arange(runs)
    start = np.full((states, arms), agent.initial, np.float32)
    if truth is not None:
        start[np.isnan(truth)] = -np.inf  # a taken square can never lead
        gaps = np.float32(np.nanmax(truth, axis=1, keepdims=True) - truth).ravel()

    def step(carried, luck):
        table, world, state, q, totals = carried
        explores = luck[0] < epsilon
        wanted = jnp.where(explores[:, None], q > -jnp.inf, q == q.max(axis=1, keepdims=True))
        seen, counts = 0, []
        for column in wanted.T:  # quicker than cumsum
            seen = seen + 1 * column
            counts.append(seen)
        rank = (luck[1] * seen).astype(int)
        arm = sum(1 * (count <= rank) for count in counts[:-1])
        world, later, reward, carry = move(world, state, arm, luck[2:])
        ahead = taken(table, first_rows + later)
        chosen = arm[:, None] == jnp.arange(arms)
        target = reward + agent.lookahead * carry * ahead.max(axis=1)
        q = jnp.where(chosen, q + agent.step_size * (target[:, None] - q), q)
        table = table.at[first_rows + state].set(
            q, unique_indices=True, indices_are_sorted=True, mode="promise_in_bounds"
        )
        scores = reward[None]
        if truth is not None:
            gap = taken(gaps, arms * state + arm)
            scores = jnp.stack([reward, gap == 0, gap])
        q = jnp.where((later == state)[:, None], q, ahead)
        return (table, world, later, q, totals + scores), (scores.mean(1), (scores**2).mean(1))

    def simulate(key):
        luck = jax.random.uniform(key, (steps + 1, 2 + draws, runs))
        cart = 0.1 * luck[0, 2:] - 0.05
        state = box_of(cart) if draws == 4 else jnp.zeros(runs, int)
        totals = jnp.zeros((1 if truth is None else 3, runs))
        carried = jnp.tile(start, (runs, 1)), cart, state, taken(start, state), totals
        carried, curves = jax.lax.scan(step, carried, luck[1:])
        return curves, carried[-1]

    compiled = jax.jit(simulate)
    keys = jax.random.key(1), jax.random.key(1, impl="rbg")
    runners = [lambda key=key: jax.block_until_ready(compiled(key)) for key in keys]
    for run in runners:
        run()
    return runners


def main():
    print("| World | Runs × steps | JAX | Workbench | Seconds | Ratio | Mean rewards |")
    print("|---|---|--:|--:|--:|--:|---|")
    for name, testbed, agent, runs, steps in CASES:
        peers = jitted(testbed, agent, runs, steps)
        pulls = runs * steps / 1e6
        theirs = pulls / min(seconds(peer, repeat=2) for peer in peers)
        experiment = wb.Experiment(testbed=testbed, agents=[agent], runs=runs, steps=steps)
        ours = rate(experiment)
        # That the rewards are alike shows that both play the same game.
        rewards = peers[0]()[1][0].mean() / steps, wb.simulate(experiment).summary["reward"][0]
        rates = f"{theirs:.3g} | {ours:.3g} | {pulls / ours:.3f} | {ours / theirs:.1f}"
        print(f"| {name} | {runs:,} × {steps:,} | {rates} | {rewards[0]:.4f}, {rewards[1]:.4f} |")
