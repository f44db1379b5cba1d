"""A study's scores against the swept parameters: lines, or a heat map for two."""

import dataclasses
import math
import weakref
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from workbench.analysis.csvfile import Table
from workbench.analysis.estimates import Estimate, estimate
from workbench.analysis.report import Report
from workbench.declare import short
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import OPTIMAL, REWARD, SCORES
from workbench.plots import ensemble
from workbench.plots.figure import Figure
from workbench.plots.marks import Line, Mark, Points, Tile
from workbench.plots.readout import Phrase, Readout
from workbench.plots.scale import Axis, padded
from workbench.plots.scene import Scene
from workbench.plots.theme import ink_on

_known: weakref.WeakKeyDictionary[Outcome, dict[str, Estimate]] = weakref.WeakKeyDictionary()


def score_label(name: str) -> str:
    """As on the axis of its learning curve, if it has one."""
    of_curves = {REWARD.name: ensemble.REWARD.label, OPTIMAL.name: ensemble.OPTIMAL.label}
    return of_curves.get(name, SCORES[name].heading)


def _score(outcome: Outcome, name: str) -> Estimate:
    """Kept, since a study is drawn again as each cell finishes."""
    scores = _known.setdefault(outcome, {})
    if name not in scores:
        scores[name] = estimate(outcome, name)
    return scores[name]


def heat_agents(experiment: Experiment) -> list[int]:
    """The agents that have two swept parameters or more, the testbed's included."""
    return sorted({cell.agent_index for cell in experiment.cells if len(cell.setting) > 1})


def study(scene: Scene) -> Figure:
    swept = scene.swept
    assert swept is not None
    score = scene.options.score
    if all(math.isnan(_score(outcome, score).mean) for outcome in scene.study):
        return Figure(
            empty=f"{score_label(score)} is unknown for these results. Choose another score."
        )
    suited, agent = heat_agents(swept), scene.options.heat_agent
    if agent is None and len(suited) == len(swept.agents):
        agent = suited[0]
    drawn = _heat_map(scene, swept, agent) if agent in suited else _lines(scene, swept)
    window = f"Steps {swept.score_from:,} to {swept.steps:,}."
    return dataclasses.replace(
        drawn,
        title=scene.titled("Parameter study"),
        caption=f"{drawn.caption} {window}".strip(),
        footnote=f"{drawn.footnote} {scene.size_note}".strip(),
    )


def summary(scene: Scene) -> list[Table]:
    assert scene.swept is not None
    return [Report(scene.swept, scene.study).summary]


def _readout(placed: Sequence[tuple[float, float, Outcome]], score: str) -> Readout:
    labels = [outcome.cell.label for _, _, outcome in placed]
    found = [_score(outcome, score) for _, _, outcome in placed]
    values = [one.percent if SCORES[score].is_share else one.text for one in found]
    phrases = [
        Phrase("{}", [labels]),
        Phrase("{}: {}; click to watch it", (score_label(score), values)),
    ]
    x, y = np.array([place[:2] for place in placed], float).reshape(-1, 2).T
    return Readout(phrases, x, y)


def _swept(cell: Cell) -> list[tuple[str, float]]:
    return [(cell.symbol(key), value) for key, value in cell.setting.items()]


def _parameter_axis(cells: Sequence[Cell]) -> Axis:
    swept = [_swept(cell)[-1] for cell in cells if cell.setting]
    values = sorted({value for _, value in swept})
    ratios, gaps = np.divide(values[1:], np.maximum(values[:-1], 1e-300)), np.diff(values)
    log = values[0] > 0 and len(values) > 2 and ratios.max() > 1.5 and gaps.max() > 3 * gaps.min()
    names = None
    if log and all(math.log2(value).is_integer() for value in values):
        names = {value: short(value) if value >= 1 else f"1/{1 / value:.0f}" for value in values}
    span = padded((values[0], values[-1]), log, 0.04)
    return Axis(", ".join(dict.fromkeys(key for key, _ in swept)), span, log=log, names=names)


def _lines(scene: Scene, swept: Experiment) -> Figure:
    """Each agent over its own last parameter, with a line for each setting of the others."""
    score, axis = scene.options.score, _parameter_axis(swept.cells)
    series: dict[tuple[int, str], list[Outcome]] = {}
    for outcome in scene.study:
        cell = outcome.cell
        *fixed, last = _swept(cell) or [("", 0.0)]
        name = ", ".join([cell.name, *(f"{key} = {short(value)}" for key, value in fixed)])
        if "," in axis.label and last[0]:
            name += f" ({last[0]})"
        if not cell.agent.hidden:
            series.setdefault((cell.agent_index, name), []).append(outcome)
    marks: list[Mark] = []
    placed: list[tuple[float, float, Outcome]] = []
    for shape, ((agent, name), outcomes) in enumerate(series.items()):
        colour = scene.colour(outcomes[0].cell)
        if not outcomes[0].cell.setting:
            ends, level = np.array(axis.span), np.full(2, _score(outcomes[0], score).mean)
            marks.append(Line(name=name, colour=colour, x=ends, y=level, dashed=True))
            continue
        outcomes.sort(key=lambda one: _swept(one.cell)[-1][1])
        x = np.array([_swept(one.cell)[-1][1] for one in outcomes], float)
        found = [_score(one, score) for one in outcomes]
        y, low, high = np.array([(one.mean, one.low, one.high) for one in found]).T
        placed += zip(x, y, outcomes, strict=True)
        marks.append(
            Points(
                name=name,
                colour=colour,
                x=x,
                y=y,
                error=np.array([y - low, high - y]),
                joined=True,
                shape=shape if len(series) > len(swept.agents) else agent,
                targets=[one.cell for one in outcomes],
            )
        )

    readout = _readout(placed, score)
    y_axis = Axis(score_label(score), percent=SCORES[score].is_share)
    return Figure(
        "", axis, y_axis, marks, footnote="Bars: 95% interval of the mean.", readout=readout
    )


def _heat_map(scene: Scene, swept: Experiment, agent: int | None) -> Figure:
    score, cells = scene.options.score, [c for c in swept.cells if c.agent_index == agent]
    any_cell = next(iter(cells))  # an agent's cells share their name and their swept keys
    *others, up, across = any_cell.setting
    columns, rows = (sorted({cell.setting[key] for cell in cells}) for key in (across, up))
    sign = 1 if SCORES[score].best_is_high else -1
    finished = [one for one in scene.study if one.cell.agent_index == agent]
    finished = [one for one in finished if not math.isnan(_score(one, score).mean)]
    best = {}
    for one in sorted(finished, key=lambda one: sign * _score(one, score).mean):
        setting = one.cell.setting
        best[bisect_left(columns, setting[across]), bisect_left(rows, setting[up])] = one
    values = [_score(one, score).mean for one in best.values()] or [0.0]
    low, high, axis = min(values), max(values), Axis(percent=SCORES[score].is_share)
    marks: list[Mark] = []
    for ((x, y), one), value in zip(best.items(), values, strict=False):
        share = (value - low) / (high - low) if high > low else 0.5
        colour = scene.theme.faded(
            scene.colour(any_cell), 0.92 * (1 - share if sign > 0 else share)
        )
        ink = ink_on(colour)
        text = axis.text(value)
        marks.append(Tile(colour=colour, x=x, y=y, text=text, text_colour=ink, target=one.cell))

    readout = _readout([(x, y, one) for (x, y), one in best.items()], score)

    def grid_axis(key: str, steps: list[float]) -> Axis:
        names = {float(at): f"{value:.4g}" for at, value in enumerate(steps)}
        return Axis(any_cell.symbol(key), (-0.5, len(steps) - 0.5), names=names, grid=False)

    worst, top = (axis.text(value) for value in (low, high)[::sign])
    rest = f" Each at its best {', '.join(others)}." if others else ""
    caption = (
        f"{any_cell.name}: {score_label(score).lower()}, {worst} (faint) to {top} (strong).{rest}"
    )
    return Figure(
        "", grid_axis(across, columns), grid_axis(up, rows), marks, caption, readout=readout
    )
