"""Writes the summary tables as an Excel workbook, since Excel misreads letters like ε in CSV."""

import datetime
import io
import math
from typing import Any

from workbench.base.data_table import Table, table
from workbench.experiment.scores import SCORES
from workbench.results.ranks import Ranks, suits_ranks
from workbench.results.report import Report
from workbench.results.score_table import score_numbers

MOST_ROWS = 20_000
_CREATED = datetime.datetime(2000, 1, 1)  # so that the same results give the same bytes


def workbook(report: Report) -> bytes:
    """Return the content of an Excel file with a report's summary tables."""
    import xlsxwriter

    sheets = {
        "summary": report.summary,
        "intervals": score_numbers(report.outcomes, list(SCORES)),
        "comparisons": report.comparisons,
    }
    if suits_ranks(report.outcomes):
        sheets["ranks"] = Ranks.of(report.outcomes).numbers()
    notes = list(filter(None, dict.fromkeys([*report.verdicts, *report.notes])))
    if len(report.comparisons["agent"]) > MOST_ROWS:
        del sheets["comparisons"]
        notes.append(f"There are more than {MOST_ROWS:,} comparisons: see comparisons.csv.")
    if notes:
        sheets["notes"] = table(len(notes), {"note": notes})
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        bold = book.add_format({"bold": True})
        for name, columns in sheets.items():
            _fill(book.add_worksheet(name), columns, bold)
    return content.getvalue()


def _fill(sheet: Any, columns: Table, bold: Any) -> None:
    """Write a table into a sheet. Text stays text, so no name becomes a formula or a link."""
    for across, (heading, values) in enumerate(columns.items()):
        sheet.write_string(0, across, heading, bold)
        for down, value in enumerate(values.tolist(), 1):
            if value == "":
                continue
            if isinstance(value, str) or math.isinf(value):
                sheet.write_string(down, across, str(value))
            elif not math.isnan(value):
                sheet.write_number(down, across, value)
    sheet.freeze_panes(1, 1)
    sheet.autofit()
