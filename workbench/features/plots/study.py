"""Plots a parameter sweep's scores: as lines, or as a heat map of two parameters."""

import dataclasses
import math
from collections.abc import Iterable, Sequence

import numpy as np

from workbench.base.background import checkpoint
from workbench.base.data_table import Table
from workbench.base.numerals import significant
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import SCORES
from workbench.experiment.sweeps import STEPS, TESTBED, in_words
from workbench.features.plots.multiples import MOST_PANELS, side_by_side
from workbench.features.plots.overview import grid_axis, overview
from workbench.features.plots.study_scores import readout_of, score_label, score_of
from workbench.figures.figure import Figure
from workbench.figures.marks import HeatTile, Line, Mark, Points
from workbench.figures.scale import Axis, padded
from workbench.figures.subject import Options, Subject
from workbench.figures.text import sentences
from workbench.results.report import Report


def heat_agents(experiment: Experiment) -> list[int]:
    """Return the indices of the visible agents that can have a heat map.

    An agent needs at least two swept parameters, counting the testbed's.
    """
    return sorted({cell.agent_index for cell in _shown(experiment.cells) if len(_varied(cell)) > 1})


def quantities(experiment: Experiment) -> list[str]:
    """Return the names of the swept parameters that the x axis can show."""
    return list(dict.fromkeys(key for cell in _shown(experiment.cells) for key in _varied(cell)))


def usual_across(cells: Sequence[Cell]) -> str | None:
    """Return the default parameter for the x axis: the last that all swept agents share.

    Return None if they share none. Each agent is then drawn over its own parameter, as in Sutton
    and Barto's Figure 2.6.
    """
    swept = [keys for keys in map(_varied, _shown(cells)) if keys] or [[]]
    return next((key for key in reversed(swept[0]) if all(key in keys for keys in swept)), None)


def _shown(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if not cell.agent.hidden]


def study(subject: Subject) -> Figure:
    """Return the figure of the chosen score against the swept parameters."""
    swept = subject.swept
    assert swept is not None
    score = subject.options.score
    if all(math.isnan(score_of(outcome, score).mean) for outcome in subject.study):
        return Figure(
            empty=f"{score_label(score)} is unknown for these results. Choose another score."
        )
    name = "Parameter study"
    if swept.swept == [TESTBED]:
        name, drawn = "Agents by testbed", overview(subject, swept)
    elif swept.testbeds:
        drawn = _per_testbed(subject, swept)
    else:
        drawn = _of_one_testbed(subject, swept.cells)
    last = "each horizon" if swept.horizons else f"{swept.steps:,}"
    window = f"Steps {swept.score_from:,} to {last}."
    return dataclasses.replace(
        drawn,
        title=subject.titled(name),
        caption=sentences(drawn.caption, window),
        footnote=sentences(drawn.footnote, subject.size_note),
    )


def chosen_heat_agent(experiment: Experiment, options: Options) -> int:
    """Return the index of the agent whose heat map is drawn, or −1 to draw lines.

    Unless the user has chosen, lines are drawn if the horizon is swept or some agent has no heat
    map.
    """
    suited = heat_agents(experiment)
    if options.heat_agent is not None:
        return options.heat_agent if options.heat_agent in suited else -1
    agents = sum(not agent.hidden for agent in experiment.agents)
    wants_lines = experiment.horizons or options.across in quantities(experiment)
    return suited[0] if suited and len(suited) == agents and not wants_lines else -1


def _per_testbed(subject: Subject, swept: Experiment) -> Figure:
    titled = []
    for at, name in enumerate(swept.testbed_names()[:MOST_PANELS]):
        cells = [cell for cell in swept.cells if cell.listed_at == at]
        finished = [outcome for outcome in subject.study if outcome.cell.listed_at == at]
        if cells:
            titled.append(
                (name, _of_one_testbed(dataclasses.replace(subject, study=finished), cells))
            )
    figure = side_by_side(titled)
    if len(swept.testbeds) <= MOST_PANELS:
        return figure
    first = f"The first {MOST_PANELS} of {len(swept.testbeds)} testbeds."
    return dataclasses.replace(figure, caption=sentences(figure.caption, first))


def _of_one_testbed(subject: Subject, cells: Sequence[Cell]) -> Figure:
    assert subject.swept is not None
    agent = chosen_heat_agent(subject.swept, subject.options)
    own = [cell for cell in cells if cell.agent_index == agent and len(_varied(cell)) > 1]
    return _heat_map(subject, own) if own else _lines(subject, _shown(cells))


def summary(subject: Subject) -> list[Table]:
    """Return the summary table of the study's shown agents, for an export."""
    assert subject.swept is not None
    shown = [one for one in subject.study if not one.cell.agent.hidden]
    return [Report(subject.swept, shown).summary] if shown else []


def _varied(cell: Cell) -> list[str]:
    """Return the names of the parameters swept for this cell, with the number of steps last."""
    return sorted((key for key in cell.setting if key != TESTBED), key=lambda key: key == STEPS)


def _x_key(cell: Cell, across: str | None) -> str | None:
    """Return the name of the swept parameter that gives this cell's x, or None if it has none.

    `across` is the parameter that was asked for. None means the cell's last swept one.
    """
    keys = _varied(cell)
    if across is None:
        return keys[-1] if keys else None
    return across if across in keys else None


def _in_order(values: Iterable[float | str]) -> list[float | str]:
    """Return the distinct values: numbers in increasing order, then texts in their own order."""
    distinct = list(dict.fromkeys(values))
    numbers = sorted(value for value in distinct if not isinstance(value, str))
    return [*numbers, *(value for value in distinct if isinstance(value, str))]


def _parameter_axis(
    cells: Sequence[Cell], across: str | None
) -> tuple[Axis, dict[float | str, float]]:
    """Return the x axis and each value's place on it. Text values are spaced evenly."""
    swept = [
        (cell.symbol(key), cell.setting[key]) for cell in cells if (key := _x_key(cell, across))
    ]
    label = ", ".join(dict.fromkeys("Horizon" if key == STEPS else key for key, _ in swept))
    ordered = _in_order(value for _, value in swept)
    numbers = [value for value in ordered if not isinstance(value, str)]
    if numbers and len(numbers) == len(ordered):
        return _number_axis(label, numbers), {value: value for value in numbers}
    axis = grid_axis(label, [in_words(value) for value in ordered] or [""])
    return axis, {value: at for at, value in enumerate(ordered)}


def _number_axis(label: str, values: list[float]) -> Axis:
    ratios = np.divide(values[1:], np.maximum(values[:-1], 1e-300))
    gaps = np.diff(values)
    log = values[0] > 0 and len(values) > 2 and ratios.max() > 1.5 and gaps.max() > 3 * gaps.min()
    names = None
    if log and all(math.log2(value).is_integer() for value in values):
        names = {
            value: significant(value) if value >= 1 else f"1/{1 / value:.0f}" for value in values
        }
    span = padded((values[0], values[-1]), log, 0.04)
    return Axis(label, span, log=log, names=names)


def _lines(subject: Subject, cells: Sequence[Cell]) -> Figure:
    """Return a figure of the score against one swept parameter.

    There is a line for each agent and each setting of the other parameters. An agent without that
    parameter gets a horizontal line.
    """
    score, across = subject.options.score, subject.options.across
    if not any(across in _varied(cell) for cell in cells):
        across = usual_across(cells)
    axis, places = _parameter_axis(cells, across)
    series: dict[tuple[int, str], list[Outcome]] = {}
    for outcome in subject.study:
        cell = outcome.cell
        key = _x_key(cell, across)
        fixed = {other: cell.setting[other] for other in _varied(cell) if other != key}
        name = ", ".join([cell.name, *cell.phrases(fixed)])
        if "," in axis.label and key:
            name += f" ({cell.symbol(key)})"
        if not cell.agent.hidden:
            series.setdefault((cell.agent_index, name), []).append(outcome)
    marks: list[Mark] = []
    placed: list[tuple[float, float, Outcome]] = []
    an_agent_has_several = len(series) > len({agent for agent, _ in series})
    is_joined = not any(isinstance(value, str) for value in places)
    for at, ((agent, name), outcomes) in enumerate(series.items()):
        colour = subject.colour(outcomes[0].cell)
        key = _x_key(outcomes[0].cell, across)
        if key is None:
            ends, level = np.array(axis.span), np.full(2, score_of(outcomes[0], score).mean)
            marks.append(Line(name=name, colour=colour, x=ends, y=level, dashed=True))
            continue
        place_of = {one: places[one.cell.setting[key]] for one in outcomes}
        outcomes.sort(key=place_of.__getitem__)
        x = np.array([place_of[one] for one in outcomes], float)
        found = []
        for outcome in outcomes:
            checkpoint()
            found.append(score_of(outcome, score))
        y, low, high = np.array([(one.mean, one.low, one.high) for one in found]).T
        placed += zip(x, y, outcomes, strict=True)
        marks.append(
            Points(
                name=name,
                colour=colour,
                x=x,
                y=y,
                error=np.array([y - low, high - y]),
                joined=is_joined,
                shape=at if an_agent_has_several else agent,
                targets=[one.cell for one in outcomes],
            )
        )

    readout = readout_of(placed, score)
    y_axis = Axis(score_label(score), percent=SCORES[score].is_share)
    return Figure(
        "", axis, y_axis, marks, footnote="Bars: 95% interval of the mean.", readout=readout
    )


def _heat_map(subject: Subject, cells: Sequence[Cell]) -> Figure:
    score = subject.options.score
    any_cell = cells[0]  # all these cells share their name and their swept parameters
    *others, up, across = sorted(_varied(any_cell), key=lambda key: key == subject.options.across)
    columns, rows = (_in_order(cell.setting[key] for cell in cells) for key in (across, up))
    best_is_high = SCORES[score].best_is_high
    own = (one for one in subject.study if one.cell.agent_index == any_cell.agent_index)
    means = {one: score_of(one, score).mean for one in own}
    known = [one for one in means if not math.isnan(means[one])]
    best: dict[tuple[int, int], Outcome] = {}
    for one in sorted(known, key=lambda one: means[one] if best_is_high else -means[one]):
        setting = one.cell.setting
        best[columns.index(setting[across]), rows.index(setting[up])] = one
    values = [means[one] for one in best.values()] or [0.0]
    worst, top = (min(values), max(values)) if best_is_high else (max(values), min(values))
    text = Axis(percent=SCORES[score].is_share).text
    marks: list[Mark] = []
    for (x, y), one in best.items():
        behind = (top - means[one]) / (top - worst) if top != worst else 0.5
        colour = subject.theme.faded(subject.colour(any_cell), 0.92 * behind)
        marks.append(HeatTile(colour=colour, x=x, y=y, text=text(means[one]), target=one.cell))

    def named_axis(key: str, settings: list[float | str]) -> Axis:
        names = [value if isinstance(value, str) else significant(value, 4) for value in settings]
        return grid_axis(any_cell.symbol(key), names)

    shades = f"{text(worst)} (faint) to {text(top)} (strong)"
    caption = sentences(
        f"{any_cell.name}: {score_label(score).lower()}, {shades}.",
        f"Each at its best {', '.join(others)}, picked on these runs." if others else "",
    )
    readout = readout_of([(x, y, one) for (x, y), one in best.items()], score)
    return Figure(
        "", named_axis(across, columns), named_axis(up, rows), marks, caption, readout=readout
    )
