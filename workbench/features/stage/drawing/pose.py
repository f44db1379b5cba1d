"""Where everything on the stage stands at one instant of a step.

A step's progress goes from 0 to 1, through three phases: choose, reward and learn.
"""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from workbench.features.stage.state import Knowledge, RowStyle, Span, StageRow, StageState
from workbench.kernels.layout import Floats

CHOOSE, REWARD, LEARN = range(3)
_PHASE_ENDS = (0.38, 0.66)
_HEADROOM = 0.08  # of the span, above the highest value
_SCALE_STEP = 0.125  # of the span; a scale that followed every value would never stand still


@dataclass(frozen=True)
class Pose:
    """The animated values of one row of the stage at one instant, with one entry per arm."""

    span: Span
    estimates: Floats
    scores: Floats
    posterior: tuple[Floats, Floats] | None
    light: Floats  # from 0 to 1: how far each arm is highlighted
    known: Knowledge  # the rewards that lie on the arms
    phase: int  # CHOOSE, REWARD or LEARN
    toss: float  # from 0 to 1: how far the choice has been made
    fall: float  # from 0 to 1: how far the reward has dropped
    learned: float  # from 0 to 1
    # from 0 to 1: the opacity of a single pull's marks, which fade in a fast run
    detail: float = 1.0


def _between(progress: float, start: float, end: float) -> float:
    """Return how far `progress` has gone from `start` to `end`, from 0 to 1."""
    return min(max((progress - start) / (end - start), 0.0), 1.0)


def eased(share: float) -> float:
    """Turn steady progress from 0 to 1 into progress that starts and ends slowly."""
    return share * share * (3 - 2 * share)


def mixed(start: Floats, end: Floats, share: float) -> Floats:
    """Interpolate from `start` to `end` by `share`. NaN or infinite entries jump to `end`."""
    if share <= 0:
        return start
    if share >= 1:
        return end
    with np.errstate(invalid="ignore"):
        return np.where(np.isfinite(start + end), start + (end - start) * share, end)


def _mixed_curves(
    start: tuple[Floats, Floats] | None, end: tuple[Floats, Floats] | None, share: float
) -> tuple[Floats, Floats] | None:
    if start is None or end is None:
        return end
    return mixed(start[0], end[0], share), mixed(start[1], end[1], share)


def _mixed_span(start: Span, end: Span, share: float) -> Span:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _span(state: StageState, row: StageRow, known: Knowledge) -> Span:
    """Return the range of the reward axis, widened to hold the agent's estimates and bounds."""
    low, high = state.span
    values = known.estimates
    if row.style is RowStyle.BOUNDS:
        values = np.concatenate((values, known.scores))
    elif row.style is RowStyle.POSTERIORS and state.coins:
        values = values[known.pulls > 0]
    values = values[np.isfinite(values)]
    unit = (high - low) * _SCALE_STEP
    over = max(values.max(initial=high) - high, 0.0)
    under = max(low - values.min(initial=low), 0.0)
    top = high + math.ceil(over / unit) * unit
    bottom = low - math.ceil(under / unit) * unit
    if not (state.outlines or state.coins) or (state.context and under):
        bottom -= (top - bottom) * _HEADROOM / 2
    return bottom, top + (top - bottom) * _HEADROOM


def _light(state: StageState, row: StageRow, toss: float) -> Floats:
    """Return how strongly each arm is highlighted, from 0 to 1.

    If the arm is drawn at random, the highlight runs along the arms and slows to a stop on it.
    """
    places = np.arange(len(state.arms))
    if row.place is None:
        return np.zeros(len(places))
    if row.style is RowStyle.CHANCES and toss < 1:
        at = (row.place - 0.9 * len(places) * (1 - toss) ** 2) % len(places)
        glow = min(4 * toss, 0.4 + 0.6 * toss**4)
        return np.asarray(np.maximum(0, 1 - np.abs(places - at)) * glow)
    return np.where(places == row.place, eased(_between(toss, 0.6, 1.0)), 0.0)


def pose_of(state: StageState, row: StageRow, progress: float) -> Pose:
    """Return a row's pose when the step has been played as far as `progress`."""
    before, after = row.before, row.after
    toss = _between(progress, 0.0, _PHASE_ENDS[CHOOSE] - 0.06)
    fall = _between(progress, _PHASE_ENDS[CHOOSE], _PHASE_ENDS[REWARD] - 0.05)
    learned = eased(_between(progress, _PHASE_ENDS[REWARD], 0.92))
    if 0 < learned < 1:
        span = _mixed_span(_span(state, row, before), _span(state, row, after), learned)
    else:
        span = _span(state, row, after if learned else before)
    if row.style is RowStyle.POSTERIORS and row.place is not None:
        scores = mixed(before.estimates, before.scores, eased(_between(toss, 0.0, 0.65)))
    elif row.style is RowStyle.BOUNDS and 0 < learned < 1:
        # An arm's first bound comes down from infinity, so it starts at the top.
        scores = mixed(np.minimum(before.scores, span[1]), after.scores, learned)
    else:
        scores = mixed(before.scores, after.scores, learned)
    return Pose(
        span=span,
        estimates=mixed(before.estimates, after.estimates, learned),
        scores=scores,
        posterior=_mixed_curves(before.posterior, after.posterior, learned),
        light=_light(state, row, toss),
        known=after if fall >= 1 else before,
        phase=sum(progress > end for end in _PHASE_ENDS),
        toss=toss,
        fall=fall,
        learned=learned,
    )


def poses_of(state: StageState, progress: float = 1.0) -> list[Pose]:
    return [pose_of(state.in_world(row.world), row, progress) for row in state.rows]


def towards(pose: Pose, goal: Pose, share: float) -> Pose:
    """Return `goal`, with its animated values moved only `share` of the way from `pose`.

    Doing this in every frame turns jumps into smooth movement.
    """
    return dataclasses.replace(
        goal,
        span=_mixed_span(pose.span, goal.span, share),
        estimates=mixed(pose.estimates, goal.estimates, share),
        scores=mixed(pose.scores, goal.scores, share),
        posterior=_mixed_curves(pose.posterior, goal.posterior, share),
        light=mixed(pose.light, goal.light, share),
        detail=pose.detail + (goal.detail - pose.detail) * share,
    )
