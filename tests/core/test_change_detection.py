"""GLR-KL-UCB: its test, its regret, and how its restarts are shown."""

import math

import numpy as np
import pytest
from scipy.special import rel_entr

import workbench as wb
from tests.core.helpers import ber, build, det, played, run
from workbench.engine.lineup import Lineup
from workbench.features.plots import history
from workbench.features.stage.staged_run import StagedRun
from workbench.figures.marks import Guides
from workbench.figures.subject import Subject
from workbench.results.watch import explain

approx = pytest.approx
DIES = ber(1, drift=wb.Switch(at=[40], means=[[0]]))


def test_the_published_regret_on_five_parts():
    experiment = wb.load(wb.presets()["change-detection"], runs=200)
    results = wb.simulate(experiment.replace(agents=[wb.GlrKlUcb(), wb.KlUcb()]))
    detecting, plain = results.summary["regret"]
    assert detecting <= 74
    assert plain == approx(275, abs=25)


def bernoulli_kl(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def gaussian_kl(p, q):
    return (p - q) ** 2 / 2


def restarts_by_definition(rewards, kl):
    steps, since = [], []
    for step, reward in enumerate(rewards, 1):
        since.append(reward)
        n, sums = len(since), np.cumsum(since)
        latest = (range(0, n, 4**level)[-8:] for level in range(12))
        early = np.array(sorted(set().union(*latest) - {0}), int)
        mean, before = sums[-1] / n, sums[early - 1]
        evidence = early * kl(before / early, mean)
        evidence += (n - early) * kl((sums[-1] - before) / (n - early), mean)
        if (evidence >= math.log(n**1.5 * math.sqrt(len(rewards)))).any():
            steps.append(step)
            since = []
    return steps


@pytest.mark.parametrize(
    ("family", "kl"),
    [(wb.Bernoulli, bernoulli_kl), (wb.Beta, bernoulli_kl), (wb.Gaussian, gaussian_kl)],
)
def test_it_restarts_exactly_when_a_split_passes(family, kl):
    testbed = family(means=[0.05], drift=wb.Switch(every=300, means=[[0.95], [0.4], [0.05]]))
    record = played(testbed, wb.GlrKlUcb(), steps=1500)
    found = np.unique(record.learned.restarted_at)[1:].tolist()
    assert found == restarts_by_definition(record.reward, kl)
    assert len(found) >= 2


def test_false_alarms_are_rarer_than_delta():
    records = (played(ber(0.5), wb.GlrKlUcb(), steps=400, run=run) for run in range(100))
    assert sum(record.learned.restarts[-1, 0] > 0 for record in records) <= 5


def test_without_changes_or_its_coin_it_is_kl_ucb():
    regrets = run(det(0, 1), wb.GlrKlUcb(explore=0), wb.KlUcb(), steps=500).summary["regret"]
    assert regrets[0] == regrets[1]


def test_its_coin_pulls_any_arm():
    results = run(det(0, 100), wb.GlrKlUcb(explore=0.2), runs=200, steps=500)
    assert results.summary["optimal"][0] == approx(0.9, abs=0.01)


def test_memory_does_not_grow_with_the_steps():
    short, long = (build(ber(0.2, 0.8), wb.GlrKlUcb(), steps=steps) for steps in (10, 10**8))
    assert len({Lineup.of_cell(one, one.cells[0]).state_bytes for one in (short, long)}) == 1


@pytest.fixture(scope="module")
def staged_run():
    """After 40 wins, two losses give 8.04 against a threshold of 7.91."""
    experiment = build(DIES, wb.GlrKlUcb(), steps=100)
    return StagedRun(experiment, experiment.cells, 0)


def test_a_restart_is_explained(staged_run):
    update = explain(staged_run.watches(42)[0]).update
    assert update == "Restart: evidence 8.04 ≥ 7.91; it forgets 42 rewards"


@pytest.mark.parametrize("plot", [history.estimates, history.pulls, history.held, history.one_arm])
def test_restarts_are_marked_on_the_plots_of_a_run(staged_run, plot):
    def marked(step):
        (watch,) = staged_run.watches(step)
        marks = plot(Subject(staged_run.experiment, watch=watch), watch).marks
        return [list(one.x) for one in marks if isinstance(one, Guides) and "restart" in one.name]

    assert (marked(41), marked(100)) == ([], [[42]])


def test_a_restart_clears_the_arms_pile_on_the_stage(staged_run):
    (row,) = staged_run.state_at(42).rows
    assert (row.before.restarted_at[0], row.after.restarted_at[0]) == (0, 42)
    assert (row.before.piles.sum(), row.after.piles.sum()) == (41, 0)
    (row,) = staged_run.state_at(50).rows
    assert (row.after.pulls[0], row.after.piles.sum(), row.after.earned) == (50, 8, 40)
