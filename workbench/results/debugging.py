"""Runs rules as plain Python, where a debugger can follow them."""

from workbench.base.data_table import Table, joined, table
from workbench.base.declare.keywords import checks_keys
from workbench.engine.tracer import Tracer
from workbench.experiment import Experiment


@checks_keys
def debug(experiment: Experiment, run: int = 1) -> Table:
    """Play one run of each agent uncompiled, so that `breakpoint()` and `print` work in a rule.

    Returns the `agent`, `step`, `arm` (from 1) and `reward` of each pull. A step takes about a
    millisecond.

    Args:
        experiment: the agents and their testbed.
        run: which one to play, from 1. It is lane 0 of every value.
    """
    pieces = []
    for cell in experiment.cells:
        for record in Tracer(experiment, cell, run - 1).records(cell.steps, uncompiled=True):
            pulls = {"step": record.step, "arm": record.arm + 1, "reward": record.reward}
            pieces.append(table(len(record.step), {"agent": cell.label} | pulls))
    return joined(pieces)
