"""Detects a user's rule that makes two random draws from the same random bits (`luck`).

Such draws are not independent, and nothing in the results would show it. Machine code cannot be
watched, so the rules take a few trial steps as plain Python, on a state of their own.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from types import FrameType
from typing import Any

import numpy as np

from workbench.agents.rules import Feedback, Rules
from workbench.base.declare import InputError
from workbench.engine.addresses import observation_vectors
from workbench.kernels.beta import beta
from workbench.kernels.lanes import WIDTH, Bits, bits, lanes
from workbench.kernels.layout import Floats, Layout
from workbench.kernels.reach import PACKAGE
from workbench.kernels.samplers import binomial, exponential, poisson, student_t
from workbench.kernels.streams import fork, normal, one_of, uniform
from workbench.kernels.uncompiled import ArrayState
from workbench.testbeds import Problem
from workbench.testbeds.rules import TestbedRules

_SAMPLERS = {
    sampler.__code__
    for sampler in (uniform, one_of, normal, beta, binomial, exponential, poisson, student_t)
}
_STEPS = (1, 2, 10**9)  # a rule may have a first phase, and a later one
_MOST_EVENTS = 20_000  # calls and lines that one rule is followed for, since it may never end

Trial = Callable[[], object]


class _FollowedEnoughError(Exception):
    pass


def _is_users(frame: FrameType | None) -> bool:
    return frame is not None and not frame.f_code.co_filename.startswith(PACKAGE)


class _Follower:
    """A `sys.settrace` function that records which random bits each draw in a rule uses."""

    def __init__(self) -> None:
        self.mistake = ""
        self._events = 0
        self._spent: dict[tuple[FrameType, int], str] = {}

    def __call__(self, frame: FrameType, event: str, argument: object) -> "_Follower | None":
        self._events += 1
        if self.mistake or self._events > _MOST_EVENTS:
            raise _FollowedEnoughError
        if frame.f_code in _SAMPLERS and frame.f_back and _is_users(frame.f_back):
            self._note(frame.f_code.co_name, int(np.ravel(frame.f_locals["luck"])[0]), frame.f_back)
        return self if _is_users(frame) else None

    def _note(self, sampler: str, luck: int, caller: FrameType) -> None:
        rule = caller  # the outermost call; each segment's copy may use the same luck
        while rule.f_back and _is_users(rule.f_back):
            rule = rule.f_back
        if earlier := self._spent.get((rule, luck)):
            self.mistake = (
                f"{caller.f_code.co_filename}, line {caller.f_lineno}: {sampler} draws from the "
                f"same luck as {earlier} did, so the two draws are not independent. Give each draw "
                "its own luck, with fork(luck, 0), fork(luck, 1) and so on"
            )
        self._spent[rule, luck] = f"{sampler} on line {caller.f_lineno}"


def _luck(step: int) -> Bits:
    return fork(bits(np.arange(float(WIDTH))), step)  # type: ignore[arg-type]


def _agent_trials(s: Any, rules: Rules) -> Iterator[Trial]:
    yield functools.partial(rules.start, s, _luck(0))
    for t in _STEPS:
        yield functools.partial(rules.choose, s, t, _luck(t))
        s.n.values += t
        zero, one = lanes(0.0), lanes(1.0)
        got = Feedback(zero, one, lanes(t), one, zero, t, _luck(t), zero, one)
        yield functools.partial(rules.learn, s, got)


def _testbed_trials(s: Any, rules: TestbedRules) -> Iterator[Trial]:
    yield functools.partial(rules.start, s, _luck(0))
    for t in _STEPS:
        yield functools.partial(rules.move, s, t, _luck(t))
        if rules.has_offers:
            yield functools.partial(rules.available, s, s._extras().available, t, _luck(t))
        yield functools.partial(rules.pay, s, lanes(0.0), s.means[0], t, _luck(t))


def _first_mistake(trials: Iterator[Trial]) -> str:
    for trial in trials:
        follower = _Follower()
        # Any other fault of the rule is left to the real run, which says where it happened.
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            sys.settrace(follower)
            trial()
        sys.settrace(None)
        if follower.mistake:
            return follower.mistake
    return ""


def check_luck(
    name: str,
    rules: Rules | TestbedRules,
    layout: Layout,
    constants: Floats,
    vectors: int,
    problem: Problem,
) -> None:
    """Raise `InputError` if one call of a rule uses the same random bits for two draws.

    The message gives `name`, which is the agent's or the testbed's, and the line of code. `vectors`
    is the size of its state.
    """
    arms, features = problem.arms, problem.features
    sizes = vectors, arms, observation_vectors(problem)
    own, truth, context = (np.zeros((size, WIDTH)) for size in sizes)
    live = np.eye(1, WIDTH)
    lent = truth.ctypes.data, live.ctypes.data, context.ctypes.data
    s = ArrayState(layout, own.ctypes.data, constants.ctypes.data, arms, *lent, features)
    if layout.has_offers:
        s._extras().available.values[:] = 1.0
    trials = _agent_trials(s, rules) if isinstance(rules, Rules) else _testbed_trials(s, rules)
    # Use another thread, so that `sys.settrace` does not disturb a debugger on this one.
    with ThreadPoolExecutor(1) as thread:
        if mistake := thread.submit(_first_mistake, trials).result():
            raise InputError(f"{name}: {mistake}")
