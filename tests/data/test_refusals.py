"""A file that cannot be read for certain gets one message that names the cause."""

import pytest

from tests.data.reading import LOG, lines, refusal
from workbench.base.declare import InputError
from workbench.data.tables import limits, origin
from workbench.testbeds.data import Data

NO_TABLES = {
    "web page": ("\n<!DOCTYPE html>\n<html><body>1,2</body></html>\n", "a web page"),
    "part of a web page": ("<table><tr><td>1</td></tr></table>", "a web page"),
    "json": ('[\n {"arm": "a", "reward": 1}]', "JSON"),
    "pdf": ("%PDF-1.4\n1 0 obj\n", "not a text file"),
    "empty": ("", "is empty"),
    "blank": ("\ufeff\r\n  \r\n,,\r\n", "is empty"),
    "workbook": (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "cannot be read as a workbook"),
    "binary": (bytes(range(256)) * 4, "not a text file"),
    "header only": ("arm,reward\n", "a header but no rows"),
}


@pytest.mark.parametrize("settings", [{}, LOG], ids=["table", "log"])
@pytest.mark.parametrize("name", NO_TABLES)
def test_no_table_at_all(tmp_path, name, settings):
    content, cause = NO_TABLES[name]
    assert cause in refusal(tmp_path, content, **settings)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\n5;1,234\n", '"1,234" in row 2 could have decimals or thousands'),
        ("a;b\n5;1.234\n", '"1.234" in row 2 could have decimals or thousands'),
        ("a;b\n1.5;2\n1;2,5\n", '("1.5" in row 2) and decimal commas ("2,5" in row 3)'),
        ("0,1,2\n1,0,0\n0,0,1\n", "does row 1"),
        (",0,1\n0,0.5,0.1\n1,0.2,0.3\n", "does row 1"),
        ("date,2023,2024\n2024-03-01,0.5,0.1\n2024-03-02,0.2,0.3\n", "does row 1"),
        ("$4.99,$9.99\n0,1\n1,1\n", "does row 1"),
        ("10%,20%\n0,1\n1,1\n", "does row 1"),
        ("0.1,0.5\n0,1\n1,1\n", "does row 1"),
        ("yes,no\n0,1\n1,1\n", "does row 1"),
        ("a\tb\n950\t1.200\n", '"1.200" in row 2 could have decimals or thousands'),
        ("mean\n0,5\n0,7\n0,25\n", "check the separator"),
        ("a,b\n1,2\n1,5,2\n3,4\n5,6\n", "row 3 has more fields"),
        ("a,a\n1,2\n", '2 columns are named "a"'),
        ("a,b\n1,1e300\n", '"1e300" in row 2 is past the limit'),
        ("a,b\n1,1e999\n", '"1e999" in row 2 is past the limit'),
        ("Dear all\nsee you soon\nand take care\n", "no column of rewards"),
    ],
)
def test_a_doubtful_table(tmp_path, content, cause):
    assert cause in refusal(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("arm,rewards\na,1\n", 'no column "reward"; did you mean "rewards"?'),
        ("a,1\nb,0\n", "no header, so give a number from 1 to 2"),
        ("arm,reward,Reward\na,1,0\n", '2 columns are named "reward"'),
        ("arm,reward\na,good\nb,bad\nb,fair\n", "no row has usable rewards"),
        ("arm,reward\na,1,5\nb,2,5\n", "row 2 has more fields"),
        ('arm,reward\na,1\n"b,0\nc,1\n', "a quote opens a field in row 3"),
        ('arm,reward\n"a,1\nb,0\n"c,1\n', "a quote opens a field in row 2"),
        ('arm,reward\n"Buy" now,1\n', "a quote opens a field in row 2"),
    ],
)
def test_a_faulty_log(tmp_path, content, cause):
    assert cause in refusal(tmp_path, content, **LOG)


def test_faulty_columns(tmp_path):
    assert "same column" in refusal(tmp_path, "a,b\n1,2\n", arm="a", reward="A")
    assert '"b" has no usable' in refusal(tmp_path, "a,b\n1,x\n", columns=["a", "b"], mode="replay")


def test_limits(tmp_path, monkeypatch):
    visitors = lines([("arm", "reward"), *((n, 1) for n in range(10_001))])
    assert "more than 10,000 arms" in refusal(tmp_path, visitors, **LOG)
    monkeypatch.setattr(limits, "MOST_COLUMNS", 2)
    assert "has 3 columns" in refusal(tmp_path, "a,b,c\n1,2,3\n")
    monkeypatch.setattr(origin, "LARGEST_FILE", 5)
    assert "larger than the limit" in refusal(tmp_path, "a,b\n1,2\n")


def test_a_folder_is_no_file(tmp_path):
    with pytest.raises(InputError, match="is not a file"):
        Data(file=str(tmp_path)).observed()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"arm": "a"}, "both its arm and its reward"),
        ({"context": ["who"]}, "belongs to a log"),
        (LOG | {"columns": ["a"]}, "belongs to a table"),
        ({"separator": "::"}, "one character"),
    ],
)
def test_settings_that_do_not_fit(settings, cause):
    with pytest.raises(InputError, match=cause):
        Data(file="data.csv", **settings)
