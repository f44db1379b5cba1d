"""An estimate that is a mean of terms, one for each pull, and its interval."""

from dataclasses import dataclass

import numpy as np

from workbench.data.tables.table import Floats
from workbench.stats.gaffke import gaffke_bound
from workbench.stats.runs import TAIL


@dataclass(frozen=True)
class Terms:
    """The terms of a mean, kept as their number and the sums of their first three powers."""

    count: float
    powers: Floats

    @classmethod
    def of(cls, values: Floats, counts: Floats) -> "Terms":
        weighed = counts * values
        powers = [weighed.sum(), weighed @ values, weighed @ (values * values)]
        return cls(float(counts.sum()), np.array(powers))

    @classmethod
    def equal(cls, value: float, count: float) -> "Terms":
        return cls(count, count * value ** np.arange(1, 4))

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(self.count + other.count, self.powers + other.powers)

    def __sub__(self, other: "Terms") -> "Terms":
        return Terms(self.count - other.count, self.powers - other.powers)

    @property
    def mean(self) -> float:
        return float(self.powers[0]) / self.count

    def interval(self, lowest: float, highest: float, tail: float = TAIL) -> tuple[float, float]:
        """Return Gaffke's interval for the mean of terms between `lowest` and `highest`.

        Weighted rewards are mostly 0 and sometimes huge, and a log that missed the huge ones
        shows little spread. The usual interval then misses far more often than 1 time in 20.
        """
        mirrored = Terms(self.count, self.powers * [-1, 1, -1])
        return -mirrored._top(-lowest, tail), self._top(highest, tail)

    def _top(self, highest: float, tail: float) -> float:
        count, centre = self.count, self.mean
        _, second, third = self.powers
        squares = max(second - count * centre**2, 0.0)
        cubes = third - 3 * centre * second + 2 * count * centre**3
        return gaffke_bound(count, centre, squares, cubes, highest, tail)
