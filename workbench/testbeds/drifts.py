"""How the arms' true means move over time.

A drift's rule sets `s.means` for step t and says whether it changed them. It is given `place`,
the rule that laid the means out at the start, for drawing them again.
"""

import math
from typing import ClassVar

from workbench.base.declare import Kinds, Slider, Spec, param, refuse
from workbench.kernels.lanes import Bits, Lanes, Real, State, floor
from workbench.kernels.layout import Constants
from workbench.kernels.maths import INF, clip, sin_turns
from workbench.kernels.streams import fork, normal_pair
from workbench.testbeds.rules import Move, Place


class Drift(Spec):
    """A way in which the true means change over time, which makes the bandit non-stationary."""

    rule_text: ClassVar[str] = ""
    arm_fields: ClassVar[tuple[str, ...]] = ()

    def constants(self, drawn: bool) -> Constants:
        """Return the constants for the drift's rule. `drawn` says if the first means are random."""
        raise NotImplementedError

    @staticmethod
    def rule(place: Place) -> Move:
        """Return the testbed's `move`, given the rule that set the first means."""
        raise NotImplementedError

    def switches(self, horizon: int) -> range | tuple[int, ...]:
        """Return the steps after which the means jump."""
        return ()

    def later_means(self) -> tuple[tuple[float, ...], ...]:
        """Return the lists of means that the drift switches to, or () if it has none."""
        return ()

    def reach(self, horizon: int) -> float:
        """Return about how far a mean strays from its start in `horizon` steps."""
        return 0.0

    def stretches(self) -> tuple[float, ...]:
        """Return every factor by which the drift multiplies the means during a run."""
        return (1.0,)


def reflected(x: Lanes, low: Real, high: Real) -> Lanes:
    """Return `x` reflected back into the range from `low` to `high`, as at a wall."""
    if high < INF:
        laps = abs(x - low) / (2.0 * (high - low))
        return low + 2.0 * (high - low) * abs(laps - floor(laps + 0.5))
    return low + abs(x - low) if low > -INF else x


class RandomWalk(Drift):
    kind = "random-walk"
    title = "Random walk"
    rule_text = "After each step every mean takes a normal step, reflected at the family's bounds."
    sd: float = param(
        0.01, "Standard deviation of a step.", low=0, high=1e6, slider=Slider(1e-4, 1, log=True)
    )

    def constants(self, drawn: bool) -> Constants:
        return {"stride": self.sd}

    @staticmethod
    def rule(place: Place) -> Move:
        def move(s: State, t: int, luck: Bits) -> bool:
            if t == 1:
                return False
            for a in range(0, s.arms, 2):
                first, second = normal_pair(fork(luck, a))
                s.means[a] = reflected(s.means[a] + s.stride * first, s.lowest, s.highest)
                if a + 1 < s.arms:
                    moved = s.means[a + 1] + s.stride * second
                    s.means[a + 1] = reflected(moved, s.lowest, s.highest)
            return True

        return move

    def reach(self, horizon: int) -> float:
        return 2 * self.sd * math.sqrt(horizon)


def switch_number(s: State, after: int) -> int:
    """Return the number, from 1, of the switch right after step `after`, or 0 if there is none."""
    if s.every > 0:
        return after // int(s.every) if after % int(s.every) == 0 else 0
    low, high = 0, len(s.at) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if s.at[middle] < after else (low, middle)
    return low + 1 if s.at[low] == after else 0


class Switch(Drift):
    kind = "switch"
    title = "Abrupt switch"
    rule_text = (
        "After the given steps the means become the next row of the drift's own list; without one "
        "they are drawn again or, if listed, each moves on to the next arm."
    )
    at: tuple[int, ...] | None = param(  # type: ignore[assignment]  # the file's key hides Spec.at
        None,
        "Steps after which the means switch.",
        forms="list",
        whole=True,
        low=1,
        unset="not used",
        instead_of="every",
    )
    every: int | None = param(
        None,
        "Switch after every so many steps.",
        whole=True,
        low=1,
        unset="not used",
        instead_of="at",
    )
    means: tuple[tuple[float, ...], ...] | None = param(
        None,
        "The means to switch to, one row a switch, used in a cycle.",
        forms="rows",
        unset="automatic",
    )

    def check(self) -> None:
        if self.at is None and self.every is None:
            raise refuse("every", 'a switch needs "at" or "every"', every=500)
        if self.at is not None and self.every is not None:
            raise refuse("every", 'give "at" or "every", not both', every=None)

    def constants(self, drawn: bool) -> Constants:
        return {
            "every": self.every or 0,
            "at": sorted(set(self.at or ())),
            "rows": [mean for row in self.means or () for mean in row],
            "redraw": drawn,
        }

    @staticmethod
    def rule(place: Place) -> Move:
        def move(s: State, t: int, luck: Bits) -> bool:
            number = switch_number(s, t - 1)
            if number == 0:
                return False
            if len(s.rows) > 0:
                row = (number - 1) * s.arms % len(s.rows)
                for a in range(s.arms):
                    s.means[a] = s.rows[row + a]
            elif s.redraw:
                place(s, luck)
            else:
                carried = s.means[s.arms - 1]
                for a in range(s.arms):
                    carried, s.means[a] = s.means[a], carried
            return True

        return move

    def later_means(self) -> tuple[tuple[float, ...], ...]:
        return self.means or ()

    def switches(self, horizon: int) -> range | tuple[int, ...]:
        if self.every:
            return range(self.every, horizon, self.every)
        return tuple(sorted({step for step in self.at or () if step < horizon}))


class Sine(Drift):
    kind = "sine"
    title = "Sine wave"
    rule_text = (
        "Arm a, from 0, has its mean + amplitude·sin(2π(t/period + a/k)), within the bounds."
    )
    arm_fields = ("centre",)
    amplitude: float = param(0.2, "How far a mean swings either way.", low=0, slider=Slider(0, 1))
    period: float = param(
        500.0, "Steps in one full swing.", low=1e-3, slider=Slider(10, 10_000, log=True)
    )

    def constants(self, drawn: bool) -> Constants:
        return {"amplitude": self.amplitude, "period": self.period}

    @staticmethod
    def rule(place: Place) -> Move:
        def move(s: State, t: int, luck: Bits) -> bool:
            for a in range(s.arms):
                if t == 1:
                    s.centre[a] = s.means[a]
                swing = s.amplitude * sin_turns(t / s.period + a / s.arms)
                s.means[a] = clip(s.centre[a] + swing, s.lowest, s.highest)
            return True

        return move

    def reach(self, horizon: int) -> float:
        return self.amplitude


class Cycle(Drift):
    kind = "cycle"
    title = "Cycle"
    rule_text = "All means are multiplied by each factor in turn, within the bounds: weekdays."
    arm_fields = ("centre",)
    factors: tuple[float, ...] = param(
        (1.1, 1.1, 1.1, 1.1, 1.1, 0.75, 0.75),
        "What all the means are multiplied by, one after another.",
        forms="list",
        low=0,
        high=1e6,
    )
    every: int = param(
        100,
        "Steps that each factor lasts.",
        whole=True,
        low=1,
        slider=Slider(1, 10_000, log=True),
    )

    def constants(self, drawn: bool) -> Constants:
        return {"factors": self.factors, "every": self.every}

    @staticmethod
    def rule(place: Place) -> Move:
        def move(s: State, t: int, luck: Bits) -> bool:
            if (t - 1) % int(s.every) != 0:
                return False
            factor = s.factors[(t - 1) // int(s.every) % len(s.factors)]
            for a in range(s.arms):
                if t == 1:
                    s.centre[a] = s.means[a]
                s.means[a] = clip(s.centre[a] * factor, s.lowest, s.highest)
            return True

        return move

    def stretches(self) -> tuple[float, ...]:
        return self.factors


DRIFTS: Kinds[Drift] = Kinds(Drift, "drift", RandomWalk, Switch, Sine, Cycle)


class OwnMotion(Drift):
    """A marker for means that the testbed's own `move` changes, and not a built-in drift."""

    def constants(self, drawn: bool) -> Constants:
        return {}
