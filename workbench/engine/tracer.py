"""Traces one run of one agent: simulates it again with the same kernels, and keeps its state."""

import bisect
import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.engine.addresses import VECTOR_BYTES, observation_vectors, slot_at
from workbench.engine.contract import CHOOSE, TESTBED
from workbench.engine.episodes import NO_EPISODES, Episodes
from workbench.engine.forced import ForcedPulls
from workbench.engine.jobs import PreparedJob, tape
from workbench.engine.lineup import Lineup
from workbench.engine.pulls import NO_PULLS, Pulls
from workbench.engine.records import NO_STEPS, History, Record, Steps, read_tape, trace_next_step
from workbench.engine.strip import Strip, agent_field
from workbench.engine.tape import TapeLayout
from workbench.experiment import Cell, Experiment
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats

_CHECKPOINTS = 64
_CHECKPOINT_BYTES = 64_000_000
_HISTORY_PIECES = 40
_HISTORY_VALUES = 40_000  # steps × (arms + features) kept for each doubling of the run's length
_TAPE_VALUES = 2_000_000
_KEPT_STEPS = 20_000  # every pull is kept up to this step
_WEIGHTS_APART = 1.08  # the ratio between two successive steps at which weights are saved
REDRAWS = 4096


class Tracer:
    """Gives the state of one run at any step, by simulating that run again.

    It keeps *checkpoints*, copies of the run at some steps, so that going back in time is quick.

    Args:
        experiment: gives the seed and the scoring.
        cell: the agent and its testbed.
        run: which one to trace, from 0.
        forced: arms, from 0, to pull in place of the agent's choices: see `ForcedPulls`.
    """

    def __init__(
        self, experiment: Experiment, cell: Cell, run: int, forced: Sequence[int] | None = None
    ) -> None:
        self.cell = cell
        self.run = run
        pulls = None if forced is None else ForcedPulls.of(cell.problem, forced)
        self._lineup = Lineup.of_cell(experiment, cell, pulls)
        self._head = self._fresh()  # the furthest step reached
        self._cursor = self._fresh()  # just before the step last looked at
        self._checkpoints = [self._fresh()]
        width = cell.problem.arms + observation_vectors(cell.problem) - 1
        self._spacing = 64 if self._lineup.hosts_python else max(16, 20_000 // width)
        kept_width = cell.problem.arms + cell.problem.features
        self._dense = 2 ** min(11, (_HISTORY_VALUES // kept_width).bit_length())
        self._history: list[History] = []
        self._kept_steps = min(_KEPT_STEPS, _TAPE_VALUES // cell.problem.arms)
        self._pulled = NO_PULLS
        self.episodes: Episodes = NO_EPISODES  # up to the step that is reached
        self._weights: dict[int, Floats] = {}
        has_weights = "theta" in dict(self._lineup.agents[0].layout.shaped_fields)
        self._weights_due = 1 if has_weights and not cell.agent.is_users_own() else None

    @property
    def key(self) -> object:
        """A cache key, which is equal for tracers that give the same results."""
        return self._lineup.setting_key, self._lineup.agents[0].key, self.run

    @property
    def reached(self) -> int:
        """The furthest step that has been simulated."""
        return self._head.step

    def _fresh(self) -> Strip:
        own, (_, others) = self._lineup.places[0].own, self._lineup.agents[0].state_rows()
        unused = range(own + others.start, own + others.stop)
        return Strip(range(self.run, self.run + 1), unused=unused)

    def extend(self, goal: int) -> None:
        """Simulate towards the step `goal`, but no further than the next checkpoint."""
        first = self._head.step + 1
        last = min(goal, -(-first // self._spacing) * self._spacing, first + 100_000)
        has_states = self.cell.problem.has_states
        if has_states:  # every step goes to the tape, since any of them may end an episode
            last = min(last, first + _TAPE_VALUES // TapeLayout.of(self._lineup).width)
        marks = self._marks(first, last)
        if first <= self._kept_steps or has_states:
            every = np.arange(first, last + 1)
            rows = self._tape_head(last, every)
            record = read_tape(self._lineup, rows, every)
            if first <= self._kept_steps:
                self._keep_pulls(record)
            if has_states:
                self.episodes = self.episodes.then(record)
            rows = rows[marks - first]
        else:
            rows = self._tape_head(last, marks)
        if len(marks):
            self._history.append(self._summarised(rows, marks))
        if len(self._history) > _HISTORY_PIECES:
            self._history = [History.joined(self._history)]
        if last % self._spacing == 0:
            self._add_checkpoint()

    def _tape_head(self, last: int, marks: Steps) -> Floats:
        """Simulate up to step `last`, and return the recorded state at each step in `marks`.

        On the way, save a regression's weights at the steps where they are due.
        """
        pieces = []
        while (due := self._weights_due) and due < last:
            pieces.append(tape(self._lineup, self._head, due, marks[marks <= due]))
            marks = marks[marks > due]
            self._keep_weights(due)
        pieces.append(tape(self._lineup, self._head, last, marks))
        if self._weights_due == last:
            self._keep_weights(last)
        return np.concatenate(pieces)

    def _keep_weights(self, step: int) -> None:
        memory = self._head.allocate(self._lineup)
        self._weights[step] = agent_field(self._lineup, memory, 0, "theta")[0, 0].copy()
        self._weights_due = max(step + 1, round(step * _WEIGHTS_APART))

    def weights(self, step: int) -> dict[int, Floats]:
        """Return a regression's weights θ, as [arm, weight], for each saved step before `step`."""
        return {at: theta for at, theta in self._weights.items() if at < step}

    def _keep_pulls(self, record: Record) -> None:
        pulls = Pulls(record.arm, record.reward)
        if self.cell.problem.has_context:
            paid = record.truth[np.arange(len(record.arm)), record.arm]
            offered = np.where(record.available, record.truth, -np.inf)
            best = np.where(paid == offered.max(1), record.arm, offered.argmax(1))
            pulls = Pulls(record.arm, record.reward, record.choosing.segment.astype(np.int64), best)
        self._pulled = self._pulled.then(pulls)

    def pulls(self, step: int) -> Pulls:
        """Return the pulls up to `step`, if already simulated. A long run keeps only early ones."""
        return self._pulled.until(min(step, self._kept_steps))

    def _add_checkpoint(self) -> None:
        with contextlib.suppress(TypeError):  # a Python agent that cannot be copied
            self._checkpoints.append(self._head.copy())
        fitting = _CHECKPOINT_BYTES // (self._lineup.block_vectors * VECTOR_BYTES)
        if len(self._checkpoints) > max(2, min(_CHECKPOINTS, fitting)):
            self._spacing *= 2
            self._checkpoints = [one for one in self._checkpoints if one.step % self._spacing == 0]

    def _marks(self, first: int, last: int) -> Steps:
        """Return the steps from `first` to `last` that the history keeps."""
        pieces = []
        while first <= last:
            stride = 1 << ((first - 1) // self._dense).bit_length()
            end = min(last, self._dense * stride)
            pieces.append(np.arange(-(-first // stride) * stride, end + 1, stride))
            first = end + 1
        return np.concatenate(pieces)

    def look(self, step: int) -> tuple[Record, History]:
        """Return the full record of `step`, and the run's history up to that step."""
        record, rows = self._traced(step)
        earlier = (piece.until(step - 1) for piece in self._history)
        return record, History.joined([*earlier, self._summarised(rows, np.array([step]))])

    def record(self, step: int) -> Record:
        """Return the full record of `step`: the pull, and the agent before and after learning."""
        return self._traced(step)[0]

    def _traced(self, step: int) -> tuple[Record, Floats]:
        while self.reached < step:
            self.extend(step)
        return trace_next_step(self._lineup, self._before(step))

    def _before(self, step: int) -> Strip:
        """Return the run's state just before `step`. The caller may simulate on from it."""
        at = bisect.bisect_left(self._checkpoints, step, key=lambda one: one.step) - 1
        if not self._checkpoints[at].step <= self._cursor.step < step:
            self._cursor = self._checkpoints[at].copy()
        if self._cursor.step < step - 1 or not self._cursor.is_started:
            tape(self._lineup, self._cursor, step - 1, NO_STEPS)
        try:
            return self._cursor.copy()
        except TypeError:
            return self._cursor

    def redrawn_chances(self, step: int) -> Floats | None:
        """Estimate each arm's probability at `step`, by choosing again with new random numbers.

        Return None for an agent in plain Python, or one whose state is too large to copy.
        """
        lineup = self._lineup
        arms = self.cell.problem.arms
        if lineup.hosts_python or lineup.needs[0].own > 100 * lineup.needs[0].plain:
            return None
        blocks = max(1, min(REDRAWS // WIDTH, 40_000 // arms, 500_000 // lineup.block_vectors))
        before, after = self._before(step), self._before(step)
        tape(lineup, after, step, NO_STEPS)
        copies = Strip(range(blocks * WIDTH), step - 1)
        memory = copies.allocate(lineup)
        agent = lineup.places[0].ledger
        memory[:, :agent] = after.allocate(lineup)[0, :agent, :1]  # this step's means and context
        memory[:, agent:] = before.allocate(lineup)[0, agent:, :1]
        keys = np.random.default_rng(step).integers(2**64, size=(blocks, WIDTH), dtype=np.uint64)
        memory[:, TESTBED.start_of("key", arms)] = keys.view(np.float64)
        prepared = PreparedJob(lineup, copies, step)
        prepared.call_agent(CHOOSE, step)
        chosen = memory[:, slot_at(prepared.job, prepared.players[0], step) // VECTOR_BYTES]
        return np.bincount(chosen.astype(np.int64).ravel(), minlength=arms) / chosen.size

    def records(self, last: int, uncompiled: bool = False) -> Iterator[Record]:
        """Yield records of every step up to `last`, in pieces. `uncompiled` is for a debugger."""
        strip = self._fresh()
        steps = max(
            1, _TAPE_VALUES // (2 * self._lineup.needs[0].plain + self._lineup.places[0].own)
        )
        while strip.step < last:
            end = min(last, strip.step + steps)
            marks = np.arange(strip.step + 1, end + 1)
            yield read_tape(self._lineup, tape(self._lineup, strip, end, marks, uncompiled), marks)

    def _summarised(self, rows: Floats, marks: Steps) -> History:
        return History.of(self._lineup, read_tape(self._lineup, rows, marks))
