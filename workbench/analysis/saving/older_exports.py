"""Release 1.0.0 kept no record of what it wrote, so its exports are known by their contents."""

import contextlib
import csv
import re
from pathlib import Path

from workbench.declare import InputError
from workbench.experiment.storage import read

_HEADERS = {
    "runs.csv": r"agent,(.*,)?run,reward,optimal,regret,discounted_return,correct,bias",
    "curves.csv": r"agent,(.*,)?step,reward,reward_se,optimal,.*,regret_se,best_mean",
    "comparisons.csv": r"agent,(.*,)?regret_difference,low,high,verdict,runs_to_settle",
    "trace.csv": r"agent,(.*,)?run,step,arm,reward,regret,truth_1,.*estimate_\d+",
}
_SUMMARY = r"agent,(.*,)?runs,steps,reward,reward_se,.*,bias,bias_se,settles_at"
_PICTURES = ("reward", "optimal", "regret", "estimates", "intervals", "study")
_LAST_NOTE = re.compile(r"Regret is measured against |The run was paused at |Only .* finished\.")
_FILLED_IN = re.compile(r"format = 1\n(.+\n)*?runs = .*\nsteps = .*\nseed = .*\nscore_from = ")
_AT_ONE_GO = 60  # seconds between the last files of one export
_UNREADABLE = (OSError, ValueError, KeyError, IndexError, StopIteration, csv.Error, InputError)


def files_of_older_export(folder: Path) -> list[str]:
    """The names of the files in a folder that such an export wrote.

    Its copy of the data file is never among them: that may be all that is left of the file.
    """
    if not _has_header(folder / "summary.csv", _SUMMARY):
        return []
    names = ["summary.csv"]
    names += [name for name, header in _HEADERS.items() if _has_header(folder / name, header)]
    written = max((folder / name).stat().st_mtime for name in names)
    with contextlib.suppress(*_UNREADABLE):
        notes = (folder / "summary-notes.txt").read_text(encoding="utf-8").splitlines()
        if _LAST_NOTE.match(notes[-1]):
            names.append("summary-notes.txt")
    for name in (*(f"{plot}.png" for plot in _PICTURES), "experiment.toml"):
        with contextlib.suppress(*_UNREADABLE):
            stored = read(folder / name, read_outside=True)
            if (folder / name).stat().st_mtime > written + _AT_ONE_GO:
                continue  # the user has saved it since
            if stored["runs"] == _summary_runs(folder) and _is_as_written(folder / name):
                names.append(name)
    return names


def _has_header(path: Path, header: str) -> bool:
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        return bool(re.fullmatch(header + r"\r?\n", file.readline(10**6).decode()))
    return False


def _summary_runs(folder: Path) -> int:
    with (folder / "summary.csv").open(encoding="utf-8", newline="") as file:
        return int(next(csv.DictReader(file))["runs"])


def _is_as_written(path: Path) -> bool:
    """An experiment that was typed, or has gained a comment, is the user's."""
    if path.suffix == ".png":
        return True
    text = path.read_text(encoding="utf-8")
    return bool(_FILLED_IN.match(text)) and "#" not in re.sub(r'"(\\.|[^"\\])*"', "", text)
