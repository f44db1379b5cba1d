"""The stage's states and motion, without Qt."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS, fitted
from workbench.features.stage.drawing.motion import Motion
from workbench.features.stage.drawing.pose import pose_of
from workbench.features.stage.game import Game
from workbench.features.stage.game_state import game_state
from workbench.features.stage.staged_run import StagedRun, cells_to_show
from workbench.features.stage.state import RowStyle

UCB, EPSILON, THOMPSON = (BUILT_IN[kind] for kind in ("ucb", "epsilon-greedy", "thompson"))


def experiment_of(testbed, *agents, steps=40):
    return wb.Experiment(testbed=testbed, agents=list(agents), runs=3, steps=steps)


def staged_run_of(experiment, run=0):
    return StagedRun(experiment, experiment.cells, run)


def across(trace, name, step, arms):
    return np.array([trace[f"{name}_{arm + 1}"][step - 1] for arm in arms])


@pytest.mark.parametrize("kind", BUILT_IN)
def test_the_stage_shows_the_traced_runs_own_values(kind):
    choices = TESTBEDS["gaussian, random walk"], wb.TieGame(), TESTBEDS["linear"]
    testbed = next(one for one in choices if fitted(kind, one))
    experiment = experiment_of(testbed, fitted(kind, testbed))
    trace = wb.simulate(experiment).trace(2)
    staged_run = staged_run_of(experiment, run=1)
    for step in (1, 2, 40, 17, 16):
        state = pickle.loads(pickle.dumps(staged_run.state_at(step)))
        (row,) = state.rows
        arms, rewards = trace["arm"][:step] - 1, trace["reward"][:step]
        assert (state.arms[row.place], row.reward) == (arms[-1], rewards[-1])
        assert row.after.regret == trace["regret"][step - 1]
        assert row.after.earned == pytest.approx(rewards.sum())
        assert_array_equal(state.truth, across(trace, "truth", step, state.arms))
        # With a context, each step is on its own: nothing piles up, or leads into the next.
        is_steady = not testbed.feature_count()
        for arm in state.arms if is_steady else ():
            assert_array_equal(row.after.dots[arm], rewards[arms == arm])
        chosen, rested = pose_of(state, row, 0.35), pose_of(state, row, 1.0)
        assert_array_equal(chosen.scores, across(trace, "score", step, state.arms))
        assert_array_equal(chosen.light, state.arms == arms[-1])
        if row.style is not RowStyle.CHANCES or kind == "pursuit":  # the others use no estimates
            assert_array_equal(rested.estimates, across(trace, "estimate", step, state.arms))
        if row.style in (RowStyle.BOUNDS, RowStyle.CHANCES) and step < 40 and is_steady:
            assert_array_equal(rested.scores, across(trace, "score", step + 1, state.arms))


def test_a_new_context_is_never_shown_with_the_estimates_for_the_last():
    staged_run, motion = staged_run_of(experiment_of(wb.Linear(), wb.LinUcb())), Motion()
    for step in (30, 32):
        state = staged_run.state_at(step)
        motion.show(state, seconds=0.01)
    assert_array_equal(motion.poses[0].estimates, pose_of(state, state.rows[0], 1.0).estimates)


def test_a_bound_is_the_textbooks():
    state = staged_run_of(experiment_of(wb.Gaussian(arms=4), UCB(c=2))).state_at(30)
    before = state.rows[0].before
    means = [dots.mean() for dots in before.dots]
    assert_allclose(before.scores, means + 2 * np.sqrt(np.log(30) / before.pulls))


def test_late_rewards_wait():
    state = staged_run_of(experiment_of(wb.Gaussian(arms=3, batch=10), EPSILON())).state_at(17)
    after = state.rows[0].after
    assert (after.pulls.sum(), after.waiting.sum(), sum(map(len, after.dots))) == (17, 7, 10)


def test_of_many_arms_the_best_and_the_pulled_are_on_show():
    experiment = experiment_of(wb.Gaussian(means=list(range(1000))), UCB(), EPSILON())
    state = staged_run_of(experiment).state_at(40)
    pulled = wb.simulate(experiment).trace()["arm"][[39, 79]] - 1
    assert len(state.arms) == 12
    assert 999 in state.arms
    assert [state.arms[row.place] for row in state.rows] == list(pulled)
    assert state.note.startswith("12 of 1,000 arms")


def test_a_long_run_keeps_its_counts():
    experiment = experiment_of(wb.Bernoulli(means=[0.2, 0.6]), THOMPSON(), steps=300_000)
    after = staged_run_of(experiment).state_at(300_000).rows[0].after
    assert after.pulls.sum() == 300_000
    assert after.wins[1] == pytest.approx(0.6, abs=0.005)
    assert after.earned == pytest.approx(180_000, rel=0.01)


def test_the_watched_agent_leads_the_cast_and_hidden_ones_stay_out():
    agents = EPSILON(), UCB(hidden=True), THOMPSON(), UCB(c=1), UCB(c=3)
    cells = experiment_of(wb.Gaussian(), *agents).cells
    assert [cell.agent_index for cell in cells_to_show(cells, cells[3])] == [3, 0, 2]


def test_a_game_keeps_its_secrets_until_it_is_revealed():
    game = Game.deal(experiment_of(wb.Gaussian(means=[0, 5], delay=1), UCB()), 1, 20)
    for arm in (0, 1, 1):
        game.pull(arm)
    state = game_state(game, revealed=False)
    mine, rival = state.rows
    assert np.isnan([*state.truth, mine.reward, mine.after.regret, rival.reward]).all()
    assert not state.outlines
    assert_array_equal(np.concatenate(mine.after.dots), game.earned()[:2])
    assert rival.after.pulls.sum() == 3
    assert (rival.after.piles.sum(), rival.after.earned) == (0, 0)
    shown = game_state(game, revealed=True)
    assert list(shown.truth) == [0, 5]
    assert shown.rows[0].after.regret == 5
    assert sum(map(len, shown.rows[1].after.dots)) == 3


def played(motion):
    """The step and phase of each frame, until all is still."""
    frames = []
    while motion.is_moving:
        motion.advance(1 / 60)
        frames.append((motion.state.step, motion.poses[0].phase))
    return list(dict.fromkeys(frames))


def test_phases_play_forwards_and_backwards_and_melt_at_speed():
    staged_run, motion = staged_run_of(experiment_of(wb.Gaussian(), UCB())), Motion()
    motion.show(staged_run.state_at(20))
    assert played(motion) == [(20, 2)]
    motion.show(staged_run.state_at(21))
    assert played(motion) == [(21, 0), (21, 1), (21, 2)]
    motion.show(staged_run.state_at(20))
    assert played(motion) == [(21, 2), (21, 1), (21, 0), (20, 2)]
    motion.show(state := staged_run.state_at(21), seconds=0.01)
    assert played(motion) == [(21, 2)]
    assert_array_equal(motion.poses[0].estimates, state.rows[0].after.estimates)
