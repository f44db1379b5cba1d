"""A text's fields in DuckDB, where `rowid` + 1 is a spreadsheet's row, and the queries of them.

Queries name columns by position, so none of the file's text becomes SQL.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.datafiles.header import Rows
from workbench.datafiles.numbers import FORM, MISSING, PLAIN, VALUE, Form, with_plain_digits
from workbench.datafiles.origin import connect

_WIDE = 100  # more columns share one list, since DuckDB spends time and memory on each of its own
_FITS_IN_MEMORY = 2**21
_FETCHED = 61_440  # fields in one query, since a result briefly takes several times its size


class Fields:
    """Columns are known by their position, from 0. Index i of an array is row `first_row` + i.

    Every array covers all rows from there on. `kept` tells which of them still count.
    """

    def __init__(self, path: Path, width: int, first_row: int, missing: Sequence[str]) -> None:
        self.first_row = first_row
        self._path = path
        self._width = width
        self._missing = missing
        self._is_small = path.stat().st_size < _FITS_IN_MEMORY
        if self._is_small:
            self._database = connect(threads=1)
        else:  # on disk, the memory that it takes has a limit
            self._database = connect(
                str(path.with_suffix(".duckdb")),
                memory_limit=f"{8 + 3 * width if width <= _WIDE else 2000}MB",
                temp_directory=str(path.parent),
                threads=1,
                force_compression="uncompressed",  # packing takes longer than all the queries
            )

    def load(self, separator: str) -> None:
        """A column beyond the last catches the fields of rows that are too long."""
        columns = {f"c{at}": "VARCHAR" for at in range(self._width + 1)}
        kept = "*" if self._width <= _WIDE else "list_value(*COLUMNS(*)) AS listed"
        ((rows,),) = self._database.execute(
            f"""CREATE TABLE fields AS
            SELECT {kept}, CASE WHEN ascii(c0) BETWEEN 33 AND 126 THEN false
                ELSE trim(concat(*COLUMNS(*)), $spaces) = '' END AS blank
            FROM read_csv($path, auto_detect = false, header = false, delim = $delim,
                quote = '"', escape = '"', columns = $columns, null_padding = true,
                strict_mode = false, parallel = false, buffer_size = 2100000)""",
            {"path": str(self._path), "delim": separator, "columns": columns, "spaces": " \t\xa0"},
        ).fetchall()
        if not self._is_small and self._width <= _WIDE:  # queries need less than loading did
            self._database.execute(f"CHECKPOINT; SET memory_limit = '{4 + 2 * self._width}MB'")
        self.size: int = max(rows - self.first_row + 1, 0)
        self.kept: NDArray[np.bool_] = self._fetch("NOT blank", bool)

    def parse(self, positions: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """Values and each one's `Form`, a row for each column. See `decimals.numbers`."""
        values = np.empty((len(positions), self.size))
        forms = np.empty(values.shape, np.uint8)
        if self._width > _WIDE:
            listed = [at + 1 for at in positions]
            groups = [(slice(None), f"unnest(list_select(listed, {listed}))")]
        else:
            groups = [(slice(n, n + 1), f"c{at}") for n, at in enumerate(positions)]
        for columns, source in groups:
            width = len(values[columns])
            is_plain = True
            for rows, condition in self._slices(width):
                raw = f"(SELECT {source} AS raw FROM fields WHERE {condition})"
                if is_plain:
                    found = self._database.execute(f"SELECT {PLAIN} FROM {raw}").fetchnumpy()
                    is_plain = not (np.asarray(found["form"]) == Form.TEXT).any()
                if not is_plain:
                    found = self._parse_fully(raw)
                values[columns, rows] = np.reshape(found["value"], (-1, width)).T
                forms[columns, rows] = np.reshape(found["form"], (-1, width)).T
        forms[:, ~self.kept] = Form.EMPTY
        values[:, ~self.kept] = np.nan
        return values, forms

    def _parse_fully(self, raw: str) -> dict[str, Any]:
        missing = [*MISSING, *(word.strip().lower() for word in self._missing)]
        bare = f"SELECT {_trimmed('raw')} AS bare FROM {raw}"
        fields = f"SELECT {with_plain_digits('bare')} AS field FROM ({bare})"
        forms = f"SELECT field, ({FORM})::UTINYINT AS form FROM ({fields})"
        query = f"SELECT form, {VALUE} AS value FROM ({forms})"
        return self._database.execute(query, {"missing": missing}).fetchnumpy()

    def variety(self, at: int) -> int:
        """About how many different fields a column has."""
        query = f"SELECT approx_count_distinct({self._raw(at)}) FROM fields"
        return int(self._database.execute(query).fetchall()[0][0])

    def hashes(self, at: int) -> NDArray[np.uint64]:
        """For a column with any number of labels: equal where they are equal, and 0 for none."""
        field = self._field(at)
        absent = f"length({field}) < 9 AND list_contains({list(MISSING)}, lower({field}))"
        return self._fetch(f"if({absent}, 0::UBIGINT, hash({field}))", np.uint64)

    def contains(self, at: int, pattern: str) -> NDArray[np.bool_]:
        return self._fetch(f"regexp_matches(coalesce({self._raw(at)}, ''), '{pattern}')", bool)

    def search(self, at: int, pattern: str) -> dict[str, NDArray[np.integer[Any]]]:
        """The fields that a pattern matches whole, each with the indices of its rows."""
        groups: dict[str, list[int]] = {}
        for _, condition in self._slices():
            found = self._database.execute(
                f"""SELECT field, list(rowid + 1 - {self.first_row} ORDER BY rowid)
                FROM (SELECT {self._field(at)} AS field, rowid FROM fields
                    WHERE {condition} AND regexp_full_match({self._raw(at)}, $pattern))
                GROUP BY field""",
                {"pattern": f"[ \xa0]*(?:{pattern})[ \xa0]*"},
            ).fetchall()
            for text, indices in found:
                groups.setdefault(text, []).extend(indices)
        return {text: np.array(indices) for text, indices in groups.items()}

    def rows(self, numbers: Iterable[int], width: int | None = None) -> Rows:
        """The fields of some rows, by a spreadsheet's numbers."""
        width = min(width or self._width, self._width)
        listed = f"[{', '.join(f'c{at}' for at in range(width))}]"
        if self._width > _WIDE:
            listed = f"listed[:{width}]"
        wanted = ", ".join(str(number - 1) for number in numbers) or "-1"
        query = f"SELECT rowid + 1, {listed} FROM fields WHERE rowid IN ({wanted}) ORDER BY 1"
        found = self._database.execute(query).fetchall()
        return {number: [(one or "").strip() for one in fields] for number, fields in found}

    def spellings(self, at: int) -> tuple[list[str], NDArray[Any]]:
        """A column's different fields, trimmed, and each row's place among them."""
        field = f"coalesce({self._raw(at)}, '')"
        distinct = f"SELECT DISTINCT {field} FROM fields WHERE rowid >= {self.first_row - 1}"
        self._database.execute(f"CREATE OR REPLACE TYPE label AS ENUM ({distinct})")
        spelt = self._database.execute(
            f"""SELECT nfc_normalize({_trimmed("raw")})
            FROM (SELECT unnest(enum_range(NULL::label)) AS raw)"""
        ).fetchall()
        places = self._fetch(f"enum_code({field}::label)", np.min_scalar_type(len(spelt)))
        return [name for (name,) in spelt], places

    def close(self) -> None:
        self._database.close()

    def _raw(self, at: int) -> str:
        return f"listed[{at + 1}]" if self._width > _WIDE else f"c{at}"

    def _field(self, at: int) -> str:
        return _trimmed(self._raw(at))

    def _slices(self, width: int = 1) -> Iterator[tuple[slice, str]]:
        step = max(_FETCHED // width, 1)
        for start in range(0, self.size, step):
            low = self.first_row - 1 + start
            yield slice(start, start + step), f"rowid >= {low} AND rowid < {low + step}"

    def _fetch(self, expression: str, dtype: Any) -> NDArray[Any]:
        column = np.empty(self.size, dtype)
        for rows, condition in self._slices():
            query = f"SELECT {expression} AS found FROM fields WHERE {condition}"
            column[rows] = self._database.execute(query).fetchnumpy()["found"]
        return column


def _trimmed(raw: str) -> str:
    return f"trim(coalesce({raw}, ''))"
