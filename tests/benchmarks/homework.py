"""Marking a class's hand-ins with the command, against a target of a minute for 120."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import workbench as wb
from tests.teaching.classes import hand_in, sketch_of
from workbench.features.lessons.answers import seed_of
from workbench.features.lessons.lessons import find_lesson

LESSON = "epsilon-greedy"
STUDENTS = 120
# The coin wastes 100 steps × 0.4 × 3/4 pulls, which cost 3 each. That is 90, whatever the seed.
PRICES = {"90": 1, "90,5": 1, "120": 0, "ninety": 0}
EPSILONS = 0.053, 0.082, 0.5  # the second reaches the goal for some seeds only


def beats_a_tenth(epsilon, name):
    """Judge the goal with `simulate`, apart from the lesson and from the marking."""
    agents = [wb.EpsilonGreedy(epsilon=epsilon), wb.EpsilonGreedy(epsilon=0.1)]
    experiment = wb.Experiment(testbed=wb.Gaussian(), agents=agents, seed=seed_of(name))
    own, tenth = wb.simulate(experiment).summary["reward"]
    return bool(own >= tenth + 0.01)


def one_student(lesson, number, folder, chance):
    """Make a student's hand-in, and return its file and the points that it deserves."""
    price, epsilon = str(chance.choice(list(PRICES))), float(chance.choice(EPSILONS))
    top, pace = chance.uniform(0.45, 1), chance.uniform(40, 500)
    sketch = sketch_of(lambda x: 0.1 + (top - 0.1) * (1 - np.exp(-x / pace)), 1, 1000)
    ceiling, race = (chance.choice(scene.choices).source for scene in lesson.scenes[2:])
    name = f"Student {number}"
    path = hand_in(
        lesson,
        name,
        folder / f"{name}_{number}_assignsubmission_file" / "homework.pdf",
        f"{number:06}",
        {"A better ε": {"epsilon": epsilon}, "The price of the coin": price},
        scene_1={},
        scene_2={"sketch": sketch, "sliders": {"epsilon": epsilon}},
        scene_3={"choice": ceiling},
        scene_4={"choice": race, "note": "It ignores how bad each arm looks."},
    )
    return path, PRICES[price] + beats_a_tenth(epsilon, name)


def make_class(folder):
    """Make the hand-ins, damage some and double others, and return the right totals by name."""
    lesson, chance, totals = find_lesson(LESSON), np.random.default_rng(1), {}
    for number in range(1, STUDENTS + 1):
        path, points = one_student(lesson, number, folder, chance)
        if number % 30 == 0:
            path.write_bytes(path.read_bytes()[:-100_000])
            continue
        if number % 25 == 0:
            path.rename(path.with_name("first try.PDF"))
            _, points = one_student(lesson, number, folder, chance)
        totals[f"Student {number}"] = points
    return totals


def children_cpu():
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def measure(folder):
    os.environ["BANDIT_WORKBENCH_HOME"] = str(folder / "home")
    expected = make_class(folder / "hand-ins")
    command = ["mark", LESSON, str(folder / "hand-ins"), "--out", str(folder / "marks")]
    cpu, began = children_cpu(), time.perf_counter()
    subprocess.run([sys.executable, "-m", "workbench", *command], check=True)
    wall, cpu = time.perf_counter() - began, children_cpu() - cpu
    with (folder / "marks" / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["Name"]: float(row["Total"]) for row in csv.DictReader(file)} == expected
    print("\n| Students | Marked, all rightly | Wall, s | CPU, s |\n|--:|--:|--:|--:|")
    print(f"| {STUDENTS} | {len(expected)} | {wall:.1f} | {cpu:.1f} |")


def main():
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))
