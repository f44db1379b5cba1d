"""The simulator that a JAX user would write: one run, scanned over steps and mapped over runs."""

import functools

import jax
import jax.numpy as jnp
from jax import random


@functools.partial(jax.jit, static_argnames=("agent", "runs", "steps", "arms"))
def _curves(key, agent, runs, steps, arms):
    def one_run(truth, value, count, average, t, coin, jitter, noise):
        policy = jax.nn.softmax(value)
        pulled = {
            "epsilon-greedy": lambda: jnp.where(
                coin < 0.1, (coin * 10 * arms).astype(int), value.argmax()
            ),
            "ucb": lambda: jnp.argmax(value + jnp.sqrt(4 * jnp.log(t) / count)),
            "thompson": lambda: jnp.argmax(value + jitter * jax.lax.rsqrt(count)),
            "gradient": lambda: jnp.sum(policy.cumsum()[:-1] < coin),
        }[agent]()
        chosen, paid = jnp.arange(arms) == pulled, truth[pulled] + noise
        if agent == "gradient":
            average += (paid - average) / t
            value += 0.1 * (paid - average) * (chosen - policy)
        else:
            count += chosen
            value = jnp.where(chosen, value + (paid - value) / count, value)
        return (value, count, average), paid, truth[pulled]

    def step(state, t):
        keys = random.split(random.fold_in(key, t), 3)
        coins, noises = random.uniform(keys[0], [runs]), random.normal(keys[1], [runs])
        luck = coins, random.normal(keys[2], truth.shape), noises  # what is unused is compiled away
        state, paid, expected = jax.vmap(one_run, (0, 0, 0, 0, None, 0, 0, 0))(
            truth, *state, t, *luck
        )
        return state, (paid.mean(), jnp.mean(expected == best), jnp.mean(best - expected))

    truth = random.normal(key, (runs, arms))
    best, start = truth.max(axis=1), (0 * truth, 0 * truth + 1e-12, jnp.zeros(runs))
    return jax.lax.scan(step, start, jnp.arange(1, steps + 1))[1]


def simulate(agent, runs, steps, arms):
    return jax.block_until_ready(_curves(random.key(1), agent, runs, steps, arms))
