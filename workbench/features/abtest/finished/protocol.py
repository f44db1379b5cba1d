"""The file plan.toml, which passes a plan's settings and p-value limits on to the analysis."""

import datetime
import os
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from workbench.base.declare import Answer, InputError, Spec, ask, param, refuse
from workbench.base.declare.errors import quoted
from workbench.base.encodings import decoded
from workbench.base.numerals import limit_text
from workbench.data.checks.splits import EVEN, split_text
from workbench.features.abtest.finished.facts import Facts, control_among
from workbench.testbeds.data_keys import LESS, MORE

FILE_NAME = "plan.toml"
FORMAT = 1
_LARGEST_FILE = 2**16
_SLACK = 1.05  # a look counts as reached with 5% fewer visitors than planned


def _list(help: str, **bounds: Any) -> Any:
    return param((), help, forms="list", sweepable=False, **bounds)


class Protocol(Spec):
    variants: tuple[str, ...] = param((), "Their names, the control's first.", forms="texts")
    split: tuple[float, ...] = _list("Each variant's share of the traffic.", above=0)
    better: str = param(MORE, "Which is better.", forms="", words=(MORE, LESS))
    per_day: int = param(
        1, "Visitors a day, over all variants.", whole=True, low=1, sweepable=False
    )
    days: tuple[int, ...] = _list("The days of visitors that each look counts.", whole=True, low=1)
    limits: tuple[float, ...] = _list("Each look's limit for the p-value.", above=0, high=0.5)

    def check(self) -> None:
        if len(self.split) != len(self.variants) or len(self.limits) != len(self.days):
            raise InputError("needs a share for each variant, and a limit for each of its days")

    def to_toml(self) -> str:
        import tomlkit

        heading = (
            "# A test's plan. Give it to `analyse --plan`, which takes each look's limit from it."
        )
        return f"{heading}\n{tomlkit.dumps({'format': FORMAT} | self.to_data())}"

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> "Protocol":
        """Read a plan's file, or the one in a plan's folder."""
        path = Path(source, FILE_NAME) if Path(source).is_dir() else Path(source)
        try:
            with path.open("rb") as file:
                keys = tomllib.loads(decoded(file.read(_LARGEST_FILE)) or "")
            if keys.pop("format", None) != FORMAT or "limits" not in keys:
                raise InputError(f"it is no {FILE_NAME} of format {FORMAT}")
            return cls.from_data(keys)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise refuse("plan", f"cannot read {path.name}: {cause}") from None

    def keys_for(self, facts: Facts, look: int | None = None) -> tuple[dict[str, Any], str]:
        """Return the settings for analysing one planned look, and a sentence that describes it.

        A look is a planned analysis of the data so far. `look` counts from 1, and by default is the
        last one that the data has reached.
        """
        order = self._matched(facts)
        looks = len(self.days)
        if look is None:
            look = self._reached(facts)
        elif look not in range(1, looks + 1):
            raise refuse("look", f"must be from 1 to {looks}, since the plan has so many")
        split = (
            split_text(dict(zip(order, self.split, strict=True))) if np.ptp(self.split) else EVEN
        )
        look = int(look)
        alpha = self.limits[look - 1]
        keys = {"control": order[0], "split": split, "alpha": alpha}
        if self.better == LESS and facts.data.better is None:  # "more" is only a plan's default
            keys["better"] = LESS
        return keys, (
            f"This is look {look} of the plan's {looks}, after {self.days[look - 1]:,} days, "
            f"with a limit of {limit_text(alpha)}."
        )

    def _matched(self, facts: Facts) -> list[str]:
        """Return the file's variant names in the plan's order, with the control first.

        The plan may use other names, such as A and B.
        """
        names, stated = facts.variants, facts.data.control
        if len(names) != len(self.variants):
            reason = f"is for {len(self.variants)} variants, but the file has {len(names):,}"
            raise refuse("plan", reason)
        if set(names) == set(self.variants) and stated in (None, self.variants[0]):
            return list(self.variants)
        if np.ptp(self.split[1:]):
            planned = ", ".join(map(quoted, self.variants))
            raise refuse("plan", f"gives shares to {planned}; plan with the file's names")
        control = control_among(names, stated)
        if control is None:
            answers = (Answer(name, {"control": name}) for name in names)
            raise ask(
                "control", f"which variant is the plan's {quoted(self.variants[0])}?", *answers
            )
        return [names[control], *names[:control], *names[control + 1 :]]

    def _reached(self, facts: Facts) -> int:
        days = _days_in(facts) or _SLACK * facts.log.rewards.counts().sum() / self.per_day
        if days < self.days[0]:
            raise ask(
                "look",
                f"the plan's first look is after {self.days[0]:,} days, and the file has about "
                f"{days:,.0f}. Wait until then, unless this is one of its looks.",
                *(Answer(f"Day {day:,}", {"look": at}) for at, day in enumerate(self.days, 1)),
            )
        return sum(day <= days for day in self.days)


def _days_in(facts: Facts) -> int | None:
    """Return the test's length in days, or None unless its periods are daily or weekly dates."""
    try:
        names = facts.log.period.names if facts.log.period else ()
        steps = np.diff([datetime.date.fromisoformat(name).toordinal() for name in names])
    except ValueError:
        return None
    return int(steps.sum() + steps.min()) if len(steps) and steps.min() in (1, 7) else None
