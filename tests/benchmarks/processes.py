"""Whole processes: the command line and the largest jobs."""

import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial

import psutil

from tests.benchmarks.versions import in_turns, python, side_by_side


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


def _seconds(arguments, version):
    with tempfile.TemporaryDirectory() as folder:
        given = [folder if one == "DIR" else one for one in arguments]
        return timeit.timeit(partial(python, version, "-m", "workbench", *given), number=1)


def commands():
    saving = ["run", "ten-armed", "--out", "DIR"]
    for arguments in (["--help"], saving[:2], saving, [*saving, "--png"]):
        print(f"{' '.join(arguments)}: {side_by_side(in_turns(partial(_seconds, arguments), 3))}")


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
