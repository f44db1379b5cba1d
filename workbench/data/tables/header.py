"""Finding a delimited text's separator, and the row that names its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from workbench.base.declare import Answer, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.limits import LONGEST_ROW
from workbench.data.tables.names import MEASURES, folded
from workbench.data.tables.numbers import is_missing, is_reward

Rows = dict[int, list[str]]  # the non-empty rows, by their number in the file, from 1

# In order of preference. The comma comes late, since it may be a decimal mark.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
MOST_ROWS = 300  # the most rows that are read to work out a table's layout
_BODY_ROWS = 30  # rows that decide what each column holds; enough to outweigh a few odd ones
_MOST_DETAILS = 9  # rows such as "Owner, Ann" that reports put above their header


def single_spaced(text: str) -> str:
    """Replace each run of spaces that lines up columns with one space."""
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """Split lines into fields with the csv module."""
    # The limit belongs to the whole process, so a higher one that the user has set is kept.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_ROW))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def first_rows(top: str, separator: str, skipped: Collection[int] = ()) -> Rows:
    """Split `top`, the start of a file, into its first non-empty rows, except `skipped`."""
    rows: Rows = {}
    lines = io.StringIO(single_spaced(top) if separator == " " else top)
    try:
        for number, record in enumerate(records(lines, separator), 1):
            if any(fields := [field.strip() for field in record]) and number not in skipped:
                rows[number] = fields
            if len(rows) == MOST_ROWS:
                break
    except csv.Error as error:
        raise refuse("file", f"cannot be read as a table: {error}") from None
    return rows


def find_separator(top: str, expected: tuple[str, ...]) -> str:
    """Return the separator that best splits `top`. The header should have the names `expected`."""

    def merit(separator: str) -> tuple[bool, bool, int, int]:
        rows = first_rows(top, separator)
        if not rows:  # nothing but this separator, as an empty spreadsheet saves
            return True, True, 0, 0
        split = [fields for fields in rows.values() if len(fields) > 1]
        numbers = sum(is_reward(field) for fields in split[-_BODY_ROWS:] for field in fields)
        if not numbers and 2 * len(split) <= len(rows):
            return False, False, 0, 0
        has_names = _row_naming(rows, expected) is not None
        # Cutting at decimal commas may give more numbers, but it leaves scraps such as "62;4".
        numeric_rows = sum(all(map(is_reward, filter(None, fields))) for fields in rows.values())
        return has_names, separator != " " and numbers > 0, numeric_rows, numbers

    return max(SEPARATORS.values(), key=merit)


def find_header(rows: Rows, header: bool | str, expected: tuple[str, ...]) -> tuple[int, bool]:
    """Return the row at which the table begins, and whether that row names the columns.

    `header` is the user's setting, and `expected` are names that the header should have.
    """
    filled = Counter(sum(map(bool, fields)) for fields in _body(rows)).most_common(1)[0][0]
    # A title or a note fills few of the columns that the data fills.
    full = {at: fields for at, fields in rows.items() if 2 * sum(map(bool, fields)) > filled}
    first = min(full or rows)
    if header is False:
        return first, False
    numeric = _numeric_columns(rows)
    if found := _row_naming(rows, expected) or _row_of_names(full, numeric):
        return found, True
    numbered = _could_be_names(rows[first], _body(rows), numeric)
    width = len(rows[first])
    beyond_positions = any(name.isdecimal() and not 1 <= int(name) <= width for name in expected)
    if header is True or not numeric or (numbered and beyond_positions):
        return first, True
    if not expected and (numbered or first > min(rows)):
        answers = [Answer("Names", {"header": True}), Answer("Rewards", {"header": False})]
        if width == 2 and all(map(str.isdecimal, rows[first])) and len(rows[min(rows)]) == 1:
            answers.append(Answer("One number, with a decimal comma", {"separator": "semicolon"}))
        raise ask(
            "header",
            f"does row {first} ({quoted(', '.join(rows[first]))}) hold names or rewards? If its "
            "numbers look cut in two, check the separator.",
            *answers,
        )
    return first, False


def _body(rows: Rows) -> list[list[str]]:
    """Return some rows that are surely data, since titles and headers are few and come first."""
    with_numbers = [fields for fields in rows.values() if any(map(is_reward, fields))]
    found = with_numbers or list(rows.values())
    return found[len(found) // 2 :][:_BODY_ROWS]


def _row_naming(rows: Rows, expected: tuple[str, ...]) -> int | None:
    """Return the number of the first row that has all `expected` names, or None.

    Names that are all numbers give None, since they may be positions of columns.
    """
    if all(name.isdecimal() for name in expected):
        return None
    names = {folded(name) for name in expected}
    return next((at for at, fields in rows.items() if names <= set(map(folded, fields))), None)


def _numeric_columns(rows: Rows) -> list[int]:
    votes = Counter[int]()
    for fields in _body(rows):
        for at, field in enumerate(fields):
            if not is_missing(field):
                votes[at] += 1 if is_reward(field) else -1
    # A column that ends above the sampled rows has no votes, and counts as numeric.
    seen = {at for fields in rows.values() for at, field in enumerate(fields) if is_reward(field)}
    return sorted(at for at in seen if votes[at] >= 0)


def _row_of_names(rows: Rows, numeric: list[int]) -> int | None:
    """Return the number of the row that most likely holds the column names, or None.

    That is the row above the numbers with the most distinct words, and the last such row in a tie.
    A row of group names has repeats or gaps, and a row of units such as "kg" loses a tie.
    """
    best, most = None, 0
    for number, fields in rows.items():
        above = [fields[at] for at in numeric if at < len(fields) and not is_missing(fields[at])]
        words = {field for field in above if not is_reward(field)}
        if above and not words and not _is_detail(rows, number):
            break
        is_units = number - 1 == best and all(word in MEASURES for word in words)
        is_as_good = len(words) == len(set(above)) == most > 0 and not is_units
        if len(words) > most or is_as_good:
            best, most = number, len(words)
    return best


def _is_detail(rows: Rows, number: int) -> bool:
    """Tell whether a row is a note such as "Rows, 6", shortly above a wider row of words."""
    filled = sum(map(bool, rows[number]))
    return not is_reward(rows[number][0]) and any(
        sum(map(bool, fields)) > filled and not any(map(is_reward, fields))
        for fields in (rows.get(number + ahead, []) for ahead in range(1, _MOST_DETAILS + 1))
    )


def _could_be_names(fields: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Tell whether a row of numbers, such as 0, 1, 2 or $5, $9, could be column names."""
    above = [fields[at] for at in numeric if at < len(fields) and fields[at]]
    if len(above) <= 1 or len(set(above)) < len(above):
        return False
    styles = {_style(row[at]) for row in below for at in numeric if at < len(row)}
    return all(map(str.isdecimal, above)) or styles.isdisjoint(map(_style, above))


def _style(field: str) -> str:
    return re.sub(r"[-\d]", "", field)
