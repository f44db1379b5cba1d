"""The names for writing a compiled agent or testbed. The built-in ones use the same names.

A rule is a plain function that is written for one run. The compiler applies it to eight runs at
once, so each of its values (`Lanes`) holds eight numbers. Use `where` in place of `if`, and the
`exp`, `log` and `sqrt` from here in place of those of `math`. Random numbers are drawn from `luck`,
which is 64 random bits (`Bits`), and `fork` makes new luck for a further draw. `debug` runs the
same rules uncompiled, so that `print` and a debugger work.

docs/own-agents.md has examples.
"""

from workbench.agents.base import Agent
from workbench.agents.choosing import on_offer, pick_by_chance, pick_largest, softmax
from workbench.agents.mixins import Estimating, Indexed, update_estimate
from workbench.agents.rules import Feedback
from workbench.engine import learner as _learner  # noqa: F401  # it makes `Agent.learner` work
from workbench.kernels.beta import beta
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    State,
    any_lane,
    ceil,
    floor,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.maths import INF, erf, exp, log
from workbench.kernels.samplers import binomial, exponential, poisson, student_t
from workbench.kernels.streams import fork, normal, one_of, uniform
from workbench.results.debugging import debug
from workbench.testbeds.base import Testbed
from workbench.testbeds.family import Family

__all__ = [
    "INF",
    "Agent",
    "Bits",
    "Estimating",
    "Family",
    "Feedback",
    "Indexed",
    "Lanes",
    "State",
    "Testbed",
    "any_lane",
    "beta",
    "binomial",
    "ceil",
    "debug",
    "erf",
    "exp",
    "exponential",
    "floor",
    "fork",
    "lanes",
    "log",
    "maximum",
    "minimum",
    "normal",
    "on_offer",
    "one_of",
    "pick_by_chance",
    "pick_largest",
    "poisson",
    "softmax",
    "sqrt",
    "student_t",
    "uniform",
    "update_estimate",
    "where",
]
