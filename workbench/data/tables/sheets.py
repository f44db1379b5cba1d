"""Reading one sheet of a workbook as rows of values."""

from __future__ import annotations

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

from workbench.base.declare import Answer, InputError, ask, nearest, refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.numbers import is_reward
from workbench.data.tables.survey import Place, Survey, surveyor

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_Rows = Iterator[list[Any]]
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    ParseError,
    EOFError,
    OSError,
    LookupError,
    ValueError,
    RuntimeError,
)
_ROWS_TO_FIND_A_NUMBER = 300  # a table begins well within these, even below a long title


@dataclass(frozen=True)
class SheetFacts:
    """What is known about a sheet other than its values. Rows and columns count from 0."""

    name: str = ""
    all_names: tuple[str, ...] = ()  # the names of all sheets in the workbook
    hidden_rows: list[int] = field(default_factory=list)
    unsaved: list[Place] = field(default_factory=list)  # formulas that have no saved value


def read_sheet(content: bytes, chosen: str | None, file: str) -> tuple[_Rows, SheetFacts]:
    """Return the rows of one sheet, and what else is known of it. `file` is for messages."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    surveys: dict[str, Survey] = {}

    def load(name: str) -> CalamineSheet:
        survey = surveys[name] = survey_of(name)
        survey.check(name)
        is_open_document = b"META-INF/manifest.xml" in content  # calamine finds no merges there
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_open_document)
        if not is_open_document:
            survey.merged = sheet.merged_cell_ranges
        return sheet

    try:
        survey_of = surveyor(content, file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = tuple(one.name for one in sheets)
        if chosen is not None:
            sheet = load(_find_sheet(names, chosen))
        else:
            shown = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
            sheet = _only_sheet([load(name) for name in shown], surveys, file)
    except InputError:
        raise
    except (CalamineError, *_DAMAGE) as error:
        cause = str(error).partition("\n")[0]
        reason = f"{file} cannot be read as a workbook ({cause}); save the table as CSV"
        raise refuse("file", reason) from None
    survey = surveys[sheet.name]
    facts = SheetFacts(sheet.name, names, survey.hidden_rows, survey.unsaved)
    return _sheet_rows(sheet, survey), facts


def _find_sheet(names: tuple[str, ...], chosen: str) -> str:
    for name in names:
        if name.strip().casefold() == chosen.strip().casefold():
            return name
    if chosen.isdecimal() and 1 <= int(chosen) <= len(names):
        return names[int(chosen) - 1]
    raise refuse("sheet", f"the workbook has no sheet {quoted(chosen)}; {nearest(chosen, names)}")


def _only_sheet(
    sheets: list[CalamineSheet], surveys: dict[str, Survey], file: str
) -> CalamineSheet:
    """Return the only sheet that has numbers. Raise a `Question` if several have some."""
    candidates = [sheet for sheet in sheets if surveys[sheet.name].unsaved or _has_numbers(sheet)]
    if not candidates:
        raise refuse("file", f"{file} has no sheet with numbers")
    if len(candidates) > 1:
        answers = [Answer(sheet.name, {"sheet": sheet.name}) for sheet in candidates]
        raise ask(
            "sheet", f"{file} has {len(candidates)} sheets with numbers. Which one?", *answers
        )
    return candidates[0]


def _has_numbers(sheet: CalamineSheet) -> bool:
    rows = sheet.to_python(nrows=_ROWS_TO_FIND_A_NUMBER)
    return any(is_reward(str(value)) for row in rows for value in row)


def _sheet_rows(sheet: CalamineSheet, survey: Survey) -> _Rows:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in survey.merged:
        for row in rows[top + 1 : bottom + 1]:
            # A merged label applies to each of its rows, but a merged number counts only once.
            if left < len(row) and not isinstance(rows[top][left], int | float):
                row[left] = rows[top][left]
    for top, left in survey.unsaved:
        if top < len(rows) and left < len(rows[top]):
            rows[top][left] = ""  # in place of the 0 that some libraries write
    for row in rows:
        yield [int(one) if type(one) is float and one.is_integer() else one for one in row]
