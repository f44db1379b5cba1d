"""Deciding what empty rewards mean. Leaving them out can change the winner."""

import re
from collections.abc import Sequence

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.data.tables.table import Flags, Floats, Labels, Table
from workbench.stats.equality import chance_if_equal
from workbench.stats.tally import Rewards
from workbench.stats.winners import ALPHA

_SHORTENED = r"^\s*\D?[0-9][0-9.,]*\s*[kKmM]\s*$"
_WORDS_FOR_NOTHING = ("na", "n/a", "nan", "null", "none", "[-–]", r"\\N")
_FEWEST_EMPTY = 20  # fewer empty rewards are taken for lost records
_MANY = 1 / 3  # such a share of the rows is too large to be lost records
_LEAVE_OUT = Answer("Leave those rows out", {"gaps": "skip"})


def settle_gaps(
    table: Table, at: int, rewards: Floats, arms: Labels, gaps: str, for_verdict: bool
) -> None:
    """Handle the empty `rewards` as the setting `gaps` says: "skip", "zero" or "auto".

    "zero" changes `rewards` in place. "auto" raises a `Question` if empty may mean 0.
    """
    absent = np.isnan(rewards) & table.kept
    if gaps == "skip" or not absent.any():
        return
    if (shortened := absent & table.contains(at, _SHORTENED)).any():
        rows = table.name_rows(shortened, at)
        raise ask("gaps", f"a reward is shortened in {rows}. Write it in full.", _LEAVE_OUT)
    absent &= ~_is_declared_missing(table, at)
    blank = absent & ~table.contains(at, r"\S")
    empty = blank | _words_for_nothing(absent, blank, table, at)
    if gaps == "zero":
        rewards[empty] = 0.0
    elif _may_mean_zero(table.kept, empty if for_verdict else blank, rewards, arms, for_verdict):
        reason = f"{empty.sum():,} rows have an empty reward. What does empty mean?"
        raise ask("gaps", reason, Answer("A reward of 0", {"gaps": "zero"}), _LEAVE_OUT)
    elif for_verdict and _may_mean_zero(table.kept, absent, rewards, arms, for_verdict):
        rows = table.name_rows(absent & ~empty, at)
        raise ask("gaps", f"the reward is no number in {rows}. If it is 0, write 0.", _LEAVE_OUT)


def check_holes(values: Floats) -> None:
    """Raise a `Question` if a table with a column for each arm has many holes, which may mean 0.

    `values` is indexed by arm and row. The end of a shorter column is no hole.
    """
    absent = np.isnan(values)
    is_inside = ~np.logical_and.accumulate(absent[:, ::-1], axis=1)[:, ::-1]
    holes = np.count_nonzero(absent & is_inside)
    if holes >= max(_FEWEST_EMPTY, _MANY * np.count_nonzero(is_inside)):
        reason = f"{holes:,} fields between the rewards have no number. If that means 0, write 0."
        raise ask("gaps", reason, Answer("Leave those fields out", {"gaps": "skip"}))


def _is_declared_missing(table: Table, at: int) -> Flags:
    """Return a mask of the rows whose reward is a word or a code of the setting `missing`."""
    declared = [re.escape(word) for word in table.reading.missing or ()]
    if not declared:
        return np.zeros(table.size, bool)
    return table.contains(at, _whole(declared)) | table.contains(at, "[0-9]")


def _words_for_nothing(absent: Flags, blank: Flags, table: Table, at: int) -> Flags:
    """Return a mask of the absent rewards that are the file's word for nothing.

    A database writes NULL where a spreadsheet leaves a blank. In a file that mostly has blanks,
    such a word says something else.
    """
    words = absent & table.contains(at, _whole(_WORDS_FOR_NOTHING))
    return words if words.sum() > blank.sum() else np.zeros_like(words)


def _whole(patterns: Sequence[str]) -> str:
    """Return a pattern for a field that is one of these, in any case."""
    return rf"(?i)^\s*(?:{'|'.join(patterns)})\s*$"


def _may_mean_zero(
    kept: Flags, empty: Flags, rewards: Floats, arms: Labels, for_verdict: bool
) -> bool:
    """Tell whether the empty rewards look unlike records that were lost at random.

    A simulation needs two signs of that, and a verdict only one.
    """
    if empty.sum() < _FEWEST_EMPTY:
        return False
    are_many = bool(empty.sum() >= _MANY * kept.sum())
    lacks_zeros = not (rewards <= 0).any()
    if not for_verdict:
        return are_many and lacks_zeros
    return are_many or lacks_zeros or _differ_by_arm(empty[kept], arms.of(kept))


def _differ_by_arm(empty: Flags, arms: Labels) -> bool:
    """Tell whether some arms have more empty rewards than chance explains."""
    shares = Rewards(len(arms.names), arms.codes, empty.astype(np.float64)).tally()[0]
    is_named = np.array([bool(name) for name in arms.names])
    return bool(is_named.sum() > 1) and chance_if_equal(shares[is_named], (0, 1)) <= ALPHA
