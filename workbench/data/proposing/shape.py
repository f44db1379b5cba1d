"""Asking about a file's layout, if the user chose no columns and they may not be the arms."""

import re
from collections.abc import Collection

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.base.declare.errors import quoted
from workbench.data.proposing.proposal import log_answers, named, propose, propose_pairs
from workbench.data.tables import names
from workbench.data.tables.decimals import without_gaps
from workbench.data.tables.numbers import is_missing, is_reward
from workbench.data.tables.table import Floats, Table, is_whole

_NAME_THEM = "Say which columns are its arm and its reward, or that each is an arm."
_NUMBERED_ARM = re.compile(r"(arm|ad|varia\w+|machine|bandit|control|original)(\b|_|\d)", re.I)
_REPEAT = re.compile(r"(r|t|.*(rep|trial|run|round|obs)\w*)?[ _]?\d+", re.I)
_DATE = re.compile(
    r"\d+[-/.]\d+.*|\d+:\d\d.*|\d+[ -]\w+\.?[ -]\d+|\w+ \d+, \d+|"
    r"(mon|tue|wed|thu|fri|sat|sun)(s|r|rs|nes|ur)?(day)?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|"
    r"may|june?|july?|aug(ust)?|(sep|oct|nov|dec)(t|tember|ober|ember)?",
    re.IGNORECASE,
)
# Two rows may be trials and successes if the one is at least this large, and this many times the
# other. Rates of conversion are mostly far below a quarter.
_FEWEST_TRIALS, _TRIALS_FOR_A_SUCCESS = 50, 4
_MOST_CODED_ARMS = 100  # a column with more whole values is more likely a count


def check_names(table: Table) -> None:
    """Raise a `Question` if the headings suggest a log or counts, not one column per arm."""
    if pairs := propose_pairs(table):
        raise ask(
            "arm",
            f"each arm seems to have a column of {quoted(pairs['trials'])} and one of "
            f"{quoted(pairs['reward'])}. Is that so?",
            Answer(f"{pairs['reward']} out of {pairs['trials']}", pairs),
            Answer("Each column is an arm", {"columns": "all"}),
        )
    arm = named(table, names.ARMS)
    if 0 < len(arm) < len(table.names) and _holds_labels(table, arm[0]):
        raise _log_question(table, arm, [])


def check_shape(
    table: Table, texts: list[int], columns: dict[int, Floats], doubtful: Collection[int]
) -> None:
    """Raise a `Question` if a table looks like a log, or seems to be transposed.

    Args:
        table: the file.
        texts: the positions of its columns that have no numbers.
        columns: the values of the columns that might be arms, by position.
        doubtful: the positions of those `columns` that may be something else, such as ids.
    """
    arms = list(columns)
    likely = [at for at in arms if at not in doubtful] or arms
    _check_not_transposed(table, texts, {at: columns[at] for at in likely})
    if labels := _label_columns(table, texts, {at: columns[at] for at in likely}):
        raise _log_question(table, labels, arms)
    if (codes := _code_column(table, columns)) is not None:
        raise _log_question(table, [codes], arms)
    paid = [at for at in arms if any(table.names[at] in one for one in names.REWARDS)]
    if 0 < len(paid) < len(arms) and not doubtful and not _look_like_arms(table, arms):
        raise ask(
            "arm",
            f"the file looks like a log, with rewards in column {quoted(table.title(paid[0]))}. "
            f"{_NAME_THEM}",
            Answer("Each column is an arm", {"columns": table.references(arms)}),
        )


def _check_not_transposed(table: Table, texts: list[int], columns: dict[int, Floats]) -> None:
    """Raise a `Question` if the table's rows, not its columns, seem to be arms or measures."""
    if 0 not in texts or table.names[0] in names.TIMES:
        return
    as_it_is = Answer("Each column is an arm", {"columns": table.references(columns)})
    won = [at for at in columns if table.names[at] in names.SUCCESSES]
    lost = [at for at in columns if table.names[at] in names.FAILURES and at not in won]
    if won and lost:
        arm, reward, failures = table.references([0, won[0], lost[0]])
        keys = {"arm": arm, "reward": reward, "failures": failures}
        counted = Answer(f"{reward} against {failures}, by {table.title(0)}", keys)
        raise ask("arm", "the columns seem to count successes and failures.", counted, as_it_is)
    if not table.reading.transpose and (sign := _why_transposed(table, columns)):
        turn = Answer("Swap rows and columns", {"transpose": True})
        raise ask("columns", f"the file seems to lie on its side: {sign}.", turn, as_it_is)


def _why_transposed(table: Table, columns: dict[int, Floats]) -> str:
    """Return the reason to think that rows and columns are swapped, or "" if there is none."""
    labels = [field for field in table.sample(0) if field]
    titles = [table.names[at] for at in columns]
    measures = (names.AUDIENCES, names.RATES, names.OCCASIONS, *names.REWARDS)
    kinds = {label for label in labels if any(label in family for family in measures)}
    if len(kinds) > 1 and 2 * len(kinds) >= len(set(labels)):
        return f"its rows are different measures, such as {quoted(min(kinds))}"
    if len(titles) <= 1 or len(labels) <= 1:
        return ""
    if all(_DATE.fullmatch(one) or one in names.TIMES for one in titles):
        return "its columns are times"
    if len(set(labels)) < len(labels) or any(_DATE.fullmatch(label) for label in labels):
        return ""
    are_words = not any(re.search(r"\d", label) for label in labels)
    if are_words and len(labels) == 2:
        few, many = np.sort(np.array([one[table.kept][:2] for one in columns.values()])).T
        are_rare = (_TRIALS_FOR_A_SUCCESS * few < many).all()
        if is_whole(few + many).all() and are_rare and many.min() >= _FEWEST_TRIALS:
            return "one row may count the trials, and the other their successes"
    is_numbered = all(map(_REPEAT.fullmatch, titles))
    are_arms = _are_arm_labels(labels) if are_words else all(map(_NUMBERED_ARM.match, labels))
    if is_numbered and (are_arms or (are_words and len(labels) < len(titles))):
        return f"its rows, such as {quoted(labels[0])}, may be the arms"
    return ""


def check_no_arm_numbers(table: Table, columns: dict[int, Floats]) -> None:
    """Raise a `Question` if exactly one column looks like arm numbers, such as 0, 1, 2."""
    numbering = [at for at, column in columns.items() if _could_number_arms(without_gaps(column))]
    if len(numbering) == 1 < len(columns):
        raise _log_question(table, numbering, list(columns))


def _could_number_arms(column: Floats) -> bool:
    if column.min() not in (0, 1) or not 1 < column.max() <= len(column) / 2:
        return False
    return bool((np.diff(np.unique(column)) == 1).all())


def _log_question(table: Table, candidates: list[int], arms: list[int]) -> Exception:
    """Return the question to ask about a file that looks like a log.

    Its answers suggest roles only if `candidates` has a single possible column of arms.
    """
    as_table = Answer("Each column is an arm", {"columns": table.references(arms) or "all"})
    if len(candidates) > 1:
        return ask(
            "arm", f"the file looks like a log. {_NAME_THEM}", *[as_table] * (len(arms) != 1)
        )
    (arm,) = candidates
    return ask(
        "arm",
        f"the file looks like a log, with arms in column {quoted(table.title(arm))}. {_NAME_THEM}",
        *log_answers(table, arm, propose(table)),
        as_table,
    )


def _holds_labels(table: Table, arm: int) -> bool:
    """Tell whether a column such as "Treatment" names arms, and is not itself an arm."""
    fields = [field for field in table.sample(arm) if not is_missing(field)]
    others = (name for at, name in enumerate(table.names) if at != arm)
    has_words = 2 * sum(map(is_reward, fields)) < len(fields)
    return has_words or any(name in family for name in others for family in names.REWARDS)


def _label_columns(table: Table, texts: list[int], columns: dict[int, Floats]) -> list[int]:
    """Return the columns of text that may name the arms, preferring those whose labels recur."""
    titles = [table.names[at] for at in columns]
    if not texts or (len(columns) > 1 and table.has_header and _are_arm_labels(titles)):
        return []
    is_measured = _are_measures(table, columns)
    recurring: list[int] = []
    single: list[int] = []
    for at in texts:
        name = table.names[at]
        fields = [field for field in table.sample(at) if not is_missing(field)]
        dates = sum(_DATE.fullmatch(field) is not None for field in fields)
        if 2 * dates > len(fields) or name in names.TIMES or name in names.REMARKS:
            continue
        different = len(set(fields))
        is_filled = different > 1 and 2 * len(fields) > len(table.sample(at))
        recurs = different < len(fields) and not (name and names.is_counter(name))
        if is_filled and (is_measured or recurs):
            (recurring if recurs else single).append(at)
    return recurring or single


def _are_measures(table: Table, columns: dict[int, Floats]) -> bool:
    """Tell whether the columns of numbers seem to be a log's rewards and counts, not arms."""
    if len(columns) == 1:
        return True
    if _look_like_arms(table, list(columns)):
        return False
    families = (*names.REWARDS, names.AUDIENCES, names.RATES)
    if any(table.names[at] in family for at in columns for family in families):
        return True
    if len(columns) > 2:
        return False
    few, many = sorted(columns.values(), key=np.nansum)
    return bool(is_whole(many).all()) and not (2 * few > many).any()


def _look_like_arms(table: Table, positions: list[int]) -> bool:
    """Tell whether the names are alike, as A and B or "Red button" and "Blue button" are."""
    titles = [table.names[at] for at in positions]
    if not table.has_header or any(title in names.AUDIENCES for title in titles):
        return False
    shared = set.intersection(*(set(re.split(r"[ _]", title.casefold())) for title in titles))
    return bool(shared) or _are_arm_labels(titles)


def _are_arm_labels(titles: list[str]) -> bool:
    """Tell whether all titles are usual names of arms.

    Single letters must be close in the alphabet: A and B are arms, but g and y are not.
    """
    if all(len(title) == 1 and title.isalpha() for title in titles):
        letters = [ord(title.casefold()[0]) for title in titles]
        return max(letters) - min(letters) < 2 * len(letters)
    return all(title in names.ARM_LABELS for title in titles)


def _code_column(table: Table, columns: dict[int, Floats]) -> int | None:
    """Return the position of a column that seems to number a log's arms, or None."""
    if len(columns) < 2 or (len(columns) > 2 and table.has_header):
        return None
    if _look_like_arms(table, list(columns)):
        return None
    first, second = list(columns)[:2]
    for at, other in ((first, second), (second, first)):
        codes, rewards = (np.unique(without_gaps(one)) for one in (columns[at], columns[other]))
        is_few = 1 < len(codes) <= min(len(columns[at]) / 2, _MOST_CODED_ARMS)
        if not is_few or codes[0] not in (0, 1) or (np.diff(codes) != 1).any():
            continue
        is_click = set(rewards.tolist()) <= {-1, 0, 1}
        if is_click and codes[-1] > 1:
            return at
        is_amount = (len(rewards) > 2 and (rewards % 1).any()) or len(rewards) > 2 * len(codes)
        if is_amount and len(columns) == 2:
            return at
    return None
