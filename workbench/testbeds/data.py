"""A testbed made from the user's own observations."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.datafiles.extract import PLAIN, write_columns
from workbench.datafiles.numbers import MARKS
from workbench.datafiles.observed import Observed, Request, observe
from workbench.datafiles.sheet import SEPARATORS
from workbench.declare import param, refuse
from workbench.kernels.lanes import Bits, Lanes, State, lanes
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.streams import one_of
from workbench.testbeds.base import Interval, Source, Testbed


class Data(Testbed):
    """Rewards from a log or a table of your own. The true means are the file's means."""

    kind = "data"
    title = "Data file"
    rule_text = "R is one of the arm's rewards in the file"
    file: str = param("", "A CSV, TSV or text file, relative to the experiment file.", forms="text")
    arm: str | None = param(
        None,
        "For a log, one pull a row: the column that names the arm.",
        label="Arm column",
        forms="text",
        unset="a table",
    )
    reward: str | None = param(
        None,
        "For a log: the column of rewards.",
        label="Reward column",
        forms="text",
        unset="a table",
    )
    mode: str = param(
        "resample",
        "Draw from each arm's rewards at random, or play a table's rows in order.",
        forms="",
        words=("resample", "replay"),
    )
    columns: tuple[str, ...] | None = param(
        None,
        "For a table: the columns that are arms.",
        forms="texts",
        unset="all with rewards",
        advanced=True,
    )
    separator: str = param(
        "auto",
        f"One character, or {', '.join(SEPARATORS)}.",
        forms="text",
        words=("auto", *SEPARATORS),
        advanced=True,
    )
    decimal: str = param(
        "auto",
        "The decimal mark.",
        forms="",
        words=("auto", *MARKS, *MARKS.values()),
        advanced=True,
    )
    header: bool | str = param(
        "auto",
        "Whether a row names the columns. Without one they are 1, 2…",
        forms="flag",
        words=("auto",),
        advanced=True,
    )
    checksum: str | None = param(
        None,
        "Written on saving, to notice when the file has changed.",
        forms="text",
        unset="none",
        advanced=True,
    )

    def check(self) -> None:
        if not self.file:
            raise refuse("file", "choose a data file")
        if (self.arm is None) != (self.reward is None):
            raise refuse(
                "reward" if self.arm else "arm", "a log needs both its arm and its reward column"
            )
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
        known = self.separator in ("auto", *SEPARATORS)
        if not known and (len(self.separator) != 1 or self.separator == '"'):
            raise refuse("separator", f"must be one character, or {', '.join(SEPARATORS)}")

    def request(self) -> Request:
        return Request(
            Path(self.file),
            self.arm,
            self.reward,
            self.columns,
            self.mode == "replay",
            self.separator,
            self.decimal,
            self.header,
        )

    def observed(self) -> Observed:
        """Read once, so that results and their notes agree even if the file changes meanwhile."""
        return self._observed

    @functools.cached_property
    def _observed(self) -> Observed:
        return observe(self.request())

    def source(self) -> Source:
        return _Source(self)

    def start(self) -> tuple[float, ...]:
        return self.observed().means

    def arm_names(self) -> tuple[str, ...]:
        return self.observed().labels

    def constants(self) -> Constants:
        observed = self.observed()
        counts = np.array([len(rewards) for rewards in observed.rewards], np.float64)
        return {
            "replay": self.mode == "replay",
            "first": np.cumsum(counts) - counts,
            "count": counts,
            "rewards": observed.pooled,
        }

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        row = lanes(t - 1) if s.replay else one_of(luck, s.count[arm])
        return s.rewards[s.first[arm] + row]

    def bounds(self) -> Interval | None:
        return self.observed().limits if self.observed().two_valued else None

    def likely(self, horizon: int) -> Interval:
        low, high = self.observed().limits
        return low, high if high > low else low + 1

    def noise(self, mean: float) -> float:
        return self.observed().largest_sd

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        observed = self.observed()
        rewards = observed.rewards[arm]
        values, counts = np.unique(rewards[:: len(rewards) // 20_000 + 1], return_counts=True)
        if len(values) <= 12:
            return values, counts / counts.sum(), True
        heights, edges = np.histogram(values, 24, weights=counts)
        return np.repeat(edges, 2)[1:-1], np.repeat(heights, 2).astype(float), False

    def check_horizon(self, steps: int) -> None:
        rows = len(self.observed().rewards[0])
        if self.mode == "replay" and steps > rows:
            reason = f"replay has only {rows:,} usable rows for {steps:,} steps"
            raise refuse("mode", f"{reason}; lower steps, or resample", mode="resample")

    def cautions(self) -> list[str]:
        observed, name = self.observed(), Path(self.file).name
        if self.checksum in (None, observed.checksum):
            return list(observed.notes)
        return [f"{name} has changed since this experiment was saved.", *observed.notes]

    def notes(self) -> list[str]:
        means = f"the means in {Path(self.file).name}, which only estimate the real ones"
        return [*self.cautions(), f"Regret is measured against {means}."]


@dataclass(frozen=True)
class _Source:
    testbed: Data

    @property
    def path(self) -> Path:
        return Path(self.testbed.file)

    @property
    def checksum(self) -> str:
        return self.testbed.observed().checksum

    @property
    def extract_name(self) -> str:
        return f"{self.path.stem}.csv"

    def write_extract(self, path: Path) -> None:
        observed = self.testbed.observed()
        if self.testbed.arm is None:
            rewards = (one.tolist() for one in observed.rewards)
            write_columns(path, dict(zip(observed.labels, rewards, strict=True)))
        else:
            arms = np.repeat(observed.labels, [len(one) for one in observed.rewards])
            write_columns(path, {"arm": arms.tolist(), "reward": observed.pooled.tolist()})

    def reading_extract(self, path: Path) -> Data:
        plain = {"file": str(path), "checksum": None, **PLAIN}
        if self.testbed.arm is None:
            return self.testbed.replace(columns=self.testbed.observed().labels, **plain)
        return self.testbed.replace(arm="arm", reward="reward", **plain)
