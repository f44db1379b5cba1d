"""Arms on offer, arm features, states with a carry, and forced choices."""

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, assert_same, ber, build, det, played, record_of, run
from workbench.agents import AGENTS
from workbench.agents.choosing import Reason, on_offer_next
from workbench.compiled import (
    INF,
    Agent,
    Indexed,
    debug,
    fork,
    lanes,
    maximum,
    pick_largest,
    uniform,
    where,
)
from workbench.engine.by_hand import ByHand
from workbench.engine.jobs import tape
from workbench.engine.records import NO_STEPS, trace_next_step
from workbench.engine.strip import Strip
from workbench.engine.tracer import Tracer
from workbench.testbeds import TESTBEDS
from workbench.testbeds.rules import go_to

TAKE, GO_ON, PRIZE = range(3)
DISCOUNT = 0.5


def _offer_by_room(s, offers, t, luck):
    offers[TAKE] = 1.0
    offers[GO_ON] = lanes(s.segment < 2.0)
    offers[PRIZE] = lanes(s.segment == 2.0)


def _show_room(s, t, luck):
    """The means are the optimal values. An arm that is not on offer would look best."""
    s.means[TAKE] = 0.125
    s.means[GO_ON] = where(s.segment == 0.0, DISCOUNT**2, where(s.segment == 1.0, DISCOUNT, 9.0))
    s.means[PRIZE] = where(s.segment == 2.0, 1.0, 9.0)
    for a in range(s.arms):
        s.arm_features[a][0] = s.segment
        s.arm_features[a][1] = 10.0 * t + a
    return True


def _pay_and_walk(s, arm, mean, t, luck):
    go_to(s, where(arm == GO_ON, s.segment + 1.0, 0.0), lanes(arm == GO_ON))
    return where(arm == GO_ON, 0.0, mean)


def corridor(**more):
    """Three rooms. Taking pays 1/8 and starts again; the prize in the last room pays 1."""

    class Corridor(wb.Gaussian):
        kind = "three-rooms"

        def rules(self):
            walking = {"pay": _pay_and_walk, "move": _show_room, "has_states": True}
            return super().rules()._replace(available=_offer_by_room, **walking)

        def segment_names(self):
            return "first", "second", "last"

        def feature_count(self):
            return 3

        def is_one_hot(self):
            return True

        def arm_feature_count(self):
            return 2

    return Corridor(means=(0, 0, 0), sd=0, **more)


def q_learner():
    class QLearner(Agent):
        kind = "q-learner"
        score_name = "Value"
        handles_offers = True

        def shapes(self, problem):
            return {"value": (problem.segments, problem.arms)}

        @staticmethod
        def start(s, luck):
            for room in range(len(s.value)):
                for a in range(s.arms):
                    s.value[room][a] = 4.0

        @staticmethod
        def choose(s, t, luck):
            for a in range(s.arms):
                s.score[a] = s.value[s.segment][a]
            return pick_largest(s, s.score, luck)

        @staticmethod
        def learn(s, got):
            ahead = lanes(-INF)
            for a in range(s.arms):
                value = s.value[got.next_segment][a]
                ahead = where(on_offer_next(s, a), maximum(value, ahead), ahead)
            s.value[s.segment][got.arm] = got.reward + DISCOUNT * got.carry * ahead

    return QLearner()


def test_a_trace_has_the_offers_the_features_and_the_carry():
    experiment = build(corridor(), wb.Oracle(), steps=4)
    record = record_of(experiment)
    assert record.arm.tolist() == [GO_ON, GO_ON, PRIZE, GO_ON]
    assert record.reward.tolist() == [0, 0, 1, 0]
    assert record.choosing.segment.tolist() == [0, 1, 2, 0]
    assert record.choosing.context.tolist() == np.eye(3)[[0, 1, 2, 0]].tolist()
    assert record.next_segment.tolist() == [1, 2, 0, 1]
    assert record.carry.tolist() == [1, 1, 0, 1]
    assert record.available.tolist() == [[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 1, 0]]
    assert record.regret.tolist() == [0, 0, 0, 0]
    third = Tracer(experiment, experiment.cells[0], 0).record(3)
    assert third.choosing.arm_features.tolist() == [[2, 30], [2, 31], [2, 32]]


def test_the_carry_lets_an_agent_learn_the_optimal_values():
    experiment = build(corridor(), q_learner(), runs=20, steps=160, score_from=101)
    summary = wb.simulate(experiment).summary
    assert [summary[name][0] for name in ("regret", "optimal")] == [0, 1]
    assert summary["reward"][0] == pytest.approx(1 / 3)
    learned = Tracer(experiment, experiment.cells[0], 13).record(100).learned.value[..., 0]
    assert learned.tolist() == [[0.125, 0.25, 4], [0.125, 0.5, 4], [0.125, 4, 1]]
    short = experiment.replace(steps=20, score_from=1)
    assert (debug(short)["arm"] - 1).tolist() == record_of(short).arm.tolist()


def test_the_largest_score_on_offer_is_given_as_the_reason():
    agent = q_learner()
    experiment = build(corridor(), agent)
    record = Tracer(experiment, experiment.cells[0], 0).record(100)
    assert record.choosing.score.argmax() != record.arm
    assert agent.reason_for(record.choosing, int(record.arm)) is Reason.LARGEST


def test_each_agent_walks_its_own_corridor():
    together = run(corridor(), wb.Oracle(), wb.Random(), runs=1000, steps=700)
    assert_same(together.outcomes[1:], run(corridor(), wb.Random(), runs=1000, steps=700).outcomes)
    # At random, the rooms have 4/7, 2/7 and 1/7 of the steps.
    assert_near(together, "reward", (6 / 16 + 9 / 16) / 7, row=1, slack=5e-4)
    assert_near(together, "regret", 100 * (4 * 1 + 2 * 3 + 7) / 16, row=1, slack=0.5)
    assert_near(together, "optimal", 0.5, row=1)


def test_a_copy_for_each_state_sees_only_the_offers_of_its_state():
    experiment = build(corridor(), wb.Random(per_segment=True), wb.Ucb(per_segment=True), runs=9)
    for cell in experiment.cells:
        counts = Tracer(experiment, cell, 8).record(100).learned.copies.n
        assert counts.sum() == 100
        assert (counts > 0).tolist() == [[1, 1, 0], [1, 1, 0], [1, 0, 1]]


def _two_may_sleep(s, offers, t, luck):
    for a in range(s.arms):
        offers[a] = lanes((uniform(fork(luck, a)) < s.awake) | ((a == 2) & (s.awake > 0.0)))


def _stamp_features(s, t, luck):
    for a in range(s.arms):
        s.arm_features[a][0] = 10.0 * t + a
    return False


def sleepy(base=wb.Gaussian, **more):
    """The third arm is always on offer, and each of the others with the chance `awake`."""

    class Sleepy(base):
        kind = "sleepy"
        awake: float = 0.5

        def rules(self):
            rules = super().rules()._replace(available=_two_may_sleep)
            return rules if self.feature_count() else rules._replace(move=_stamp_features)

        def arm_feature_count(self):
            return 1

    TESTBEDS.members[Sleepy.kind] = Sleepy
    return Sleepy(**({"means": (3, 2, 1), "sd": 0} if base is wb.Gaussian else {}) | more)


def test_scores_count_against_the_best_arm_on_offer():
    # The four sets of offers are equally likely: all, the first and third, the last two, the third.
    best, any_arm = (3 + 3 + 2 + 1) / 4, (2 + 2 + 1.5 + 1) / 4
    expected = [
        (wb.Oracle(), best),
        (wb.Random(), any_arm),
        (wb.FixedMix(probabilities=(0.5, 0.3, 0.2)), (2.3 + 1.7 / 0.7 + 0.8 / 0.5 + 1) / 4),
        (wb.FixedMix(probabilities=(1, 0, 0)), (3 + 3 + 1.5 + 1) / 4),
        (wb.EpsilonGreedy(epsilon=0.4, initial=9), 0.6 * best + 0.4 * any_arm),
        (wb.Softmax(temperature=0, initial=9), best),
        (wb.Ucb(c=0), best),
    ]
    agents = [agent.replace(name=str(at)) for at, (agent, _) in enumerate(expected)]
    results = run(sleepy(), *agents, runs=500, steps=300, score_from=101)
    for row, (_, reward) in enumerate(expected):
        assert_near(results, "reward", reward, row)
        assert_near(results, "regret", 200 * (best - reward), row)
    assert_near(results, "optimal", (1 / 3 + 1 / 2 + 1 / 2 + 1) / 4, row=1)
    assert np.isnan(results.summary["correct"]).all()


@pytest.mark.parametrize(
    "agent", [wb.EpsilonGreedy(epsilon=0.4), wb.FixedMix(probabilities=(0.5, 0.3, 0.2))]
)
def test_the_formula_for_the_chances_agrees_with_repeats_of_the_choice(agent):
    experiment = build(sleepy(), agent)
    tracer = Tracer(experiment, experiment.cells[0], 0)
    for step in range(1, 9):
        exact = agent.chances(tracer.record(step).choosing)
        assert exact == pytest.approx(tracer.redrawn_chances(step), abs=0.03)


def test_all_agents_of_a_run_get_the_same_offers():
    first, second = (played(sleepy(), agent, run=5) for agent in (wb.Ucb(), wb.Random()))
    assert first.available.tolist() == second.available.tolist()
    assert len(np.unique(first.available, axis=0)) == 4
    assert first.available.tolist() != played(sleepy(), wb.Ucb(), run=6).available.tolist()


def test_offering_every_arm_changes_no_number():
    agents = wb.Ucb(), wb.EpsilonGreedy(), wb.Random()
    offered, plain = (run(one, *agents, runs=20) for one in (sleepy(awake=1), det(3, 2, 1)))
    np.testing.assert_array_equal(offered.runs["regret"], plain.runs["regret"])


def test_a_late_reward_arrives_with_the_features_of_its_pull():
    class Summing(Indexed):
        kind = "summing"
        run_fields = ("seen",)

        @staticmethod
        def index(s, a, t):
            return s.arm_features[a][0]

        @staticmethod
        def learn(s, got):
            s.seen += s.arm_features[got.arm][0]

    record = played(sleepy(delay=3), Summing(), steps=30)
    assert record.learned.seen[-1] == (10 * record.step + record.arm)[:27].sum()
    assert record.arm[-10:].tolist() == [2] * 10


def moment_at(tracer, step):
    """Uncompiled, since compiling every agent for offers would take a minute."""
    strip = Strip(range(1))
    tape(tracer._lineup, strip, int(step) - 1, NO_STEPS, uncompiled=True)
    return trace_next_step(tracer._lineup, strip, uncompiled=True)[0].choosing


NEED_EVERY_ARM = {
    *("explore-then-commit", "holland", "successive-elimination", "successive-rejects"),
    *("sequential-halving", "track-and-stop", "gittins", "bayes-optimal"),
}


@pytest.mark.parametrize("kind", sorted(set(AGENTS.members) - {"majority"}))
def test_a_built_in_agent_pulls_only_arms_on_offer_or_is_refused(kind):
    agent = AGENTS.members[kind](**({"min_share": 0.2} if kind == "thompson" else {}))
    testbed = sleepy(wb.Bernoulli, means=(0.9, 0.5, 0.1))
    if agent.needs_context():
        testbed = sleepy(wb.Logistic, arms=3)
    if kind in NEED_EVERY_ARM:
        with pytest.raises(wb.InputError, match=f"{kind} needs every arm at every step"):
            build(testbed, agent)
        return
    experiment = build(testbed, agent, steps=25)
    (record,) = Tracer(experiment, experiment.cells[0], 0).records(25, uncompiled=True)
    assert record.available[np.arange(25), record.arm].all()
    tracer = Tracer(experiment, experiment.cells[0], 0)
    for step in np.flatnonzero(record.available.sum(axis=1) == 2)[2:3] + 1:
        m = moment_at(tracer, step)
        if (chances := agent.chances(m)) is not None:
            assert chances.sum() == pytest.approx(1)
            assert chances[record.arm[step - 1]] > 0
            assert not chances[~m.available].any()


def test_what_cannot_handle_offers_or_states_is_refused_with_the_reason():
    class First(wb.Greedy):
        kind = "first"

        @staticmethod
        def choose(s, t, luck):
            return lanes(0.0)

    class Plain(wb.PythonAgent):
        kind = "plain"

    class Careless(First):
        kind = "careless"
        handles_offers = True

    for testbed, agent, reason in [
        (sleepy(), First(), "first needs every arm at every step"),
        (sleepy(), Plain(), "plain needs every arm at every step"),
        (sleepy(), wb.Softmax(stop=wb.Settled()), "stop: .* depends on which arms are on offer"),
        (corridor(delay=1), wb.Ucb(), "delay: .* its reward cannot arrive late"),
        (sleepy(), Careless(), r"at step \d, choose gave an arm that is not on offer .*, line \d+"),
        (sleepy(awake=0), wb.Ucb(), "at step 1, no arm is on offer"),
    ]:
        with pytest.raises(wb.InputError, match=reason):
            run(testbed, agent)


def forced(testbed, agent, arms, steps):
    experiment = build(testbed, agent, steps=steps)
    return next(Tracer(experiment, experiment.cells[0], 0, arms).records(steps))


def test_a_forced_agent_learns_from_the_given_arms_and_shows_its_own_choice():
    record = forced(det(1, 2, 3), wb.Ucb(c=0), [1, 0, 0, 2], steps=5)
    assert record.arm.tolist() == [1, 0, 0, 2, 1]
    assert record.own_choice[2:].tolist() == [2, 2, 2]
    assert record.choosing.score[[2, 4]].tolist() == [[1, 2, np.inf], [1, 2, 3]]
    assert record.regret.tolist() == [1, 3, 5, 5, 6]


def test_forcing_an_agents_own_choices_changes_nothing():
    testbed = ber(0.2, 0.5, 0.7, delay=2)
    free = played(testbed, wb.Exp3(), steps=50)
    again = forced(testbed, wb.Exp3(), free.arm.tolist(), steps=50)
    assert again.own_choice.tolist() == free.arm.tolist()
    assert again.learned.weight.tolist() == free.learned.weight.tolist()


def test_exp3_weighs_a_forced_pull_by_the_chance_of_that_arm():
    experiment = build(ber(0.5, 0.5), wb.Exp3(gamma=0.5))
    hand = ByHand(experiment, experiment.cells[0])
    assert hand.pull(0, 1).learned.weight.tolist() == [0.5, 0]
    chance = 0.5 / (1 + np.exp(0.5)) + 0.25
    assert hand.pull(1, 1).learned.weight == pytest.approx([0.5, 0.25 / chance])


def test_forced_pulls_walk_the_corridor_and_must_be_on_offer():
    record = forced(corridor(), wb.Oracle(), [GO_ON, TAKE], steps=4)
    assert record.choosing.segment.tolist() == [0, 1, 0, 1]
    assert record.regret.tolist() == [0, 0.375, 0.375, 0.75]
    for arms, reason in [([GO_ON], "step 3, .* not on offer"), ([3], "no arm 3"), ([], "no arm")]:
        with pytest.raises(wb.InputError, match=reason):
            forced(corridor(), wb.Oracle(), arms, steps=4)
