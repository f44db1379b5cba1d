"""Which of a file's first rows names the columns, and where the data begins."""

import re
from collections import Counter

from workbench.datafiles.numbers import is_missing, is_reward
from workbench.declare import refuse
from workbench.declare.errors import quoted

Rows = dict[int, list[str]]  # those that hold something, by their number in the file, from 1


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def body(rows: Rows) -> list[list[str]]:
    """Some rows that are surely data, since titles and headers are few and come first."""
    return list(rows.values())[len(rows) // 2 :][:30]


def usual_width(rows: Rows) -> int:
    return Counter(map(len, body(rows))).most_common(1)[0][0]


def row_naming(rows: Rows, wanted: tuple[str, ...]) -> int | None:
    """The first row that holds all these names. Numbers prove nothing: data has them too."""
    if all(name.isdecimal() for name in wanted):
        return None
    names = {folded(name) for name in wanted}
    return next((line for line, cells in rows.items() if names <= set(map(folded, cells))), None)


def find_header(
    rows: Rows, header: bool | str, wanted: tuple[str, ...]
) -> tuple[tuple[str, ...] | None, int]:
    """The columns' names, if the file has them, and the number of the first row of data."""
    width = usual_width(rows)
    filled = Counter(sum(map(bool, cells)) for cells in body(rows)).most_common(1)[0][0]
    # A title or a note fills few of the columns that the data fills.
    full = {line: cells for line, cells in rows.items() if 2 * sum(map(bool, cells)) > filled}
    first = min(full or rows)
    if header is False:
        return None, first
    numeric = _numeric_columns(rows, width)
    line = row_naming(rows, wanted) or _row_of_names(full, numeric)
    numbered = _could_be_names(rows[first], body(rows), numeric)
    beyond_positions = any(name.isdecimal() and not 1 <= int(name) <= width for name in wanted)
    if line is None and (header is True or not numeric or (numbered and beyond_positions)):
        line = first
    if line is not None:
        return tuple(rows[line]), line + 1
    if not wanted and (numbered or first > min(rows)):
        raise refuse(
            "header",
            f"cannot tell whether row {first} ({quoted(', '.join(rows[first]))}) holds names or "
            "rewards; set header to true or false, and check the separator",
        )
    return None, first


def _numeric_columns(rows: Rows, width: int) -> list[int]:
    votes = Counter[int]()
    for cells in body(rows):
        for at, cell in enumerate(cells):
            if not is_missing(cell):
                votes[at] += 1 if is_reward(cell) else -1
    return [at for at in range(width) if votes[at] > 0]


def _row_of_names(rows: Rows, numeric: list[int]) -> int | None:
    """The top row with the most different words above the numbers.

    Group names above a header and units below it repeat themselves, or leave gaps.
    """
    best, most = None, 0
    for line, cells in rows.items():
        above = [cells[at] for at in numeric if at < len(cells) and not is_missing(cells[at])]
        words = [cell for cell in above if not is_reward(cell)]
        if above and not words:
            break
        count = len(set(words))
        # An equal row right below a header holds units; further down, it follows export details.
        if count > most or (count == most > 0 and line - 1 != best):
            best, most = line, count
    return best


def _could_be_names(cells: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether numbers could name the columns: 0, 1, 2, or prices above rows that have none."""
    above = [cells[at] for at in numeric if at < len(cells) and cells[at]]
    if len(above) < 2 or len(set(above)) < len(above):
        return False
    styles = {_style(row[at]) for row in below for at in numeric if at < len(row)}
    return all(map(str.isdecimal, above)) or styles.isdisjoint(map(_style, above))


def _style(cell: str) -> str:
    return re.sub(r"[-\d]", "", cell)
