"""Writes the summary tables as an Excel workbook, since Excel misreads letters like ε in CSV."""

from workbench.base.data_table import table
from workbench.base.workbook import workbook_of
from workbench.experiment.scores import SCORES
from workbench.results.ranks import Ranks, suits_ranks
from workbench.results.report import Report
from workbench.results.score_table import score_numbers

MOST_ROWS = 20_000


def workbook(report: Report) -> bytes:
    """Return the content of an Excel file with a report's summary tables."""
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
    return workbook_of(sheets)
