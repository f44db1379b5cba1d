"""The learning curves: averages over all runs, step by step."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.engine.bins import row_steps
from workbench.engine.cohort import Curves
from workbench.experiment import Cell
from workbench.figures.figure import Figure
from workbench.figures.marks import Line, Mark
from workbench.figures.scale import Axis, Span
from workbench.figures.subject import BANDS, NO_TRUTH, Subject
from workbench.figures.text import sentences
from workbench.kernels.layout import Floats
from workbench.results import shared_log
from workbench.results.theory import Prediction, predictions
from workbench.stats.runs import critical
from workbench.testbeds import Testbed
from workbench.testbeds.data import Data
from workbench.testbeds.draws import Draw
from workbench.testbeds.drifts import Switch
from workbench.testbeds.problem import Problem

_RUNS_FOR_SPIKES = 10  # with fewer runs, a spike in a curve is only chance
REWARD = Axis("Average reward")
OPTIMAL = Axis("Optimal action", (0, 1), percent=True)
REGRET = Axis("Regret", include=(0,))
_LOOKS_AT = 200  # how many rows of a curve are checked to see whether it falls
_CALM = 1 / 20  # noise up to this fraction of the means' range does not hide a curve's trend
_UNLIMITED = (-math.inf, math.inf)


@functools.lru_cache(maxsize=32)
def _steps(step: int) -> Floats:
    return row_steps(step).astype(float)


def _error(curves: Curves, column: str, band: str) -> Floats | None:
    if band == "none":
        return None
    if band == "interval":
        return shared_log.curve(curves, f"{column}_se")
    return curves.curve(f"{column}_se")


def _shown(subject: Subject) -> list[tuple[Curves, str, int]]:
    return [(subject.latest(outcome), colour, shape) for outcome, colour, shape in subject.shown]


def _range_of_means(testbed: Testbed) -> float | None:
    """Return the highest possible arm mean minus the lowest, or None if that is not known.

    It is unknown for replayed data, users' testbeds, unbounded means and gradual drift.
    """
    is_replayed = isinstance(testbed, Data) and testbed.mode == "replay"
    drift = testbed.motion()
    if is_replayed or testbed.is_users_own() or not isinstance(drift, Switch | None):
        return None
    first = testbed.first_means()
    rows = [first.support() if isinstance(first, Draw) else testbed.listed()]
    if not rows[0]:
        return None
    if drift:
        rows += drift.later_means()
    reach = max(map(max, rows)) - min(map(min, rows))
    return reach if math.isfinite(reach) else None


def _reward_sd(problem: Problem) -> float:
    """Return the standard deviation of the best arm's rewards.

    For bounded rewards, it is capped at the most that this arm's mean allows.
    """
    if problem.bounds is None:
        return problem.noise_sd
    low, high = problem.bounds
    widest = math.sqrt(max((high - problem.best_mean) * (problem.best_mean - low), 0))
    return min(problem.noise_sd, widest)


def _averaging_of_rewards(subject: Subject) -> tuple[float | None, int]:
    """Return how to average the noisy reward curves, as two fields of a `Line`.

    `lasting_error` is the error that averaging over steps cannot remove, or None if it is unknown.
    `least_averaged` is the fewest steps to average for one point.
    """
    cell, runs = subject.outcomes[0].cell, subject.experiment.runs
    reach = _range_of_means(cell.testbed)
    if reach is None or runs < _RUNS_FOR_SPIKES:
        return None, 1
    # Averaging cannot remove the differences between the arms that runs favour. Values within a
    # range have a standard deviation of at most half that range.
    lasting = reach / 2 / math.sqrt(runs) if subject.options.band == "interval" else None
    noise = _reward_sd(cell.problem) / math.sqrt(runs)
    if subject.options.smoothing > 1 or not (reach and math.isfinite(noise)):
        return lasting, 1
    return lasting, max(int(min(noise / (_CALM * reach), 1e6) ** 2), 1)


def _curves(
    subject: Subject,
    column: str,
    y: Axis,
    limits: Span = _UNLIMITED,
    extras: Sequence[Mark] = (),
    note: str = "",
) -> Figure:
    """Return a figure with each agent's curve of `column`, such as "reward" or "regret".

    The error bands are clipped to `limits`. `extras` are further marks, and `note` joins the
    caption.
    """
    options, runs, theme = subject.options, subject.experiment.runs, subject.theme
    is_total = column == "regret"
    smoothing = 1 if is_total else options.smoothing
    band = options.band if runs > 1 else "none"
    lasting, least = _averaging_of_rewards(subject) if column == "reward" else (None, 1)
    factor = critical(runs) if band == "interval" else math.sqrt(runs)
    marks: list[Mark] = [
        Line(
            name=f"pinned: {ghost.cell.label}",
            colour=theme.faded(theme.legible(colour), 0.55),
            x=_steps(ghost.step),
            y=ghost.curve(column),
            smoothing=smoothing,
            cumulative=is_total,
            keeps_spikes=ghost.scores.shape[1] >= _RUNS_FOR_SPIKES,
            standard_error=ghost.curve(f"{column}_se"),
            width=1.2,
        )
        for ghost, colour in subject.ghosts
    ]
    marks += [
        Line(
            name=subject.label(curves.cell),
            colour=colour,
            shape=shape,
            x=_steps(curves.step),
            y=curves.curve(column),
            error=_error(curves, column, band),
            factor=factor,
            limits=limits,
            cumulative=is_total,
            keeps_spikes=runs >= _RUNS_FOR_SPIKES,
            standard_error=curves.curve(f"{column}_se"),
            lasting_error=lasting,
            least_averaged=least,
            trials=runs if column == "optimal" and band == "interval" else 0,
            smoothing=smoothing,
        )
        for curves, colour, shape in _shown(subject)
    ]
    caption = sentences(
        f"Smoothed over {smoothing} steps." if smoothing > 1 else "",
        f"Bands: {BANDS[band]}." if band == "spread" else "",
        "Each agent at its best setting." if subject.best_only else "",
        note,
    )
    footnote = sentences(f"Bands: {BANDS[band]}." if band == "interval" else "", subject.size_note)
    marks += [*extras, *subject.step_marks()]
    return Figure(subject.titled(y.label), subject.step_axis(), y, marks, caption, footnote)


def _unknown(subject: Subject, y: Axis) -> Figure:
    return Figure(y.label, subject.step_axis(), y, empty=NO_TRUTH.format(y.label))


def reward(subject: Subject) -> Figure:
    """Return the figure of the average reward at each step, with the best possible one."""
    limits = subject.outcomes[0].cell.problem.bounds or _UNLIMITED
    # With states, the best mean is the value of a whole episode, not of one step.
    has_states = subject.outcomes[0].cell.problem.has_states
    if has_states or not (subject.shown and subject.knows("best_mean")):
        return _curves(subject, "reward", REWARD, limits)
    longest = max((curves for curves, _, _ in _shown(subject)), key=lambda one: one.step)
    x, y = _steps(longest.step), longest.curve("best_mean")
    smoothing = subject.options.smoothing
    if not (longest.cell.testbed.motion() or longest.cell.problem.has_offers) and y[0] == y[-1]:
        x, y = x[[0, -1]], y[[0, 0]]
        smoothing = 1
    best = Line(
        name="best possible",
        keyed=False,
        end_label="best",
        colour=subject.theme.muted,
        x=x,
        y=y,
        width=1,
        dashed=True,
        smoothing=smoothing,
    )
    return _curves(subject, "reward", REWARD, limits, [best])


def optimal(subject: Subject) -> Figure:
    """Return the figure of how often a best arm is pulled at each step."""
    if not subject.knows("optimal"):
        return _unknown(subject, OPTIMAL)
    return _curves(subject, "optimal", OPTIMAL, (0, 1))


def regret(subject: Subject) -> Figure:
    """Return the figure of the cumulative regret, with theory if the options ask for it."""
    if not subject.knows("regret"):
        return _unknown(subject, REGRET)
    lines, theory_note = _theory(subject) if subject.options.theory and subject.shown else ([], "")
    notes = [theory_note]
    log = subject.options.log_regret
    limits: Span = (0, math.inf)
    curves = (one.curve("regret") for one, _, _ in _shown(subject))
    samples = [curve[:: len(curve) // _LOOKS_AT + 1] for curve in curves]
    if any(some[0] < 0 or (some[1:] < some[:-1] * (1 - 1e-9)).any() for some in samples):
        limits = _UNLIMITED
        notes.append("Regret falls where an agent's arm paid more than the best arm did.")
        if log and any((some < 0).any() for some in samples):
            notes.append("A log axis cannot show it below 0.")
            log = False
    axis = Axis(REGRET.label, include=REGRET.include, log=log)
    return _curves(subject, "regret", axis, limits, lines, sentences(*notes))


@functools.lru_cache(maxsize=32)
def _predictions(cells: tuple[Cell, ...], horizon: int) -> tuple[Floats, list[Prediction]]:
    evenly = np.append(np.linspace(1, horizon, 400), np.geomspace(1, horizon, 100))
    steps = np.unique(evenly.round())
    return steps, predictions(cells, steps)


def _theory(subject: Subject) -> tuple[list[Mark], str]:
    """Return dashed lines for the theoretical regret, and a note for the caption.

    The lines can lie far above the results, so they do not affect the range of the y axis.
    """
    colours = {outcome.cell: colour for outcome, colour, _ in subject.shown}
    steps, found = _predictions(tuple(colours), subject.horizon)
    if not found:
        return [], "No theory applies: it needs listed, steady means."
    are_few = len(found) < 4
    lines: list[Mark] = [
        Line(
            name=one.name,
            keyed=are_few or not one.cell,
            colour=colours[one.cell] if one.cell else subject.theme.muted,
            x=steps,
            y=one.regret,
            width=1,
            dashed=True,
            cumulative=True,
            sets_scale=False,
        )
        for one in found
    ]
    if are_few:
        return lines, ""
    kinds = dict.fromkeys(one.name.split(" for ")[0] for one in found if one.cell)
    return lines, f"Dashed, in an agent's colour: {' or '.join(kinds)}."
