"""Which simple agent a person's game was most like."""

import numpy as np

from workbench.engine.pulls import Pulls
from workbench.features.fitting.likeness import Likeness
from workbench.features.stage.game import Game


def likeness_of(game: Game) -> Likeness | None:
    """Fit simple agents to the person's pulls, with a separate copy for each segment.

    Return None if segments have late rewards, since a copy could not tell when they arrived.
    """
    pulls, testbed = game.own_pulls(), game.testbed
    segments = game.segments[: len(game.pulls)]
    rows = [segments == segment for segment in np.unique(segments)]
    if len(rows) > 1 and (testbed.batch > 1 or testbed.delay):
        return None
    blocks = [Pulls(pulls.arm[own], pulls.reward[own]) for own in rows]
    return Likeness.of(game.experiment.cells[0].problem, blocks, testbed.batch, testbed.delay)
