"""Finding summary rows by their label, such as "Total" or a word in a column of dates."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.data.summary_rows.body import (
    FOOT_ROWS,
    HEAD_ROWS,
    LONGEST_BLOCK,
    Body,
    Reasons,
    without,
)
from workbench.data.summary_rows.terms import Summands, roundings
from workbench.data.tables.names import DEVIATIONS, MEANS, SUMMARY_LABEL, SUMS, TOTAL_LABEL
from workbench.data.tables.numbers import is_reward
from workbench.data.tables.table import Flags, Floats, Whole, is_whole

_FEWEST_HEADLINE_WORDS = 3  # "Grand total" and "All users" have two
_LEAST_TOTAL = 1.5  # a total is at least this many times the largest row; two similar arms give 2
# A subtotal comes after four rows or more, as for the weeks of a month. But even a short table may
# have a sum, a mean and a deviation.
_ROWS_FOR_AN_ODD_ONE, _ALWAYS_FEW = 4, 3
_AGREEMENT = 0.002  # relative tolerance; the label is evidence too, so three right digits will do


@dataclass(frozen=True, eq=False)
class SummaryWord:
    """A label such as "Total" that may mark a summary row, and the rows that have it."""

    text: str
    rows: Whole
    is_in_arm_column: bool


def summary_words(body: Body) -> list[SummaryWord]:
    """Find words such as "Total" in the columns where people write them."""
    last = len(body.table.names) - 1
    before_numbers = max(min(body.positions) - 1, 0)
    columns = {body.first_column, min(body.first_column + 1, last), before_numbers, last}
    found = []
    for at in sorted(columns if body.arm_column is None else columns | {body.arm_column}):
        for text, rows in _search(body, at).items():
            rows = rows[body.filled[rows]]
            if 0 < len(rows) <= body.filled.sum() / 2 and not is_reward(text):
                found.append(SummaryWord(text, rows, at == body.arm_column))
    return found


def _search(body: Body, at: int) -> dict[str, Whole]:
    if body.arms is not None and at == body.arm_column:
        names, codes = body.arms.names, body.arms.codes
        found = [code for code, name in enumerate(names) if re.fullmatch(SUMMARY_LABEL, name)]
        return {names[code]: np.flatnonzero(codes == code) for code in found}
    for position, column in zip(body.positions, body.values, strict=False):
        if position == at and not (np.isnan(column) & body.filled).any():
            return {}  # it holds only numbers
    # In a column full of words, such as people's names, "Max" does not suggest a summary.
    return body.table.search(at, TOTAL_LABEL if _is_full_of_words(body, at) else SUMMARY_LABEL)


def _is_full_of_words(body: Body, at: int) -> bool:
    fields = Counter(body.table.sample(at))
    words = sum(fields[one] for one in fields if one and not re.search(r"\d", one))
    is_mostly_words = 2 * words > fields.total()
    return is_mostly_words and (words > HEAD_ROWS + FOOT_ROWS or body.arms is not None)


def odd_labels(body: Body, data: Flags) -> Reasons:
    """Find the few rows whose label has no digit, in a first column of dates or ids."""
    first = body.first_column
    if first in body.positions or first == body.arm_column:
        return {}
    odd = data & ~body.table.contains(first, "[0-9]")
    usual = data & ~odd
    count = int(usual.sum())
    if count <= 1 or odd.sum() > max(count / _ROWS_FOR_AN_ODD_ONE, min(count - 1, _ALWAYS_FEW)):
        return {}
    rows = np.flatnonzero(odd)
    if body.arms is not None and len(rows):  # a pull may just lack its date or its user
        codes = body.arms.codes
        stands_out = (body.values[:, rows] > Summands.of(body.values, usual).high[:, None]).any(
            axis=0
        )
        has_arm = (codes[rows] > 0) | bool(body.arms.names[0])
        rows = rows[(stands_out | ~np.isin(codes[rows], codes[usual])) & has_arm]
    return dict.fromkeys(rows.tolist(), "is labelled unlike the other rows")


def summary_labels(body: Body, words: list[SummaryWord], data: Flags) -> Reasons:
    """Find the rows labelled with one of `words`, except words that seem to name an arm."""
    arms = _arm_names(body, words, data)
    rows = (row for word in words if word not in arms for row in word.rows.tolist())
    return dict.fromkeys(rows, "is labelled as a summary")


def _arm_names(body: Body, words: list[SummaryWord], data: Flags) -> list[SummaryWord]:
    """Return the `words` that seem to name arms: repeated ones such as "Max", and headlines.

    "All you need" counts as a headline if most arms have names of several words, and its row's
    value is too small to be a total.
    """
    named = [word for word in words if word.is_in_arm_column]
    if body.arms is None or not named:
        return []
    found = [one for one in named if len(one.rows) > 1 and not re.fullmatch(TOTAL_LABEL, one.text)]
    usual_length = np.median([len(name.split()) for name in body.arms.names])
    sizes = {
        word: np.nan_to_num(body.values[-1, word.rows].max(), nan=np.inf)
        for word in named
        if min(usual_length, len(word.text.split())) >= _FEWEST_HEADLINE_WORDS
        and not re.match(f"{TOTAL_LABEL}:", word.text)
    }
    largest = Summands.of(body.values, data).high[-1]
    for word in sorted(sizes, key=sizes.__getitem__):
        if sizes[word] < _LEAST_TOTAL * largest:
            found.append(word)
            largest = max(largest, sizes[word])
    return found


def true_labels(body: Body, words: list[SummaryWord], data: Flags) -> Reasons:
    """Return the rows whose values are the statistic that their label names.

    The statistic may cover the rows `data` alone, or also arms with names such as "Max".
    """
    found = _true_words(body, words, data, _arm_names(body, words, data))
    return {row: "sums up other rows" for word in found for row in word.rows.tolist()}


def _true_words(
    body: Body, words: list[SummaryWord], data: Flags, arms: list[SummaryWord]
) -> list[SummaryWord]:
    with_arms = data.copy()
    for arm in arms:
        with_arms[arm.rows] = True
    with_arms = without(with_arms, *(word.rows for word in words if word not in arms))

    def fits(word: SummaryWord, others: Flags) -> bool:
        return all(_is_as_labelled(body, int(row), word.text, others) for row in word.rows)

    def fits_with_arms(word: SummaryWord) -> bool:
        # An arm's whole-number reward often equals the other arms' rounded mean by chance.
        may_be_chance = not body.are_counts and is_whole(body.values[:, word.rows]).all()
        return not (word in arms and may_be_chance) and fits(word, without(with_arms, word.rows))

    found = [word for word in words if fits(word, data) or (arms and fits_with_arms(word))]
    real_arms = [arm for arm in arms if arm not in found]
    if real_arms and real_arms != arms:  # a daily "Mean" was taken for an arm, and spoilt the sums
        found += _true_words(body, [word for word in words if word not in found], data, real_arms)
    return found


def _is_as_labelled(body: Body, row: int, label: str, data: Flags) -> bool:
    def agrees(value: float, slack: float, column: Floats) -> bool:
        terms = column[~np.isnan(column)]
        if len(terms) <= 1:
            return label in SUMS and len(terms) == 1 and value == terms[0]
        statistics = [terms.sum()] if label in SUMS else []
        if label in MEANS:
            statistics.append(terms.mean())
        if label in DEVIATIONS:
            statistics += [terms.std(), terms.std(ddof=1)]
        return any(abs(value - one) <= slack for one in statistics)

    given = ~np.isnan(body.values[:, row])
    own = body.values[given, row]
    slacks = np.maximum(roundings(own), np.abs(own) * _AGREEMENT)
    return any(all(map(agrees, own, slacks, scope[given])) for scope in _scopes(body, row, data))


def _scopes(body: Body, row: int, data: Flags) -> Iterator[Floats]:
    """Yield the values of each set of rows that a summary in this row might be about."""
    for side in (slice(row, None, -1), slice(row, None)):  # the block above, and the block below
        is_data, filled = data[side][:LONGEST_BLOCK], body.filled[side][:LONGEST_BLOCK]
        start = int(is_data.argmax())
        others = np.flatnonzero(filled[start:] & ~is_data[start:])
        block = slice(start, start + others[0] if len(others) else len(is_data))
        yield body.values[:, side][:, block][:, is_data[block]]
    yield body.values[:, data]
    if body.arms is not None:
        codes = body.arms.codes
        yield body.values[:, data & (codes == codes[row])]
        # A pivot table's "A Total" follows the rows of A.
        yield body.values[:, data & (codes == codes[row - 1])]
