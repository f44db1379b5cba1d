"""What a compiled agent is written with. The built-in agents use the same names."""

from workbench.agents.base import Agent, Feedback
from workbench.agents.choosing import pick_by_chance, pick_largest, softmax
from workbench.agents.traits import Estimating, Indexed, update_estimate
from workbench.analysis.debugging import debug
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    State,
    any_lane,
    floor,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.maths import INF, exp, log
from workbench.kernels.samplers import beta
from workbench.kernels.streams import fork, normal, one_of, uniform

__all__ = [
    "INF",
    "Agent",
    "Bits",
    "Estimating",
    "Feedback",
    "Indexed",
    "Lanes",
    "State",
    "any_lane",
    "beta",
    "debug",
    "exp",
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
    "softmax",
    "sqrt",
    "uniform",
    "update_estimate",
    "where",
]
