"""Checking a user's class runs its code, so new settings are first checked in a child process."""

import contextlib
import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any

from workbench.agents import AGENTS
from workbench.base.declare import InputError, Kinds
from workbench.base.declare.kinds import plain_key
from workbench.base.declare.origin import is_built_in
from workbench.engine.child_process.child import PATIENCE_SECONDS, AbandonedError, Child, Waiting
from workbench.engine.child_process.serving import Room, either
from workbench.experiment import Experiment
from workbench.testbeds import TESTBEDS, Testbed
from workbench.testbeds.from_file import FromFile


def needs_rehearsal(kind: type | None) -> bool:
    """Whether checking its settings may run a user's code. An agent's rules are not run then."""
    if kind is None or is_built_in(kind):
        return False
    own = [base for base in kind.__mro__ if not is_built_in(base)]
    return issubclass(kind, Testbed) or any(
        isinstance(member, FunctionType | classmethod | property | functools.cached_property)
        for base in own
        for name, member in vars(base).items()
        if name == "__post_init__" or not name.startswith("__")
    )


def _value(table: Any, key: str) -> Any:
    """A file's keys may be in any letter case."""
    items = table.items() if isinstance(table, Mapping) else ()
    return next((value for written, value in items if plain_key(written) == key), None)


def _tables(data: Mapping[str, Any], key: str) -> list[Any]:
    found = _value(data, key) or []
    return found if isinstance(found, list) else [found]


def _kind(kinds: Kinds[Any], table: Any) -> Any:
    with contextlib.suppress(InputError):
        return kinds.find(str(_value(table, "kind")))
    return None


def _trials(data: Mapping[str, Any]) -> tuple[list[type], list[dict[str, Any]]]:
    """Return the users' classes that the data names, and small experiments that try them."""
    agents = [one for one in _tables(data, "agents") if needs_rehearsal(_kind(AGENTS, one))]
    kinds = [_kind(AGENTS, one) for one in agents]
    steps = {"steps": _value(data, "steps") or Experiment.default("steps")}
    trials = []
    for testbed in _tables(data, "testbeds") or _tables(data, "testbed"):
        kind = _kind(TESTBEDS, testbed)
        if needs_rehearsal(kind):
            kinds.append(kind)
            trials.append({"testbed": testbed, "agents": [{"kind": "random"}]})
        # Reading a large data file could be taken for a hang.
        place = {"kind": "bernoulli"} if kind is None or issubclass(kind, FromFile) else testbed
        trials += [{"testbed": place, "agents": [agent], **steps} for agent in agents]
    return kinds, trials


def _check(kinds: Sequence[Any], trials: list[dict[str, Any]], room: Room) -> None:
    for kind in kinds:
        catalogue: Kinds[Any] = TESTBEDS if issubclass(kind, Testbed) else AGENTS
        catalogue.members[kind.kind] = kind
    for trial in trials:
        with contextlib.suppress(InputError):  # the window's own check puts it at its field
            Experiment.from_data(trial).ready()


class Rehearsal:
    """It keeps its child, since a slider asks many times a second."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._passed: object = None
        self._lock = threading.Lock()

    def run(self, data: Mapping[str, Any], is_stale: Callable[[], bool] = lambda: False) -> None:
        """Raises `InputError` if checking a user's class in this data hangs or crashes."""
        kinds, trials = _trials(data)
        with self._lock:
            if kinds and self._passed != (kinds, trials):
                self._try(kinds, trials, is_stale)
                self._passed = kinds, trials

    def _try(
        self, kinds: list[Any], trials: list[dict[str, Any]], is_stale: Callable[[], bool]
    ) -> None:
        who = either(kind.kind for kind in kinds)
        if self._child is None or self._child.has_ended:
            self._child = Child(who)
        self._child.suspects = who

        def give_up(waiting: Waiting) -> bool:
            return waiting.seconds > (1 if is_stale() else PATIENCE_SECONDS)

        try:
            self._child.call(functools.partial(_check, kinds, trials), give_up)
        except AbandonedError:
            raise InputError(
                f"{who} did not finish being checked in {PATIENCE_SECONDS:g} s; "
                "change its settings, or mend its code"
            ) from None

    def end(self) -> None:
        if self._child:
            self._child.end()
