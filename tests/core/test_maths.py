"""The vector maths, as compiled, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import optimize, special

from tests.core.lanewise import evaluate
from workbench.compiled import ceil, erf
from workbench.kernels import maths
from workbench.kernels.bounds import beta_quantile_one_in, entropy, kl_upper, log_beta


def elementary(which, x, _):
    if which == 0:
        return maths.log(x)
    if which == 1:
        return maths.exp(x)
    if which == 2:
        return maths.sin_turns(x)
    if which == 3:
        return maths.log_gamma(x)
    if which == 5:
        return erf(x)
    if which == 6:
        return ceil(x)
    return maths.normal_quantile_one_in(x)


def kl_bound(_, p, budget):
    return kl_upper(p, entropy(p), budget)


def beta_quantile(n, a, b):
    return beta_quantile_one_in(n + 0.0 * a, a, b, log_beta(a, b))


@pytest.mark.parametrize(
    ("which", "x", "judge", "relative", "absolute"),
    [
        (0, np.geomspace(1e-300, 1e300, 9999), np.log, 1e-15, 0),
        (0, 1 + np.linspace(-1e-6, 1e-6, 999), np.log, 1e-15, 0),
        (1, np.linspace(-708, 709, 9999), np.exp, 1e-15, 0),
        (2, np.linspace(-3, 3, 9999), lambda x: np.sin(2 * np.pi * x), 0, 1e-14),
        (3, np.geomspace(1e-9, 1e12, 9999), special.gammaln, 1e-14, 1e-12),
        (4, np.geomspace(2, 2e9, 9999), lambda n: -special.ndtri(1 / n), 0, 1e-11),
        (5, np.r_[np.linspace(-7, 7, 9999), 1e-200, np.inf, np.nan], special.erf, 2e-15, 0),
        (6, np.r_[np.linspace(-3, 3, 25), 1e300], np.ceil, 0, 0),
    ],
    ids=["log", "log near 1", "exp", "sine", "log gamma", "normal quantile", "erf", "ceil"],
)
def test_elementary_functions(which, x, judge, relative, absolute):
    np.testing.assert_allclose(evaluate(elementary, which, x), judge(x), relative, absolute)


def test_the_edges_that_rules_rely_on():
    log_0, log_1 = evaluate(elementary, 0, [0, 1])
    assert -710 < log_0 < -708
    assert log_1 == 0
    assert list(evaluate(elementary, 1, [-np.inf, -1e300, -709, 0])) == [0, 0, 0, 1]
    assert np.isfinite(evaluate(elementary, 1, [710, 1e300])).all()


@pytest.mark.parametrize("x", [-700.0, -3.0, 0.0, 2.5])
def test_rules_also_run_on_plain_numbers_without_warnings(x):
    assert maths.exp(x) == pytest.approx(np.exp(x), rel=1e-14)
    assert maths.log(np.exp(x)) == pytest.approx(x, rel=1e-14)


def test_kl_bound_against_a_root_finder():
    def root(p, budget):
        def excess(q):
            return special.kl_div(p, q) + special.kl_div(1 - p, 1 - q) - budget

        top = 1 - 1e-15
        return optimize.brentq(excess, p, top, xtol=1e-15) if p < 1 and excess(top) > 0 else 1

    means = [0, 1e-9, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.9, 0.999, 1 - 1e-9, 1]
    p, budget = (grid.ravel() for grid in np.meshgrid(means, np.geomspace(1e-9, 21, 25)))
    expected = np.array(list(map(root, p, budget)))
    np.testing.assert_allclose(evaluate(kl_bound, 0, p, budget) - p, expected - p, 1e-5, 1e-12)


def test_kl_bound_with_no_budget_is_the_mean():
    assert list(evaluate(kl_bound, 0, [0, 0.3, 1], 0)) == [0, 0.3, 1]


@pytest.mark.parametrize("n", [2, 3, 100, 10**5, 10**9])
def test_beta_quantile_against_scipy(n):
    shapes = [1e-3, 0.1, 0.5, 1, 2, 7, 50, 1e3, 1e5, 1e7]
    a, b = (grid.ravel() for grid in np.meshgrid(shapes, shapes))
    spread = np.sqrt(a * b / (a + b + 1)) / (a + b)
    miss = abs(evaluate(beta_quantile, n, a, b) - special.betainccinv(a, b, 1 / n)) / spread
    assert miss.max() < 1e-3, (a[miss.argmax()], b[miss.argmax()])
