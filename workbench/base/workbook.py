"""Writes tables as the sheets of an Excel file."""

import datetime
import io
import math
from collections.abc import Mapping
from typing import Any

from workbench.base.data_table import Table

_CREATED = datetime.datetime(2000, 1, 1)  # so that the same tables give the same bytes
_WIDEST = 60  # characters; longer text is wrapped


def workbook_of(sheets: Mapping[str, Table]) -> bytes:
    """Return the content of an Excel file with these tables, by the names of their sheets."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        styles = {
            "heading": book.add_format({"bold": True}),
            "text": book.add_format({"num_format": "@", "valign": "top", "text_wrap": True}),
            "number": book.add_format({"valign": "top"}),
        }
        for name, columns in sheets.items():
            _fill(book.add_worksheet(name), columns, styles)
    return content.getvalue()


def _fill(sheet: Any, columns: Table, styles: Mapping[str, Any]) -> None:
    """Write a table into a sheet. Text stays text, so no name becomes a formula or a link."""
    for across, (heading, values) in enumerate(columns.items()):
        sheet.write_string(0, across, _literal(heading), styles["heading"])
        width = max(len(heading), 9)
        for down, value in enumerate(values.tolist(), 1):
            if value == "":
                continue
            if isinstance(value, str) or math.isinf(value):
                sheet.write_string(down, across, _literal(str(value)), styles["text"])
                width = max(width, len(str(value)))
            elif not math.isnan(value):
                sheet.write_number(down, across, value, styles["number"])
        sheet.set_column(across, across, min(1.2 * width + 2, _WIDEST))
    sheet.freeze_panes(1, 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _literal(text: str) -> str:
    """Keep XlsxWriter from taking a text between these tags for XML, which spoils the file."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
