"""The parameters that say what a data file's columns mean, and the reading of that file."""

import dataclasses
import functools
import re
from typing import Any

from workbench.base.declare import param, refuse
from workbench.data.checks.splits import ADAPTIVE, EVEN, SCHEDULED, split_text
from workbench.data.model.log import Log
from workbench.data.model.request import NONE, REWARD_KEYS, ROW, SHARES, Request, Roles
from workbench.data.observed import Observed, observe
from workbench.data.tables.names import GAINS
from workbench.data.tables.table import Floats, Labels
from workbench.stats.winners import ALPHA
from workbench.testbeds.from_file import FromFile, auto_param, context_param, file_param

MORE, LESS = "more", "less"


def _column(help: str, label: str, unset: str, **more: Any) -> str | None:
    declared: str | None = param(None, help, label=label, forms="text", unset=unset, **more)
    return declared


def _answer(help: str, label: str) -> str | None:
    """Declare a parameter that names a column, or is "none" if the file has no such column."""
    return _column(help, label, "ask if in doubt", words=(NONE,), advanced=True)


class DataKeys(FromFile):
    """The parameters of the `Data` testbed, and the reading of its file."""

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
        words=(SHARES, NONE),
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
    mean: str | None = _column(
        "With trials, in place of reward: the column with the mean of an amount.",
        "Mean column",
        "none",
        advanced=True,
    )
    sd: str | None = _answer("With mean: the column of standard deviations.", "Sd column")
    variance: str | None = _column(
        "With mean, in place of sd: the column of variances.",
        "Variance column",
        "none",
        advanced=True,
    )
    success: str | None = _column(
        "The word that counts as 1 in a reward column of two words.",
        "Success",
        "known words, or ask",
        advanced=True,
    )
    cumulative: bool | str = auto_param("Whether the counts are running totals.", "flag")
    unit: str | None = _column(
        "The column that says who was assigned, such as a user or a store. One unit's rows add up.",
        "Unit column",
        "ask if in doubt",
        words=(NONE, ROW),
        advanced=True,
    )
    columns: tuple[str, ...] | str | None = param(
        None,
        "For a table: the columns that are arms.",
        forms="texts",
        words=("all",),
        unset="those with rewards",
        advanced=True,
    )
    keep: tuple[str, ...] | None = param(
        None,
        "The arms to keep, so that a stray label can go.",
        forms="texts",
        unset="all",
        advanced=True,
    )
    better: str | None = param(
        None,
        "Whether more or less of the reward is better. With less, a simulation pays 1 − r for "
        "rewards of 0 and 1, and otherwise −r.",
        forms="",
        words=(MORE, LESS),
        unset="more; the analysis may ask",
        advanced=True,
    )
    control: str | None = _column(
        "For the analysis: the variant that you have today.",
        "Control",
        "by its name, or none",
        advanced=True,
    )
    split: str | None = _column(
        'For the analysis: the planned shares of the traffic, as "90, 10" or "A = 90, B = 10". '
        '"scheduled" if you changed them between periods without a look at the results, and '
        '"adaptive" if a bandit set them.',
        "Split",
        "even",
        words=(EVEN, SCHEDULED, ADAPTIVE),
        advanced=True,
    )
    period: str | None = _column(
        "The column of time. Timestamps count by their day.",
        "Period column",
        "the one of dates, days or weeks",
        words=(NONE,),
        advanced=True,
    )
    min_share: float | None = param(
        None,
        "For the analysis: the least next share of the traffic that any variant gets.",
        label="Least next share",
        low=0,
        high=0.5,
        unset="a tenth of an even share",
        sweepable=False,
        advanced=True,
    )
    alpha: float = param(
        ALPHA,
        "For the analysis: the p-value that a winner needs. A plan gives one for each look.",
        label="p-value limit",
        above=0,
        high=0.5,
        sweepable=False,
        advanced=True,
    )

    def __post_init__(self) -> None:
        given: dict[str, Any] = vars(self)  # before they are parsed, values may be of any type
        given["split"] = split_text(given["split"])
        super().__post_init__()

    def check(self) -> None:
        super().check()
        paid = self._given(*REWARD_KEYS)
        counted = self._given("trials", "failures", "weight")
        spread = self._given("sd", "variance")
        for keys in (paid, counted, spread):
            if len(keys) > 1:
                raise refuse(keys[1], f"cannot go with {keys[0]}; give only one", **{keys[1]: None})
        if (self.arm is not None) != bool(paid) or (self._given(*counted, "unit") and not paid):
            raise refuse(
                "reward" if self.arm else "arm", "a log needs both its arm and its reward column"
            )
        if paid in (["rate"], ["mean"]) and counted != ["trials"]:
            raise refuse("trials", f"a {paid[0]} needs the column of trials that it comes from")
        if (paid == ["mean"]) != bool(spread):
            raise refuse(
                "mean" if spread else "sd", "a mean and its sd or variance need each other"
            )
        if self.cumulative is True and not counted:
            raise refuse("cumulative", "needs a column of trials or weights", cumulative="auto")
        if self.success is not None and self._given("trials", "failures"):
            raise refuse("success", "belongs to a column of two words, not to counts", success=None)
        for key in self._given("context", "propensity", "success") if self.arm is None else ():
            raise refuse(key, "belongs to a log, so give arm and reward too", **{key: None})
        if self.arm is not None and self.columns:
            raise refuse(
                "columns", "belongs to a table, but arm and reward name a log", columns=None
            )

    def _given(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key) not in (None, NONE)]

    def metric(self) -> str:
        """Return the name of what was measured, or "" for a table with a column for each arm."""
        return self.success or self.reward or self.rate or self.mean or ""

    def known_better(self) -> str | None:
        """Return "more" or "less" if the user or the reward's name says which is better."""
        whole_name = re.sub(r"[()\[\]]", " ", self.metric())
        return self.better or (MORE if whole_name in GAINS else None)

    def request(self, for_verdict: bool = False) -> Request:
        """Return the options for reading the file: to simulate, or `for_verdict` on an A/B test."""
        roles = None
        if self.arm is not None:
            roles = Roles(
                **{key.name: getattr(self, key.name) for key in dataclasses.fields(Roles)}
            )
        if roles and self.failures == NONE:  # no column of failures also means no column of trials
            roles = dataclasses.replace(roles, failures=None, trials=self.trials or NONE)
        return Request(
            self.reading(),
            roles,
            self.columns,
            whole_rows=self.mode == "replay" and not roles,
            gaps=self.gaps,
            period=self.period,
            keep=self.keep,
            for_verdict=for_verdict,
            is_loss=self.better == LESS and not for_verdict,
        )

    def observed(self) -> Observed:
        """Return the file's data.

        It is read once, so results and notes agree even if it changes.
        """
        return self._observed

    @functools.cached_property
    def _observed(self) -> Observed:
        return observe(self.request())

    def read_checksum(self) -> str:
        return self.observed().checksum

    def read_notes(self) -> tuple[str, ...]:
        return self.observed().notes

    def extract_columns(self) -> dict[str, Labels | Floats]:
        return self.observed().measured.extract_columns()

    def extract_keys(self) -> dict[str, Any]:
        measured = self.observed().measured
        period = measured.about.period or (NONE if self.period == NONE else None)
        keys: dict[str, Any] = {"period": period, "keep": None}
        if not isinstance(measured, Log):
            return keys | {"columns": "all"}
        keys |= dict.fromkeys((*REWARD_KEYS, "variance", "failures", "success")) | {
            "trials": NONE,
            "weight": NONE,
        }
        keys["sd"] = NONE if self.sd == NONE else None
        keys |= {key: name for key, (name, _) in measured.used.items()}
        keys["percent"] = False if keys["rate"] else "auto"
        keys["cumulative"] = self.cumulative if self.cumulative == "auto" else False
        keys["unit"] = measured.about.unit or self.unit
        keys["context"] = list(measured.context.columns) if measured.context else None
        return keys
