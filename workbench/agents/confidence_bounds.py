"""Upper confidence bounds: agents that add to each estimate a bonus that shrinks with evidence."""

import math
from typing import Any

import numpy as np

from workbench.agents.base import SUTTON_BARTO, Group
from workbench.agents.mixins import AUTO, AssumesWidth, Estimating, Indexed, update_estimate
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback
from workbench.agents.symbols import rule
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Lanes, State, maximum, minimum, sqrt
from workbench.kernels.layout import Floats
from workbench.kernels.maths import log
from workbench.testbeds import Problem, Testbed

AUER = "Auer, Cesa-Bianchi and Fischer (2002)"


class Ucb(Indexed, Estimating):
    """The textbook's upper confidence bound, with a constant to tune."""

    kind = "ucb"
    title = "UCB"
    known_as = ("upper confidence bound", "optimism in the face of uncertainty")
    group = Group.BOUNDS
    rule_text = rule(
        r"A = \argmax_a \left[Q(a) + c\,\sqrt{\frac{\ln t}{N(a)}}\right]",
        c="the weight of the bonus for being unsure",
    )
    source = SUTTON_BARTO
    always_named = ("c",)
    arm_fields = ("q", "doubt")
    c: float = param(
        2.0, "Weight of the exploration bonus.", label="Confidence c", low=0, slider=Slider(0, 5)
    )

    @staticmethod
    def index(s: State, a: int, t: int) -> Lanes:
        return s.q[a] + s.c * sqrt(log(t)) * s.doubt[a]

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        update_estimate(s, got)
        s.doubt[got.arm] = 1.0 / sqrt(got.n)

    def bonus_text(self, m: Moment, arm: int) -> str:
        return f"{numeral(m.c)}·√(ln {numeral(m.t)} / {numeral(m.n[arm])})"


class Ucb1(Indexed, AssumesWidth):
    """Hoeffding's bound, with nothing to tune. A fixed p can abandon the best arm for ever."""

    kind = "ucb1"
    title = "UCB1"
    known_as = ("upper confidence bound", "Hoeffding")
    group = Group.BOUNDS
    rule_text = rule(
        r"A = \argmax_a \left[m(a) + W\,\sqrt{\frac{-\ln p}{2N(a)}}\right]",
        r"p = t^{-4}\text{ unless it is fixed}",
        p="the chance that the true mean lies above the bound",
    )
    source = AUER
    arm_fields = ("mean", "doubt")
    p: float | str = param(
        "auto",
        "Chance that the truth lies above the bound. By default it shrinks as t⁻⁴.",
        label="Escape chance p",
        words=AUTO,
        above=0,
        high=1,
        slider=Slider(1e-6, 1, log=True),
    )

    def values(self, problem: Problem) -> dict[str, Any]:
        if self.p == "auto":
            return super().values(problem) | {"p": 1.0, "power": 4}
        return super().values(problem) | {"power": 0}

    @staticmethod
    def index(s: State, a: int, t: int) -> Lanes:
        return s.mean[a] + s.width * sqrt(0.5 * (s.power * log(t) - log(s.p))) * s.doubt[a]

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.mean[got.arm] = got.mean
        s.doubt[got.arm] = 1.0 / sqrt(got.n)

    def predicted_regret(
        self, testbed: Testbed, problem: Problem, steps: Floats
    ) -> tuple[str, Floats] | None:
        """Return the bound of Auer, Cesa-Bianchi and Fischer's theorem 1, where it holds."""
        if self.p != "auto" or not problem.bounds or problem.kind == "tie-game":
            return None
        width = self.values(problem)["width"]
        if width < problem.bounds[1] - problem.bounds[0]:
            return None
        gaps = max(testbed.listed()) - np.array(testbed.listed())
        bound = 8 * width**2 * np.log(steps) * np.sum(1 / gaps[gaps > 0])
        return "upper bound", bound + (1 + math.pi**2 / 3) * gaps.sum()

    def bonus_text(self, m: Moment, arm: int) -> str:
        p = f"{numeral(m.t)}⁻⁴" if m.power else numeral(m.p)
        return f"{numeral(m.width)}·√(−ln {p} / (2·{numeral(m.n[arm])}))"


def update_variance(s: State, got: Feedback) -> None:
    """Update the arm's `mean` and `variance` by Welford's method, which is accurate far from 0."""
    surprise = maximum((got.reward - s.mean[got.arm]) * (got.reward - got.mean), 0.0)
    s.variance[got.arm] += (surprise - s.variance[got.arm]) / got.n
    s.mean[got.arm] = got.mean


class _VarianceAware(Indexed, AssumesWidth):
    group = Group.BOUNDS
    arm_fields = ("mean", "variance", "per_pull")

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        update_variance(s, got)
        s.per_pull[got.arm] = 1.0 / got.n


class Ucb1Tuned(_VarianceAware):
    """UCB1 with each arm's variance. It has no proof, and usually does much better."""

    kind = "ucb1-tuned"
    title = "UCB1-Tuned"
    rule_text = rule(
        r"A = \argmax_a \left[m + \sqrt{L\,v}\right]",
        r"v = \min\left(\frac{W^{2}}{4}, V + W^{2}\,\sqrt{2L}\right)",
        r"L = \frac{\ln t}{N(a)}",
        L="how little is known of the arm, for this late in the run",
        v="an upper bound on the arm's variance",
    )
    source = AUER

    @staticmethod
    def index(s: State, a: int, t: int) -> Lanes:
        level, square = log(t) * s.per_pull[a], s.width * s.width
        return s.mean[a] + sqrt(
            level * minimum(square / 4, s.variance[a] + square * sqrt(2 * level))
        )

    def bonus_text(self, m: Moment, arm: int) -> str:
        w = numeral(m.width)
        level = f"ln {numeral(m.t)} / {numeral(m.n[arm])}"
        return f"√(L·min({w}²/4, {numeral(m.variance[arm])} + {w}²·√(2L))), L = {level}"


class UcbV(_VarianceAware):
    """Bernstein's bound: narrow for arms with little noise, but cautious early on."""

    kind = "ucb-v"
    title = "UCB-V"
    known_as = ("empirical Bernstein",)
    rule_text = rule(
        r"A = \argmax_a \left[m + \sqrt{2V\,L} + 3W\,L\right]",
        r"L = \frac{\ln t}{N(a)}",
        L="how little is known of the arm, for this late in the run",
    )
    source = "Audibert, Munos and Szepesvári (2009)"

    @staticmethod
    def index(s: State, a: int, t: int) -> Lanes:
        level = log(t) * s.per_pull[a]
        return s.mean[a] + sqrt(2 * s.variance[a] * level) + 3 * s.width * level

    def bonus_text(self, m: Moment, arm: int) -> str:
        level = f"ln {numeral(m.t)} / {numeral(m.n[arm])}"
        return f"√(2·{numeral(m.variance[arm])}·L) + 3·{numeral(m.width)}·L, L = {level}"


class Moss(Indexed, AssumesWidth):
    """Has the best worst-case regret if the horizon is known, and is good with many arms."""

    kind = "moss"
    title = "MOSS"
    known_as = ("minimax optimal strategy",)
    group = Group.BOUNDS
    rule_text = rule(
        r"A = \argmax_a \left[m + W\,\sqrt{\frac{L}{N}}\right]",
        r"L = \max\left(0, \ln\left(\frac{T}{k\,N}\right)\right)",
        T="the number of steps in the run",
        L="how far the arm is from an even share of the pulls",
    )
    source = "Audibert and Bubeck (2009)"
    arm_fields = ("bound",)

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"horizon": problem.horizon}

    @staticmethod
    def index(s: State, a: int, t: int) -> Lanes:
        return s.bound[a]

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        level = maximum(0.0, log(s.horizon / (s.arms * got.n)))
        s.bound[got.arm] = got.mean + s.width * sqrt(level / got.n)

    def bonus_text(self, m: Moment, arm: int) -> str:
        n = numeral(m.n[arm])
        fair = f"{numeral(m.horizon)} / ({m.problem.arms}"
        return f"{numeral(m.width)}·√(max(0, ln({fair}·{n}))) / {n})"
