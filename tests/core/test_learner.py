"""An agent by itself: choosing, learning and giving its chances outside a simulation."""

import pickle

import numpy as np
import pytest

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS, fitted
from tests.core.helpers import EXAMPLES, played
from workbench.agents import AGENTS

approx = pytest.approx
COINS = {"arms": 2, "bounds": (0, 1), "seed": 1}


def learner_for(testbed, agent, steps):
    problem = testbed.problem(steps)
    told = {"bounds": problem.bounds, "noise_sd": problem.noise_sd, "steps": steps}
    return agent.learner(problem.arms, seed=1, **told)


def taught(learner, *pulls):
    for pull in pulls:
        learner.learn(*pull)
    return learner


class Counting(wb.PythonAgent):
    kind = "counting"
    learner: float = 0.25  # a parameter may have this name

    def start(self, arms, horizon, rng):
        self.rng, self.steps, self.last = rng, [], 0

    def choose(self, t):
        self.steps.append(t)
        return int(self.rng.integers(2)) if self.rng.random() < self.learner else self.last

    def learn(self, arm, reward):
        self.last = arm


del AGENTS.members["counting"]  # other tests list the catalogue


@pytest.mark.parametrize("kind", sorted(set(BUILT_IN) - {"oracle"}))
def test_a_learner_that_is_fed_a_trace_has_its_estimates_and_makes_its_choices(kind):
    testbed = TESTBEDS["tie-game"].replace(batch=1)
    if BUILT_IN[kind]().needs_context():
        testbed = TESTBEDS["linear"]
    agent = fitted(kind, testbed)
    record = played(testbed, agent, 60)
    fed, playing = (learner_for(testbed, agent, 60) for _ in range(2))
    for t, (arm, reward) in enumerate(zip(record.arm, record.reward, strict=True)):
        context = record.choosing.context[t] if testbed.feature_count() else None
        fed.learn(arm, reward, context=context)
        assert playing.choose(context=context) == arm
        playing.learn(arm, reward)
        if t == 30:
            fed, playing = pickle.loads(pickle.dumps((fed, playing)))
            assert fed.chances(context=context).sum() == approx(1)
    for learner in (fed, playing):
        expected = agent.estimates(record.learned)[-1]
        np.testing.assert_allclose(learner.estimates(context=context), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "agent"),
    [
        ("bernoulli, batched and delayed", wb.Exp3()),
        ("logistic, late", wb.LinUcb()),
        ("segments, late", wb.Thompson(per_segment=True)),
    ],
)
def test_late_rewards_give_the_choices_of_a_simulation(name, agent):
    testbed = TESTBEDS[name]
    record = played(testbed, agent, 60)
    contexts = record.choosing.context if testbed.feature_count() else [None] * 60
    learner, learned = learner_for(testbed, agent, 60), 0
    for t in range(1, 61):
        assert learner.choose(context=contexts[t - 1]) == record.arm[t - 1]
        while learned < t - t % testbed.batch - testbed.delay:
            learner.learn(record.arm[learned], record.reward[learned], context=contexts[learned])
            learned += 1


def test_chances_by_their_formulas():
    greedy = taught(wb.EpsilonGreedy(epsilon=0.3).learner(3, seed=1), (1, 2.0))
    assert greedy.chances() == approx([0.1, 0.8, 0.1])
    assert greedy.chances(available=[0, 2]) == approx([0.5, 0, 0.5])
    assert {greedy.choose(available=[0, 2]) for _ in range(40)} == {0, 2}
    assert greedy.chances() == approx([0.1, 0.8, 0.1])
    assert taught(wb.Thompson().learner(**COINS), (0, 1)).chances() == approx([2 / 3, 1 / 3], 1e-4)


def test_chances_without_a_formula_are_close_and_change_nothing():
    """One win turns Beta(½, ½) into Beta(1½, ½), which beats the prior with chance ½ + 2/π²."""
    agent = wb.Thompson(prior=(0.5, 0.5))
    asked, quiet = (taught(agent.learner(**COINS), (0, 1)) for _ in range(2))
    assert asked.chances()[0] == approx(0.5 + 2 / np.pi**2, abs=0.005)
    assert [asked.choose() for _ in range(50)] == [quiet.choose() for _ in range(50)]


def test_a_python_agent_counts_a_step_for_each_reward_and_has_chances():
    AGENTS.add(Counting.description)
    asked, quiet = (
        taught(wb.Learner(Counting(learner=0.02), **COINS), (0, 1), (1, 0)) for _ in range(2)
    )
    assert asked.chances() == approx([0.01, 0.99], abs=0.005)
    asked = pickle.loads(pickle.dumps(asked))
    assert asked.choose() == quiet.choose()
    (one,), (other,) = (learner._run.state().objects.values() for learner in (asked, quiet))
    assert one.steps == other.steps == [1, 2, 3]
    assert one.rng.random() == other.rng.random()


def test_users_agents_play_as_they_do_in_a_simulation():
    testbed = wb.Gaussian(arms=3)
    sticky, compiled = (
        wb.load_plugin(EXAMPLES / f"{name}_agent.py")[0] for name in ("sticky", "compiled")
    )
    for agent in (sticky(), compiled()):
        record, learner = played(testbed, agent, 30), learner_for(testbed, agent, 30)
        for arm, reward in zip(record.arm, record.reward, strict=True):
            assert learner.choose() == arm
            learner.learn(arm, reward)


def test_exp3_weighs_a_pull_that_it_did_not_choose_by_its_present_chance():
    learner = wb.Exp3(gamma=0.5).learner(**COINS)
    weights, chances = np.zeros(2), np.full(2, 0.5)
    for arm in (0, 1, 1, 0, 0, 1):
        learner.choose()  # and is often overruled
        learner.learn(arm, 1)
        weights[arm] += 0.25 / chances[arm]
        chances = 0.5 * np.exp(weights) / np.exp(weights).sum() + 0.25
    assert learner.chances() == approx(chances)


def test_a_regression_learns_at_the_context_that_comes_with_the_reward():
    learner = wb.LinUcb().learner(2, seed=1)
    learner.choose(context=[5] * 9)
    learner.learn(0, 1, context=[2] + [0] * 8)
    assert learner.estimates(context=[3] + [0] * 8) == approx([7 / 6, 0])


def test_one_regression_serves_all_arms_with_features():
    learner = wb.LinUcb().learner(3, seed=1)
    features = [[1, 0], [0, 1], [2, 0]]
    learner.learn(0, 3, features=features)
    assert learner.estimates(features=features) == approx([1.5, 0, 3])
    assert learner.choose(features=features[::-1]) == 0


def test_a_python_agent_gets_the_offers_and_the_features():
    class Widest(wb.PythonAgent):
        kind = "widest"

        def choose(self, t, available, features):
            return max(available, key=lambda arm: features[arm][0])

    learner = Widest().learner(3)
    assert learner.choose(features=[[1], [3], [2]]) == 1
    assert list(learner.chances(features=[[1], [3], [2]], available=[0, 2])) == [0, 0, 1]
    with pytest.raises(wb.InputError, match="but here only some arms are on offer"):
        wb.ExploreThenCommit().learner(3).choose(available=[0, 2])


@pytest.mark.parametrize(("keys", "context"), [({}, [0.5, 1]), ({"segments": 2}, 1)])
def test_a_regression_refuses_a_context_that_it_would_not_read(keys, context):
    learner = wb.LinUcb().learner(**COINS, **keys)
    with pytest.raises(wb.InputError, match="context: lin-ucb cannot read it beside features"):
        learner.choose(context, features=[[1, 0], [0, 1]])
    assert learner.choose(context) in (0, 1)


def test_segments_can_be_added_at_any_time():
    learner = wb.Thompson(per_segment=True).learner(**COINS)
    taught(learner, (0, 1, 0), (1, 1, 5), (1, 1, 5))
    assert learner.estimates(context=0) == approx([2 / 3, 1 / 2])
    assert learner.estimates(context=5) == approx([1 / 2, 3 / 4])
    assert learner.chances(context=40) == approx([0.5, 0.5])


@pytest.mark.parametrize(
    "use", [lambda n: n // 2, lambda n: n > 1, lambda n: n == 1, np.log, np.zeros, range, float]
)
def test_a_python_agent_is_told_no_horizon_that_was_not_given(use):
    class Planning(wb.PythonAgent):
        kind = "planning"

        def start(self, arms, horizon, rng):
            self.horizon = horizon

        def choose(self, t):
            if t > 1:
                use(self.horizon)
            return 0

    for learner in (told := Planning().learner(2, steps=5)), (untold := Planning().learner(2)):
        assert list(learner.chances()) == [1, 0]
        assert learner.choose() == 0  # keeping the horizon is no use of it
    assert told.choose() == 0
    with pytest.raises(wb.InputError, match="give the learner steps="):
        untold.choose()


def test_a_stopping_rule_names_an_arm_for_good():
    learner = wb.Greedy(stop=wb.Posterior(confidence=0.8)).learner(**COINS)
    assert learner.named is None
    taught(learner, *[(0, 0), (1, 1)] * 3, *[(0, 1), (1, 0)] * 9)
    assert (learner.named, learner.choose(), list(learner.chances())) == (1, 1, [0, 1])


@pytest.mark.parametrize(
    ("agent", "keys", "cause"),
    [
        (wb.Oracle(), {}, "true means"),
        (wb.Exp3(), {}, "bounds: exp3 needs the lowest"),
        (wb.Thompson(), {}, "noise_sd: thompson needs"),
        (wb.Moss(), {"bounds": (0, 1)}, "steps: moss needs"),
        (wb.BayesOptimal(), {"bounds": (0, 1)}, "steps: bayes-optimal needs"),
        (wb.Ucb(c=wb.Sweep([1, 2])), {}, "not a sweep"),
        (wb.Ucb(), {"bounds": (1, 0)}, "bounds"),
        (wb.Ucb(), {"sed": 1}, 'did you mean "seed"'),
    ],
)
def test_a_learner_that_cannot_be_is_refused(agent, keys, cause):
    with pytest.raises(wb.InputError, match=cause):
        agent.learner(arms=2, **keys)


def test_bad_input_changes_nothing():
    learner = wb.LinUcb().learner(**COINS)
    context = [1.0] * 9
    learner.learn(0, 1, context=context)
    before = pickle.dumps(learner)
    for call in (
        *(lambda arm=arm: learner.learn(arm, 1, context) for arm in (2, -1, 0.5, True, "0", None)),
        *(lambda r=r: learner.learn(0, r, context) for r in (np.nan, np.inf, 2, "1", None, [1])),
        *(lambda x=x: learner.choose(x) for x in (None, [1], 3, [np.nan] * 9, "a", [[1], [1, 2]])),
        *(lambda a=a: learner.choose(context, available=a) for a in ([], [2], [1, 1], 0, [True])),
        lambda: learner.choose(context, features=[[1]]),
        lambda: learner.learn(0, 1),
        lambda: learner.learn(0, 1, context, available=[1]),
    ):
        with pytest.raises(wb.InputError):
            call()
    assert pickle.dumps(learner) == before


def test_a_learner_stops_where_its_memory_ends():
    learner = taught(wb.SlidingWindowUcb(window=9).learner(**COINS, steps=2), (0, 1), (1, 1))
    with pytest.raises(wb.InputError, match="room for 2 steps"):
        learner.choose()


def test_the_last_of_several_late_rewards_never_borrows_the_latest_context():
    late, taught = wb.LinUcb().learner(2), wb.LinUcb().learner(2)
    for context in ([1, 0], [0, 5], [0, 5]):
        late.choose(context)
    for learner in (late, taught):
        learner.learn(0, 0.0, [0, 5])
        learner.learn(0, 2.0, [0, 5])
    with pytest.raises(wb.InputError, match="context: is missing"):
        late.learn(0, 1.0)
    for learner in (late, taught):
        learner.learn(0, 1.0, [0, 5])
    assert late.estimates([0, 5]) == pytest.approx(taught.estimates([0, 5]))


def test_offers_may_be_the_keys_of_a_dictionary():
    assert wb.Ucb().learner(3).choose(available={2: "in stock"}.keys()) == 2


def test_a_users_parameter_may_have_the_name_of_a_newer_method():
    class Wary(wb.Ucb):
        kind = "wary"
        learner: float = 1.0
        caution: float = 0.5

    (cell,) = wb.Experiment(testbed=wb.Gaussian(), agents=[Wary(learner=2, caution=3)]).cells
    values = cell.agent.values(cell.problem)
    assert (values["learner"], values["caution"]) == (2, 3)


def test_a_python_agent_that_can_do_without_features_may_have_a_stopping_rule():
    class First(wb.PythonAgent):
        kind = "first"

        def choose(self, t, features=None):
            return t % 2

    learner = First(stop=wb.Posterior()).learner(**COINS)
    assert taught(learner, *[(0, 1), (1, 0)] * 9).named == 0
