"""Recorded choices with their rewards, and how they are laid out for the engine's lanes."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.likelihood import ARM, COUNTS, REWARD, STEP, STEP_VECTORS
from workbench.engine.pulls import Pulls, Whole
from workbench.engine.strip import aligned
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem

Play = Sequence[Pulls]  # one subject's blocks; the agent starts afresh at each


@dataclass(frozen=True, eq=False)
class Plays:
    """What each subject did, on the same arms.

    Args:
        problem: what an agent is told of the arms.
        subjects: each subject's play.
        batch: how many rewards arrived together.
        delay: how many steps late they arrived.
    """

    problem: Problem
    subjects: Sequence[Play]
    batch: int = 1
    delay: int = 0

    @functools.cached_property
    def choices(self) -> Whole:
        """How many choices each subject made."""
        return np.array([sum(len(block.arm) for block in play) for play in self.subjects])

    @functools.cached_property
    def places(self) -> Whole:
        """Each subject's place in the lanes of all `groups`. Like lengths share a group."""
        return np.argsort(np.argsort(self.choices, kind="stable"))

    @functools.cached_property
    def groups(self) -> list[Floats]:
        """The recorded steps of eight subjects at a time, as `side_by_side` gives them."""
        ordered = [self.subjects[at] for at in np.argsort(self.places)]
        return [side_by_side(ordered[at : at + WIDTH]) for at in range(0, len(ordered), WIDTH)]

    def halves(self) -> tuple["Plays", "Plays"]:
        """Return the plays of the first half of the subjects, and those of the others."""
        middle = len(self.subjects) // 2
        first, others = self.subjects[:middle], self.subjects[middle:]
        return replace(self, subjects=first), replace(self, subjects=others)


def side_by_side(plays: Sequence[Play]) -> Floats:
    """Return up to eight plays as [step, vector, lane]. Their blocks begin at the same steps."""
    lengths = [
        max(len(play[at].arm) for play in plays if at < len(play))
        for at in range(max(map(len, plays)))
    ]
    starts = np.cumsum([0, *lengths])
    steps = aligned(starts[-1], STEP_VECTORS)
    steps[:] = 0.0
    steps[:, STEP] = np.concatenate([np.arange(1, length + 1) for length in lengths])[:, None]
    for lane, play in enumerate(plays):
        for start, block in zip(starts, play, strict=False):
            own = steps[start : start + len(block.arm), :, lane]
            own[:, ARM], own[:, REWARD], own[:, COUNTS] = block.arm, block.reward, 1.0
    return steps
