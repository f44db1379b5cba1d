"""What a workbook holds beside plain values: errors, hidden rows, formulas and stray cells."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from tests.data.reading import means, workbook
from workbench import Data, InputError
from workbench.base.declare import Question
from workbench.data.tables import survey

CASES = Path(__file__).parent / "cases"
REVENUE = {"arm": "variant", "reward": "revenue"}


def observed(file, **keys):
    return Data(file=CASES / file, **REVENUE | keys).observed()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_an_error_is_no_empty_cell(kind):
    found = observed(f"error-cells.{kind}", gaps="zero")
    assert means(found) == pytest.approx({"A": 11.475, "B": 21.4})
    assert "30 rows" in found.notes[0]
    assert "#N/A" in found.notes[0]


@pytest.mark.parametrize("kind", ["xlsx", "xlsb", "xls", "ods"])
def test_hidden_rows_are_asked_about(kind):
    file = f"hidden-rows.{kind}"
    with pytest.raises(Question, match=r"10 rows \(row 12, 13") as caught:
        observed(file)
    skipped, kept = (observed(file, **one.values) for one in caught.value.faults[0].answers)
    assert means(skipped) == pytest.approx({"A": 4.1, "B": 3.7})
    assert "hides 10 rows" in skipped.notes[0]
    assert means(kept) == pytest.approx({"A": 54.3, "B": 54.6})


def test_hidden_rows_that_are_empty_or_on_another_sheet_raise_no_question(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for hidden in (1, 2):
            sheet = book.add_worksheet()
            for row, fields in {0: REVENUE.values(), 1: ("A", 1), 3: ("B", 2)}.items():
                sheet.write_row(row, 0, fields)
            sheet.set_row(hidden, options={"hidden": True})
    assert means(observed(tmp_path / "a.xlsx", sheet=2)) == {"A": 1, "B": 2}
    with pytest.raises(Question, match="1 row"):
        observed(tmp_path / "a.xlsx", sheet=1)


def test_labels_keep_their_quotes_and_line_breaks():
    assert observed("multiline.xlsx").labels == ("A\n\nx", 'B" ,y')


@pytest.mark.parametrize("kind", ["xlsx", "xlsb", "ods"])
def test_a_stray_cell_is_named(kind):
    with pytest.raises(InputError, match="reach to CQ1048576"):
        observed(f"stray-cell.{kind}", reward="converted")


@pytest.mark.parametrize("cut", [1, 2, 200, 203])
def test_a_binary_sheet_that_is_cut_short_is_refused(tmp_path, cut):
    with (
        zipfile.ZipFile(CASES / "hidden-rows.xlsb") as whole,
        zipfile.ZipFile(tmp_path / "cut.xlsb", "w") as damaged,
    ):
        for name in whole.namelist():
            damaged.writestr(name, whole.read(name)[: cut if name.endswith("sheet1.bin") else None])
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        observed(tmp_path / "cut.xlsb")


def test_formatting_far_from_the_table_is_no_stray_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, fields in enumerate([REVENUE.values(), ("A", 1), ("B", 2)]):
            sheet.write_row(row, 0, fields)
        sheet.write_blank("CQ1048576", None, book.add_format({"bold": True}))
    assert means(observed(tmp_path / "a.xlsx")) == {"A": 1, "B": 2}


def test_formulas_without_values_are_named_where_they_are_used():
    with pytest.raises(InputError, match="not their values, in C2, C3, C4 and 9 more"):
        observed("unsaved-formulas.xlsx", gaps="zero")
    assert means(observed("unsaved-formulas.xlsx", reward="n")) == {"A": 5, "B": 6}


def test_the_zeros_that_a_library_gives_its_formulas_are_no_rewards(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Pulls=[("a", "b"), (1.5, "=A2*2"), (2.5, "=A3*2")])
    for keys in ({}, {"columns": "all"}, {"transpose": True}):
        with pytest.raises(InputError, match="not their values, in B2, B3"):
            Data(file=path, **keys).observed()


def test_saved_values_of_formulas_count_also_if_some_are_0(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["variant", "A", "B"])
        sheet.write("B1", "revenue")
        sheet.write_formula("B2", "=1-1", value=0)
        sheet.write_formula("B3", "=1+1", value=2)
    assert means(observed(tmp_path / "a.xlsx")) == {"A": 0, "B": 2}


def test_a_row_with_an_unsaved_formula_can_be_skipped(tmp_path):
    book = openpyxl.Workbook()
    for row in [list(REVENUE.values()), ("A", 1), ("B", 2), ("Total", "=SUM(B2:B3)")]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert means(observed(tmp_path / "a.xlsx", skip_rows=[4])) == {"A": 1, "B": 2}


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", Pulls=[REVENUE.values(), ("A", 1)])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)
    monkeypatch.setattr(survey, "LARGEST_FILE", 100_000)
    with pytest.raises(InputError, match="larger than the limit"):
        observed(path)
