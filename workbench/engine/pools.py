"""Where strips run: on this machine's cores or on a Dask cluster, through the same interface."""

import concurrent.futures
import contextlib
import functools
import itertools
import logging
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from workbench.base.background import checkpoint
from workbench.base.declare import InputError
from workbench.engine.arena import Arena
from workbench.engine.at_work import at_work, is_watched
from workbench.engine.jobs import Order, PreparedJob, Queue, StripResult, advance_copy
from workbench.engine.lineup import Lineup
from workbench.engine.lineup_jobs import Chunk, LineupJobs, LineupResult
from workbench.engine.python_jobs import PythonJobs
from workbench.engine.same_code import REMEDY, Code
from workbench.engine.straight import on_threads
from workbench.engine.strip import Strip

if TYPE_CHECKING:
    import distributed

# Where a Dask cluster is; None stands for this machine's threads.
Scheduler: TypeAlias = "str | distributed.Client | distributed.deploy.Cluster | None"

# It yields how many steps of single runs it has made, and returns what they recorded.
GoingStraight = Generator[int, None, LineupResult]

MOST_THREADS = 1024
_RUNS_IN_A_ROUND = 100_000  # for each thread
_WORKERS_SECONDS = 0.25  # for a chunk in worker processes
_LOOK_SECONDS = 2  # between looks at whether a cluster still has workers


class Pool(Protocol):
    """The interface of a group of workers that simulate strips of runs in parallel."""

    workers: int
    chunk_seconds: float  # long enough to hide the cost of handing out jobs

    def run(self, lineups: Sequence[LineupJobs], chunk: Chunk) -> list[LineupResult]:
        """Run a chunk of each lineup, in parallel. The sums are valid only until the next call."""

    def go_straight(self, lineup: Lineup, last: int) -> GoingStraight:
        """Take all runs from their start to step `last`, without keeping their state."""


@functools.cache
def _executor(threads: int, _process: int) -> concurrent.futures.ThreadPoolExecutor:
    """Return this process's thread pool. Each process has its own, since a fork loses threads."""
    return concurrent.futures.ThreadPoolExecutor(threads, thread_name_prefix="engine")


def _strip_by_strip(
    run: Callable[[Sequence[Order]], list[StripResult]], lineups: Sequence[LineupJobs], chunk: Chunk
) -> list[LineupResult]:
    """Have `run` carry out an order for each strip, and put each lineup's results together."""
    results = iter(run([order for one in lineups for order in one.orders(chunk)]))
    return [LineupResult.of(list(itertools.islice(results, len(one.strips)))) for one in lineups]


def _rounds(jobs: Sequence[PreparedJob], workers: int) -> Iterator[Sequence[PreparedJob]]:
    """Split jobs into rounds, so that the window gets a core between them even with many runs."""
    runs = jobs[0].job.end_run - jobs[0].job.first_run
    size = workers * max(4, _RUNS_IN_A_ROUND // runs)
    for first in range(0, len(jobs), size):
        yield jobs[first : first + size]


class Threads:
    """A pool of this machine's threads. By default it has one for each core that it may use.

    For a long job in plain Python, it has as many worker processes.
    """

    chunk_seconds = 0.05

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not 1 <= threads <= MOST_THREADS:
            raise InputError(f"threads must be from 1 to {MOST_THREADS:,}, not {threads}")
        usable = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        )
        self.workers = threads or usable or 1
        self.spares_a_core = False  # whether compiled jobs leave one for a busy window
        self._arena = Arena()
        self._python = PythonJobs(self.workers)

    def close(self) -> None:
        """End any worker processes now. Otherwise they end when the pool is dropped."""
        self._python.close()

    def run(self, lineups: Sequence[LineupJobs], chunk: Chunk) -> list[LineupResult]:
        hosting = [one for one in lineups if one.lineup.hosts_python]
        others = [one for one in lineups if not one.lineup.hosts_python]
        compiled = iter(self._run_compiled(others, chunk))
        python = iter(_strip_by_strip(self._python.run, hosting, chunk))
        self.chunk_seconds = _WORKERS_SECONDS if self._python.has_workers else Threads.chunk_seconds
        return [next(python if one.lineup.hosts_python else compiled) for one in lineups]

    def _run_compiled(self, lineups: Sequence[LineupJobs], chunk: Chunk) -> list[LineupResult]:
        self._arena.clear()
        # Users' compiled rules take turns, so that the agent that hangs or crashes can be named.
        turns: dict[Lineup | None, list[PreparedJob]] = {}
        for one in lineups:
            owner = one.lineup if is_watched(one.lineup) else None
            turns.setdefault(owner, []).extend(one.aim(chunk, self._arena.empty))
        for owner, shared in turns.items():
            with at_work(owner):
                for some in _rounds(shared, self.workers):
                    checkpoint()
                    self._share(some)
        return [one.finish() for one in lineups]

    def go_straight(self, lineup: Lineup, last: int) -> GoingStraight:
        def run(jobs: Sequence[PreparedJob]) -> None:
            with at_work(lineup):
                self._share(jobs)
            for job in jobs:
                job.check()

        recorded = yield from on_threads(lineup, last, self.workers, self.chunk_seconds, run)
        return LineupResult.of(recorded)

    def _share(self, jobs: Sequence[PreparedJob]) -> None:
        queue = Queue(jobs)
        executor = _executor(max(self.workers - 1, 1), os.getpid())
        cores = self.workers - 1 if self.spares_a_core else self.workers
        threads = min(cores, len(jobs))
        helpers = [executor.submit(queue.work) for _ in range(threads - 1)]
        try:
            queue.work()
        finally:  # even after Ctrl-C, since they write to the arena
            concurrent.futures.wait([helper for helper in helpers if not helper.cancel()])


class Cluster:
    """A pool of Dask workers. Each job carries its strip, so a lost worker loses only that job."""

    chunk_seconds = 5.0

    def __init__(self, client: Any, code: Code) -> None:
        self._client = client
        self._code = code
        self._wait_for_a_worker()
        with _workers_code():
            client.run(code.check_before_work)
        self._sent: dict[Lineup, Any] = {}
        self.workers = max(sum(client.nthreads().values()), 2)

    def run(self, lineups: Sequence[LineupJobs], chunk: Chunk) -> list[LineupResult]:
        return _strip_by_strip(self._run_orders, lineups, chunk)

    def _run_orders(self, orders: Sequence[Order]) -> list[StripResult]:
        import dask

        # As a task of its own, a lineup goes out once, and the scheduler can send it again.
        self._sent = {
            lineup: self._sent.get(lineup)
            or self._client.compute(dask.delayed(lineup, traverse=False))
            for lineup in {order.lineup for order in orders}
        }
        futures = [
            self._client.submit(self._code.run, advance_copy, self._sent[lineup], *rest, pure=False)
            for lineup, *rest in orders
        ]
        self._wait_for(futures)
        with _workers_code():
            return list(self._client.gather(futures))

    def go_straight(self, lineup: Lineup, last: int) -> GoingStraight:
        spans = lineup.spans()
        recorded = []
        for first in range(0, len(spans), self.workers):
            some = spans[first : first + self.workers]
            orders = [Order(lineup, Strip(runs), last, scored=True, keeps=False) for runs in some]
            recorded += self._run_orders(orders)
            yield last * sum(map(len, some))
        return LineupResult.of(recorded)

    def _wait_for(self, futures: list[Any]) -> None:
        from distributed import wait

        while not all(future.done() for future in futures):
            try:
                with self._client.as_current():
                    wait(futures, _LOOK_SECONDS)
            except TimeoutError:
                self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        if not self._client.nthreads():
            logging.getLogger("workbench").warning(
                "The Dask scheduler has no workers. Waiting for one; Ctrl-C stops."
            )
            self._client.wait_for_workers(1)


@contextlib.contextmanager
def _workers_code() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"a Dask worker lacks code that this run needs ({error}); {REMEDY}"
        ) from error


@contextlib.contextmanager
def open_pool(threads: int | None, scheduler: Scheduler) -> Iterator[Pool]:
    """Yield a pool on the Dask cluster at `scheduler`, or on local threads if that is None."""
    if scheduler is None:
        with contextlib.closing(Threads(threads)) as pool:
            yield pool
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "a scheduler needs Dask: install the package with its [cluster] extra"
        ) from None
    if isinstance(scheduler, Client):  # it is the caller's, so it stays open
        if scheduler.status != "running":
            raise InputError(f"the Dask client is {scheduler.status}; connect a new one")
        yield Cluster(scheduler, Code.here())
        return
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield Cluster(client, Code.here())
