"""A testbed made from the user's own observations."""

import functools
from typing import Any

import numpy as np

from workbench.datafiles.log import Log, Roles
from workbench.datafiles.observed import Observed, Pulls, Request, observe, pulls_by_period
from workbench.datafiles.table import Floats, Labels
from workbench.declare import Answer, ask, param, refuse
from workbench.kernels.lanes import Bits, Lanes, State, floor, lanes, where
from workbench.kernels.layout import Constants
from workbench.kernels.streams import one_of, uniform
from workbench.testbeds.base import Interval
from workbench.testbeds.from_file import FromFile, file_param
from workbench.testbeds.rules import TestbedRules


def _column(help: str, label: str, unset: str, **more: Any) -> str | None:
    declared: str | None = param(None, help, label=label, forms="text", unset=unset, **more)
    return declared


def _answer(help: str, label: str) -> str | None:
    """A column, or "none" to say that the file has no such column."""
    return _column(help, label, "ask if in doubt", words=("none",), advanced=True)


def _best_rise(columns: tuple[Floats, ...]) -> Floats:
    """How much each row adds to the largest of the columns' running totals."""
    best = functools.reduce(np.maximum, map(np.cumsum, columns))
    return np.diff(best, prepend=0.0)


def _behind_best_column(s: State, mean: Lanes, reward: Lanes, t: int) -> Lanes:
    """A replayed table has no means, so regret is counted in what was paid."""
    return s.best_rise[lanes(t - 1)] - reward


class Data(FromFile):
    """Rewards from a log or a table of your own. The true means are the file's means."""

    kind = "data"
    title = "Data file"
    rule_text = "R is one of the arm's rewards in the file"
    file: str = file_param()
    arm: str | None = _column("For a log: the column that names the arm.", "Arm column", "a table")
    reward: str | None = _column("For a log: the column of rewards.", "Reward column", "a table")
    mode: str = param(
        "resample",
        "Draw from each arm's rewards at random, or play a table's rows in order.",
        forms="",
        words=("resample", "replay"),
    )
    trials: str | None = _answer(
        "A row stands for this column's number of pulls, and reward counts their successes.",
        "Trials column",
    )
    rate: str | None = _column(
        "With trials, in place of reward: the column with the share of successes.",
        "Rate column",
        "none",
        advanced=True,
    )
    weight: str | None = _answer(
        "A row stands for this column's number of equal pulls.", "Weight column"
    )
    unit: str | None = _answer(
        "A column such as a user's id: one unit's rows are one pull.", "Unit column"
    )
    columns: tuple[str, ...] | str | None = param(
        None,
        "For a table: the columns that are arms.",
        forms="texts",
        words=("all",),
        unset="those with rewards",
        advanced=True,
    )

    def check(self) -> None:
        super().check()
        counted = [key for key in ("trials", "weight", "unit") if self._names_column(key)]
        if self.reward is not None and self.rate is not None:
            raise refuse("rate", "stands in place of reward, so give only one", rate=None)
        is_paid = self.reward is not None or self.rate is not None
        if (self.arm is not None) != is_paid or (counted and not is_paid):
            raise refuse(
                "reward" if self.arm else "arm", "a log needs both its arm and its reward column"
            )
        if self.rate is not None and "trials" not in counted:
            raise refuse("trials", "a rate needs the column of trials that it is a share of")
        if len(counted) > 1:
            first, second = counted[:2]
            reason = f"cannot go with {first}: each says in its own way what one pull is"
            raise refuse(second, reason, **{second: None})
        if self.arm is not None and self.mode == "replay":
            raise refuse(
                "mode",
                "replay needs a table, with a reward for every arm in each row",
                mode="resample",
            )
        if self.arm is not None and self.columns:
            raise refuse(
                "columns", "belongs to a table, but arm and reward name a log", columns=None
            )

    def _names_column(self, key: str) -> bool:
        return getattr(self, key) not in (None, "none")

    def request(self) -> Request:
        if self.arm is None:
            return Request(self.reading(), None, self.columns, self.mode == "replay")
        roles = Roles(self.arm, self.reward, self.rate, self.trials, self.weight, self.unit)
        return Request(self.reading(), roles)

    def observed(self) -> Observed:
        """Read once, so that results and their notes agree even if the file changes meanwhile."""
        return self._observed

    @functools.cached_property
    def _observed(self) -> Observed:
        return observe(self.request())

    def pulls(self, period: str | None = None) -> Pulls:
        """The rewards in the file's order; with their labels in the column `period`, if given."""
        if period is None:
            return self.observed().in_file_order()
        return pulls_by_period(self.request(), period)

    def read_checksum(self) -> str:
        return self.observed().checksum

    def read_notes(self) -> tuple[str, ...]:
        return self.observed().notes

    def extract_columns(self) -> dict[str, Labels | Floats]:
        clean = self.observed().clean
        if isinstance(clean, Log):
            return dict(clean.used.values())
        return dict(zip(clean.labels, clean.values, strict=True))

    def extract_keys(self) -> dict[str, Any]:
        clean = self.observed().clean
        if not isinstance(clean, Log):
            return {"columns": "all"}
        answers = dict.fromkeys(("trials", "weight", "unit"), "none")
        return answers | {key: name for key, (name, _) in clean.used.items()}

    def start(self) -> tuple[float, ...]:
        return self.observed().means

    def arm_names(self) -> tuple[str, ...]:
        return self.observed().labels

    def rules(self) -> TestbedRules:
        rules = super().rules()
        return rules._replace(loss=_behind_best_column) if self.mode == "replay" else rules

    def constants(self) -> Constants:
        observed = self.observed()
        counts = np.array([len(rewards) for rewards in observed.rewards], np.float64)
        shares = [(np.cumsum(one) - one) / one.sum() for one in observed.weights or ()]
        return {
            "replay": self.mode == "replay",
            "weighted": bool(shares),
            "halvings": int(counts.max() - 1).bit_length(),
            "first": np.cumsum(counts) - counts,
            "count": counts,
            "share_before": np.concatenate(shares or [[0.0]]),
            "rewards": observed.pooled,
            "best_rise": _best_rise(observed.rewards) if self.mode == "replay" else [0.0],
        }

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        place: Lanes = s.first[arm]
        count: Lanes = s.count[arm]
        if s.replay:
            return s.rewards[place + lanes(t - 1)]
        if not s.weighted:
            return s.rewards[place + one_of(luck, count)]
        drawn = uniform(luck)
        for _ in range(int(s.halvings)):  # a binary search, with as many steps in every lane
            half = floor(count * 0.5)
            place = where(s.share_before[place + half] <= drawn, place + half, place)
            count = count - half
        return s.rewards[place]

    def bounds(self) -> Interval | None:
        return self.observed().limits if self.observed().two_valued else None

    def likely(self, horizon: int) -> Interval:
        low, high = self.observed().limits
        return low, high if high > low else low + 1

    def noise(self, mean: float) -> float:
        return self.observed().largest_sd

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        observed = self.observed()
        some = slice(None, None, len(observed.rewards[arm]) // 20_000 + 1)
        values, places = np.unique(observed.rewards[arm][some], return_inverse=True)
        counts = np.bincount(places, observed.weights_of(arm)[some])
        if len(values) <= 12:
            return values, counts / counts.sum(), True
        heights, edges = np.histogram(values, 24, weights=counts)
        return np.repeat(edges, 2)[1:-1], np.repeat(heights, 2).astype(float), False

    def check_horizon(self, steps: int) -> None:
        rows = len(self.observed().rewards[0])
        if self.mode == "replay" and steps > rows:
            reason = f"replay has only {rows:,} usable rows for {steps:,} steps"
            if self.checksum == self.read_checksum() and steps <= self.observed().clean.row[-1]:
                # It was saved by a release that took subtotals for rows, and must still load.
                answer = Answer("Resample", {"mode": "resample"})
                raise ask("mode", f"{reason}. Lower steps, or resample.", answer)
            raise refuse("mode", f"{reason}; lower steps, or resample", mode="resample")

    def doubt(self) -> str:
        return "" if self.mode == "replay" else self.observed().doubt

    def notes(self) -> list[str]:
        name = self.reading().origin.name
        yardstick = f"the means in {name}, which only estimate the real ones"
        if self.mode == "replay":
            yardstick = f"what the best single column of {name} paid so far, and may be negative"
        return [*super().notes(), f"Regret is measured against {yardstick}."]
