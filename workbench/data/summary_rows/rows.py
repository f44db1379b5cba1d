"""Rows that are no data: totals, statistics, a second table.

A row is left out unasked on two signs, its label and its values. One sign raises a question.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.base.declare.param import LONGEST_LIST
from workbench.data.summary_rows.footer import find_footer
from workbench.data.summary_rows.nesting import check_subtotals_on_top
from workbench.data.summary_rows.terms import (
    LONGEST_BLOCK,
    Terms,
    find_subtotals,
    last_rows,
    rounding,
)
from workbench.data.tables.names import DEVIATIONS, MEANS, SUMMARY_LABEL, SUMS, TOTAL_LABEL, folded
from workbench.data.tables.numbers import is_missing, is_reward
from workbench.data.tables.table import Flags, Floats, Labels, Table, Whole, listed

_HEAD, _FOOT = 2, 6  # how many rows at each end may be summaries that have no label
_FOLLOWS = "follows a summary"
_MOST_CHECKED = 20  # columns: more add time, and no certainty


def settle_rows(
    table: Table,
    positions: Sequence[int],
    values: Floats,
    arms: tuple[int, Labels] | None = None,
    counts: bool = False,
) -> None:
    """Leave out the summaries among a table's rows, or ask about them.

    `values` has a row for each column at `positions`, those that a total would add up. `arms` is
    a log's column of arms. With `counts`, the values are so large that chance explains no sum.
    """
    if table.reading.skip_rows == "none":
        return
    signs = _Signs(table, positions, values[:_MOST_CHECKED], arms, counts)
    sure, doubtful = signs.judge()
    if doubtful and table.reading.skip_rows is None:
        raise _question(table, sorted(sure), doubtful)
    if sure:
        named = listed([table.name_row(index) for index in sorted(sure)[:10]], len(sure))
        if len(sure) == 1:
            table.notes.append(f"Row {named} sums up other rows and is left out.")
        else:
            table.notes.append(f"Rows {named} sum up other rows and are left out.")
        table.kept[sure] = False
    if doubtful:
        first, *others = sorted(doubtful)
        note = f"Row {table.name_row(first)} {doubtful[first]}, but is kept."
        if others:
            note += f" Also in doubt, and kept: {_numbered(table, others)}."
        table.notes.append(note)


def _numbered(table: Table, indices: list[int]) -> str:
    rows = listed([f"{table.first_row + index:,}" for index in indices])
    return f"rows {rows}" if len(indices) > 1 else f"row {rows}"


def _question(table: Table, sure: list[int], doubtful: dict[int, str]) -> Exception:
    first, *others = sorted(doubtful)
    reason = f"row {table.name_row(first)} {doubtful[first]}"
    if others:
        reason += f"; {_numbered(table, others)} may not be data either"
    them = "them" if others else "it"
    certain = [table.first_row + index for index in sure]
    every = sorted(certain + [table.first_row + index for index in doubtful])
    answers = [Answer(f"Keep {them}", {"skip_rows": certain[:LONGEST_LIST] or "none"})]
    followers = {table.first_row + index for index in doubtful if doubtful[index] == _FOLLOWS}
    if 0 < len(followers) < len(doubtful) and len(every) <= LONGEST_LIST:
        summaries = [row for row in every if row not in followers]  # data may follow a subtotal
        answers.insert(0, Answer("Leave out only the summary", {"skip_rows": summaries}))
    if len(every) <= LONGEST_LIST:
        answers.insert(0, Answer(f"Leave {them} out", {"skip_rows": every}))
    return ask("skip_rows", f"{reason}. Leave {them} out?", *answers)


class _Signs:
    """Rows are known by their index in the table's arrays."""

    def __init__(
        self,
        table: Table,
        positions: Sequence[int],
        values: Floats,
        arms: tuple[int, Labels] | None,
        counts: bool,
    ) -> None:
        self.table = table
        self.positions = positions
        self.values = values
        self.counts = counts
        self.least_terms = 4 if counts else 5
        self.arm_column = arms[0] if arms else None
        self.arms = arms[1] if arms else None
        self.live = table.kept & ~np.isnan(values).all(axis=0)
        self.plain = self.live.copy()  # the rows with no sign so far
        self.lead = next((at for at in range(len(table.names)) if any(table.sample(at))), 0)

    def judge(self) -> tuple[list[int], dict[int, str]]:
        """The rows with two signs, and those with one, each with the reason."""
        labelled = list(self._labelled())
        for _, _, rows in labelled:
            self.plain[rows] = False
        totals = self.live & ~self.plain
        check_subtotals_on_top(self.table, self.values, self.plain, totals, self.least_terms)
        broken = self._breaking_pattern()
        self.plain[broken] = False
        sure: set[int] = set()
        doubtful = dict.fromkeys(broken, "is labelled unlike the other rows")
        for at, label, rows in labelled:
            is_total = re.fullmatch(TOTAL_LABEL, label) is not None
            if all(self._sums_up(int(row), label) for row in rows):
                sure.update(rows.tolist())
            elif at == self.arm_column and self._is_headline(label, rows):
                self.plain[rows] = True
            elif is_total or at != self.arm_column or len(rows) == 1:
                doubtful |= dict.fromkeys(rows.tolist(), "is labelled as a summary")
            else:  # an arm that is called Average or Max
                self.plain[rows] = True
        if self.arms is None:
            footer = find_footer(self.values, self.plain, self.least_terms)
            self.plain[footer] = False
            doubtful |= dict.fromkeys(footer, "is a statistic of the rows above it")
        subtotals = []
        if self.arms is None and len(self.values) > 1:
            subtotals = find_subtotals(self.values, np.flatnonzero(self.plain), self.least_terms)
        self.plain[subtotals] = False
        doubtful |= dict.fromkeys(subtotals, "is the sum of the rows above it")
        doubtful = self._unlabelled_summaries() | self._second_table() | doubtful
        if len(subtotals) < 2:
            doubtful = self._below(sure | set(doubtful)) | doubtful
        return sorted(sure), {row: why for row, why in doubtful.items() if row not in sure}

    def _is_headline(self, label: str, rows: Whole) -> bool:
        """Such as "All you need to know": a phrase among phrases, too small for a total."""
        assert self.arms is not None
        usual = np.median([len(name.split()) for name in self.arms.names])
        if min(usual, len(label.split())) < 3 or re.match(f"{TOTAL_LABEL}:", label):
            return False
        return bool(self.values[-1, rows].max() < 1.5 * Terms.of(self.values, self.plain).high[-1])

    def _labelled(self) -> Iterator[tuple[int, str, Whole]]:
        """Each label that names a summary, with its column and its rows."""
        last = len(self.table.names) - 1
        beside = {self.lead, min(self.lead + 1, last), max(min(self.positions) - 1, 0), last}
        for at in sorted(beside if self.arm_column is None else beside | {self.arm_column}):
            pattern = TOTAL_LABEL if self._is_wordy(at) else SUMMARY_LABEL
            for label, rows in self._search(at, pattern).items():
                rows = rows[self.live[rows]]
                if 0 < len(rows) <= self.live.sum() / 2 and not is_reward(label):
                    yield at, label, rows

    def _is_wordy(self, at: int) -> bool:
        """Among other words, such as people's names, only "Total" stands out."""
        if at == self.arm_column:
            return False
        fields = Counter(self.table.sample(at))
        words = sum(fields[one] for one in fields if one and not re.search(r"\d", one))
        if 2 * words <= fields.total():
            return False
        return words > _FOOT + _HEAD or self.arms is not None

    def _search(self, at: int, pattern: str) -> dict[str, Whole]:
        if self.arms is not None and at == self.arm_column:
            names, codes = self.arms.names, self.arms.codes
            found = [code for code, name in enumerate(names) if re.fullmatch(pattern, name)]
            return {names[code]: np.flatnonzero(codes == code) for code in found}
        for position, column in zip(self.positions, self.values, strict=False):
            if position == at and not (np.isnan(column) & self.live).any():
                return {}  # it holds only numbers
        return self.table.search(at, pattern)

    def _breaking_pattern(self) -> list[int]:
        """The few rows with a word or nothing in a leading column of dates or numbers."""
        if self.lead in self.positions or self.lead == self.arm_column:
            return []
        odd = self.plain & ~self.table.contains(self.lead, "[0-9]")
        usual = int(self.plain.sum() - odd.sum())
        if usual < 2 or odd.sum() > max(usual / 4, min(usual - 1, 3)):
            return []
        rows = np.flatnonzero(odd)
        if self.arms is not None and len(rows):  # a pull may just lack its date or its user
            largest = Terms.of(self.values, self.plain & ~odd).high
            stands_out = (self.values[:, rows] > largest[:, None]).any(axis=0)
            known = np.isin(self.arms.codes[rows], self.arms.codes[self.plain & ~odd])
            rows = rows[(stands_out | ~known) & self._has_arm(rows)]
        return rows.tolist()

    def _has_arm(self, rows: Whole) -> Flags:
        if self.arms is None or self.arms.names[0]:
            return np.ones(len(rows), bool)
        return np.asarray(self.arms.codes[rows] > 0)

    def _scopes(self, row: int) -> Iterator[Floats]:
        """The sets of rows that a summary in this row might be about."""
        for side in (slice(row, None, -1), slice(row, None)):
            plain, live = self.plain[side][:LONGEST_BLOCK], self.live[side][:LONGEST_BLOCK]
            start = int(plain.argmax())
            others = np.flatnonzero(live[start:] & ~plain[start:])
            block = slice(start, start + others[0] if len(others) else len(plain))
            yield self.values[:, side][:, block][:, plain[block]]
        yield self.values[:, self.plain]
        if self.arms is not None:
            yield self.values[:, self.plain & (self.arms.codes == self.arms.codes[row])]
            # A pivot table's "A Total" follows the rows of A.
            yield self.values[:, self.plain & (self.arms.codes == self.arms.codes[row - 1])]

    def _sums_up(self, row: int, label: str) -> bool:
        """Whether each of a row's values is the statistic of other rows that its label names."""

        def agrees(value: float, column: Floats) -> bool:
            terms = column[~np.isnan(column)]
            if len(terms) < 2:
                return label in SUMS and len(terms) == 1 and value == terms[0]
            statistics = [terms.sum()] if label in SUMS else []
            if label in MEANS:
                statistics.append(terms.mean())
            if label in DEVIATIONS:
                statistics += [terms.std(), terms.std(ddof=1)]
            slack = max(rounding(value), abs(value) / 500)
            return any(abs(value - one) <= slack for one in statistics)

        given = ~np.isnan(self.values[:, row])
        return any(
            all(map(agrees, self.values[given, row], scope[given])) for scope in self._scopes(row)
        )

    def _unlabelled_summaries(self) -> dict[int, str]:
        found = {}
        ends = _ends(self.plain)
        rows = [row for row in ends if self._could_be_summary(row)]
        if not rows:
            return {}
        middle = self.plain.copy()
        middle[ends] = False
        bulk = Terms.of(self.values, middle)
        for row in rows:
            # A summary on top is about the rows below it, and any other about those above.
            is_on_top = row in ends[:_HEAD]
            near = [one for one in ends if self.plain[one] and (one > row) == is_on_top]
            others = Terms.of(self.values[:, [one for one in near if one != row]]).joined(bulk)
            if others.add_up_to(self.values[:, row], self.least_terms):
                found[row] = "is the sum of other rows"
            elif others.average(self.values[:, row]):
                found[row] = "is the mean of other rows"
            self.plain[row] = row not in found
        return found

    def _could_be_summary(self, row: int) -> bool:
        """In a log, only a row with an arm of its own can be; one with no arm goes anyway."""
        if self.arms is None:
            return True
        codes = self.arms.codes
        is_alone = np.count_nonzero(codes == codes[row]) == 1 and bool(self.arms.names[codes[row]])
        return is_alone and (self.counts or len(self.arms.names) < self.plain.sum())

    def _second_table(self) -> dict[int, str]:
        """The numbers below a row of new names, which stands among the data."""
        wordy = np.flatnonzero(self.table.kept & ~self.live)
        wordy = wordy[wordy > self.live.argmax()][-LONGEST_BLOCK:]
        names = [folded(name) for name in self.table.names]
        used = [*self.positions, *([] if self.arm_column is None else [self.arm_column])]
        for number, fields in self.table.rows(wordy + self.table.first_row).items():
            row = number - self.table.first_row
            texts = [folded(fields[at]) for at in used]
            is_new = len(set(texts)) == len(texts) > 1 and texts != [names[at] for at in used]
            is_set_off = not self.table.kept[max(row - 2, 0) : row].all() or set(texts) <= {*names}
            if is_new and is_set_off and not any(map(is_missing, texts)):
                below = row + np.flatnonzero(self.live[row:])
                return dict.fromkeys(below.tolist(), f"stands below new names, in row {number:,}")
        return {}

    def _below(self, summaries: set[int]) -> dict[int, str]:
        """The last few rows, if they follow a summary and nothing shows them to be data."""
        foot = _ends(self.live)[-_FOOT:]
        first = next((row for row in foot if row in summaries), None)
        if first is None or first != min(summaries) or self.live[:first].sum() < 2:
            return {}
        below = [row for row in foot if row > first and self.plain[row]]
        if self.arms is not None:
            below = [row for row in below if self._could_be_summary(row)]
            below = [row for row in below if not any(one > row for one in summaries)]
        elif self.lead not in self.positions:
            below = [r for r in below if not re.search(r"\d", self.table.field(r, self.lead))]
        return {row: _FOLLOWS for row in below if not self._is_usual(row, first)}

    def _is_usual(self, row: int, end: int) -> bool:
        """Whether each of a row's values also occurs above row `end`, and not as its extreme."""
        above, own = self.values[:, :end], self.values[:, row]
        seen = (above == own[:, None]).any(axis=1)
        is_extreme = not (above > own[:, None]).any() or not (above < own[:, None]).any()
        return bool((seen | np.isnan(own)).all()) and not (is_extreme and self._has_range(above))

    @staticmethod
    def _has_range(values: Floats) -> bool:
        """Among zeros and ones, every row is at an extreme."""
        return bool(((values > 1) | (values < 0)).any())


def _ends(rows: Flags) -> list[int]:
    """The first and the last few of these rows."""
    head = np.flatnonzero(rows[:LONGEST_BLOCK])[:_HEAD]
    return sorted({*head.tolist(), *last_rows(rows, _FOOT)})
