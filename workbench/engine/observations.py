"""Checks the context, features and available arms that a program passes to a `Learner`."""

from collections.abc import Set
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from workbench.agents import Agent
from workbench.base.declare import LARGEST, refuse, value_of
from workbench.base.declare.errors import quoted
from workbench.base.declare.origin import is_built_in
from workbench.base.declare.param import LONGEST_LIST, is_list
from workbench.engine.solo import Observation
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem

MOST_SEGMENTS = LONGEST_LIST


def checked_arm(key: str, arm: Any, arms: int) -> int:
    """Return `arm` if it is an integer from 0 to `arms` - 1, or raise `InputError` for `key`."""
    number: int = value_of(whole=True, low=0, high=arms - 1).checked(key, arm)
    return number


def observation(
    agent: Agent, problem: Problem, context: Any, features: Any, available: Any
) -> Observation:
    """Check a learner's arguments and return them as an `Observation`, without the unused ones."""
    if context is not None and features is not None and agent.traits.fits_regressions:
        raise refuse(
            "context",
            f"{agent.kind} cannot read it beside features, since all arms then share one "
            "regression; build it into each arm's features, as by multiplying the two",
        )
    seen = Observation(available=None if available is None else _offers(available, problem.arms))
    reads_context = context is not None and (agent.needs_context() or not is_built_in(type(agent)))
    if context is not None and (problem.segments or agent.has_copies()):
        seen = seen._replace(segment=_segment(context, problem.segments))
    elif context is not None and not isinstance(context, Integral):
        vector = _numbers("context", context, 1, "a list of numbers")
        seen = seen._replace(context=vector if reads_context else None)
    elif context is not None and reads_context:
        reason = "must be a list of numbers; for a segment's number, give the learner segments="
        raise refuse("context", reason)
    if features is not None:
        rows = _numbers("features", features, 2, "a row of numbers for each arm")
        if len(rows) != problem.arms:
            raise refuse("features", f"has {len(rows):,} rows for {problem.arms:,} arms")
        seen = seen._replace(arm_features=rows if agent.reads_arm_features() else None)
    return seen


def _numbers(key: str, given: Any, axes: int, expected: str) -> Floats:
    try:
        array = np.asarray(given)
    except ValueError:  # rows of different lengths
        array = np.empty(0)
    if array.dtype.kind not in "biuf" or array.ndim != axes or not array.size:
        raise refuse(key, f"must be {expected}, not {quoted(given)}")
    if not (np.abs(numbers := array.astype(np.float64)) <= LARGEST).all():
        raise refuse(key, f"must hold finite numbers within ±{LARGEST:g}")
    return numbers


def _segment(context: Any, segments: int) -> int:
    """Read a segment from its number or its one-hot vector. `segments` is 0 if it is not known."""
    if not is_list(context):
        return checked_arm("context", context, segments or MOST_SEGMENTS)
    vector = _numbers("context", context, 1, "a segment's number")
    is_one_hot = np.count_nonzero(vector) == 1 and vector.max() == 1
    if not is_one_hot or len(vector) > MOST_SEGMENTS or segments not in (0, len(vector)):
        raise refuse("context", "must be a segment's number from 0, or its one-hot vector")
    return int(vector.argmax())


def _offers(available: Any, arms: int) -> Floats:
    listed = sorted(available, key=str) if isinstance(available, Set) else available
    if hasattr(listed, "__array__"):  # such as a data frame's column
        listed = np.asarray(listed).tolist()
    if not is_list(listed) or not len(listed):
        raise refuse("available", f"must list at least one arm, not {quoted(available)}")
    offers = np.zeros(arms)
    for arm in listed:
        is_plain = type(arm) is int and 0 <= arm < arms
        number = arm if is_plain else checked_arm("available", arm, arms)
        if offers[number]:  # this also catches a row of 0s and 1s
            raise refuse("available", f"lists arm {number} twice; give the numbers of the arms")
        offers[number] = 1.0
    return offers


def problem_for(seen: Observation, problem: Problem, is_settled: bool) -> Problem:
    """Return `problem`, enlarged if the observation `seen` does not fit in it.

    Segments and lists of available arms can be added at any time. The lengths of the context and
    the features are fixed after the first choice or reward, which is what `is_settled` means.
    """
    changes: dict[str, Any] = {}
    lengths = {
        ("context", "features"): 0 if seen.context is None else len(seen.context),
        ("features", "arm_features"): 0 if seen.arm_features is None else len(seen.arm_features[0]),
    }
    if problem.segments and seen.segment is None:
        raise refuse("context", "is missing; give the segment's number, from 0")
    if seen.segment is not None:
        del lengths["context", "features"]
    if seen.segment is not None and seen.segment >= problem.segments:
        count = 2 ** max(seen.segment.bit_length(), 1)  # so that it seldom has to grow
        changes |= {"segments": count, "features": count, "is_one_hot": True}
    for (key, field), length in lengths.items():
        earlier = getattr(problem, field)
        if length != earlier and is_settled:
            now = f"has {length:,} numbers here" if length else "is missing"
            before = f"{earlier:,} numbers" if earlier else "none"
            raise refuse(key, f"{now}, but had {before} at the learner's first step")
        if length != earlier:
            changes[field] = length
    if seen.available is not None and not problem.has_offers and not seen.available.all():
        changes["has_offers"] = True
    return replace(problem, **changes) if changes else problem
