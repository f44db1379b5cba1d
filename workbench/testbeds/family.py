"""Testbeds whose arms differ in their mean, which is listed or drawn, and may drift."""

import math

from workbench.base.declare import Fault, InputError, param, refuse
from workbench.base.numerals import short
from workbench.data.observed import MOST_ARMS
from workbench.testbeds.base import Testbed
from workbench.testbeds.draws import MEANS, Draw, Spaced, UniformDraw
from workbench.testbeds.drifts import DRIFTS, Drift
from workbench.testbeds.offers import Offering

DEFAULT_ARMS = 10


def drift_param() -> Drift | None:
    """Declare a testbed's `drift` parameter."""
    declared: Drift | None = param(
        None,
        "How the true means move over time.",
        forms="",
        kinds=DRIFTS,
        unset="none",
        advanced=True,
    )
    return declared


def means_param(default: Draw) -> tuple[float, ...] | Draw:
    """Declare a testbed's `means` parameter, with its `default`."""
    declared: Draw = param(
        default,
        "The arms' true means: a list, evenly spaced, or drawn afresh for each run.",
        forms="list",
        kinds=MEANS,
    )
    return declared


def count_param(help: str, most: int) -> int | None:
    """Declare a parameter for a number of arms or features. If unset, it is inferred."""
    declared: int | None = param(None, help, whole=True, low=1, high=most, unset="automatic")
    return declared


def names_param(help: str) -> tuple[str, ...] | None:
    """Declare a parameter that lists names, such as those of the arms."""
    declared: tuple[str, ...] | None = param(
        None, help, forms="texts", unset="1, 2, 3…", advanced=True
    )
    return declared


def check_names(key: str, names: tuple[str, ...] | None, count: int, noun: str) -> None:
    """Raise `InputError` for `key` if `names` is given but is not `count` different names.

    `noun` is a plural for the message, such as "arms".
    """
    if names and len(names) != count:
        raise refuse(key, f"names {len(names)} {noun}, but there are {count}")
    if names and len(set(names)) < count:
        raise refuse(key, f"two {noun} have the same name")


class Family(Offering):
    """A testbed whose arms differ in their mean. It has `means`, `arms`, `drift` and `labels`."""

    means: tuple[float, ...] | Draw = means_param(UniformDraw())
    arms: int | None = count_param(
        f"How many arms there are: one per listed mean, or else {DEFAULT_ARMS}.", MOST_ARMS
    )
    drift: Drift | None = drift_param()
    labels: tuple[str, ...] | None = names_param("Names of the arms.")

    def first_means(self) -> tuple[float, ...] | Draw:
        return self.means.among(self.arm_count()) if isinstance(self.means, Spaced) else self.means

    def motion(self) -> Drift | None:
        return self.drift or super().motion()

    def arm_count(self) -> int:
        return len(self.means) if isinstance(self.means, tuple) else self.arms or DEFAULT_ARMS

    def arm_names(self) -> tuple[str, ...]:
        return self.labels or super().arm_names()

    def check(self) -> None:
        arms = self.arm_count()
        if self.arms not in (None, arms):
            raise refuse("arms", f"is {self.arms}, but {arms} means are listed", arms=None)
        if self.drift and self.move is not Testbed.move:
            raise refuse("drift", f"{self.kind} moves its means itself", drift=None)
        check_names("labels", self.labels, arms, "arms")
        reach = self.means.support() if isinstance(self.means, Draw) else self.means
        _check_means(self, ("means",), reach)
        check_switch_rows(self)


def _check_means(testbed: Testbed, path: tuple[str, ...], means: tuple[float, ...]) -> None:
    """Raise `InputError` for the parameter at `path` if a mean is outside the allowed range."""
    low, high = testbed.allowed_means()
    if stray := [mean for mean in means if not low <= mean <= high]:
        allowed = f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
        found = short(stray[0]) if math.isfinite(stray[0]) else "any number"
        verb = "can be" if path == ("means",) and not testbed.listed() else "is"
        reason = f"{testbed.kind} means must be {allowed}, but one {verb} {found}"
        raise InputError(Fault(path, reason))


def check_switch_rows(testbed: Testbed) -> None:
    """Raise `InputError` if the drift lists means of the wrong number, or out of range."""
    drift = testbed.motion()
    if drift is None:
        return
    for row in drift.later_means():
        if len(row) != testbed.arm_count():
            reason = f"each row needs {testbed.arm_count()} means, but one has {len(row)}"
            raise InputError(Fault(("drift", "means"), reason))
        _check_means(testbed, ("drift", "means"), row)
