"""Lets the compiled driver call a plain Python agent as if it were a kernel."""

import contextlib
import signal
import threading
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.agents.plugins import blame
from workbench.agents.python import Hosted, PythonAgent
from workbench.declare import InputError
from workbench.declare.errors import quoted
from workbench.engine import frame as f
from workbench.engine.plan import AgentPlan
from workbench.kernels.compiler import PROTOTYPE
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats


class Host:
    """Asks each run's agent in turn, then lets the seat's compiled kernel do the bookkeeping."""

    def __init__(
        self,
        seat: AgentPlan,
        guests: list[PythonAgent],
        runs: range,
        memory: Floats,
        frame: NDArray[np.int64],
    ) -> None:
        assert isinstance(seat.agent, Hosted)
        self._seat, self._agent, self._guests, self._runs = seat, seat.agent, guests, runs
        self._memory, self._frame, self._kernel = memory, frame, seat.kernel()
        self._run = 0
        self.serving = False  # whether an exception raised now would be caught
        self.failure: BaseException = InputError(f"{seat.name} failed")

    def callback(self) -> Any:
        """Its address is valid for as long as the caller keeps it."""
        return PROTOTYPE(self._serve)

    def _serve(self, address: int, operation: int) -> int:
        frame = self._frame.tolist()
        block = frame[f.FIRST_BLOCK]
        tile = self._memory[block : block + frame[f.BLOCKS]]
        runs = range(block * WIDTH, min((block + len(tile)) * WIDTH, len(self._runs)))
        try:
            self.serving = True
            if operation == f.START:
                self._start(runs, frame[f.SEED])
            elif operation == f.CHOOSE:
                cell = frame[f.OWN] // f.CELL + self._seat.layout.run_fields.index("pick")
                tile[:, cell].flat[: len(runs)] = self._choose(runs, frame[f.STEP])
            else:
                arms, rewards = (
                    tile[:, frame[f.SLOT] // f.CELL + at].ravel().tolist() for at in (0, 1)
                )
                for self._run, arm, reward in zip(runs, arms, rewards, strict=False):
                    self._guests[self._run].learn(int(arm), reward)
            self.serving = False
        except KeyboardInterrupt as interrupt:
            self.serving, self.failure = False, interrupt
            return 1
        except BaseException as error:  # nothing may unwind through the compiled driver
            self.serving = False
            self.failure = self._explained(error, frame[f.STEP])
            return 1
        return self._kernel.run(address, operation)

    def _start(self, runs: range, seed: int) -> None:
        problem = self._seat.problem
        for self._run in runs:
            guest = self._agent.new_guest()
            guest.start(
                problem.arms, problem.horizon, np.random.default_rng([seed, self._runs[self._run]])
            )
            self._guests.append(guest)

    def _choose(self, runs: range, t: int) -> list[int]:
        picks, arms = [], self._seat.problem.arms
        for self._run in runs:
            pick = self._guests[self._run].choose(t)
            if not isinstance(pick, int | np.integer | np.bool_) or not 0 <= pick < arms:
                code = self._agent.guest.choose.__code__
                raise InputError(
                    f"{code.co_filename}, line {code.co_firstlineno}: choose returned "
                    f"{quoted(pick)}, not an arm from 0 to {arms - 1}"
                )
            picks.append(int(pick))
        return picks

    def _explained(self, error: BaseException, t: int) -> InputError:
        guest = self._agent.guest
        files = [getattr(guest, name).__code__.co_filename for name in ("choose", "learn", "start")]
        own = next(
            (file for file in files if file != PythonAgent.start.__code__.co_filename), files[0]
        )
        cause = str(error) if isinstance(error, InputError) else blame(error, own)
        when = f"step {t:,}" if t else "the start"
        explained = InputError(
            f"{self._seat.name}, at {when} of run {self._runs[self._run] + 1:,}: {cause}"
        )
        explained.__cause__ = error
        return explained


@contextlib.contextmanager
def holding_interrupts(hosts: Collection[Host]) -> Iterator[None]:
    """Keep Ctrl-C for later unless a host can catch it: ctypes drops what a callback raises."""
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
