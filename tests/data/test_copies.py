"""Where a user's data is copied to, and what the copies hold."""

import csv
import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

import workbench
from tests.data.reading import LOG, lines, means, read, written
from workbench import Classification, Data, Experiment, RoundRobin
from workbench.base import folders
from workbench.features.abtest.finished.facts import Facts

CASES = Path(__file__).parent / "cases"
RISKY = ["=1+1", "+5%", "-x", "@me", "'=1+1", "'tis", "plain"]


def exported(testbed, folder):
    """Return the fields of the export's data, and the testbed that reads them."""
    experiment = Experiment(testbed=testbed, agents=[RoundRobin()], runs=2, steps=4)
    workbench.simulate(experiment).save(folder)
    (copy,) = (folder / "data").iterdir()
    fields = [one for row in csv.reader(copy.read_text("utf-8").splitlines()) for one in row]
    return fields, workbench.load(folder / "experiment.toml").testbed


@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        ([("arm", "reward"), *((label, -n - 0.5) for n, label in enumerate(RISKY))], LOG),
        ([RISKY, [-n - 0.5 for n in range(len(RISKY))]], {"columns": "all"}),
    ],
)
def test_text_that_looks_like_a_formula_is_guarded_and_read_back(tmp_path, rows, keys):
    data = Data(file=written(tmp_path, lines(rows)), **keys)
    fields, copy = exported(data, tmp_path / "export")
    assert {"'=1+1", "'+5%", "'-x", "'@me", "plain", "-0.5"} <= set(fields)
    assert not set(RISKY[:4]) & set(fields)
    expected = {label: -n - 0.5 for n, label in enumerate(RISKY)}
    assert means(copy.observed()) == means(data.observed()) == expected
    assert exported(copy, tmp_path / "again")[0] == fields


@pytest.mark.parametrize(
    ("column", "word", "better"),
    [
        ("status", "bought", "more"),
        ("conversion", "lost", None),
        ("status", "order", "more"),  # the column of arms has this name too
        ("status", "2", None),
    ],
)
def test_an_export_knows_as_much_as_its_test_about_what_is_better(tmp_path, column, word, better):
    rows = [("AB"[n % 2], word if n % 3 else "other") for n in range(40)]
    file = written(tmp_path, lines([("order", column), *rows]))
    data = Data(file=file, arm="order", reward=column, success=word)
    _, copy = exported(data, tmp_path / "export")
    assert Facts.of(copy).better == Facts.of(data).better == better
    assert means(copy.observed()) == means(data.observed())


def test_an_export_counts_a_repeated_user_as_its_test_does(tmp_path):
    rows = [(f"u{n}", "AB"[n % 2], int(n % 8 in (0, 1, 3))) for n in range(80)] + [
        ("u1", "B", 1)
    ] * 3
    file = written(tmp_path, lines([("user", "variant", "converted"), *rows]))
    data = Data(file=file, arm="variant", reward="converted")
    with pytest.warns(UserWarning, match="in a simulation each is a pull"):
        _, copy = exported(data, tmp_path / "export")
    assert len(Facts.of(copy).log.reward) == len(Facts.of(data).log.reward) == 80


def people(folder):
    rows = [(f"p{n}@example.org", f"Name{n % 45}", "xyz"[n % 3], n / 7, n % 2) for n in range(60)]
    return written(folder, lines([("email", "name", "town", "height", "bought"), *rows]))


def test_text_that_seldom_repeats_is_no_feature(tmp_path):
    testbed = Classification(file=people(tmp_path), label="bought")
    assert list(testbed.labelled().context.columns) == ["town", "height"]
    assert '"email", "name"' in testbed.notes()[0]
    with pytest.warns(UserWarning, match="left out"):
        exported(testbed, tmp_path / "export")
    for file in (tmp_path / "export").rglob("*.*"):
        assert b"example.org" not in file.read_bytes()
        assert b"Name1" not in file.read_bytes()


def test_such_text_is_a_feature_once_it_is_named(tmp_path):
    testbed = Classification(file=people(tmp_path), label="bought", context=["name"])
    assert testbed.feature_count() == 45


KILLED_WHILE_READING = """
import os, signal, sys, workbench
from workbench.data.tables.table import Table
Table.labels = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
workbench.analyse(sys.argv[1], arm="variant", reward="revenue")
"""


@pytest.mark.parametrize("file", ["multiline.xlsx", "long-text.parquet"])
def test_a_killed_analysis_leaves_no_copy(tmp_path, file):
    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path))
    command = [sys.executable, "-c", KILLED_WHILE_READING, CASES / file]
    ended = subprocess.run(command, env=os.environ | temporary, check=False)
    assert abs(ended.returncode) == 15
    assert list(tmp_path.iterdir()) == []


def test_unpacked_parquet_is_deleted_also_after_a_kill(tmp_path):
    folder = folders.cache() / "unpacked"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".draft-0123abcd-999999999.parquet").write_bytes(b"of a process that has ended")
    packed = gzip.compress((CASES / "long-text.parquet").read_bytes())
    assert read(tmp_path, packed, arm="variant", reward="revenue").labels == ("A", "B")
    assert list(folder.iterdir()) == []
