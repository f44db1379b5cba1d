"""Lets the compiled driver call users' plain Python code as if it were a kernel."""

import contextlib
import ctypes
import pickle
import random
import signal
import threading
from collections.abc import Callable, Collection, Iterator

import numpy as np

from workbench.base.declare import InputError
from workbench.engine.addresses import VECTOR_BYTES
from workbench.engine.contract import RAISED, Job
from workbench.engine.faults import step_text
from workbench.engine.parts import Part
from workbench.engine.strip import Strip
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats
from workbench.kernels.memory import PROTOTYPE, call


class Host:
    """Lets the compiled driver call a user's Python objects, one for each run, like a kernel.

    The real kernel runs afterwards, and only does the bookkeeping. An exception stops the job, and
    is kept in `failure`.
    """

    def __init__(self, part: Part, kernel: int, job: Job, strip: Strip, memory: Floats) -> None:
        self._name = part.name
        self._kernel = kernel
        self.job = job
        self.strip = strip
        self.memory = memory
        self.run = 0  # the run whose object is being called, counted within the strip
        self.serving = False  # whether an exception raised now would be caught
        self.failure: BaseException | None = None
        self._callback = PROTOTYPE(self._called)

    @property
    def address(self) -> int:
        """The address at which the driver calls this host. It is valid while the host lives."""
        return ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def serve(self, operation: int) -> None:
        """Carry out an operation with the Python objects of the current tile's runs."""
        raise NotImplementedError

    def follow_up(self, operation: int) -> None:
        """Do whatever must wait until the kernel has run."""

    def blame(self, error: BaseException) -> str:
        """Describe an error, with its file and line in the user's code."""
        raise NotImplementedError

    @property
    def tile_runs(self) -> range:
        """The indexes, within the strip, of the current tile's runs. Padding is left out."""
        first = self.job.first_block * WIDTH
        return range(first, min(first + self.job.tile_blocks * WIDTH, len(self.strip.runs)))

    def vectors(self, place: int, count: int) -> Floats:
        """Return a view of `count` vectors at byte offset `place`, as [block, vector, lane]."""
        block = self.job.first_block
        start = place // VECTOR_BYTES
        return self.memory[block : block + self.job.tile_blocks, start : start + count]

    def read(self, place: int, count: int) -> Floats:
        """Return a copy of `count` vectors at byte offset `place`, with a row for each run."""
        by_run = self.vectors(place, count).transpose(0, 2, 1).reshape(-1, count)
        return np.array(by_run[: len(self.tile_runs)])

    def _called(self, address: int, operation: int) -> int:
        if self.job.fault or not self._succeeds(self.serve, operation):
            return 0
        result = call(self._kernel, address, operation)
        self._succeeds(self.follow_up, operation)
        return result

    def _succeeds(self, action: Callable[[int], None], operation: int) -> bool:
        try:
            self.serving = True
            action(operation)
            self.serving = False
        except BaseException as error:  # nothing may unwind through the compiled driver
            self.serving = False
            self.job.fault = RAISED
            self.failure = error if isinstance(error, KeyboardInterrupt) else self._explained(error)
            return False
        return True

    def _explained(self, error: BaseException) -> InputError:
        cause = str(error) if isinstance(error, InputError) else self.blame(error)
        run = self.strip.runs[self.run] + 1
        explained = InputError(f"{self._name}, at {step_text(self.job)} of run {run:,}: {cause}")
        explained.__cause__ = error
        return explained


def shared_generators() -> object:
    """Return the state of `random` and of NumPy's global generator, to compare later."""
    return random.getstate(), pickle.dumps(np.random.get_state())


@contextlib.contextmanager
def holding_interrupts(hosts: Collection[Host]) -> Iterator[None]:
    """Delay Ctrl-C unless a host can catch it, since ctypes drops what a callback raises."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (hosts and is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler):
        yield
        return
    held = threading.Event()

    def interrupt(*_: object) -> None:
        if any(host.serving for host in hosts):
            raise KeyboardInterrupt
        held.set()

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if held.is_set():
        raise KeyboardInterrupt
