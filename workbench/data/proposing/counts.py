"""Asking whether each row of a log stands for many pulls."""

from dataclasses import dataclass

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import hashed
from workbench.data.proposing.proposal import is_numeric
from workbench.data.tables import names
from workbench.data.tables.decimals import without_gaps
from workbench.data.tables.table import Floats, Labels, Table, Whole, is_whole

TOTALS_ADVICE = (
    "Totals of an amount such as revenue hide how much visitors differ, so cannot show a winner. "
    "Export a row for each visitor, with 0 for those who paid nothing, or each variant's mean and "
    "sd. If a row is one user, give the unit"
)
_COUNT_NAMES = (names.AUDIENCES, names.FREQUENCIES, names.OCCASIONS)  # the likeliest first
_SHORT = 100_000  # rows; a longer file is not a report of counts
_MOST_SUSPECTS = 10  # the most candidate columns that are read in full, which takes time
_MOST_ANSWERS = 3  # more buttons than these and "One pull" would not fit in a row
_MOST_LABELLING = 4  # columns, such as date and device, that together may name a report's row
_MOST_EXCEEDING = 0.1  # the share of rows that may have more successes than trials (late sales)
_ARMS_IN_A_PERIOD = 1.5  # on average; a report has two or more, but some rows may be absent
_ARMS_FOR_A_REWARD = 1.3  # on average; the arms of a frequency table share many of their values


def check_counts(table: Table, used: dict[str, int], arms: Labels, rewards: Floats) -> None:
    """Raise a `Question` if an unused column seems to count the pulls in each row.

    `used` maps each role to its column's position. `arms` and `rewards` cover the kept rows.
    """
    spare = [at for at in range(len(table.names)) if at not in used.values()]
    numeric = [
        at for at in spare if not names.is_counter(table.names[at]) and is_numeric(table, at)
    ]
    if not numeric:
        return
    is_one_for_each_arm = len(rewards) == len(arms.names)
    labelling = [at for at in spare if at == 0 or at not in numeric]
    rows = _Rows(
        reward=table.reference(used["reward"]),
        name=table.names[used["reward"]],
        rewards=rewards,
        one_for_each_arm=is_one_for_each_arm,
        are_summaries=is_one_for_each_arm or _one_row_a_period(table, labelling, arms),
        are_frequencies=_is_frequency_table(arms, rewards),
    )
    suspects = [
        at
        for at in numeric
        if (table.names[at] not in names.RATES or rows.are_frequencies)
        and (_is_count_name(table.names[at]) or rows.are_summaries or rows.are_frequencies)
    ]
    suspects.sort(key=lambda at: _rank(table.names[at]))
    found: dict[str, list[Answer]] = {}
    for at in suspects[:_MOST_SUSPECTS]:
        counts = table.parse([at])[0][0][table.kept]
        given = without_gaps(counts)
        if not len(given) or given.min() < 0 or given.max() <= 1 or not is_whole(given).all():
            continue
        name = table.names[at]
        answers = rows.answers(table.reference(at), name, counts)
        if answers or name in names.AUDIENCES or (rows.are_summaries and name in names.OCCASIONS):
            found[table.reference(at)] = answers
    if found:
        raise _question(found)


def _rank(name: str) -> int:
    found = (rank for rank, family in enumerate(_COUNT_NAMES) if name in family)
    return next(found, len(_COUNT_NAMES))


def _is_count_name(name: str) -> bool:
    return any(name in family for family in _COUNT_NAMES)


@dataclass(frozen=True)
class _Rows:
    """Facts about a log's rows that help to judge whether a column counts their pulls."""

    reward: str  # the column of rewards, as a setting refers to it
    name: str  # that column's heading
    rewards: Floats
    one_for_each_arm: bool
    are_summaries: bool  # whether there is one row for each arm, or for each arm and day
    are_frequencies: bool

    def answers(self, column: str, name: str, counts: Floats) -> list[Answer]:
        """Return what the `counts` in a column headed `name` could mean, likeliest first."""
        answers = self._as_trials(column, name, counts)
        is_frequency = name in names.FREQUENCIES
        weight = Answer(f"{column} equal pulls", {"weight": column})
        if self.are_frequencies and is_frequency:
            return [weight, *answers]
        is_mean = self.name in names.AVERAGES and _is_count_name(name)
        if self.are_frequencies or is_mean or (is_frequency and not answers):
            return [*answers, weight]
        return answers

    def _as_trials(self, column: str, name: str, counts: Floats) -> list[Answer]:
        are_whole = bool(is_whole(self.rewards).all())
        are_shares = not are_whole and self.rewards.min() >= 0 and self.rewards.max() <= 1
        if are_shares or self.name in names.RATES:
            if _is_count_name(name) or self.one_for_each_arm:
                keys = {"reward": None, "rate": self.reward, "trials": column}
                return [Answer(f"{self.reward} is a share of {column}", keys)]
        elif are_whole and name in names.FAILURES:
            if self.are_summaries:
                return [Answer(f"{self.reward} against {column}", {"failures": column})]
        elif are_whole and self._could_be_successes(name, counts):
            return [Answer(f"{self.reward} out of {column}", {"trials": column})]
        return []

    def _could_be_successes(self, name: str, counts: Floats) -> bool:
        is_audience = name in names.AUDIENCES
        if self.rewards.max() <= 1:
            return bool(is_audience and np.nanmin(counts) > 1 and not self.are_frequencies)
        if is_audience and self.name not in names.AMOUNTS:
            return True
        fits = self.rewards.min() >= 0 and np.mean(counts < self.rewards) < _MOST_EXCEEDING
        is_far_above = self.are_summaries and not (self.rewards > counts / 2).any()
        return bool(fits and (_is_count_name(name) or self.one_for_each_arm or is_far_above))


def _question(found: dict[str, list[Answer]]) -> Exception:
    answers = [answer for some in found.values() for answer in some][:_MOST_ANSWERS]
    key = "weight" if answers and "weight" in answers[0].values else "trials"
    column = quoted(next((name for name in found if found[name]), next(iter(found))))
    reason = f"each row may stand for many pulls, which {column} counts. What is a row?"
    if not answers:
        reason = f"each row may add up many pulls, as {column} suggests. {TOTALS_ADVICE}."
    return ask(key, reason, *answers, Answer("One pull", {key: "none"}))


def _one_row_a_period(table: Table, columns: list[int], arms: Labels) -> bool:
    """Tell whether there is one row per arm and date (or date and device), as in a report."""
    if len(arms.codes) > _SHORT:
        return False
    key: Whole = np.zeros(len(arms.codes), np.uint64)
    for at in columns[:_MOST_LABELLING]:
        key = hashed([key, table.hashes(at)[table.kept]])
        if _is_once_each(key, arms):
            return True
    return False


def _is_once_each(key: Whole, arms: Labels) -> bool:
    periods = np.unique(key, return_inverse=True)[1]
    pairs = np.unique(periods * len(arms.names) + arms.codes)
    return bool(len(pairs) == len(periods) >= _ARMS_IN_A_PERIOD * (periods.max() + 1))


def _is_frequency_table(arms: Labels, rewards: Floats) -> bool:
    """Tell whether the rows look like a frequency table: one for each arm and reward value."""
    if not len(arms.names) < len(rewards) <= _SHORT:
        return False
    pairs = np.unique(np.column_stack([arms.codes, rewards]), axis=0)
    return len(pairs) == len(rewards) >= _ARMS_FOR_A_REWARD * len(np.unique(rewards))
