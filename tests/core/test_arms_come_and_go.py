"""The keys `joins`, `leaves` and `awake`."""

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, assert_same, ber, build, played, run
from workbench.compiled import Family
from workbench.engine.tracer import Tracer
from workbench.features.stage.staged_run import StagedRun
from workbench.results.theory import predictions
from workbench.results.watch import Watch, explain

MEANS = 0.9, 0.5, 0.1


def test_an_arm_is_on_offer_from_its_first_step_to_its_last():
    testbed = ber(*MEANS, joins=[4, 1, 1], leaves=[5, 0, 2])
    record = played(testbed, wb.Ucb(), steps=7)
    assert record.available.T.tolist() == [[0, 0, 0, 1, 1, 0, 0], [1] * 7, [1, 1, 0, 0, 0, 0, 0]]
    assert sorted(record.arm[:2]) == [1, 2]
    assert record.arm[2:4].tolist() == [1, 0]  # the newcomer is untried, so it comes first
    assert record.regret[2] == pytest.approx(0.4)
    assert testbed.changes_of_arms() == [2, 3, 5]


def test_if_no_arm_is_awake_all_that_exist_are_on_offer():
    testbed = ber(*MEANS, joins=[1, 1, 9], awake=0)
    assert played(testbed, wb.Ucb(), steps=8).available.tolist() == [[1, 1, 0]] * 8


def test_regret_and_optimal_count_against_the_best_arm_on_offer():
    # The two arms are on offer together if both are awake or neither is: 0.5·0.8 + 0.5·0.2.
    testbed = ber(0.9, 0.5, awake=[0.5, 0.8])
    results = run(testbed, wb.EpsilonGreedy(epsilon=1), runs=400, steps=100)
    assert_near(results, "regret", 100 * 0.5 * 0.4 / 2)
    assert_near(results, "optimal", 1 - 0.5 / 2)
    assert np.isnan([results.summary[name] for name in ("correct", "bias")]).all()
    assert predictions(results.experiment.cells, np.arange(1.0, 9)) == []


def test_keys_that_take_no_arm_away_change_nothing():
    idle = ber(*MEANS, joins=[1, 1, 1], leaves=[0, 0, 0], awake=1)
    agent = wb.ExploreThenCommit()
    assert_same(run(idle, agent, runs=9).outcomes, run(ber(*MEANS), agent, runs=9).outcomes)


def test_every_testbed_with_listed_or_drawn_means_takes_the_keys():
    kinds = "gaussian bernoulli beta exponential poisson student-t segments linear logistic"
    for kind in (*kinds.split(), "arm-features", "curve"):
        assert build({"kind": kind, "awake": 0.5}, wb.Ucb()).cells[0].problem.has_offers


@pytest.mark.parametrize(
    ("keys", "agent", "reason"),
    [
        ({"joins": [1, 2]}, wb.Ucb(), "joins: has 2 values for 3 arms"),
        ({"awake": [1, 0.5]}, wb.Ucb(), "awake: has 2 values for 3 arms"),
        ({"joins": [2, 3, 4]}, wb.Ucb(), "joins: no arm exists at step 1,"),
        ({"joins": [1, 1, 8], "leaves": [3, 6, 0]}, wb.Ucb(), "leaves: no arm exists at step 7,"),
        ({"leaves": [9, 9, 99]}, wb.Ucb(), "no arm exists at step 100,"),
        ({"joins": [1, 1, 8], "leaves": [0, 0, 7]}, wb.Ucb(), "arm 3 would leave after step 7"),
        ({"awake": 0.5}, wb.Gittins(), "gittins needs every arm at every step"),
        ({"awake": 0.5}, wb.Ucb(stop=wb.ZTest()), "depends on which arms are on offer"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(keys, agent, reason):
    with pytest.raises(wb.InputError, match=reason):
        build(ber(*MEANS, **keys), agent)


def test_a_users_own_names_keep_their_meaning():
    class Tree(Family):
        kind = "tree"
        leaves: int = 3
        awake = "never"

        def joins(self):
            return 2

        @staticmethod
        def pay(s, arm, mean, t, luck):
            return mean + s.leaves

    tree = Tree(leaves=5)
    assert (tree.awake, tree.joins(), tree.values()["leaves"]) == ("never", 2, 5)
    assert not build(tree, wb.Gittins(noise_sd=1)).cells[0].problem.has_offers


def test_the_stage_and_the_reasons_count_only_the_arms_on_offer():
    agent = wb.FixedMix(probabilities=(0.8, 0, 0.2))
    experiment = build(ber(*MEANS, leaves=[1, 0, 0], labels=["A", "B", "C"]), agent, steps=2)
    staged = StagedRun(experiment, experiment.cells, 0)
    assert [staged.state_at(step).away for step in (0, 1, 2)] == [(), (), (0,)]
    (row,) = staged.state_at(2).rows
    assert row.before.scores.tolist() == [0, 0, 1]
    assert row.after.regret - row.before.regret == pytest.approx(0.4)
    told = explain(staged.watches(2)[0])
    assert told.reason == "It was drawn by its probability. Arm A is away."
    assert told.working == "π = 0.2\namong the arms on offer, π = 1"
    assert "0.4 below the best arm's mean, among those on offer" in told.outcome
    assert wb.simulate(experiment).trace()["available_1"].tolist() == [1, 0]


def test_chances_from_recent_pulls_leave_out_an_arm_that_has_left():
    class First(wb.PythonAgent):
        kind = "first"

        def choose(self, t, available):
            return available[0]

    experiment = build(ber(0.5, 0.5, leaves=[5, 0]), First(), steps=9)
    (cell,) = experiment.cells
    assert Watch.of(Tracer(experiment, cell, 0), cell, 6).chances.tolist() == [0, 1]
