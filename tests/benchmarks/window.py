"""The real window: frames, stalls, sliders, scrubbing and memory."""

import itertools
import os
import statistics
import sys
import tempfile
import time

import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

from workbench.gui.running.transport import FLAT_OUT, USUAL_PACE

EIGHT = ["greedy", "epsilon-greedy", "softmax", "ucb", "ucb1", "thompson", "gradient", "moss"]
EVERY_DOCK = [
    ["reward", "optimal", "regret"],
    ["spread", "estimates", "pulls"],
    ["probabilities", "intervals", "beliefs", "study"],
]


class Paints(QObject):
    def __init__(self, view):
        super().__init__()
        self.times = []
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.times.append(time.perf_counter())
        return False


def spin(condition):
    """Run the event loop until then, and return the longest that it was held up, in ms."""
    loop, timer, beats = QEventLoop(), QTimer(interval=4), [time.perf_counter()]

    def look():
        beats.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    return 1000 * max(b - a for a, b in itertools.pairwise(beats))


def median_gap(times):
    return 1000 * statistics.median([b - a for a, b in itertools.pairwise(times)] or [0])


class Bench:
    def __init__(self, window):
        self.window, self.transport = window, window.transport
        self.paints = [Paints(view) for view in window.docks.views.values()]
        self.frames = []
        self.transport.updated.connect(lambda: self.frames.append(time.perf_counter()))

    def is_quiet(self):
        return (
            self.transport.snapshot.request is self.transport.request
            and not self.transport.is_running
        )

    def load(self, experiment, pace=FLAT_OUT):
        self.window.document.load(experiment.to_data())
        self.transport.set_pace(pace)
        spin(self.is_quiet)

    def play(self, seconds=60):
        """Returns the time taken, and a line about the frames."""
        for times in (self.frames, *(one.times for one in self.paints)):
            times.clear()
        began = time.perf_counter()
        self.transport.toggle()
        stall = spin(lambda: not self.transport.is_running or time.perf_counter() > began + seconds)
        plots = [median_gap(one.times) for one in self.paints if len(one.times) > 3] or [0]
        frames = (
            f"median frame {median_gap(self.frames):.0f} ms, each plot every {min(plots):.0f} "
            f"to {max(plots):.0f} ms, longest stall {stall:.0f} ms"
        )
        return time.perf_counter() - began, frames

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


def main():
    import workbench
    from tests.benchmarks.engine import SHAPES, experiment, rate
    from workbench.gui.app import start
    from workbench.gui.shell.layouts import down, side_by_side

    window = start("", False, [])
    sys.excepthook = sys.__excepthook__
    bench, transport, usual = Bench(window), window.transport, workbench.load()

    bench.load(usual, USUAL_PACE)
    first = bench.response(transport.toggle, lambda: transport.snapshot.position > 1)
    print(f"Run to the first curve: {first:.0f} ms")
    bench.load(usual, USUAL_PACE)
    print("the default experiment: {:.1f} s, {}".format(*bench.play()))
    bench.responses(
        "a slider at 2,000 × 1,000", window.agents.form.fields["c"].slider, range(10, 200, 9)
    )

    long_runs = [experiment("ucb", runs, steps * 50, arms) for runs, steps, arms in SHAPES[1:]]
    for long in (*long_runs, usual.replace(steps=100_000)):
        bench.load(long)
        took, frames = min(bench.play() for _ in range(3))
        share = long.pulls / took / 1e6 / rate(long)
        size = long.runs, long.steps, long.testbed.arms
        print(f"flat out at {size}: {share:.0%} of the API's rate, {frames}")
    steps = [n * 37_313 % 100_000 for n in range(1, 25)]
    bench.responses("scrubbing 100,000 steps", window.timeline.slider, steps)

    bench.load(usual.replace(steps=10**6))
    bench.play(2)
    print(f"pause in 1,000,000 steps: {bench.response(transport.toggle):.0f} ms")
    bench.play(1)
    print(f"reset in 1,000,000 steps: {bench.response(transport.reset):.0f} ms")

    window.docks.arrange(down(*((side_by_side(*names), 33) for names in EVERY_DOCK)))
    bench.load(usual.replace(steps=30_000, agents=[{"kind": kind} for kind in EIGHT]))
    print(f"8 agents flat out, all ten docks in view: {bench.play()[1]}")
    window.workspaces.reset()
    bench.load(usual.replace(steps=30_000, agents=[{"kind": kind} for kind in EIGHT]))
    print(f"8 agents flat out, the Watch workspace: {bench.play()[1]}")

    bench.load(usual)
    sizes = []
    for _ in range(220):
        bench.play()
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    print(f"memory over 200 reruns: from {sizes[19]:.0f} MB to {sizes[-1]:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BANDIT_WORKBENCH_HOME"] = home
        main()
    sys.stdout.flush()
    os._exit(0)
