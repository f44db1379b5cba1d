"""A parameter is declared once; validation, files, forms, `list` and the docs follow from it."""

from workbench.declare.errors import Fault, InputError, KeyPath, nearest, refuse
from workbench.declare.kinds import Kinds
from workbench.declare.param import LARGEST, Param, Slider, Sweep, param, short
from workbench.declare.spec import Spec

__all__ = [
    "LARGEST",
    "Fault",
    "InputError",
    "KeyPath",
    "Kinds",
    "Param",
    "Slider",
    "Spec",
    "Sweep",
    "nearest",
    "param",
    "refuse",
    "short",
]
