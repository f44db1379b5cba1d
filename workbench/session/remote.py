"""Runs an activity in a child process."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from workbench.base.declare.origin import is_built_in
from workbench.engine import at_work
from workbench.engine.child_process import serving
from workbench.engine.child_process.child import Child, suspects_in
from workbench.experiment import Experiment
from workbench.results.watch import Watch, explain
from workbench.session.activity import Activity
from workbench.session.messages import SessionRequest, SessionSnapshot

T = TypeVar("T")
Call = Callable[[], Any]


class RemoteActivity:
    """An `Activity` that passes every call on to the real one in a child process.

    Only `work` and `report` wait for the child. The other calls are queued, and sent with them.
    """

    def __init__(self, kind: Callable[[], Activity]) -> None:
        self._child: Child | None = None
        self._queued: list[Call] = []
        self._unsent: Experiment | None = None
        self.restart(kind)

    @property
    def has_ended(self) -> bool:
        """Whether the child has crashed or been killed."""
        return self._child is not None and self._child.has_ended

    def restart(self, kind: Callable[[], Activity]) -> None:
        """Begin a new activity in the same child, which saves starting a process again."""
        self._queued = [functools.partial(_begin, kind)]

    def end(self) -> None:
        """Kill the child."""
        if self._child:
            self._child.end()

    def inherit(self, shown: SessionSnapshot) -> None:
        self._queued.append(functools.partial(_call_activity, "inherit", (shown,)))

    def adopt(self, experiment: Experiment) -> None:
        self._unsent = experiment

    def follow(self, old: SessionRequest, request: SessionRequest) -> None:
        self._queued.append(
            functools.partial(_call_activity, "follow", (_bare(old), _bare(request)))
        )

    def discard(self) -> None:
        self._queued.append(functools.partial(_call_activity, "discard", ()))

    def work(self, request: SessionRequest) -> bool:
        return bool(self._call(functools.partial(_call_activity, "work", (_bare(request),))))

    def report(self, request: SessionRequest) -> SessionSnapshot:
        snapshot = self._call(functools.partial(_report, _bare(request)))
        if snapshot.study:  # so that the child sends each finished result only once
            self._share("study", snapshot.study)
        return snapshot

    def _call(self, call: Callable[[], T]) -> T:
        if (experiment := self._unsent) is not None:
            self._child = self._child or Child("")
            self._child.suspects = suspects_in(experiment)
            self._send(functools.partial(_adopt, experiment))
            self._child.wire.hold("experiment", _parts(experiment))
            self._unsent = None
        return self._send(call)

    def _share(self, group: str, objects: tuple[Any, ...]) -> None:
        """Make both processes keep the objects just reported, so that they are sent only once."""
        assert self._child is not None
        self._child.call(functools.partial(_hold_reported, group))
        self._child.wire.hold(group, objects)

    def _send(self, call: Callable[[], T]) -> T:
        assert self._child is not None
        result = self._child.call(functools.partial(_run_in_order, self._queued, call))
        self._queued = []
        return result


def _bare(request: SessionRequest) -> SessionRequest:
    """Return the request without its experiments, which the child already has."""
    return replace(request, experiment=None, swept=None)


def _parts(experiment: Experiment) -> Iterator[Any]:
    """Yield the parts of an experiment that both processes keep, and so can send by reference."""
    yield experiment
    for cell in experiment.cells:
        yield from (cell, cell.agent, cell.testbed, cell.problem)


# The rest runs in the child.


def _run_in_order(earlier: list[Call], call: Callable[[], T]) -> T:
    for one in earlier:
        one()
    return call()


def _begin(kind: Callable[[], Activity]) -> None:
    if "activity" in serving.kept:
        serving.kept["activity"].discard()  # which ends its workers
    serving.kept["activity"] = kind()


def _call_activity(method: str, arguments: tuple[Any, ...]) -> Any:
    return getattr(serving.kept["activity"], method)(*arguments)


def _adopt(experiment: Experiment) -> None:
    serving.kept["activity"].adopt(experiment)
    serving.wire.hold("experiment", _parts(experiment))


def _report(request: SessionRequest) -> SessionSnapshot:
    snapshot: SessionSnapshot = serving.kept["activity"].report(request)
    for watch in snapshot.watches:
        _try_view_methods(watch)
    serving.kept["reported"] = snapshot.study
    return snapshot


def _hold_reported(group: str) -> None:
    serving.wire.hold(group, serving.kept["reported"])


def _try_view_methods(watch: Watch) -> None:
    """Call the methods of a user's agent that the window will call later.

    A hang or an error then happens in this child process, and not in the window.
    """
    agent = watch.cell.agent
    if is_built_in(type(agent)):
        return
    with at_work.named(watch.cell.label), np.errstate(all="ignore"):
        explain(watch)
        for moment in (watch.record.choosing, watch.record.learned):
            agent.intervals(moment)
            agent.belief(moment)
