"""The figures of finished results."""

import functools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, TypedDict, Unpack

from workbench.agents import Agent
from workbench.base.declare import InputError, nearest
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import SCORES
from workbench.features.plots.catalogue import NEED_CONTEXT, PLOTS, WATCHED
from workbench.features.plots.study import quantities
from workbench.features.policy_map.slices import measures
from workbench.features.stage.director import Director, cast
from workbench.features.stage.still import STAGE, still
from workbench.figures.edits import Edits, Range
from workbench.figures.figure import Figure
from workbench.figures.subject import BANDS, Options, Subject
from workbench.figures.theme import LIGHT, Theme
from workbench.results.repeatable import caution
from workbench.results.report import Report

ALL = "all"


class PlotOptions(TypedDict, total=False):
    """What `save_plot` and `plot` take by keyword. docs/figures.md explains each."""

    agent: str | None
    run: int
    step: int
    arm: int | str
    features: Sequence[int | str]
    score: str
    across: str
    band: str
    smoothing: int
    theory: bool
    title: str | None
    caption: str | None
    x_label: str | None
    y_label: str | None
    x_range: Range | None
    y_range: Range | None
    log_x: bool | None
    log_y: bool | None
    labels: str | None
    names: Mapping[str, str]
    panels: Sequence[str]


def most_telling(agents: list[Agent]) -> int:
    """The agent to watch by default: the first that reads the context and has intervals of its
    own, or else either."""

    def merit(agent: Agent) -> tuple[bool, bool]:
        reads_context = agent.needs_context() or agent.has_copies()
        has_intervals = agent.traits.has_own_intervals
        return reads_context and not agent.hidden, has_intervals and not agent.hidden

    return max(range(len(agents)), key=lambda at: merit(agents[at]))


def figures_of(subject: Subject, plot: str) -> list[Figure]:
    if plot == STAGE:
        if subject.stage is None:
            raise InputError("the stage shows one run; click a point of the study to watch it")
        return [subject.stage()]
    if plot != ALL and plot not in PLOTS:
        raise InputError(f'unknown plot "{plot}"; {nearest(plot, [*PLOTS, STAGE, ALL])}')
    figures = [one.figure_for_file(subject) for name, one in PLOTS.items() if plot in (name, ALL)]
    if drawn := [figure for figure in figures if not figure.empty]:
        return drawn
    raise InputError(f"there is nothing to draw yet. {figures[0].empty}".replace("\n", " "))


def watched_cell(report: Report, agent: str | None) -> Cell:
    """`agent` is a name or a label; None picks the most telling one."""
    cells = [outcome.cell for outcome in report.outcomes]
    if agent is None:
        return cells[most_telling([cell.agent for cell in cells])]
    if named := [cell for cell in cells if agent in (cell.name, cell.label)]:
        return named[0]
    raise InputError(f'no agent is named "{agent}"; {nearest(agent, [c.label for c in cells])}')


def director_of(report: Report, watched: Cell, run: int) -> Director:
    """For the watched agent and up to two others. `run` counts from 1."""
    _check_place("run", run, report.experiment.runs)
    outcomes = {outcome.cell: outcome for outcome in report.outcomes}
    director = Director(report.experiment, cast(list(outcomes), watched), run - 1)
    for cell, tracer in zip(director.cells, director.tracers, strict=True):
        if text := caution(report.experiment, outcomes[cell], tracer):
            warnings.warn(text, stacklevel=2)
    return director


def _check_place(name: str, place: object, last: int) -> None:
    if not (isinstance(place, Integral) and 1 <= int(place) <= last):
        raise InputError(f"there is no {name} {place}: the {name}s go from 1 to {last:,}")


def subject_of(
    report: Report,
    watched: Cell | None = None,
    run: int = 1,
    step: int | None = None,
    options: Options | None = None,
    theme: Theme = LIGHT,
) -> Subject:
    """With a `watched` cell, that and up to two others are traced in `run`, up to `step`.

    Runs and steps count from 1. The last step is the default.
    """
    experiment, outcomes = report.experiment, report.outcomes
    _check_place("run", run, experiment.runs)
    swept = experiment if experiment.swept else None
    subject = Subject(experiment, outcomes, None, swept, outcomes, theme=theme)
    subject = replace(subject, options=options or Options())
    if watched is None:
        return subject
    last = next(outcome.step for outcome in outcomes if outcome.cell is watched)
    _check_place("step", last if step is None else step, last)
    director = director_of(report, watched, run)
    watches = director.watches(step or last, redraw=True)
    stage = functools.partial(still, director.shot_of(watches))
    return replace(subject, watch=watches[0], watches=watches, stage=stage)


def _arm(watched: Cell | None, arm: int | str | None) -> int | None:
    if watched is None or arm is None:
        return None
    names = watched.testbed.arm_names()
    if not isinstance(arm, str):
        _check_place("arm", arm, len(names))
        return arm - 1
    if arm not in names:
        raise InputError(f'no arm is named "{arm}"; {nearest(arm, names)}')
    return names.index(arm)


def _features(watched: Cell | None, given: Sequence[int | str] | None) -> Sequence[int | None]:
    """From names, or from places that count from 1."""
    if watched is None or given is None:
        return None, None
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise InputError('features must be two names or numbers, such as ("x1", "x3")')
    names = [feature.name for feature in watched.testbed.context_features()]
    places = []
    for one in given:
        if isinstance(one, str) and one not in names:
            raise InputError(f'no feature is named "{one}"; {nearest(one, names)}')
        place = names.index(one) + 1 if isinstance(one, str) else one
        _check_place("feature", place, len(names))
        if place - 1 not in measures(watched.testbed):
            raise InputError(f'the feature "{names[place - 1]}" is no number, so cannot be an axis')
        places.append(place - 1)
    if places[0] == places[1]:
        raise InputError("features must be two different ones")
    return places


def _options(given: PlotOptions, watched: Cell | None, experiment: Experiment) -> Options:
    x_feature, y_feature = _features(watched, given.get("features"))
    usual = Options()
    options = Options(
        smoothing=given.get("smoothing", usual.smoothing),
        band=given.get("band", usual.band),
        theory=given.get("theory", usual.theory),
        score=given.get("score", usual.score),
        across=given.get("across"),
        arm=_arm(watched, given.get("arm")),
        x_feature=x_feature,
        y_feature=y_feature,
    )
    for name, value, known in (("band", options.band, BANDS), ("score", options.score, SCORES)):
        if value not in known:
            raise InputError(f'unknown {name} "{value}"; choose from {", ".join(known)}')
    if options.across is not None and options.across not in (swept := quantities(experiment)):
        choices = f"choose from {', '.join(swept)}" if swept else "nothing is"
        raise InputError(f'across: "{options.across}" is not swept; {choices}')
    if not (isinstance(options.smoothing, Integral) and options.smoothing >= 1):
        raise InputError("smoothing must be a whole number of steps, 1 or more")
    return options


def edits_among(given: PlotOptions) -> Edits:
    values: dict[str, Any] = dict(given)
    return Edits(**{one.name: values[one.name] for one in fields(Edits) if one.name in values})


def figures_for(
    report: Report, plot: str, theme: Theme, **given: Unpack[PlotOptions]
) -> list[Figure]:
    """One plot, or `ALL` of them, as a user of Python asks for it."""
    known = list(PlotOptions.__annotations__)
    for name in given:
        if name not in known:
            raise InputError(f'unknown option "{name}"; {nearest(name, known)}')
    edits = edits_among(given)
    watched = watched_cell(report, given.get("agent")) if plot in (*WATCHED, STAGE, ALL) else None
    if watched and plot in NEED_CONTEXT and not watched.problem.features:
        kind = watched.testbed.kind
        raise InputError(f'the plot "{plot}" needs a context, and the {kind} testbed has none')
    options = _options(given, watched, report.experiment)
    subject = subject_of(report, watched, given.get("run", 1), given.get("step"), options, theme)
    return edits.applied(figures_of(subject, plot))
