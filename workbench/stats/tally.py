"""The count, mean and variance of rewards, for each arm in each group of rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.stats.intervals import Floats

Indices = NDArray[np.integer[Any]]
MOST_CELLS = 2_000_000  # arms × periods; a larger tally takes too much memory


@dataclass(frozen=True)
class Tally:
    """The count, mean and sum of squares of rewards, by group (such as a period) and arm."""

    count: Floats  # the effective sample size, which unequal weights make smaller
    mean: Floats  # 0 where the count is 0
    squares: Floats  # the sum of squared distances from the mean

    @property
    def variance(self) -> Floats:
        """The sample variance of the rewards. It is 0 where there is only one reward."""
        return self.squares / np.maximum(self.count - 1, 1)

    def joined(self, other: "Tally") -> "Tally":
        """Return the tally of this tally's rewards and the `other`'s together."""
        count, gap = self.count + other.count, other.mean - self.mean
        share = ratio(other.count, count)
        squares = self.squares + other.squares + self.count * share * gap**2
        return Tally(count, self.mean + share * gap, squares)

    def standardised(self, shares: Floats) -> "Tally":
        """Combine the groups into one tally for each arm, weighting the groups by `shares`."""
        count = 1 / (shares**2 @ (1 / self.count))
        return Tally(count, shares @ self.mean, shares @ self.variance * np.maximum(count - 1, 0))

    def __getitem__(self, index: Any) -> "Tally":
        return Tally(self.count[index], self.mean[index], self.squares[index])


@dataclass(frozen=True)
class Rewards:
    """The arm and the reward of each row of a test's data, with optional weights."""

    arms: int
    arm: Indices
    reward: Floats
    repeats: Floats | None = None  # how many rewards each row stands for; None means one
    weight: Floats | None = None  # a unit's trials, or 1 over the row's propensity
    variance: Floats | None = None  # among the repeats, if `reward` is only their mean
    values: tuple[float, float] | None = None  # (low, high) if the rewards have only two values

    def negated(self) -> "Rewards":
        """Return losses as rewards, so that more is better."""
        values = (-self.values[1], -self.values[0]) if self.values else None
        return replace(self, reward=-self.reward, values=values)

    def counts(self, group: Indices | None = None) -> Floats:
        """Return how many rewards each arm has in each group, whatever their weights."""
        cell, size = self._cells(group)
        return np.bincount(cell, self.repeats, size).reshape(-1, self.arms).astype(np.float64)

    def _cells(self, group: Indices | None) -> tuple[Indices, int]:
        if group is None:
            return self.arm.astype(np.intp), self.arms
        return group.astype(np.intp) * self.arms + self.arm, (int(group.max()) + 1) * self.arms

    def tally(self, group: Indices | None = None) -> Tally:
        """Return the rewards' `Tally` by group and arm.

        `group` numbers each row's group from 0. With None, all rows form one group.
        """
        cell, size = self._cells(group)

        def total(values: Floats) -> Floats:
            repeated = values if self.repeats is None else values * self.repeats
            return np.asarray(np.bincount(cell, repeated, size), np.float64)

        if self.weight is None:
            count = np.bincount(cell, self.repeats, size).astype(np.float64)
            mean = ratio(total(self.reward), count)
            mean += ratio(total(self.reward - mean[cell]), count)  # corrects rounding error
            squares = total((self.reward - mean[cell]) ** 2)
        else:
            share = ratio(self.weight, total(self.weight)[cell])
            count = ratio(1.0, total(share**2))  # Kish's effective number
            mean = total(share * self.reward)
            mean += total(share * (self.reward - mean[cell]))
            distance = self.reward - mean[cell]
            if self.values:
                variance = total(share * distance**2)
                # The effective count is lower still if the heavily weighted rows vary most.
                worth = ratio(variance, total((share * distance) ** 2))
                count = np.where(worth > 0, np.minimum(count, worth), count)
                squares = count * variance
            else:
                # The delta method. A heavy row pulls the mean to itself, so its distance is
                # taken from the mean of the others.
                squares = (count - 1) ** 2 * total(ratio(share * distance, 1 - share) ** 2)
        if self.variance is not None and self.repeats is not None:
            squares += np.bincount(cell, self.variance * (self.repeats - 1), size)
        return Tally(*(part.reshape(-1, self.arms) for part in (count, mean, squares)))


def sums(group: Indices, values: Floats) -> Floats:
    """Add up the values of each group. Groups are numbered from 0."""
    return np.asarray(np.bincount(group, values), np.float64)


def ratio(above: Floats | float, below: Floats) -> Floats:
    """Divide, and give 0 where `below` is not positive."""
    return np.asarray(above / np.where(below > 0, below, np.inf))


def two_values(reward: Floats) -> tuple[float, float] | None:
    """Return (low, high) if the rewards have exactly two distinct values, or else None."""
    low, high = float(reward.min()), float(reward.max())
    if low < high and ((reward == low) | (reward == high)).all():
        return low, high
    return None
