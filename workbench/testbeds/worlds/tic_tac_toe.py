"""Tic-tac-toe, against an opponent of any skill or against the agent itself."""

import functools

import numpy as np

from workbench.base.declare import Slider, param, refuse
from workbench.kernels.lanes import Bits, Lanes, Row, State, as_float, bits, lanes, maximum, where
from workbench.kernels.layout import Constants, Floats, Shapes
from workbench.kernels.maths import ONE_BITS
from workbench.kernels.memory import extras
from workbench.kernels.streams import fork, one_of, uniform
from workbench.testbeds.contextual import place_nothing
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import TestbedRules, go_to
from workbench.testbeds.worlds import boards
from workbench.testbeds.worlds.base import World, show_values, with_exact_ties
from workbench.testbeds.worlds.boards import TAKEN, WON

_REPLY_LIST_SIZE = 10  # a list of replies holds their number, and then their squares


def _offer_free_squares(s: State, offers: Row, t: int, luck: Bits) -> None:
    taken = bits(s.taken_squares[s.segment])
    for a in range(9):  # a square's bit becomes the sign of a 1
        offers[a] = maximum(as_float(((taken >> a) << 63) | ONE_BITS), 0.0)


def _moves_with(s: State, arm: Lanes) -> Lanes:
    """Return the game's moves so far and this one, as the digits of a number: see `boards_of`."""
    return where(extras(s).carry == 0.0, 0.0, s.moves[0]) * 10.0 + arm + 1.0


def _move_and_pass(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    after = s.after[s.segment * 9.0 + arm]
    s.moves[0] = _moves_with(s, arm)
    go_to(s, maximum(after, 0.0), where(after >= 0.0, -1.0, 0.0))
    return lanes(after == WON)


def _move_and_reply(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    after = s.after[s.segment * 9.0 + arm]
    goes_on, position = after >= 0.0, maximum(after, 0.0)
    is_careful = lanes(uniform(fork(luck, 0)) < s.skill)
    listed_at = (2.0 * position + is_careful) * _REPLY_LIST_SIZE
    reply = s.replies[listed_at + 1.0 + one_of(fork(luck, 1), s.replies[listed_at])]
    end = where(goes_on, s.after[position * 9.0 + reply], after)
    moves = _moves_with(s, arm)
    s.moves[0] = where(goes_on, 10.0 * moves + reply + 1.0, moves)
    go_to(s, maximum(end, 0.0), lanes(end >= 0.0))
    return where(end == WON, where(goes_on, -1.0, 1.0), 0.0)


@functools.cache
def _tables() -> dict[str, Floats]:
    after = boards.positions().after
    free = after != TAKEN
    replies = np.zeros((len(after), 2, _REPLY_LIST_SIZE))
    for is_careful, allowed in enumerate((free, boards.best_moves())):
        replies[:, is_careful, 0] = allowed.sum(axis=1)
        replies[:, is_careful, 1:] = np.argsort(~allowed, axis=1, kind="stable")
    return {
        "after": after.ravel().astype(float),
        "taken_squares": ~free @ 2.0 ** np.arange(9),  # a binary digit for each square
        "replies": replies.ravel(),
    }


@functools.cache
def _board_names() -> tuple[str, ...]:
    return tuple(f"board {one[:3]}/{one[3:6]}/{one[6:]}" for one in boards.positions().boards)


def boards_of(moves: float) -> list[str]:
    """Return every board of a game so far, from the empty one on, without rotating any.

    `moves` is the testbed's field of that name. Each of its digits is a square, from 1, of the
    stored orientation of the board before it.
    """
    played = [boards.EMPTY]
    for digit in f"{moves:.0f}":
        played.append(boards.marked(played[-1], boards.stored(played[-1])[1][int(digit) - 1]))
    return played


class TicTacToe(World):
    """Each board is a bandit whose arms are the free squares. Only the end of a game pays."""

    kind = "tic-tac-toe"
    kind_gives_way = True
    title = "Tic-tac-toe"
    rule_text = "The reward is 1 for a win, −1 for a loss, and else 0"
    opponent: str = param(
        "computer",
        "Who makes O's moves: the computer, as part of a step, or the agent itself.",
        forms="",
        words=("computer", "self"),
    )
    skill: float = param(
        0.0,
        "The chance that the computer replies with a best move. Otherwise it takes any square.",
        low=0,
        high=1,
        slider=Slider(0, 1),
    )

    @property
    def plays_itself(self) -> bool:
        return self.opponent == "self"

    def check(self) -> None:
        super().check()
        if self.plays_itself and self.skill:
            reason = "is the computer's, but here the agent plays against itself"
            raise refuse("skill", reason, skill=0.0)

    def arm_count(self) -> int:
        return 9

    def segment_names(self) -> tuple[str, ...]:
        return _board_names()[: None if self.plays_itself else boards.positions().of_x]

    def bounds(self) -> Interval:
        return -1.0, 1.0

    def optimal_values(self, discount: float) -> Floats:
        if self.plays_itself:
            return with_exact_ties(boards.values_against_itself(discount))
        return with_exact_ties(boards.values_against(self.skill, discount))

    def shapes(self) -> Shapes:
        return {"moves": (1,)}

    def constants(self) -> Constants:
        return {**_tables(), "skill": self.skill}

    def rules(self) -> TestbedRules:
        pay = _move_and_pass if self.plays_itself else _move_and_reply
        return TestbedRules(
            place_nothing, pay, show_values, available=_offer_free_squares, has_states=True
        )
