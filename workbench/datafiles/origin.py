"""Where a table comes from, a file or a data frame, and how each kind becomes CSV text."""

from __future__ import annotations

import contextlib
import csv
import functools
import gzip
import hashlib
import io
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.datafiles.numbers import is_reward
from workbench.declare import Answer, ask, nearest, refuse
from workbench.declare.errors import quoted
from workbench.files import encoding_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from python_calamine import CalamineSheet

LARGEST_FILE = 2**30
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab", *WORKBOOKS, ".parquet", ".gz")
_Place = tuple[int, int]  # a row and a column
_QUICK_TO_HASH = 2**23
_CLOCK_TICK = 2.5  # seconds: the coarsest file systems date a change to two


@dataclass(frozen=True)
class Text:
    """A table as delimited text."""

    content: bytes = field(repr=False)
    encoding: str = "utf-8"
    typed: bool = False  # a library wrote it, with commas and decimal points
    headed: bool = False  # its first row surely names the columns
    sheets: tuple[str, ...] = ()  # of its workbook
    sheet: str = ""

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding)


@dataclass(frozen=True)
class File:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    def checksum(self) -> str:
        """Of the bytes on disk now."""
        with self._readable():
            status = self.path.stat()
            if status.st_size < _QUICK_TO_HASH or time.time() - status.st_mtime < _CLOCK_TICK:
                return _hash_file(self.path)
            return _hash_once(self.path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))

    def text(self, sheet: str | None, encoding: str) -> tuple[Text, str]:
        """The table, and the checksum of the very bytes that it was made from."""
        with self._readable():
            content = self.path.read_bytes()
        checksum = hashlib.sha256(content).hexdigest()[:16]
        if content.startswith(b"\x1f\x8b"):
            content = self._unpacked(content)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(content, sheet, self.name), checksum
        if sheet is not None:
            raise refuse("sheet", f"{self.name} is not a workbook, so has no sheets", sheet=None)
        if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
            return _parquet(content), checksum
        return Text(content, self._encoding(content) if encoding == "auto" else encoding), checksum

    @contextlib.contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            if self.path.exists() and not self.path.is_file():
                raise refuse("file", f"{self.path} is not a file")
            self._check_size(self.path.stat().st_size)
            yield
        except FileNotFoundError:
            raise refuse("file", f"the data file is missing: {self.path}") from None
        except OSError as error:
            raise refuse("file", f"cannot read {self.path}: {error.strerror}") from None

    def _check_size(self, size: int) -> None:
        if size > LARGEST_FILE:
            raise refuse("file", f"{self.name} is larger than the limit of {LARGEST_FILE >> 30} GB")

    def _unpacked(self, content: bytes) -> bytes:
        unpacked = io.BytesIO()
        try:
            with gzip.open(io.BytesIO(content)) as packed:
                while piece := packed.read(2**22):
                    unpacked.write(piece)
                    self._check_size(unpacked.tell())
        except (OSError, EOFError, zlib.error) as error:
            raise refuse("file", f"{self.name} is a damaged gzip file: {error}") from None
        return unpacked.getvalue()

    def _encoding(self, content: bytes) -> str:
        encoding = encoding_of(content)
        if encoding is None:
            reason = f"{self.name} is not a text file, a workbook or Parquet"
            raise refuse("file", f"{reason}; save the table as CSV, or name its encoding")
        if not encoding.lower().startswith("utf"):
            _check_unmixed(content)
        return encoding


@dataclass(frozen=True)
class Frame:
    """A copy of a data frame, so that a later change to the frame changes no experiment."""

    content: bytes = field(repr=False)
    name = "the data frame"
    path = None

    @classmethod
    def of(cls, frame: Any) -> Frame:
        """`frame` is from pandas, Polars or Arrow, or maps names to columns."""
        import duckdb

        if isinstance(frame, Frame):
            return frame
        if isinstance(frame, Mapping):
            lengths = {np.shape(column)[:1] for column in frame.values()}
            if len(lengths) != 1 or lengths == {()}:
                raise refuse("table", "needs columns that are lists of one length")
            return cls(_csv([list(frame), *zip(*frame.values(), strict=True)]))
        if hasattr(frame, "to_csv"):  # pandas, whose index holds the arms after a groupby
            named_index = any(name is not None for name in frame.index.names)
            return cls(frame.to_csv(index=named_index, lineterminator="\n").encode())
        if not hasattr(frame, "__arrow_c_stream__"):
            raise refuse("table", f"must be a data frame, not {type(frame).__name__}")
        # DuckDB would otherwise ask Polars for an Arrow table, which needs pyarrow.
        stream = frame.__arrow_c_stream__()
        try:
            with working_folder() as folder, connect() as database:
                return cls(_relation_as_csv(database.from_arrow(stream), folder))
        except duckdb.Error as error:
            raise refuse("table", f"cannot be read: {first_line(error)}") from None

    def checksum(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:16]

    def text(self, sheet: str | None, encoding: str) -> tuple[Text, str]:
        return Text(self.content, typed=True, headed=True), self.checksum()


def connect(path: str = ":memory:", **settings: Any) -> DuckDBPyConnection:
    import duckdb  # slow to import, and most experiments have no data file

    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    database = duckdb.connect(path, config=config | settings)
    database.execute("SET enable_progress_bar = false")
    return database


@contextlib.contextmanager
def working_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    except OSError as error:
        place = tempfile.tempdir or "a temporary folder"
        raise refuse("file", f"cannot make a working copy in {place}: {error.strerror}") from None


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@functools.lru_cache(maxsize=8)
def _hash_once(path: Path, _version: object) -> str:
    return _hash_file(path)


def _check_unmixed(content: bytes) -> None:
    """Joined files can spell one label in two encodings, which would make two arms of it."""
    for row, line in enumerate(io.BytesIO(content), 1):
        if line.isascii() or line.decode(errors="ignore").encode() != line:
            continue
        raise ask(
            "encoding",
            f"row {row:,} ({quoted(line.decode().strip())}) is UTF-8, but other rows are not; "
            "save the whole file in one encoding, or name the encoding",
        )


def _csv(rows: Any) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _relation_as_csv(relation: Any, folder: Path) -> bytes:
    relation.write_csv(str(folder / "table.csv"), header=True)
    return (folder / "table.csv").read_bytes()


def _parquet(content: bytes) -> Text:
    import duckdb

    with working_folder() as folder, connect() as database:
        copy = folder / "table.parquet"  # DuckDB would take a [ in the name for a pattern
        copy.write_bytes(content)
        try:
            relation = database.read_parquet(str(copy))
            return Text(_relation_as_csv(relation, folder), typed=True, headed=True)
        except duckdb.Error as error:
            raise refuse("file", f"is a damaged Parquet file: {first_line(error)}") from None


def _workbook(content: bytes, wanted: str | None, file: str) -> Text:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = tuple(one.name for one in sheets)
        is_open_document = b"META-INF/manifest.xml" in content  # no merged ranges are read there
        load = functools.partial(book.get_sheet_by_name, load_merged_cells=not is_open_document)
        if wanted is not None:
            sheet = load(_find_sheet(names, wanted))
        else:
            shown = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
            sheet = _only_sheet([load(name) for name in shown], file)
        merged = [] if is_open_document else sheet.merged_cell_ranges
        return Text(_csv(_sheet_rows(sheet, merged)), typed=True, sheets=names, sheet=sheet.name)
    except CalamineError as error:
        reason = f"{file} cannot be read as a workbook ({first_line(error)})"
        raise refuse("file", f"{reason}; save the table as CSV") from None


def _find_sheet(names: tuple[str, ...], wanted: str) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise refuse("sheet", f"the workbook has no sheet {quoted(wanted)}; {nearest(wanted, names)}")


def _only_sheet(sheets: list[CalamineSheet], file: str) -> CalamineSheet:
    """A cover page or a sheet of remarks has no numbers, so it is no rival."""
    rivals = [
        sheet
        for sheet in sheets
        if any(is_reward(str(value)) for row in sheet.to_python(nrows=300) for value in row)
    ]
    if not rivals:
        raise refuse("file", f"{file} has no sheet with numbers")
    if len(rivals) > 1:
        answers = [Answer(sheet.name, {"sheet": sheet.name}) for sheet in rivals]
        raise ask("sheet", f"{file} has {len(rivals)} sheets with numbers. Which one?", *answers)
    return rivals[0]


def _sheet_rows(sheet: CalamineSheet, merged: list[tuple[_Place, _Place]]) -> Iterator[list[Any]]:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            # A merged label holds for each of its rows; a merged number was seen only once.
            if left < len(row) and not isinstance(rows[top][left], int | float):
                row[left] = rows[top][left]
    for row in rows:
        yield [int(one) if isinstance(one, float) and one.is_integer() else one for one in row]
