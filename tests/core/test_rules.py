"""Each rule, worked out again in plain NumPy from the rewards that had arrived at each step."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, special, stats

import workbench as wb
from tests.core.helpers import ber, build, det, played
from workbench.agents.choosing import Reason
from workbench.engine.tracer import Tracer

STEPS, BATCH, DELAY, K = 150, 3, 4, 3
NOISY = wb.Gaussian(means=[0, 1, 0.5], sd=[1, 1.5, 0.5], batch=BATCH, delay=DELAY)  # σ 1.5, W 3
BOUNDED = wb.Beta(means=[0.3, 0.6, 0.5], batch=BATCH, delay=DELAY)
UNIT = np.eye(K)


def knowledge(record, t, discount=1.0, window=STEPS):
    """What has reached the agent when it chooses at step t."""
    arrived = max((t - 1) // BATCH * BATCH - DELAY, 0)
    kept = slice(max(arrived - window, 0), arrived)
    arms, rewards = record.arm[kept], record.reward[kept]
    weights = discount ** np.arange(len(arms))[::-1]
    n, total, squares = (np.bincount(arms, weights * rewards**p, K) for p in (0, 1, 2))
    m, pulls = total / n, list(zip(arms, rewards, strict=True))
    v = np.maximum(squares / n - m * m, 0)
    return SimpleNamespace(t=t, n=n, total=total, m=m, v=v, level=np.log(t) / n, pulls=pulls)


def assert_scores(testbed, agent, rule, field="score", tolerance=1e-7, **memory):
    record = played(testbed, agent, STEPS)
    for t in record.step:
        with np.errstate(all="ignore"):
            expected = rule(knowledge(record, t, **memory))
        found = getattr(record.choosing, field)[t - 1]
        np.testing.assert_allclose(found, expected, atol=tolerance, err_msg=f"step {t}")


def untried_first(index):
    return lambda h: np.where(h.n > 0, index(h), np.inf)


def kl(p, q):
    return special.kl_div(p, q) + special.kl_div(1 - p, 1 - q)


def kl_bounds(h):
    def bound(m, level):
        if not kl(m, 1 - 1e-12) > level:
            return 1
        return optimize.brentq(lambda q: kl(m, q) - level, m, 1 - 1e-12)

    return list(map(bound, h.m, h.level))


def best(h):
    return h.m[h.n > 0].max(initial=-np.inf)


INDICES = [
    (NOISY, wb.Ucb(c=1.5), lambda h: h.m + 1.5 * np.sqrt(h.level)),
    (NOISY, wb.Ucb1(), lambda h: h.m + 3 * np.sqrt(2 * h.level)),
    (BOUNDED, wb.Ucb1(p=0.05), lambda h: h.m + np.sqrt(-np.log(0.05) / (2 * h.n))),
    (
        NOISY,
        wb.Ucb1Tuned(),
        lambda h: h.m + np.sqrt(h.level * np.minimum(9 / 4, h.v + 9 * np.sqrt(2 * h.level))),
    ),
    (NOISY, wb.UcbV(width=0.3), lambda h: h.m + np.sqrt(2 * h.v * h.level) + 0.9 * h.level),
    (NOISY, wb.Moss(), lambda h: h.m + 3 * np.sqrt(np.maximum(0, np.log(STEPS / K / h.n)) / h.n)),
    (NOISY, wb.KlUcb(), lambda h: h.m + 1.5 * np.sqrt(2 * h.level)),
    (BOUNDED, wb.KlUcb(), kl_bounds),
    (NOISY, wb.Imed(), lambda h: -(h.n * (best(h) - h.m) ** 2 / (2 * 1.5**2) + np.log(h.n))),
    (BOUNDED, wb.Imed(), lambda h: -(h.n * kl(h.m, best(h)) + np.log(h.n))),
    (NOISY, wb.BayesUcb(), lambda h: stats.norm.isf(1 / (h.t + 1), h.m, 1.5 / np.sqrt(h.n))),
]


@pytest.mark.parametrize(
    ("testbed", "agent", "index"), INDICES, ids=lambda value: getattr(value, "kind", "")
)
def test_indices(testbed, agent, index):
    assert_scores(testbed, agent, untried_first(index))


@pytest.mark.parametrize(
    ("agent", "memory"),
    [
        (wb.SlidingWindowUcb(window=11, c=0.5), {"window": 11}),
        (wb.SlidingWindowUcb(window=1, c=0.5), {"window": 1}),
        (wb.SlidingWindowUcb(window=1000, c=0.5), {}),
        (wb.DiscountedUcb(discount=0.9, c=0.5), {"discount": 0.9}),
    ],
)
def test_forgetting_indices(agent, memory):
    index = untried_first(lambda h: h.m + 0.5 * 3 * np.sqrt(np.log(h.n.sum()) / h.n))
    assert_scores(NOISY, agent, index, **memory)


def test_beta_posteriors():
    def quantile(h):
        return stats.beta.isf(1 / (h.t + 1), 2 + h.total, 0.5 + h.n - h.total)

    assert_scores(BOUNDED, wb.BayesUcb(prior=[2, 0.5]), quantile, tolerance=1e-5)
    agent = wb.DiscountedThompson(discount=0.9, prior=[2, 0.5])
    assert_scores(BOUNDED, agent, lambda h: 2 + h.total, "first", discount=0.9)
    assert_scores(BOUNDED, agent, lambda h: 0.5 + h.n - h.total, "second", discount=0.9)


def test_normal_posteriors():
    def precision(h):
        return 1 / 2**2 + h.n / 1.5**2

    def centre(h):
        return (3 / 2**2 + h.total / 1.5**2) / precision(h)

    for kind, memory in ((wb.Thompson, {}), (wb.DiscountedThompson, {"discount": 0.9})):
        agent = kind(prior_mean=3, prior_sd=2, **memory)
        assert_scores(NOISY, agent, centre, "first", **memory)
        assert_scores(NOISY, agent, lambda h: precision(h) ** -0.5, "second", **memory)


def test_rewards_are_scaled_and_clipped_by_the_range():
    def wins(h):
        return sum((UNIT[arm] * np.clip((r + 1) / 3, 0, 1) for arm, r in h.pulls), np.zeros(K))

    def matching(h):
        return (1 + wins(h)) / (2 + h.n) / np.sum((1 + wins(h)) / (2 + h.n))

    agent = wb.Thompson(model="bernoulli", range=[-1, 2])
    assert_scores(NOISY, agent, lambda h: 1 + wins(h), "first")
    assert_scores(NOISY, wb.ProbabilityMatching(range=[-1, 2]), matching)


SCHEDULES = [
    (0.3, lambda n: 0.3),
    (wb.PowerSchedule(start=0.9, power=0.6, floor=0.1), lambda n: max(0.1, 0.9 / n**0.6)),
    (
        wb.ExponentialSchedule(start=0.8, rate=0.9, floor=0.1),
        lambda n: max(0.1, 0.8 * 0.9 ** (n - 1)),
    ),
    (wb.LogarithmicSchedule(start=0.5, floor=0.15), lambda n: max(0.15, 0.5 / np.log(n + 1))),
    (wb.LinearSchedule(start=1, end=0.2, steps=16), lambda n: 1 - 0.05 * min(16, n - 1)),
]
STEP_SIZES = [
    ("average", lambda n: 1 / n),
    (wb.UnbiasedSchedule(alpha=0.2), lambda n: 0.2 / (1 - 0.8**n)),
    (wb.UnbiasedSchedule(alpha=1), lambda n: 1),
]


@pytest.mark.parametrize(("schedule", "value"), SCHEDULES + STEP_SIZES)
def test_a_step_size_runs_on_the_arms_own_count(schedule, value):
    def estimates(h):
        q, n = np.full(K, 2.0), np.zeros(K)
        for arm, reward in h.pulls:
            n[arm] += 1
            q[arm] += value(n[arm]) * (reward - q[arm])
        return q

    assert_scores(NOISY, wb.EpsilonGreedy(initial=2, step_size=schedule), estimates, "q")


@pytest.mark.parametrize(("schedule", "value"), SCHEDULES)
def test_temperature_and_epsilon_run_on_the_step(schedule, value):
    agent = wb.Softmax(temperature=schedule)
    assert_scores(NOISY, agent, lambda h: special.softmax(np.nan_to_num(h.m) / value(h.t)))
    choosing = played(NOISY, wb.EpsilonGreedy(epsilon=schedule), STEPS).choosing
    explored = choosing.coin < [value(t) for t in choosing.t]
    np.testing.assert_array_equal(choosing.reason == Reason.COIN, explored)


@pytest.mark.parametrize(
    ("agent", "alpha", "beta"),
    [
        (wb.RewardPenalty(alpha=0.2), 0.2, 0.2),
        (wb.RewardPenalty(alpha=0.2, beta=0.05), 0.2, 0.05),
        (wb.RewardInaction(alpha=0.2), 0.2, 0),
        (wb.WinStayLoseShift(), 1, 1),
    ],
)
def test_automata(agent, alpha, beta):
    def chances(h):
        pi = np.full(K, 1 / K)
        for arm, x in h.pulls:
            others = (1 - UNIT[arm]) / (K - 1)
            pi = pi + alpha * x * (UNIT[arm] - pi) + beta * (1 - x) * (others - pi)
        return pi

    assert_scores(BOUNDED, agent, chances)


@pytest.mark.parametrize("baseline", [True, False])
def test_gradient_uses_the_policy_as_it_is_when_a_reward_arrives(baseline):
    def chances(h):
        preferences, earlier = np.zeros(K), []
        for arm, reward in h.pulls:
            b = sum(earlier or [reward]) / max(len(earlier), 1) * baseline
            weights = np.exp(preferences)
            preferences += 0.1 * (reward - b) * (UNIT[arm] - weights / weights.sum())
            earlier.append(reward)
        return special.softmax(preferences)

    assert_scores(NOISY, wb.Gradient(baseline=baseline), chances)


def test_exp3_uses_the_probability_at_the_pull():
    by_step = []

    def chances(h):
        weights = np.zeros(K)
        for (arm, x), pi in zip(h.pulls, by_step, strict=False):
            weights[arm] += 0.3 * x / (K * pi[arm])
        by_step.append(0.7 * special.softmax(weights) + 0.1)
        return by_step[-1]

    assert_scores(BOUNDED, wb.Exp3(gamma=0.3), chances)


def test_pursuit():
    def chances(h):
        pi, q = np.full(K, 1 / K), np.full(K, -99.0)
        for arm, reward in h.pulls:
            q[arm] = reward
            pi += 0.05 * (UNIT[q.argmax()] - pi)
        return pi

    assert_scores(NOISY, wb.Pursuit(beta=0.05, initial=-99, step_size=1), chances)


def test_explore_then_commit_waits_for_its_rewards():
    record = played(NOISY, wb.ExploreThenCommit(pulls=5), STEPS)
    with np.errstate(all="ignore"):
        ready = next(h for t in record.step if (h := knowledge(record, t)).n.min() >= 5)
    assert ready.t == 22
    assert list(record.arm) == [t % K for t in range(21)] + [ready.m.argmax()] * (STEPS - 21)


def test_successive_elimination():
    record = played(NOISY, wb.SuccessiveElimination(width=0.8), STEPS)
    alive, expected = list(range(K)), []
    while len(expected) < STEPS:
        expected += alive
        with np.errstate(all="ignore"):
            h = knowledge(record, len(expected) + 1)
            r = 0.8 * np.sqrt(np.log(4 * K * h.n**2 / 0.05) / (2 * h.n))
        bar = max([h.m[a] - r[a] for a in alive if h.n[a]], default=-np.inf)
        alive = [a for a in alive if not h.m[a] + r[a] < bar]
    assert list(record.arm) == expected[:STEPS]
    assert len(alive) < K


@pytest.mark.parametrize("b", ["auto", 1.2, 0, 50])
@pytest.mark.parametrize("run", range(3))
def test_holland_for_three_arms(b, run):
    record = played(NOISY, wb.Holland(block=40, b=b), STEPS, run)
    for t, arm in zip(record.step, record.arm, strict=True):
        if t % 40 == 1:
            target, leader, end = None, None, t + 39
        with np.errstate(all="ignore"):
            h = knowledge(record, t)
        if target is None and (b != "auto" or h.n.min() >= 2):
            pooled = np.sum(h.v * h.n) / (h.n.sum() - K) if b == "auto" else 0
            b_squared = pooled / np.ptp(h.m) ** 2 if b == "auto" else b * b
            scale = end**2 / (8 * np.pi * np.log(end**2)) / (K - 1) ** 2
            capped = min(b_squared, np.sqrt(scale) / np.e)
            target = np.clip(capped and np.ceil(capped * np.log(scale / capped**2)), 1, end // K)
        if leader is None and target and h.n.min() >= target:
            leader = h.m.argmax()
        assert h.n[arm] == h.n.min() if leader is None else arm == leader, t


def test_top_two_challenges_with_the_closest_other_arm():
    record = played(BOUNDED, wb.TopTwoThompson(beta=0.25), 2000)
    m, rows = record.choosing, np.arange(2000)
    mean, variance = stats.beta.stats(m.first, m.second)
    leader = m.score.argmax(axis=1)
    ahead = np.maximum(0, mean[rows, leader, None] - mean)
    distance = ahead / np.sqrt(variance[rows, leader, None] + variance)
    distance[rows, leader] = np.inf
    challenged = record.arm != leader
    assert challenged.mean() == pytest.approx(0.75, abs=0.04)
    np.testing.assert_allclose(
        distance[rows, record.arm][challenged], distance.min(axis=1)[challenged]
    )


def test_top_two_tries_every_arm_first_under_a_flat_prior():
    for run in range(5):
        assert sorted(played(det(1, 2, 3), wb.TopTwoThompson(beta=0), 3, run).arm) == [0, 1, 2]


def test_thompson_pulls_an_arm_as_often_as_it_is_the_best():
    experiment = build(ber(0, 1), wb.Thompson(), steps=2)
    chances = Tracer(experiment, experiment.cells[0], 0).redrawn_chances(2)
    assert chances == pytest.approx([1 / 3, 2 / 3], abs=0.03)  # after a 0 from one or a 1 from two


def test_majority_counts_both_colours():
    record = played(wb.TieGame(), wb.Majority(), STEPS)
    blue = np.cumsum(record.arm == record.reward)
    np.testing.assert_array_equal(record.learned.score, np.c_[record.step - blue, blue])


def test_a_range_that_misses_the_rewards_loads_but_is_refused_with_its_fix():
    experiment = build(wb.Gaussian(means=(5, 10)), wb.Exp3(range=(0, 1)), runs=50, steps=1000)
    with pytest.raises(wb.InputError, match=r"range: \[0, 1\] misses much") as refusal:
        wb.simulate(experiment)
    fix = refusal.value.faults[0].answers[0].values
    mended = wb.simulate(experiment.replace(agents=[wb.Exp3(**fix)]))
    assert mended.summary["optimal"][0] > 0.8
