"""The CPU time to build, lay out and paint one frame of four plots."""

import statistics
import time

from PySide6.QtWidgets import QApplication

import workbench
from tests.benchmarks.window import EIGHT
from workbench.features.plots.catalogue import PLOTS
from workbench.features.plots.finished import subject_of, watched_cell
from workbench.figures.painting.view import PlotView


def frame_time(experiment, plots):
    results = workbench.simulate(experiment)
    subject = subject_of(results, watched_cell(results, None))
    views = {name: PlotView(name) for name in plots}
    for view in views.values():
        view.resize(385, 300)
        view.show()
    QApplication.processEvents()
    times = []
    for _ in range(60):
        began = time.thread_time()
        for name, view in views.items():
            view.show_figure(PLOTS[name].figure(subject), moving=True)
            view.viewport().repaint()
        times.append(time.thread_time() - began)
    return 1000 * statistics.median(times)


def main():
    QApplication([])
    usual = workbench.load()
    took = frame_time(usual, ["reward", "optimal", "estimates", "intervals"])
    print(f"the default experiment: {took:.1f} ms (aim: a frame of 16)")
    for steps in (1000, 100_000):
        eight = usual.replace(runs=16, steps=steps, agents=[{"kind": kind} for kind in EIGHT])
        took = frame_time(eight, ["reward", "optimal", "regret", "spread"])
        print(f"8 agents at step {steps:,}: {took:.1f} ms (aim: 33)")
