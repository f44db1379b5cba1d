"""Arms that are not always available: they join late, leave early, or are missing at random."""

import math
from typing import Any

import numpy as np

from workbench.base.declare import Slider, param, refuse
from workbench.kernels.lanes import Bits, Row, State, any_lane, lanes, where
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.streams import fork, uniform
from workbench.testbeds.base import Testbed
from workbench.testbeds.rules import TestbedRules

_KEYS = ("joins", "leaves", "awake")


def _exists(s: State, a: int, t: int) -> bool:
    return bool(s.first_steps[a] <= t) and bool(t <= s.last_steps[a])


def _come_and_go(s: State, offers: Row, t: int, luck: Bits) -> None:
    count = lanes(0.0)
    for a in range(s.arms):
        chance = s.awake_chances[a] if _exists(s, a, t) else 0.0
        offers[a] = lanes(uniform(fork(luck, a)) < chance)
        count += offers[a]
    if any_lane(count == 0.0):
        for a in range(s.arms):
            offers[a] = where(count == 0.0, 1.0 if _exists(s, a, t) else 0.0, offers[a])


def _steps_param(help: str, low: int, unset: str) -> Any:
    return param(
        None, help, forms="list", whole=True, low=low, unset=unset, advanced=True, gives_way=True
    )


class Offering(Testbed):
    """A testbed with the parameters `joins`, `leaves` and `awake`, which make arms unavailable."""

    joins: tuple[int, ...] | None = _steps_param(
        "For each arm, the first step at which it exists.", 1, "all from the start"
    )
    leaves: tuple[int, ...] | None = _steps_param(
        "For each arm, the last step at which it exists, or 0 if it never leaves.", 0, "never"
    )
    awake: float | tuple[float, ...] | None = param(
        None,
        "The chance that an arm is on offer at a step: one number, or one per arm. If no arm is, "
        "all that exist are.",
        forms="number list",
        low=0,
        high=1,
        slider=Slider(0, 1),
        unset="always",
        advanced=True,
        gives_way=True,
    )

    def given_offer_keys(self) -> dict[str, Any]:
        """Return the values of `joins`, `leaves` and `awake` that are set, by name.

        A user's own parameter with one of these names is left out.
        """
        keys = (key for key in _KEYS if key in self.params() and self.params()[key].gives_way)
        return {key: getattr(self, key) for key in keys if getattr(self, key) is not None}

    def _per_arm(self, key: str, default: float) -> Floats:
        given = self.given_offer_keys().get(key, default)
        return np.broadcast_to(np.asarray(given, float), self.arm_count())

    def _lives(self) -> tuple[Floats, Floats]:
        """Return the first and the last step at which each arm exists. The last may be infinite."""
        leaves = self._per_arm("leaves", 0)
        return self._per_arm("joins", 1), np.where(leaves > 0, leaves, math.inf)

    def arms_come_and_go(self) -> bool:
        """Tell whether `joins`, `leaves` or `awake` ever makes an arm unavailable."""
        if not self.given_offer_keys():
            return False
        first, last = self._lives()
        return bool(first.max() > 1 or last.min() < math.inf or self._per_arm("awake", 1).min() < 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.given_offer_keys() and not self.sweeps():  # after `check`, which settles the arms
            self._check_offers()

    def _check_offers(self) -> None:
        arms = self.arm_count()
        for key, given in self.given_offer_keys().items():
            if "available" in self.own_rules():
                raise refuse(key, f"{self.kind} decides the offers itself", **{key: None})
            if isinstance(given, tuple) and len(given) != arms:
                raise refuse(key, f"has {len(given)} values for {arms} arms", **{key: None})
        for arm, (first, last) in enumerate(zip(*self._lives(), strict=True), 1):
            if last < first:
                reason = f"arm {arm} would leave after step {last:,.0f}, but joins at {first:,.0f}"
                raise refuse("leaves", reason)

    def check_horizon(self, steps: int) -> None:
        super().check_horizon(steps)
        if not self.arms_come_and_go():
            return
        covered = 0.0  # some arm exists at every step up to this one
        for first, last in sorted(zip(*self._lives(), strict=True)):
            if first <= covered + 1:
                covered = max(covered, last)
        if covered < steps:
            reason = f"no arm exists at step {covered + 1:,.0f}, but one must at every step"
            raise refuse("leaves" if covered else "joins", reason)

    def changes_of_arms(self) -> list[int]:
        first, last = self._lives()
        return sorted({int(step) for step in (*(first - 1), *last) if 0 < step < math.inf})

    def with_offers(self, rules: TestbedRules) -> TestbedRules:
        return rules._replace(available=_come_and_go) if self.arms_come_and_go() else rules

    def offer_values(self) -> Constants:
        if not self.arms_come_and_go():
            return {}
        first, last = self._lives()
        return {
            "first_steps": first,
            "last_steps": last,
            "awake_chances": self._per_arm("awake", 1),
        }
