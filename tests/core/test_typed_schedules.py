"""Schedules typed as formulas, and what formulas have besides arithmetic."""

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from tests.core.helpers import assert_near, assert_same, ber, det, played, run
from tests.core.lanewise import evaluate
from workbench.agents.schedules import encoded_formula, values_over
from workbench.kernels.samplers import binomial
from workbench.kernels.streams import fork, run_key, step_luck

T = np.arange(1.0, 201)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/t", 1 / T),
        ("0.5 + 0", T * 0 + 0.5),
        ("min(1, 5 * k / (0.1**2 * t))", np.minimum(1, 1500 / T)),
        ("t**-0.5", T**-0.5),
        ("min((1 - t/100)**4, 0.9)", np.minimum((1 - T / 100) ** 4, 0.9)),
        ("0.99**t", 0.99**T),
        ("log(t) / sqrt(t) + exp(-t / horizon)", np.log(T) / np.sqrt(T) + np.exp(-T / 200)),
        ("where(t <= 10, 1, where(t != 50, 10 / t, 0))", np.where(T <= 10, 1, 10 / T * (T != 50))),
        ("abs(100 - t) * (20 < t < 150)", abs(100 - T) * ((T > 20) & (T < 150))),
        ("max(0, 1 - t / 100, t >= 190)", np.maximum(np.maximum(0, 1 - T / 100), T >= 190)),
    ],
)
def test_a_formula_has_its_value_at_each_step(text, expected):
    np.testing.assert_allclose(values_over(encoded_formula(text, 3, 200, False), T), expected)


def test_epsilon_one_over_t_explores_as_the_harmonic_series():
    # From step 2 the first arm leads for good, and half of all exploring pulls miss it.
    agent = wb.EpsilonGreedy(epsilon="1/t", initial=0.5)
    results = run(det(1, 0), agent, runs=4000, steps=200)
    assert_near(results, "regret", np.sum(0.5 / T))
    assert results.summary["agent"][0].startswith("ε-greedy, ε = 1/t")


def test_a_formula_gives_what_the_same_named_schedule_gives():
    typed = wb.EpsilonGreedy(epsilon="0.1 + 0 * t", step_size="min(0.25, 9 * n)")
    named = wb.EpsilonGreedy(epsilon=0.1, step_size=0.25)
    first, second = run(wb.Gaussian(), typed, named, runs=20).outcomes
    assert_same([first], [second])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epsilon": "1/n"}, "write t in place of n"),
        ({"step_size": "1/t"}, "write n in place of t"),
        ({"epsilon": "1 - t / 50"}, "gives -0.02 at t = 51"),
        ({"step_size": "n"}, "gives 3 at n = 3"),
        ({"epsilon": "sqrt(5 - t)"}, "no number at t = 6"),
        ({"epsilon": "min(sqrt(5 - t), 1)"}, "no number at t = 6"),
        ({"epsilon": "uniform()"}, "unknown function"),
        ({"epsilon": "__import__('os')"}, "unknown function"),
        ({"step_size": "avrage"}, '"average"'),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(wb.InputError, match=message):
        run(det(0, 1), wb.EpsilonGreedy(**settings))


def test_total_comparisons_and_where():
    index = "where(total >= 3, -1, total) + 0.5 * (1 < n <= 2)"
    record = played(det(1, 0.25), wb.Formula(index=index), steps=6)
    # Arm 1 leads until it has paid 3 in all.
    assert record.arm[2:].tolist() == [0, 0, 1, 1]
    np.testing.assert_allclose(record.choosing.score[3], [2.5, 0.25])


def test_beta_thompson_as_a_formula():
    typed = wb.Formula(index="beta(1 + total, 1 + n - total)")
    results = run(ber(0.4, 0.6), typed, wb.Thompson(), runs=3000, steps=200)
    assert_near(results, "regret", results.summary["regret"][1], slack=0.2)


def test_a_constant_wins_over_a_newer_name():
    old = wb.Formula(
        index="q + beta * total * where * binomial / sqrt(n)",
        constants={"beta": 2, "total": 0.5, "where": 4, "binomial": 0.25},
    )
    plain = wb.Formula(index="q + c / sqrt(n)", constants={"c": 1})
    first, second = run(wb.Gaussian(), old, plain, runs=8).outcomes
    assert_same([first], [second])


def test_binomial_in_a_formula():
    agent = wb.Formula(index="binomial(40, q)")
    scores = played(det(0.25, 1), agent, steps=2000).choosing.score[2:]
    assert abs(scores[:, 0].mean() - 10) < 4 * np.sqrt(7.5 / len(scores))
    assert (scores[:, 1] == 40).all()
    with pytest.raises(wb.InputError, match="NaN"):
        run(det(2, 3), agent)


def _binomial(which, number, p):
    return binomial(fork(step_luck(run_key(7, number), 1, 1), 0), float(which), p)


@pytest.mark.parametrize(
    ("n", "p"),
    [(1, 0.3), (19, 0.5), (20, 0.5), (50, 0.97), (1000, 0.7), (10**9, 2e-9), (10**9, 0.4)],
)
def test_the_binomial_sampler_is_exact(n, p):
    draws = evaluate(_binomial, n, np.arange(100_000.0), p)
    law = stats.binom(n, p)
    edges = np.unique(law.ppf(np.linspace(0.001, 0.999, 60)))
    edges = edges[edges < n]
    found = np.bincount(np.searchsorted(edges, draws), minlength=len(edges) + 1)
    expected = np.diff(law.cdf(edges), prepend=0, append=1) * len(draws)
    assert stats.chisquare(found, expected).pvalue > 1e-4
