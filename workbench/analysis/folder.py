"""A folder of results. It is written whole or not at all, and only its own files are touched."""

import contextlib
import filecmp
import functools
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from workbench.analysis.csvfile import write_csv
from workbench.analysis.report import Report
from workbench.declare import InputError
from workbench.experiment import Experiment
from workbench.experiment.storage import to_toml
from workbench.files import flush, replacing
from workbench.testbeds.data import Data

PICTURES = ("reward", "optimal", "regret", "estimates", "intervals", "study")
NOTES = "summary-notes.txt"  # a plain notes.txt is likely to be the user's own
OWN_FILES = (
    *(f"{name}.csv" for name in ("summary", "runs", "curves", "comparisons", "trace")),
    "experiment.toml",
    NOTES,
    *(f"{name}.png" for name in PICTURES),
)


def data_copy(experiment: Experiment) -> str | None:
    """Where the data file goes, so that the folder reruns wherever it is moved."""
    testbed = experiment.testbed
    return f"data/{Path(testbed.file).name}" if isinstance(testbed, Data) else None


def earlier_results(folder: Path, experiment: Experiment) -> list[str]:
    """The files that saving here would replace."""
    found = [name for name in OWN_FILES if os.path.lexists(folder / name)]
    if isinstance(experiment.testbed, Data):
        source, copy = Path(experiment.testbed.file), folder / str(data_copy(experiment))
        if any(source.resolve() == (folder / name).resolve() for name in found):
            raise InputError(f"the results would replace the data file {source}; save elsewhere")
        if copy.exists() and not filecmp.cmp(source, copy, shallow=False):
            raise InputError(f"{copy} is not this experiment's data file; save elsewhere")
    return found


def holds_results_of(folder: Path, report: Report) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return (folder / "experiment.toml").read_text(encoding="utf-8") == _toml(report)
    return False


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"cannot write to {folder}: {cause}") from None


def _toml(report: Report) -> str:
    return to_toml(report.as_run, data_copy(report.experiment))


def save_folder(
    report: Report,
    folder: Path,
    trace: int | None,
    pictures: Mapping[str, bytes],
    keep: bool = False,
) -> list[str]:
    """Replace the folder's results, and return the names of the files written.

    An earlier trace or picture that is not written again would mislead, so it goes, unless `keep`.
    """
    earlier = earlier_results(folder, report.experiment)
    check_writable(folder)
    tables = {
        "summary": [report.summary],
        "runs": report.run_pieces(),
        "curves": report.curve_pieces(),
        "comparisons": [report.comparisons],
        **({} if trace is None else {"trace": report.trace_pieces(trace)}),
    }
    contents = {"experiment.toml": _toml(report).encode()}
    contents |= {NOTES: "\n".join([*report.notes, ""]).encode()} if report.notes else {}
    contents |= {f"{name}.png": content for name, content in pictures.items()}
    writers: dict[str, Callable[[Path], object]] = {
        **{f"{name}.csv": functools.partial(write_csv, pieces=t) for name, t in tables.items()},
        **{name: functools.partial(Path.write_bytes, data=c) for name, c in contents.items()},
    }
    testbed, copy = report.experiment.testbed, data_copy(report.experiment)
    if isinstance(testbed, Data) and copy and not (folder / copy).exists():
        (folder / copy).parent.mkdir(exist_ok=True)
        writers[copy] = functools.partial(shutil.copyfile, testbed.file)
    with contextlib.ExitStack() as drafts:  # no file is replaced until every one is written
        for name, write in writers.items():
            draft = drafts.enter_context(replacing(folder / name))
            write(draft)
            flush(draft)
    for stale in () if keep else set(earlier) - set(writers):
        (folder / stale).unlink()
    return list(writers)
