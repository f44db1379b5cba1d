"""One run of one agent, replayed by the ensemble's own kernels and looked at from inside."""

import bisect
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from workbench.agents.base import Moment
from workbench.engine import frame as f
from workbench.engine.jobs import tape
from workbench.engine.plan import AgentPlan, Plan, TestbedPlan
from workbench.engine.strip import Strip
from workbench.experiment import Cell, Experiment
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats

Steps = NDArray[np.int64]
_CHECKPOINTS, _CHECKPOINT_BYTES = 64, 64_000_000
_HISTORY_PIECES = 40
_HISTORY_VALUES = 40_000  # steps × arms kept for each doubling of the run's length
_TAPE_VALUES = 2_000_000
REDRAWS = 4096


@dataclass(frozen=True)
class Record:
    """One step of a run, or many along a first axis."""

    step: Steps
    arm: Steps
    reward: Floats
    regret: Floats
    truth: Floats
    choosing: Moment  # the agent as it chose, before it learned anything at this step
    learned: Moment


@dataclass(frozen=True)
class History:
    """A run after each of its early steps, and after ever fewer of its later ones."""

    step: Steps
    arm: Steps
    reward: Floats
    estimates: Floats
    counts: Floats  # rewards received
    truth: Floats

    def until(self, step: int) -> "History":
        rows = int(np.searchsorted(self.step, step, "right"))
        return History(*(column[:rows] for column in vars(self).values()))

    @classmethod
    def joined(cls, pieces: Sequence["History"]) -> "History":
        columns = zip(*(vars(piece).values() for piece in pieces), strict=True)
        return cls(*map(np.concatenate, columns))


class Tracer:
    def __init__(self, experiment: Experiment, cell: Cell, run: int) -> None:
        """`run` counts from 0."""
        self.cell, self.run = cell, run
        self._seat = AgentPlan.of(cell)
        self._plan = Plan.of(experiment, TestbedPlan.of(cell.testbed), [self._seat])
        self._head = self._fresh()  # the furthest step reached
        self._cursor = self._fresh()  # just before the step last looked at
        self._checkpoints = [self._fresh()]
        arms = cell.problem.arms
        self._spacing = 64 if self._plan.hosts_python else max(16, 20_000 // arms)
        self._dense = 2 ** min(11, (_HISTORY_VALUES // arms).bit_length())
        self._history: list[History] = []

    @property
    def key(self) -> object:
        return self._plan.setting_key, self._seat.key, self.run

    @property
    def reached(self) -> int:
        return self._head.step

    @property
    def _row_width(self) -> int:
        return f.PULL_CELLS + self.cell.problem.arms + 2 * self._seat.taped_cells

    def _fresh(self) -> Strip:
        return Strip(range(self.run, self.run + 1))

    def extend(self, goal: int) -> None:
        """Move towards a step, as far as the next checkpoint."""
        first = self._head.step + 1
        last = min(goal, -(-first // self._spacing) * self._spacing, first + 100_000)
        marks = self._marks(first, last)
        rows = tape(self._plan, self._head, last, marks)
        if len(marks):
            self._history.append(self._summarised(rows, marks))
        if len(self._history) > _HISTORY_PIECES:
            self._history = [History.joined(self._history)]
        if last % self._spacing == 0:
            with contextlib.suppress(TypeError):  # a Python agent that cannot be copied
                self._checkpoints.append(self._head.copy())
            room = max(2, min(_CHECKPOINTS, _CHECKPOINT_BYTES // (self._plan.starts[-1] * f.CELL)))
            if len(self._checkpoints) > room:
                self._spacing *= 2
                self._checkpoints = [
                    one for one in self._checkpoints if one.step % self._spacing == 0
                ]

    def _marks(self, first: int, last: int) -> Steps:
        pieces = []
        while first <= last:
            stride = 1 << ((first - 1) // self._dense).bit_length()
            end = min(last, self._dense * stride)
            pieces.append(np.arange(-(-first // stride) * stride, end + 1, stride))
            first = end + 1
        return np.concatenate(pieces)

    def look(self, step: int) -> tuple[Record, History]:
        """One step in full, and the history up to it."""
        while self.reached < step:
            self.extend(step)
        marks = np.array([step])
        rows = tape(self._plan, self._before(step), step, marks)
        earlier = (piece.until(step - 1) for piece in self._history)
        history = History.joined([*earlier, self._summarised(rows, marks)])
        return self._record(rows[0], marks[0]), history

    def _before(self, step: int) -> Strip:
        """A strip that is free to use, at the step before this one."""
        at = bisect.bisect_left(self._checkpoints, step, key=lambda one: one.step) - 1
        if not self._checkpoints[at].step <= self._cursor.step < step:
            self._cursor = self._checkpoints[at].copy()
        if self._cursor.step < step - 1:
            tape(self._plan, self._cursor, step - 1, np.empty(0, np.int64))
        try:
            return self._cursor.copy()
        except TypeError:
            return self._cursor

    def redrawn_chances(self, step: int) -> Floats | None:
        """How often each arm is chosen when this step's choice is made again with other luck."""
        if self._plan.hosts_python:
            return None
        cells, arms = self._plan.starts[-1], self.cell.problem.arms
        blocks = max(1, min(REDRAWS // WIDTH, 40_000 // arms, 500_000 // cells))
        copies = Strip(range(blocks * WIDTH), step - 1)
        memory = copies.allocate(self._plan)
        if step > 1:
            memory[:] = self._before(step).allocate(self._plan)[0, :, :1]
            keys = np.random.default_rng(step).integers(
                2**64, size=(blocks, WIDTH), dtype=np.uint64
            )
            memory[:, f.WORLD.run_fields.index("key")] = keys.view(np.float64)
        tape(self._plan, copies, step, np.empty(0, np.int64))
        slots = self._plan.queue_slots
        chosen = memory[:, cells - (slots - step % slots) * f.PULL_CELLS].astype(np.int64)
        return np.bincount(chosen.ravel(), minlength=arms) / chosen.size

    def records(self, last: int) -> Iterator[Record]:
        """Every step up to `last`, in pieces of bounded size."""
        strip = self._fresh()
        while strip.step < last:
            end = min(last, strip.step + max(1, _TAPE_VALUES // self._row_width))
            marks = np.arange(strip.step + 1, end + 1)
            yield self._record(tape(self._plan, strip, end, marks), marks)

    def _summarised(self, rows: Floats, marks: Steps) -> History:
        record = self._record(rows, marks)
        with np.errstate(all="ignore"):
            estimates = self.cell.agent.estimates(record.learned)
        columns = (record.reward, estimates, record.learned.n, record.truth)
        return History(marks, record.arm, *(np.array(column) for column in columns))

    def _record(self, rows: Floats, step: Steps) -> Record:
        arms, layout = self.cell.problem.arms, self._seat.layout
        pull, truth, before, after = np.split(
            rows, np.cumsum([f.PULL_CELLS, arms, self._seat.taped_cells]), axis=-1
        )
        shared = self.cell.agent.values(self.cell.problem)
        shared |= {"t": step, "problem": self.cell.problem, "truth": truth}

        def moment(cells: Floats) -> Moment:
            own = cells[..., f.LEDGER_CELLS :]
            fields = {n: layout.field(n, own, arms) for n in layout.run_fields + layout.arm_fields}
            return SimpleNamespace(**shared, **fields)

        arm, reward = (f.PULL.field(name, pull, arms) for name in ("arm", "reward"))
        regret = f.LEDGER.field("regret", before, arms)
        return Record(
            step, arm.astype(np.int64), reward, regret, truth, moment(before), moment(after)
        )
