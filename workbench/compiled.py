"""What a compiled agent or testbed is written with. The built-in ones use the same names."""

from workbench.agents.base import Agent
from workbench.agents.choosing import pick_by_chance, pick_largest, softmax
from workbench.agents.rules import Feedback
from workbench.agents.traits import Estimating, Indexed, update_estimate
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
