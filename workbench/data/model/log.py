"""A log as it was read: what each row measured, and the pulls that a simulation makes of it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.base.declare import Fault
from workbench.data.model.context import Context
from workbench.data.tables.table import Floats, Labels, Whole
from workbench.stats.tally import Rewards, two_values
from workbench.stats.weights import balanced_weights, normal_points

# For each role, such as "arm", its column's name and values. They are saved with the results.
Used = Mapping[str, tuple[str, Labels | Floats]]
_POINTS = 200  # rewards that replace a mean and its sd; enough for a smooth normal distribution


@dataclass(frozen=True)
class About:
    """What the reading found out about how a test was run."""

    variants: tuple[str, ...]  # the names of the arms, including any that got no visitors
    period: str = ""  # the name of the column of periods, or ""
    unit: str = ""  # the column that names the units, such as users; or "row"; or "" for no units
    counted: str = ""  # a column whose name says what is counted, such as "patient_id"
    questions: tuple[Fault, ...] = ()  # to be answered before an A/B test gets a verdict


@dataclass(frozen=True, eq=False)
class Log:
    """The pulls of a log.

    Entry i stands for `weight[i]` pulls of arm `arms.codes[i]`, which each paid `reward[i]`. A row
    of counts makes two entries, its successes and its failures. All rows of one unit, such as a
    user, make one entry.
    """

    arms: Labels
    reward: Floats
    weight: Floats | None  # None where each entry is one pull
    row: Whole  # spreadsheet row numbers; subtract `Table.first_row` for an index into the table
    about: About
    used: Used = field(default_factory=dict, repr=False)
    # Further columns that are saved with the results, such as the context.
    described: Mapping[str, Labels | Floats] = field(default_factory=dict)
    period: Labels | None = None
    chance: Floats | None = None  # each entry's propensity: its arm's probability of being chosen
    context: Context | None = None
    trials: Floats | None = None  # each unit's trials, if `reward` is its total per trial
    variance: Floats | None = None  # among the pulls, if the reward is only their mean

    def of(self, entries: Whole) -> "Log":
        """Return a log of the entries at these indices. An index may occur more than once."""
        numbers = ("reward", "weight", "row", "chance", "trials", "variance")
        picked = {key: one[entries] for key in numbers if (one := getattr(self, key)) is not None}
        groups = ("arms", "period", "context")
        picked |= {key: one.of(entries) for key in groups if (one := getattr(self, key))}
        return replace(self, **picked)

    def extract_columns(self) -> dict[str, Labels | Floats]:
        """Return the columns to save as CSV. A variant with no visitors gets a row of zeros."""
        columns = dict(self.used.values()) | dict(self.described)
        empty = tuple(sorted(set(self.about.variants) - set(self.arms.names)))
        name, arms = self.used["arm"]
        assert isinstance(arms, Labels)
        if not empty:
            return columns
        rows = np.r_[: len(arms.codes), [0] * len(empty)]
        padded: dict[str, Labels | Floats] = {
            key: one.of(rows) if isinstance(one, Labels) else np.r_[one, np.zeros(len(empty))]
            for key, one in columns.items()
        }
        codes = np.r_[arms.codes, len(arms.names) + np.arange(len(empty))]
        return padded | {name: Labels(arms.names + empty, codes)}

    def counted(self, successes: Floats, trials: Floats) -> "Log":
        """Split each entry in two: its successes with reward 1, and its failures with 0."""
        weight = np.column_stack([successes, trials - successes]).ravel()
        entries = np.flatnonzero(weight)
        reward = (entries % 2 == 0).astype(np.float64)
        return replace(self.of(entries // 2), reward=reward, weight=weight[entries], trials=None)

    def as_pulls(self) -> "Log":
        """Return a log whose rewards are those of single pulls, not ratios or means.

        A mean and its standard deviation are replaced by normally distributed rewards.
        """
        if self.trials is not None and self.reward.min() >= 0 and self.reward.max() <= 1:
            return self.counted(self.reward * self.trials, self.trials)
        if self.trials is not None:
            return replace(self, weight=self.trials, trials=None)
        if self.variance is None or self.weight is None:
            return self
        rewards = normal_points(self.reward, self.variance, _POINTS)
        pulls = self.of(np.repeat(np.arange(len(self.reward)), _POINTS))
        weight = np.repeat(self.weight / _POINTS, _POINTS)
        return replace(pulls, reward=rewards.ravel(), weight=weight, variance=None)

    @functools.cached_property
    def is_skewed(self) -> bool:
        """Whether the propensity varies among an arm's rows, which biases its plain mean."""
        if self.chance is None:
            return False
        one_of_each = np.zeros(len(self.arms.names))
        one_of_each[self.arms.codes] = self.chance
        return bool((one_of_each[self.arms.codes] != self.chance).any())

    def fair_weight(self) -> Floats | None:
        """Return `weight`, corrected for the propensities. Each arm keeps its number of pulls."""
        if not self.is_skewed:
            return self.weight
        assert self.chance is not None
        return balanced_weights(self.arms.codes, self.weight, self.chance)

    @functools.cached_property
    def rewards(self) -> Rewards:
        """The log's arms, rewards and weights as plain arrays, for the `stats` package."""
        weight = self.trials
        if self.is_skewed and self.chance is not None:
            weight = (1.0 if weight is None else weight) / self.chance
        are_single = self.trials is None and self.variance is None
        values = two_values(self.reward) if are_single else None
        arms = len(self.arms.names)
        return Rewards(
            arms, self.arms.codes, self.reward, self.weight, weight, self.variance, values
        )
