"""The whole file in DuckDB, as the table `cells`: each reward's `line`, `arm` and text, `cell`."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.datafiles.sheet import Sheet
from workbench.declare import refuse

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect() -> DuckDBPyConnection:
    import duckdb  # slow to import, and most experiments have no data file

    database = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    database.execute("SET enable_progress_bar = false")
    return database


def load_cells(database: DuckDBPyConnection, sheet: Sheet, positions: list[int], log: bool) -> None:
    """`positions` are a log's arm and reward columns, or a table's arms, which are numbered from 0.

    Also creates `lines`, with each row's first cell, `lead`, and the cells at `positions`, `kept`.
    """
    _load_lines(database, sheet, positions)
    if wide := database.execute("SELECT line FROM lines WHERE surplus <> '' LIMIT 1").fetchone():
        raise refuse(
            "file",
            f"row {wide[0]:,} has more cells than the {len(sheet.names):,} of the rows above; a "
            "cell that holds the separator, such as a number with a comma, must be in quotes",
        )
    if log:
        arm, cell = "nfc_normalize(trim(coalesce(kept[1], '')))", "kept[2]"
    else:
        arm, cell = f"unnest(range({len(positions)}))", "unnest(kept)"
    database.execute(
        f"""CREATE TABLE cells AS SELECT line, arm, trim(coalesce(cell, '')) AS cell
        FROM (SELECT line, {arm} AS arm, {cell} AS cell FROM lines)"""
    )


def _load_lines(database: DuckDBPyConnection, sheet: Sheet, positions: list[int]) -> None:
    import duckdb

    # The query names columns by position, so none of the file's text becomes SQL. A list holds
    # the kept ones, since planning an expression for each takes seconds in a wide table.
    width = len(sheet.names)
    query = f"""CREATE TABLE lines AS SELECT * EXCLUDE (whole) FROM (
        SELECT row_number() OVER () AS line, c0 AS lead, trim(c{width}) AS surplus,
            [{", ".join(f"c{at}" for at in positions)}] AS kept, concat(*COLUMNS(*)) AS whole
        FROM read_csv($path, auto_detect = false, header = false, delim = $separator,
            quote = '"', escape = '"', columns = $columns, null_padding = true,
            strict_mode = false, parallel = false)
    ) WHERE line >= {sheet.first_row} AND regexp_matches(whole, '\\S')"""
    columns = {f"c{at}": "VARCHAR" for at in range(width + 1)}
    # DuckDB skips blank lines uncounted, but messages must give the file's own row numbers.
    text = re.sub(r"\n(?=\n)", '\n""', f"\n{sheet.text}")[1:]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "data.csv")
        copy.write_text(text, encoding="utf-8", newline="")
        try:
            database.execute(
                query, {"path": str(copy), "separator": sheet.separator, "columns": columns}
            )
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise refuse("file", f"cannot be read as a table: {cause}") from None
