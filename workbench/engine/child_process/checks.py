"""Tries users' files and settings in a child process, before the window runs them itself.

Loading a file runs its code, and so does checking the settings of a user's class.
"""

import contextlib
import functools
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from workbench.agents import AGENTS
from workbench.agents.plugins import Plugin, classes_of
from workbench.base.declare import InputError, Kinds
from workbench.base.declare.errors import quoted
from workbench.base.declare.kinds import plain_key
from workbench.base.declare.origin import is_built_in
from workbench.engine.child_process.child import Child, TimeLimitError
from workbench.engine.child_process.serving import either
from workbench.experiment import Experiment
from workbench.testbeds import TESTBEDS, Testbed
from workbench.testbeds.from_file import FromFile

_LIMIT_SECONDS = 10.0  # for a user's class to check its settings
_GRACE_SECONDS = 1.0


def try_plugin(path: Path) -> Plugin:
    """Read a plug-in file, and raise `InputError` if it fails or hangs in a child process."""
    plugin = Plugin.read(path)

    def load() -> None:
        classes_of(plugin)

    def check() -> None:
        for kind in classes_of(plugin):
            with contextlib.suppress(InputError):  # the form will show what is wrong
                kind()

    with Child(quoted(path.name)) as child:
        child.call(load)  # with no time limit, since libraries may be slow to import
        try:
            child.call(check, _LIMIT_SECONDS)
        except TimeLimitError:
            raise InputError(
                f"a class in {quoted(path.name)} did not finish being checked in "
                f"{_LIMIT_SECONDS:g} s; mend its code"
            ) from None
    return plugin


def check_runs_users_code(kind: type | None) -> bool:
    """Tell whether validating this class's settings may run a user's code, other than its rules."""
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
    """Return the value of a key, which a file may write in any letter case."""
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
    """Return the users' classes in an experiment's data, and small experiments to try each."""
    agents = [one for one in _tables(data, "agents") if check_runs_users_code(_kind(AGENTS, one))]
    kinds = [_kind(AGENTS, one) for one in agents]
    steps = {"steps": _value(data, "steps") or Experiment.default("steps")}
    trials = []
    for testbed in _tables(data, "testbeds") or _tables(data, "testbed"):
        kind = _kind(TESTBEDS, testbed)
        if check_runs_users_code(kind):
            kinds.append(kind)
            trials.append({"testbed": testbed, "agents": [{"kind": "random"}]})
        # Reading a large data file could be taken for a hang.
        place = {"kind": "bernoulli"} if kind is None or issubclass(kind, FromFile) else testbed
        trials += [{"testbed": place, "agents": [agent], **steps} for agent in agents]
    return kinds, trials


def _check(kinds: Sequence[Any], trials: list[dict[str, Any]]) -> None:
    """Register the users' classes in the child, and check each small experiment there."""
    for kind in kinds:
        catalogue: Kinds[Any] = TESTBEDS if issubclass(kind, Testbed) else AGENTS
        catalogue.members[kind.kind] = kind
    for trial in trials:
        with contextlib.suppress(InputError):  # the window's own check shows it at its field
            Experiment.from_data(trial).ready()


class SettingsTrial:
    """Checks the settings of users' classes in a child process.

    The child is kept from one check to the next, since a slider asks many times a second.
    """

    def __init__(self) -> None:
        self._child: Child | None = None
        self._passed: object = None
        self._lock = threading.Lock()

    def run(self, data: Mapping[str, Any]) -> None:
        """Raise `InputError` if checking a user's class in this experiment hangs or crashes."""
        kinds, trials = _trials(data)
        with self._lock:
            if kinds and self._passed != (kinds, trials):
                self._try(kinds, trials)
                self._passed = kinds, trials

    def _try(self, kinds: list[Any], trials: list[dict[str, Any]]) -> None:
        names = either(kind.kind for kind in kinds)
        if self._child is None or self._child.has_ended:
            self._child = Child(names)
        self._child.suspects = names
        check = functools.partial(_check, kinds, trials)
        try:
            self._child.call(check, _LIMIT_SECONDS, _GRACE_SECONDS)
        except TimeLimitError:
            raise InputError(
                f"{names} did not finish being checked in {_LIMIT_SECONDS:g} s; "
                "change its settings, or mend its code"
            ) from None

    def end(self) -> None:
        """Kill the child process, if there is one."""
        if self._child:
            self._child.end()
