"""A data file on disk, and how each kind of file is opened."""

from __future__ import annotations

import contextlib
import csv
import functools
import gzip
import hashlib
import io
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workbench.base import folders
from workbench.base.declare import ask, refuse
from workbench.base.declare.errors import quoted
from workbench.base.encodings import encoding_of, is_code_page
from workbench.base.files import clear_drafts, draft_beside
from workbench.data.tables.frames import CHECKSUM_DIGITS, Frame, read_parquet
from workbench.data.tables.limits import LARGEST_FILE, LONGEST_ROW, too_large, too_long
from workbench.data.tables.sheets import SheetFacts, read_sheet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab", *WORKBOOKS, ".parquet", ".gz")
_LONGEST_LINE = 4 * LONGEST_ROW  # in bytes, of which a character has at most four
_QUICK_TO_HASH = 2**23  # bytes; the checksum of a larger file is cached
_CLOCK_TICK = 2.5  # seconds; some file systems record the time of a change only to two seconds


@dataclass(frozen=True)
class Text:
    """A table as delimited text."""

    content: bytes = field(repr=False)
    encoding: str = "utf-8"
    typed: bool = False  # a library wrote it, with commas and decimal points
    headed: bool = False  # its first row surely names the columns
    sheet: SheetFacts = field(default_factory=SheetFacts)  # if it came from a workbook

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding)


@dataclass(frozen=True)
class File:
    """A data file, which may be text, a workbook or Parquet, and may be packed with gzip."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    def checksum(self) -> str:
        """Return a checksum of the bytes that are on disk now."""
        with self._readable():
            status = self.path.stat()
            if status.st_size < _QUICK_TO_HASH or time.time() - status.st_mtime < _CLOCK_TICK:
                return _hash_file(self.path)
            return _hash_once(self.path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))

    def read(self, sheet: str | None, encoding: str) -> tuple[Text | Frame, str]:
        """Return the table, and the checksum of the very bytes that it was made from."""
        with self._readable():
            content = self.path.read_bytes()
        checksum = hashlib.sha256(content).hexdigest()[:CHECKSUM_DIGITS]
        clear_drafts(_unpacking_folder())
        if is_packed := content.startswith(b"\x1f\x8b"):
            content = self._unpacked(content)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            rows, facts = read_sheet(content, sheet, self.name)
            return Text(as_csv(rows), typed=True, sheet=facts), checksum
        if sheet is not None:
            raise refuse("sheet", f"{self.name} is not a workbook, so has no sheets", sheet=None)
        if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
            if is_packed:
                return _unpacked_parquet(content, self.name), checksum
            return read_parquet(self.path, self.name), checksum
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
            raise too_large(self.name)

    def _unpacked(self, content: bytes) -> bytes:
        unpacked = io.BytesIO()
        try:
            with gzip.open(io.BytesIO(content)) as packed:
                while piece := packed.read(_LONGEST_LINE):
                    if len(piece) == _LONGEST_LINE and b"\n" not in piece and b"\r" not in piece:
                        raise too_long(self.name)
                    unpacked.write(piece)
                    self._check_size(unpacked.tell())
        except (OSError, EOFError, zlib.error) as error:
            raise refuse("file", f"{self.name} is a damaged gzip file: {error}") from None
        return unpacked.getvalue()

    def _encoding(self, content: bytes) -> str:
        encoding = encoding_of(_without_ascii_rows(content))
        if encoding is None:
            reason = f"{self.name} is not a text file, a workbook or Parquet"
            raise refuse("file", f"{reason}; save the table as CSV, or name its encoding")
        if is_code_page(encoding):
            _check_unmixed(content)
        return encoding


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:CHECKSUM_DIGITS]


@functools.lru_cache(maxsize=8)
def _hash_once(path: Path, _version: object) -> str:
    return _hash_file(path)


def _without_ascii_rows(content: bytes) -> bytearray:
    """Return the first row, and the rows that say something about the encoding.

    Many rows of plain numbers would outweigh the few accents in a header.
    """
    lines = io.BytesIO(content)
    kept = bytearray(lines.readline())
    for line in lines:
        if not line.isascii() or 0 in line:  # UTF-16 has zero bytes
            kept += line
    return kept


def _check_unmixed(content: bytes) -> None:
    """Raise a `Question` if a file that is not UTF-8 has some rows that are.

    With mixed encodings, one label could be read as two different arms.
    """
    for row, line in enumerate(io.BytesIO(content), 1):
        if line.isascii() or line.decode(errors="ignore").encode() != line:
            continue
        raise ask(
            "encoding",
            f"row {row:,} ({quoted(line.decode().strip())}) is UTF-8, but other rows are not; "
            "save the whole file in one encoding, or name the encoding",
        )


def as_csv(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    """Write rows as CSV in UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\r\n").writerows(rows)
    return text.getvalue().encode()


def _unpacking_folder() -> Path:
    return folders.cache() / "unpacked"


def _unpacked_parquet(content: bytes, name: str) -> Frame:
    """Read Parquet from a temporary copy, since DuckDB reads only files.

    If this process is killed, the next reading deletes the copy.
    """
    copy = draft_beside(_unpacking_folder() / "table.parquet")
    try:
        copy.parent.mkdir(0o700, parents=True, exist_ok=True)
        copy.write_bytes(content)
        return read_parquet(copy, name)
    except OSError as error:
        raise refuse("file", f"cannot be unpacked into {copy.parent}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            copy.unlink()
