"""How the stage moves from one state to the next as time passes."""

import dataclasses
import math

import numpy as np

from workbench.features.stage.drawing.pose import Pose, poses_of, towards
from workbench.features.stage.state import StageState

LEISURELY = 2.4  # seconds for a step's three phases, when there is no hurry
_FASTEST_PHASES = 0.2  # seconds for a step; at a faster pace the phases are not shown
_BACKWARDS = 0.7  # seconds to take a step back
_LAG_IN_PHASES, _LAG_IN_FLOW = 0.03, 0.09  # seconds by which the picture lags behind its target
_SETTLING = 8  # after this many times the lag, no movement can be seen


class Motion:
    """Animates the stage. `show` sets the target state, and `advance` moves `poses` to it.

    At a slow pace each step plays its three phases. At a fast pace values glide to the latest
    state, which is called flowing here.
    """

    def __init__(self) -> None:
        self.state: StageState | None = None  # the one on show
        self.poses: list[Pose] = []
        self.progress = 1.0
        self._rate = 0.0  # of the progress, per second
        self._after_rewind: StageState | None = None
        self._flowing = False
        self._unsettled = 0.0  # seconds until the movement has died down

    @property
    def goal(self) -> StageState | None:
        """The state that the animation is heading for, or None before the first."""
        return self._after_rewind or self.state

    @property
    def is_moving(self) -> bool:
        return self._rate != 0 or self._unsettled > 0

    def show(self, state: StageState, seconds: float = LEISURELY) -> None:
        """Start to move towards a state. `seconds` is how long one step may take."""
        old = self.goal
        self._flowing = seconds < _FASTEST_PHASES
        self._unsettled = _SETTLING * _LAG_IN_FLOW
        moved = state.step - old.step if old and _same_rows(old, state) else None
        if moved == 0 and self._after_rewind:
            self._after_rewind = state
        elif moved == 0:
            self._put(state, self.progress, self._rate)
        elif moved == 1 and not self._flowing:
            self._put(state, 0.0, 1 / min(seconds, LEISURELY))
        elif moved == -1 and not self._flowing and old:
            self._put(old, 1.0 if self._after_rewind else self.progress, -1 / _BACKWARDS)
            self._after_rewind = state
        else:
            self._put(state, 1.0, 0.0)

    def _put(self, state: StageState, progress: float, rate: float) -> None:
        old = self.state
        self.state, self.progress = state, progress
        self._rate = rate
        self._after_rewind = None
        is_alike = old and _same_rows(old, state) and np.array_equal(old.arms, state.arms)
        if state.context or not is_alike:  # a paint may come before the next `advance`
            self.poses = self._goal_poses()

    def _goal_poses(self) -> list[Pose]:
        poses = poses_of(self.state, self.progress) if self.state else []
        if self._flowing:
            return [dataclasses.replace(pose, detail=0.0) for pose in poses]
        return poses

    def advance(self, seconds: float) -> None:
        """Move the animation on by so many seconds."""
        self.progress += self._rate * seconds
        if self._rate:
            self._unsettled = _SETTLING * _LAG_IN_FLOW
        else:
            self._unsettled -= seconds
        if self.progress >= 1 and self._rate > 0:
            self.progress, self._rate = 1.0, 0.0
        elif self.progress <= 0 and self._after_rewind:
            self._put(self._after_rewind, 1.0, 0.0)
        share = 1 - math.exp(-seconds / (_LAG_IN_PHASES if self._rate else _LAG_IN_FLOW))
        if self.state and self.state.context:
            share = 1.0  # jump at once: estimates for an earlier context would mislead here
        pairs = zip(self.poses, self._goal_poses(), strict=True)
        self.poses = [towards(pose, goal, share if self.is_moving else 1.0) for pose, goal in pairs]


def _same_rows(one: StageState, other: StageState) -> bool:
    styles = [[(row.agent_index, row.style) for row in state.rows] for state in (one, other)]
    return styles[0] == styles[1]
