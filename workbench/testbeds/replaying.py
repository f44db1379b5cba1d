"""Replays a log to learning agents, for off-policy evaluation (Li, Chu, Langford and Wang, 2011).

A row whose arm had probability p is shown with probability p_min/p. That makes the rows that are
shown a uniformly random log. A row counts as a step if the agent chooses its arm. Each run meets
the rows in an order of its own.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from workbench.base.declare import Answer, InputError, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.checks import assignment
from workbench.data.model.log import Log
from workbench.data.model.request import SHARES
from workbench.data.tables.limits import check_memory
from workbench.data.tables.table import Floats
from workbench.kernels.lanes import Bits, Lanes, Mask, State, any_lane, floor, lanes, minimum, where
from workbench.kernels.layout import Constants, Shapes
from workbench.kernels.streams import Purpose, fork, one_of, step_luck, uniform
from workbench.testbeds import row_context
from workbench.testbeds.rules import TestbedRules

MOST_ROWS = 10**9
SHAPES: Shapes = {**row_context.SHAPES, "row": (1,)}  # the row that is being shown


def _shifted(value: Lanes, luck: Bits, count: Lanes) -> Lanes:
    moved = value + one_of(luck, count)
    return where(moved >= count, moved - count, moved)


def _row_at(s: State, position: Lanes) -> tuple[Lanes, Mask]:
    """Return the log row at `position` in the run's shuffled order, and whether to show it.

    The rows lie in a rectangle, whose lines and columns are shifted in turn by hashes of the run's
    key. That is a Feistel network: a shuffle that needs no memory. After the last row, a new
    shuffle begins.
    """
    height, width = lanes(s.height), lanes(s.width)
    lap = floor((position + 0.5) / (height * width))
    place = position - lap * height * width
    line = floor((place + 0.5) / width)
    column = place - line * width
    key = fork(step_luck(s.key, Purpose.LOG_ROW, 0), lap)
    for turn in range(2):
        line = _shifted(line, fork(key, column + 2 * turn * width), height)
        column = _shifted(column, fork(key, line + (2 * turn + 1) * width), width)
    row = line * width + column
    is_offered = row < len(s.arm_of)
    row = minimum(row, len(s.arm_of) - 1)
    if len(s.offer_chance):
        is_offered = is_offered & (uniform(fork(key, row + 4 * width)) < s.offer_chance[row])
    return row, is_offered


def _next_row(s: State, luck: Bits) -> None:
    looking = s.waiting > 0.0
    row = lanes(s.row[0])
    while any_lane(looking):
        found, is_offered = _row_at(s, s.position)
        is_taken = looking & is_offered & ((s.sought < 0.0) | (s.arm_of[found] == s.sought))
        s.position = s.position + lanes(looking)
        row = where(is_taken, found, row)
        looking = looking & ~is_taken
    s.row[0] = row
    s.logged = s.arm_of[row]
    if len(s.pattern_of):
        row_context.show_pattern(s, s.pattern_of[row])


def _pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    return s.reward_of[s.row[0]]


def _know_no_means(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.means[a] = math.nan


RULES = TestbedRules(_know_no_means, _pay, next_row=_next_row)


@dataclass(frozen=True, eq=False)
class ReplayedLog:
    """A log prepared for replay, with its propensities and the number of steps it can supply."""

    log: Log
    propensity: str | None  # the testbed's parameter of that name

    @functools.cached_property
    def rows(self) -> int:
        """The number of pulls in the log. A row with a weight counts that many times."""
        return round(len(self.log.reward) if self.log.weight is None else self.log.weight.sum())

    @functools.cached_property
    def _chance(self) -> Floats:
        log = self.log
        if log.chance is not None:
            return log.chance
        if self.propensity == SHARES:
            return assignment.shares(log)
        if reason := assignment.why_not_even(log):
            answers = [Answer("Resample instead", {"mode": "resample"})]
            if not assignment.why_not_fixed(log):
                answers.insert(0, Answer("The split was fixed", {"propensity": SHARES}))
            question = f"the log does not look uniform: {reason}. Replay needs each row's chance"
            raise ask("propensity", f"{question}; name its column, if there is one.", *answers)
        return np.broadcast_to(1 / len(log.arms.names), len(log.reward))

    @functools.cached_property
    def supply(self) -> float:
        """How many steps an agent can expect from one pass through the log."""
        return self.rows * float(self._chance.min())

    @property
    def most_steps(self) -> int:
        """The most steps allowed: the expected `supply`, minus five standard deviations."""
        return max(math.floor(self.supply - 5 * math.sqrt(self.supply) + 1e-6), 0)

    def check(self, steps: int) -> None:
        """Raise `InputError` if the log cannot be replayed for so many `steps`."""
        log = self.log
        if log.weight is not None and (np.abs(log.weight - log.weight.round()) > 1e-6).any():
            raise refuse("mode", "replay needs whole numbers of pulls", mode="resample")
        if self.rows > MOST_ROWS:
            reason = f"replay takes at most {MOST_ROWS:,} pulls; resample them"
            raise refuse("mode", reason, mode="resample")
        if steps > self.most_steps:
            raise self._too_short(steps)
        offered = np.bincount(log.arms.codes, self._per_pull(self._chance.min() / self._chance))
        if offered.min() < self.supply / 4:
            arm = quoted(log.arms.names[int(offered.argmin())])
            reason = f"{arm} has far fewer rows than its chances imply, so it cannot be replayed"
            raise refuse("propensity", reason)
        columns = len(log.context.columns) if log.context and not log.context.segments else 0
        size = 2 * 8 * (4 * self.rows + columns * len(log.reward))
        check_memory("mode", size, "the number of rows or of context columns, or resample")

    def _per_pull(self, values: Floats) -> Floats:
        return values if self.log.weight is None else values * self.log.weight

    def _too_short(self, steps: int) -> InputError:
        reason = (
            f"this log supports at most {self.most_steps:,} steps of replay, not {steps:,}: it has "
            f"{self.rows:,} rows, and the smallest propensity is {self._chance.min():.3g}"
        )
        if self.most_steps:
            return refuse("mode", f"{reason}; lower steps")
        return refuse("mode", f"{reason}; resample, or analyse the log", mode="resample")

    def constants(self) -> Constants:
        """Return what the rules of a replay read from `s`."""
        log = self.log

        def each_pull(values: Floats) -> Floats:
            if log.weight is None:
                return values
            return np.repeat(values, log.weight.round().astype(np.int64))

        offer_chance = self._chance.min() / self._chance
        width = math.isqrt(self.rows - 1) + 1
        return {
            "width": width,
            "height": -(-self.rows // width),
            "arm_of": each_pull(log.arms.codes.astype(np.float64)),
            "reward_of": each_pull(log.reward),
            "offer_chance": each_pull(offer_chance) if offer_chance.min() < 1 else [],
            "pattern_of": each_pull(log.context.patterns[0].astype(float)) if log.context else [],
            **row_context.context_constants(log.context),
        }

    @functools.cached_property
    def variance(self) -> float:
        """The variance of an arm's rewards, averaged over the arms."""
        return float(self.log.rewards.tally().variance.mean())

    @functools.cached_property
    def doubt(self) -> str:
        """A warning of why a replay of this log may mislead, or "" if there is no reason."""
        if self.propensity == SHARES and (reason := assignment.why_not_fixed(self.log)):
            return f"The split was not fixed, so this replay misleads: {reason}."
        return assignment.misfit(self.log)
