"""Tables whose columns have types: data frames, dictionaries of columns, and Parquet files."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import glob
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.declare import refuse
from workbench.base.files import database
from workbench.data.tables.grid import Block, Grid
from workbench.data.tables.limits import LARGEST_FILE, check_memory, check_size, too_large

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_Column = NDArray[Any] | Sequence[str]  # numbers of eight bytes each, or text
CHECKSUM_DIGITS = 16  # 64 bits, which are enough to notice that a file has changed
_FIELDS_AT_ONCE = 2**16
_BYTES_FOR_A_FIELD = 16  # DuckDB's copy of a number, and ours


class Frame:
    """A copy of a data frame, so that a later change to the frame changes no experiment."""

    name = "the data frame"
    path = None

    def __init__(
        self, names: Sequence[object], texts: Iterable[Block], stored: dict[int, NDArray[Any]]
    ) -> None:
        """Build a frame from blocks of text and from `stored`, the numeric columns by position.

        The numeric columns have empty fields in `texts`.
        """
        self.names = tuple("" if name is None else str(name).strip() for name in names)
        self.grid = dataclasses.replace(Grid.of(texts, len(names)), stored=stored)

    @classmethod
    def of(cls, frame: Any) -> Frame:
        """Copy a frame of pandas, Polars or Arrow, or a mapping of names to columns."""
        if isinstance(frame, Frame):
            return frame
        if isinstance(frame, Mapping):
            if len({_length(column) for column in frame.values()}) != 1:
                raise refuse("table", "needs columns that are lists of one length")
            return _from_columns(list(frame), [_column(column) for column in frame.values()])
        if hasattr(frame, "to_csv"):
            return _from_pandas(frame.to_frame() if frame.ndim == 1 else frame)
        if not hasattr(frame, "__arrow_c_stream__"):
            raise refuse("table", f"must be a data frame, not {type(frame).__name__}")
        # DuckDB would otherwise ask Polars for an Arrow table, which needs pyarrow.
        stream = frame.__arrow_c_stream__()
        with _reader("table", "cannot be read as a table") as connection:
            connection.from_arrow(stream).create("copied")  # a stream can be read only once
            return _from_relation(connection, connection.table("copied"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and self._checksum == other._checksum

    def __hash__(self) -> int:
        return hash(self._checksum)

    def checksum(self) -> str:
        return self._checksum

    @functools.cached_property
    def _checksum(self) -> str:
        kinds = {at: numbers.dtype.kind for at, numbers in self.grid.stored.items()}
        digest = hashlib.sha256(ascii((self.names, kinds)).encode())
        digest.update(self.grid.content)
        for numbers in self.grid.stored.values():
            digest.update(numbers.data)
        return digest.hexdigest()[:CHECKSUM_DIGITS]

    def read(self, sheet: str | None, encoding: str) -> tuple[Frame, str]:
        """Return the frame and its checksum, as `File.read` does for a file."""
        return self, self._checksum

    def rows(self) -> Iterator[Sequence[str]]:
        """Yield the column names, and then each row as text."""
        yield self.names
        columns = self.grid.texts(range(len(self.names)), np.arange(len(self.grid.starts)))
        yield from zip(*columns, strict=True)


def read_parquet(path: Path, name: str) -> Frame:
    """Read a Parquet file, after checking that the unpacked table is not too large."""
    with _reader("file", "is a damaged Parquet file") as connection:
        # DuckDB reads a file name as a glob pattern, and a folder such as "a=1" as an extra column.
        pattern = glob.escape(str(path.absolute()))
        relation = connection.read_parquet(pattern, hive_partitioning=False)
        rows, columns = relation.shape
        check_size(rows, columns)
        texts = [at for at, kind in enumerate(relation.types, 1) if not _is_stored(kind)]
        sums = "".join(f", sum(strlen(#{at}::VARCHAR))" for at in texts)
        size = sum(filter(None, relation.aggregate(f"count(*){sums}").fetchall()[0][1:]))
        if size > LARGEST_FILE:
            raise too_large(name)
        needed = 2 * size + _BYTES_FOR_A_FIELD * rows * columns
        check_memory("file", needed, "the number of columns or of rows")
        return _from_relation(connection, relation)


@contextlib.contextmanager
def _reader(key: str, fault: str) -> Iterator[DuckDBPyConnection]:
    """Connect to DuckDB, and turn its errors into an `InputError` about the setting `key`.

    The error's message begins with `fault`.
    """
    import duckdb

    try:
        with database() as connection:
            yield connection
    except duckdb.Error as error:
        raise refuse(key, f"{fault}: {str(error).splitlines()[0]}") from None


def _is_stored(kind: object) -> bool:
    return str(kind) in ("DOUBLE", "BIGINT", "INTEGER", "SMALLINT", "TINYINT")


def _from_relation(connection: DuckDBPyConnection, relation: DuckDBPyRelation) -> Frame:
    kinds = dict(enumerate(map(str, relation.types)))
    counts = ", ".join(f"count(#{at + 1}) = count(*)" for at in kinds)
    (is_full,) = relation.aggregate(counts).fetchall()
    # Whole numbers have no NaN, so a column of them with gaps is kept as text.
    numeric = [
        at for at in kinds if _is_stored(kinds[at]) and (is_full[at] or kinds[at] == "DOUBLE")
    ]
    stored = {}
    if numeric:
        columns = relation.project(", ".join(f"#{at + 1} AS c{at}" for at in numeric)).fetchnumpy()
        stored = {at: np.asarray(_column(columns.pop(f"c{at}"))) for at in numeric}
    fields = ", ".join(
        "''" if at in stored else f"coalesce(#{at + 1}::VARCHAR, '')" for at in kinds
    )
    relation.create_view("source")
    lines = connection.execute(f"SELECT concat_ws(chr(0), {fields}) FROM source")

    def blocks() -> Iterator[Block]:
        while rows := lines.fetchmany(max(_FIELDS_AT_ONCE // len(kinds), 1)):
            texts = "\0".join([line for (line,) in rows]).split("\0")
            yield Block.of(texts, np.full(len(rows), len(kinds)))

    return Frame(relation.columns, blocks(), stored)


def _from_pandas(frame: Any) -> Frame:
    """Copy a pandas frame. A named index, as `groupby` makes, becomes the first columns."""
    index = frame.index
    levels = range(index.nlevels) if any(name is not None for name in index.names) else ()
    named = [*((index.names[at], index.get_level_values(at)) for at in levels), *frame.items()]
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name, _ in named]
    return _from_columns(names, [_column(column) for _, column in named])


def _from_columns(names: Sequence[object], columns: Sequence[_Column]) -> Frame:
    if not columns:
        raise refuse("table", "has no columns")
    stored = {at: one for at, one in enumerate(columns) if isinstance(one, np.ndarray)}
    return Frame(names, _blocks(columns), stored)


def _length(column: Any) -> int:
    if isinstance(column, str | Mapping) or not hasattr(column, "__len__"):
        raise refuse("table", "needs columns that are lists of one length")
    return len(column)


def _column(values: Any) -> _Column:
    """Copy a column as a NumPy array if it is numeric, and otherwise as a list of strings."""
    if hasattr(values, "isna"):  # a column of pandas
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            return _column(values.to_numpy())
        texts = values.array.astype(str) if values.dtype.kind in "mM" else values.array
        values = np.ma.array(np.asarray(texts, object), mask=np.asarray(values.array.isna()))
    if isinstance(values, np.ndarray) and values.ndim == 1:
        kind = values.dtype.kind
        if values.dtype == np.float64:
            return np.array(np.ma.filled(values, np.nan))
        if kind in "iu" and not np.ma.is_masked(values):
            return np.array(values, f"{kind}8")
        if kind == "b" and not np.ma.is_masked(values):
            return list(map(("False", "True").__getitem__, values.tolist()))
        if kind in "biuOU":  # not floats, as `tolist` would print a float32 0.1 as 0.100000001…
            values = values.tolist()
    types = set(map(type, values))
    if types == {str}:
        return list(values)
    if types == {float} or (types == {int} and -(2**63) <= min(values) <= max(values) < 2**63):
        return np.array(list(values), np.float64 if float in types else np.int64)
    return ["" if one is None or (text := str(one)) == "nan" != one else text for one in values]


def _blocks(columns: Sequence[_Column]) -> Iterator[Block]:
    size, width = len(columns[0]), len(columns)
    step = max(_FIELDS_AT_ONCE // width, 1)
    for start in range(0, size, step):
        rows = min(step, size - start)
        fields = [""] * (rows * width)
        for at, column in enumerate(columns):
            if not isinstance(column, np.ndarray):
                fields[at::width] = column[start : start + rows]
        yield Block.of(fields, np.full(rows, width))
