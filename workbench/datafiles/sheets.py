"""One sheet of a workbook, as rows of values."""

from __future__ import annotations

import functools
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from workbench.datafiles.numbers import is_reward
from workbench.declare import Answer, ask, nearest, refuse
from workbench.declare.errors import quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_Place = tuple[int, int]  # a row and a column
_Rows = Iterator[list[Any]]


def read_sheet(content: bytes, wanted: str | None, file: str) -> tuple[_Rows, tuple[str, ...], str]:
    """The rows of one sheet, the names of all, and its own. `file` is the name for messages."""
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
        return _sheet_rows(sheet, merged), names, sheet.name
    except CalamineError as error:
        reason = f"{file} cannot be read as a workbook ({str(error).splitlines()[0]})"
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


def _sheet_rows(sheet: CalamineSheet, merged: list[tuple[_Place, _Place]]) -> _Rows:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            # A merged label holds for each of its rows; a merged number was seen only once.
            if left < len(row) and not isinstance(rows[top][left], int | float):
                row[left] = rows[top][left]
    for row in rows:
        yield [int(one) if isinstance(one, float) and one.is_integer() else one for one in row]
