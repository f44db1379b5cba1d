"""A user's agent, which imports what the app itself never does, and notes its process."""

import ctypes  # noqa: F401
import lzma  # noqa: F401
import os
import sqlite3  # noqa: F401
import ssl  # noqa: F401
import statistics
from pathlib import Path
from typing import Any

import scipy.stats  # noqa: F401

import workbench


class Median(workbench.PythonAgent):
    """Pulls each arm once, and then the one whose rewards have the highest median."""

    kind = "median"

    def start(self, arms: int, horizon: int, rng: Any) -> None:
        self.rewards: list[list[float]] = [[] for _ in range(arms)]
        Path(__file__).with_name("agent-process").write_text(str(os.getpid()))

    def choose(self, t: int) -> int:
        medians = [statistics.median(own or [float("inf")]) for own in self.rewards]
        return medians.index(max(medians))

    def learn(self, arm: int, reward: float) -> None:
        self.rewards[arm].append(reward)
