"""What a traced run did and held, read from the rows of its tape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from workbench.agents.moments import Moment
from workbench.engine.addresses import LEDGER_VECTORS, PULL_VECTORS
from workbench.engine.contract import LEDGER, PULL
from workbench.engine.lineup import Lineup
from workbench.engine.strip import agent_field
from workbench.kernels.layout import Floats, Layout

Steps = NDArray[np.int64]


@dataclass(frozen=True)
class Record:
    """One step of a run, or many along a first axis.

    A moment has the agent's fields and parameters, `t`, `problem`, `truth`, `segment`, `context`,
    `stopped_at` (0 until then) and `named`; and `stop_rule`, that rule's fields and constants.
    A single step's moments have the shaped fields too, and with `per_segment`, all `copies`.
    """

    step: Steps
    arm: Steps
    reward: Floats
    regret: Floats
    truth: Floats
    choosing: Moment  # the agent as it chose, before it learned anything at this step
    learned: Moment
    # For a single step: the testbed's shaped fields, such as the weights drawn for this run.
    drawn: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class History:
    """A run after each of its early steps, and after ever fewer of its later ones."""

    step: Steps
    arm: Steps
    reward: Floats
    estimates: Floats
    counts: Floats  # rewards received
    truth: Floats
    held: Mapping[str, Floats] = field(default_factory=dict)  # see `Agent.held`
    stop: Mapping[str, Floats] = field(default_factory=dict)  # the stopping rule's fields
    # "segment"; unless it is one-hot, "features"
    context: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, lineup: Lineup, record: Record) -> "History":
        """From a record of many steps. It copies what it keeps, so that the tape can go."""
        part = lineup.agents[0]
        learned = record.learned
        with np.errstate(all="ignore"):
            estimates = part.agent.estimates(learned)
            held = part.agent.held(learned)
        stop_fields = part.stop.layout.run_fields + part.stop.layout.arm_fields if part.stop else ()
        context = {"segment": learned.segment, "features": learned.context}
        if part.problem.is_one_hot:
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
            {name: np.array(values) for name, values in context.items() if part.problem.features},
        )

    def until(self, step: int) -> "History":
        if self.step[-1] <= step:
            return self
        return self.at(slice(int(np.searchsorted(self.step, step, "right"))))

    def at(self, rows: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "History":
        def cut(column: Floats | Mapping[str, Floats]) -> object:
            if isinstance(column, Mapping):
                return {name: values[rows] for name, values in column.items()}
            return column[rows]

        return History(*map(cut, vars(self).values()))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, pieces: Sequence["History"]) -> "History":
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
    """`rows` are from `jobs.tape`, for these steps: one row and one step, or several of each."""
    part = lineup.agents[0]
    arms = lineup.testbed.arms
    features = lineup.testbed.features
    pull, truth, segment, context, agent = np.split(
        rows, np.cumsum([PULL_VECTORS, arms, 1, features]), axis=-1
    )
    before, after = np.split(agent, 2, axis=-1)
    shared: dict[str, object] = {"truth": truth, "segment": segment[..., 0], "context": context}
    shared |= part.agent.values(part.problem) | {"t": step, "problem": part.problem}
    stopping = part.agent.stopping(part.problem)

    def moment(vectors: Floats) -> Moment:
        ledger, stop, own = np.split(vectors, np.cumsum([LEDGER_VECTORS, lineup.needs[0].stop]), -1)
        known: dict[str, object] = {
            name: LEDGER.field(name, ledger, arms) for name in ("stopped_at", "named")
        }
        rule = None
        if part.stop and stopping:
            rule = SimpleNamespace(**stopping.constants, **_fields(part.stop.layout, stop, arms))
        return Moment(**known | {"stop_rule": rule} | shared | _fields(part.layout, own, arms))

    arm, reward = (PULL.field(name, pull, arms) for name in ("arm", "reward"))
    regret = LEDGER.field("regret", before, arms)
    if not part.problem.has_truth:
        regret = np.full_like(regret, np.nan)
    return Record(step, arm.astype(np.int64), reward, regret, truth, moment(before), moment(after))


def agent_shapes(lineup: Lineup, memory: Floats) -> dict[str, Floats]:
    """A copy of what the first agent wants traced of its shaped fields, in the first block."""
    part = lineup.agents[0]
    names = (name for name, _ in part.layout.shaped_fields)
    fields = {name: np.moveaxis(agent_field(lineup, memory, 0, name)[0], 0, -1) for name in names}
    wanted = part.agent.traced_shapes(part.problem, fields)
    return {name: values.copy() for name, values in wanted.items()}


def testbed_shapes(lineup: Lineup, memory: Floats) -> dict[str, Floats]:
    """A copy of the first run's."""
    part = lineup.testbed
    run = memory[0, :, 0]
    names = (name for name, _ in part.layout.shaped_fields)
    return {name: part.layout.field(name, run, part.arms, part.constants).copy() for name in names}
