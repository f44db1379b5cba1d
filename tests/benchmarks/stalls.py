"""The longest that the window does not answer, against a target of 100 ms."""

import time
from functools import partial

import workbench
from tests.benchmarks.window import Bench, own_window, spin
from workbench.features.lessons.lessons import lessons
from workbench.gui.preloading import preload
from workbench.widgets.tasks import Task


def experiments():
    """Those with no sweep are long enough to be running still while the window is used."""
    usual = workbench.load()
    hundred = workbench.Sweep([at / 50 for at in range(1, 101)])
    crowd = [workbench.EpsilonGreedy(epsilon=at / 400) for at in range(1, 201)]
    grid = [workbench.Ucb(c=hundred, initial=hundred)]
    return {
        "200 agents": usual.replace(agents=crowd, steps=20_000),
        "10,000 cells": usual.replace(runs=8, steps=100, agents=grid),
        "100,000 runs": usual.replace(runs=10**5, steps=20_000),
        "1,000,000 runs": usual.replace(runs=10**6),
    }


def stall_of(bench, act, most_seconds=10):
    """Until all that it sets off has been painted."""
    began = time.perf_counter()

    def is_over():
        taken = time.perf_counter() - began
        is_busy = any(task.is_busy for task in tasks)
        return taken > most_seconds or (taken > 0.4 and bench.is_quiet() and not is_busy)

    tasks = bench.window.findChildren(Task)
    return spin(is_over, act=act)


def _worst(name, stalls):
    what = max(stalls, key=lambda what: stalls[what].wall)
    print(f"{name}: {stalls[what]}, at {what}")
    each = (f"{what} {one.wall:.0f} ({one.cpu:.0f})" for what, one in stalls.items())
    print("  " + ", ".join(each))


def _large(bench, name, experiment):
    window, transport = bench.window, bench.transport
    go_to = window.workspaces.go_to
    stalls = {"opening": stall_of(bench, lambda: window.document.load(experiment.to_data()))}
    spin(lambda: not window.document.is_checking and bench.is_quiet())
    bench.advances()
    began = time.perf_counter()
    stalls["Run"] = stall_of(bench, transport.toggle, 10 if experiment.swept else 3)
    if not experiment.swept:
        advances = bench.advances() / (time.perf_counter() - began)
        print(f"{name}: the curves advance {advances:.0f} times a second")
    for page in ("compare", "watch", "compare"):
        stall = stall_of(bench, partial(go_to, page), 1.5)
        stalls[page] = max(stall, stalls.get(page, stall))
    if transport.is_running:
        stalls["Pause"] = stall_of(bench, transport.toggle)
    stalls["an edit"] = stall_of(bench, lambda: window.document.set(("seed",), 2, "seed"), 1.5)
    go_to("watch")
    return stalls


def _pages(bench):
    window = bench.window
    stalls = {
        name: stall_of(bench, partial(window.workspaces.go_to, name))
        for name in ("compare", "gallery", "learn", "plan", "watch")
    }
    stalls["a lesson"] = max(
        stall_of(bench, partial(window.open_lesson, lesson.name)) for lesson in lessons()[::4]
    )
    window.workspaces.go_to("watch")
    bench.load(workbench.load())
    bench.play()
    entry = window.agents.form.fields["c"].entry
    stalls["typing"] = stall_of(bench, lambda: (entry.setText("1.5"), entry.commit()))
    stalls["the game"] = stall_of(bench, window.play_game)
    window.stage.show_watch()
    return stalls


def main():
    with own_window() as window:
        bench = Bench(window)
        print("In milliseconds, with the CPU time of the window's thread in brackets.")
        stall_of(bench, lambda: None)
        preload()
        _worst("pages", _pages(bench))
        for name, experiment in experiments().items():
            _worst(name, _large(bench, name, experiment))
