"""An activity that runs in a child process."""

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
from workbench.session.messages import Request, Snapshot

T = TypeVar("T")
Order = Callable[[], Any]


class Remote:
    """Only `work` and `report` wait for the child. The other calls go along with them."""

    def __init__(self, kind: Callable[[], Activity]) -> None:
        self._child: Child | None = None
        self._orders: list[Order] = []
        self._unsent: Experiment | None = None
        self.restart(kind)

    @property
    def has_ended(self) -> bool:
        return self._child is not None and self._child.has_ended

    def restart(self, kind: Callable[[], Activity]) -> None:
        """A fresh activity in the same process, which need not start or load kernels again."""
        self._orders = [functools.partial(_begin, kind)]

    def end(self) -> None:
        if self._child:
            self._child.end()

    def inherit(self, shown: Snapshot) -> None:
        self._orders.append(functools.partial(_tell, "inherit", (shown,)))

    def adopt(self, experiment: Experiment) -> None:
        self._unsent = experiment

    def follow(self, old: Request, request: Request) -> None:
        self._orders.append(functools.partial(_tell, "follow", (_bare(old), _bare(request))))

    def discard(self) -> None:
        self._orders.append(functools.partial(_tell, "discard", ()))

    def work(self, request: Request) -> bool:
        return bool(self._call(functools.partial(_tell, "work", (_bare(request),))))

    def report(self, request: Request) -> Snapshot:
        snapshot = self._call(functools.partial(_report, _bare(request)))
        if snapshot.study:  # so that a finished cell crosses only once
            self._share("study", snapshot.study)
        return snapshot

    def _call(self, order: Callable[[], T]) -> T:
        if (experiment := self._unsent) is not None:
            self._child = self._child or Child("")
            self._child.suspects = suspects_in(experiment)
            self._send(functools.partial(_adopt, experiment))
            self._child.wire.hold("experiment", _parts(experiment))
            self._unsent = None
        return self._send(order)

    def _share(self, group: str, objects: tuple[Any, ...]) -> None:
        assert self._child is not None
        self._child.call(functools.partial(_hold_reported, group))
        self._child.wire.hold(group, objects)

    def _send(self, order: Callable[[], T]) -> T:
        assert self._child is not None
        result = self._child.call(functools.partial(_obey, self._orders, order))
        self._orders = []
        return result


def _bare(request: Request) -> Request:
    return replace(request, experiment=None, swept=None)


def _parts(experiment: Experiment) -> Iterator[Any]:
    yield experiment
    for cell in experiment.cells:
        yield from (cell, cell.agent, cell.testbed, cell.problem)


# The rest runs in the child.


def _obey(earlier: list[Order], order: Callable[[], T]) -> T:
    for one in earlier:
        one()
    return order()


def _begin(kind: Callable[[], Activity]) -> None:
    serving.kept["activity"] = kind()


def _tell(method: str, arguments: tuple[Any, ...]) -> Any:
    return getattr(serving.kept["activity"], method)(*arguments)


def _adopt(experiment: Experiment) -> None:
    serving.kept["activity"].adopt(experiment)
    serving.wire.hold("experiment", _parts(experiment))


def _report(request: Request) -> Snapshot:
    snapshot: Snapshot = serving.kept["activity"].report(request)
    for watch in snapshot.watches:
        _try_view_methods(watch)
    serving.kept["reported"] = snapshot.study
    return snapshot


def _hold_reported(group: str) -> None:
    serving.wire.hold(group, serving.kept["reported"])


def _try_view_methods(watch: Watch) -> None:
    """The window will call these methods of the agent. If one hangs or fails, it does so here."""
    agent = watch.cell.agent
    if is_built_in(type(agent)):
        return
    with at_work.named(watch.cell.label), np.errstate(all="ignore"):
        explain(watch)
        for moment in (watch.record.choosing, watch.record.learned):
            agent.intervals(moment)
            agent.belief(moment)
