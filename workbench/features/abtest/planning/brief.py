"""What a test is planned for: the variants, the traffic, and how sure the answer must be."""

import functools
import math
import string
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from workbench.base.declare import Spec, param, refuse
from workbench.base.declare.errors import quoted
from workbench.base.declare.param import is_list
from workbench.base.declare.typed_numbers import advice, number, numbers
from workbench.base.numerals import percent
from workbench.data.checks.splits import ADAPTIVE, EVEN, SCHEDULED, planned_shares, split_text
from workbench.features.abtest.finished.facts import Facts
from workbench.features.abtest.finished.findings import Findings
from workbench.kernels.layout import Floats
from workbench.testbeds.data import Data
from workbench.testbeds.data_keys import LESS, MORE

MOST_VARIANTS = 10
_SHARES = ("rates", "alpha", "power", "weekend")  # may be written as "5%"
_LISTS = ("rates", "means", "sd")


def _list(help: str, **bounds: Any) -> tuple[float, ...] | None:
    declared: tuple[float, ...] | None = param(
        None, help, forms="list", unset="none", sweepable=False, **bounds
    )
    return declared


def _number(default: float, help: str, **bounds: Any) -> Any:
    return param(default, help, sweepable=False, **bounds)


class Brief(Spec):
    """What the user asks of a plan. The first variant is the control."""

    rates: tuple[float, ...] | None = _list("Each variant's conversion rate.")
    means: tuple[float, ...] | None = _list("In place of rates: each variant's mean amount.")
    sd: tuple[float, ...] | None = _list("Of a visitor's amount: one, or one each.", low=1e-9)
    names: tuple[str, ...] | None = param(None, "Of the variants.", forms="texts", unset="A, B…")
    better: str = param(MORE, "Whether more or less is better.", forms="", words=(MORE, LESS))
    split: str | None = param(
        None, "The variants' shares of the traffic.", forms="text", unset=EVEN
    )
    per_day: int = _number(500, "Visitors a day, over all variants.", whole=True, low=0, high=1e9)
    alpha: float = _number(0.05, "The allowed chance of a false win.")
    power: float = _number(0.8, "The wanted chance that the best variant beats the control.")
    delay: int = _number(0, "Days until a conversion is known.", whole=True, low=0, high=90)
    weekend: float = _number(0.0, "How much higher, or lower, results are at weekends.")

    @classmethod
    def typed(cls, given: Mapping[str, Any]) -> Self:
        """Build a brief from typed values, such as "4%,5%". A value of None means the default."""
        values = {key: value for key, value in cls.known_keys(given).items() if value is not None}
        for key, value in values.items():
            if key not in (*_SHARES, "names", "split") and "%" in str(value):
                raise refuse(key, f"{quoted(value)} is not a number; write one as 0.5 or 1500")
            if key == "names":
                values[key] = _parts(value)
            elif key in ("split", "better"):
                values[key] = split_text(value)
            elif key in _LISTS:
                fewest = 1 if key == "sd" else 2
                parts = numbers(value, fewest=fewest) if isinstance(value, str) else _parts(value)
                values[key] = [_read_number(key, part) for part in parts]
            else:
                values[key] = _read_number(key, value)
        return cls(**values)

    def check(self) -> None:
        self._check_variants()
        if self.split in (SCHEDULED, ADAPTIVE):
            raise refuse("split", "needs fixed shares for a plan, such as 90, 10")
        _ = self.shares
        if self.per_day == 0:
            raise refuse("per_day", "with no visitors, the test would never end")
        for key, low, high in (("alpha", 1e-4, 0.3), ("power", 0.5, 0.99), ("weekend", -0.9, 3)):
            if not low <= (value := getattr(self, key)) <= high:
                bounds = f"from {percent(low)} to {percent(high)}"
                raise refuse(key, f"must be {bounds}, not {percent(value)}")
        if self.rates and max(self.rates) * max(self.weekday_factors) > 1:
            raise refuse("weekend", "would lift a rate above 100%")

    def _check_variants(self) -> None:
        if (self.rates is None) == (self.means is None):
            raise refuse("rates", "give the variants' rates, or else their means with an sd")
        key = self.values_key
        count = len(self.values)
        if not 2 <= count <= MOST_VARIANTS:
            reason = f"a plan takes 2 to {MOST_VARIANTS} variants, the control first, not {count}"
            raise refuse(key, reason)
        for rate in self.rates or ():
            if not 0 < rate < 1:
                hint = f"; for a percentage, write {rate:g}%" if 1 <= rate < 100 else ""
                raise refuse(
                    key, f"a rate must be above 0% and below 100%, not {percent(rate)}{hint}"
                )
        if self.rates and self.sd:
            raise refuse("sd", "belongs to means; a rate has its own spread", sd=None)
        if self.means and len(self.sd or ()) not in (1, count):
            raise refuse(
                "sd", f"means need the spread of one visitor's amount: 1 or {count} values"
            )
        if self.names and len(set(filter(str.strip, self.names))) != len(self.names):
            raise refuse("names", "each variant needs a name of its own")
        if self.names and len(self.names) != count:
            raise refuse("names", f"names {len(self.names)} variants, but there are {count}")
        if not self.gap:
            reason = (
                "the control and the best other variant are equal, so no test can find a winner. "
                "Give the smallest difference that would matter to you"
            )
            raise refuse(key, reason)

    @property
    def values_key(self) -> str:
        return "rates" if self.rates else "means"

    @property
    def values(self) -> tuple[float, ...]:
        """Each variant's expected result per visitor: its conversion rate or its mean."""
        return self.rates or self.means or ()

    @property
    def variants(self) -> int:
        return len(self.values)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(string.ascii_uppercase[: self.variants])

    @functools.cached_property
    def shares(self) -> Floats:
        return planned_shares(self.split, self.labels, has_left_out=False)

    @property
    def sign(self) -> int:
        return -1 if self.better == LESS else 1

    @property
    def gains(self) -> Floats:
        """Each variant's rate or mean, negated if less is better."""
        return np.multiply(self.sign, self.values, dtype=np.float64)

    @property
    def best(self) -> int:
        return int(self.gains.argmax())

    @property
    def rival(self) -> int:
        """The best variant other than the control."""
        return 1 + int(self.gains[1:].argmax())

    @property
    def gap(self) -> float:
        """The absolute difference between the control and the best other variant."""
        return abs(self.values[self.rival] - self.values[0])

    def spreads(self, values: tuple[float, ...]) -> tuple[float, ...]:
        """Return each variant's standard deviation per visitor, given these rates or means."""
        if self.sd:
            return self.sd * (self.variants // len(self.sd))
        return tuple(math.sqrt(rate * (1 - rate)) for rate in values)

    @property
    def weekday_factors(self) -> tuple[float, ...]:
        """The multiplier of the rates or means on each weekday, from Monday. They average 1."""
        weekday = 7 / (7 + 2 * self.weekend)
        return (weekday,) * 5 + (weekday * (1 + self.weekend),) * 2


def _parts(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return list(value) if is_list(value) else [value]


def _read_number(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    found = number(value, whole=Brief.params()[key].whole)
    if isinstance(found, str):
        hint = advice(value) or "; write one as 0.5 or 1500"
        raise refuse(key, f"{quoted(value)} is not a number{hint}")
    return found


def variants_of(data: Data, better: str | None = None) -> dict[str, Any]:
    """Return `Brief` settings with a data file's variants and rates or means, control first."""
    data = data.replace(better=better) if better else data
    found = Findings(Facts.of(data))
    if found.flaw and found.flaw.answers:  # a mismatched split still gives usable rates
        found = Findings(Facts.of(data.replace(split=SCHEDULED)))
    if found.flaw:
        raise refuse("data", f"gives no fair rates to plan from. {found.flaw.reason}")
    lifts = found.lifts.value.copy()
    lifts[found.reference] = 0.0
    if np.isnan(lifts).any():
        name = quoted(found.labels[int(np.isnan(lifts).argmax())])
        reason = f"{name} never ran in the same period as the control"
        raise refuse("data", f"gives no fair rates to plan from, since {reason}")
    values = found.means.value
    if found.periods:  # means that differ by the lifts, at the level of the whole file
        values = np.average(values - lifts, weights=found.pulls) + lifts
    arms = sorted(range(len(lifts)), key=lambda arm: arm != found.reference)
    keys = {"names": [found.labels[arm] for arm in arms], "better": found.facts.better}
    if found.rewards.values == (0, 1):
        return keys | {"rates": values[arms].tolist()}
    whole = found.rewards.tally()[0]
    # The standard deviation is scaled so that a plain mean of this many units has the same standard
    # error as in the analysis.
    sd = np.sqrt(whole.variance * found.pulls / whole.count)
    return keys | {"means": values[arms].tolist(), "sd": sd[arms].tolist()}
