"""The values that a run used, as a plain CSV file that is read without a question."""

import csv
import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path

PLAIN = {"separator": "comma", "decimal": "point", "header": True}


def write_columns(path: Path, columns: Mapping[str, Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(itertools.zip_longest(*columns.values()))
