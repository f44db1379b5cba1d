"""Workbooks, Parquet, gzip and data frames give what the same table gives as CSV."""

import datetime
import gzip
import os
import zipfile

import duckdb
import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import workbench
from tests.data.reading import LOG, means, read, refusal, workbook, written
from workbench import Data, Experiment, InputError, RoundRobin
from workbench.base.declare import Question
from workbench.data.tables.decimals import numbers
from workbench.data.tables.frames import Frame
from workbench.data.tables.origin import File
from workbench.data.tables.table import Reading, Table

ROWS = [("arm", "reward"), ("a", 1.234), ("b", 950), ("a", 0.766), ("b", 50)]
RIGHT = pytest.approx({"a": 1, "b": 500})
FRAME = {"arm": ["a", "b", "a", "b"], "reward": [1.234, 950, 0.766, 50]}


def observed(**keys):
    return Data(**LOG | keys).observed()


def test_a_workbook_with_a_cover_sheet(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Cover=[["Our test"]], Pulls=[[], ["March"], *ROWS, ("b",)])
    assert means(observed(file=path)) == RIGHT
    assert observed(file=path).notes[0].endswith("row 8 (empty).")


def test_several_sheets_are_asked_about(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Old=[ROWS[0], ("a", 5)], New=ROWS)
    with pytest.raises(Question, match='sheet = "Old"'):
        observed(file=path)
    assert means(observed(file=path, sheet="new")) == RIGHT
    assert means(observed(file=path, sheet=1)) == {"a": 5}
    with pytest.raises(InputError, match='did you mean "New"'):
        observed(file=path, sheet="News")


def test_a_workbooks_dates_flags_and_whole_labels(tmp_path):
    day = datetime.date(2026, 3, 1)
    rows = [("date", *ROWS[0]), (day, 1, True), (day, 2, False), (day, 1, False)]
    assert means(observed(file=workbook(tmp_path / "a.xlsx", Pulls=rows))) == {"1": 0.5, "2": 0}


def test_a_merged_label_holds_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ROWS[0])
        sheet.merge_range("A2:A3", "a")
        sheet.merge_range("A4:A5", "b")
        sheet.write_column("B2", [0, 2, 950, 50])
    assert means(observed(file=tmp_path / "a.xlsx")) == RIGHT


def test_an_open_document_spreadsheet(tmp_path):
    def field(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'  # noqa: E501

    rows = "".join(f"<table:table-row>{''.join(map(field, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr(
            "content.xml",
            '<office:document-content xmlns:office="office" xmlns:table="table" xmlns:text="text">'
            f'<table:table table:name="Pulls">{rows}</table:table></office:document-content>',
        )
    assert means(observed(file=tmp_path / "a.ods")) == RIGHT


def test_parquet_and_gzip(tmp_path):
    with duckdb.connect() as database:
        database.from_df(pd.DataFrame(FRAME)).write_parquet(str(tmp_path / "a.parquet"))
    assert means(observed(file=tmp_path / "a.parquet")) == RIGHT
    packed = gzip.compress(b"arm,reward\na,1\nb,500\n")
    assert means(read(tmp_path, packed, **LOG)) == RIGHT
    assert "damaged gzip" in refusal(tmp_path, packed[:-9], **LOG)
    assert "damaged Parquet" in refusal(tmp_path, b"PAR1 and then PAR1", **LOG)


class ArrowOnly:
    """As Polars and Arrow tables offer themselves."""

    def __arrow_c_stream__(self, requested_schema=None):
        self.relation = duckdb.connect().from_df(pd.DataFrame(FRAME))
        return self.relation.__arrow_c_stream__()


@pytest.mark.parametrize(
    "frame", [FRAME, pd.DataFrame(FRAME), pd.DataFrame(FRAME).set_index("arm"), ArrowOnly()]
)
def test_a_data_frame(frame):
    assert means(observed(table=frame)) == RIGHT


def test_a_frame_is_copied_and_its_experiment_can_be_saved(tmp_path):
    frame = pd.DataFrame({0: [1.0, np.nan, 3.0], 1: [4, 0, 2]})
    experiment = Experiment(testbed=Data(table=frame), agents=[RoundRobin()])
    frame[0] = 9
    workbench.save(experiment.replace(runs=5), tmp_path / "test.toml")
    assert workbench.load(tmp_path / "test.toml").testbed.first_means() == (2, 2)
    with pytest.raises(InputError, match="must be a data frame, not list"):
        Data(table=[1, 2])


def test_a_change_that_keeps_size_and_date_is_noticed(tmp_path):
    path = written(tmp_path, "a,b\n1,2\n")
    before, status = Data(file=path), path.stat()
    assert before.first_means() == (1, 2)
    path.write_text("a,b\n3,2\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert Data(file=path).first_means() == (3, 2)
    assert "has changed since it was read" in before.cautions()[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_the_file(tmp_path, encoding):
    text = "arm,reward\n" + "plain,1\nplain,0\n" * 20_000 + "Café,1\n"
    assert read(tmp_path, text.encode(encoding), **LOG).labels == ("Café", "plain")


@pytest.mark.parametrize("separator", ";|")
@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ("Grün", "Weiß", "Größer")),
        ("cp1252", ("Témoin", "Réduction")),
        ("cp1252", ("Pequeño", "Botón")),
        ("cp1251", ("Контроль", "Скидка")),
        ("cp1253", ("Έλεγχος", "Έκπτωση")),
        ("cp1254", ("Yeşil", "Kırmızı")),
        ("cp932", ("ボタン", "無料体験")),
        ("utf-16-le", ("Grün", "上下")),
    ],
)
def test_many_numbers_do_not_outweigh_the_header(tmp_path, encoding, labels, separator):
    rows = np.random.default_rng(0).normal(9, 5, (500, len(labels))).round(2).astype(str)
    text = "\r\n".join(separator.join(row).replace(".", ",") for row in [labels, *rows])
    assert read(tmp_path, text.encode(encoding)).labels == labels


@pytest.mark.parametrize("separator", ";|\t")
def test_decimal_commas_are_not_separators_where_a_column_ends_early(tmp_path, separator):
    text = "A;B\n4,5;4,25\n0,5;1,75\n2,5;0,75\n" + "0,25\n2,75\n1,5\n3,5\n2,5\n"
    observed = read(tmp_path, text.replace(";", separator))
    assert (observed.labels, observed.means) == (("A", "B"), (18 / 8, 6.75 / 3))


def test_a_missed_code_page_is_named_with_the_missing_column(tmp_path):
    text = "wersja,sprzedaż\nŁ,1\nŻ,2\n".encode("cp1250")
    keys = {"arm": "wersja", "reward": "sprzedaż"}
    assert "set encoding" in refusal(tmp_path, text, **keys)
    assert read(tmp_path, text, encoding="windows-1250", **keys).labels == ("Ł", "Ż")
    assert read(
        tmp_path, "вариант,reward\nА,1\n".encode("cp1251"), arm="вариант", reward="reward"
    ).labels == ("А",)


def test_a_few_accents_are_latin(tmp_path):
    text = "arm|reward\nGrün|1\nWeiß|2\n".encode("cp1252")
    assert read(tmp_path, text, **LOG).labels == ("Grün", "Weiß")
    assert read(tmp_path, "arm,reward\na,£5\nb,£10\n".encode("cp1252"), **LOG).means == (5, 10)
    assert "not all in utf-8" in refusal(tmp_path, text, encoding="utf-8", **LOG)
    with pytest.raises(InputError, match="unknown encoding"):
        Data(file="a.csv", encoding="base64")


COLUMNS = {
    "whole": [3, -1, 0, 2**40],
    "gaps": [3, None, 0, 7],
    "floats": [1.2345, float("nan"), -1e-7, 1e22],
    "flags": [True, False, True, True],
    "words": [" a ", "NA", "1,5", "12%"],
}


@pytest.mark.parametrize("kind", ["lists", "arrays", "pandas", "parquet"])
def test_columns_in_memory_read_as_they_do_from_text(tmp_path, kind):
    frame = pd.DataFrame(COLUMNS | {"gaps": pd.array(COLUMNS["gaps"], "Int64")})
    frame.to_csv(tmp_path / "a.csv", index=False)
    with duckdb.connect() as database:
        database.from_df(frame).write_parquet(str(tmp_path / "a.parquet"))
    origin = {
        "lists": Frame.of(COLUMNS),
        "arrays": Frame.of({name: np.array(column) for name, column in COLUMNS.items()}),
        "pandas": Frame.of(frame),
        "parquet": File(tmp_path / "a.parquet"),
    }[kind]
    text, typed = Table(Reading(File(tmp_path / "a.csv")), ("words",)), Table(Reading(origin), ())
    for table in (text, typed):
        values = numbers(table, [0, 1, 2, 3])
        np.testing.assert_array_equal(values, np.array(list(COLUMNS.values())[:4], float))
    for at in (0, 1, 2, 4):
        assert typed.sample(at) == text.sample(at)
        assert typed.labels("arm", at).names == text.labels("arm", at).names
        assert (typed.hashes(at) == 0).tolist() == (text.hashes(at) == 0).tolist()
