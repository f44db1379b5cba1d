"""What the testbeds that read a user's file or data frame have in common."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.base.declare import InputError, Question, param, refuse
from workbench.base.declare.errors import quoted
from workbench.base.declare.param import is_list
from workbench.data.tables.extract import PLAIN, write_columns
from workbench.data.tables.frames import Frame
from workbench.data.tables.header import SEPARATORS
from workbench.data.tables.numbers import MARKS
from workbench.data.tables.origin import File
from workbench.data.tables.table import Floats, Labels, Reading
from workbench.testbeds.base import Testbed


def file_param() -> str:
    """Declare the `file` parameter. Subclasses declare it again, so that it leads their form."""
    declared: str = param(
        "",
        "CSV or other text, a workbook or Parquet, relative to the experiment file.",
        forms="text",
    )
    return declared


def auto_param(help: str, forms: str, *words: str) -> Any:
    """Declare a parameter that is worked out from the file, unless it is given."""
    return param("auto", help, forms=forms, words=("auto", *words), advanced=True)


def context_param(help: str, unset: str) -> tuple[str, ...] | None:
    """Declare the parameter that names the columns of the context."""
    declared: tuple[str, ...] | None = param(
        None, help, label="Context", forms="texts", unset=unset
    )
    return declared


class FromFile(Testbed):
    """A testbed that reads a file or a data frame, with the parameters for reading it."""

    table: Any = field(default=None, repr=False)  # a data frame, in place of a file
    file: str = file_param()
    sheet: str | None = param(
        None, "A workbook's sheet.", forms="text", unset="the one with numbers", advanced=True
    )
    skip_rows: tuple[int, ...] | str | None = param(
        None,
        "Rows to leave out, numbered as a spreadsheet shows them.",
        forms="list",
        whole=True,
        low=1,
        sweepable=False,
        words=("none",),
        unset="sure totals",
        advanced=True,
    )
    missing: tuple[str, ...] | str | None = param(
        None,
        'Further values that mean "no reward", such as 99.',
        forms="texts",
        words=("none",),
        unset="empty, NA…",
        advanced=True,
    )
    encoding: str = auto_param(
        "The text's encoding, such as utf-8, windows-1250 or shift-jis.", "text"
    )
    separator: str = auto_param(f"One character, or {', '.join(SEPARATORS)}.", "text", *SEPARATORS)
    decimal: str = auto_param("The decimal mark.", "", *MARKS, *MARKS.values())
    header: bool | str = auto_param(
        "Whether a row names the columns. Without one they are 1, 2…", "flag"
    )
    transpose: bool = param(
        False,
        "Swap rows and columns before anything else, for a table that lies on its side.",
        forms="flag",
        advanced=True,
    )
    hidden_rows: str = auto_param(
        "Whether to skip or keep the rows that a workbook hides or filters out.", "", "skip", "keep"
    )
    guarded: bool = param(
        False,
        "Drop an apostrophe that begins a field. Exports write one before text such as =1+1.",
        forms="flag",
        advanced=True,
    )
    checksum: str | None = param(
        None,
        "Written on saving, to notice when the file has changed.",
        forms="text",
        unset="none",
        advanced=True,
    )

    def __post_init__(self) -> None:
        given: dict[str, Any] = vars(self)  # before they are parsed, values may be of any type
        if isinstance(given["file"], os.PathLike):
            given["file"] = os.fspath(given["file"])
        if given["table"] is not None:
            given["table"] = Frame.of(given["table"])
        if isinstance(given.get("context"), str):
            given["context"] = [given["context"]]
        if is_list(given.get("context")) and not len(given["context"]):
            given["context"] = None
        if is_list(given["missing"]):
            codes = [
                repr(float(one)) if isinstance(one, float) else one for one in given["missing"]
            ]
            given["missing"] = codes or None
        if is_list(given["skip_rows"]) and not len(given["skip_rows"]):
            given["skip_rows"] = "none"
        super().__post_init__()

    def check(self) -> None:
        if self.file and self.table is not None:
            raise refuse("file", "give a file or a table, not both")
        if not self.file and self.table is None:
            raise refuse("file", "choose a data file")
        known = self.separator in ("auto", *SEPARATORS)
        if not known and (len(self.separator) != 1 or self.separator == '"'):
            raise refuse("separator", f"must be one character, or {', '.join(SEPARATORS)}")
        if self.encoding != "auto":
            try:
                "text".encode(self.encoding)
            except (LookupError, UnicodeError):
                reason = f"unknown encoding {quoted(self.encoding)}; try utf-8 or windows-1252"
                raise refuse("encoding", reason) from None

    def reading(self) -> Reading:
        """Return the file with its reading options, such as sheet, encoding and separator."""
        return Reading(
            File(Path(self.file)) if self.table is None else self.table,
            self.sheet,
            self.encoding,
            self.separator,
            self.decimal,
            self.header,
            self.skip_rows,
            () if isinstance(self.missing, str) else self.missing,
            self.transpose,
            self.hidden_rows,
            self.guarded,
        )

    def read_checksum(self) -> str:
        """Return the checksum of the bytes that this testbed has read."""
        raise NotImplementedError

    def read_notes(self) -> tuple[str, ...]:
        """Return notes for the user on what was skipped when the file was read."""
        raise NotImplementedError

    def extract_columns(self) -> Mapping[str, Labels | Floats]:
        """Return the values that a run uses, under their columns' names."""
        raise NotImplementedError

    def extract_keys(self) -> dict[str, Any]:
        """Return the parameters that read the `extract_columns` back without asking the user."""
        raise NotImplementedError

    def source(self) -> "FileSource":
        return FileSource(self)

    def notes(self) -> list[str]:
        if self.checksum in (None, self.read_checksum()):
            return list(self.read_notes())
        changed = f"{self.reading().origin.name} has changed since this experiment was saved."
        return [changed, *self.read_notes()]

    def cautions(self) -> list[str]:
        cautions = FromFile.notes(self)
        if self.source().changed():
            name = self.reading().origin.name
            cautions.append(f"{name} has changed since it was read; load the experiment again.")
        return cautions


@dataclass(frozen=True)
class FileSource:
    """The `Source` of a testbed that reads a file or a data frame."""

    testbed: FromFile

    @property
    def path(self) -> Path | None:
        return self.testbed.reading().origin.path

    @property
    def checksum(self) -> str:
        try:
            return self.testbed.read_checksum()
        except Question:  # an experiment can be saved with a question about its file still open
            return self.testbed.reading().origin.checksum()

    def changed(self) -> bool:
        """Tell whether the file has changed since it was read. A missing file gives False."""
        try:
            return self.testbed.reading().origin.checksum() != self.checksum
        except InputError:
            return False

    @property
    def extract_name(self) -> str:
        if self.path is None:
            return "table.csv"
        return f"{Path(self.path.name.removesuffix('.gz')).stem}.csv"

    def write_extract(self, path: Path) -> None:
        write_columns(path, self.testbed.extract_columns())

    def reading_extract(self, path: Path) -> FromFile:
        keys = PLAIN | self.testbed.extract_keys()
        return self.testbed.replace(file=str(path), table=None, checksum=None, **keys)
