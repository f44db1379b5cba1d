"""Rewards as people write them: 1,5 and 1.5, 1,200.50, 12%, $3, TRUE."""

from typing import Any

from workbench.datafiles.sheet import TRUTHS
from workbench.declare import refuse

MARKS = {"point": ".", "comma": ","}
_OTHER = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[mark]}' ]\d{{3}})+"
    return rf"[-+]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?%?"


def add_values(database: Any, decimal: str, separator: str) -> None:
    """From the table `written`, with a column `cell`, create `rewards`, which also has `value`.

    The value is NULL where the cell is no finite number.
    """
    # Plain whole numbers, the usual case, skip the regular expressions.
    database.execute(
        r"""CREATE TABLE tidy AS SELECT *,
            CASE WHEN length(cell) <= 2 THEN lower(replace(cell, '−', '-')) ELSE regexp_replace(
                regexp_replace(translate(lower(cell), '−’' || chr(160) || chr(8239), '-''  '),
                    ' ?[$€£¥] ?| (%)', '\1', 'g'), '^\((.*)\)$', '-\1') END AS plain
        FROM written"""
    )
    mark = MARKS.get(decimal, decimal) if decimal != "auto" else _decimal_mark(database, separator)
    truths = " ".join(f"WHEN plain = '{word}' THEN {value}" for word, value in TRUTHS.items())
    database.execute(
        f"""CREATE TABLE rewards AS SELECT * EXCLUDE (value),
            CASE WHEN isfinite(value) THEN value END AS value FROM (
            SELECT *, CASE {truths} WHEN regexp_full_match(plain, $pattern) THEN
                try_cast(translate(plain, $marks, '.') AS DOUBLE) / if(suffix(plain, '%'), 100, 1)
            END AS value FROM tidy)""",
        {"pattern": _pattern(mark), "marks": f"{mark}{_OTHER[mark]}' %"},
    )


def _decimal_mark(database: Any, separator: str) -> str:
    point, comma, doubtful_point, doubtful_comma = database.execute(
        """SELECT arg_min(shown, line) FILTER (point AND NOT comma),
            arg_min(shown, line) FILTER (comma AND NOT point),
            arg_min(shown, line) FILTER (point AND comma AND contains(plain, '.')),
            arg_min(shown, line) FILTER (point AND comma AND contains(plain, ','))
        FROM (SELECT line, plain, {'line': line, 'cell': cell} AS shown,
                regexp_full_match(plain, $point) AS point, regexp_full_match(plain, $comma) AS comma
            FROM tidy WHERE contains(plain, '.') OR contains(plain, ','))""",
        {"point": _pattern("."), "comma": _pattern(",")},
    ).fetchone()

    def shown(found: dict[str, Any]) -> str:
        return f'"{found["cell"]}" in row {found["line"]:,}'

    if point and comma:
        raise refuse(
            "decimal",
            f"the file has both decimal points ({shown(point)}) and decimal commas ({shown(comma)})",
        )
    doubtful = doubtful_comma or (doubtful_point if separator == ";" else None)
    if doubtful and not point and not comma:
        raise refuse(
            "decimal",
            f'{shown(doubtful)} could have decimals or thousands; set decimal to "." or ","',
        )
    return "," if comma else "."
