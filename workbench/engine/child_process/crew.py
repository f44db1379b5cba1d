"""Starts a pool's worker processes, shares strips out among them, and gathers their reports."""

import functools
import itertools
import time
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import psutil

from workbench.base.background import checkpoint
from workbench.base.declare import InputError
from workbench.base.memory import available
from workbench.engine import at_work
from workbench.engine.child_process import worker
from workbench.engine.child_process.child import Child
from workbench.engine.child_process.parcel import Parcel, pack_lineup
from workbench.engine.child_process.serving import either, kill_when_orphaned
from workbench.engine.child_process.worker import Report
from workbench.engine.jobs import Order
from workbench.engine.lineup import Lineup

_POLL_SECONDS = 0.05
_QUIET_SECONDS = 1.0  # after which a worker may be stuck
_SHARE_OF_MEMORY = 0.8

Calls = dict[Child, dict[int, Callable[[], Report]]]  # by the key of a lineup


def room_for_workers() -> int:
    """Return how many workers fit in memory, if each grows as large as this process."""
    return int(_SHARE_OF_MEMORY * available() / psutil.Process().memory_info().rss)


def _end(*groups: Iterable[Child]) -> None:
    for child in itertools.chain(*groups):
        child.end()


class Crew:
    """Worker processes, each of which keeps its strips. They end when the crew is dropped.

    The caller gives each lineup a key, since the workers must not keep the lineup alive here.
    """

    def __init__(self) -> None:
        self._children: list[Child] = []
        self._starting: list[Child] = []
        self._shares: dict[int, dict[Child, list[range]]] = {}
        self._names: dict[int, list[str]] = {}
        self._finished: dict[Child, list[int]] = {}
        self._keys = itertools.count()
        self._keepers: dict[int, Child] = {}  # by how many workers each knows of
        self.end = weakref.finalize(self, _end, self._children, self._keepers.values())

    def __len__(self) -> int:
        return len(self._children)

    def __contains__(self, key: int | None) -> bool:
        return key in self._shares

    def grow(self, size: int, libraries: Iterable[str]) -> None:
        """Start workers until there are so many, without waiting for them."""
        while len(self._children) < size:
            self._children.append(child := Child("a worker", is_worker=True))
            self._starting.append(child)
            child.send(functools.partial(worker.prepare, sorted(libraries)))

    def is_ready(self) -> bool:
        """Tell whether every worker has started. Raise `InputError` if one could not."""
        while self._starting and self._starting[-1].has_answered():
            self._starting.pop().receive()
        return not self._starting

    def take_over(
        self, lineups: Mapping[Lineup, tuple[Parcel, int]]
    ) -> dict[Lineup, tuple[int, list[Report]]]:
        """Send each lineup to the workers, which simulate it again from the start up to its step.

        Return, for each lineup, the key that now identifies it and the workers' reports.
        """
        calls: Calls = {}
        keys = {lineup: next(self._keys) for lineup in lineups}
        for lineup, (parcel, step) in lineups.items():
            key, packed = keys[lineup], pack_lineup(lineup)
            self._names[key] = at_work.owners(lineup)
            share = self._shares[key] = {}
            for runs in lineup.spans():
                share.setdefault(self._least_busy(share), []).append(runs)
            for child, spans in share.items():
                calls.setdefault(child, {})[key] = functools.partial(
                    worker.take_over, key, parcel.packed, packed, spans, step, np.geterr()
                )
        reports = self._call(calls)
        return {lineup: (key, reports[key]) for lineup, key in keys.items()}

    def _least_busy(self, share: Mapping[Child, Sequence[range]]) -> Child:
        """Return the worker with the fewest runs of this lineup, and then of all lineups."""

        def load(child: Child) -> tuple[int, int]:
            spans = (runs for one in self._shares.values() for runs in one.get(child, ()))
            return len(share.get(child, ())), sum(map(len, spans))

        return min(self._children, key=load)

    def advance(self, orders: Mapping[int, Order]) -> dict[int, list[Report]]:
        """Have the workers simulate each lineup, given by its key, to its order's last step."""
        calls: Calls = {}
        for key, order in orders.items():
            for child in self._shares[key]:
                call = functools.partial(worker.advance, key, order.last, order.scored)
                calls.setdefault(child, {})[key] = call
        return self._call(calls)

    def keep_only(self, keys: Iterable[int | None]) -> None:
        """Let the workers free the runs of every lineup whose key is not in `keys`."""
        for key in self._shares.keys() - set(keys):
            del self._names[key]
            for child in self._shares.pop(key):
                self._finished.setdefault(child, []).append(key)

    def _call(self, calls: Calls) -> dict[int, list[Report]]:
        for child, own in calls.items():
            child.suspects = either(name for key in own for name in self._names[key])
            finished = self._finished.pop(child, [])
            child.send(functools.partial(worker.each, list(own.values()), finished))
        reports: dict[int, list[Report]] = {}
        waiting, began = list(calls), time.monotonic()
        while waiting:
            checkpoint()
            if time.monotonic() - began > _QUIET_SECONDS:
                self._start_keeper()
            with at_work.named(waiting[0].running or self._names[next(iter(calls[waiting[0]]))][0]):
                waiting[0].has_answered(_POLL_SECONDS)
            for child in [one for one in waiting if one.has_answered()]:
                waiting.remove(child)
                for key, report in zip(calls[child], _received(child), strict=True):
                    reports.setdefault(key, []).append(report)
        return reports

    def _start_keeper(self) -> None:
        """Start an idle child, which kills the workers if this process is killed.

        A worker ends by itself then, unless it is stuck in code that holds the interpreter lock.
        """
        if len(self) not in self._keepers:
            keeper = self._keepers[len(self)] = Child("a worker", is_worker=True)
            keeper.send(functools.partial(kill_when_orphaned, [one.pid for one in self._children]))


def _received(child: Child) -> list[Report]:
    try:
        reports: list[Report] = child.receive()
    except InputError as error:
        raise InputError(
            f"{error} in a worker process. If its code is not the cause, memory may have run out; "
            "fewer threads need less"
        ) from None
    return reports
