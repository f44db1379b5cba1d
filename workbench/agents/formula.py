"""An agent that pulls the arm with the largest value of a formula that the user types."""

import functools
import keyword
import re
from collections.abc import Callable
from typing import Any

from workbench.agents.base import Agent, Group
from workbench.agents.choosing import pick_untried_or_winner, race_of
from workbench.agents.confidence_bounds import update_variance
from workbench.agents.expression import FUNCTIONS, RESERVED, VARIABLES, Expression, rule_from
from workbench.agents.mixins import Estimating, Optimistic, update_estimate
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback, Rules
from workbench.agents.symbols import rule
from workbench.base.declare import Slider, Sweep, param, refuse
from workbench.base.declare.errors import inside, quoted
from workbench.base.numerals import numeral, operand, short
from workbench.kernels.lanes import Bits, Lanes, State, sqrt
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem


@functools.cache
def _rules(index: Callable[..., Lanes], uses_variance: bool) -> Rules:
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        for a in range(s.arms):
            s.score[a] = index(s, a, t, luck)
        return pick_untried_or_winner(s, race_of(s.score), luck)

    def learn(s: State, got: Feedback) -> None:
        update_estimate(s, got)
        s.doubt[got.arm] = 1.0 / sqrt(got.n)
        if uses_variance:
            update_variance(s, got)

    return Rules(Agent.start, choose, learn)


class Formula(Optimistic, Estimating):
    """Type an index of your own; it is compiled, and runs nearly as fast as the built-in agents."""

    kind = "formula"
    title = "Formula"
    group = Group.OWN
    rule_text = rule(r"A = \argmax_a \text{index}(a)", r"\text{untried arms first}")
    arm_fields = ("q", "doubt", "mean", "variance")
    index: str = param(
        "q + c * sqrt(log(t) / n)",
        f"Arithmetic (+ − * / **) and comparisons on {', '.join(VARIABLES)} and the constants, "
        f"with {', '.join(FUNCTIONS)}.",
        forms="text",
    )
    constants: dict[str, float] = param(
        {"c": 2.0}, "Named numbers for the index.", forms="table", slider=Slider(0, 5)
    )

    def expression(self) -> Expression:
        """Return the parsed index. Raise if it is not valid."""
        with inside("index"):
            return Expression(self.index, tuple(self.constants))

    def check(self) -> None:
        super().check()
        for name in self.constants:
            taken = name in RESERVED or keyword.iskeyword(name)
            if taken or not name.isidentifier():
                raise refuse("constants", f"{quoted(name)} cannot name a constant")
        self.expression()

    def rules(self, problem: Problem) -> Rules:
        expression = self.expression()
        rules = _rules(rule_from(expression.code), "variance" in expression.used)
        return rules._replace(start=super().rules(problem).start)

    def values(self, problem: Problem) -> dict[str, Any]:
        horizon = problem.horizon if "horizon" in self.expression().used else 0
        return super().values(problem) | {
            "constants": [*self.constants.values()],
            "horizon": horizon,
        }

    def default_name(self) -> str:
        if any(len(path) == 1 and path[0] in ("index", "constants") for path in self.sweeps()):
            return self.title
        words = set(re.findall(r"\w+", self.index))
        used = [
            f"{name} = {short(value)}"
            for name, value in self.constants.items()
            if name in words and not isinstance(value, Sweep)
        ]
        rest = self.replace(index=self.default("index"), constants=self.default("constants"))
        others = Agent.default_name(rest).removeprefix(self.title)
        return ", ".join([self.index.strip(), *used]) + others

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        return self.estimates(m), super().intervals(m)[1]

    def interval_name(self) -> str:
        return "estimate up to the formula's index"

    def chances(self, m: Moment) -> Floats | None:
        return None if self.expression().is_random else super().chances(m)

    def working(self, m: Moment, arm: int) -> str:
        known = {
            "q": m.q[arm],
            "n": m.n[arm],
            "variance": m.variance[arm],
            "t": m.t,
            "total": m.total[arm],
            "k": m.problem.arms,
            "horizon": m.horizon,
            **self.constants,
        }
        filled = re.sub(
            r"\w+\b(?!\s*\()", lambda w: operand(known[w[0]]) if w[0] in known else w[0], self.index
        )
        return f"{filled}\n= {numeral(m.score[arm])}"
