"""A new plot or score is one entry, and every part of the program then offers it."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import det, run
from tests.gui.driving import settle
from tests.teaching.writing import shown, written
from workbench.features.plots.catalogue import PLOTS, STEPS, of_one_run
from workbench.figures.figure import Figure
from workbench.figures.marks import Line
from workbench.figures.scale import Axis


def rewards_so_far(subject, watch):
    history = watch.history
    line = Line(name="sum", colour="#000000", x=history.step * 1.0, y=history.reward.cumsum())
    return Figure("Earned", subject.step_axis(), Axis("Reward"), [line])


@pytest.fixture(autouse=True)
def _new_plot(monkeypatch):
    entry = of_one_run("Earned", "It will appear here.", rewards_so_far, STEPS)
    monkeypatch.setitem(PLOTS, "earned", entry)


def test_a_new_plot_can_be_saved_from_python(qapp, tmp_path):
    run(det(1, 0), wb.RoundRobin(), steps=4).save_plot("earned", tmp_path / "earned.csv")
    table = np.genfromtxt(
        tmp_path / "earned.csv", delimiter=",", names=True, case_sensitive="lower"
    )
    assert table["reward"].tolist() == [1, 1, 2, 2]


def test_a_new_plot_can_be_shown_in_a_lesson(tmp_path):
    (scene,) = shown(written(tmp_path, 'show = "earned"'))
    assert scene.figures[0].title == "Earned"


def test_a_new_plot_has_a_pane_and_a_command_in_the_window(window):
    window.commands["earned"].trigger()
    window.transport.seek(3)
    settle(window)
    view = window.docks.views["earned"]
    assert view.isVisible()
    assert len(view.figure.marks[0].y) == 3
    view.clicked.emit(2.0)  # like every plot over the steps, it goes to the step that is clicked
    settle(window)
    assert len(view.figure.marks[0].y) == 2


def test_a_new_score_is_in_every_table(tmp_path):
    """Scores are compiled into the engine as it is imported, so this needs a process of its own."""
    program = """
        import sys
        from workbench.experiment.scores import Score

        def misses(run):
            return run.step - run.optimal_pulls

        Score("misses", "Misses", "Pulls of a worse arm", misses).declared()

        import workbench as wb
        from workbench.cli import main
        from workbench.results.ranking import columns_for

        testbed = wb.Gaussian(means=[1, 0])
        experiment = wb.Experiment(testbed=testbed, agents=[wb.RoundRobin()], runs=2, steps=10)
        results = wb.simulate(experiment)
        assert results.summary["misses"][0] == 5
        assert "Misses" in str(results.table())
        assert "Misses" in columns_for(experiment)
        wb.save(experiment, "turns.toml")
        sys.argv[1:] = ["run", "turns.toml", "--out", "out"]
        main()
    """
    (tmp_path / "program.py").write_text(textwrap.dedent(program), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "program.py"], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    assert "Misses" in done.stdout
    assert "misses_se" in (tmp_path / "out" / "summary.csv").read_text(encoding="utf-8")
