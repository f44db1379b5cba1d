"""Makes an agent take pulls that are given from outside, such as those of a person.

The agent still makes its own choice at each step, so the tape has its scores, its reason and the
arm that it would have pulled. The given arm is then pulled instead, and the agent learns from that.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.base.declare import InputError
from workbench.engine.addresses import current_player, slot_at, tile_of, vectors, view
from workbench.engine.contract import ACCEPT_FORCED, CHOOSE, PAY, PULL, TESTBED, Job
from workbench.kernels.layout import Floats
from workbench.kernels.memory import address_of, call, floats, struct_at
from workbench.testbeds import Problem


@dataclass(frozen=True, eq=False)
class ForcedPulls:
    """The arm for each step, the same in every run. After the last one, the sequence starts again.

    A stopping rule never fires on forced pulls. If the rewards are given too, the testbed stands
    still and each reward arrives at once.
    """

    arms: Floats
    rewards: Floats | None

    @classmethod
    def of(
        cls, problem: Problem, arms: Sequence[int], rewards: Sequence[float] | None = None
    ) -> "ForcedPulls":
        """Return the pulls, with `arms` counted from 0, or raise `InputError` if they cannot be."""
        if not len(arms):
            raise InputError("there is no arm to force; give at least one")
        for arm in arms:
            if arm not in range(problem.arms):
                raise InputError(f"there is no arm {arm}: the arms go from 0 to {problem.arms - 1}")
        if rewards is None:
            return cls(np.array(arms, np.float64), None)
        if len(rewards) != len(arms) or not np.isfinite(rewards).all():
            raise InputError(f"each of the {len(arms):,} forced arms needs one finite reward")
        return cls(np.array(arms, np.float64), np.array(rewards, np.float64))

    @property
    def key(self) -> tuple[bytes, bytes]:
        """A value that is equal for equal pulls."""
        return self.arms.tobytes(), b"" if self.rewards is None else self.rewards.tobytes()

    def attach(self, job: Job, kernel: int) -> None:
        """Make a job take these pulls. `kernel` is the address of `force_pull`."""
        job.choosing_kernel = kernel
        job.forced_arms, job.forced_count = self.arms.ctypes.data, len(self.arms)
        if self.rewards is not None:
            job.paying_kernel, job.forced_rewards = kernel, self.rewards.ctypes.data
            job.testbed_moves = job.pays_by_noise = job.delay = 0
            job.batch = 1


def _of_this_step(job: Job, address: int) -> float:
    return float(floats(address, job.forced_count)[(job.step - 1) % job.forced_count])


def _force_choice(job: Job) -> None:
    player, tile = current_player(job), tile_of(job, 0)
    call(player.kernel, address_of(job), CHOOSE)
    if job.fault:
        return
    for block in range(tile.blocks):
        pull = view(PULL, tile, block, slot_at(job, player, job.step))
        vectors(tile, block, job.own_choice_at, 1)[0] = pull.arm
        pull.arm = _of_this_step(job, job.forced_arms)
    call(player.kernel, address_of(job), ACCEPT_FORCED)


def _force_reward(job: Job) -> None:
    player, tile = current_player(job), tile_of(job, 0)
    for block in range(tile.blocks):
        testbed = view(TESTBED, tile, block, 0)
        pull = view(PULL, tile, block, slot_at(job, player, job.step))
        pull.reward = _of_this_step(job, job.forced_rewards)
        testbed.pulled_mean = testbed.means[pull.arm]
        testbed.loss = 0.0  # the reward did not come from the testbed, so it has no regret


def force_pull(address: int, operation: int) -> int:
    """Serve as the kernel that the driver asks for the choice and, if it is given, the reward."""
    job = struct_at(Job, address, 0)
    if operation == PAY:
        _force_reward(job)
    else:
        _force_choice(job)
    return 0
