"""Writes the note that appears under a field."""

from typing import Any

from workbench.agents.schedules import STEP_SIZES, convergence, is_formula
from workbench.base.declare import InputError, Param
from workbench.base.numerals import short
from workbench.gui.forms.typed import SWEEP, is_sweep


def summary(value: Any) -> str:
    """Return the count and range of a list of numbers, or "" for any other value."""
    values = value[SWEEP] if is_sweep(value) else value
    if not isinstance(values, list) or not all(type(one) in (int, float) for one in values):
        return ""
    return f"{len(values):,} values, from {short(min(values))} to {short(max(values))}."


def about_schedule(declared: Param, value: Any) -> str:
    """Return a note to show under a parameter's field, or "" if there is none.

    The note says what the variable in a formula means, or whether a step size converges.
    """
    is_step_size = declared.kinds is STEP_SIZES
    try:
        if declared.takes_formula and is_formula(declared.parse(value)):
            meaning = "n counts the arm's rewards" if is_step_size else "t is the step"
            return f"A schedule: {meaning}."
        return convergence(declared.parse(value)) if is_step_size else ""
    except (InputError, TypeError):  # invalid, or swept
        return ""
