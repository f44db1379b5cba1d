"""Arms with features, against closed forms and a plain ridge regression."""

import math

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, build, played, played_uncompiled, record_of, run
from workbench.engine.driver import arrived_by
from workbench.engine.tracer import Tracer
from workbench.results.contexts.past import at_this_context
from workbench.results.watch import Watch
from workbench.testbeds.curve import wave_heights

# With no arm awake, all are on offer. This shares its kernels with the reference experiment.
FRESH = {"fresh": True, "awake": 0}


def ridge(phis, rewards, at, strength):
    """The estimates and the variances at the rows of `at`."""
    inverse = np.linalg.inv(strength * np.eye(at.shape[1]) + phis.T @ phis)
    return at @ inverse @ phis.T @ rewards, np.einsum("ai,ij,aj->a", at, inverse, at)


@pytest.mark.parametrize(
    "keys",
    [
        {"arms": 7, "features": 3},
        {"arms": 21, "features": 19, "delay": 2},
        {"arms": 5, "features": 11} | FRESH,
        {"arms": 9, "features": 2, "fresh": True, "awake": 0.5, "batch": 4, "delay": 1},
        {"arms": 6, "features": 4, "awake": 0.5, "batch": 3},
    ],
    ids=str,
)
def test_lin_ucb_is_one_ridge_regression_for_all_arms(keys):
    testbed = wb.ArmFeatures(**keys)
    play = played if ("fresh" in keys) == ("awake" in keys) else played_uncompiled
    record = play(testbed, wb.LinUcb(alpha=0.7, ridge=2), steps=40)
    pulled = record.arm_features[np.arange(40), record.arm]
    for at, vectors in enumerate(record.arm_features):
        before, after = (arrived_by(t, testbed.batch, testbed.delay) for t in (at, at + 1))
        levels, variances = ridge(pulled[:before], record.reward[:before], vectors, 2)
        index = levels + 0.7 * np.sqrt(variances)
        assert record.choosing.score[at] == pytest.approx(index, abs=1e-12)
        assert index[record.arm[at]] == pytest.approx(index[record.available[at]].max())
        levels, _ = ridge(pulled[:after], record.reward[:after], vectors, 2)
        assert record.learned.level[at] == pytest.approx(levels, abs=1e-12)


def test_the_doubts_stay_right_in_a_long_run_with_hardly_any_ridge():
    record = played(wb.ArmFeatures(arms=12, features=4), wb.LinUcb(ridge=1e-9), steps=5000)
    vectors = record.arm_features[0]
    levels, variances = ridge(vectors[record.arm], record.reward, vectors, 1e-9)
    assert record.learned.level[-1] == pytest.approx(levels, rel=1e-6)
    assert record.learned.variance[-1] == pytest.approx(variances, rel=1e-6)


@pytest.mark.parametrize("keys", [{}, FRESH], ids=["steady", "fresh"])
@pytest.mark.parametrize("agent", [wb.LinUcb(), wb.LinThompson(), wb.LinGreedy()], ids=str)
def test_a_run_alone_has_the_same_bits_as_among_others(agent, keys):
    experiment = build(wb.ArmFeatures(arms=21, features=10, **keys), agent, runs=11, steps=70)
    regrets = wb.simulate(experiment).runs["regret"]
    assert [record_of(experiment, run=at).regret[-1] for at in (2, 10)] == [regrets[2], regrets[10]]


def test_lin_thompson_draws_one_theta_for_all_arms():
    # With independent draws the middle arm would often win. With one θ, it lies between the others.
    testbed = wb.ArmFeatures(vectors=[[1, 0], [0.5, 0.5], [0, 1]], weights=[0.3, 0.1])
    agent = wb.LinThompson(scale=0.8, ridge=0.5)
    experiment = build(testbed, agent, steps=6)
    record, tracer = record_of(experiment), Tracer(experiment, experiment.cells[0], 0)
    phis, difference = record.arm_features[0][record.arm[:5]], np.array([[1.0, -1.0]])
    lead, variance = ridge(phis, record.reward[:5], difference, 0.5)
    first = (1 + math.erf(lead[0] / (0.8 * math.sqrt(2 * variance[0])))) / 2
    assert tracer.redrawn_chances(6) == pytest.approx([first, 0, 1 - first], abs=0.03)
    doubts = np.sqrt(ridge(phis, record.reward[:5], record.arm_features[0], 0.5)[1])
    assert agent.doubts(tracer.record(6).choosing) == pytest.approx(doubts)


def test_the_logistic_link_takes_one_newton_step():
    testbed = wb.ArmFeatures(vectors=[[2.0]], weights=[50], rewards="bernoulli")
    record = played_uncompiled(testbed, wb.LinUcb(link="logistic"), steps=1)
    assert record.truth[0] == pytest.approx([1])
    # M = 1 + ¼·2² = 2, and θ = 2·(1 − ½) / 2.
    assert (record.learned.level[0, 0], record.learned.variance[0, 0]) == pytest.approx((1, 2))


def test_drawn_vectors_lie_evenly_on_the_sphere():
    testbed = wb.ArmFeatures(arms=7, features=3, **FRESH)
    experiment = build(testbed, wb.LinUcb(), steps=2000)
    vectors = record_of(experiment).arm_features
    assert np.linalg.norm(vectors, axis=2) == pytest.approx(1)
    # By Archimedes' theorem, each coordinate is uniform from −1 to 1.
    flat = vectors.reshape(2000, -1)
    assert np.abs(np.sort(flat, axis=0) - np.linspace(-1, 1, 2000)[:, None]).max() < 0.1
    assert np.abs(np.corrcoef(flat.T) - np.eye(21)).max() < 0.1
    last = Tracer(experiment, experiment.cells[0], 0).record(2000)
    assert last.truth == pytest.approx(last.arm_features @ last.drawn["weights"])


def test_the_regret_of_pulling_fresh_arms_at_random():
    # The better of two arms at random on the unit circle has the mean |θ|·4/π², and |θ| has √(π/2).
    testbed = wb.ArmFeatures(arms=2, features=2, **FRESH)
    results = run(testbed, wb.LinGreedy(epsilon=1), runs=2000, steps=50)
    assert_near(results, "regret", 50 * math.sqrt(math.pi / 2) * 4 / math.pi**2)
    assert np.isnan(results.summary["correct"]).all()


@pytest.mark.parametrize("scale", [0.001, 0.05, 0.2, 3, 1000])
def test_the_waves_of_a_curve_add_up_to_its_kernel(scale):
    period, heights = wave_heights(scale)
    apart = np.linspace(0, 1, 501)
    kernel = np.cos(2 * math.pi * np.outer(apart, np.arange(len(heights))) / period) @ heights**2
    assert kernel == pytest.approx(np.exp(-(apart**2) / (2 * scale**2)), abs=1e-12)


def test_a_drawn_curve_is_a_gaussian_process():
    # A switch draws the curve again, so each step of this run is one more sample.
    testbed = wb.Curve(arms=6, scale=0.3, drift=wb.Switch(every=1))
    curves = played(testbed, wb.LinUcb(), steps=4000).truth
    apart = np.subtract.outer(testbed.places(), testbed.places())
    assert curves.T @ curves / 4000 == pytest.approx(np.exp(-(apart**2) / 0.18), abs=0.08)
    assert np.mean(curves**4) == pytest.approx(3, abs=0.3)


def test_on_a_curve_the_belief_is_that_of_a_gaussian_process():
    testbed = wb.Curve(arms=21, formula="4 * x * (1 - x)")
    agent = wb.LinUcb(alpha=0.2, ridge=0.01, basis=wb.FourierBasis(size=1500, scale=0.2))
    record, x = played(testbed, agent, steps=4), testbed.places()
    assert record.truth[0] == pytest.approx(4 * x * (1 - x))
    kernel = np.exp(-(np.subtract.outer(x, x) ** 2) / 0.08)
    across = kernel[:, record.arm]
    gain = across @ np.linalg.inv(across[record.arm] + 0.01 * np.eye(4))
    assert record.learned.level[-1] == pytest.approx(gain @ record.reward, abs=0.06)
    assert 0.01 * record.learned.variance[-1] == pytest.approx(1 - (gain * across).sum(1), abs=0.06)


def test_on_a_curve_the_basis_defaults_to_waves_at_its_scale():
    testbed = wb.Curve(scale=0.07, formula="x")
    agents = wb.LinUcb(), wb.LinUcb(basis=wb.FourierBasis(scale=0.07))
    first, second = (played(testbed, agent, steps=5).learned.level for agent in agents)
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(
    ("testbed", "agent", "reason"),
    [
        ({"vectors": [[1, 2], [3]]}, {}, "vectors: row 2 has 1 values"),
        ({"vectors": [[1, 2]], "weights": [1]}, {}, "weights: has 1 values for 2 features"),
        ({"vectors": [[1, 2]], "arms": 3}, {}, "arms: is 3, but 1 vectors are listed"),
        ({"weights": [1, 2], "features": 3}, {}, "features: is 3, but the weights have 2"),
        ({"vectors": [[1]], "fresh": True}, {}, "fresh: draws new vectors"),
        ({"fresh": True, "drift": {"kind": "sine"}}, {}, "drift: .* no arm lasts for two steps"),
        ({"rewards": "bernoulli", "sd": 2}, {}, "sd: belongs to"),
        ({"arms": 1000, "features": 2000}, {}, "arms × features is 2,000,000"),
        ({}, {"kind": "ucb", "per_segment": True}, "per_segment: .* has no segments"),
        ({"fresh": True}, {"stop": {"kind": "z-test"}}, "depends on the step's features"),
        ({"kind": "curve", "formula": "log(x)"}, {}, "formula: gives -inf at x = 0"),
        ({"kind": "curve", "formula": "y"}, {}, 'formula: unknown name "y"'),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(testbed, agent, reason):
    with pytest.raises(wb.InputError, match=reason):
        build({"kind": "arm-features"} | testbed, {"kind": "lin-ucb"} | agent)


def test_a_users_own_kind_of_the_same_name_wins():
    saved = {"kind": "curve", "defined_in": "mine.py"}
    with pytest.raises(wb.InputError, match=r'it is defined in "mine\.py"'):
        build(saved, wb.Ucb())

    class Mine(wb.Bernoulli):
        kind = "curve"

    assert isinstance(build(saved, wb.Ucb()).testbed, Mine)


def test_the_map_of_a_curve_has_the_belief_after_the_pull(tmp_path):
    agent = wb.LinUcb(alpha=0.2, ridge=0.01)
    results = run(wb.Curve(arms=11, formula="x"), agent, wb.Ucb(), steps=1)
    results.save_plot("map", tmp_path / "map.csv")
    drawn = np.genfromtxt(tmp_path / "map.csv", delimiter=",", names=True, encoding="utf-8-sig")
    trace = results.trace()
    (pulled,) = np.flatnonzero(drawn["pulls"])
    assert drawn["x"][pulled] == drawn["truth"][pulled] == trace["feature_1"][0]
    assert drawn["estimate"][pulled] == pytest.approx(trace["reward"][0], abs=0.02)
    widths = drawn["high"] - drawn["low"]
    assert widths[pulled] == pytest.approx(0.4, abs=0.01)  # 2·alpha·s, and s is nearly 1
    assert widths.max() > 3
    for plot, agent in (("map", "UCB, c = 2"), ("stage", None), ("intervals", None)):
        results.save_plot(plot, tmp_path / "drawn.csv", agent=agent)


def test_a_sweep_of_bases_that_an_earlier_release_saved_still_opens():
    agent = wb.LinUcb.from_data({"basis": {"sweep": ["the context itself", {"kind": "fourier"}]}})
    assert [cell.agent.basis for cell in build(wb.Linear(), agent).cells] == [
        None,
        wb.FourierBasis(),
    ]


def test_with_fresh_vectors_past_estimates_are_for_the_vectors_of_the_watched_step():
    experiment = build(wb.ArmFeatures(arms=4, **FRESH), wb.LinUcb(), steps=9)
    record, cell = record_of(experiment), experiment.cells[0]
    history = at_this_context(Watch.of(Tracer(experiment, cell, 0), cell, 9)).history
    pulled = record.arm_features[np.arange(3), record.arm[:3]]
    levels, _ = ridge(pulled, record.reward[:3], record.arm_features[8], 1)
    assert history.estimates[history.step == 3][0] == pytest.approx(levels)
