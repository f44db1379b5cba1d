"""The benchmark preset, a course's grid, typed schedules and users' testbeds."""

import tempfile
import time

import workbench
from tests.benchmarks.engine import TEXTBOOK, experiment, rate
from workbench.base.folders import RESOURCES


def seconds(described, save=False):
    workbench.simulate(described.replace(runs=1, steps=10))  # compiles
    began = time.perf_counter()
    results = workbench.simulate(described)
    results.ranks()
    if save:
        with tempfile.TemporaryDirectory() as folder:
            results.save(folder)
    return time.perf_counter() - began


def course_grid():
    means = ([0.4, 0.8], [0.4, 0.3, 0.5, 0.2, 0.1], [0.04 * arm for arm in range(25)])
    return workbench.Experiment(
        testbeds=[workbench.Bernoulli(means=one) for one in means],
        agents=[
            {"kind": kind}
            for kind in ("round-robin", "epsilon-greedy", "ucb1", "kl-ucb", "thompson")
        ],
        steps=workbench.Sweep([50 * 4**power for power in range(7)]),
        runs=50,
    )


def main():
    (sticky,) = workbench.load_plugin(RESOURCES / "examples" / "sticky_agent.py")
    (pareto,) = workbench.load_plugin(RESOURCES / "examples" / "pareto_testbed.py")
    print("| Work | Seconds | Target |")
    for name, agent in (("a formula", workbench.Formula()), ("a Python agent", sticky)):
        print(f"| The benchmark with {name} | {seconds(workbench.benchmark(agent)):.1f} | 30 |")
    grid = seconds(course_grid(), save=True)
    print(f"| 5 agents × 3 testbeds × 7 horizons to 204,800, 50 runs, saved | {grid:.1f} | |")
    print("\n| Work | Million pulls a second |")
    for epsilon in (0.1, {"kind": "power"}, "1/t", "min(1, 5 * k * log(t + 1) / t)"):
        agent = {"kind": "epsilon-greedy", "epsilon": epsilon}
        print(f"| ε = {epsilon} | {rate(experiment(agent, *TEXTBOOK)):.0f} |")
    own = workbench.Experiment(testbed=pareto(), agents=[workbench.Ucb()], runs=200)
    print(f"| A Python testbed | {rate(own):.2f} |")
