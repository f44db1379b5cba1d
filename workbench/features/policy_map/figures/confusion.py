"""The confusion matrix so far: which arm was pulled, against which was best."""

from dataclasses import replace

import numpy as np

from workbench.base.data_table import table
from workbench.features.policy_map.figures.parts import blank
from workbench.figures.figure import Figure
from workbench.figures.map_marks import Cells, Frames
from workbench.figures.readout import Phrase, Readout
from workbench.figures.subject import NO_TRUTH, Subject
from workbench.figures.theme import blend
from workbench.figures.watched import arm_axis, who
from workbench.results.watch import Watch

_MOST_ARMS_IN_FULL = 30  # with more arms, only the cells that have a pull are drawn
_RECENT = 100  # how many of the latest steps the caption also counts
_SHADES = 24  # shades are rounded to this many, so that few colours are computed


def confusion(subject: Subject, watch: Watch) -> Figure | None:
    """Return the figure of the watched run's confusion matrix, or None without a context."""
    testbed, pulls, theme = watch.cell.testbed, watch.pulls, subject.theme
    if not watch.cell.problem.features:
        return None
    if not watch.cell.problem.has_truth:
        return Figure(empty=NO_TRUTH.format("The best arm"))
    names, count = testbed.arm_names(), watch.cell.problem.arms
    cells, counts = np.unique(pulls.best * count + pulls.arm, return_counts=True)
    if count <= _MOST_ARMS_IN_FULL:
        counts = np.bincount(cells, counts, count**2).astype(np.int64)
        cells = np.arange(count**2)
    best, pulled = np.divmod(cells, count)
    shares = counts / np.maximum(np.bincount(best, counts)[best], 1)
    plain, colour = blank(theme), subject.colour(watch.cell)
    x, y = pulled + 1.0, count - 1.0 * best
    marks = [
        Cells(
            colour=colour,
            x=x,
            y=y,
            colours=[blend(plain, colour, np.ceil(one * _SHADES) / _SHADES) for one in shares],
            texts=[f"{one:,}" if one else "" for one in counts.tolist()],
        )
    ]
    now = pulls.arm[-1] + 1.0, count - 1.0 * pulls.best[-1]
    is_whole = len(pulls.arm) == watch.step
    latest = Frames(colour=theme.ink, boxes=[(now[0], now[0], now[1], now[1])], width=1.2)
    rows, columns = ("Label", "Guess") if testbed.has_labels else ("Best arm", "Arm pulled")
    down = {count - 1.0 * at: name for at, name in enumerate(names)}
    best_names, pulled_names = (np.array(names, object)[arms] for arms in (best, pulled))
    phrases = [
        Phrase(f"{rows} {{}}, {columns.lower()} {{}}", (best_names, pulled_names)),
        Phrase("{} times: {}% of the row", (counts, np.round(100 * shares, 1))),
    ]
    data = {"best_arm": best + 1, "best_arm_name": best_names, "arm": pulled + 1}
    return Figure(
        subject.titled("Confusion"),
        arm_axis(names, columns),
        replace(arm_axis(names, rows), names=down),
        [*marks, latest] if is_whole else marks,
        _tally(watch),
        f"{who(watch)}.",
        readout=Readout(phrases, x, y),
        tables=[table(len(cells), data | {"arm_name": pulled_names, "pulls": counts})],
    )


def _tally(watch: Watch) -> str:
    is_right = watch.pulls.arm == watch.pulls.best
    if len(is_right) < watch.step:
        return f"{is_right.mean():.0%} right in the first {len(is_right):,} steps."
    if len(is_right) <= _RECENT:
        return f"{is_right.mean():.0%} right."
    return f"{is_right.mean():.0%} right, {is_right[-_RECENT:].mean():.0%} of the last {_RECENT}."
