"""The code that runs in the child process: it answers calls, and reports what it is doing."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from typing import Any

from workbench.base.background import Supervisor, supervised_by
from workbench.base.declare import InputError
from workbench.base.declare.errors import plain_message, quoted
from workbench.base.declare.own_files import blame, last_place
from workbench.base.exiting import exit_at_once
from workbench.base.files import open_missing_streams
from workbench.engine import at_work
from workbench.engine.child_process.wire import Wire

_MONITOR_SECONDS = 0.25
_TEXT_BYTES = 1024

wire = Wire()  # the child's end
kept: dict[str, Any] = {}  # what one call in the child leaves for later calls
_serving = threading.Event()
_last_acts: list[Callable[[], None]] = []


class ChildStatus(ctypes.Structure):
    """Shared memory, which the window can read even when the child hangs or has died."""

    _fields_ = (
        ("notice", ctypes.c_char * _TEXT_BYTES),  # why it waits, if users' code is not the cause
        ("names", ctypes.c_char * _TEXT_BYTES),  # of the agents that are running
        ("place", ctypes.c_char * _TEXT_BYTES),  # the line of a user's file that is running
    )

    def write(self, field: str, text: str) -> None:
        """Store a text in a field, cut short if it does not fit."""
        setattr(self, field, text.encode(errors="replace")[: _TEXT_BYTES - 1])

    def read(self, field: str) -> str:
        """Return the text in a field."""
        return str(getattr(self, field).decode(errors="replace"))


workers: dict[int, ChildStatus] = {}  # of the workers that this process has started


def is_serving() -> bool:
    """Tell whether this process is a child that answers calls."""
    return _serving.is_set()


def kill_when_orphaned(pids: Iterable[int]) -> None:
    """Have this child kill these other children, if their parent dies."""
    import psutil

    for pid in pids:
        with contextlib.suppress(psutil.Error):
            _last_acts.append(psutil.Process(pid).kill)


def either(names: Iterable[str]) -> str:
    """Quote each name once, and join them with "or"."""
    return " or ".join(map(quoted, dict.fromkeys(names)))


class _StatusWriter(Supervisor):
    """Sends status messages to the parent. It never cancels, since the parent kills the child."""

    def __init__(self, status: ChildStatus) -> None:
        self._status = status

    def show_notice(self, notice: str) -> None:
        self._status.write("notice", notice)


def serve(connection: Any, status: ChildStatus) -> None:
    """Answer the calls that arrive on `connection`, until it is closed."""
    open_missing_streams()
    _serving.set()
    multiprocessing.current_process().daemon = False  # or it could not start workers of its own
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal's Ctrl-C is for the window
    threading.Thread(target=_monitor, args=[status], name="monitor", daemon=True).start()
    at_work.watch(lambda names: status.write("names", either(names)))
    status.write("notice", "")
    with supervised_by(_StatusWriter(status)):
        while True:
            try:
                connection.send_bytes(_answer(connection.recv_bytes()))
            except (EOFError, OSError):
                return


def _answer(packed: bytes) -> bytes:
    """Make one call, and return its result and its error as a pickled pair."""
    try:
        return wire.pack((wire.unpack(packed)(), None))
    except BaseException as error:
        return wire.pack((None, _sendable(error)))
    finally:
        sys.stdout.flush()  # a user's prints, which a kill would lose


def _sendable(error: BaseException) -> BaseException:
    """Return an error that still names its cause after pickling has dropped its traceback."""
    if isinstance(error, InputError):
        return error
    if last_place(traceback.extract_tb(error.__traceback__)):
        return InputError(blame(error, ""))
    if plain_message(error):
        return error
    return RuntimeError("".join(traceback.format_exception(error)))


def _monitor(status: ChildStatus) -> None:
    """Keep noting which line of users' code is running, and exit when the parent has gone."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    while parent.is_alive():
        stacks = map(traceback.extract_stack, sys._current_frames().values())
        places = [*map(last_place, stacks), *(one.read("place") for one in workers.copy().values())]
        status.write("place", os.path.basename(next(filter(None, places), "")))
        parent.join(_MONITOR_SECONDS)
    for kill in _last_acts:
        with contextlib.suppress(Exception):
            kill()
    exit_at_once(1)
