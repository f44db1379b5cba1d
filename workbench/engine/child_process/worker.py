"""The code that runs in a worker: it keeps some strips with Python objects, and advances them.

A worker's work is only a proposal. If users' code does anything here that would have had an effect
in its own process, or fails, the worker objects, and that process does the work itself.
"""

import contextlib
import importlib
import io
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.base.declare.own_files import is_own
from workbench.engine.child_process.parcel import TiedError, shared_state, unpack_lineup
from workbench.engine.driver import drive
from workbench.engine.hosts import shared_generators
from workbench.engine.jobs import Order, RecordingJob, StripResult, catch_up
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip, pulls_so_far
from workbench.kernels.compiler import compiled

_WRITING = os.O_WRONLY | os.O_RDWR
# Python's audit events for acts that reach outside the process, by how their names begin.
_OUTWARD = (
    *("builtins.breakpoint", "builtins.input", "shutil.", "socket.", "sqlite3.", "subprocess."),
    *("os.chdir", "os.exec", "os.fork", "os.link", "os.mkdir", "os.posix_spawn", "os.putenv"),
    *("os.remove", "os.rename", "os.rmdir", "os.spawn", "os.startfile", "os.symlink", "os.system"),
)


@dataclass
class Report:
    """A worker's results and output for its runs. The dicts' keys are ranges of runs."""

    pulls: dict[range, bytes] = field(default_factory=dict)  # after catching up
    results: dict[range, StripResult] = field(default_factory=dict)
    printed: dict[range, list[tuple[str, str]]] = field(default_factory=dict)  # stream and text
    warned: list[tuple[str, type[Warning], str, int]] = field(default_factory=list)
    objection: str = ""
    failed: range | None = None  # the runs in which the code raised an error


@dataclass
class _Share:
    lineup: Lineup
    strips: list[Strip]
    state: int  # what `shared_state` gave before any run had started


_classes: dict[bytes, tuple[Sequence[type], int]] = {}
_shares: dict[int, _Share] = {}
_guarded: list[Report] = []  # the report to object in, while users' code runs


def prepare(libraries: Iterable[str]) -> None:
    """Do the slow part of starting, while the parent is still getting on with the work."""
    sys.dont_write_bytecode = True  # an import would otherwise count as writing a file
    for name in libraries:
        with contextlib.suppress(ImportError):  # the user's code may do without it
            importlib.import_module(name)
    compiled(drive)
    warnings.simplefilter("default")  # the parent's filters decide what is shown
    sys.addaudithook(_audit)


def each(calls: Sequence[Callable[[], Report]], finished: Iterable[int]) -> list[Report]:
    """Free the runs of the lineups whose keys are `finished`, and return each call's report."""
    for key in finished:
        _shares.pop(key, None)
    return [call() for call in calls]


def take_over(
    key: int, classes: bytes, lineup: bytes, spans: Sequence[range], step: int, errors: Any
) -> Report:
    """Set up this worker's runs (`spans`) of a lineup, and simulate them up to `step`.

    They are played again because a pickled object may not behave as the original did. `errors`
    says how NumPy treats floating-point errors in the parent.
    """
    report = Report()
    with _objecting(report):
        np.seterr(**errors)
        if classes not in _classes:
            unpacked = pickle.loads(classes)
            _classes[classes] = unpacked, shared_state(unpacked)
        kinds, state = _classes[classes]
        share = _Share(unpack_lineup(lineup, kinds), [Strip(runs) for runs in spans], state)
        share.lineup.structs()
        _shares[key] = share
        with _guarding(share, report):
            for strip in share.strips:
                with captured():
                    catch_up(share.lineup, strip, step)
                report.pulls[strip.runs] = pulls_so_far(share.lineup, strip)
    return report


def advance(key: int, last: int, scored: bool) -> Report:
    """Simulate this worker's runs of the lineup with this `key`, up to step `last`."""
    share, report = _shares[key], Report()
    with _objecting(report), _guarding(share, report):
        for strip in share.strips:
            report.failed = strip.runs
            job = RecordingJob(Order(share.lineup, strip, last, scored, keeps=True))
            with captured() as report.printed[strip.runs]:
                job.run()
            report.results[strip.runs] = job.result._replace(strip=Strip(strip.runs))
            report.failed = None
    return report


@contextlib.contextmanager
def _objecting(report: Report) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        report.objection = report.objection or str(error) or type(error).__name__


@contextlib.contextmanager
def _guarding(share: _Share, report: Report) -> Iterator[None]:
    """Collect warnings inside a `with` block, and raise `TiedError` if it changes shared state."""

    def keep(message: Any, category: type[Warning], file: str, line: int, *_: Any) -> None:
        known = next(one for one in category.__mro__ if one.__module__ == "builtins")
        report.warned.append((str(message), known, file, line))

    warnings.showwarning = keep  # type: ignore[assignment]
    generators = shared_generators()
    _guarded.append(report)
    try:
        yield
    finally:
        _guarded.clear()
        if generators != shared_generators():
            report.objection = "it draws from a global generator"
        if report.objection or shared_state(share.lineup.python_classes) != share.state:
            report.failed = None
            raise TiedError("it changes something that its runs share")


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook that blocks side effects, such as writing a file, by raising `TiedError`.

    The parent process then runs the code itself, so the effect happens only once.
    """
    if event == "exec" and is_own(file := getattr(arguments[0], "co_filename", "")):
        objection = f"it imports {file}"
    elif _guarded and event == "open" and arguments[2] & _WRITING:
        objection = f"it writes to {arguments[0]}"
    elif _guarded and event.startswith(_OUTWARD):
        objection = f"it uses {event}"
    else:
        return
    for report in _guarded:  # in case the user's code catches the error
        report.objection = report.objection or objection
    raise TiedError(objection)


class _Stream(io.TextIOBase):
    def __init__(self, name: str, printed: list[tuple[str, str]]) -> None:
        self._name, self._printed = name, printed

    def write(self, text: str) -> int:
        self._printed.append((self._name, text))
        return len(text)


@contextlib.contextmanager
def captured() -> Iterator[list[tuple[str, str]]]:
    """Keep what the block prints, as the name of the stream and the text of each write."""
    printed: list[tuple[str, str]] = []
    streams: list[Any] = [_Stream(name, printed) for name in ("stdout", "stderr")]
    with contextlib.redirect_stdout(streams[0]), contextlib.redirect_stderr(streams[1]):
        yield printed
