"""How the stage gets from one shot to the next as time passes. It needs no Qt."""

import dataclasses
import math

import numpy as np

from workbench.features.stage.drawing.pose import Pose, poses_of, towards
from workbench.features.stage.shot import Shot

LEISURELY = 2.4  # seconds for a step's three beats, when there is no hurry
_FASTEST_BEATS = 0.2  # seconds for a step; any faster, and the beats melt into a flow
_BACKWARDS = 0.7
_LAG_IN_BEATS, _LAG_IN_FLOW = 0.03, 0.09  # seconds
_SETTLING = 8  # lags after which nothing moves that one could see


class Motion:
    def __init__(self) -> None:
        self.shot: Shot | None = None  # the one on show
        self.poses: list[Pose] = []
        self.phase = 1.0
        self._rate = 0.0  # of the phase, per second
        self._after_rewind: Shot | None = None
        self._flowing = False
        self._unsettled = 0.0  # seconds

    @property
    def goal(self) -> Shot | None:
        """The latest shot, which is on show unless a step is being taken back."""
        return self._after_rewind or self.shot

    @property
    def is_moving(self) -> bool:
        return self._rate != 0 or self._unsettled > 0

    def show(self, shot: Shot, seconds: float = LEISURELY, from_phase: float = 0.0) -> None:
        """`seconds` is how long one step may take. The next step plays on from `from_phase`."""
        old = self.goal
        self._flowing = seconds < _FASTEST_BEATS
        self._unsettled = _SETTLING * _LAG_IN_FLOW
        moved = shot.step - old.step if old and _same_rows(old, shot) else None
        if moved == 0 and self._after_rewind:
            self._after_rewind = shot
        elif moved == 0:
            self._put(shot, self.phase, self._rate)
        elif moved == 1 and not self._flowing:
            self._put(shot, from_phase, (1 - from_phase) / min(seconds, LEISURELY))
        elif moved == -1 and not self._flowing and old:
            self._put(old, 1.0 if self._after_rewind else self.phase, -1 / _BACKWARDS)
            self._after_rewind = shot
        else:
            self._put(shot, 1.0, 0.0)

    def _put(self, shot: Shot, phase: float, rate: float) -> None:
        old = self.shot
        self.shot, self.phase = shot, phase
        self._rate = rate
        self._after_rewind = None
        is_alike = old and _same_rows(old, shot) and np.array_equal(old.arms, shot.arms)
        if shot.context or not is_alike:  # it may be painted before it next advances
            self.poses = self._wanted()

    def _wanted(self) -> list[Pose]:
        poses = poses_of(self.shot, self.phase) if self.shot else []
        if self._flowing:
            return [dataclasses.replace(pose, detail=0.0) for pose in poses]
        return poses

    def advance(self, seconds: float) -> None:
        self.phase += self._rate * seconds
        if self._rate:
            self._unsettled = _SETTLING * _LAG_IN_FLOW
        else:
            self._unsettled -= seconds
        if self.phase >= 1 and self._rate > 0:
            self.phase, self._rate = 1.0, 0.0
        elif self.phase <= 0 and self._after_rewind:
            self._put(self._after_rewind, 1.0, 0.0)
        share = 1 - math.exp(-seconds / (_LAG_IN_BEATS if self._rate else _LAG_IN_FLOW))
        if self.shot and self.shot.context:
            share = 1.0  # or estimates for earlier contexts would linger beside this one's truth
        pairs = zip(self.poses, self._wanted(), strict=True)
        self.poses = [towards(pose, goal, share if self.is_moving else 1.0) for pose, goal in pairs]


def _same_rows(one: Shot, other: Shot) -> bool:
    styles = [[(row.agent_index, row.style) for row in shot.rows] for shot in (one, other)]
    return styles[0] == styles[1]
