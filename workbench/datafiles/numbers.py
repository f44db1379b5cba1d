"""Rewards as people write them: 1,5 and 1.5, 1,200.50, 12%, $3, (4), TRUE."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from workbench.declare import refuse

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MARKS = {"point": ".", "comma": ","}
_TRUE = ("true", "yes", "wahr", "vrai", "verdadero", "vero")
_FALSE = ("false", "no", "falsch", "faux", "falso")
_MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "?", "inf", "-inf", "infinity")
_MINUS = "[-−–]"
_SPACE = "[ \t\u00a0\u202f]*"
_MONEY = "[$€£¥₹]"


# The patterns keep to the syntax that Python and DuckDB share, so the preview and the full
# reading agree on what a number is.
def _unsigned(mark: str) -> str:
    thousands = "[" + ".,".replace(mark, "") + "'’ \u00a0\u202f]"
    whole = f"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+|[0-9]+"
    return f"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def _number(mark: str) -> str:
    amount = f"(?:{_MONEY}{_SPACE})?{_unsigned(mark)}(?:{_SPACE}(?:%|{_MONEY}))?"
    forms = (
        f"(?:[+]|{_MINUS}|{_MONEY}{_SPACE}{_MINUS})?{amount}",
        f"{amount}{_MINUS}",
        f"(?:{_MONEY}{_SPACE})?[(]{amount}[)]",
    )
    return f"{_SPACE}(?:{'|'.join(forms)}){_SPACE}"


_REWARD = re.compile("|".join((_number("."), _number(","), *_TRUE, *_FALSE)), re.IGNORECASE)


def is_reward(cell: str) -> bool:
    return _REWARD.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    is_spreadsheet_error = cell.startswith("#") and cell.endswith(("!", "?", "N/A"))
    return cell.lower() in _MISSING or is_spreadsheet_error


def add_values(database: DuckDBPyConnection, decimal: str, separator: str) -> None:
    """From `cells`, create `rewards`, which also has `value`: NULL where a cell is no number."""
    mark = _decimal_mark(database, separator) if decimal == "auto" else MARKS.get(decimal, decimal)
    # The first case is only a short cut: most files hold nothing else.
    database.execute(
        """CREATE TABLE rewards AS SELECT *, CASE
            WHEN regexp_full_match(cell, $plain) THEN replace(cell, ',', '.')::DOUBLE
            WHEN list_contains($yes, lower(cell)) THEN 1
            WHEN list_contains($no, lower(cell)) THEN 0
            WHEN regexp_full_match(cell, $number) THEN
                replace(regexp_replace(regexp_extract(cell, $unsigned), $grouping, '', 'g'),
                    ',', '.')::DOUBLE
                * if(regexp_matches(cell, $negative), -1, 1) / if(contains(cell, '%'), 100, 1)
            END AS value FROM cells""",
        {
            "plain": f"-?[0-9]+(?:[{mark}][0-9]+)?",
            "yes": _TRUE,
            "no": _FALSE,
            "number": _number(mark),
            "unsigned": _unsigned(mark),
            "grouping": f"[^-+0-9eE{mark}]",
            "negative": f"[(]|(?:^|[^eE]){_MINUS}",
        },
    )


def _decimal_mark(database: DuckDBPyConnection, separator: str) -> str:
    """The mark that the cells prove. One such as 1,234 proves neither."""

    def example(condition: str) -> str | None:
        found = database.execute(
            f"""SELECT cell, line FROM (
                SELECT *, regexp_full_match(cell, $point) AS point,
                    regexp_full_match(cell, $comma) AS comma
                FROM cells WHERE contains(cell, '.') OR contains(cell, ',')
            ) WHERE {condition} LIMIT 1""",
            {"point": _number("."), "comma": _number(",")},
        ).fetchone()
        return f'"{found[0]}" in row {found[1]:,}' if found else None

    point, comma = example("point AND NOT comma"), example("comma AND NOT point")
    if point and comma:
        reason = f"the file has both decimal points ({point}) and decimal commas ({comma})"
        raise refuse("decimal", f'{reason}; correct it, or set decimal to "." or ","')
    if point or comma:
        return "." if point else ","
    # 1.200 is in doubt only where points may group thousands: among semicolons, or beside 950.
    hundreds = "SELECT 1 FROM cells WHERE regexp_full_match(cell, '[1-9][0-9][0-9]') LIMIT 1"
    may_group = separator == ";" or (separator != "," and database.execute(hundreds).fetchone())
    if doubt := example("point" if may_group else "point AND contains(cell, ',')"):
        reason = f'{doubt} could have decimals or thousands; set decimal to "." or ","'
        raise refuse("decimal", reason)
    return "."
