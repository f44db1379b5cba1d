"""The child process: it makes the calls that it is sent, and shows what it is doing."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterable
from typing import Any

from workbench.base.declare import InputError
from workbench.base.declare.errors import plain_message, quoted
from workbench.base.declare.own_files import blame, last_place
from workbench.base.waits import FOR_COMPILER, FOR_TABLE
from workbench.engine import at_work
from workbench.engine.child_process.wire import Wire

_LOOK_SECONDS = 0.25
_TEXT_BYTES = 1024


class Board(ctypes.Structure):
    """Shared memory, which the window can read even when the child hangs or has died."""

    _fields_ = (
        ("started", ctypes.c_bool),
        ("compiling", ctypes.c_bool),
        ("tabulating", ctypes.c_bool),
        ("names", ctypes.c_char * _TEXT_BYTES),  # of the agents at work
        ("place", ctypes.c_char * _TEXT_BYTES),  # the line of a user's file that is running
    )

    def write(self, field: str, text: str) -> None:
        setattr(self, field, text.encode(errors="replace")[: _TEXT_BYTES - 1])

    def read(self, field: str) -> str:
        return str(getattr(self, field).decode(errors="replace"))


def either(names: Iterable[str]) -> str:
    return " or ".join(map(quoted, dict.fromkeys(names)))


class Room:
    """What the calls of one child share."""

    def __init__(self) -> None:
        self.wire = Wire()
        self.activity: Any = None
        self.reported: tuple[Any, ...] = ()  # the finished cells of the last report


def serve(connection: Any, board: Board) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal's Ctrl-C is for the window
    threading.Thread(target=_look_on, args=[board], name="onlooker", daemon=True).start()
    at_work.watch(lambda names: board.write("names", either(names)))
    room = Room()
    board.started = True
    with (
        FOR_COMPILER.reported_to(lambda waiting: setattr(board, "compiling", waiting)),
        FOR_TABLE.reported_to(lambda waiting: setattr(board, "tabulating", waiting)),
    ):
        while True:
            try:
                connection.send_bytes(_answer(room, connection.recv_bytes()))
            except (EOFError, OSError):
                return


def _answer(room: Room, packed: bytes) -> bytes:
    try:
        return room.wire.pack((room.wire.unpack(packed)(room), None))
    except BaseException as error:
        return room.wire.pack((None, _fit_to_send(error)))
    finally:
        if sys.stdout:
            sys.stdout.flush()  # a user's prints, which a kill would lose


def _fit_to_send(error: BaseException) -> BaseException:
    if isinstance(error, InputError):
        return error
    if last_place(traceback.extract_tb(error.__traceback__)):
        return InputError(blame(error, ""))
    if plain_message(error):
        return error
    return RuntimeError("".join(traceback.format_exception(error)))


def _look_on(board: Board) -> None:
    """Notes where the user's code is, and ends this process when the window's has gone."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    while parent.is_alive():
        stacks = map(traceback.extract_stack, sys._current_frames().values())
        places = map(last_place, stacks)
        board.write("place", os.path.basename(next(filter(None, places), "")))
        parent.join(_LOOK_SECONDS)
    os._exit(1)
