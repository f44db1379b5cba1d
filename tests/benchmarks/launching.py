"""Launching the window, the very first run, and an agent's first use."""

import os
import statistics
import tempfile
import time

import psutil

from tests.benchmarks.versions import in_turns, python, side_by_side

LOOKING_SECONDS = 10
SHOW = """
import os, sys, time
from workbench.gui.app import start
window = start("", False, [])
from PySide6.QtWidgets import QApplication
QApplication.processEvents()
window.repaint()
print(time.time() - float(sys.argv[1]), flush=True)
os._exit(0)
"""
# The whole command, with Run pressed as soon as the window is there.
RUN_AT_ONCE = """
import os, sys, time
from workbench import cli
from workbench.gui import app

began = float(sys.argv.pop())

def start(*arguments, usual=app.start, **more):
    window = usual(*arguments, **more)
    from PySide6.QtCore import QTimer

    def look():
        if window.transport.snapshot.outcomes and not window.docks.is_behind:
            window.repaint()
            print(time.time() - began, flush=True)
            os._exit(0)

    QTimer.singleShot(0, window.transport.toggle)
    QTimer(window, interval=10, timeout=look).start()
    return window

app.start = start
cli.main()
"""
# The window is driven from inside the real launch, which also loads and compiles ahead.
DRIVE = """
from PySide6.QtCore import QTimer
from workbench.gui import app

def start(*arguments, usual=app.start, **more):
    window = usual(*arguments, **more)
    QTimer.singleShot(0, lambda: drive(window))
    return window

def drive(window):
    from tests.benchmarks import launching
    try:
        launching.{}(window)
    finally:
        window.document.history.setClean()
        window.close()

app.start = start
app.launch("", False, [])
"""


def launches():
    def launch(version):
        with tempfile.TemporaryDirectory() as home:
            return float(python(version, "-c", SHOW, str(time.time()), BANDIT_WORKBENCH_HOME=home))

    print(f"launch, to the painted window: {side_by_side(in_turns(launch, 5))}")


def _with_empty_cache(version, code):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        empty = {"BANDIT_WORKBENCH_CACHE": folder, "BANDIT_WORKBENCH_HOME": folder}
        return python(version, "-c", code, str(time.time()), **empty)


def _on_first_launch(function):
    """Prints what the function prints, whose last line lists the window's child processes."""
    *lines, children = _with_empty_cache("now", DRIVE.format(function)).splitlines()
    time.sleep(1)
    print("\n".join(lines))
    started = [int(pid) for pid in children.split()]
    print(f"of its {len(started)} child processes, {sum(map(_lives, started))} outlived the window")


def _lives(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def _list_children():
    print(*(child.pid for child in psutil.Process().children(recursive=True)))


def first_launch():
    taken = in_turns(lambda version: float(_with_empty_cache(version, RUN_AT_ONCE)), 3)
    print(f"first launch and Run at once, to the painted curves (target: 3): {side_by_side(taken)}")
    _on_first_launch("look_around_and_run")


def look_around_and_run(window):
    from tests.benchmarks.window import Bench, spin

    transport, shown = window.transport, time.perf_counter()
    ready = []
    transport.updated.connect(
        lambda: transport.snapshot.stage_state and ready.append(time.perf_counter())
    )
    stall = spin(lambda: time.perf_counter() > shown + LOOKING_SECONDS)
    curve = Bench(window).response(transport.toggle, lambda: transport.snapshot.outcomes) / 1000
    print(f"with an empty cache, ready {ready[0] - shown:.1f} s after the window; {stall}")
    print(f"Run after {LOOKING_SECONDS} s: first curve {curve:.2f} s later (target: 1)")
    played = time.perf_counter()
    spin(lambda: time.perf_counter() > played + 3)  # for the catalogue's compiler to start
    _list_children()


def adding_agents():
    _with_empty_cache("now", RUN_AT_ONCE)  # compiles the bytecode, as pip does
    _on_first_launch("wait_and_add_agents")


def wait_and_add_agents(window):
    import workbench
    from tests.benchmarks.window import Bench, spin
    from workbench.agents.catalogue import catalogue
    from workbench.session.warming import is_warm

    bench, shown = Bench(window), time.perf_counter()
    spin(is_warm, every=500)
    kernels = sum(name.endswith(".o") for name in os.listdir(os.environ["BANDIT_WORKBENCH_CACHE"]))
    print(f"{kernels} kernels compiled while idle, in {time.perf_counter() - shown:.0f} s")
    bench.load(workbench.load())
    bench.play()
    times = {}
    for agent in catalogue():
        took = bench.response(lambda agent=agent: window.agents.add(agent.kind))
        if window.document.value:  # or it does not fit this testbed
            times[agent.kind] = took
        bench.response(window.document.history.undo)
    slow = ", ".join(f"{kind} {took:.0f}" for kind, took in times.items() if took > 200)
    print(
        f"adding each of {len(times)} agents, until its 2,000 runs are painted: median "
        f"{statistics.median(times.values()):.0f} ms; over the target of 200: {slow or 'none'}"
    )
    _list_children()
