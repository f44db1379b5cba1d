"""Decides where the strips with users' plain Python run: in this process, or in workers.

Threads cannot share Python code out, since it holds the interpreter lock. Every job starts here. If
it turns out to be long, workers start meanwhile, and then play its runs again from their start.
They take over only if they have made the very same pulls. The strips here stay as they were, so
that this process can catch up and go on whenever a worker objects.
"""

import logging
import sys
import time
import warnings
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workbench.base.declare import InputError
from workbench.engine.jobs import Order, RecordingJob, StripResult, catch_up
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip, pulls_so_far

if TYPE_CHECKING:  # short jobs never import these
    from workbench.engine.child_process.crew import Crew
    from workbench.engine.child_process.parcel import Parcel
    from workbench.engine.child_process.worker import Report

TIMING_SECONDS = 0.2  # of work, before its length is judged
LONG_SECONDS = 2.0  # a shorter job would be nearly over when the workers were ready
SENDING_SECONDS = 0.05  # for the smallest lineup; one with less work than that stays here
_SENDING_BYTES = 5_000_000  # so much data takes that long again

Classes = tuple[type, ...]
Orders = Mapping[Lineup, Sequence[Order]]  # one for each of the lineup's strips


@dataclass
class _Away:
    """A lineup whose runs have gone further in workers than its strips here."""

    first_strip: "weakref.ref[Strip]"  # it is gone when the cohort has finished or restarted
    step: int
    key: int | None  # in the crew, or None once this process has taken the lineup back


class PythonJobs:
    """Runs the orders of lineups with plain Python, in up to `cores` processes."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._crew: Crew | None = None
        self._seconds = 0.0  # of work in this process
        self._pull_seconds: dict[Classes, float] = {}
        self._parcels: dict[Classes, Parcel] = {}
        self._proven: set[Classes] = set()  # they have made the same pulls in workers as here
        self._tied: set[Classes] = set()  # they stay in this process
        self._away: weakref.WeakKeyDictionary[Lineup, _Away] = weakref.WeakKeyDictionary()
        self._warned: dict[Any, Any] = {}
        self._failed: set[tuple[Lineup, range | None]] = set()

    @property
    def has_workers(self) -> bool:
        """Whether some runs are in workers now."""
        return any(away.key is not None for away in self._away.values())

    def close(self) -> None:
        """End the workers. Their runs can still go on here."""
        if self._crew is not None:
            self._crew.end()
        self._crew = None
        for away in self._away.values():
            away.key = None

    def run(self, orders: Sequence[Order]) -> list[StripResult]:
        """Carry out the orders, which must cover all strips of their lineups."""
        by_lineup: dict[Lineup, list[Order]] = {}
        for order in orders:
            by_lineup.setdefault(order.lineup, []).append(order)
        self._forget_finished(by_lineup)
        try:
            self._hand_over(by_lineup)
            done = self._run_in_workers(by_lineup)
        except BaseException:  # answers may still be on their way
            self.close()
            raise
        # A strip that failed in a worker goes first, so that its error is raised soon.
        failed, self._failed = self._failed, set()
        for order in sorted(orders, key=lambda one: (one.lineup, one.strip.runs) not in failed):
            if (order.lineup, order.strip.runs) not in done:
                done[order.lineup, order.strip.runs] = self._run_here(order)
        for lineup in by_lineup:
            if lineup in self._away and self._away[lineup].key is None:
                del self._away[lineup]
        return [done[order.lineup, order.strip.runs] for order in orders]

    def _forget_finished(self, orders: Orders) -> None:
        for lineup, away in list(self._away.items()):
            strip = away.first_strip()
            if strip is None or (lineup in orders and orders[lineup][0].strip is not strip):
                del self._away[lineup]
        if self._crew is not None:
            self._crew.keep_only(away.key for away in self._away.values())

    def _run_here(self, order: Order) -> StripResult:
        lineup, strip = order.lineup, order.strip
        if lineup in self._away:
            from workbench.engine.child_process.worker import captured

            with captured():  # what these steps print has been shown
                catch_up(lineup, strip, self._away[lineup].step)
        first, began = strip.step, time.perf_counter()
        job = RecordingJob(order)
        job.run()
        took = time.perf_counter() - began
        self._seconds += took
        if first:  # starting the runs may take much longer than a step
            pulls = (order.last - first) * len(strip.runs)
            self._pull_seconds[lineup.python_classes] = took / pulls
        return job.result

    def _seconds_left(self, order: Order) -> float:
        lineup = order.lineup
        steps = lineup.testbed.problem.horizon - order.strip.step
        return self._pull_seconds.get(lineup.python_classes, 0.0) * steps * lineup.runs

    def _seconds_to_send(self, lineup: Lineup) -> float:
        parcel = self._parcels.get(lineup.python_classes)
        size = lineup.testbed.constants.nbytes + (len(parcel.packed) if parcel else 0)
        copies = min(self._cores, len(lineup.spans()))
        return SENDING_SECONDS * (1 + copies * size / _SENDING_BYTES)

    def _hand_over(self, orders: Orders) -> None:
        """Start workers if the job is long, and once they are ready, send them its lineups."""
        if self._cores < 2 or self._seconds < TIMING_SECONDS:
            return
        firsts = [
            first
            for lineup, (first, *_) in orders.items()
            if lineup not in self._away
            and lineup.python_classes not in self._tied
            and self._seconds_left(first) >= self._seconds_to_send(lineup)
            and 2 * first.strip.step < lineup.testbed.problem.horizon  # workers repeat those steps
        ]
        left = sum(map(self._seconds_left, firsts))
        if not firsts or self._seconds + left < LONG_SECONDS or _must_stay():
            return
        firsts = [one for one in firsts if self._parcel(one.lineup.python_classes, afresh=False)]
        try:
            crew = self._ready_crew(sum(len(orders[first.lineup]) for first in firsts))
        except (InputError, OSError) as error:
            self._cores = 1
            self.close()
            logging.getLogger("workbench").info("Workers could not be started: %s", error)
            return
        if crew is not None and firsts:
            self._send(crew, {first.lineup: orders[first.lineup] for first in firsts})

    def _ready_crew(self, strips: int) -> "Crew | None":
        """Start a worker for each strip, as far as cores and memory allow, but do not wait."""
        from workbench.engine.child_process.crew import Crew, room_for_workers

        started = 0 if self._crew is None else len(self._crew)
        size = min(self._cores, strips)
        if size > started:
            size = self._cores = min(self._cores, started + room_for_workers())
            size = min(size, strips)
        if max(size, started) < 2:
            return None
        if self._crew is None:
            self._crew = Crew()
        self._crew.grow(size, {name for one in self._parcels.values() for name in one.libraries})
        return self._crew if self._crew.is_ready() else None

    def _parcel(self, classes: Classes, afresh: bool) -> "Parcel | None":
        """Return the pickled classes, or None if they cannot run in another process."""
        from workbench.engine.child_process.parcel import pack_classes

        if classes not in self._tied and (afresh or classes not in self._parcels):
            try:
                parcel = pack_classes(classes)
            except Exception as error:  # pickling runs users' code, which may raise anything
                self._tie(classes, str(error))
            else:
                if self._parcels.setdefault(classes, parcel) != parcel:
                    self._tie(classes, "it changes something that its runs share")
        return self._parcels.get(classes)

    def _send(self, crew: "Crew", orders: Orders) -> None:
        for classes in {lineup.python_classes for lineup in orders}:
            self._parcel(classes, afresh=True)  # to see whether running has changed them
        sent = {
            lineup: (self._parcels[classes], step)
            for lineup, (first, *_) in orders.items()
            if (classes := lineup.python_classes) not in self._tied
            and ((step := first.strip.step) or classes in self._proven)
        }
        try:
            taken = crew.take_over(sent)
        except Exception as error:  # such as a crash, in steps that went well here
            self.close()
            for lineup in sent:
                self._tie(lineup.python_classes, str(error))
            return
        for lineup, (key, reports) in taken.items():
            strips = [order.strip for order in orders[lineup]]
            theirs = {runs: pulls for report in reports for runs, pulls in report.pulls.items()}
            if objection := _objection(reports):
                self._tie(lineup.python_classes, objection)
            elif theirs != {strip.runs: pulls_so_far(lineup, strip) for strip in strips}:
                self._tie(lineup.python_classes, "its runs went differently in another process")
            elif lineup.python_classes not in self._tied:
                self._proven.add(lineup.python_classes)
                self._away[lineup] = _Away(weakref.ref(strips[0]), strips[0].step, key)

    def _run_in_workers(self, orders: Orders) -> dict[tuple[Lineup, range], StripResult]:
        keys = {
            lineup: key
            for lineup in orders
            if lineup in self._away and (key := self._away[lineup].key) is not None
        }
        if self._crew is None or not keys:
            return {}
        answers = self._crew.advance({key: orders[lineup][0] for lineup, key in keys.items()})
        for lineup, key in keys.items():
            if objection := _objection(answers[key]) or self._warn(answers[key]):
                self._failed |= {(lineup, report.failed) for report in answers[key]}
                self._tie(lineup.python_classes, objection)
        done = {}
        for lineup, key in keys.items():
            if lineup.python_classes not in self._tied:
                for _, strip, last, *_ in orders[lineup]:
                    report = next(one for one in answers[key] if strip.runs in one.results)
                    for stream, text in report.printed[strip.runs]:
                        print(text, end="", file=getattr(sys, stream))
                    done[lineup, strip.runs] = report.results[strip.runs]._replace(strip=strip)
                    self._away[lineup].step = last
        return done

    def _warn(self, reports: Sequence["Report"]) -> str:
        """Issue the workers' warnings here. Return the text of one that became an error, or ""."""
        try:
            for report in reports:
                for warning in report.warned:
                    warnings.warn_explicit(*warning, registry=self._warned)
        except Warning as error:
            return str(error) or type(error).__name__
        return ""

    def _tie(self, classes: Classes, reason: str) -> None:
        """Keep these classes in this process from now on."""
        if classes not in self._tied:
            names = " on ".join(kind.__name__ for kind in classes)
            logging.getLogger("workbench").info("%s runs on one core: %s", names, reason)
        self._tied.add(classes)
        self._parcels.pop(classes, None)
        for lineup, away in self._away.items():
            if lineup.python_classes == classes:
                away.key = None
        if not self._parcels:
            self.close()


def _objection(reports: Sequence["Report"]) -> str:
    return next((report.objection for report in reports if report.objection), "")


def _must_stay() -> bool:
    """Tell whether a debugger or a profiler is watching, or this is a user's own worker."""
    import multiprocessing

    from workbench.engine.child_process import serving

    if multiprocessing.parent_process() and not serving.is_serving():
        return True
    monitoring = getattr(sys, "monitoring", None)  # which tools use from Python 3.12
    if monitoring and any(map(monitoring.get_tool, range(monitoring.PROFILER_ID + 1))):
        return True
    # The debugger of PyCharm and VS Code can do without tracing. Notebooks import it in any case.
    attached = getattr(sys.modules.get("pydevd"), "get_global_debugger", lambda: None)
    return bool(sys.gettrace() or sys.getprofile() or attached())
