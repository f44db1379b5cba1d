"""Runs one agent without a testbed. The caller asks for each choice and gives each reward.

The learner and the by-hand mode are built on it. It checks no input.
"""

import contextlib
import copy
import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.agents import Agent
from workbench.agents.moments import only
from workbench.base.declare import InputError
from workbench.data.tables.limits import check_memory
from workbench.engine.addresses import (
    VECTOR_BYTES,
    current_player,
    observation_sizes,
    tile_of,
    view,
)
from workbench.engine.contract import (
    ACCEPT_FORCED,
    CHOOSE,
    LEARN,
    LEDGER,
    LOOK,
    PULL,
    START,
    TESTBED,
    Job,
)
from workbench.engine.hosts import holding_interrupts
from workbench.engine.outside import OutsideJob, outside_lineup, outside_part, start_agent
from workbench.engine.records import Present, Record
from workbench.engine.strip import Strip
from workbench.kernels.lanes import WIDTH, first_lane
from workbench.kernels.layout import EXTRAS, Floats
from workbench.kernels.memory import PROTOTYPE, call, struct, struct_at
from workbench.testbeds import Problem

FAILED = -1  # what the kernel returns after a fault
# A call is over so soon that giving up the interpreter lock for it would only cost time.
_HOLDING_LOCK = ctypes.PYFUNCTYPE(ctypes.c_int64, *PROTOTYPE._argtypes_)


@struct
class Turns(ctypes.Structure):
    """The progress of a `SoloRun`, and the next arm and reward for its agent to learn."""

    job: int
    step: int  # that of the latest choice
    rewards: int  # how many it has learned
    last_step: int  # no choice may come after it
    arm: int
    reward: float
    has_note: int  # if 0, the agent did not choose this pull, and is asked for its note
    note: float


def _choose(turns: Turns, job: Job) -> bool:
    if turns.step == turns.last_step:
        return False
    job.step = turns.step + 1
    call(current_player(job).kernel, turns.job, CHOOSE)
    if job.fault:
        return False
    turns.step = job.step
    return True


def take_turn(address: int, operation: int) -> int:
    """Have the agent start, choose or learn. Return the arm of the pull, or `FAILED`."""
    turns = struct_at(Turns, address, 0)
    job = struct_at(Job, turns.job, 0)
    player = current_player(job)
    pull = view(PULL, tile_of(job, 0), 0, player.queue_at)
    # A reward with no choice before it is a forced pull: the agent chooses, but is overruled.
    is_new_step = operation == CHOOSE or (operation == LEARN and turns.rewards == turns.step)
    if operation == START:
        start_agent(job)
    if is_new_step and not _choose(turns, job):
        return FAILED
    if operation == LEARN:
        pull.arm, pull.reward, pull.note = float(turns.arm), turns.reward, turns.note
        job.arrived, job.due, job.step = turns.rewards, turns.rewards + 1, turns.rewards + 1
        if not turns.has_note:
            call(player.kernel, turns.job, ACCEPT_FORCED)
        call(player.kernel, turns.job, LEARN)
        if player.stop_kernel:
            call(player.stop_kernel, turns.job, LOOK)
        if not job.fault:
            turns.rewards = job.due
    return FAILED if job.fault else int(first_lane(pull.arm))


class Observation(NamedTuple):
    """What an agent is shown before it chooses. A part that the problem lacks is None."""

    segment: int | None = None
    context: Floats | None = None  # a segment's is left out, since it is one-hot
    available: Floats | None = None  # 1 for each arm on offer; None if all are
    arm_features: Floats | None = None  # [arm, feature]

    def equals(self, other: "Observation") -> bool:
        """Tell whether all parts have the same values."""
        pairs = zip(self, other, strict=True)
        return all(one is two or np.array_equal(one, two) for one, two in pairs)  # type: ignore[arg-type]


class SoloState(NamedTuple):
    """A snapshot of a `SoloRun`: the agent's state, and its counts of steps and rewards."""

    block: Floats  # the agent's vectors, from its ledger to its last field
    objects: dict[int, Any]  # a Python agent's, by segment
    step: int
    rewards: int


class SoloRun:
    """One run of an agent without a testbed, advanced by one choice or reward at a time.

    Args:
        agent: the agent, which must fit the problem.
        problem: what the agent is told before its first pull.
        seed: the agent gets the same random numbers as a simulation's first run with this seed.
        first: the observation at the start.
        uncompiled: whether the rules run as plain Python, so that there is no wait to compile.
    """

    def __init__(
        self,
        agent: Agent,
        problem: Problem,
        seed: int,
        first: Observation,
        uncompiled: bool = False,
    ) -> None:
        self.agent, self.problem = agent, problem
        part = outside_part(agent, problem)
        self.lineup = lineup = outside_lineup(part, take_turn, seed)
        check_memory("arms", lineup.block_vectors * VECTOR_BYTES, "arms, steps or features")
        self.strip = Strip(range(1))
        self._prepared = OutsideJob(lineup, self.strip, uncompiled)
        job, self.memory = self._prepared.job, self._prepared.memory
        self._present = Present(lineup, self.memory)
        self.turns = Turns(job=ctypes.addressof(job), last_step=2**32 - 1)
        self.address = ctypes.addressof(self.turns)
        is_python = uncompiled or lineup.hosts_python
        # This is `take_turn`. Call it with `address`, and call `fail` if it returns `FAILED`.
        self.kernel: Callable[[int, int], int] = (
            functools.partial(self._in_python, job.testbed_kernel)
            if is_python
            else _HOLDING_LOCK(job.testbed_kernel)
        )
        block = self.memory[0]
        # Machine code works out all lanes anyway. If all are the same run, redrawing can use them.
        block[TESTBED.start_of("live", 0), : 1 if is_python else WIDTH] = 1.0
        places, sizes = lineup.places[0], observation_sizes(problem)
        self._own = block[places.ledger : places.aside]
        ends = np.cumsum(list(sizes.values()))
        parts = np.split(block[lineup.testbed.vectors :], ends)
        self._shown = dict(zip(sizes, parts, strict=False))
        self.show(first)
        self._take(START)

    def _in_python(self, kernel: int, address: int, operation: int) -> int:
        with holding_interrupts(self._prepared.hosts), np.errstate(all="ignore"):
            return call(kernel, address, operation)

    def _take(self, operation: int) -> int:
        arm = self.kernel(self.address, operation)
        if arm == FAILED:
            self.fail()
        return arm

    def fail(self) -> None:
        """Raise the error that made the kernel return `FAILED`. The run can go on afterwards."""
        try:
            self._prepared.check()
        finally:
            self._prepared.job.fault = 0
        raise InputError(
            f"{self.agent.kind} has room for {self.turns.last_step:,} steps, and has taken them; "
            "make a learner with more steps"
        )

    def show(self, seen: Observation) -> None:
        """Set what the agent sees at the choices and the rewards that follow."""
        shown, problem = self._shown, self.problem
        if seen.segment is not None:
            shown["segment"][:] = seen.segment
        if seen.context is not None:
            shown["context"].T[:] = seen.context
        elif seen.segment is not None:
            shown["context"][:] = 0.0
            shown["context"][seen.segment] = 1.0
        if problem.has_offers:
            offers = EXTRAS.field("available", shown["extras"].T, problem.arms)
            offers[:] = 1.0 if seen.available is None else seen.available
        if seen.arm_features is not None:
            shown["arm_features"].T[:] = seen.arm_features.ravel()

    def show_truth(self, means: Floats) -> None:
        """Set the true means, which only an oracle and the views read."""
        TESTBED.field("means", self.memory[0].T, self.problem.arms)[:] = means

    def never_stop(self) -> None:
        """Switch the agent's stopping rule off."""
        self._prepared.players[0].stop_kernel = 0

    def choose(self) -> int:
        """Take a step, and return the agent's arm."""
        return self._take(CHOOSE)

    def choose_again(self) -> None:
        """Repeat the latest choice. This is safe only if choosing changes nothing but scores."""
        self.turns.step -= 1
        self._take(CHOOSE)

    def learn(self, arm: int, reward: float, note: float | None = None) -> None:
        """Teach the agent a reward. Pass the `note` saved from its choice, or None if forced."""
        turns = self.turns
        turns.arm, turns.reward = arm, reward
        turns.has_note, turns.note = note is not None, note or 0.0
        self._take(LEARN)

    @property
    def note(self) -> float:
        """The number that the agent saved at its latest choice, to read when the reward arrives."""
        return float(self.memory[0, self.lineup.places[0].queue + PULL.start_of("note", 0), 0])

    @property
    def named(self) -> int | None:
        """The arm that the stopping rule has declared best, or None if the run has not stopped."""
        ledger = self._own[:, 0]
        has_stopped = LEDGER.field("stopped_at", ledger, 0) > 0
        return int(LEDGER.field("named", ledger, 0)) if has_stopped else None

    def record(self) -> Record:
        """Return a `Record` with the current state as both `choosing` and `learned`."""
        return self._present.record(self.turns.step)

    def exact_chances(self) -> Floats | None:
        """Return each arm's probability at the latest choice, or None if there is no formula."""
        if (named := self.named) is not None:
            return only(named, self.problem.arms)
        with np.errstate(all="ignore"):
            chances = self.agent.chances(self._present.moment(self.turns.step))
        return None if chances is None else np.array(chances, np.float64)

    def state(self) -> SoloState:
        """Return what the run has learned. Python objects are not copied."""
        objects = dict(self.strip.objects.get(0, {}))
        return SoloState(self._own.copy(), objects, self.turns.step, self.turns.rewards)

    def take_up(self, state: SoloState) -> Self:
        """Restore a saved `state` of the same agent. Segments that it lacks stay as they are."""
        self._own[: len(state.block)] = state.block
        objects = self.strip.objects.setdefault(0, {})
        objects.clear()
        objects.update(state.objects)
        self.turns.step, self.turns.rewards = state.step, state.rewards
        return self

    @contextlib.contextmanager
    def trying(self) -> Iterator[None]:
        """Restore the run's state at the end of a `with` block, undoing all that happened in it."""
        memory, state = self.memory.copy(), self.state()
        try:
            self.take_up(state._replace(objects=_copied(state.objects)))
            yield
        finally:
            self.take_up(state)
            self.memory[:] = memory


def _copied(objects: dict[int, Any]) -> dict[int, Any]:
    """Return a deep copy of a Python agent's objects, or raise `InputError` if that fails."""
    try:
        return copy.deepcopy(objects)
    except TypeError as error:
        raise InputError(f"the agent must be copied to find its chances, but {error}") from None
