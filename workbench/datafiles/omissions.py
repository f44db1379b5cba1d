"""Rows that are left out. Each function deletes them and returns notes that name them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.datafiles.header import folded
from workbench.datafiles.layout import SUMMARY
from workbench.declare.errors import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_NAMED = 10
_FOOT_ROWS = 5


def drop_summary_rows(database: DuckDBPyConnection) -> list[str]:
    """Totals and averages below the data. A label that earlier rows have too is an arm's."""
    notes: list[str] = []
    last = f"SELECT line, lead, kept[1] FROM lines ORDER BY line DESC LIMIT {_FOOT_ROWS}"
    for line, *cells in database.execute(last).fetchall():
        label = next((cell for cell in cells if cell and SUMMARY.fullmatch(folded(cell))), None)
        earlier = "SELECT 1 FROM lines WHERE $label IN (lead, kept[1]) AND line < $line"
        if not label or database.execute(earlier, {"label": label, "line": line}).fetchone():
            break
        database.execute("DELETE FROM cells WHERE line = ?", [line])
        notes.insert(0, f"Row {line:,} ({quoted(label)}) sums up the others and is left out.")
    return notes


def drop_sum_row(database: DuckDBPyConnection, log: bool) -> list[str]:
    """A row near the end that adds up each column, whatever its label, and the rows below it.

    Chance must not explain it: some sum has five terms or more and is larger than each of them.
    The tolerance is for spreadsheets, which add the exact numbers and save the rounded ones.
    """
    found = database.execute(
        f"""WITH cell AS NOT MATERIALIZED (
            SELECT line, value, {"0" if log else "arm"} AS part FROM rewards WHERE value IS NOT NULL
        ), foot AS (
            SELECT * FROM cell WHERE line > (SELECT max(line) FROM cell) - {_FOOT_ROWS}
        ), checked AS (
            SELECT foot.line, abs(sum(cell.value) - foot.value) <= abs(foot.value) / 100 AS adds_up,
                count_if(cell.value != 0) >= 5 AND max(abs(cell.value)) < abs(foot.value) AS telling
            FROM foot JOIN cell ON cell.part = foot.part AND cell.line < foot.line
            GROUP BY foot.line, foot.part, foot.value
        )
        SELECT line FROM checked GROUP BY line HAVING bool_and(adds_up) AND bool_or(telling)
        ORDER BY line"""
    ).fetchone()
    if not found or (log and _is_pull(database, found[0])):
        return []
    below = database.execute("SELECT 1 FROM rewards WHERE line > ?", found).fetchone()
    database.execute("DELETE FROM rewards WHERE line >= ?", found)
    rest = ", as are the rows below it" if below else ""
    return [f"Row {found[0]:,} is the sum of the rows above it and is left out{rest}."]


def drop_unusable_pulls(database: DuckDBPyConnection) -> list[str]:
    """A log's rows with no arm or no reward."""
    notes = _drop(database, "arm = ''", "no arm", whole_rows=True, shown="arm")
    lost = database.execute(
        "SELECT arm FROM rewards GROUP BY arm HAVING count(value) = 0 ORDER BY arm"
    ).fetchall()
    notes += _drop(database, "value IS NULL", "no usable reward", whole_rows=True)
    if lost:
        named = listed([quoted(arm) for (arm,) in lost[:_MOST_NAMED]], len(lost))
        notes.append(f"Arms with no usable reward are left out: {named}.")
    return notes


def drop_unusable_cells(database: DuckDBPyConnection, whole_rows: bool) -> list[str]:
    """A table's cells with no reward; with `whole_rows`, the rest of their rows too."""
    return _drop(database, "value IS NULL", "no usable reward in some column", whole_rows)


def listed(first: list[str], total: int) -> str:
    named = first[:_MOST_NAMED]
    return ", ".join(named) + (f" and {total - len(named):,} more" if total > len(named) else "")


def _is_pull(database: DuckDBPyConnection, line: int) -> bool:
    """Whether a log's row names an earlier arm, or the log lists its arms with one row each."""
    query = """SELECT 1 FROM rewards WHERE line < $line HAVING count(DISTINCT arm) = count(*)
        OR bool_or(arm = (SELECT arm FROM rewards WHERE line = $line))"""
    return database.execute(query, {"line": line}).fetchone() is not None


def _drop(
    database: DuckDBPyConnection, condition: str, lack: str, whole_rows: bool, shown: str = "cell"
) -> list[str]:
    found = database.execute(
        f"""SELECT line, arg_min({shown}, arm), count(*) OVER () FROM rewards WHERE {condition}
        GROUP BY line ORDER BY line LIMIT {_MOST_NAMED}"""
    ).fetchall()
    if not found:
        return []
    doomed = f"line IN (SELECT line FROM rewards WHERE {condition})" if whole_rows else condition
    database.execute(f"DELETE FROM rewards WHERE {doomed}")
    total = found[0][2]
    subject, verb = ("1 row has", "is") if total == 1 else (f"{total:,} rows have", "are")
    fate = f" and {verb} left out" if whole_rows else ", and those cells are left out"
    rows = [f"{line:,} ({quoted(cell) if cell else 'empty'})" for line, cell, _ in found]
    return [f"{subject} {lack}{fate}: row {listed(rows, total)}."]
