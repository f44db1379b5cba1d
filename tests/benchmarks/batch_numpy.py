"""The simulator that a NumPy user would write: every run at once, a step at a time."""

import numpy as np
from scipy.special import betaincinv, xlogy


def _kl_bound(mean, budget):
    """Sixteen halvings find it to five digits, as the product does."""
    low, high = mean.copy(), np.ones_like(mean)
    entropy = xlogy(mean, mean) + xlogy(1 - mean, 1 - mean)
    for _ in range(16):
        middle = np.clip((low + high) / 2, 1e-12, 1 - 1e-12)
        inside = entropy - mean * np.log(middle) - (1 - mean) * np.log1p(-middle) <= budget
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    return low


def simulate(agent, runs, steps, arms, bernoulli=False, walk=0.0):
    rng, each = np.random.default_rng(1), np.arange(runs)
    truth = rng.random((runs, arms)) if bernoulli else rng.standard_normal((runs, arms))
    value, count = np.zeros((runs, arms)), np.full((runs, arms), 1e-12)
    average, best, curves = np.zeros(runs), truth.max(axis=1), []
    for t in range(1, steps + 1):
        match agent, bernoulli:
            case "epsilon-greedy", _:
                coin = rng.random(runs)
                pulled = np.where(coin < 0.1, (coin * 10 * arms).astype(int), value.argmax(axis=1))
            case "ucb", _:
                pulled = np.argmax(value + np.sqrt(4 * np.log(t) / count), axis=1)
            case "thompson", False:
                pulled = np.argmax(
                    value + rng.standard_normal(value.shape) / np.sqrt(count), axis=1
                )
            case "thompson", True:
                wins = value * count
                pulled = rng.beta(1 + wins, 1 + count - wins).argmax(axis=1)
            case "bayes-ucb", True:
                wins = value * count
                pulled = betaincinv(1 + wins, 1 + count - wins, t / (t + 1)).argmax(axis=1)
            case "kl-ucb", True:
                pulled = _kl_bound(value, np.log(t) / count).argmax(axis=1)
            case "gradient", _:
                policy = np.exp(value - value.max(axis=1)[:, None])
                policy /= policy.sum(axis=1)[:, None]
                pulled = np.sum(policy.cumsum(axis=1)[:, :-1] < rng.random(runs)[:, None], axis=1)
        expected = truth[each, pulled]
        paid = rng.random(runs) < expected if bernoulli else expected + rng.standard_normal(runs)
        if agent == "gradient":
            average += (paid - average) / t
            push = 0.1 * (paid - average)
            value -= push[:, None] * policy
            value[each, pulled] += push
        else:
            count[each, pulled] += 1
            old = value[each, pulled]
            value[each, pulled] = old + (paid - old) / count[each, pulled]
        curves.append((paid.mean(), np.mean(expected == best), np.mean(best - expected)))
        if walk:
            truth += walk * rng.standard_normal(truth.shape)
            best = truth.max(axis=1)
    return np.array(curves)
