"""Makes an agent take pulls that are given from outside, such as those of a person.

The agent still makes its own choice at each step, so the tape has its scores, its reason and the
arm that it would have pulled. The given arm is then pulled instead, and the agent learns from that.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.base.declare import InputError
from workbench.engine.addresses import current_player, slot_at, tile_of, vectors, view
from workbench.engine.contract import ACCEPT_FORCED, CHOOSE, PULL, Job
from workbench.kernels.layout import Floats
from workbench.kernels.memory import call, floats, struct_at
from workbench.testbeds import Problem


@dataclass(frozen=True, eq=False)
class ForcedPulls:
    """The arm for each step, the same in every run. After the last one, the sequence starts again.

    A stopping rule never fires on forced pulls.
    """

    arms: Floats

    @classmethod
    def of(cls, problem: Problem, arms: Sequence[int]) -> "ForcedPulls":
        """Build the pulls from `arms`, counted from 0. Raise `InputError` if empty or invalid."""
        if not len(arms):
            raise InputError("there is no arm to force; give at least one")
        for arm in arms:
            if arm not in range(problem.arms):
                raise InputError(f"there is no arm {arm}: the arms go from 0 to {problem.arms - 1}")
        return cls(np.array(arms, np.float64))

    @property
    def key(self) -> bytes:
        """A hashable value that is the same for the same sequence of arms."""
        return self.arms.tobytes()

    def attach(self, job: Job, kernel: int) -> None:
        """Make a job take these pulls. `kernel` is the address of `force_pull`."""
        job.choosing_kernel = kernel
        job.forced_arms, job.forced_count = self.arms.ctypes.data, len(self.arms)


def force_pull(address: int, operation: int) -> int:
    """Let the agent choose, record its choice, and then replace it with the forced arm.

    The driver calls this kernel in place of the agent's.
    """
    job = struct_at(Job, address, 0)
    player, tile = current_player(job), tile_of(job, 0)
    call(player.kernel, address, CHOOSE)
    if job.fault:
        return 0
    arm = float(floats(job.forced_arms, job.forced_count)[(job.step - 1) % job.forced_count])
    for block in range(tile.blocks):
        pull = view(PULL, tile, block, slot_at(job, player, job.step))
        vectors(tile, block, job.own_choice_at, 1)[0] = pull.arm
        pull.arm = arm
    call(player.kernel, address, ACCEPT_FORCED)
    return 0
