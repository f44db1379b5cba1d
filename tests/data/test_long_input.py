"""Very long fields, rows and lines are read, or refused with the limit that they pass."""

import gzip
import tracemalloc
from pathlib import Path

import pytest

from tests.data.reading import LOG, lines, means, read, refusal
from workbench import Data

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize("row", [0, 400])
@pytest.mark.parametrize("words", ["long, ", 'a\n""b '])
def test_a_long_comment_in_an_unused_column(tmp_path, row, words):
    rows = [("ab"[n % 2], n % 2, "") for n in range(402)]
    rows[row] = ("a", 0, f'"{words * 24_000}"')
    text = lines([("arm", "reward", "comment"), *rows])
    assert means(read(tmp_path, text, **LOG)) == {"a": 0, "b": 1}


def test_long_text_in_parquet():
    data = Data(file=CASES / "long-text.parquet", arm="variant", reward="revenue")
    assert means(data.observed()) == {"A": 2.5, "B": 2.5}


def test_a_total_is_found_below_random_ids_and_long_remarks(tmp_path):
    rows = [(f"{n * 2654435761:x}", "ab"[n % 2], n % 7 + 1) for n in range(1, 300)]
    rows[5] = ("x" * 200 + "1", *rows[5][1:])
    total = ("Total 2026", "", sum(row[2] for row in rows))
    notes = read(tmp_path, lines([("id", "arm", "reward"), *rows, total]), **LOG).notes
    assert notes == ('Row 301 ("Total 2026") sums up other rows and is left out.',)


def test_too_many_columns(tmp_path):
    text = lines([[f"column {n}" for n in range(20_000)], [0.5] * 20_000])
    assert "has 20,000 columns; the limit is 10,010" in refusal(tmp_path, text)


def test_one_huge_packed_line_is_refused_before_it_is_unpacked(tmp_path):
    packed = gzip.compress(b"1" * 10**6) * 300
    tracemalloc.start()
    try:
        assert "row longer than the limit" in refusal(tmp_path, packed)
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()
