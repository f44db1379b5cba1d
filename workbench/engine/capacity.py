"""Refusing, before it starts, a simulation that would not fit in memory."""

from collections.abc import Sequence

from workbench.declare import refuse
from workbench.engine.bins import row_count
from workbench.engine.plan import Plan
from workbench.engine.sums import CURVE_COLUMNS
from workbench.experiment import Experiment
from workbench.experiment.scores import SCORES
from workbench.memory import available

_ALWAYS_FITS = 100_000_000


def check_fits(experiment: Experiment, at_once: Sequence[Plan]) -> None:
    """`at_once` are the plans whose state is held at the same time."""
    cells = len(experiment.cells)
    state = sum(plan.state_bytes for plan in at_once)
    curves = 8 * sum(row_count(cell.steps) for cell in experiment.cells) * len(CURVE_COLUMNS)
    scores = 8 * experiment.runs * len(SCORES) * (cells + 3 * sum(len(p.agents) for p in at_once))
    needed = state + curves + scores
    if needed < _ALWAYS_FITS or needed < 0.8 * (free := available()):
        return
    largest = max(at_once, key=lambda plan: plan.state_bytes)
    parts = {
        "runs or arms": largest.needs[0].plain,
        "runs, batch or delay": largest.queue_slots * largest.places[0].slot,
        "runs or window": max(needs.own - needs.plain for needs in largest.needs),
    }
    lower = (
        max(parts, key=parts.__getitem__)
        if state > curves + scores
        else (
            "steps, or the number of agents and swept values"
            if curves > scores
            else "runs, or the number of agents and swept values"
        )
    )
    sizes = f"this needs {needed / 1e9:,.1f} GB of memory, and {max(free, 0) / 1e9:,.1f} GB is free"
    raise refuse("steps" if lower.startswith("steps") else "runs", f"{sizes}; lower {lower}")
