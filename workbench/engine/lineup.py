"""Lays out the memory and kernels of a testbed and its agents: a *lineup*. It can be pickled."""

import ctypes
import functools
import itertools
import math
import weakref
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from workbench.agents.python import Hosted
from workbench.base.background import checkpoint
from workbench.base.declare import InputError
from workbench.engine.addresses import (
    VECTOR_BYTES,
    Needs,
    Places,
    lay_out,
    observation_vectors,
    set_places,
)
from workbench.engine.contract import Job, Player
from workbench.engine.driver import drive
from workbench.engine.forced import ForcedPulls, force_pull
from workbench.engine.log_rows import choose_on_log
from workbench.engine.parts import AgentPart, Part, TestbedPart
from workbench.engine.sums import merge
from workbench.experiment import Cell, Experiment
from workbench.kernels.compiler import compile_in_other_process, compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.memory import KernelRule, stand_in_address

_MOST_STRIPS = 64
# Tiles of 16 blocks if what a step touches fits a first-level cache;
# otherwise up to 8, in a second-level one.
_LONG_TILE_BLOCKS, _LONG_TILE_BYTES = 16, 80_000
_TILE_BLOCKS, _TILE_BYTES = 8, 200_000
_STATES_TILE_BYTES = 2_400_000  # an agent has a copy for each state, but visits few of them often

Structs = tuple[Job, ctypes.Array[Player]]
# Kept apart from the lineups, which travel to other processes.
_structs: weakref.WeakKeyDictionary["Lineup", Structs] = weakref.WeakKeyDictionary()


def blocks_for(runs: int) -> int:
    """Return how many blocks of eight runs it takes to hold this many runs."""
    return -(-runs // WIDTH)


@dataclass(frozen=True, eq=False)
class Lineup:
    """Agents that are simulated together, sharing one copy of the testbed's state."""

    testbed: TestbedPart
    agents: tuple[AgentPart, ...]
    runs: int
    seed: int
    score_from: int
    discount: float
    queue_slots: int  # how many pulls can be waiting for their reward
    forced: ForcedPulls | None = None

    @classmethod
    def of(
        cls, experiment: Experiment, testbed: TestbedPart, agents: Sequence[AgentPart]
    ) -> "Lineup":
        """Return the lineup of these agents on a testbed, with the experiment's runs and seed."""
        return cls(
            testbed,
            tuple(agents),
            experiment.runs,
            experiment.seed,
            experiment.score_from,
            experiment.discount,
            queue_slots=min(testbed.batch + testbed.delay, experiment.steps),
        )

    @classmethod
    def of_cell(
        cls, experiment: Experiment, cell: Cell, forced: ForcedPulls | None = None
    ) -> "Lineup":
        """Return a lineup with only this cell's agent. `forced` pulls replace its own choices."""
        lineup = cls.of(experiment, TestbedPart.of(cell), [AgentPart.of(cell)])
        if forced and lineup.testbed.is_log:
            raise InputError("a replayed log cannot pay for forced arms")
        return replace(lineup, forced=forced)

    @property
    def setting_key(self) -> Hashable:
        """A cache key for everything but the agents: the testbed, runs, seed and scoring."""
        scoring = self.score_from, self.discount
        forced = self.forced and self.forced.key
        return self.testbed.key, self.runs, self.seed, scoring, self.queue_slots, forced

    @functools.cached_property
    def python_classes(self) -> tuple[type, ...]:
        """The users' plain Python classes among the agents and the testbed."""
        agents = [part.agent for part in self.agents if isinstance(part.agent, Hosted)]
        return tuple(one.python_class for one in (*agents, self.testbed.hosted) if one is not None)

    @property
    def hosts_python(self) -> bool:
        """Whether the testbed or an agent is a user's plain Python class."""
        return bool(self.python_classes)

    @functools.cached_property
    def needs(self) -> list[Needs]:
        """The memory that each agent needs."""
        return [part.needs(self.testbed) for part in self.agents]

    @functools.cached_property
    def places(self) -> list[Places]:
        """Where each agent is in a block, after the testbed's fields and the observation."""
        start = self.testbed.vectors + observation_vectors(self.testbed.problem)
        return lay_out(start, self.needs, self.queue_slots)

    @property
    def block_vectors(self) -> int:
        """The size of a block. With forced pulls, its last vector holds the agent's own choice."""
        return self.places[-1].end + (1 if self.forced else 0)

    @property
    def state_bytes(self) -> int:
        """The memory that the state of all runs takes."""
        blocks = sum(blocks_for(len(runs)) for runs in self.spans())
        return blocks * self.block_vectors * VECTOR_BYTES

    @functools.cached_property
    def tile_blocks(self) -> int:
        """How many blocks a tile has, so that what a step touches fits in the processor's cache.

        A buffer, the queue and a stopping rule do not count, since a step touches little of them.
        This number decides the order of sums. So agents share a lineup only if it is equal for
        them.
        """
        part = self.agents[0]
        untouched = self.needs[0].stop + part.agent.buffer_length(part.problem)
        vectors = self.places[0].aside - untouched
        block_bytes = vectors * VECTOR_BYTES
        if _LONG_TILE_BLOCKS * block_bytes <= _LONG_TILE_BYTES:
            return _LONG_TILE_BLOCKS
        room = _STATES_TILE_BYTES if part.problem.has_states else _TILE_BYTES
        fitting = min(room // block_bytes, _TILE_BLOCKS)
        return 1 << max(fitting.bit_length() - 1, 0)

    def spans(self) -> list[range]:
        """Split the runs into strips, the ranges that are handed to threads.

        The split ignores the number of threads, since it decides the order in which sums are added.
        """
        blocks = blocks_for(self.runs)
        if blocks <= 2 and self.runs > 1 and self.testbed.features and self.tile_blocks == 1:
            # Large matrices take their runs in turn, so half a block is half the work.
            return [range(self.runs // 2), range(self.runs // 2, self.runs)]
        # More strips share out better, but each costs time in Python. This is at most √blocks.
        enough = 2 ** max(1, blocks.bit_length() // 2 - 2)
        pairs_of_tiles = -(-blocks // (2 * self.tile_blocks))  # cores come in even numbers
        strips = min(blocks, _MOST_STRIPS, max(enough, min(8, 2 * pairs_of_tiles)))
        if self.hosts_python:  # its runs are slow, so it gets a power of 2 near √blocks
            sharing = 2 ** (math.isqrt(3 * blocks // 2).bit_length() - 1)
            strips = max(strips, min(sharing, _MOST_STRIPS))
        edges = [min(-(-blocks * at // strips) * WIDTH, self.runs) for at in range(strips + 1)]
        return list(itertools.starmap(range, itertools.pairwise(edges)))

    def prepare(self) -> None:
        """Compile or load the kernels. A second process compiles those that all lineups need."""
        compile_in_other_process(drive, merge)
        self.structs()
        compiled(merge)

    def structs(self) -> Structs:
        """Return templates of the `Job` and `Player` structs. Only this process can use them."""
        if self not in _structs:
            _structs[self] = self._new_structs(uncompiled=False)
        return _structs[self]

    def uncompiled_structs(self) -> Structs:
        """Return the structs for a job that runs every rule as plain Python."""
        return self._new_structs(uncompiled=True)

    def _new_structs(self, uncompiled: bool) -> Structs:
        address = _stand_in if uncompiled else _compiled_address
        testbed = self.testbed
        job = Job(
            seed=self.seed,
            arms=testbed.arms,
            features=testbed.features,
            batch=testbed.batch,
            delay=testbed.delay,
            queue_slots=self.queue_slots,
            score_from=self.score_from,
            discount=self.discount,
            block_bytes=self.block_vectors * VECTOR_BYTES,
            context_at=testbed.vectors * VECTOR_BYTES,
            testbed_kernel=address(testbed),
            testbed_constants=testbed.constants.ctypes.data,
            testbed_moves=testbed.moves,
            pays_by_noise=testbed.pays_by_noise,
            is_coin=testbed.rules.is_coin,
            agent_count=len(self.agents),
        )
        if self.forced:
            self.forced.attach(job, _address_of_rule(force_pull, uncompiled))
            job.own_choice_at = self.places[-1].end * VECTOR_BYTES
        elif testbed.is_log:
            job.choosing_kernel = _address_of_rule(choose_on_log, uncompiled)
        players = (Player * len(self.agents))()
        for index, part in enumerate(self.agents):
            player = players[index]
            set_places(player, self.needs[index], self.places[index])
            player.kernel = address(part)
            player.constants = part.constants.ctypes.data
            if part.stop and not self.forced:
                player.stop_kernel = address(part.stop)
                player.stop_constants = part.stop.constants.ctypes.data
        return job, players


def _address_of_rule(rule: KernelRule, uncompiled: bool) -> int:
    return stand_in_address(rule) if uncompiled else compiled(rule).address


def _compiled_address(part: Part) -> int:
    return part.kernel().address


def _stand_in(part: Part) -> int:
    return stand_in_address(part.rule())


def cell_keys(experiment: Experiment) -> dict[Cell, Hashable]:
    """Return a cache key for each cell. Cells with equal keys give the same results."""
    settings: dict[int, Hashable] = {}
    for cell in experiment.cells:
        if cell.testbed_index not in settings:
            lineup = Lineup.of(experiment, TestbedPart.of(cell), [])
            settings[cell.testbed_index] = lineup.setting_key
    keys: dict[Cell, Hashable] = {}
    for cell in experiment.cells:
        checkpoint()
        keys[cell] = settings[cell.testbed_index], AgentPart.of(cell).key
    return keys
