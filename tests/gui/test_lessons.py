"""Every lesson runs in the window, and every number that it tells the reader to notice holds."""

import re

import numpy as np
import pytest

import workbench
from tests.gui.driving import click, count_colour, dialog, enter, run_to_end, settle
from workbench.engine.tracer import Tracer
from workbench.gui.dialogs.lab import LabDialog
from workbench.plots.theme import LIGHT
from workbench.teaching.labs import LABS
from workbench.teaching.lessons import lessons

LESSONS = {lesson.name: lesson for lesson in lessons()}


def late(outcome, curve="optimal"):
    """Over the last tenth of the steps."""
    return outcome.curve(curve)[-outcome.step // 10 :].mean()


def mean(outcome, score="regret"):
    return outcome.score(score).mean()


def rerun(name, agent=None, **changes):
    experiment = LESSONS[name].experiment
    if agent is not None:
        changes = {"agents": [experiment.agents[agent].replace(**changes)]}
    return workbench.simulate(experiment.replace(**changes)).outcomes


def tie_game(matching, repeating, majority):
    assert late(repeating, "reward") == pytest.approx(0.58, abs=0.01)
    return {"58%": late(matching, "reward"), "70%": late(majority, "reward")}


def holland(three, fourteen, fifty, staged):
    given = {str(one.cell.agent.pulls): one.cell.agent.pulls for one in (three, fourteen)}
    return given | {"113": mean(three), "18": mean(fourteen), "50": mean(fifty), "16": mean(staged)}


def automata(penalty, inaction):
    assert late(rerun("automata", 1, alpha=0.05)[0]) > late(inaction)
    return {"67%": late(penalty), "95%": late(inaction)}


def greedy(alone):
    assert np.mean(alone.score("regret") < 30) > 0.3 < np.mean(alone.score("regret") > 500)
    return {"36%": late(alone)}


def epsilon_greedy(_, rare, often):
    _, long_rare, long_often = rerun("epsilon-greedy", steps=10_000)
    assert mean(long_rare, "reward") > mean(long_often, "reward")
    given = {
        "0.1": often.cell.agent.epsilon,
        "0.01": rare.cell.agent.epsilon,
        "10000": long_rare.step,
    }
    return given | {"80%": late(often), "91%": 1 - 0.1 + 0.1 / 10, "59%": late(rare)}


def softmax(hot, cold, cooling):
    hasty = rerun("softmax", 2, temperature=workbench.ExponentialSchedule(rate=0.5))[0]
    assert late(cooling, "reward") > max(late(one, "reward") for one in (hot, cold, hasty)) + 0.2
    return {}


def step_sizes(*outcomes):
    experiment = LESSONS["step-sizes"].experiment
    average, constant, dying = (
        np.array([Tracer(experiment, cell, run).look(1000)[0].learned.q for run in range(200)])
        - (1, 0, -1)
        for cell in experiment.cells
    )
    assert average.var() < 0.005 < 0.2 < dying.var()
    kept = np.prod(1 - 1 / np.arange(2, 10**5) ** 2)
    return {"0.1": 0.1, "0.053": constant.var(), "1": 1, "50%": kept}


def drift(average, constant):
    return {"76%": late(constant), "45%": late(average)}


def optimism(optimist, realist):
    assert optimist.curve("optimal")[:50].mean() < realist.curve("optimal")[:50].mean()
    averaging = rerun("optimism", 0, step_size="average")[0]
    return {"86%": late(optimist), "76%": late(realist), "70%": late(averaging)}


def ucb(bounded, _):
    reward = bounded.curve("reward")
    return {"11": reward[:15].argmax() + 1, "1.09": reward[10], "12": 12, "0.92": reward[11]}


def discounting(*impatient):
    def best(outcomes):
        return max(outcomes, key=lambda one: mean(one, "discounted_return")).cell.agent.epsilon

    assert best(impatient) == 0
    return {"0.9": 0.9, "0.999": 0.999, "0.1": best(rerun("discounting", discount=0.999))}


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_and_its_numbers_hold(window, name):
    window.commands[f"lesson {name}"].trigger()
    run_to_end(window)
    assert LESSONS[name].title in window.lesson.text.toPlainText()
    for plot in (plot for row in LESSONS[name].layout for plot in row):
        assert window.docks.views[plot].isVisible()
        assert not window.docks.views[plot].figure.empty
    measured = globals()[name.replace("-", "_")](*window.display.report().outcomes)
    assert set(re.findall(r"\d+(?:\.\d+)?%?", LESSONS[name].notice)) == set(measured)
    for claim, value in measured.items():
        if claim.endswith("%"):
            assert 100 * value == pytest.approx(float(claim[:-1]), abs=2.5), claim
        else:
            assert value == pytest.approx(float(claim), rel=0.08), claim


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("tie-game", ["70.0%", "58.0%"]),
        ("holland", ["n* = 8.0", "n = 8, where it is 10.4", "n = 14, and loses 18.0"]),
        ("flywheel", ["variance 0.0526"]),
        ("hoeffding", ["U = 0.387"]),
    ],
)
def test_a_lab_gives_the_known_values_and_survives_its_extremes(window, name, phrases):
    window.commands[f"lab {name}"].trigger()
    lab = dialog(window, LabDialog)
    settle(window)
    assert all(phrase in lab.words.text() for phrase in phrases)
    for position in (0, 200):
        for field in lab.form.fields.values():
            field.slider.setValue(position)
        settle(window)
        for plot in lab.plots.values():
            assert count_colour(plot, LIGHT.paper) < 0.99 * plot.width() * plot.height()


def test_the_labs_simulate_what_their_theory_says():
    def marks(name, plot):
        return {mark.name: mark for mark in LABS[name]().work_out().draw(LIGHT)[plot].marks}

    for found, theory in (
        (marks("tie-game", "guessing"), "QP + (1 − Q)(1 − P)"),
        (marks("holland", "loss"), "n each, then commit"),
    ):
        points, line = found["simulated"], found[theory]
        assert np.all(
            np.abs(points.y - np.interp(points.x, line.x, line.y))
            <= 2 * points.error + 0.7 * (points.y > 1)
        )
    assert marks("hoeffding", "by_count")["simulated"].y.max() < 0.05
    variances = marks("flywheel", "variance")
    assert variances["150 runs"].y.mean() == pytest.approx(variances["predicted"].y.mean(), rel=0.1)


def test_next_leads_on_and_leaving_brings_the_layout_back(window):
    window.commands["lesson tie-game"].trigger()
    click(window.lesson.next)
    click(window.lesson.lab)
    lab = dialog(window, LabDialog)
    enter(lab.form.fields["b"].entry, "2")
    settle(window)
    assert "n* = 20.8" in lab.words.text()
    window.commands["new"].trigger()
    settle(window)
    assert not window.lesson.isVisible()
    assert window.docks.views["estimates"].isVisible()
