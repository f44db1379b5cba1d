"""Helpers for the figures of a single run: the axis of arms, and the start of a caption."""

from collections.abc import Sized

import numpy as np

from workbench.figures.scale import Axis
from workbench.results.watch import Watch

_MOST_ARMS = 12


def arm_axis(names: tuple[str, ...], label: str = "Arm") -> Axis:
    """Return an axis with the arms at 1, 2, 3 and so on."""
    numbered = len(names) > 20 and names[-1] == str(len(names))
    ticks = None if numbered else {at + 1.0: name for at, name in enumerate(names)}
    return Axis(label, (0.5, len(names) + 0.5), whole=True, names=ticks, grid=False)


def arm_at(x: float, arms: Sized) -> int:
    """Return the arm, counted from 0, that is nearest to a place on an `arm_axis`."""
    return min(max(round(x), 1), len(arms)) - 1


def main_arms(watch: Watch) -> tuple[list[int], str]:
    """Return the indices of the arms to plot, and a note for the caption or "".

    With more than 12 arms, only 8 are kept: the most pulled, and the best if it is known.
    """
    counts, truth = watch.history.counts[-1], watch.record.truth
    if watch.cell.problem.has_states and len(counts) <= _MOST_ARMS:
        return np.flatnonzero(watch.record.available).tolist(), ""
    if len(counts) <= _MOST_ARMS:
        return list(range(len(counts))), ""
    merit = counts.astype(float)
    which = "The most pulled"
    if np.isfinite(truth).all() and not watch.cell.problem.features:
        merit[truth.argmax()] = np.inf
        which = "The best and the most pulled"
    arms = sorted(np.argsort(-merit, kind="stable")[:8].tolist())
    return arms, f"{which} of {len(counts):,} arms."


def who(watch: Watch) -> str:
    """Return the agent's name and the run's number, for a caption."""
    return f"{watch.cell.label}, run {watch.run + 1:,}"


def who_and_when(watch: Watch) -> str:
    """Return the agent's name and the numbers of the run and the step, for a caption."""
    return f"{who(watch)}, step {watch.step:,}"
