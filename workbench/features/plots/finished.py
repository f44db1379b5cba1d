"""Makes figures from a finished report, for the Python API and the command line."""

import functools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypedDict, Unpack

from workbench.agents import Agent
from workbench.base.declare import InputError, nearest, value_of
from workbench.base.declare.keywords import check_keys
from workbench.experiment import Cell, Experiment
from workbench.features.plots.catalogue import PLOTS, agents_to_trace, lacks_context, shows_one_run
from workbench.features.plots.study import quantities
from workbench.features.policy_map.slices import measures
from workbench.features.stage.staged_run import StagedRun, cells_to_show
from workbench.features.stage.still import STAGE, still
from workbench.figures.edits import Edits, Range
from workbench.figures.figure import Figure
from workbench.figures.subject import Options, Subject
from workbench.figures.theme import LIGHT, Theme
from workbench.results.repeatable import caution
from workbench.results.report import Report

ALL = "all"


class PlotOptions(TypedDict, total=False):
    """The keywords that `save_plot` and `plot` take. docs/figures.md explains each."""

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
    """Return the index of the agent to watch by default.

    Agents that read the context come first, and then those with intervals of their own.
    """

    def merit(agent: Agent) -> tuple[bool, bool]:
        reads_context = agent.needs_context() or agent.has_copies()
        has_intervals = agent.traits.has_own_intervals
        return reads_context and not agent.hidden, has_intervals and not agent.hidden

    return max(range(len(agents)), key=lambda at: merit(agents[at]))


def figures_of(subject: Subject, plot: str) -> list[Figure]:
    """Return the figures for a plot's name, for "stage", or for `ALL` (every plot).

    Empty figures are left out. Raise `InputError` if none is left, or if the name is unknown.
    """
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
    """Return the agent with its settings (a `Cell`) whose name or label is `agent`.

    None chooses a default with `most_telling`. An unknown name raises `InputError`.
    """
    cells = [outcome.cell for outcome in report.outcomes]
    if agent is None:
        return cells[most_telling([cell.agent for cell in cells])]
    if named := [cell for cell in cells if agent in (cell.name, cell.label)]:
        return named[0]
    raise InputError(f'no agent is named "{agent}"; {nearest(agent, [c.label for c in cells])}')


def staged_run_of(report: Report, watched: Cell, run: int, plots: Iterable[str] = ()) -> StagedRun:
    """Prepare to replay run number `run` (from 1) step by step, for the watched agent.

    The other agents that the stage or the named `plots` show are replayed too.
    """
    run = _place("run", run, report.experiment.runs)
    outcomes = {outcome.cell: outcome for outcome in report.outcomes}
    cells = cells_to_show(list(outcomes), watched, agents_to_trace(plots))
    staged_run = StagedRun(report.experiment, cells, run - 1)
    for cell, tracer in zip(staged_run.cells, staged_run.tracers, strict=True):
        if text := caution(report.experiment, outcomes[cell], tracer):
            warnings.warn(text, stacklevel=2)
    return staged_run


def _place(key: str, place: object, last: int) -> int:
    """Return `place` if it is an integer from 1 to `last`, or else raise `InputError`."""
    return int(value_of(whole=True, low=1, high=last).checked(key, place))


def subject_of(
    report: Report,
    watched: Cell | None = None,
    run: int = 1,
    step: int | None = None,
    options: Options | None = None,
    theme: Theme = LIGHT,
    plots: Iterable[str] = (),
) -> Subject:
    """Return the `Subject`, the data that plots are made from, for a finished report.

    If `watched` is given, its run is replayed up to `step` (by default the last), with the other
    agents that the stage or the named `plots` show. Runs and steps count from 1.
    """
    experiment, outcomes = report.experiment, report.outcomes
    run = _place("run", run, experiment.runs)
    swept = experiment if experiment.swept else None
    subject = Subject(experiment, outcomes, None, swept, outcomes, theme=theme)
    subject = replace(subject, options=options or Options())
    if watched is None:
        return subject
    last = next(outcome.step for outcome in outcomes if outcome.cell is watched)
    step = _place("step", last if step is None else step, last)
    staged_run = staged_run_of(report, watched, run, plots)
    watches = staged_run.watches(step, redraw=True)
    stage = functools.partial(still, staged_run.state_of(watches))
    return replace(subject, watch=watches[0], watches=watches, stage=stage)


def _arm(watched: Cell | None, arm: int | str | None) -> int | None:
    if watched is None or arm is None:
        return None
    names = watched.testbed.arm_names()
    if not isinstance(arm, str):
        return _place("arm", arm, len(names)) - 1
    if arm not in names:
        raise InputError(f'no arm is named "{arm}"; {nearest(arm, names)}')
    return names.index(arm)


def _features(watched: Cell | None, given: Sequence[int | str] | None) -> Sequence[int | None]:
    """Convert the policy map's two features, given by name or number from 1, to indices.

    Return (None, None) if none are given or no agent is watched.
    """
    if watched is None or given is None:
        return None, None
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise InputError('features must be two names or numbers, such as ("x1", "x3")')
    names = [feature.name for feature in watched.testbed.context_features()]
    places = []
    for one in given:
        if isinstance(one, str) and one not in names:
            raise InputError(f'no feature is named "{one}"; {nearest(one, names)}')
        place = (
            names.index(one) + 1 if isinstance(one, str) else _place("features", one, len(names))
        )
        if place - 1 not in measures(watched.testbed):
            raise InputError(f'the feature "{names[place - 1]}" is no number, so cannot be an axis')
        places.append(place - 1)
    if places[0] == places[1]:
        raise InputError("features must be two different ones")
    return places


def _options(given: PlotOptions, watched: Cell | None, experiment: Experiment) -> Options:
    x_feature, y_feature = _features(watched, given.get("features"))
    values: dict[str, Any] = {key: one for key, one in given.items() if key in Options.params()}
    values["arm"] = _arm(watched, given.get("arm"))
    options = Options(**values, x_feature=x_feature, y_feature=y_feature)
    if options.across is not None and options.across not in (swept := quantities(experiment)):
        choices = f"choose from {', '.join(swept)}" if swept else "nothing is"
        raise InputError(f'across: "{options.across}" is not swept; {choices}')
    return options


def edits_among(given: PlotOptions) -> Edits:
    """Collect the options that only restyle a figure, such as its title, into an `Edits`."""
    values: dict[str, Any] = dict(given)
    return Edits(**{one.name: values[one.name] for one in fields(Edits) if one.name in values})


def figures_for(
    report: Report, plot: str, theme: Theme, **given: Unpack[PlotOptions]
) -> list[Figure]:
    """Return the figures of one plot, or of `ALL`, with the options of the Python API."""
    check_keys(given, PlotOptions.__annotations__)
    edits = edits_among(given)
    is_traced = shows_one_run(plot) or plot in (STAGE, ALL)
    watched = watched_cell(report, given.get("agent")) if is_traced else None
    if watched and lacks_context(plot, watched.problem):
        kind = watched.testbed.kind
        raise InputError(f'the plot "{plot}" needs a context, and the {kind} testbed has none')
    options = _options(given, watched, report.experiment)
    run, step = given.get("run", 1), given.get("step")
    subject = subject_of(
        report, watched, run, step, options, theme, PLOTS if plot == ALL else [plot]
    )
    return edits.applied(figures_of(subject, plot))
