"""Everything that the stage shows for one step, as plain data.

Only some of the arms may be on show. Arrays have a value for each of those, and an arm's "place" is
its index among them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.base.data_table import Table, table
from workbench.kernels.layout import Floats

Places = NDArray[np.int64]
Span = tuple[float, float]
MOST_ROWS = 3
BINS = 48  # of an arm's histogram; up to four are drawn as one where there is little room


class RowStyle(Enum):
    """How a row of the stage shows its agent's values, which depends on how it chooses."""

    VALUES = auto()  # estimates alone
    BOUNDS = auto()  # an estimate plus a bonus
    POSTERIORS = auto()  # a draw or a quantile from each posterior
    CHANCES = auto()  # a probability for each arm
    NUMBERS = auto()  # a score that is not on the scale of the rewards
    MEANS = auto()  # a person, a plan or users' code: only the rewards' means are known
    HIDDEN = auto()  # a rival during a game: only its pulls
    BRIEF = auto()  # an agent without room for a full row: only its pulls and totals

    @property
    def is_strip(self) -> bool:
        """Whether the row is only a thin strip that counts the pulls."""
        return self in (RowStyle.HIDDEN, RowStyle.BRIEF)


@dataclass(frozen=True)
class Outline:
    """The shape of the distribution of an arm's rewards."""

    rewards: Floats
    widths: Floats  # from 0 to 1
    discrete: bool


@dataclass(frozen=True)
class Knowledge:
    """What an agent has seen and believes, just before or just after a step."""

    pulls: Floats
    waiting: Floats  # pulls whose reward has not arrived
    estimates: Floats  # NaN where there is none
    scores: Floats  # after a step: those that the next choice starts from, where they are known
    piles: Floats  # [arm, bin]: a histogram of the arrived rewards, over the stage's span
    dots: tuple[Floats, ...]  # the same rewards one by one; none for an arm that has many
    wins: Floats  # the fraction of an arm's rewards that are 1, if all are 0 or 1
    earned: float
    regret: float
    posterior: tuple[Floats, Floats] | None = None  # [arm, point]: rewards, and widths up to 1
    restarted_at: Floats | None = None  # the step of each arm's latest restart, or 0
    forgotten: Floats | float = 0.0  # rewards that are not drawn, such as those before a restart

    @property
    def on_piles(self) -> Floats:
        """The number of rewards that are drawn on each arm."""
        return self.pulls - self.waiting - self.forgotten


class WorldKind(Enum):
    """Which picture the stage draws for a testbed with states."""

    ROOMS = auto()
    BOARD = auto()
    CART = auto()


@dataclass(frozen=True)
class WorldStep:
    """The data to draw one agent's step on a testbed with states, such as the corridor."""

    MOST_RETURNS: ClassVar[int] = 60

    kind: WorldKind | None  # None if the testbed has no picture
    name: str  # of the state
    state: int
    truth: Floats  # `truth`, `away` and `span` replace those of the `StageState`
    away: tuple[int, ...]
    span: Span
    largest: float  # the largest reward
    before: Floats  # the agent's estimates, as [state, arm]
    after: Floats
    optimal: Floats | None  # the true means, as [state, arm]
    looks_ahead: bool
    drawn: Mapping[str, Floats]  # the testbed's own fields after the step
    arm: int | None  # None before the first step
    reward: float
    target: float  # what the agent learns in place of the reward
    carry: float
    episode: int  # from 1
    steps_in: int  # the episode's steps, with this one
    returns: Floats  # of the latest episodes that have ended


@dataclass(frozen=True)
class StageRow:
    """The data to draw one row of the stage: one step of an agent or of the human player."""

    name: str
    agent_index: int | None  # None for the person
    style: RowStyle
    before: Knowledge
    after: Knowledge
    score_name: str = ""
    place: int | None = None  # of the pulled arm among those on show; None before the first step
    reward: float = np.nan  # NaN if it is hidden from the user
    late: bool = False  # whether the reward has yet to arrive
    verdict: str = ""  # a word for the choice, such as "exploits", "tie" or "explores"
    coin: bool | None = None  # whether a coin toss made it explore; None if it tosses no coin
    lines: tuple[str, str, str] = ("", "", "")  # the text for choosing, the reward and learning
    days: tuple[tuple[int, int], ...] = ()  # in the tie game, the latest guesses and ties
    world: WorldStep | None = None


@dataclass(frozen=True)
class StageState:
    """Everything that the stage draws at one step: the arms, and a row for each player."""

    step: int  # 0 before the first pull
    arms: Places  # those on show, from 0
    names: tuple[str, ...]
    arm_count: int
    truth: Floats  # the true means; NaN if unknown or hidden from the user
    outlines: tuple[Outline, ...]  # empty if the true means are unknown or hidden
    span: Span  # of the rewards
    coins: bool  # whether every reward is 0 or 1
    tie_game: bool
    rows: tuple[StageRow, ...]
    colours: tuple[str | None, ...]  # as the experiment's agents set them
    note: str = ""  # what the picture leaves out
    context: str = ""  # in words, if there is one; the means, estimates and piles are for it
    away: tuple[int, ...] = ()  # the places of the arms that are unavailable

    def on_offer(self, values: Floats) -> Floats:
        """Return a copy of `values`, one per arm on show, with −∞ for the unavailable arms."""
        offered = values.copy()
        offered[list(self.away)] = -np.inf
        return offered

    def in_world(self, world: WorldStep | None) -> "StageState":
        """Return the stage with the true values and available arms of one agent's current state.

        If `world` is None, the testbed has no states and the stage is returned unchanged.
        """
        if world is None:
            return self
        return replace(
            self, truth=world.truth, away=world.away, span=world.span, context=world.name
        )

    def has_machines(self, row: StageRow) -> bool:
        """Tell whether a row's arms are slot machines, as for a person in a game."""
        return row.agent_index is None and not self.tie_game and bool(np.isnan(self.truth).all())

    def tables(self) -> list[Table]:
        """Return the numbers on the stage, with a line for each agent and arm."""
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
                "truth": self.in_world(row.world).truth,
            }
            pieces.append(table(len(self.arms), columns))
        return pieces
