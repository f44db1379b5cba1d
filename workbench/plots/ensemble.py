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
from workbench.plots.scene import BANDS, NO_TRUTH, Scene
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
    scene: Scene, column: str, y: Axis, extras: Sequence[Mark] = (), note: str = ""
) -> Figure:
    options, runs, theme = scene.options, scene.experiment.runs, scene.theme
    smoothing = 1 if column == "regret" else options.smoothing
    band = BANDS[options.band] if runs > 1 else ""
    limits = y.span or (-math.inf, math.inf)
    if column == "regret" and not _regret_falls(scene):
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
        for ghost, colour in scene.ghosts
    ]
    marks += [
        Line(
            name=scene.label(outcome.cell),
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
        for outcome, colour, shape in scene.shown
    ]
    captions: list[str] = []
    footnotes: list[str] = []
    if smoothing > 1:
        captions.append(f"Smoothed over {smoothing} steps.")
    if band:
        (footnotes if options.band == "interval" else captions).append(f"Bands: {band}.")
    if scene.best_only:
        captions.append("Each agent at its best setting.")
    return Figure(
        scene.titled(y.label),
        scene.step_axis(),
        y,
        [*marks, *extras, *scene.step_marks()],
        sentences(*captions, note),
        sentences(*footnotes, scene.size_note),
    )


def _unknown(scene: Scene, y: Axis) -> Figure:
    return Figure(y.label, scene.step_axis(), y, empty=NO_TRUTH.format(y.label))


def reward(scene: Scene) -> Figure:
    if not scene.shown or not scene.knows("best_mean"):
        return _curves(scene, "reward", REWARD)
    outcome = max((outcome for outcome, _, _ in scene.shown), key=lambda one: one.step)
    x, y = _steps(outcome.step), outcome.curve("best_mean")
    if not outcome.cell.testbed.motion() and y[0] == y[-1]:
        x, y = x[[0, -1]], y[[0, 0]]
    best = Line(
        name="best possible",
        keyed=False,
        end_label="best",
        colour=scene.theme.muted,
        x=x,
        y=y,
        width=1,
        dashed=True,
    )
    return _curves(scene, "reward", REWARD, [best])


def optimal(scene: Scene) -> Figure:
    if not scene.knows("optimal"):
        return _unknown(scene, OPTIMAL)
    return _curves(scene, "optimal", OPTIMAL)


def _sampled_regrets(scene: Scene) -> list[Floats]:
    curves = (outcome.curve("regret") for outcome, _, _ in scene.shown)
    return [curve[:: len(curve) // _LOOKS_AT + 1] for curve in curves]


def _regret_falls(scene: Scene) -> bool:
    return any(
        some[0] < 0 or (some[1:] < some[:-1] * (1 - 1e-9)).any() for some in _sampled_regrets(scene)
    )


def regret(scene: Scene) -> Figure:
    if not scene.knows("regret"):
        return _unknown(scene, REGRET)
    lines, theory_note = _theory(scene) if scene.options.theory and scene.shown else ([], "")
    notes, log = [theory_note], scene.options.log_regret
    if _regret_falls(scene):
        notes.append("Regret falls where an agent's arm paid more than the best arm did.")
        if log and any((some < 0).any() for some in _sampled_regrets(scene)):
            notes.append("A log axis cannot show it below 0.")
            log = False
    axis = Axis(REGRET.label, include=REGRET.include, log=log)
    return _curves(scene, "regret", axis, lines, sentences(*notes))


@functools.lru_cache(maxsize=32)
def _predictions(cells: tuple[Cell, ...], horizon: int) -> tuple[Floats, list[Prediction]]:
    evenly = np.append(np.linspace(1, horizon, 400), np.geomspace(1, horizon, 100))
    steps = np.unique(evenly.round())
    return steps, predictions(cells, steps)


def _theory(scene: Scene) -> tuple[list[Mark], str]:
    """Bounds can lie far above every curve, so they leave the scale alone."""
    colours = {outcome.cell: colour for outcome, colour, _ in scene.shown}
    steps, found = _predictions(tuple(colours), scene.horizon)
    if not found:
        return [], "No theory applies: it needs listed, steady means."
    are_few = len(found) < 4
    lines: list[Mark] = [
        Line(
            name=one.name,
            keyed=are_few or not one.cell,
            colour=colours[one.cell] if one.cell else scene.theme.muted,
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
