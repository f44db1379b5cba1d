"""Decodes the tape of a traced run into its pulls and the agent's state at each step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from workbench.agents import per_segment, per_state
from workbench.agents.moments import Moment
from workbench.engine.contract import LEDGER, PULL
from workbench.engine.jobs import tape
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip, agent_field
from workbench.engine.tape import TapeLayout
from workbench.kernels.layout import EXTRAS, Floats, Layout

Steps = NDArray[np.int64]
NO_STEPS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Record:
    """What happened at one step of a traced run, or at many steps along the first axis.

    Only the record of a single step has `drawn`, and the agent's shaped fields (such as matrices).
    """

    step: Steps
    arm: Steps  # the one that was pulled, from 0
    own_choice: Steps  # the arm that the agent chose, which differs only if the pull was forced
    reward: Floats
    regret: Floats  # the total so far
    truth: Floats  # each arm's true mean
    available: NDArray[np.bool_]  # whether each arm could be chosen
    arm_features: Floats  # [arm, feature]
    next_segment: Steps  # this and the carry are 0 unless the testbed has states
    carry: Floats
    next_available: NDArray[np.bool_]  # with states, whether each arm is on offer in the next
    choosing: Moment  # the agent as it chose, before it learned anything at this step
    learned: Moment
    # For a single step: the testbed's shaped fields, such as the weights drawn for this run.
    drawn: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class History:
    """A run's state over time. It has every early step, but later steps are thinned out."""

    step: Steps
    arm: Steps
    reward: Floats
    estimates: Floats
    counts: Floats  # rewards received
    truth: Floats
    held: Mapping[str, Floats] = field(default_factory=dict)  # see `Agent.held`
    stop: Mapping[str, Floats] = field(default_factory=dict)  # the stopping rule's fields
    # It has "segment", and also "features" unless the context is one-hot.
    context: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, lineup: Lineup, record: Record) -> "History":
        """Return the history of a record of many steps.

        It copies, so that the tape can be freed.
        """
        part = lineup.agents[0]
        learned = record.learned
        with np.errstate(all="ignore"):
            estimates = part.agent.estimates(learned)
            held = part.agent.held(learned)
        stop_fields = part.stop.layout.run_fields + part.stop.layout.arm_fields if part.stop else ()
        context = {"segment": learned.segment, "features": learned.context}
        if part.problem.is_one_hot or not part.problem.features:
            del context["features"]
        return cls(
            record.step,
            record.arm,
            np.array(record.reward),
            np.array(estimates),
            np.array(learned.n),
            np.array(record.truth),
            {name: np.array(values) for name, values in held.items()},
            {name: np.array(getattr(learned.stop_rule, name)) for name in stop_fields},
            {
                name: np.array(values)
                for name, values in context.items()
                if part.problem.has_context
            },
        )

    def until(self, step: int) -> "History":
        """Return the history up to and including a step."""
        if self.step[-1] <= step:
            return self
        return self.at(slice(int(np.searchsorted(self.step, step, "right"))))

    def at(self, rows: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "History":
        """Return a history with only the selected `rows`."""

        def cut(column: Floats | Mapping[str, Floats]) -> object:
            if isinstance(column, Mapping):
                return {name: values[rows] for name, values in column.items()}
            return column[rows]

        return History(*map(cut, vars(self).values()))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, pieces: Sequence["History"]) -> "History":
        """Concatenate histories, in the given order."""

        def join(name: str) -> object:
            columns = [getattr(piece, name) for piece in pieces]
            if isinstance(columns[0], Mapping):
                return {key: np.concatenate([one[key] for one in columns]) for key in columns[0]}
            return np.concatenate(columns)

        return cls(*map(join, vars(pieces[0])))  # type: ignore[arg-type]


def _fields(layout: Layout, vectors: Floats, arms: int) -> dict[str, Floats]:
    names = layout.run_fields + layout.arm_fields
    return {name: layout.field(name, vectors, arms) for name in names}


def read_tape(lineup: Lineup, rows: Floats, step: Steps) -> Record:
    """Decode rows from `jobs.tape` into a `Record`. Give one row and step, or arrays of both."""
    part = lineup.agents[0]
    problem, arms = part.problem, part.problem.arms
    before, after = TapeLayout.of(lineup).split(rows)
    truth, extras = before["truth"], before["extras"]
    available = next_available = np.broadcast_to(True, truth.shape)
    if problem.has_offers:
        available = EXTRAS.field("available", extras, arms) > 0
        next_available = EXTRAS.field("next_available", extras, arms) > 0
    arm_features = before["arm_features"].reshape(*truth.shape, problem.arm_features)
    shared: dict[str, object] = {
        "truth": truth,
        "segment": before["segment"][..., 0],
        "context": before["context"],
        "available": available,
        "arm_features": arm_features,
    }
    shared |= part.agent.values(problem) | {"t": step, "problem": problem}
    stopping = part.agent.stopping(problem)

    def moment(pieces: Mapping[str, Floats]) -> Moment:
        known: dict[str, object] = {
            name: LEDGER.field(name, pieces["ledger"], arms) for name in ("stopped_at", "named")
        }
        rule = None
        if part.stop and stopping:
            fields = _fields(part.stop.layout, pieces["stop"], arms)
            rule = SimpleNamespace(**stopping.constants, **fields)
        return Moment(
            **known | {"stop_rule": rule} | shared | _fields(part.layout, pieces["own"], arms)
        )

    arm, reward = (PULL.field(name, before["pull"], arms) for name in ("arm", "reward"))
    regret = LEDGER.field("regret", before["ledger"], arms)
    next_segment, carry = (
        EXTRAS.field(name, extras, arms) if problem.has_states else np.zeros_like(reward)
        for name in ("next_segment", "carry")
    )
    return Record(
        step=step,
        arm=arm.astype(np.int64),
        own_choice=(before["own_choice"][..., 0] if lineup.forced else arm).astype(np.int64),
        reward=reward,
        regret=regret if problem.has_truth else np.full_like(regret, np.nan),
        truth=truth,
        available=available,
        arm_features=arm_features,
        next_segment=next_segment.astype(np.int64),
        carry=carry,
        next_available=next_available,
        choosing=moment(before),
        learned=moment(after),
    )


def trace_next_step(
    lineup: Lineup, strip: Strip, uncompiled: bool = False
) -> tuple[Record, Floats]:
    """Simulate a single run's next step. Return the step's full `Record`, and its tape row."""
    if not strip.is_started:
        tape(lineup, strip, 0, NO_STEPS, uncompiled)
    memory = strip.allocate(lineup)
    marks = np.array([strip.step + 1])
    shaped_before = _agent_shapes(lineup, memory)
    rows = tape(lineup, strip, strip.step + 1, marks, uncompiled)
    record = replace(read_tape(lineup, rows[0], marks[0]), drawn=_testbed_shapes(lineup, memory))
    _add_shapes(lineup, record, shaped_before, memory)
    return record, rows


class Present:
    """Reads the first run's current state, as both `choosing` and `learned`."""

    def __init__(self, lineup: Lineup, memory: Floats) -> None:
        self._lineup, self._memory = lineup, memory
        pieces = (piece for half in TapeLayout.of(lineup) for piece in half.values())
        self._places = np.concatenate([start + np.arange(size) for start, size in pieces])
        self._row = np.empty(len(self._places))
        self._moment: Moment | None = None  # kept only if all its arrays are views of the row

    def record(self, step: int) -> Record:
        """Return a `Record` that later steps leave unchanged."""
        return self._decoded(self._memory[0, self._places, 0], step)

    def moment(self, step: int) -> Moment:
        """Return the agent's state far sooner than `record`. The next call overwrites it."""
        self._row[:] = self._memory[0, self._places, 0]
        moment = self._moment or self._decoded(self._row, step).choosing
        if self._moment is None and not moment.problem.has_offers:
            self._moment = None if _agent_shapes(self._lineup, self._memory) else moment
        moment.t = np.array([step])[0]
        return moment

    def _decoded(self, row: Floats, step: int) -> Record:
        record = read_tape(self._lineup, row, np.array([step])[0])
        _add_shapes(self._lineup, record, _agent_shapes(self._lineup, self._memory), self._memory)
        return record


def _add_shapes(
    lineup: Lineup, record: Record, shaped_before: Mapping[str, Floats], memory: Floats
) -> None:
    """Add the agent's shaped fields, and its state for each segment, to a one-step `record`."""
    vars(record.choosing).update(shaped_before)
    vars(record.learned).update(_agent_shapes(lineup, memory))
    if lineup.agents[0].agent.has_copies():
        part = lineup.agents[0]
        keeper = per_state if part.problem.has_states else per_segment
        for moment in (record.choosing, record.learned):
            copies = keeper.first_runs_copies(moment)
            moment.copies = per_segment.every_copy(moment, part.layout, copies)


def _agent_shapes(lineup: Lineup, memory: Floats) -> dict[str, Floats]:
    """Return copies of the first agent's shaped fields (such as matrices) that a trace keeps."""
    part = lineup.agents[0]
    names = (name for name, _ in part.layout.shaped_fields)
    fields = {name: np.moveaxis(agent_field(lineup, memory, 0, name)[0], 0, -1) for name in names}
    if per_state.COPIES in fields:  # the further rows belong to other runs
        used = per_state.vectors_in_use(len(fields[per_state.COPIES]), part.problem.segments)
        fields[per_state.COPIES] = fields[per_state.COPIES][:used]
    kept = part.agent.traced_shapes(part.problem, fields)
    return {name: values.copy() for name, values in kept.items()}


def _testbed_shapes(lineup: Lineup, memory: Floats) -> dict[str, Floats]:
    """Return a copy of the testbed's shaped fields in the first run."""
    part = lineup.testbed
    run = memory[0, :, 0]
    names = (name for name, _ in part.layout.shaped_fields)
    return {name: part.layout.field(name, run, part.arms, part.constants).copy() for name in names}
