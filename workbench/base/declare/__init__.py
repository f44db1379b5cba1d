"""Declaring parameters, and refusing bad input.

A parameter is declared once, with `param` in a subclass of `Spec`. Its checks, its key in a file,
its field in a form and its entry in the reference all follow from that.
"""

from workbench.base.declare.errors import (
    Answer,
    Fault,
    InputError,
    KeyPath,
    Question,
    ask,
    nearest,
    refuse,
)
from workbench.base.declare.kinds import Kinds
from workbench.base.declare.param import LARGEST, Param, Slider, Sweep, option, param, value_of
from workbench.base.declare.spec import Spec

__all__ = [
    "LARGEST",
    "Answer",
    "Fault",
    "InputError",
    "KeyPath",
    "Kinds",
    "Param",
    "Question",
    "Slider",
    "Spec",
    "Sweep",
    "ask",
    "nearest",
    "option",
    "param",
    "refuse",
    "value_of",
]
