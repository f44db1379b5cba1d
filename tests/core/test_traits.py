"""Agents' chances against their pulls, and what the views make of the traits that they declare."""

import numpy as np
import pytest

import workbench as wb
from tests.core.catalogue import BUILT_IN, fitted
from tests.core.helpers import ber, build
from tests.docs.pages import DOCS, blocks
from workbench.agents import AGENTS
from workbench.compiled import Agent, lanes
from workbench.engine.by_hand import ByHand
from workbench.engine.tracer import REDRAWS, Tracer
from workbench.features.stage.rows import style_of
from workbench.results.watch import Watch

COINS = ber(0.3, 0.5, 0.6)
NORMALS = wb.Gaussian(means=[0, 0.3, 0.5])


def tracer_of(testbed, agent, steps=60):
    experiment = build(testbed, agent, steps=steps)
    return Tracer(experiment, experiment.cells[0], 0)


def assert_chances_match_pulls(testbed, agent):
    """Each step's choice is made again some thousands of times, by the compiled rule."""
    tracer = tracer_of(testbed, agent)
    for step in (1, 2, 5, 14, 31, 60):
        chances = agent.chances(tracer.record(step).choosing)
        if chances is None:  # a knockout's round begins, and a tie may decide who is dropped
            assert step - 1 in tracer.record(step).choosing.starts
            continue
        errors = np.sqrt(chances * (1 - chances).clip(0) / REDRAWS)
        assert (abs(tracer.redrawn_chances(step) - chances) <= 4.5 * errors + 5e-4).all(), step


@pytest.mark.parametrize("testbed", [COINS, NORMALS], ids=["coins", "normals"])
@pytest.mark.parametrize(
    "agent",
    [
        wb.Thompson(),
        wb.Thompson(min_share=0.2),
        wb.DiscountedThompson(discount=0.9),
        wb.TopTwoThompson(beta=0.3),
        wb.TopTwoThompson(min_share=0.1),
        wb.RoundRobin(),
        wb.ExploreThenCommit(),
        wb.Holland(block=20),
        wb.SuccessiveElimination(width=0.1),
        wb.SuccessiveRejects(),
        wb.SequentialHalving(),
    ],
    ids=lambda agent: agent.default_name(),
)
def test_chances_match_the_frequencies_of_pulls(testbed, agent):
    assert_chances_match_pulls(testbed, agent)


def test_thompson_after_one_win_pulls_that_arm_two_times_in_three():
    """A draw from Beta(2, 1) beats a uniform one with the chance 2/3."""
    tracer = tracer_of(ber(1, 1), wb.Thompson())
    chances = wb.Thompson().chances(tracer.record(2).choosing)
    assert chances[tracer.record(1).arm] == pytest.approx(2 / 3, abs=1e-3)


def test_every_built_in_agent_gives_its_chances():
    for agent in filter(None, (fitted(kind, COINS) for kind in BUILT_IN)):
        assert type(agent).chances is not Agent.chances or agent.traits.keeps_chances


def test_a_class_has_the_traits_of_all_its_bases():
    assert wb.Pursuit.traits == wb.Traits(keeps_chances=True, keeps_estimates=True)


def test_a_subclass_with_its_own_rule_does_not_inherit_chances():
    class First(wb.RoundRobin):
        def choose(s, t, luck):  # noqa: N805
            return lanes(0.0)

    tracer = tracer_of(COINS, First())
    assert Watch.of(tracer, tracer.cell, 2).chances.tolist() == [1, 0, 0]


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """The two agents of the manual, loaded from a file as a user would."""
    for kind in ("matching", "fast-matching"):
        monkeypatch.setitem(AGENTS.members, kind, None)
        del AGENTS.members[kind]
    (code,) = (one for one in blocks(DOCS / "own-agents.md", "python") if "Traits" in one)
    (tmp_path / "matching.py").write_text(code.partition("\ncoins =")[0], encoding="utf-8")
    return wb.load_plugin(tmp_path / "matching.py")


@pytest.mark.parametrize("which", [0, 1], ids=["python", "compiled"])
@pytest.mark.parametrize("per_segment", [None, True])
def test_the_manuals_agents_show_their_chances_and_posteriors(examples, which, per_segment):
    testbed = wb.Segments(means=[[0.2, 0.8], [0.9, 0.1]]) if per_segment else COINS
    tracer = tracer_of(testbed, examples[which](per_segment=per_segment))
    watch = Watch.of(tracer, tracer.cell, 30)
    agent, m = watch.cell.agent, watch.record.choosing
    means = (1 + m.total) / (2 + m.n)
    assert style_of(agent).name == "CHANCES"
    assert watch.chances == pytest.approx(means / means.sum())
    assert agent.belief(m).a == pytest.approx(1 + m.total)
    learned = watch.record.learned
    assert watch.history.estimates[-1] == pytest.approx((1 + learned.total) / (2 + learned.n))


def test_the_stage_draws_bars_and_curves_for_the_manuals_agents(examples):
    from workbench.features.stage.staged_run import StagedRun

    experiment = build(COINS, *(kind() for kind in examples))
    for row in StagedRun(experiment, experiment.cells, 0).state_at(20).rows:
        assert row.before.scores.sum() == pytest.approx(1)
        assert row.after.posterior[1].max(axis=1).min() > 0


def test_a_python_agent_shows_its_posterior_when_it_is_taught_by_hand(examples):
    experiment = build(COINS, examples[0]())
    (cell,) = experiment.cells
    learned = ByHand(experiment, cell).pull(0, 1.0).learned
    assert cell.agent.estimates(learned) == pytest.approx([2 / 3, 1 / 2, 1 / 2])


def test_a_python_agent_with_chances_can_settle(examples):
    """Only the second arm pays, so its chance passes 0.8 and no other's does."""
    agent = examples[0](stop=wb.Settled(level=0.8))
    summary = wb.simulate(build(ber(0, 1), agent, runs=10)).summary
    assert (summary["stopped"][0], summary["wrong"][0]) == (1, 0)


@pytest.mark.parametrize(("method", "result"), [("chances", [0.5, 0.6, 0]), ("belief", [1, 2])])
def test_a_wrong_result_is_named(examples, monkeypatch, method, result):
    def wrong(self):
        return result

    monkeypatch.setattr(examples[0].python_class, "choose", lambda self, t: 0)
    monkeypatch.setattr(examples[0].python_class, method, wrong)
    with pytest.raises(wb.InputError, match=r"test_traits.py, line \d+: wrong must return"):
        tracer_of(COINS, examples[0]()).record(1)


def test_a_trait_without_its_method_is_refused():
    with pytest.raises(TypeError, match=r"needs a method chances\(self\)"):

        class Silent(wb.PythonAgent):
            kind = "silent"
            traits = wb.Traits(keeps_chances=True)

    AGENTS.members.pop("silent", None)


def test_showing_chances_and_beliefs_that_draw_from_rng_changes_no_run():
    class Sampling(wb.PythonAgent):
        kind = "sampling"
        traits = wb.Traits(keeps_chances=True, keeps_posterior=True)

        def start(self, arms, horizon, rng):
            self.arms, self.rng = arms, rng

        def chances(self):
            return self.rng.dirichlet(np.ones(self.arms))

        def belief(self):
            return wb.NormalBelief(self.rng.random(self.arms), np.ones(self.arms))

        def choose(self, t):
            return self.rng.choice(self.arms, p=self.chances())

    experiment = wb.Experiment(testbed=wb.Bernoulli(), agents=[Sampling()], runs=3, steps=30)
    results = wb.simulate(experiment)
    rng = np.random.default_rng([experiment.seed, 0])
    arms = experiment.cells[0].problem.arms
    alone = [rng.choice(arms, p=rng.dirichlet(np.ones(arms))) + 1 for _ in range(30)]
    assert results.trace()["arm"].tolist() == alone
