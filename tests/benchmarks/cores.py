"""Agents and testbeds in plain Python: one process against all cores, through each interface."""

import statistics
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import workbench
from workbench.base.folders import RESOURCES
from workbench.engine.pools import Threads

EXAMPLES = RESOURCES / "examples"
# The window has no setting for threads, but a class that names `globals` stays in one process.
TIED = """
    def tied(self):
        return globals()
"""
WORK = {  # the file, how an experiment uses its class, and its steps for 400 runs
    "agent": ("sticky_agent.py", lambda own: (workbench.Gaussian(), own), 25_000),
    "testbed": ("pareto_testbed.py", lambda own: (own, workbench.Ucb()), 5_000),
}


def described(name, plugin):
    _, place, steps = WORK[name]
    (own,) = workbench.load_plugin(plugin)
    testbed, agent = place(own())
    return workbench.Experiment(testbed=testbed, agents=[agent], runs=400, steps=steps)


def compare(work, one_process, all_cores, turns=1):
    times = [
        [timeit.timeit(way, number=1) for way in (one_process, all_cores)] for _ in range(turns)
    ]
    one, every = map(statistics.median, zip(*times, strict=True))
    print(f"| {work} | {one:.2f} | {every:.2f} | {one / every:.2f} |", flush=True)


def from_python(work, experiment, turns=1):
    simulate = partial(workbench.simulate, experiment)
    compare(f"{work}, from Python", partial(simulate, threads=1), simulate, turns)


def main():
    print(f"| Work | Seconds in one process | On {Threads().workers} cores | Times as fast |")
    for name, (file, _, steps) in WORK.items():
        experiment = described(name, EXAMPLES / file)
        workbench.simulate(experiment.replace(steps=5))  # compiles
        for part in (50, 4):
            short = experiment.replace(steps=steps // part)
            from_python(f"A Python {name}, 1/{part} of the job", short, turns=3)
        from_python(f"A Python {name}", experiment)
        with tempfile.TemporaryDirectory() as folder:
            workbench.save(experiment, saved := Path(folder, "long.toml"))
            command = [sys.executable, "-m", "workbench", "run", saved, "--plugin", EXAMPLES / file]
            run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
            ways = partial(run, [*command, "--threads", "1"]), partial(run, command)
            compare(f"A Python {name}, on the command line", *ways)
    in_the_window()


def in_the_window():
    from tests.benchmarks.window import Bench, own_window

    with own_window() as window, tempfile.TemporaryDirectory() as folder:
        bench = Bench(window)
        for name, (file, _, _) in WORK.items():
            tied = Path(folder, file)
            tied.write_text((EXAMPLES / file).read_text("utf-8") + TIED, "utf-8")
            times = []
            for plugin in (tied, EXAMPLES / file):
                bench.load(described(name, plugin))
                times.append(bench.play()[0])
                assert bench.transport.snapshot.finished
                bench.response(bench.transport.reset)
            one, every = times
            row = f"{one:.2f} | {every:.2f} | {one / every:.2f}"
            print(f"| A Python {name}, flat out in the window | {row} |", flush=True)
        window.close()
