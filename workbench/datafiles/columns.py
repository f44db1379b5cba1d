"""What a table's columns are for, when the user has not said.

A column of numbers is left out unasked on two signs, its name and its values. One sign raises a
question.
"""

import re

import numpy as np

from workbench.datafiles import names
from workbench.datafiles.decimals import with_mark, without_gaps
from workbench.datafiles.numbers import Form, is_missing, is_reward
from workbench.datafiles.proposal import log_answers, named, propose
from workbench.datafiles.table import Floats, Table, is_whole, listed
from workbench.declare import Answer, ask, refuse
from workbench.declare.errors import quoted

_ENOUGH = 20_000
_DATE = re.compile(
    r"\d+[-/.]\d+.*|\d+:\d\d.*|\d+[ -]\w+\.?[ -]\d+|\w+ \d+, \d+|"
    r"(mon|tue|wed|thu|fri|sat|sun)(s|r|rs|nes|ur)?(day)?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|"
    r"may|june?|july?|aug(ust)?|(sep|oct|nov|dec)(t|tember|ober|ember)?",
    re.IGNORECASE,
)


def choose_arms(table: Table) -> tuple[list[int], Floats]:
    """The positions of the columns that are arms, and their numbers."""
    every = range(len(table.names))
    arm = named(table, names.ARMS)
    if 0 < len(arm) < len(every) and _holds_labels(table, arm[0]):
        raise _log_question(table, arm[0], [])
    numeric, values, mixed = numeric_columns(table)
    columns = dict(zip(numeric, values, strict=True))
    sure, doubtful = _judge(table, columns)
    arms = [at for at in numeric if at not in sure]
    if not arms:
        raise refuse("file", f"{table.reading.origin.name} has no column of rewards")
    texts = [at for at in every if at not in columns]
    likely = [at for at in arms if at not in doubtful] or arms
    labels = _label_column(table, texts, {at: columns[at] for at in likely})
    if labels is None:
        labels = _code_column(table, {at: columns[at] for at in arms})
    if labels is not None:
        raise _log_question(table, labels, arms)
    doubtful |= dict.fromkeys(mixed, "holds some numbers among its text")
    if doubtful:
        raise _question(table, sorted({*arms, *mixed}), doubtful)
    note_others(table, arms)
    return arms, values if arms == numeric else values[[numeric.index(at) for at in arms]]


def numeric_columns(table: Table) -> tuple[list[int], Floats, list[int]]:
    """The columns that are mostly numbers, their numbers, and the columns with a fair few."""
    every = list(range(len(table.names)))
    values, forms = table.parse(every)
    count = np.count_nonzero(forms >= Form.WHOLE, axis=1)
    words = np.count_nonzero(forms == Form.TEXT, axis=1)
    numeric = [at for at in every if count[at] > 0 and count[at] >= words[at]]
    if not numeric:
        reason = "has no column of rewards: numbers, or TRUE and FALSE"
        raise refuse("file", f"{table.reading.origin.name} {reason}")
    mixed = [at for at in every if 1 < count[at] < words[at] <= 4 * count[at]]
    if numeric != every:
        values, forms = values[numeric], forms[numeric]
    # The bare numbers of a counter say nothing about the decimal mark.
    for column, at in enumerate(numeric):
        if _has_counter_name(table.names[at]):
            forms[column][forms[column] == Form.WHOLE] = Form.EMPTY
    values = with_mark(table, numeric, values, forms)
    return numeric, values, [at for at in mixed if not _has_counter_name(table.names[at])]


def note_others(table: Table, arms: list[int]) -> None:
    others = sorted(set(range(len(table.names))) - set(arms))
    titles = [quoted(table.title(at)) for at in others if table.names[at] or any(table.sample(at))]
    if titles:
        table.notes.append(f"Columns not taken as arms: {listed(titles)}.")


def _question(table: Table, arms: list[int], doubtful: dict[int, str]) -> Exception:
    first, *others = sorted(doubtful)
    reason = f"the column {quoted(table.title(first))} {doubtful[first]}"
    if others:
        reason += f"; {listed([quoted(table.title(at)) for at in others])} may be no arm either"
    them = "them" if others else "it"
    answers = [Answer(f"Keep {them}", {"columns": table.references(arms)})]
    if rest := [at for at in arms if at not in doubtful]:
        answers.insert(0, Answer(f"Leave {them} out", {"columns": table.references(rest)}))
    return ask("columns", f"{reason}. Leave {them} out?", *answers)


def _log_question(table: Table, arm: int, arms: list[int]) -> Exception:
    as_table = {"columns": table.references(arms) if arms else "all"}
    return ask(
        "arm",
        f"the file looks like a log, with arms in column {quoted(table.title(arm))}. Name its "
        "arm and reward columns, or list a table's arms as columns.",
        *log_answers(table, arm, propose(table)),
        Answer("Each column is an arm", as_table),
    )


def _holds_labels(table: Table, arm: int) -> bool:
    """Whether a column named "Treatment" holds labels or codes, not rewards beside "Control"."""
    fields = [field for field in table.sample(arm) if not is_missing(field)]
    others = (name for at, name in enumerate(table.names) if at != arm)
    has_words = 2 * sum(map(is_reward, fields)) < len(fields)
    return has_words or any(name in family for name in others for family in names.REWARDS)


def _has_counter_name(name: str) -> bool:
    return name in names.COUNTERS or name in names.TIMES or name in names.IDENTIFIERS


def _judge(table: Table, columns: dict[int, Floats]) -> tuple[set[int], dict[int, str]]:
    """The columns with two signs, and those with one, each with the reason."""
    sure: set[int] = set()
    doubtful: dict[int, str] = {}
    if len(columns) == 1:
        return sure, doubtful
    filled = {at: without_gaps(column) for at, column in columns.items()}
    smallest = min(max(column.max(initial=0), -column.min(initial=0)) for column in filled.values())
    rising = {at for at, column in filled.items() if _counts_up(column, at == min(columns))}
    for at, column in filled.items():
        if _has_counter_name(table.names[at]):
            if _numbers_rows(column, table.names[at]):
                sure.add(at)
            else:
                doubtful[at] = "is named like a counter, a time or an identifier"
                if not table.names[at]:
                    doubtful[at] = "has no name"
        elif at in rising and len(rising) < len(columns):
            doubtful[at] = "counts up"
        elif _is_identifier(column, smallest):
            doubtful[at] = "holds large whole numbers that all differ, as identifiers do"
    rest = {at: column for at, column in columns.items() if at not in sure and at not in doubtful}
    for family, reason in (
        (names.AUDIENCES, "is named like a count of visitors, not like an arm"),
        (names.DERIVED, "is named like a comparison of arms"),
        (names.SUMMARIES, "is named like a summary"),
    ):
        alike = [at for at in rest if table.names[at] in family and len(table.names[at]) > 1]
        if len(alike) < len(rest):  # "Total A" and "Total B" are arms
            doubtful |= dict.fromkeys(alike, reason)
    plain = {at: column for at, column in rest.items() if at not in doubtful}
    for at in [at for at in rest if at in doubtful and table.names[at] in names.SUMMARIES]:
        if _sums_up(rest[at], list(plain.values()), least_rows=1):
            sure.add(at)
            del doubtful[at]
    for at in {*list(plain)[:1], *list(plain)[-2:]}:
        others = [column for other, column in plain.items() if other != at]
        if len(others) > 1 and _sums_up(plain[at], others, least_rows=4):
            doubtful[at] = "is the sum or the mean of the others"
    return sure, doubtful


def _numbers_rows(column: Floats, name: str) -> bool:
    """The second sign of a column with a counter's name."""
    steps = np.diff(column)
    if ((steps >= 0).all() or (steps <= 0).all()) and len(column) > 1:
        return bool(steps.all() or np.count_nonzero(steps) > 1)
    are_whole = bool(is_whole(column).all())
    if name in names.IDENTIFIERS or not name:
        return are_whole and len(np.unique(column)) == len(column) > 2
    return are_whole and len(column) > 4 and bool(np.mean(steps == 1) > 0.7)  # it starts again


def _counts_up(column: Floats, leads: bool) -> bool:
    steps = np.diff(column[:_ENOUGH])
    if len(column) >= (4 if leads else 5) and (steps == 1).all():
        return True
    return len(column) >= 10 and bool((steps >= 0).all() and np.mean(steps > 0) > 0.4)


def _is_identifier(column: Floats, smallest: float) -> bool:
    """`smallest` is the least that any column's largest number is."""
    column = _spread(column)
    if (
        len(column) < 3
        or not is_whole(column).all()
        or np.median(column) < max(1000, 20 * smallest)
    ):
        return False
    return len(np.unique(column)) == len(column)


def _sums_up(column: Floats, others: list[Floats], least_rows: int) -> bool:
    """Whether a column is the others' sum or mean. A few summary rows may disagree."""
    column, others = _spread(column), [_spread(other) for other in others]
    total, terms = np.zeros(len(column)), np.zeros(len(column))
    varies = np.zeros(len(column), bool)
    for other in others:
        total += np.nan_to_num(other)
        terms += ~np.isnan(other)
        varies |= other != column
    rows = ~np.isnan(column) & (terms > 0) & varies
    if rows.sum() < least_rows or (least_rows > 1 and (terms[rows] < 2).all()):
        return False
    slack = 0.006 * (len(others) + 1) if (column[rows] % 1).any() else 0
    slack = min(slack, float(np.std(column[rows])) / 20)
    share = 0.75 if least_rows == 1 else 0.97
    return any(
        np.mean(np.abs(column[rows] - made) <= slack + 1e-9 * np.abs(made)) >= share
        for made in (total[rows], total[rows] / terms[rows])
    )


def _spread(column: Floats) -> Floats:
    """Enough values to judge by, from all over the file."""
    return column[:: len(column) // _ENOUGH + 1]


def _label_column(table: Table, texts: list[int], columns: dict[int, Floats]) -> int | None:
    """A column of text that may name the arms."""
    if not texts or (len(columns) > 1 and _look_like_arms(table, list(columns))):
        return None
    measures = [table.names[at] for at in columns]
    families = (*names.REWARDS, names.AUDIENCES, names.RATES)
    is_measured = len(columns) == 1 or any(one in kind for one in measures for kind in families)
    if len(columns) == 2:
        few, many = sorted(columns.values(), key=np.nansum)
        is_measured |= bool(is_whole(many).all()) and not (2 * few > many).any()
    for at in texts:
        name = table.names[at]
        fields = [field for field in table.sample(at) if not is_missing(field)]
        dates = sum(_DATE.fullmatch(field) is not None for field in fields)
        if 2 * dates > len(fields) or name in names.TIMES or name in names.REMARKS:
            continue
        different = len(set(fields))
        is_filled = different > 1 and 2 * len(fields) > len(table.sample(at))
        recurs = different < len(fields) and not (name and _has_counter_name(name))
        if is_filled and (is_measured or recurs):
            return at
    return None


def _look_like_arms(table: Table, positions: list[int]) -> bool:
    """Whether the names are alike, as in A and B, or "Red button" and "Blue button"."""
    titles = [table.names[at] for at in positions]
    if not table.has_header or any(title in names.AUDIENCES for title in titles):
        return False
    shared = set.intersection(*(set(re.split(r"[ _]", title.casefold())) for title in titles))
    return bool(shared) or all(title in names.ARM_LABELS for title in titles)


def _code_column(table: Table, columns: dict[int, Floats]) -> int | None:
    """A column of a few whole codes, beside one of another sort: the arms of a log."""
    if len(columns) < 2 or (len(columns) > 2 and table.has_header):
        return None
    if _look_like_arms(table, list(columns)):
        return None
    first, second = list(columns)[:2]
    for at, other in ((first, second), (second, first)):
        codes, rewards = (np.unique(without_gaps(one)) for one in (columns[at], columns[other]))
        is_few = 2 <= len(codes) <= min(len(columns[at]) / 2, 100)
        if not is_few or codes[0] not in (0, 1) or (np.diff(codes) != 1).any():
            continue
        is_click = set(rewards.tolist()) <= {-1, 0, 1}
        if is_click and codes[-1] > 1:
            return at
        is_amount = (rewards % 1).any() or len(rewards) > 2 * len(codes)
        if is_amount and len(columns) == 2:
            return at
    return None
