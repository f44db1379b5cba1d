"""The keys that say what a data file's columns mean, and the reading that follows from them."""

import dataclasses
import functools
from typing import Any

from workbench.datafiles.chances import SHARES
from workbench.datafiles.evidence import LEVEL
from workbench.datafiles.log import Log, Roles
from workbench.datafiles.observed import Observed, Pulls, Request, observe, pulls_by_period
from workbench.datafiles.table import Floats, Labels
from workbench.declare import param, refuse
from workbench.testbeds.from_file import FromFile, auto_param, context_param, file_param


def _column(help: str, label: str, unset: str, **more: Any) -> str | None:
    declared: str | None = param(None, help, label=label, forms="text", unset=unset, **more)
    return declared


def _answer(help: str, label: str) -> str | None:
    """A column, or "none" to say that the file has no such column."""
    return _column(help, label, "ask if in doubt", words=("none",), advanced=True)


class DataKeys(FromFile):
    file: str = file_param()
    arm: str | None = _column("For a log: the column that names the arm.", "Arm column", "a table")
    reward: str | None = _column("For a log: the column of rewards.", "Reward column", "a table")
    mode: str = param(
        "resample",
        "Draw from each arm's rewards at random, or replay: a table's rows in order, or those "
        "rows of a log on which the agent agrees with it.",
        forms="",
        words=("resample", "replay"),
    )
    context: tuple[str, ...] | None = context_param(
        "For a log: the columns that agents see before they choose.", "none"
    )
    propensity: str | None = _column(
        'For a log: the column with the chance that the logged arm had, or "shares" if the split '
        "was fixed.",
        "Propensity",
        "ask if in doubt",
        words=(SHARES, "none"),
        advanced=True,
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
    failures: str | None = _column(
        "In place of trials: the column that counts failures, as reward does successes.",
        "Failures column",
        "none",
        advanced=True,
    )
    percent: bool | str = auto_param(
        "Whether a rate without a % sign is a percentage, so that 0.4 means 0.4%.", "flag"
    )
    gaps: str = auto_param(
        "For a log: whether an empty reward is 0, or its row is skipped.", "", "zero", "skip"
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
    control: str | None = _column(
        "For the analysis: the arm that the others are measured against.",
        "Control",
        "by its name, or the first",
        advanced=True,
    )
    split: str | None = _column(
        'For the analysis: the planned shares of the traffic, such as "90, 10".',
        "Planned split",
        "even",
        advanced=True,
    )
    period: str | None = _column(
        "For the analysis: a column within whose values to compare, if the split moved.",
        "Period column",
        "the file's order",
        advanced=True,
    )
    alpha: float = param(
        LEVEL,
        "For the analysis: the p-value that a winner needs. A plan gives one for each look.",
        label="p-value limit",
        above=0,
        high=0.5,
        sweepable=False,
        advanced=True,
    )

    def check(self) -> None:
        super().check()
        counted = list(filter(self._names_column, ("trials", "failures", "weight", "unit")))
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
        for key in ("context", "propensity"):
            if self.arm is None and self._names_column(key):
                raise refuse(key, "belongs to a log, so give arm and reward too", **{key: None})
        if self.arm is not None and self.columns:
            raise refuse(
                "columns", "belongs to a table, but arm and reward name a log", columns=None
            )

    def _names_column(self, key: str) -> bool:
        return getattr(self, key) not in (None, "none")

    def request(self) -> Request:
        if self.arm is None:
            return Request(self.reading(), None, self.columns, self.mode == "replay")
        roles = Roles(**{key.name: getattr(self, key.name) for key in dataclasses.fields(Roles)})
        if self.failures == "none":  # it answers the same question as no trials
            roles = dataclasses.replace(roles, failures=None, trials=self.trials or "none")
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
            return dict(clean.used.values()) | dict(clean.described)
        return dict(zip(clean.labels, clean.values, strict=True))

    def extract_keys(self) -> dict[str, Any]:
        clean = self.observed().clean
        if not isinstance(clean, Log):
            return {"columns": "all", "period": None}
        answers = dict.fromkeys(("trials", "weight", "unit"), "none")
        keys: dict[str, Any] = {key: name for key, (name, _) in clean.used.items()}
        keys |= {"percent": False if "rate" in keys else "auto", "period": None, "failures": None}
        return answers | keys | {"context": list(clean.described) or None}
