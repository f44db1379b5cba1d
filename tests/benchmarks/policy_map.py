"""The CPU time to build, lay out and paint one frame of the policy map."""

import statistics
import time

import numpy as np
from PySide6.QtWidgets import QApplication

import workbench
from workbench.engine.tracer import Tracer
from workbench.features.plots.catalogue import PLOTS
from workbench.figures.painting.view import PlotView
from workbench.figures.subject import Subject
from workbench.results.watch import Watch

SIZES = (540, 480), (700, 700)


def experiments():
    def made(testbed, agent):
        return workbench.Experiment(testbed=testbed, agents=[agent], runs=1, steps=1000)

    ucb = {"kind": "lin-ucb"}
    segments = {"kind": "segments", "means": np.random.default_rng(1).random((1000, 5)).tolist()}
    return {name: workbench.load(name) for name in ("linear-contest", "ring", "wheel")} | {
        "one feature": made({"kind": "linear", "features": 1}, ucb),
        "100 features, 10 arms": made({"kind": "linear", "features": 100, "arms": 10}, ucb),
        "500 features": made({"kind": "linear", "features": 500}, ucb),
        "50 arms": made({"kind": "linear", "arms": 50}, ucb),
        "1,000 segments, LinUCB": made(segments, ucb),
        "1,000 segments, a copy each": made(segments, {"kind": "thompson", "per_segment": True}),
    }


def frame_times(view, experiment, size):
    """The first frame, which works out the truth, and the median of those after it."""
    cell = experiment.cells[0]
    tracer = Tracer(experiment, cell, 0)
    view.resize(*size)
    view.show()
    QApplication.processEvents()
    times = []
    for step in range(400, 1000, 20):
        subject = Subject(experiment, watch=Watch.of(tracer, cell, step, redraw=False))
        began = time.thread_time()
        view.show_figure(PLOTS["map"].figure(subject), moving=True)
        view.viewport().repaint()
        times.append(1000 * (time.thread_time() - began))
    return times[0], statistics.median(times[1:])


def main():
    QApplication([])
    view = PlotView("map")
    for name, experiment in experiments().items():
        (first, small), (_, large) = (frame_times(view, experiment, size) for size in SIZES)
        print(f"{name}: {small:.1f} ms, large {large:.1f} ms (aim: 33); the first, {first:.0f} ms")
