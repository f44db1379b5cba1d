"""The same data gives the same rewards however it was saved or typed."""

import csv
import io

import pytest

from tests.data.reading import LOG, arms, lines, read

REWARDS = {"a": [1.5, 0.0, 4.0], "b": [-2.0, 3.25, 1.0]}
PULLS = [("a", 1.5), ("b", -2), ("a", 0), ("b", 3.25), ("a", 4), ("b", 1)]
SHAPES = {
    "log": ([("arm", "reward"), *PULLS], LOG),
    "table": ([("a", "b"), *zip(*REWARDS.values(), strict=True)], {}),
}
FORMS = {
    "windows line ends": lambda rows: lines(rows, end="\r\n"),
    "old mac line ends": lambda rows: lines(rows, end="\r"),
    "mixed line ends": lambda rows: lines(rows[:2], end="\r\n") + lines(rows[2:]),
    "no last line end": lambda rows: lines(rows).rstrip(),
    "blank lines": lambda rows: "\n\n" + lines(rows, end="\n\n  \n"),
    "bare separators": lambda rows: lines(rows, end="\n,\n"),
    "bars": lambda rows: lines(rows, "|"),
    "lined up with spaces": lambda rows: lines((("", *row) for row in rows), "   "),
    "spaces around cells": lambda rows: lines(rows, " , ", " \n"),
    "all quoted": lambda rows: lines([f'"{cell}"' for cell in row] for row in rows),
    "quoted and spaced": lambda rows: lines(([f'"{c}"' for c in row] for row in rows), " , "),
    "decimal commas": lambda rows: lines(rows, ";").replace(".", ","),
    "decimal commas and tabs": lambda rows: lines(rows, "\t").replace(".", ","),
    "separator ends each row": lambda rows: lines(rows, end=",\n"),
    "separator ends data rows": lambda rows: lines(rows[:1]) + lines(rows[1:], end=",\n"),
    "many empty columns": lambda rows: lines(rows, end=",,,,,\n"),
    "excel's separator line": lambda rows: "sep=;\n" + lines(rows, ";"),
    "title": lambda rows: "Results of March\n" + lines(rows),
    "export details": lambda rows: "Exported by,Ann\nRows,6\n\n" + lines(rows),
    "export details, no gap": lambda rows: "Exported by,Ann\nRows,6\n" + lines(rows),
    "group names": lambda rows: "Test,Test\n" + lines(rows),
    "utf-16": lambda rows: lines(rows, "\t").encode("utf-16"),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("form", FORMS)
def test_saved_forms(tmp_path, shape, form):
    rows, settings = SHAPES[shape]
    observed = read(tmp_path, FORMS[form](rows), **settings)
    assert arms(observed) == REWARDS
    assert observed.notes == ()


POINTS = [
    {"1.5": 1.5, ".5": 0.5, "2.": 2, "+3": 3, "1e-3": 0.001, "-2.5E+2": -250, " 7 ": 7},
    {"1,200.50": 1200.5, "1,234": 1234, "1'200": 1200, "1 200 000": 1_200_000},
    {"−4": -4, "–4": -4, "4.5-": -4.5, "(4)": -4, "($1,000.25)": -1000.25},
    {"12%": 0.12, "-50 %": -0.5, "$3": 3, "-$3": -3, "$-3": -3, "3 €": 3, "£ 2": 2},
    {"１２．５": 12.5, "1,00,000": 100_000},
    {"TRUE": 1, "False": 0, "yes": 1, "NO": 0, "WAHR": 1, "faux": 0},
]
COMMAS = {"1,5": 1.5, "1.234": 1234, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "-1,5E-1": -0.15}


@pytest.mark.parametrize("spellings", [*POINTS, COMMAS])
def test_spellings_of_a_reward(tmp_path, spellings):
    text = "\ufeffarm\treward\n" + lines((("a", cell) for cell in spellings), "\t")
    assert arms(read(tmp_path, text, **LOG)) == {"a": list(spellings.values())}


@pytest.mark.parametrize(("decimal", "value"), [(".", 1234), ("comma", 1.234)])
def test_decimal_settles_a_doubt(tmp_path, decimal, value):
    assert read(tmp_path, "a;b\n1,234;5\n", decimal=decimal).means == (value, 5)


def test_separator_and_header_override_what_is_read(tmp_path):
    assert arms(read(tmp_path, "a:b\n1:2\n", separator=":")) == {"a": [1], "b": [2]}
    assert arms(read(tmp_path, "7,8\n1,0\n", header=True)) == {"7": [1], "8": [0]}
    assert arms(read(tmp_path, "7,8\n1,0\n", header=False)) == {"1": [7, 1], "2": [8, 0]}
    assert arms(read(tmp_path, "7,8\n1,0\n", columns=["8"])) == {"8": [0]}


def test_a_table_with_no_header_keeps_its_first_row(tmp_path):
    observed = read(tmp_path, "0,5;1\n2,5;3\n")
    assert arms(observed) == {"1": [0.5, 2.5], "2": [1, 3]}
    assert observed.notes[0].startswith("Row 1 is read as rewards")


def test_three_decimals_are_no_thousands_without_cause(tmp_path):
    assert read(tmp_path, "a\tb\n1.200\t2.350\n").means == (1.2, 2.35)
    assert read(tmp_path, "a,b\n1.200,950.000\n").means == (1.2, 950)
    assert read(tmp_path, "a,b\n1.234,5\n").means == (1.234, 5)


def test_labels_stay_as_typed_and_sort_naturally(tmp_path):
    labels = ("007", "7", "7.0", "10", "Ad 2", "Ad 10", "NA", "null", "TRUE")
    text = lines([("arm", "reward"), *((label, 1) for label in reversed(labels))])
    assert read(tmp_path, text, **LOG).labels == labels


def test_an_accent_is_the_same_however_it_is_stored(tmp_path):
    text = "\ufeffarm,reward\nCafe\u0301,1\nCaf\u00e9,0\n"
    assert arms(read(tmp_path, text, **LOG)) == {"Café": [1, 0]}


def test_windows_encoding(tmp_path):
    text = "arm;reward\nGröße;3 €\nCafé;1\n".encode("cp1252")
    assert arms(read(tmp_path, text, **LOG)) == {"Café": [1], "Größe": [3]}


@pytest.mark.parametrize("slip", ["Dark blue", "dark  blue", "dark blue.", "ｄａｒｋ blue"])
def test_labels_that_look_alike_are_pointed_out(tmp_path, slip):
    observed = read(tmp_path, f"\ufeffarm,reward\ndark blue,1\n{slip},0\nred,1\n", **LOG)
    assert set(observed.labels) == {"dark blue", slip, "red"}
    assert slip in observed.notes[0]
    assert "red" not in observed.notes[0]


@pytest.mark.parametrize(("cell", "value"), [("−1.5", -1.5), ("€3", 3)])
def test_utf_8_with_no_byte_order_mark(tmp_path, cell, value):
    assert read(tmp_path, f"arm,reward\na,{cell}\nb,2\n", **LOG).means == (value, 2)


def test_names_match_whatever_their_case_and_outer_spaces(tmp_path):
    observed = read(tmp_path, " ARM ,Net Reward \na,1\n", arm="arm", reward=" net reward")
    assert arms(observed) == {"a": [1]}
    assert read(tmp_path, "A,B,C\n1,2,3\n", columns=["c", " a"]).labels == ("C", "A")


@pytest.mark.parametrize(
    "text",
    ['"Buy" now', "it's", "{0} {x}", "$path ? %s", "'); DROP TABLE cells; --", "a,b", "<b>", "c0"],
)
def test_names_and_cells_stay_text(tmp_path, text):
    def saved(*rows):
        file = io.StringIO()
        csv.writer(file).writerows(rows)
        return file.getvalue()

    log = read(tmp_path, saved((text, "r"), (text, 1), ("z", 0), ("z", text)), arm=text, reward="r")
    assert arms(log) == {text: [1], "z": [0]}
    assert text in log.notes[0]
    assert arms(read(tmp_path, saved((text, "z"), (1, 0)))) == {text: [1], "z": [0]}


def test_a_quote_inside_a_bare_cell_is_text(tmp_path):
    observed = read(tmp_path, 'arm,reward\n5" disk,1\nb,0\n8" disk,1\n', **LOG)
    assert observed.labels == ('5" disk', '8" disk', "b")


def test_a_folder_name_is_no_pattern(tmp_path):
    folder = tmp_path / "it's [1] {a} é"
    folder.mkdir()
    assert read(folder, "a,b\n1,2\n").means == (1, 2)


def test_the_same_rewards_in_another_order_tie_exactly(tmp_path):
    first, second = read(tmp_path, "a,b\n0.1,0.3\n0.2,0.2\n0.3,0.1\n").means
    assert first == second
