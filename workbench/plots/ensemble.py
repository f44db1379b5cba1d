"""The learning curves: averages over all runs, step by step."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.analysis import shared_log
from workbench.analysis.statistics import critical
from workbench.analysis.theory import Prediction, predictions
from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell
from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.marks import Line, Mark
from workbench.plots.scale import Axis
from workbench.plots.subject import BANDS, NO_TRUTH, Subject
from workbench.plots.words import sentences

_RUNS_FOR_SPIKES = 10  # those of fewer runs are only their luck
REWARD = Axis("Average reward")
OPTIMAL = Axis("Optimal action", (0, 1), percent=True)
REGRET = Axis("Regret", include=(0,))
_LOOKS_AT = 200  # rows of a curve that show whether it falls


@functools.lru_cache(maxsize=32)
def _steps(step: int) -> Floats:
    return row_steps(step).astype(float)


def _error(outcome: Outcome, column: str, band: str) -> Floats:
    if band == "interval":
        return shared_log.curve(outcome, f"{column}_se")
    return outcome.curve(f"{column}_se")


def _curves(
    subject: Subject, column: str, y: Axis, extras: Sequence[Mark] = (), note: str = ""
) -> Figure:
    options, runs, theme = subject.options, subject.experiment.runs, subject.theme
    smoothing = 1 if column == "regret" else options.smoothing
    band = BANDS[options.band] if runs > 1 else ""
    limits = y.span or (-math.inf, math.inf)
    if column == "regret" and not _regret_falls(subject):
        limits = (0, math.inf)
    marks: list[Mark] = [
        Line(
            name=f"pinned: {ghost.cell.label}",
            colour=theme.faded(theme.legible(colour), 0.55),
            x=_steps(ghost.step),
            y=ghost.curve(column),
            smoothing=smoothing,
            cumulative=column == "regret",
            keeps_spikes=ghost.scores.shape[1] >= _RUNS_FOR_SPIKES,
            standard_error=ghost.curve(f"{column}_se"),
            width=1.2,
        )
        for ghost, colour in subject.ghosts
    ]
    marks += [
        Line(
            name=subject.label(outcome.cell),
            colour=colour,
            shape=shape,
            x=_steps(outcome.step),
            y=outcome.curve(column),
            error=_error(outcome, column, options.band) if band else None,
            factor=critical(runs) if options.band == "interval" else math.sqrt(runs),
            limits=(outcome.cell.problem.bounds or limits) if column == "reward" else limits,
            cumulative=column == "regret",
            keeps_spikes=runs >= _RUNS_FOR_SPIKES,
            standard_error=outcome.curve(f"{column}_se"),
            trials=runs if column == "optimal" and options.band == "interval" else 0,
            smoothing=smoothing,
        )
        for outcome, colour, shape in subject.shown
    ]
    captions: list[str] = []
    footnotes: list[str] = []
    if smoothing > 1:
        captions.append(f"Smoothed over {smoothing} steps.")
    if band:
        (footnotes if options.band == "interval" else captions).append(f"Bands: {band}.")
    if subject.best_only:
        captions.append("Each agent at its best setting.")
    return Figure(
        subject.titled(y.label),
        subject.step_axis(),
        y,
        [*marks, *extras, *subject.step_marks()],
        sentences(*captions, note),
        sentences(*footnotes, subject.size_note),
    )


def _unknown(subject: Subject, y: Axis) -> Figure:
    return Figure(y.label, subject.step_axis(), y, empty=NO_TRUTH.format(y.label))


def reward(subject: Subject) -> Figure:
    if not subject.shown or not subject.knows("best_mean"):
        return _curves(subject, "reward", REWARD)
    outcome = max((outcome for outcome, _, _ in subject.shown), key=lambda one: one.step)
    x, y = _steps(outcome.step), outcome.curve("best_mean")
    if not outcome.cell.testbed.motion() and y[0] == y[-1]:
        x, y = x[[0, -1]], y[[0, 0]]
    best = Line(
        name="best possible",
        keyed=False,
        end_label="best",
        colour=subject.theme.muted,
        x=x,
        y=y,
        width=1,
        dashed=True,
    )
    return _curves(subject, "reward", REWARD, [best])


def optimal(subject: Subject) -> Figure:
    if not subject.knows("optimal"):
        return _unknown(subject, OPTIMAL)
    return _curves(subject, "optimal", OPTIMAL)


def _sampled_regrets(subject: Subject) -> list[Floats]:
    curves = (outcome.curve("regret") for outcome, _, _ in subject.shown)
    return [curve[:: len(curve) // _LOOKS_AT + 1] for curve in curves]


def _regret_falls(subject: Subject) -> bool:
    return any(
        some[0] < 0 or (some[1:] < some[:-1] * (1 - 1e-9)).any()
        for some in _sampled_regrets(subject)
    )


def regret(subject: Subject) -> Figure:
    if not subject.knows("regret"):
        return _unknown(subject, REGRET)
    lines, theory_note = _theory(subject) if subject.options.theory and subject.shown else ([], "")
    notes, log = [theory_note], subject.options.log_regret
    if _regret_falls(subject):
        notes.append("Regret falls where an agent's arm paid more than the best arm did.")
        if log and any((some < 0).any() for some in _sampled_regrets(subject)):
            notes.append("A log axis cannot show it below 0.")
            log = False
    axis = Axis(REGRET.label, include=REGRET.include, log=log)
    return _curves(subject, "regret", axis, lines, sentences(*notes))


@functools.lru_cache(maxsize=32)
def _predictions(cells: tuple[Cell, ...], horizon: int) -> tuple[Floats, list[Prediction]]:
    evenly = np.append(np.linspace(1, horizon, 400), np.geomspace(1, horizon, 100))
    steps = np.unique(evenly.round())
    return steps, predictions(cells, steps)


def _theory(subject: Subject) -> tuple[list[Mark], str]:
    """Bounds can lie far above every curve, so they leave the scale alone."""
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
