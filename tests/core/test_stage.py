"""The stage's shots and motion, without Qt."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS, fitted
from workbench.features.stage.director import Director, cast
from workbench.features.stage.drawing.motion import Motion
from workbench.features.stage.drawing.pose import pose_of
from workbench.features.stage.game import Game
from workbench.features.stage.playing import game_shot
from workbench.features.stage.shot import Style

UCB, EPSILON, THOMPSON = (BUILT_IN[kind] for kind in ("ucb", "epsilon-greedy", "thompson"))


def experiment_of(testbed, *agents, steps=40):
    return wb.Experiment(testbed=testbed, agents=list(agents), runs=3, steps=steps)


def director_of(experiment, run=0):
    return Director(experiment, experiment.cells, run)


def across(trace, name, step, arms):
    return np.array([trace[f"{name}_{arm + 1}"][step - 1] for arm in arms])


@pytest.mark.parametrize("kind", BUILT_IN)
def test_the_stage_shows_the_traced_runs_own_values(kind):
    choices = TESTBEDS["gaussian, random walk"], wb.TieGame(), TESTBEDS["linear"]
    testbed = next(one for one in choices if fitted(kind, one))
    experiment = experiment_of(testbed, fitted(kind, testbed))
    trace = wb.simulate(experiment).trace(2)
    director = director_of(experiment, run=1)
    for step in (1, 2, 40, 17, 16):
        shot = pickle.loads(pickle.dumps(director.shot(step)))
        (row,) = shot.rows
        arms, rewards = trace["arm"][:step] - 1, trace["reward"][:step]
        assert (shot.arms[row.place], row.reward) == (arms[-1], rewards[-1])
        assert row.after.regret == trace["regret"][step - 1]
        assert row.after.earned == pytest.approx(rewards.sum())
        assert_array_equal(shot.truth, across(trace, "truth", step, shot.arms))
        # With a context, each step is on its own: nothing piles up, or leads into the next.
        is_steady = not testbed.feature_count()
        for arm in shot.arms if is_steady else ():
            assert_array_equal(row.after.dots[arm], rewards[arms == arm])
        chosen, rested = pose_of(shot, row, 0.35), pose_of(shot, row, 1.0)
        assert_array_equal(chosen.scores, across(trace, "score", step, shot.arms))
        assert_array_equal(chosen.light, shot.arms == arms[-1])
        if row.style is not Style.CHANCES or kind == "pursuit":  # the others use no estimates
            assert_array_equal(rested.estimates, across(trace, "estimate", step, shot.arms))
        if row.style in (Style.BOUNDS, Style.CHANCES) and step < 40 and is_steady:
            assert_array_equal(rested.scores, across(trace, "score", step + 1, shot.arms))


def test_a_new_context_is_never_shown_with_the_estimates_for_the_last():
    director, motion = director_of(experiment_of(wb.Linear(), wb.LinUcb())), Motion()
    for step in (30, 32):
        shot = director.shot(step)
        motion.show(shot, seconds=0.01)
    assert_array_equal(motion.poses[0].estimates, pose_of(shot, shot.rows[0], 1.0).estimates)


def test_a_bound_is_the_textbooks():
    shot = director_of(experiment_of(wb.Gaussian(arms=4), UCB(c=2))).shot(30)
    before = shot.rows[0].before
    means = [dots.mean() for dots in before.dots]
    assert_allclose(before.scores, means + 2 * np.sqrt(np.log(30) / before.pulls))


def test_late_rewards_wait():
    shot = director_of(experiment_of(wb.Gaussian(arms=3, batch=10), EPSILON())).shot(17)
    after = shot.rows[0].after
    assert (after.pulls.sum(), after.waiting.sum(), sum(map(len, after.dots))) == (17, 7, 10)


def test_of_many_arms_the_best_and_the_pulled_are_on_show():
    experiment = experiment_of(wb.Gaussian(means=list(range(1000))), UCB(), EPSILON())
    shot = director_of(experiment).shot(40)
    pulled = wb.simulate(experiment).trace()["arm"][[39, 79]] - 1
    assert len(shot.arms) == 12
    assert 999 in shot.arms
    assert [shot.arms[row.place] for row in shot.rows] == list(pulled)
    assert shot.note.startswith("12 of 1,000 arms")


def test_a_long_run_keeps_its_counts():
    experiment = experiment_of(wb.Bernoulli(means=[0.2, 0.6]), THOMPSON(), steps=300_000)
    after = director_of(experiment).shot(300_000).rows[0].after
    assert after.pulls.sum() == 300_000
    assert after.wins[1] == pytest.approx(0.6, abs=0.005)
    assert after.earned == pytest.approx(180_000, rel=0.01)


def test_the_watched_agent_leads_the_cast_and_hidden_ones_stay_out():
    agents = EPSILON(), UCB(hidden=True), THOMPSON(), UCB(c=1), UCB(c=3)
    cells = experiment_of(wb.Gaussian(), *agents).cells
    assert [cell.agent_index for cell in cast(cells, cells[3])] == [3, 0, 2]


def test_a_game_keeps_its_secrets_until_it_is_revealed():
    game = Game.deal(experiment_of(wb.Gaussian(means=[0, 5], delay=1), UCB()), 1, 20)
    for arm in (0, 1, 1):
        game.pull(arm)
    shot = game_shot(game, revealed=False)
    mine, rival = shot.rows
    assert np.isnan([*shot.truth, mine.reward, mine.after.regret, rival.reward]).all()
    assert not shot.outlines
    assert_array_equal(np.concatenate(mine.after.dots), game.earned()[:2])
    assert rival.after.pulls.sum() == 3
    assert (rival.after.piles.sum(), rival.after.earned) == (0, 0)
    shown = game_shot(game, revealed=True)
    assert list(shown.truth) == [0, 5]
    assert shown.rows[0].after.regret == 5
    assert sum(map(len, shown.rows[1].after.dots)) == 3


def played(motion):
    """The step and beat of each frame, until all is still."""
    frames = []
    while motion.is_moving:
        motion.advance(1 / 60)
        frames.append((motion.shot.step, motion.poses[0].beat))
    return list(dict.fromkeys(frames))


def test_beats_play_forwards_and_backwards_and_melt_at_speed():
    director, motion = director_of(experiment_of(wb.Gaussian(), UCB())), Motion()
    motion.show(director.shot(20))
    assert played(motion) == [(20, 2)]
    motion.show(director.shot(21))
    assert played(motion) == [(21, 0), (21, 1), (21, 2)]
    motion.show(director.shot(20))
    assert played(motion) == [(21, 2), (21, 1), (21, 0), (20, 2)]
    motion.show(shot := director.shot(21), seconds=0.01)
    assert played(motion) == [(21, 2)]
    assert_array_equal(motion.poses[0].estimates, shot.rows[0].after.estimates)
