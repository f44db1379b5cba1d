"""What the testbeds pay, how their means drift, and when rewards arrive."""

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from tests.core.helpers import ber, build, det, played, record_of, run


@pytest.mark.parametrize(
    ("testbed", "laws"),
    [
        (wb.Gaussian(means=[1, -2], sd=[0.5, 3]), [stats.norm(1, 0.5), stats.norm(-2, 3)]),
        (wb.Beta(means=[0.1, 0.5]), [stats.beta(0.4, 3.6), stats.beta(2, 2)]),
        (wb.Exponential(means=[0.5, 7]), [stats.expon(0, 0.5), stats.expon(0, 7)]),
        (wb.StudentT(means=[0, 4], scale=2), [stats.t(3, 0, 2), stats.t(3, 4, 2)]),
        (wb.Poisson(means=[2, 40]), [stats.poisson(2), stats.poisson(40)]),
        (ber(0.2, 0.9), [stats.bernoulli(0.2), stats.bernoulli(0.9)]),
        (wb.TieGame(p=0.7), [stats.bernoulli(0.7), stats.bernoulli(0.3)]),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_each_arm_pays_by_its_law(testbed, laws):
    rewards = played(testbed, wb.RoundRobin(), 20_000).reward
    for arm, law in enumerate(laws):
        points = law.ppf(np.arange(1, 20) / 20)
        shares = (rewards[arm::2, None] <= points).mean(axis=0)
        np.testing.assert_allclose(shares, law.cdf(points), atol=0.02)  # four standard errors


@pytest.mark.parametrize(
    ("means", "law"),
    [
        (wb.NormalDraw(mean=4, sd=2), stats.norm(4, 2)),
        (wb.UniformDraw(low=-1, high=3), stats.uniform(-1, 4)),
        (wb.BetaDraw(a=0.5, b=3), stats.beta(0.5, 3)),
    ],
)
def test_means_follow_their_draw(means, law):
    (truth,) = played(wb.Gaussian(means=means, arms=10_000), wb.Random(), 1).truth
    assert stats.kstest(truth, law.cdf).pvalue > 1e-4


def test_exactly_one_guess_is_right_in_the_tie_game():
    game = wb.TieGame(drift=wb.Sine(amplitude=0.5, period=40))
    magenta, blue = (played(game, wb.FixedMix(probabilities=p)) for p in ([1, 0], [0, 1]))
    assert (magenta.reward + blue.reward == 1).all()
    np.testing.assert_allclose(magenta.truth.sum(axis=1), 1)
    assert magenta.reward[magenta.truth[:, 0] == 1].all()


def test_a_cycle_moves_magentas_chance_and_leaves_blue_the_rest():
    truth = truths(wb.TieGame(p=0.8, drift=wb.Cycle(factors=[1, 0.25], every=1)), 3)
    np.testing.assert_allclose(truth, [[0.8, 0.2], [0.2, 0.8], [0.8, 0.2]])


def truths(testbed, steps):
    return played(testbed, wb.Random(), steps).truth


def test_a_random_walk_starts_after_step_one_and_takes_independent_normal_steps():
    truth = truths(det(1, 2, 3, drift=wb.RandomWalk(sd=0.5)), 5000)
    strides = np.diff(truth, axis=0)
    assert list(truth[0]) == [1, 2, 3]
    assert stats.kstest(strides.ravel(), stats.norm(0, 0.5).cdf).pvalue > 1e-4
    np.testing.assert_allclose(np.corrcoef(strides.T), np.eye(3), atol=0.06)


def test_a_random_walk_is_reflected_at_the_bounds():
    for sd in (1, 30):
        truth = truths(ber(0, 1, drift=wb.RandomWalk(sd=sd)), 5000)[1:]
        assert stats.kstest(truth.ravel(), "uniform").pvalue > 1e-4
    first_steps = truths(wb.Poisson(means=[0] * 5000, drift=wb.RandomWalk(sd=2)), 2)[1]
    assert stats.kstest(first_steps, stats.halfnorm(0, 2).cdf).pvalue > 1e-4


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("switch", "first_arm"),
    [
        (wb.Switch(every=2), [1, 1, 3, 3, 2, 2, 1]),
        (wb.Switch(every=1), [1, 3, 2, 1, 3, 2, 1]),
        (wb.Switch(at=[5, 1, 5, 99]), [1, 3, 3, 3, 3, 2, 2]),
        (wb.Switch(every=2, means=[[7, 0, 0], [8, 0, 0]]), [1, 1, 7, 7, 8, 8, 7]),
        (wb.Switch(at=[1, 2, 6], means=[[7, 0, 0], [8, 0, 0]]), [1, 7, 8, 8, 8, 8, 7]),
    ],
)
def test_switches(switch, first_arm):
    assert list(truths(det(1, 2, 3, drift=switch), 7)[:, 0]) == first_arm


def test_drawn_means_are_drawn_again_at_a_switch_unless_it_lists_its_own():
    truth = truths(wb.Gaussian(drift=wb.Switch(every=2)), 6)
    np.testing.assert_array_equal(truth[::2], truth[1::2])
    assert len(np.unique(truth)) == 30
    listed = truths(wb.Gaussian(arms=2, drift=wb.Switch(at=[1], means=[[5, 6]])), 2)
    assert list(listed[1]) == [5, 6]


def test_the_sine_wave_is_clipped_to_the_bounds():
    means, t = np.array([0.1, 0.5, 0.95]), np.arange(1, 201)[:, None]
    wave = means + 0.2 * np.sin(2 * np.pi * (t / 37.5 + np.arange(3) / 3))
    truth = truths(ber(*means, drift=wb.Sine(amplitude=0.2, period=37.5)), 200)
    np.testing.assert_allclose(truth, wave.clip(0, 1), atol=1e-13)


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("batch", "delay"), [(1, 0), (1, 3), (4, 0), (4, 6), (7, 7), (50, 0), (1, 50)]
)
def test_rewards_arrive_in_order_after_their_delay_at_the_end_of_a_batch(batch, delay):
    testbed = wb.Gaussian(means=[0, 1, 2], batch=batch, delay=delay)
    record = played(testbed, wb.Random(), 30)
    arrives = np.array([-(-(step + delay) // batch) * batch for step in record.step])
    for t in record.step:
        arms, rewards = record.arm[arrives <= t], record.reward[arrives <= t]
        assert list(record.learned.n[t - 1]) == list(np.bincount(arms, minlength=3))
        assert list(record.learned.total[t - 1]) == list(np.bincount(arms, rewards, minlength=3))


def test_rewards_still_on_their_way_count_in_the_scores():
    summary = run(det(0, 1, delay=100), wb.RoundRobin(), runs=20, steps=10).summary
    assert (summary["reward"], summary["regret"], summary["correct"]) == (0.5, 5, 1)


@pytest.mark.parametrize(
    ("testbed", "sigma", "width"),
    [
        (wb.Gaussian(means=[0, 0], sd=[1, 3]), 3, 6),
        (det(0, 1), 1, 2),
        (wb.StudentT(scale=2, df=4), 2 * 2**0.5, 4 * 2**0.5),
        (wb.StudentT(scale=2, df=2), 2, 4),
        (wb.Poisson(means=[1, 9]), 3, 6),
        (wb.Poisson(means=wb.UniformDraw(low=2, high=6)), 2, 4),
        (wb.Exponential(means=[1, 9]), 9, 18),
        (wb.Exponential(means=[0]), 1, 2),
        (ber(0.1, 0.2), 0.5, 1),
    ],
)
def test_the_noise_and_width_that_agents_assume(testbed, sigma, width):
    values = wb.Ucb1().values(testbed.problem(100))
    assert (values["noise_sd"], values["width"]) == pytest.approx((sigma, width))


def test_all_agents_face_the_same_problem_and_rewards():
    experiment = build(wb.Gaussian(arms=3, drift=wb.RandomWalk()), wb.Random(), wb.Ucb(), runs=3)
    one, other = (record_of(experiment, cell, run=2) for cell in (0, 1))
    same_arm = one.arm == other.arm
    np.testing.assert_array_equal(one.truth, other.truth)
    assert 10 < same_arm.sum() < 90
    np.testing.assert_array_equal(one.reward == other.reward, same_arm)
