"""An experiment's cells, worked out into what the driver needs. Plans pickle, for a cluster."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.agents import Agent
from workbench.agents.python import Hosted
from workbench.declare import InputError
from workbench.engine import frame as f
from workbench.engine.driver import drive
from workbench.engine.players import agent_kernel, world_kernel
from workbench.experiment import Cell, Experiment
from workbench.kernels.compiler import Kernel, compile_aside, compiled
from workbench.kernels.lanes import WIDTH, Lanes, RuleError
from workbench.kernels.layout import Floats, Layout
from workbench.testbeds import Problem, Testbed
from workbench.testbeds.draws import Draw
from workbench.testbeds.drifts import Drift

_MOST_STRIPS = 64
_STRIP_BLOCKS = 32
_TILE_ARMS = 160  # blocks × arms in a tile, so that its state stays in the fastest cache


@dataclass(frozen=True, eq=False)
class TestbedPlan:
    """A testbed as the engine sees it."""

    layout: Layout
    constants: Floats
    pay: Callable[..., Lanes]
    sample: Callable[..., Lanes] | None
    drift: type[Drift] | None
    arms: int
    batch: int
    delay: int

    @classmethod
    def of(cls, testbed: Testbed) -> "TestbedPlan":
        means, drift = testbed.start(), testbed.motion()
        sample = means.sample if isinstance(means, Draw) else None
        constants = {
            "start": means.values() if isinstance(means, Draw) else means,
            "lowest": testbed.mean_range[0],
            "highest": testbed.mean_range[1],
            **testbed.constants(),
            **(drift.constants(sample is not None) if drift else {}),
        }
        arm_fields = f.WORLD.arm_fields + (drift.arm_fields if drift else ())
        layout = Layout.of(f.WORLD.run_fields, arm_fields, constants)
        kind = type(drift) if drift else None
        timing = testbed.batch, testbed.delay
        return cls(
            layout, layout.pack(constants), testbed.pay, sample, kind, testbed.arm_count(), *timing
        )

    def kernel(self) -> Kernel:
        drift = self.drift.rule if self.drift else None
        return compiled(world_kernel(self.layout, self.pay, self.sample, drift))

    @functools.cached_property
    def key(self) -> tuple[object, ...]:
        numbers = hashlib.blake2b(self.constants.data).digest()
        return numbers, self.pay, self.sample, self.drift, self.arms, self.batch, self.delay


@dataclass(frozen=True, eq=False)
class AgentPlan:
    """An agent as the engine sees it."""

    agent: Agent
    name: str
    problem: Problem
    layout: Layout
    constants: Floats
    buffer: int

    @classmethod
    def of(cls, cell: Cell) -> "AgentPlan":
        agent, values = cell.agent, cell.agent.values(cell.problem)
        run_fields = ("reason", "note", "fewest", *agent.run_fields)
        layout = Layout.of(run_fields, (*f.COUNTS.arm_fields, "score", *agent.arm_fields), values)
        buffer = agent.buffer_length(cell.problem)
        return cls(agent, cell.label, cell.problem, layout, layout.pack(values, buffer), buffer)

    def kernel(self) -> Kernel:
        try:
            return compiled(agent_kernel(self.layout, self.agent.rules(self.problem)))
        except RuleError as error:
            raise InputError(f"{self.name} cannot be compiled: {error}") from error

    @property
    def taped_cells(self) -> int:
        return f.LEDGER_CELLS + self.layout.cells(self.problem.arms)

    @functools.cached_property
    def key(self) -> Hashable:
        """Equal for seats that give the same numbers. It holds the horizon if a rule uses that."""
        guest = self.agent.essence() if isinstance(self.agent, Hosted) else None
        return self.agent.rules(self.problem), self.layout, self.constants.tobytes(), guest


@dataclass(frozen=True, eq=False)
class Plan:
    """Agents that are simulated together, sharing one copy of the testbed's drifting means."""

    world: TestbedPlan
    seats: tuple[AgentPlan, ...]
    runs: int
    seed: int
    score_from: int
    discount: float
    queue_slots: int

    @classmethod
    def of(cls, experiment: Experiment, world: TestbedPlan, seats: Sequence[AgentPlan]) -> "Plan":
        slots = min(world.batch + world.delay, experiment.steps)
        scoring = experiment.score_from, experiment.discount
        return cls(world, tuple(seats), experiment.runs, experiment.seed, *scoring, slots)

    @property
    def setting_key(self) -> Hashable:
        return (
            self.world.key,
            self.runs,
            self.seed,
            self.score_from,
            self.discount,
            self.queue_slots,
        )

    @property
    def hosts_python(self) -> bool:
        return any(isinstance(seat.agent, Hosted) for seat in self.seats)

    @functools.cached_property
    def starts(self) -> list[int]:
        """The cell at which each seat begins in a block, and last the block's size."""
        queue = self.queue_slots * f.PULL_CELLS
        sizes = (seat.taped_cells + seat.buffer + queue for seat in self.seats)
        return list(itertools.accumulate(sizes, initial=self.world.layout.cells(self.world.arms)))

    @property
    def state_bytes(self) -> int:
        return self.starts[-1] * f.CELL * -(-self.runs // WIDTH)

    @property
    def tile_blocks(self) -> int:
        return max(1, min(16, _TILE_ARMS // self.world.arms))

    def spans(self) -> list[range]:
        """The runs of each strip. Only the run count decides them, and so the order of sums."""
        blocks = -(-self.runs // WIDTH)
        wanted = 2 ** max(1, (blocks // _STRIP_BLOCKS).bit_length())
        strips = min(blocks, _MOST_STRIPS, max(wanted, min(8, blocks // self.tile_blocks)))
        edges = [min(-(-blocks * at // strips) * WIDTH, self.runs) for at in range(strips + 1)]
        return list(itertools.starmap(range, itertools.pairwise(edges)))

    def prepare(self) -> None:
        """Compile or load the testbed's and the agents' kernels, and get the driver under way."""
        compile_aside(drive)
        self.world.kernel()
        for seat in self.seats:
            seat.kernel()

    def frame(self) -> NDArray[np.int64]:
        """The slots that every job shares. Addresses in it hold only in this process."""
        world = self.world
        frame = np.zeros(f.FIRST_SEAT + f.SEAT_SIZE * len(self.seats), np.int64)
        frame[f.STRIDE], frame[f.ARMS], frame[f.SEED] = (
            self.starts[-1] * f.CELL,
            world.arms,
            self.seed,
        )
        frame[f.SCORE_FROM], frame.view(np.float64)[f.DISCOUNT] = self.score_from, self.discount
        frame[f.BATCH], frame[f.DELAY], frame[f.QUEUE_SLOTS] = (
            world.batch,
            world.delay,
            self.queue_slots,
        )
        frame[f.WORLD_KERNEL], frame[f.WORLD_CONSTANTS] = (
            world.kernel().address,
            world.constants.ctypes.data,
        )
        frame[f.DRIFTS], frame[f.SEATS] = world.drift is not None, len(self.seats)
        slots = frame[f.FIRST_SEAT :].reshape(-1, f.SEAT_SIZE)
        for row, seat, start in zip(slots, self.seats, self.starts, strict=False):
            row[f.KERNEL], row[f.SEAT_CONSTANTS] = seat.kernel().address, seat.constants.ctypes.data
            row[f.LEDGER_AT], row[f.TAPED_CELLS] = start * f.CELL, seat.taped_cells
            row[f.COUNTS_AT] = (start + f.LEDGER_CELLS + len(seat.layout.run_fields)) * f.CELL
            row[f.QUEUE_AT] = (start + seat.taped_cells + seat.buffer) * f.CELL
        return frame
