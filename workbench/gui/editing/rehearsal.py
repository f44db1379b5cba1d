"""Checking a user's testbed runs its code, so new settings are first checked in a child process."""

import contextlib
import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from workbench.declare import InputError
from workbench.experiment import Experiment
from workbench.session.child import AbandonedError, Child, Waiting
from workbench.session.serving import Room, either
from workbench.testbeds import TESTBEDS, Testbed

PATIENCE_SECONDS = 10.0


def _check(kinds: Sequence[type[Testbed]], testbeds: list[Any], room: Room) -> None:
    TESTBEDS.members.update({kind.kind: kind for kind in kinds})
    for testbed in testbeds:
        with contextlib.suppress(InputError):  # the window's own check puts it at its field
            Experiment.from_data({"testbed": testbed, "agents": [{"kind": "random"}]}).ready()


def _own_kind(testbed: Any) -> type[Testbed] | None:
    kind = TESTBEDS.members.get(str(testbed.get("kind"))) if isinstance(testbed, dict) else None
    return kind if kind and kind.is_users_own() else None


class Rehearsal:
    """It keeps its child, since a slider asks many times a second."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._passed: object = None
        self._lock = threading.Lock()

    def run(self, data: Mapping[str, Any], is_stale: Callable[[], bool] = lambda: False) -> None:
        """Raises `InputError` if a testbed of this experiment's data hangs or crashes."""
        listed = data.get("testbeds")
        listed = listed if isinstance(listed, list) else [data.get("testbed")]
        testbeds = [one for one in listed if _own_kind(one)]
        kinds = list(filter(None, map(_own_kind, testbeds)))
        with self._lock:
            if kinds and self._passed != (kinds, testbeds):
                self._try(kinds, testbeds, is_stale)
                self._passed = kinds, testbeds

    def _try(
        self, kinds: list[type[Testbed]], testbeds: list[Any], is_stale: Callable[[], bool]
    ) -> None:
        who = either(kind.kind for kind in kinds)
        if self._child is None or self._child.has_ended:
            self._child = Child(who)
        self._child.suspects = who

        def give_up(waiting: Waiting) -> bool:
            return waiting.seconds > (1 if is_stale() else PATIENCE_SECONDS)

        try:
            self._child.call(functools.partial(_check, kinds, testbeds), give_up)
        except AbandonedError:
            raise InputError(
                f"{who} did not finish a few trial pulls in {PATIENCE_SECONDS:g} s; "
                "change its settings, or mend its code"
            ) from None

    def end(self) -> None:
        if self._child:
            self._child.end()
