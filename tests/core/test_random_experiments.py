"""What holds for any experiment. RANDOM_CASES and RANDOM_SEED make more cases, or others."""

import contextlib
import pickle

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_same, finish
from tests.core.random_experiments import SEEDS, random_experiment
from tests.core.test_contract import check_explanation
from workbench.engine.driver import arrived_by
from workbench.engine.likelihood import chance_formula
from workbench.engine.pulls import Pulls
from workbench.engine.simulation import Simulation
from workbench.engine.tracer import Tracer
from workbench.features.fitting.fits import fitted
from workbench.features.fitting.model import NO_LAPSE, Model
from workbench.features.fitting.plays import Plays
from workbench.features.plots.catalogue import PLOTS
from workbench.results.watch import Watch


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_experiment_is_the_same_in_every_way_of_running_it(qapp, tmp_path, seed):
    experiment, _ = random_experiment(seed)
    print(experiment.to_data())
    results = wb.simulate(experiment, threads=1)
    assert_same(wb.simulate(experiment, threads=3).outcomes, results.outcomes)
    if len({cell.problem.horizon for cell in experiment.cells}) == 1:
        pauses = (step for step in (1, 7, 8) if step < experiment.steps)
        assert_same(finish(Simulation(experiment), *pauses), results.outcomes)
    last = experiment.replace(agents=experiment.agents[-1:])
    in_company = [one for one in results.outcomes if one.cell.agent.name == last.agents[0].name]
    assert_same(wb.simulate(last).outcomes, in_company)
    for outcome in results.outcomes:
        check_run(experiment, outcome, seed % experiment.runs)
        check_learner(experiment, outcome.cell)
        check_fit(experiment, outcome.cell)
    check_exports(results, tmp_path, list(PLOTS)[seed % 3 :: 3])


def traced(experiment, cell, run):
    (record,) = Tracer(experiment, cell, run).records(cell.problem.horizon)
    return record


def check_run(experiment, outcome, run):
    """The scores follow from the run's trace, and its steps can be explained."""
    cell = outcome.cell
    record, steps = traced(experiment, cell, run), np.arange(cell.problem.horizon)
    assert record.available[steps, record.arm].all()
    for arm, first in enumerate(getattr(cell.testbed, "joins", None) or ()):
        assert not record.available[: first - 1, arm].any()
    for arm, last in enumerate(getattr(cell.testbed, "leaves", None) or ()):
        assert not (last and record.available[last:, arm].any())
    assert outcome.score("reward")[run] == pytest.approx(record.reward.mean())
    if cell.problem.has_truth:
        best = np.where(record.available, record.truth, -np.inf).max(axis=1)
        regret = (best - record.truth[steps, record.arm]).sum()
        assert outcome.score("regret")[run] == pytest.approx(regret, abs=1e-6)
    tracer = Tracer(experiment, cell, run)
    for step in {1, len(steps) // 2 + 1, len(steps)}:
        watch = Watch.of(tracer, cell, step)
        check_explanation(watch)
        assert not watch.chances[~watch.record.available].any()


def check_learner(experiment, cell):
    """A learner that is shown what the first run showed makes the same choices."""
    problem, testbed = cell.problem, cell.testbed
    if cell.agent.traits.sees_truth or problem.has_states or not problem.has_truth:
        return
    if problem.segments and not problem.is_one_hot:
        return  # a learner takes a segment or a list of numbers, but not both
    if not (problem.noise_sd > 0 or problem.bounds):
        return
    if cell.agent.stop and problem.arm_features and cell.agent.reads_arm_features():
        return  # a learner cannot know that the features will stay, so it refuses to name an arm
    # A regression on the arms' features reads no context, and its learner refuses one.
    has_context = problem.features and not (
        problem.arm_features and cell.agent.traits.fits_regressions
    )
    record = traced(experiment, cell, 0)
    learner = cell.agent.learner(
        problem.arms,
        bounds=problem.bounds,
        noise_sd=problem.noise_sd if problem.noise_sd > 0 else None,
        steps=problem.horizon,
        segments=problem.segments if has_context and problem.segments else None,
        seed=experiment.seed,
    )
    contexts = record.choosing.segment.astype(int) if problem.segments else record.choosing.context

    def shown(at):
        return {
            "context": contexts[at] if has_context else None,
            "features": record.arm_features[at] if problem.arm_features else None,
            "available": np.flatnonzero(record.available[at]) if problem.has_offers else None,
        }

    learned = 0
    for at, arm in enumerate(record.arm):
        if at == 3:
            assert learner.chances(**shown(at)).sum() == pytest.approx(1)
        assert learner.choose(**shown(at)) == arm, (cell.label, at)
        while learned < arrived_by(at + 1, testbed.batch, testbed.delay):
            learner.learn(record.arm[learned], record.reward[learned], **shown(learned))
            learned += 1
        if at == 5 and not cell.agent.is_users_own():
            learner = pickle.loads(pickle.dumps(learner))


def check_fit(experiment, cell):
    """A fit gives a run's choices the chances that they had when they were made."""
    problem, agent = cell.problem, cell.agent
    if problem.best_arm_varies or agent.needs_context() or agent.stop or not chance_formula(agent):
        return
    if agent.kind == "pursuit":
        return  # it breaks ties while it learns, and a fit cannot see how
    record, tracer = traced(experiment, cell, 0), Tracer(experiment, cell, 0)
    watches = (Watch.of(tracer, cell, step + 1) for step in range(problem.horizon))
    expected = sum(np.log(watch.chances[watch.arm]) for watch in watches)
    late = cell.testbed.batch, cell.testbed.delay
    plays = Plays(problem, [[Pulls(record.arm, record.reward)]], *late)
    assert fitted(Model.of("", agent, NO_LAPSE), plays).log_likelihood == pytest.approx([expected])


def check_exports(results, folder, plots):
    results.save(folder / "saved", trace=1)
    again = wb.simulate(wb.load(folder / "saved" / "experiment.toml"))
    assert_same(again.outcomes, results.outcomes)
    assert (
        "nan"
        not in f"{results} {results.table()} {results.ranks()} {results._repr_html_()}".split()
    )
    for plot in (*plots, "stage"):
        with contextlib.suppress(wb.InputError):  # it does not apply to this experiment
            results.save_plot(
                plot, folder / "plot.png", width=500, agent=results.outcomes[-1].cell.label
            )
