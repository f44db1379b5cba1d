"""The episodes of a traced run on a testbed with states."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.records import Record, Steps
from workbench.kernels.layout import Floats

_MOST_KEPT = 200_000  # with more, only every second entry is kept


@dataclass(frozen=True)
class Episodes:
    """The ends of a run's episodes, with running totals. The first entry is for step 0.

    An episode's return is the sum of its rewards. Where turns pass, it is that of the player who
    moved first. There is an entry for each episode, until a very long run has too many.
    """

    end: Steps
    count: Steps  # of the episodes so far
    total: Floats  # of their returns
    earned: float = 0.0  # the total with the unfinished episode's rewards
    side: float = 1.0  # −1 if the other player is to move
    ended: int = 0  # how many episodes have ended, whether or not they have an entry
    stride: int = 1  # the episodes from one entry to the next
    passes_turns: bool = False

    def then(self, record: Record) -> "Episodes":
        """Return a copy that also has the episodes which end in `record`, the run's next steps."""
        has_ended = record.carry == 0
        flips = self.side * np.cumprod(np.where(record.carry < 0, -1.0, 1.0))
        ends = np.flatnonzero(has_ended)
        # An episode's first player has the sign 1, however many turns came before the episode.
        sides = flips * np.append(1.0, flips[ends])[np.cumsum(has_ended)]
        earned = self.earned + np.cumsum(record.reward * np.append(self.side, sides[:-1]))
        count = np.append(self.count, self.ended + 1 + np.arange(len(ends)))
        stride = self.stride * (2 if len(self.count) > _MOST_KEPT else 1)
        kept = count % stride == 0
        return Episodes(
            np.append(self.end, record.step[ends])[kept],
            count[kept],
            np.append(self.total, earned[ends])[kept],
            float(earned[-1]),
            float(sides[-1]),
            self.ended + len(ends),
            stride,
            self.passes_turns or bool((record.carry < 0).any()),
        )

    def until(self, step: int) -> "Episodes":
        """Return the episodes that have ended by `step`. Do not call `then` on the result."""
        kept = int(np.searchsorted(self.end, step, "right"))
        return replace(self, end=self.end[:kept], count=self.count[:kept], total=self.total[:kept])

    def returns(self, latest: int) -> Floats:
        """Return the total reward of each of the last `latest` episodes.

        In a very long run, each value is the mean over a group of `stride` episodes.
        """
        return np.diff(self.total[-latest - 1 :]).round(9) / self.stride


NO_EPISODES = Episodes(np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1))
