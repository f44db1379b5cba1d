"""Streams and samplers against SciPy. The draws are fixed, so no test here passes by luck."""

import ctypes
import itertools

import numpy as np
import pytest
from scipy import stats

from tests.core.lanewise import evaluate
from workbench.kernels import samplers, streams
from workbench.kernels.beta import beta, fill_with_betas
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH, as_bits
from workbench.kernels.memory import part_of, row, struct, struct_at
from workbench.kernels.streams import fork, normal_pair, one_of, run_key, step_luck, uniform

DRAWS = 100_000
UNLIKELY = 1e-4
UNIFORM, NORMAL, OTHER_NORMAL, EXPONENTIAL, STUDENT, POISSON, ONE_OF = range(7)
KEYS = run_key(np.array([1]), np.arange(DRAWS))


def sampler(which, key, parameter):
    luck = fork(as_bits(key), 0)
    if which == UNIFORM:
        return uniform(luck)
    if which <= OTHER_NORMAL:
        first, second = normal_pair(luck)
        return first if which == NORMAL else second
    if which == EXPONENTIAL:
        return samplers.exponential(luck)
    if which == STUDENT:
        return samplers.student_t(luck, parameter)
    return samplers.poisson(luck, parameter) if which == POISSON else one_of(luck, parameter)


def draw(which, parameter=0.0):
    return evaluate(sampler, which, KEYS, parameter)


def beta_sampler(a_in_millionths, key, b):
    return beta(fork(as_bits(key), 0), a_in_millionths / 1e6 + 0.0 * b, b)


def draw_beta(a, b):
    return evaluate(beta_sampler, round(a * 1e6), KEYS, b)


def assert_follows(values, distribution):
    """By counts between quantiles, which suits discrete laws and those that round to 0 or 1."""
    edges = np.unique(distribution.ppf([0.001, 0.01, *np.arange(1, 20) / 20, 0.99, 0.999]))
    edges = edges[(abs(edges - 1) > 1e-12) & (abs(edges) > 1e-290) | (edges == np.round(edges))]
    edges = edges[distribution.cdf(edges) < 1]
    expected = np.diff(distribution.cdf(edges), prepend=0, append=1) * len(values)
    counts = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
    assert np.isfinite(values).all()
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > UNLIKELY


@pytest.mark.parametrize(
    ("which", "law"),
    [(UNIFORM, "uniform"), (NORMAL, "norm"), (OTHER_NORMAL, "norm"), (EXPONENTIAL, "expon")],
)
def test_laws_without_parameters(which, law):
    assert stats.kstest(draw(which), law).pvalue > UNLIKELY
    assert_follows(draw(which), getattr(stats, law)())


def test_the_two_normals_of_a_pair_are_independent():
    first, second = draw(NORMAL), draw(OTHER_NORMAL)
    assert stats.pearsonr(first, second).pvalue > UNLIKELY
    assert stats.pearsonr(first**2, second**2).pvalue > UNLIKELY


@pytest.mark.parametrize("df", [0.5, 1, 2, 3, 30, 1e6, 1e12])
def test_student_t(df):
    assert_follows(draw(STUDENT, df), stats.t(df))


@pytest.mark.parametrize("rate", [1e-3, 0.5, 3, 9.999, 10, 37.5, 1e4, 1e6, 1.1e6, 1e9])
def test_poisson(rate):
    assert_follows(draw(POISSON, rate), stats.poisson(rate))


def test_poisson_at_the_limits():
    assert not draw(POISSON, 0).any()
    assert_follows(draw(POISSON, 1e12), stats.norm(1e12, 1e6))


@pytest.mark.parametrize(
    ("a", "b"),
    [(1, 1), (0.5, 0.5), (2, 5), (0.999, 1.001), (0.01, 3), (1e-3, 1e-3), (0.2, 1e6), (1e9, 3e9)],
)
def test_beta(a, b):
    assert_follows(draw_beta(a, b), stats.beta(a, b))


@struct
class Rows(ctypes.Structure):
    address: int
    blocks: int


def fill_rows(address, arms):
    """A block has a key, and for each arm the two shapes and the draw."""
    rows = struct_at(Rows, address, 0)
    size = 1 + 3 * arms
    everything = row(rows.address, rows.blocks * size)
    for block in range(rows.blocks):
        start = block * size
        a, b = part_of(everything, start + 1, arms), part_of(everything, start + 1 + arms, arms)
        draws = part_of(everything, start + 1 + 2 * arms, arms)
        fill_with_betas(draws, as_bits(everything[start]), a, b, 1.0)
    return 0


def draw_rows(a, b, runs, kernel=None):
    """[arm, run], for shapes that are [arm] or [arm, run]."""
    arms = len(a)
    values = np.zeros((1 + 3 * arms, runs))
    values[0] = KEYS[:runs]
    values[1 : 1 + 2 * arms] = np.concatenate([a, b]).reshape(2 * arms, -1)
    memory = values.reshape(len(values), -1, WIDTH).transpose(1, 0, 2).copy()
    rows = Rows(memory.ctypes.data, len(memory))
    (kernel or compiled(fill_rows).run)(ctypes.addressof(rows), arms)
    return memory.transpose(1, 0, 2).reshape(len(values), runs)[-arms:]


@pytest.mark.parametrize("arms", [1, 2, 5, 10])
def test_every_arm_of_a_row_has_its_own_beta_law(arms):
    a = [1, 1, 2, 1.5, 1, 40, 3, 1e9, 1e6, 5][:arms]
    b = [1, 3, 1, 1.2, 1e6, 2, 300, 3e9, 1, 5][:arms]
    for draws, shapes in zip(draw_rows(a, b, DRAWS), zip(a, b, strict=True), strict=True):
        assert_follows(draws, stats.beta(*shapes))


def test_the_draws_of_a_long_row_are_uniform_and_independent():
    draws = draw_rows(np.ones(101), np.ones(101), 20_000)
    assert stats.kstest(draws.ravel(), "uniform").pvalue > UNLIKELY
    assert stats.kstest(draws.max(axis=0), stats.beta(101, 1).cdf).pvalue > UNLIKELY
    assert abs(np.corrcoef(draws) - np.eye(101)).max() < 5.5 / np.sqrt(20_000)


def test_a_row_does_not_depend_on_its_neighbours_or_on_being_compiled():
    ones = np.ones((11, 64))
    mixed = ones * np.resize([1, 500], 64)
    alike = draw_rows(ones, ones, 64)
    np.testing.assert_array_equal(draw_rows(mixed, mixed, 64)[:, ::2], alike[:, ::2])
    np.testing.assert_allclose(draw_rows(ones, ones, 64, fill_rows), alike, rtol=1e-4)


def fill_normal_rows(address, arms):
    """As `fill_rows`, but a draw is a normal of the row minus the same one drawn by itself."""
    rows = struct_at(Rows, address, 0)
    size = 1 + 3 * arms
    everything = row(rows.address, rows.blocks * size)
    for block in range(rows.blocks):
        luck = as_bits(everything[block * size])
        draws = part_of(everything, block * size + 1 + 2 * arms, arms)
        streams.fill_with_normals(draws, luck)
        for a in range(arms):
            one, other = normal_pair(fork(luck, a - a % 2))
            draws[a] -= other if a % 2 else one
    return 0


@pytest.mark.parametrize("arms", [1, 2, 3, 4, 7, 10])
def test_a_row_of_normals_has_the_very_bits_of_its_pairs(arms):
    ones = np.ones(arms)
    assert not draw_rows(ones, ones, DRAWS, compiled(fill_normal_rows).run).any()


def test_beta_with_vast_shapes_is_their_share():
    draws = evaluate(lambda _, key, b: beta(fork(as_bits(key), 0), b / 3, b), 0, KEYS[:8], 3e50)
    assert draws == pytest.approx(0.25, rel=1e-12)


def test_beta_with_a_shape_of_zero_is_certain():
    assert (draw_beta(0, 4) == 0).all()
    assert (draw_beta(4, 0) == 1).all()


@pytest.mark.parametrize("count", [2, 7, 10_000])
def test_whole_numbers_are_even(count):
    counts = np.bincount(draw(ONE_OF, count).astype(int))
    assert len(counts) == count
    assert stats.chisquare(counts).pvalue > UNLIKELY


def test_a_draw_does_not_depend_on_its_neighbours():
    mixed = draw(POISSON, np.resize([3, 500, 0, 12, 1e9], DRAWS))
    np.testing.assert_array_equal(mixed[::5], draw(POISSON, 3)[::5])
    np.testing.assert_array_equal(mixed[3::5], draw(POISSON, 12)[3::5])
    np.testing.assert_array_equal(
        draw_beta(2, np.resize([5, 0.1], DRAWS))[::2], draw_beta(2, 5)[::2]
    )


def test_the_mixer_is_splitmix64():
    first_outputs = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]  # from seed 0
    assert fork(np.zeros(3, np.uint64), np.arange(3)).tolist() == first_outputs


def luck_at(seed=1, run=0, purpose=streams.Purpose.REWARD, step=1, arm=0):
    seed, run, purpose, step, arm = map(np.atleast_1d, (seed, run, purpose, step, arm))
    return uniform(fork(step_luck(run_key(seed, run), purpose, step), arm))


@pytest.mark.parametrize("along", ["seed", "run", "step", "arm"])
def test_neighbouring_keys_are_uncorrelated(along):
    line = {along: np.arange(DRAWS)}
    moves = [{}, {"purpose": streams.Purpose.CHOICE}, {"purpose": streams.Purpose.PROBLEM}]
    moves += [{key: 2} for key in ("seed", "run", "step", "arm") if key != along]
    series = [luck_at(**line, **move) for move in moves]
    series += [np.roll(series[0], lag) for lag in (1, 2, 8)]
    assert stats.kstest(series[0], "uniform").pvalue > UNLIKELY
    for one, other in itertools.combinations(series, 2):
        assert abs(np.corrcoef(one, other)[0, 1]) < 4.5 / np.sqrt(DRAWS)


def test_seed_run_step_and_arm_cannot_trade_places():
    seed, run, step, arm = (axis.ravel() for axis in np.indices((16, 16, 16, 16)))
    assert len(np.unique(luck_at(seed, run, step=step, arm=arm))) == 16**4
