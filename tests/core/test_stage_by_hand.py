"""Pulls that are typed by hand."""

import pytest

import workbench as wb
from tests.core.catalogue import BUILT_IN, fitted
from workbench.features.stage.by_hand import EXERCISE_PULLS, exercise_experiment, work_by_hand


def worked(testbed, agent, pulls):
    experiment = wb.Experiment(testbed=testbed, agents=[agent], runs=1, steps=20)
    return work_by_hand(experiment, experiment.cells[0], pulls)


def test_exercise_2_2():
    experiment = exercise_experiment()
    lines = work_by_hand(experiment, experiment.cells[0], EXERCISE_PULLS).lines
    assert [(line.arm + 1, line.reward) for line in lines] == [
        (1, -1),
        (2, 1),
        (2, -2),
        (2, 2),
        (3, 0),
    ]
    assert [line.verdict for line in lines] == ["tie", "tie", "greedy", "explores", "explores"]
    assert list(lines[3].before) == [-1, -0.5, 0, 0]
    assert list(lines[4].after) == pytest.approx([-1, 1 / 3, 0, 0])


def test_a_constant_step_learns_at_once_on_a_late_testbed():
    agent = BUILT_IN["greedy"](initial=5, step_size=0.5)
    sheet = worked(wb.Gaussian(arms=2, delay=9), agent, [(1, 1), (1, 1)])
    assert [line.after[1] for line in sheet.lines] == [3, 2]
    assert not sheet.state.rows[0].late


def test_arms_with_features_are_worked_by_hand_with_the_runs_vectors():
    """A vector of length 1, with a ridge of 1, takes the estimate halfway to the first reward."""
    sheet = worked(wb.ArmFeatures(arms=3), wb.LinUcb(), [(1, 3)])
    assert sheet.lines[0].after[1] == pytest.approx(1.5)


@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_agent_learns_by_hand_what_it_learns_in_a_run(kind):
    testbed = wb.TieGame()
    agent = fitted(kind, testbed)
    if agent is None:
        pytest.skip("it does not play the tie game")
    trace = wb.simulate(wb.Experiment(testbed=testbed, agents=[agent], runs=1, steps=20)).trace()
    sheet = worked(testbed, agent, list(zip(trace["arm"][:7] - 1, trace["reward"], strict=False)))
    name, at = ("score", 7) if sheet.symbol == "π" else ("estimate", 6)
    expected = [trace[f"{name}_{arm}"][at] for arm in (1, 2)]
    assert list(sheet.lines[-1].after) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("testbed", "pulls", "cause"),
    [
        (wb.Bernoulli(), [(0, 0.5)], "0 or 1"),
        (wb.Beta(), [(0, 2)], "from 0 to 1"),
        (wb.Gaussian(arms=3), [(3, 0)], "no arm 4"),
        (wb.Gaussian(arms=50), [], "too many"),
        (wb.Gaussian(), [(0, 0)] * 21, "no pull after step 20"),
    ],
)
def test_pulls_that_cannot_be_are_refused(testbed, pulls, cause):
    with pytest.raises(wb.InputError, match=cause):
        worked(testbed, BUILT_IN["greedy"](), pulls)
