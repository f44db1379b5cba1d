"""Figures of all runs together: the three learning curves and the spread of regret."""

import functools
import math

import numpy as np

from workbench.analysis.csvfile import table
from workbench.analysis.statistics import critical
from workbench.analysis.theory import Prediction, predictions
from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell
from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.marks import Area, Bars, Line, Mark, Points
from workbench.plots.readout import Phrase, Readout
from workbench.plots.scale import Axis, Span
from workbench.plots.scene import BANDS, Scene

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_LIMITS: dict[str, Span] = {"optimal": (0, 1), "regret": (0, math.inf)}


@functools.lru_cache(maxsize=4)
def _steps(step: int) -> Floats:
    return row_steps(step).astype(float)


def _curves(scene: Scene, column: str, y: Axis, extras: list[Mark], note: str = "") -> Figure:
    options, runs, theme = scene.options, scene.experiment.runs, scene.theme
    smoothing = 1 if column == "regret" else options.smoothing
    band = BANDS[options.band] if runs > 1 else ""
    marks: list[Mark] = [
        Line(
            name=f"pinned: {ghost.cell.label}",
            colour=theme.faded(theme.legible(colour)),
            x=_steps(ghost.step),
            y=ghost.curve(column),
            smoothing=smoothing,
            width=1.2,
        )
        for ghost, colour in scene.ghosts
    ]
    marks += [
        Line(
            name=outcome.cell.label,
            colour=colour,
            shape=shape,
            x=_steps(outcome.step),
            y=outcome.curve(column),
            error=outcome.curve(f"{column}_se") if band else None,
            factor=critical(runs) if options.band == "interval" else math.sqrt(runs),
            limits=_LIMITS.get(column, (-math.inf, math.inf)),
            smoothing=smoothing,
        )
        for outcome, colour, shape in scene.shown
    ]
    captions = [
        f"Smoothed over {smoothing} steps." * (smoothing > 1),
        f"Bands: {band}." * (bool(band) and options.band != "interval"),
        "Each agent at its best setting." * scene.best_only,
        note,
    ]
    usual = f"Bands: {band}. " * (bool(band) and options.band == "interval")
    return Figure(
        scene.titled(y.label),
        scene.step_axis(),
        y,
        [*marks, *extras, *scene.step_marks()],
        " ".join(filter(None, captions)),
        usual + scene.size_note,
    )


def reward(scene: Scene) -> Figure:
    best: list[Mark] = []
    if len({outcome.cell.testbed_index for outcome, _, _ in scene.shown}) == 1:
        first = scene.shown[0][0]
        x, y = _steps(first.step), first.curve("best_mean")
        if not first.cell.testbed.motion():
            x, y = np.array([1.0, max(scene.experiment.steps, 2)]), y[[0, 0]]
        best = [
            Line(
                name="best possible",
                colour=scene.theme.muted,
                x=x,
                y=y,
                width=1,
                dashed=True,
                resolution=2,
            )
        ]
    return _curves(scene, "reward", Axis("Average reward"), best)


def optimal(scene: Scene) -> Figure:
    return _curves(scene, "optimal", Axis("Optimal action", (0, 1), percent=True), [])


@functools.lru_cache(maxsize=2)
def _theory(cells: tuple[Cell, ...], horizon: int) -> tuple[Floats, list[Prediction]]:
    evenly = np.append(np.linspace(1, horizon, 400), np.geomspace(1, horizon, 100))
    steps = np.unique(evenly.round())
    return steps, predictions(cells, steps)


def regret(scene: Scene) -> Figure:
    cells = tuple(outcome.cell for outcome, _, _ in scene.shown)
    colours = {outcome.cell: colour for outcome, colour, _ in scene.shown}
    lines: list[Mark] = []
    note = ""
    if scene.options.theory and len({cell.testbed_index for cell in cells}) == 1:
        steps, found = _theory(cells, scene.experiment.steps)
        note = "" if found else "No theory applies: it needs listed, steady means."
        if len(found) >= 4:
            kinds = dict.fromkeys(one.name.split(" for ")[0] for one in found if one.cell)
            note = f"Dashed, in an agent's colour: {' or '.join(kinds)}."
        for one in found:
            colour = colours[one.cell] if one.cell else scene.theme.muted
            lines.append(
                Line(
                    name=one.name,
                    keyed=len(found) < 4 or not one.cell,
                    colour=colour,
                    x=steps,
                    y=one.regret,
                    width=1,
                    dashed=True,
                )
            )
    axis = Axis("Regret", include=(0,), log=scene.options.log_regret)
    return _curves(scene, "regret", axis, lines, note)


def _quantiles(outcome: Outcome) -> Floats:
    return np.asarray(np.quantile(outcome.score("regret"), QUANTILES))


def final_regret(scene: Scene) -> Figure:
    """A row per agent: the histogram of the runs' regrets, on a bar of their quantiles."""
    shown, step = scene.shown, scene.outcomes[0].step
    if step < scene.experiment.score_from or not shown:
        return Figure(empty=f"Scores count from step {scene.experiment.score_from:,}.")
    quantiles = [_quantiles(outcome) for outcome, _, _ in shown]
    most = 1.25 * max(row[-1] for row in quantiles) or 1.0
    marks: list[Mark] = []
    for at, ((outcome, colour, shape), row) in enumerate(zip(shown, quantiles, strict=True)):
        counts, edges = np.histogram(outcome.score("regret"), 50, (0, most))
        level = np.array([len(shown) - at - 0.85])
        heights = np.pad(np.repeat(counts / max(counts.max(), 1), 2), 1)
        marks += [
            Area(colour=colour, x=np.repeat(edges, 2), y=level + 0.1 + 0.68 * heights),
            Bars(colour=colour, x=level, low=row[:1], high=row[4:], widest=1.5, lying=True),
            Bars(colour=colour, x=level, low=row[1:2], high=row[3:4], widest=5, lying=True),
            Points(
                name=outcome.cell.label, colour=colour, x=row[2:3], y=level, shape=shape, size=9
            ),
        ]

    labels = [outcome.cell.label for outcome, _, _ in shown]
    phrases = [Phrase("{}", [labels])]
    for share, column in zip(QUANTILES, np.transpose(quantiles), strict=True):
        phrases.append(Phrase("{} of runs are below {}", (f"{share:.0%}", column)))
    readout = Readout(phrases, y=len(shown) - np.arange(len(shown)) - 0.5)
    tables = [
        table(len(row), {"agent": label, "quantile": QUANTILES, "regret": row})
        for label, row in zip(labels, quantiles, strict=True)
    ]
    furthest = "the furthest step, " * bool(scene.cursor)
    return Figure(
        scene.titled("Regret of each run"),
        Axis("Regret", (0, most)),
        Axis(span=(0, len(shown)), names={}),
        marks,
        f"At {furthest}step {step:,}. Median, middle 50% and 90% of runs.",
        scene.size_note,
        readout=readout,
        tables=tables,
    )
