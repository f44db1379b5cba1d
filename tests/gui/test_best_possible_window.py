"""Tables and restarts in the window."""

import threading

import pytest
from PySide6.QtGui import QImage, QPainter

import workbench as wb
from tests.core.helpers import build
from tests.gui.driving import run_to_end
from workbench.agents.optimal import bayes_optimal
from workbench.features.stage.drawing.stage import StageDrawing
from workbench.features.stage.staged_run import StagedRun
from workbench.figures.canvas import Size
from workbench.figures.painting.canvas import QtCanvas
from workbench.figures.theme import LIGHT


def test_the_gui_thread_never_asks_for_a_table(new_window, monkeypatch):
    threads, kept = set(), bayes_optimal.cached_table

    def watched(*arguments):
        threads.add(threading.current_thread())
        return kept(*arguments)

    monkeypatch.setattr(bayes_optimal, "cached_table", watched)
    window = new_window("best-possible")
    window.document.set(("runs",), 50, "runs")
    window.document.set(("steps",), 37, "steps")
    run_to_end(window)
    assert [one.step for one in window.transport.snapshot.outcomes] == [37] * 5
    assert threads
    assert threading.main_thread() not in threads


@pytest.mark.parametrize("family", [wb.Bernoulli, wb.Gaussian])
@pytest.mark.parametrize("change", [40, 20_100], ids=["early", "past the kept pulls"])
@pytest.mark.parametrize("delay", [0, 3])
def test_the_stage_shows_a_restart(qapp, monkeypatch, family, change, delay):
    noise = {"sd": 0.1} if family is wb.Gaussian else {}
    testbed = family(means=[1], drift=wb.Switch(at=[change], means=[[0]]), delay=delay, **noise)
    experiment = build(testbed, wb.GlrKlUcb(), steps=change + 10)
    staged_run, picture = (
        StagedRun(experiment, experiment.cells, 0),
        QImage(900, 400, QImage.Format.Format_RGB32),
    )
    written, write = [], QtCanvas.text

    def noted(canvas, x, y, text, *more, **options):
        written.append(text)
        return write(canvas, x, y, text, *more, **options)

    monkeypatch.setattr(QtCanvas, "text", noted)
    for step in range(change, change + 10):
        for phase in (0.5, 1.0):
            with QPainter(picture) as painter:
                StageDrawing(staged_run.state_at(step), Size(900, 400)).draw(
                    QtCanvas(painter, LIGHT), phase
                )
    (label,) = {text for text in written if text.startswith("restart")}
    assert change < int(label.split()[-1].replace(",", "")) <= change + 4
