"""The classes of a rule's values when it runs uncompiled. `values.pyi` has their types."""

import numpy as np


class Vector(np.ndarray):
    """An array with a value for each lane. As in compiled code, `x += 1` makes a new one."""

    __iadd__ = np.ndarray.__add__
    __isub__ = np.ndarray.__sub__
    __imul__ = np.ndarray.__mul__
    __itruediv__ = np.ndarray.__truediv__
    __iand__ = np.ndarray.__and__
    __ior__ = np.ndarray.__or__
    __ixor__ = np.ndarray.__xor__
    __ilshift__ = np.ndarray.__lshift__
    __irshift__ = np.ndarray.__rshift__


def vector(values, dtype=None):
    """Return the values as a `Vector`."""
    return np.asarray(values, dtype).view(Vector)


class Row:
    """A field with a value for each arm."""


class Numbers:
    """A list of constants that all runs share."""


class Field:
    """The type of a field or a parameter that a rule reads from `s`, for type checking."""


class State:
    """The object `s` that a rule reads and writes."""


Lanes = Mask = Bits = Vector
Real = Vector | float
