"""Testbeds with a context and the agents that read it, against worked values and fresh solves."""

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, ber, build, played, record_of, run
from workbench.compiled import debug
from workbench.engine.by_hand import ByHand
from workbench.engine.lineup import Lineup
from workbench.engine.solo import Observation
from workbench.engine.tracer import Tracer
from workbench.results.watch import Watch, explain
from workbench.stats.largest import chance_largest_normal
from workbench.testbeds.weighing import sigmoids

THREE_SEGMENTS = [[0.1, 0.2, 0.7], [0.9, 0.8, 0.3], [0.5, 0.6, 0.4]]


def by_hand(testbed, agent):
    experiment = build(testbed, agent)
    return ByHand(experiment, experiment.cells[0]), experiment.cells[0]


def looked_at(experiment, step, run=0):
    return Tracer(experiment, experiment.cells[0], run).look(step)[0]


def test_the_bonus_has_alpha_and_the_root():
    agent = wb.LinUcb(alpha=0.5)
    hand, _ = by_hand(wb.Linear(arms=2, features=1), agent)
    hand.run.show(Observation(context=[2]))
    hand.pull(0, 1)
    hand.run.show(Observation(context=[3]))
    m = hand.pull(0, 0).choosing
    assert agent.estimates(m)[0] == pytest.approx(7 / 6)
    assert agent.doubts(m)[0] ** 2 == pytest.approx(11 / 6)
    assert agent.scores(m)[0] == pytest.approx(1.8437, abs=5e-5)


def test_an_untried_arms_doubt_follows_the_ridge():
    agent = wb.LinUcb(ridge=4)
    hand, _ = by_hand(wb.Linear(arms=2, features=1), agent)
    hand.run.show(Observation(context=[0]))
    assert agent.doubts(hand.pull(0, 0).choosing).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("agent", [wb.LinUcb(), wb.LinThompson(), wb.LinGreedy(), wb.SquareCb()])
@pytest.mark.parametrize(("arms", "features"), [(5, 2), (2, 5)])
def test_every_arm_can_be_pulled(agent, arms, features):
    pulls = played(wb.Linear(arms=arms, features=features, spread=0), agent, 400).arm
    assert set(pulls) == set(range(arms))


def test_the_first_pull_is_a_fair_tie():
    testbed = wb.Linear(weights=[[0, 0], [0, 0], [1, 0], [0, 0]])
    assert_near(run(testbed, wb.LinUcb(), runs=4000, steps=1), "optimal", 1 / 4)


def test_ignoring_the_context_costs_what_sutton_and_barto_say():
    """Exercise 2.10: 0.5 at best without the context, and 0.55 with it."""
    agents = wb.Thompson(), wb.Oracle(), wb.Thompson(per_segment=True), wb.LinUcb()
    results = run(wb.Segments(), *agents, runs=100, steps=6000, score_from=5000)
    assert_near(results, "reward", 0.5, row=0)
    for row in (1, 2, 3):
        assert_near(results, "reward", 0.55, row=row, slack=0.002)
    assert results.summary["regret"][1] == 0


def phis_of(agent, m, contexts):
    if agent.basis:
        angles = 2 * np.pi * (m.waves[:, 0] + contexts @ m.waves[:, 1:].T)
        contexts = np.sqrt(2 / agent.basis.size) * np.cos(angles)
    return np.column_stack([np.ones(len(contexts)), contexts])


def solved(agent, phis, arms, rewards, arm_count):
    """Each arm's A and θ, by the definition."""
    size = phis.shape[1]
    matrices = np.tile(agent.ridge * np.eye(size), (arm_count, 1, 1))
    thetas = np.zeros((arm_count, size))
    for phi, arm, reward in zip(phis, arms, rewards, strict=False):
        p, w = thetas[arm] @ phi, 1.0
        if agent.link == "logistic":
            p = sigmoids(p)
            w = p * (1 - p)
        matrices[arm] += w * np.outer(phi, phi)
        thetas[arm] += np.linalg.solve(matrices[arm], phi) * (reward - p)
    return matrices, thetas


@pytest.mark.parametrize(
    ("testbed", "agent"),
    [
        *(
            (wb.Linear(arms=3, features=d), wb.LinUcb(ridge=0.5))
            for d in (1, 5, 6, 7, 8, 15, 16, 37)
        ),
        (wb.Linear(arms=20, delay=2), wb.LinUcb()),
        (wb.Linear(arms=1, features=3), wb.LinGreedy()),
        (wb.Logistic(arms=4, features=10, batch=4, delay=3), wb.LinThompson(link="logistic")),
        (wb.Logistic(spread=3), wb.SquareCb(link="logistic", ridge=2)),
        (wb.Wheel(delay=2), wb.LinUcb(alpha=10, basis=wb.FourierBasis(size=12))),
        (wb.Segments(means=THREE_SEGMENTS), wb.LinUcb(ridge=0.3)),
        (wb.Segments(means=THREE_SEGMENTS, batch=5), wb.LinThompson(link="logistic", ridge=3)),
        (wb.Segments(means=THREE_SEGMENTS, delay=1), wb.LinUcb(basis=wb.FourierBasis(size=5))),
    ],
    ids=lambda spec: spec.kind,
)
def test_the_regressions_agree_with_a_fresh_solve(testbed, agent):
    experiment = build(testbed, agent, runs=4, steps=120)
    every, last = record_of(experiment, run=3), looked_at(experiment, 120, run=3)
    m, contexts = last.learned, every.learned.context
    phis, arrived = phis_of(agent, m, contexts), int(m.n.sum())
    matrices, thetas = solved(agent, phis, every.arm, every.reward[:arrived], testbed.arm_count())
    estimates = agent.as_reward(phis @ thetas.T)
    doubts = np.sqrt(np.einsum("ci,aij,cj->ca", phis, np.linalg.inv(matrices), phis))
    outlook = agent.outlook(m, contexts)
    assert outlook.estimates == pytest.approx(estimates, abs=1e-9)
    assert outlook.doubts == pytest.approx(doubts, abs=1e-9)
    assert agent.estimates(m) == pytest.approx(estimates[-1], abs=1e-9)
    assert agent.doubts(m) == pytest.approx(doubts[-1], abs=1e-9)
    assert testbed.means_at(contexts, last.drawn) == pytest.approx(every.truth)


def test_the_inverse_does_not_drift_over_a_million_nearly_collinear_updates():
    """Waves a thousand times wider than the contexts' range are all but constant."""
    agent = wb.LinUcb(basis=wb.FourierBasis(size=4, scale=1000))
    experiment = build(wb.Linear(arms=1), agent, steps=10**6)
    tracer = Tracer(experiment, experiment.cells[0], 0)
    contexts = np.concatenate([record.learned.context for record in tracer.records(10**6)])
    m = tracer.look(10**6)[0].learned
    phis = phis_of(agent, m, contexts)
    assert np.linalg.cond(phis.T @ phis) > 1e12
    inverse = np.linalg.inv(np.eye(5) + phis.T @ phis)
    fresh = np.sqrt(np.einsum("ci,ij,cj->c", phis[-50:], inverse, phis[-50:]))
    assert agent.outlook(m, contexts[-50:]).doubts[:, 0] == pytest.approx(fresh, rel=1e-6)
    assert agent.doubts(m)[0] == pytest.approx(fresh[-1], rel=1e-6)


def test_square_cb_weighs_by_inverse_gaps():
    m = looked_at(build(wb.Linear(arms=4), wb.SquareCb(gamma=3)), 49).choosing
    expected = 1 / (4 + 3 * 7 * (m.level.max() - m.level))
    expected[m.level.argmax()] += 1 - expected.sum()
    assert m.score == pytest.approx(expected)


def test_the_chance_that_a_draw_is_the_largest():
    """For two arms it is Φ(gap / √(sum of variances)): here Φ(1) and Φ(2)."""
    for spreads, expected in (([3, 4], 0.841345), ([2.5, 1e-6], 0.977250)):
        chances = chance_largest_normal(np.array([5.0, 0.0]), np.array(spreads))
        assert chances[0] == pytest.approx(expected, abs=1e-3)
    assert chance_largest_normal(np.array([1.0, 1.0, 0.0]), np.zeros(3)).tolist() == [0.5, 0.5, 0]


def test_segments_come_by_their_shares():
    shares = [0.1, 0, 0.5, 0.15, 0.25]
    testbed = wb.Segments(means=[[0.5]] * 5, shares=shares)
    m = played(testbed, wb.Random(), 20_000).choosing
    assert m.context.mean(axis=0) == pytest.approx(shares, abs=0.012)
    assert np.array_equal(m.context, np.eye(5)[m.segment.astype(int)])
    assert 1 not in m.segment


def test_the_wheel_pays_50_in_the_quadrants_beyond_the_hub():
    points = np.array([[0.1, 0.1], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5], [0.9, 0.9]])
    means = wb.Wheel().means_at(points, {})
    assert means[:5].argmax(axis=1).tolist() == [0, 1, 2, 3, 4]
    assert means[1].tolist() == [1.2, 50, 1, 1, 1]
    assert np.isnan(means[5]).all()
    oracle = run(wb.Wheel(delta=0.8), wb.Oracle(), runs=200, steps=200)
    assert_near(oracle, "reward", 0.64 * 1.2 + 0.36 * 50)


def test_all_agents_of_a_run_meet_the_same_contexts():
    experiment = build(wb.Linear(), wb.LinUcb(), wb.Ucb(), runs=3)
    first, second = (record_of(experiment, cell, run=2) for cell in (0, 1))
    assert np.array_equal(first.choosing.context, second.choosing.context)
    assert np.array_equal(first.truth, second.truth)


def test_a_few_runs_with_large_matrices_are_shared_out_and_stay_the_same_runs():
    experiment = build(wb.Linear(features=40), wb.LinUcb(), runs=5, steps=30)
    assert len(Lineup.of_cell(experiment, experiment.cells[0]).spans()) == 2
    few, many = wb.simulate(experiment), wb.simulate(experiment.replace(runs=30))
    assert few.runs["regret"].tolist() == many.runs["regret"][:5].tolist()
    assert few.curves["regret"][-1] == pytest.approx(few.runs["regret"].mean())


def test_why_this_arm_gives_the_context_and_an_untried_arms_finite_bonus():
    experiment = build(wb.Segments(segments=["new", "old"], shares=[0, 1]), wb.LinUcb(alpha=2))
    cell = experiment.cells[0]
    told = explain(Watch.of(Tracer(experiment, cell, 0), cell, 1))
    assert told.reason.startswith("The segment is old. A tie")
    assert told.columns["Bonus"] == pytest.approx([2 * np.sqrt(2)] * 2)


def test_an_uncompiled_run_is_the_compiled_one():
    experiment = build(wb.Linear(arms=3, features=9, delay=1), wb.LinUcb(), steps=12)
    assert (debug(experiment)["arm"] - 1).tolist() == record_of(experiment).arm.tolist()


@pytest.mark.parametrize(
    ("testbed", "agent", "message"),
    [
        (ber(0.1, 0.2), wb.LinThompson(scale=2), "needs a context.*use thompson, or a testbed"),
        (ber(0.1, 0.2), wb.Ucb(per_segment=True), "per_segment: the bernoulli testbed has no seg"),
        (wb.Linear(), wb.Ucb(per_segment=True), "no segments; lin-ucb"),
        (wb.Linear(), wb.LinUcb(link="logistic"), "needs rewards from 0 to 1"),
        (wb.Segments(), wb.Thompson(stop=wb.Posterior()), "best arm depends on the context"),
    ],
)
def test_an_agent_that_does_not_fit_is_refused_with_a_fix_that_works(testbed, agent, message):
    with pytest.raises(wb.InputError, match=message) as refusal:
        build(testbed, agent)
    fixed = agent.to_data() | refusal.value.faults[0].fix
    build(testbed, {key: value for key, value in fixed.items() if value is not None})


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (wb.Linear, {"features": 2001}, "features: must be from 1 to 2,000"),
        (wb.Linear, {"weights": [[1, 2], [1]]}, "row 2 has 1 values"),
        (wb.Linear, {"weights": [[1], [2]]}, "needs an intercept, then"),
        (wb.Linear, {"weights": [[1, 2]], "arms": 3}, "arms: is 3"),
        (wb.Segments, {"means": [[0.5]] * 2001}, "lower the number of segments to 2,000"),
        (wb.Segments, {"means": [[0.5, 2]]}, "one is 2"),
        (wb.Segments, {"shares": [0.5, 0.6]}, "must sum to 1, not 1.1"),
        (wb.Segments, {"segments": ["a", "a"]}, "same name"),
        (wb.LinUcb, {"ridge": 0}, "ridge: must be"),
    ],
)
def test_bad_input_names_its_cause(kind, given, message):
    with pytest.raises(wb.InputError, match=message):
        kind(**given)
