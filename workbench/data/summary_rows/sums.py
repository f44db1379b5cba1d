"""Finding unlabelled sums: subtotals, grand totals, and the group rows of a pivot table."""

from dataclasses import dataclass

import numpy as np

from workbench.data.summary_rows.body import (
    HEAD_ROWS,
    LONGEST_BLOCK,
    Body,
    Reasons,
    end_rows,
    without,
)
from workbench.data.summary_rows.terms import Summands
from workbench.data.tables.table import Flags, Floats, Whole

SUBTOTAL = "is the sum of the rows above it"

_CLOSE = 1e-3  # relative tolerance for a sum, which allows for terms that were rounded to cents
# After one subtotal, another is unlikely to be chance, so this many terms are enough.
_FEWEST_AFTER_A_SUBTOTAL = 2
_MOST_SPACINGS = 40  # the most distances between subtotals that are tried; rare clicks suggest many
_MOST_INNER_LEVELS = 3  # of a pivot table, such as country, device and day
_TINY = 1e-9  # stands in for a sum of 0 in a division


def totals(body: Body, data: Flags) -> Reasons:
    """Find subtotals in the rows `data`, and a grand total or mean at the top or bottom."""
    subtotals = []
    if body.arms is None and len(body.values) > 1:  # in one column, sums by chance are common
        subtotals = find_subtotals(body.values, np.flatnonzero(data), body.fewest_terms)
    return _grand_totals(body, without(data, subtotals)) | dict.fromkeys(subtotals, SUBTOTAL)


def _grand_totals(body: Body, data: Flags) -> Reasons:
    """Return the first rows that sum up those below, and the last rows that sum up those above."""
    ends = end_rows(data)
    candidates = [row for row in ends if body.may_be_summary(row, data)]
    if not candidates:
        return {}
    bulk = Summands.of(body.values, without(data, ends))
    found: Reasons = {}
    for row in candidates:
        place = ends.index(row)
        near = ends[place + 1 :] if place < HEAD_ROWS else ends[:place]
        others = Summands.of(body.values[:, [one for one in near if one not in found]]).joined(bulk)
        if others.add_up_to(body.values[:, row], body.fewest_terms):
            found[row] = "is the sum of other rows"
        elif others.average_to(body.values[:, row]):
            found[row] = "is the mean of other rows"
    return found


def find_subtotals(values: Floats, rows: Whole, fewest_terms: int) -> list[int]:
    """Return the `rows` that equal, in every column, the sum since the previous subtotal."""
    found = _evenly_spaced(values, rows, fewest_terms)
    if found:  # a few rewards often add up by chance, so only the spacing is trusted
        rest = rows[rows > found[-1]]
        block = np.nan_to_num(values[:, rest])
        if len(rest) > _FEWEST_AFTER_A_SUBTOTAL and _ends_in_sum(block, _FEWEST_AFTER_A_SUBTOTAL):
            found.append(int(rest[-1]))
        return found
    while True:
        block = np.nan_to_num(values[:, rows[:LONGEST_BLOCK]])
        fewest = _FEWEST_AFTER_A_SUBTOTAL if found else fewest_terms
        ends = (end for end in _near_sums(block) if block[:, end].any())
        end = next((end for end in ends if _ends_in_sum(block[:, : end + 1], fewest)), None)
        if end is None:
            return found
        found.append(int(rows[end]))
        rows = rows[end + 1 :]


def _evenly_spaced(values: Floats, rows: Whole, fewest_terms: int) -> list[int]:
    """Return the rows of subtotals at regular intervals, such as after every seven days."""

    def fits(some: Whole, size: int) -> bool:
        whole = some[: len(some) // size * size]
        blocks = np.nan_to_num(values[:, whole]).reshape(-1, size)
        return len(whole) > size and _ends_in_sum(blocks, fewest_terms)

    head = rows[:LONGEST_BLOCK]
    for end in _near_sums(np.nan_to_num(values[:, head]))[:_MOST_SPACINGS]:
        if end > 1 and fits(head, end + 1) and fits(rows, end + 1):
            return [int(row) for row in rows[end :: end + 1]]
    return []


def _ends_in_sum(block: Floats, fewest_terms: int) -> bool:
    return Summands.of(block[:, :-1]).add_up_to(block[:, -1], fewest_terms)


def _near_sums(block: Floats) -> list[int]:
    """Return the rows that are close to the sum of all the rows before them."""
    is_close = np.isclose(np.cumsum(block, axis=1) - block, block, rtol=_CLOSE).all(axis=0)
    return [int(end) for end in np.flatnonzero(is_close)]


@dataclass(frozen=True)
class Pivot:
    """The rows of a pivot table, in which each group of rows has its sum on top."""

    heads: Whole
    inner: Whole | None  # the rows under the sums, or None if they are nested in several levels


def pivot(body: Body, data: Flags) -> Pivot | None:
    """Split the rows `data` into a pivot table's sums and other rows; None if it is not one."""
    rows = np.flatnonzero(data)
    block = np.nan_to_num(body.values[:, rows])
    if np.isin(block, (0, 1)).all():  # no sum is larger than its terms
        return None
    for levels in range(1, _MOST_INNER_LEVELS + 1):
        groups = _groups(block, levels)
        terms = sum(Summands.of(block[:, one[1:]]).terms_of(block[:, one[0]]) for one in groups)
        if len(groups) > 1 and terms >= body.fewest_terms:
            inner = rows[[at for group in groups for at in group[1:]]]
            return Pivot(rows[[group[0] for group in groups]], inner if levels == 1 else None)
    return None


def _groups(block: Floats, levels: int) -> list[range]:
    """Split the rows into groups, each a sum followed by its terms. Return [] if that fails.

    With several nested `levels`, each level adds up to the group's sum once. The last row may be
    left over, as a grand total.
    """
    groups = []
    head = 0
    while head < block.shape[1] - 1:
        expected = levels * block[:, [head]]
        sums = np.cumsum(block[:, head + 1 : head + LONGEST_BLOCK], axis=1)
        errors = (np.abs(sums - expected) / np.maximum(np.abs(expected), _TINY)).max(axis=0)
        if errors.min() > _CLOSE:
            return []
        size = 1 + int(np.flatnonzero(errors == errors.min())[-1])  # takes in any rows of zeros
        groups.append(range(head, head + 1 + size))
        head += 1 + size
    return groups
