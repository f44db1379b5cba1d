"""Finds which simple agent best explains a person's pulls in a game."""

import numpy as np

from workbench.engine.pulls import Pulls
from workbench.features.fitting.likeness import Likeness
from workbench.features.stage.game import Game


def likeness_of(game: Game) -> Likeness | None:
    """Fit simple agents to the person's pulls, with a separate copy for each segment.

    Return None if there are several segments and delayed or batched rewards, which it cannot fit.
    """
    pulls, testbed = game.own_pulls(), game.testbed
    segments = game.segments[: len(game.pulls)]
    rows = [segments == segment for segment in np.unique(segments)]
    if len(rows) > 1 and (testbed.batch > 1 or testbed.delay):
        return None
    blocks = [Pulls(pulls.arm[own], pulls.reward[own]) for own in rows]
    return Likeness.of(game.experiment.cells[0].problem, blocks, testbed.batch, testbed.delay)
