"""Whole processes: the command line, launching the window, and the largest jobs."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

import workbench
from tests.benchmarks.engine import SHAPES, experiment, seconds

LAUNCH = """
import os, sys, time
from workbench.gui.app import start
window = start("", False, [])
from tests.benchmarks.window import Paints, spin
paints = Paints(window.docks.views["reward"])
spin(lambda: paints.times)
shown = time.time()
window.transport.toggle()
spin(lambda: window.transport.snapshot.position > 1)
print(shown - float(sys.argv[1]), time.time() - shown, flush=True)
os._exit(0)
"""


def command(*arguments):
    """Returns the peak memory in MB."""
    started = psutil.Popen(
        [sys.executable, "-m", "workbench", *arguments], stdout=subprocess.DEVNULL
    )
    peak = 0
    while started.poll() is None:  # the system's own peak would count this process's memory too
        peak = max(peak, started.memory_info().rss)
        time.sleep(0.005)
    assert started.returncode == 0
    return peak / 1e6


def commands():
    with tempfile.TemporaryDirectory() as folder:
        out = "--out", folder, "--force"
        for arguments in (
            ["--help"],
            ["run", "ten-armed", *out],
            ["run", "ten-armed", "--png", *out],
        ):
            name = " ".join(arguments).replace(folder, "DIR")
            print(f"{name}: {seconds(partial(command, *arguments)):.2f} s")
        for shape in SHAPES:
            workbench.save(experiment("ucb", *shape), Path(folder, "timed.toml"))
            took = seconds(partial(command, "run", str(Path(folder, "timed.toml")), *out))
            print(f"run, UCB at {shape}: {took:.2f} s")


def launch():
    with tempfile.TemporaryDirectory() as folder:
        fresh = os.environ | {"BANDIT_WORKBENCH_CACHE": folder, "BANDIT_WORKBENCH_HOME": folder}
        for name in ("very first launch", "second", "third"):
            started = [sys.executable, "-c", LAUNCH, str(time.time())]
            shown, curve = map(float, subprocess.check_output(started, env=fresh).split())
            print(
                f"{name}: window after {shown:.2f} s; Run at once, first curve {curve:.2f} s later"
            )


def large():
    for arguments in (
        ["ten-armed", "--steps", "1e5"],
        ["ten-armed", "--steps", "1e6"],
        ["exercise-2-11"],
    ):
        command("run", arguments[0], "--runs", "1")  # compiles
        began = time.perf_counter()
        peak = command("run", *arguments)
        print(
            f"run {' '.join(arguments)}: {time.perf_counter() - began:.0f} s, {peak:.0f} MB",
            flush=True,
        )
