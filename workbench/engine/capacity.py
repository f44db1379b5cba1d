"""Refuses a simulation that would not fit in memory, before it starts."""

from collections.abc import Sequence

from workbench.base.declare import InputError, refuse
from workbench.base.memory import available
from workbench.engine.bins import row_count
from workbench.engine.lineup import Lineup
from workbench.engine.sums import CURVE_COLUMNS
from workbench.experiment import Experiment
from workbench.experiment.scores import SCORES

_ALWAYS_FITS = 100_000_000


def _bytes_of(experiment: Experiment, at_once: Sequence[Lineup], held: int) -> tuple[int, int, int]:
    """Return the bytes needed for the runs' state, for the curves and for the scores."""
    cells = len(experiment.cells)
    state = held or sum(lineup.state_bytes for lineup in at_once)
    curves = 8 * sum(row_count(cell.steps) for cell in experiment.cells) * len(CURVE_COLUMNS)
    scores = 8 * experiment.runs * len(SCORES) * (cells + 3 * sum(len(p.agents) for p in at_once))
    return state, curves, scores


def check_fits(experiment: Experiment, at_once: Sequence[Lineup], held: int = 0) -> None:
    """Raise `InputError` if the experiment needs more memory than is free. Say what to reduce.

    Args:
        experiment: gives the size of the curves and the scores.
        at_once: the lineups that are simulated at the same time.
        held: the bytes of state that they use, or 0 if they keep the state of every run.
    """
    needed = sum(_bytes_of(experiment, at_once, held))
    if needed >= _ALWAYS_FITS and needed >= 0.8 * (free := available()):
        raise _too_large(experiment, at_once, held, f"{max(free, 0) / 1e9:,.1f} GB is free")


def check_within(experiment: Experiment, at_once: Sequence[Lineup], most: int, what: str) -> None:
    """Raise `InputError` if the experiment needs more than `most` bytes.

    `what` is the subject of the message: "<what> may take at most 2 GB".
    """
    if sum(_bytes_of(experiment, at_once, 0)) > most:
        raise _too_large(experiment, at_once, 0, f"{what} may take at most {most / 1e9:g} GB")


def _too_large(
    experiment: Experiment, at_once: Sequence[Lineup], held: int, limit: str
) -> InputError:
    state, curves, scores = _bytes_of(experiment, at_once, held)
    if state > curves + scores:
        key, lower = _bulk_of(
            max(at_once, key=lambda lineup: lineup.state_bytes), keeps_runs=not held
        )
    elif curves > scores:
        key, lower = "steps", "steps, or the number of agents and swept values"
    else:
        key, lower = "runs", "runs, or the number of agents and swept values"
    needed = (state + curves + scores) / 1e9
    return refuse(key, f"this needs {needed:,.1f} GB of memory, and {limit}; lower {lower}")


def _bulk_of(lineup: Lineup, keeps_runs: bool) -> tuple[str, str]:
    """Find what makes the runs' state so large, for an out-of-memory error.

    Return the setting that the error belongs to, and words for what to reduce, such as "runs or
    arms".
    """
    part = max(lineup.agents, key=lambda one: one.vectors)
    problem = part.problem
    plain = part.layout.plain_vectors(part.problem.arms)
    has_features = problem.features or problem.arm_features
    shaped = "window"
    if getattr(part.agent, "basis", None):
        shaped = "arms or the size of the basis"
    elif part.agent.has_copies() or problem.is_one_hot:
        shaped = "arms or segments"
    elif has_features:
        shaped = "arms or features"
    parts = {
        "arms or features" if has_features else "arms": plain + lineup.testbed.vectors,
        "batch or delay": lineup.queue_slots * max(places.slot for places in lineup.places),
    }
    parts[shaped] = parts.get(shaped, 0) + part.vectors - plain
    lower = max(parts, key=parts.__getitem__)
    if not keeps_runs:
        return "testbed", lower
    return "runs", f"runs, {lower}" if " or " in lower else f"runs or {lower}"
