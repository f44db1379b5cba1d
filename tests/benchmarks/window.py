"""The real window: frames, stalls, sliders, scrubbing and memory."""

import contextlib
import itertools
import os
import statistics
import sys
import tempfile
import time
import traceback
from typing import NamedTuple

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

import workbench
from tests.benchmarks.engine import experiment, rate
from workbench.gui.app import start
from workbench.gui.preloading import preload
from workbench.gui.running.transport import FLAT_OUT, USUAL_PACE
from workbench.gui.shell.layouts import down, side_by_side

EIGHT = ["greedy", "epsilon-greedy", "softmax", "ucb", "ucb1", "thompson", "gradient", "moss"]
CURVES = ["reward", "optimal", "regret"]
TEN_DOCKS = [
    ["reward", "optimal", "regret"],
    ["spread", "estimates", "pulls"],
    ["probabilities", "intervals", "beliefs", "study"],
]


class Paints(QObject):
    def __init__(self, widget):
        super().__init__()
        self.times = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.times.append(time.perf_counter())
        return False


class Advances(QObject):
    """Counts the paints of a plot in which its curves have grown."""

    def __init__(self, view):
        super().__init__()
        self.view, self.steps = view, set()
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and self.view.figure.marks:
            self.steps.add(self.view.figure.marks[0].x[-1])
        return False


class Stall(NamedTuple):
    """The longest that the event loop was held up, in ms."""

    wall: float
    cpu: float  # of the window's own thread, which other work on the machine does not change

    def __str__(self):
        return f"longest stall {self.wall:.0f} ms ({self.cpu:.0f} of CPU)"


def spin(condition, act=lambda: None, every=4):
    """Runs the event loop until then, beginning with `act`, and returns its `Stall`."""
    loop, timer = QEventLoop(), QTimer(interval=every)
    beats = [(time.perf_counter(), time.thread_time())]

    def look():
        beats.append((time.perf_counter(), time.thread_time()))
        if condition():
            loop.quit()

    timer.timeout.connect(look)
    timer.start()
    act()
    loop.exec()
    return Stall(*1000 * np.diff(beats, axis=0).max(axis=0))


@contextlib.contextmanager
def own_window():
    """With no saved preferences. The process ends with it, as the application's does."""
    status = 1
    with tempfile.TemporaryDirectory() as home:
        os.environ["BANDIT_WORKBENCH_HOME"] = home
        window = start("", False, [])
        sys.excepthook = sys.__excepthook__
        window.slow_start.skip()
        window.transport.set_pace(FLAT_OUT)
        try:
            yield window
            status = 0
        except Exception:
            traceback.print_exc()
    os._exit(status)


def median_gap(times):
    return 1000 * statistics.median([b - a for a, b in itertools.pairwise(times)] or [0])


class Bench:
    def __init__(self, window):
        self.window, self.transport = window, window.transport
        self.paints = [Paints(view.viewport()) for view in window.docks.views.values()]
        self.curves = [Advances(window.docks.views[name]) for name in CURVES]
        self.stage = Paints(window.stage.view)
        self.frames = []
        self.transport.updated.connect(lambda: self.frames.append(time.perf_counter()))

    def is_quiet(self):
        return (
            self.transport.snapshot.request is self.transport.request
            and not self.transport.is_running
            and not self.window.docks.is_behind
        )

    def load(self, experiment, pace=FLAT_OUT):
        self.window.document.load(experiment.to_data())
        self.transport.set_pace(pace)
        spin(self.is_quiet)

    def play(self, seconds=60):
        """Returns the time taken, and a line about the frames."""
        for times in (self.frames, self.stage.times, *(one.times for one in self.paints)):
            times.clear()
        began = time.perf_counter()
        self.transport.toggle()
        stall = spin(lambda: not self.transport.is_running or time.perf_counter() > began + seconds)
        plots = [median_gap(one.times) for one in self.paints if len(one.times) > 3] or [0]
        stage = (
            f"the stage every {median_gap(self.stage.times):.0f} ms, " if self.stage.times else ""
        )
        frames = (
            f"median frame {median_gap(self.frames):.0f} ms, each plot every {min(plots):.0f} "
            f"to {max(plots):.0f} ms, {stage}{stall}"
        )
        return time.perf_counter() - began, frames

    def advances(self):
        """How often the slowest plot of curves in view has advanced, since this was last asked."""
        counts = [len(one.steps) for one in self.curves if one.view.isVisible()]
        for one in self.curves:
            one.steps.clear()
        return min(counts, default=0)

    def response(self, act, is_done=None):
        """Milliseconds until the answer has been painted."""
        began = time.perf_counter()
        act()
        spin(is_done or self.is_quiet)
        self.window.repaint()
        return 1000 * (time.perf_counter() - began)

    def responses(self, name, slider, values):
        times = [self.response(lambda value=value: slider.setValue(value)) for value in values]
        print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def _flat_out(bench, name, long):
    """Against the API's rate for as many steps as the window managed, on each page with curves."""
    for page in ("compare", "watch"):
        bench.window.workspaces.go_to(page)
        bench.load(long)
        bench.advances()
        took, frames = bench.play(3)
        advances = bench.advances() / took
        played = long.replace(steps=bench.transport.position)
        bench.response(bench.transport.reset)
        share = played.pulls / took / 1e6 / rate(played)
        print(f"{name} flat out in {page.title()}: {share:.0%} of the API's rate, ", end="")
        print(f"the curves advance {advances:.0f} times a second\n  {frames}")


def frames():
    with own_window() as window:
        bench, transport, usual = Bench(window), window.transport, workbench.load()
        bench.load(usual, USUAL_PACE)
        preload()
        first = bench.response(transport.toggle, lambda: transport.snapshot.position > 1)
        print(f"Run to the first curve: {first:.0f} ms")
        bench.load(usual, USUAL_PACE)
        print(f"the default experiment (target: 16 ms): {bench.play()[1]}")
        slider = window.agents.form.fields["c"].slider
        bench.responses("a slider at 2,000 × 1,000", slider, range(10, 200, 9))

        eight = usual.replace(steps=100_000, agents=[{"kind": kind} for kind in EIGHT])
        crowd = [workbench.EpsilonGreedy(epsilon=at / 400) for at in range(1, 201)]
        print("Targets: 45% of the API's rate with 8 agents, and always 15 advances a second.")
        _flat_out(bench, "8 agents", eight)
        _flat_out(bench, "100,000 runs", usual.replace(runs=10**5, steps=10_000))
        _flat_out(bench, "200 agents", usual.replace(agents=crowd, steps=10_000))
        _flat_out(bench, "1 run", experiment("ucb", 1, 10**8, 10))
        _flat_out(bench, "100 runs", experiment("ucb", 100, 10**7, 10))

        bench.load(usual.replace(runs=200, steps=100_000))
        bench.play()
        steps = [n * 37_313 % 100_000 for n in range(1, 25)]
        bench.responses("scrubbing 100,000 steps", window.timeline.slider, steps)
        bench.load(usual.replace(steps=10**6))
        bench.play(1)
        print(f"pause in 1,000,000 steps: {bench.response(transport.toggle):.0f} ms")
        bench.play(1)
        print(f"reset in 1,000,000 steps: {bench.response(transport.reset):.0f} ms")

        window.docks.arrange(down(*((side_by_side(*names), 33) for names in TEN_DOCKS)))
        bench.load(eight)
        print(f"8 agents flat out, ten plots in view: {bench.play(3)[1]}")


def memory():
    with own_window() as window:
        bench = Bench(window)
        bench.load(workbench.load())
        sizes = []
        for _ in range(220):
            bench.play()
            sizes.append(psutil.Process().memory_info().rss / 1e6)
        print(f"memory over 200 reruns: from {sizes[19]:.0f} MB to {sizes[-1]:.0f} MB")
