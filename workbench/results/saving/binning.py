"""Shrinks a large sweep's curves.csv by averaging over steps, so that spreadsheets can open it."""

from collections.abc import Iterable, Iterator

import numpy as np

from workbench.base.data_table import Table
from workbench.engine.bins import row_count
from workbench.experiment import Experiment

MOST_ROWS = 1_000_000
NOTE = (
    f"To keep curves.csv within {MOST_ROWS:,} rows, each row is the mean over the steps since the "
    "row before it. For every step, save with --every-step (in Python, every_step=True)."
)
_AVERAGED = ("reward", "reward_se", "optimal", "optimal_se")  # others take a bin's last value


def is_too_long(experiment: Experiment) -> bool:
    """Tell whether the experiment has sweeps, and its curves need more than `MOST_ROWS` rows."""
    rows = sum(row_count(cell.steps) for cell in experiment.cells)
    return bool(experiment.swept) and rows > MOST_ROWS


def binned(curves: Iterable[Table], experiment: Experiment) -> Iterator[Table]:
    """Yield each table of curves with its steps merged into bins, which widen logarithmically."""
    ends = np.geomspace(1, experiment.steps, MOST_ROWS // len(experiment.cells)).round()
    for curve in curves:
        steps = curve["step"]
        lasts = np.unique(np.searchsorted(steps, ends).clip(max=len(steps) - 1))
        firsts = np.concatenate([[0], lasts[:-1] + 1])
        widths = np.diff(steps, prepend=0)  # late in a long run, a row is a bin already
        means = {
            name: np.add.reduceat(curve[name] * widths, firsts) / np.add.reduceat(widths, firsts)
            for name in _AVERAGED
        }
        yield {name: column[lasts] for name, column in curve.items()} | means
