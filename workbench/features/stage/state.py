"""A state: everything on the stage during one step. Arrays have a value for each arm on show."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from workbench.base.data_table import Table, table
from workbench.kernels.layout import Floats

Places = NDArray[np.int64]
Span = tuple[float, float]
MOST_ROWS = 3
BINS = 48  # of the piles; the painter joins two, three or four where there is little room


class RowStyle(Enum):
    """What a row draws beside its arms: whatever its agent chooses by."""

    VALUES = auto()  # estimates alone
    BOUNDS = auto()  # an estimate plus a bonus
    POSTERIORS = auto()  # a draw or a quantile from each posterior
    CHANCES = auto()  # a probability for each arm
    NUMBERS = auto()  # a score that is no reward
    MEANS = auto()  # a person, a plan or users' code: only the rewards' means are known
    HIDDEN = auto()  # a rival during a game: only its pulls


@dataclass(frozen=True)
class Outline:
    """The shape of an arm's rewards."""

    rewards: Floats
    widths: Floats  # from 0 to 1
    discrete: bool


@dataclass(frozen=True)
class Knowledge:
    """What an agent holds, just before or just after a step."""

    pulls: Floats
    waiting: Floats  # pulls whose reward has not arrived
    estimates: Floats  # NaN where there is none
    scores: Floats  # after a step: those that the next choice starts from, where they are known
    piles: Floats  # [arm, bin]: the rewards that have arrived, over the state's span
    dots: tuple[Floats, ...]  # the same rewards one by one; none for an arm that has many
    wins: Floats  # the share of an arm's rewards that are 1, where the arms are coins
    earned: float
    regret: float
    posterior: tuple[Floats, Floats] | None = None  # [arm, point]: rewards, and widths up to 1
    restarted_at: Floats | None = None  # the step after which an arm last began again, or 0
    forgotten: Floats | float = 0.0  # rewards from before that, which lie on no pile

    @property
    def on_piles(self) -> Floats:
        return self.pulls - self.waiting - self.forgotten


@dataclass(frozen=True)
class StageRow:
    """One agent, or the person who plays."""

    name: str
    agent_index: int | None  # None for the person
    style: RowStyle
    before: Knowledge
    after: Knowledge
    score_name: str = ""
    place: int | None = None  # of the pulled arm among those on show; None before the first step
    reward: float = np.nan  # NaN where it is a secret
    late: bool = False  # whether the reward has yet to arrive
    verdict: str = ""  # a word for the choice, such as "exploits", "tie" or "explores"
    coin: bool | None = None  # whether the agent's coin overruled its scores, if it tosses one
    lines: tuple[str, str, str] = ("", "", "")  # the numbers of each phase
    days: tuple[tuple[int, int], ...] = ()  # in the tie game, the latest guesses and ties


@dataclass(frozen=True)
class StageState:
    step: int  # 0 before the first pull
    arms: Places  # those on show, from 0
    names: tuple[str, ...]
    arm_count: int
    truth: Floats  # NaN where it is unknown or a secret
    outlines: tuple[Outline, ...]  # none where the truth is
    span: Span  # of the rewards
    coins: bool  # whether every reward is 0 or 1
    tie_game: bool
    rows: tuple[StageRow, ...]
    colours: tuple[str | None, ...]  # as the experiment's agents set them
    note: str = ""  # what the picture leaves out
    context: str = ""  # that the truth, the estimates and the piles are for, if there is one

    def tables(self) -> list[Table]:
        """The numbers on the stage: a line for each row and arm."""
        pieces = []
        for row in self.rows:
            pulled = np.arange(len(self.arms)) == row.place
            columns = {
                "agent": row.name,
                "step": self.step,
                "arm": self.arms + 1,
                "arm_name": list(self.names),
                "pulled": pulled.astype(np.int64),
                "reward": np.where(pulled, row.reward, np.nan),
                "pulls": row.after.pulls.astype(np.int64),
                "score": row.before.scores,
                "estimate_before": row.before.estimates,
                "estimate": row.after.estimates,
                "truth": self.truth,
            }
            pieces.append(table(len(self.arms), columns))
        return pieces
