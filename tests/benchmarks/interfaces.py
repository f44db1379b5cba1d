"""Each kind of experiment from start to end: in Python, on the command line and in the window."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import workbench as wb
from tests.benchmarks.engine import seconds
from tests.benchmarks.versions import python
from tests.benchmarks.window import Bench, own_window, spin
from workbench.base.folders import RESOURCES


def experiments():
    usual = wb.load()
    hundred = wb.Sweep([at / 50 for at in range(1, 101)])
    coins = wb.Bernoulli(means=[0.04, 0.05], batch=100)
    log = wb.Data(
        file=str(RESOURCES / "examples" / "synthetic-ab-log.csv"), arm="variant", reward="converted"
    )
    return {
        "the default": usual,
        "100,000 runs": usual.replace(runs=10**5),
        "1,000 arms": usual.replace(testbed=wb.Gaussian(arms=1000)),
        "a stopping rule": usual.replace(
            testbed=coins, steps=50_000, agents=[wb.Thompson(stop=wb.Msprt())]
        ),
        "a context": usual.replace(testbed={"kind": "linear"}, agents=[{"kind": "lin-ucb"}]),
        "a data file": usual.replace(testbed=log, steps=20_000, agents=[wb.Thompson()]),
        "a formula": usual.replace(steps=50_000, agents=[{"kind": "formula"}]),
        "horizons": usual.replace(runs=20_000, steps=wb.Sweep([100, 1000, 5000])),
        "figure 2.6": wb.load("figure-2-6"),
        "the benchmark": wb.load("benchmark"),
        "arms that come and go": wb.load("new-adverts"),
        "arm features": wb.load("feature-contest"),
        "2,000 arms with features": usual.replace(
            testbed=wb.ArmFeatures(arms=2000, features=12), runs=100, agents=[wb.LinUcb()]
        ),
        "a curve": wb.load("pricing"),
        "the corridor": wb.load("corridor"),
        "tic-tac-toe": wb.load("tic-tac-toe"),
        "the pendulum": wb.load("pendulum"),
        "10,000 cells": usual.replace(
            runs=8, steps=100, agents=[wb.Ucb(c=hundred, initial=hundred)]
        ),
    }


def _on_command_line(experiment):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "timed.toml")
        wb.save(experiment, path)
        return timeit.timeit(partial(python, "now", "-m", "workbench", "run", str(path)), number=1)


def _in_window(bench, experiment):
    bench.load(experiment)
    spin(lambda: not bench.window.document.is_checking and bench.is_quiet())
    return bench.play()[0]


def main():
    _on_command_line(wb.load())  # compiles the bytecode
    with own_window() as window:
        bench = Bench(window)
        print("| Seconds | Python | Command line | Window, flat out |\n|---|--:|--:|--:|")
        for name, experiment in experiments().items():
            wb.simulate(experiment.replace(runs=1))  # compiles
            times = (
                seconds(lambda experiment=experiment: wb.simulate(experiment).summary),
                _on_command_line(experiment),
                _in_window(bench, experiment),
            )
            print(f"| {name} | {' | '.join(f'{one:.2f}' for one in times)} |")
