"""Where a table comes from, a file or a data frame, and how each kind becomes CSV text."""

from __future__ import annotations

import contextlib
import csv
import functools
import gzip
import hashlib
import io
import re
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.datafiles.sheets import read_sheet
from workbench.declare import ask, refuse
from workbench.declare.errors import quoted
from workbench.files import encoding_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LARGEST_FILE = 2**30
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab", *WORKBOOKS, ".parquet", ".gz")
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
            rows, sheets, sheet = read_sheet(content, sheet, self.name)
            return Text(as_csv(rows), typed=True, sheets=sheets, sheet=sheet), checksum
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
        if isinstance(frame, Frame):
            return frame
        if isinstance(frame, Mapping):
            lengths = {np.shape(column)[:1] for column in frame.values()}
            if len(lengths) != 1 or lengths == {()}:
                raise refuse("table", "needs columns that are lists of one length")
            return cls(as_csv([list(frame), *zip(*frame.values(), strict=True)]))
        if hasattr(frame, "to_csv"):  # pandas, whose index holds the arms after a groupby
            named_index = any(name is not None for name in frame.index.names)
            return cls(frame.to_csv(index=named_index, lineterminator="\n").encode())
        if not hasattr(frame, "__arrow_c_stream__"):
            raise refuse("table", f"must be a data frame, not {type(frame).__name__}")
        # DuckDB would otherwise ask Polars for an Arrow table, which needs pyarrow.
        stream = frame.__arrow_c_stream__()
        with working_folder("table") as folder, connect() as database:
            return cls(_relation_as_csv(database.from_arrow(stream), folder))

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
def working_folder(key: str = "file", fault: str = "cannot be read as a table") -> Iterator[Path]:
    """A place for DuckDB's files. If DuckDB cannot read them, `key` is refused with `fault`."""
    import duckdb

    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    except (OSError, duckdb.Error) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        if not isinstance(error, OSError) and not re.search("[Cc]ould not (write|trunc)", cause):
            raise refuse(key, f"{fault}: {cause}") from None
        raise refuse(
            key,
            f"cannot make a working copy in {tempfile.tempdir or 'a temporary folder'}: "
            f"{cause.rpartition(': ')[2]}. Make room there, or set TMPDIR to another folder",
        ) from None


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


def as_csv(rows: Any, separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _relation_as_csv(relation: Any, folder: Path) -> bytes:
    relation.write_csv(str(folder / "table.csv"), header=True)
    return (folder / "table.csv").read_bytes()


def _parquet(content: bytes) -> Text:
    with working_folder(fault="is a damaged Parquet file") as folder, connect() as database:
        copy = folder / "table.parquet"  # DuckDB would take a [ in the name for a pattern
        copy.write_bytes(content)
        relation = database.read_parquet(str(copy))
        return Text(_relation_as_csv(relation, folder), typed=True, headed=True)
