"""A testbed in plain Python. Load it with Agents ▸ Load Agent File, or with --plugin."""

import math

import numpy as np

import workbench


class Pareto(workbench.PythonTestbed):
    """Mostly small rewards, and now and then a very large one."""

    kind = "pareto"
    shape: float = workbench.param(
        3.0, "The smaller, the heavier the tail.", above=2, slider=workbench.Slider(2.1, 6)
    )
    arms: int = workbench.param(5, "How many arms there are.", low=1, high=1000)

    @property
    def noise_sd(self) -> float:  # type: ignore[override]
        """Of the best arm, whose mean is 2. Agents such as Thompson sampling ask for it."""
        return 2 / math.sqrt(self.shape * (self.shape - 2))

    def start(self, rng: np.random.Generator) -> list[float]:
        self.means: list[float] = np.linspace(2, 1, self.arms).tolist()
        return self.means

    def pay(self, arm: int, t: int, rng: np.random.Generator) -> float:
        lowest = self.means[arm] * (self.shape - 1) / self.shape
        return lowest * (1 + rng.pareto(self.shape))
