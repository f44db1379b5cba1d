"""A user's methods `context`, `available` and `features`, which tell agents about each step.

No base class has these names, so a parameter or a helper that is called so keeps its meaning.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from numbers import Integral
from types import FunctionType
from typing import Any, NamedTuple

from workbench.base.declare import InputError
from workbench.base.declare.errors import quoted
from workbench.base.declare.param import is_list
from workbench.data.model.context import MOST_FEATURES, MOST_SEGMENTS
from workbench.kernels.lanes import Bits, Row, State, floor, lanes
from workbench.kernels.memory import extras
from workbench.kernels.streams import fork
from workbench.testbeds.problem import Feature, numbered_features
from workbench.testbeds.rules import Move, TestbedRules, enter_segment

# The arguments of each method, in the order of the calls.
IN_PYTHON = dict.fromkeys(("context", "available", "features"), ("self", "t", "rng"))
COMPILED = {
    "context": ("s", "t", "luck"),
    "available": ("s", "a", "t", "luck"),
    "features": ("s", "t", "luck"),
}
_SPELLINGS = {"step": "t", "arm": "a"}
Signatures = Mapping[str, tuple[str, ...]]
# The numbers of these random streams are negative, because `move` uses those from 0 up.
_CONTEXT_LUCK, _OFFER_LUCK, _FEATURE_LUCK = -1, -2, -3


class Shown(NamedTuple):
    """Describes what a user's testbed tells agents: its context, segments and arm features."""

    context: tuple[Feature, ...] = ()
    segments: tuple[str, ...] = ()
    arm_features: int = 0


def _functions(kind: type, usual: Signatures) -> dict[str, FunctionType]:
    found = {name: getattr(kind, name, None) for name in usual}
    return {name: one for name, one in found.items() if isinstance(one, FunctionType)}


def _takes(function: FunctionType, usual: tuple[str, ...]) -> bool:
    """Tell whether a function's arguments have the names in `usual`, or start with "_"."""
    names = [_SPELLINGS.get(name, name) for name in inspect.signature(function).parameters]
    pairs = zip(names, usual, strict=False)
    return len(names) == len(usual) and all(one == other or one[0] == "_" for one, other in pairs)


def methods_of(kind: type, usual: Signatures) -> dict[str, FunctionType]:
    """Return a class's `context`, `available` and `features`, if their arguments are `usual`."""
    return {name: one for name, one in _functions(kind, usual).items() if _takes(one, usual[name])}


def uncalled(kind: type, usual: Signatures) -> list[str]:
    """Return a warning for each `context`, `available` or `features` with the wrong arguments."""
    return [
        f"The agents are not told what {kind.__name__}.{name} returns. If they should be, write "
        f"def {name}({', '.join(usual[name])})."
        for name, function in _functions(kind, usual).items()
        if not _takes(function, usual[name])
    ]


def shown_segments(owner: object) -> Shown | None:
    """Describe the one-hot context for `owner.segments`, or return None if that is not set."""
    given = getattr(owner, "segments", None)
    if given is None:
        return None
    count = len(given) if is_list(given) else given
    if isinstance(count, Integral) and 0 < int(count) <= MOST_SEGMENTS:
        names = tuple(map(str, given if is_list(given) else range(1, given + 1)))
        if len(set(names)) == count:
            return Shown(tuple(Feature(name, 0.0, 1.0) for name in names), names)
    raise InputError(
        f"{type(owner).__name__}.segments must be their number, from 1 to {MOST_SEGMENTS:,}, or a "
        f"list of different names, not {quoted(given)}"
    )


def _size(testbed: object, name: str, method: str) -> int:
    size = getattr(testbed, name, None)
    if isinstance(size, Integral) and 0 < int(size) <= MOST_FEATURES:
        return int(size)
    raise InputError(
        f"{type(testbed).__name__} has a rule {method}, so set its {name} to how many numbers that "
        f"gives, from 1 to {MOST_FEATURES:,}" + (", or set segments" if method == "context" else "")
    )


def shown_by_rules(testbed: object) -> Shown:
    """Describe a compiled testbed's context and arm features, from the sizes that it declares."""
    methods = methods_of(type(testbed), COMPILED)
    shown = Shown()
    if "context" in methods:
        shown = shown_segments(testbed) or Shown(
            numbered_features(_size(testbed, "context_size", "context"))
        )
    if "features" in methods:
        shown = shown._replace(arm_features=_size(testbed, "feature_size", "features"))
    return shown


def offers_as_they_are(s: State, offers: Row, t: int, luck: Bits) -> None:
    """Do nothing. This is the `available` rule when the available arms were set before `move`."""


def _spoil_mean_unless_finite(s: State, values: Row) -> None:
    """Make a mean NaN if a value is not finite, so that the check of the means finds it."""
    for j in range(len(values)):
        s.means[0] += values[j] - values[j]


@functools.cache
def _context_first(context: Callable[..., Any], move: Move) -> Move:
    def show_context(s: State, t: int, luck: Bits) -> bool:
        context(s, t, fork(luck, _CONTEXT_LUCK))
        move(s, t, luck)
        _spoil_mean_unless_finite(s, s.context)
        return True

    return show_context


@functools.cache
def _segment_first(context: Callable[..., Any], move: Move) -> Move:
    def show_segment(s: State, t: int, luck: Bits) -> bool:
        enter_segment(s, floor(lanes(context(s, t, fork(luck, _CONTEXT_LUCK)))))
        move(s, t, luck)
        return True

    return show_segment


@functools.cache
def _offers_first(available: Callable[..., Any], move: Move) -> Move:
    def show_offers(s: State, t: int, luck: Bits) -> bool:
        for a in range(s.arms):
            given = lanes(available(s, a, t, fork(fork(luck, _OFFER_LUCK), a)))
            extras(s).available[a] = lanes(given > 0.0)
        move(s, t, luck)
        return True

    return show_offers


@functools.cache
def _features_first(features: Callable[..., Any], move: Move) -> Move:
    def show_features(s: State, t: int, luck: Bits) -> bool:
        features(s, t, fork(luck, _FEATURE_LUCK))
        move(s, t, luck)
        for a in range(s.arms):
            _spoil_mean_unless_finite(s, s.arm_features[a])
        return True

    return show_features


def with_own_rules(testbed: object, rules: TestbedRules) -> TestbedRules:
    """Return `rules` with a `move` that first calls `context`, `available` and `features`."""
    methods = methods_of(type(testbed), COMPILED)
    move = rules.move
    if "features" in methods:
        move = _features_first(methods["features"], move)
    if "available" in methods:
        move = _offers_first(methods["available"], move)
        rules = rules._replace(available=offers_as_they_are)
    if "context" in methods:
        first = _segment_first if shown_segments(testbed) else _context_first
        move = first(methods["context"], move)
    return rules._replace(move=move)
