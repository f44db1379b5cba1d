"""Works out all that a scene shows, as plain data that needs no window."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.base.declare import nearest
from workbench.base.declare.errors import quoted
from workbench.experiment import Cell, Experiment
from workbench.features.lessons.faults import LessonError, on_line
from workbench.features.lessons.lesson import FLYWHEEL, LOOP, PLAYED, Scene
from workbench.features.lessons.picture import picture_of
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.questions import Goal
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.sketch import curve_of
from workbench.features.plots.catalogue import PLOTS
from workbench.features.plots.finished import subject_of
from workbench.features.stage.diagrams.algorithm import AlgorithmDiagram
from workbench.features.stage.diagrams.diagram import Diagram, DiagramPicture
from workbench.features.stage.diagrams.flywheel import FlywheelDiagram
from workbench.features.stage.diagrams.loop import LoopDiagram
from workbench.features.stage.staged_run import StagedRun, cells_to_show
from workbench.features.stage.still import still
from workbench.figures.figure import Figure
from workbench.figures.marks import Mark
from workbench.figures.scale import Axis
from workbench.figures.theme import Theme, agent_colours
from workbench.results.report import Report


@dataclass(frozen=True)
class StageSetup:
    """The experiment, run and step with which a scene opens its stage, game or worksheet."""

    kind: str
    experiment: Experiment
    cells: Sequence[Cell]
    run: int  # from 0
    step: int  # the step to which Run plays
    diagram: Diagram | None  # what is drawn in place of the stage


@dataclass(frozen=True)
class SceneContent:
    """The numbers and figures of a scene, for one seed and one position of its sliders."""

    sliders: Mapping[str, float]  # the value of each slider
    numbers: Numbers
    right: Sequence[bool]  # whether each choice is right
    reached: Mapping[str, bool]  # whether each goal is reached, by its title
    figures: Sequence[Figure]
    before_run: Sequence[Figure]  # shown in place of the figures until the run
    stage: StageSetup | None
    picture: bytes  # a PNG

    @classmethod
    def of(cls, run: SceneRun, theme: Theme) -> Self:
        """Work out a scene's numbers and figures, simulating if that is needed."""
        scene = run.scene
        names = [name for name in scene.show if name not in PLAYED]
        figures = [_figure(run, name, theme) for name in names]
        if figures and scene.y_range:
            figures[0] = replace(figures[0], y=replace(figures[0].y, span=scene.y_range))
        if run.sliders == scene.starts:  # elsewhere, a slider may leave a curve with no points
            _check_curves(run, figures)
        before_run = [_figure(run, name, theme) for name in scene.before]
        return cls(
            run.sliders,
            run.numbers(scene.all_passages()),
            run.right_choices(),
            {one.title: one.test.holds(run) for one in scene.graded if isinstance(one, Goal)},
            figures,
            before_run or [_without_results(figure, scene.given) for figure in figures],
            _stage_setup(run) if len(names) < len(scene.show) else None,
            picture_of(scene),
        )


def stage_picture(stage: StageSetup) -> Figure:
    """Return a figure of the stage at the step that the scene plays to."""
    state = StagedRun(stage.experiment, stage.cells, stage.run).state_at(stage.step)
    figure = still(state)
    return (
        replace(figure, drawing=DiagramPicture(stage.diagram, state)) if stage.diagram else figure
    )


def _stage_setup(run: SceneRun) -> StageSetup:
    kind = run.scene.show[0]
    experiment = run.experiment
    cells = cells_to_show(experiment.cells, run.watched.cell)
    for arm, _ in run.scene.pulls:
        if arm > cells[0].problem.arms:
            raise LessonError(run.scene.lines["pulls"], f"pulls: there is no arm {arm}")
    diagram = _diagram(run.scene, cells)
    return StageSetup(kind, experiment, cells, run.watched_run, run.watched_step, diagram)


def _diagram(scene: Scene, cells: Sequence[Cell]) -> Diagram | None:
    if scene.diagram == FLYWHEEL:
        with on_line(scene.lines["diagram"]):
            return FlywheelDiagram.of(cells)
    if scene.diagram == LOOP:
        return LoopDiagram()
    return AlgorithmDiagram(scene.algorithm) if scene.algorithm else None


def _figure(run: SceneRun, name: str, theme: Theme) -> Figure:
    if name in run.scene.drawings:
        return run.scene.drawings[name].figure(run, theme, _agent_colours(run, theme))
    report = Report(run.experiment, run.outcomes)
    options = run.scene.view
    watched = run.watched.cell if PLOTS[name].is_of_one_run else None
    with on_line(run.scene.lines["show"]):
        subject = subject_of(
            report, watched, run.watched_run + 1, run.watched_step, options, theme, [name]
        )
        figure = PLOTS[name].figure(subject)
    if figure.empty:
        raise LessonError(run.scene.lines["show"], f"show: {name} has nothing to draw here")
    return figure


def _agent_colours(run: SceneRun, theme: Theme) -> dict[str, str]:
    if not run.scene.has_experiment:
        return {}
    colours = agent_colours([agent.colour for agent in run.experiment.agents])
    return dict(zip(run.experiment.names(), map(theme.legible, colours), strict=True))


def _check_curves(run: SceneRun, figures: Sequence[Figure]) -> None:
    """Raise `LessonError` if `given` or `sketch` names no curve, or would give the answer away."""
    scene = run.scene
    names = dict.fromkeys(mark.name for figure in figures for mark in figure.marks if mark.name)
    for name in scene.given:
        if name not in names:
            reason = f"given: no curve is named {quoted(name)}; {nearest(name, names)}"
            raise LessonError(scene.lines["given"], reason)
    if not scene.sketch:
        return
    if curve_of(figures[0], scene.sketch) is None:
        hint = nearest(scene.sketch, names)
        reason = f"sketch: the first plot has no curve named {quoted(scene.sketch)}; {hint}"
        raise LessonError(scene.lines["sketch"], reason)
    if scene.sketch in scene.given:
        raise LessonError(scene.lines["given"], "given: would show the curve to be sketched")
    if figures[0].y.span is None:
        reason = "sketch: needs range = [low, high], or the axis would give the answer away"
        raise LessonError(scene.lines["sketch"], reason)


def _without_results(figure: Figure, given: Sequence[str]) -> Figure:
    """Return a figure with only its axes and the given curves.

    A y axis that would fit itself to the hidden curves gets no ticks, since they would be a hint.
    """
    if figure.panels:  # one panel's axes stand for all
        first = figure.panels[0]
        figure = replace(first, title=figure.title, y=Axis(first.y.label))
    marks = [mark for mark in figure.marks if mark.name in given]
    y = figure.y
    if y.span is None and not any(len(mark.reach(None)[1]) for mark in marks):
        y = Axis(y.label, names={})
    x = _covering(figure.x, figure.marks)
    return Figure(figure.title, x, y, marks, is_square=figure.is_square)


def _covering(axis: Axis, marks: Sequence[Mark]) -> Axis:
    """Return an x axis that reaches as far as these marks, even when they are not drawn."""
    places = np.concatenate([axis.include, *(mark.reach(None)[0] for mark in marks)])
    places = places[np.isfinite(places)]
    if axis.span or not len(places):
        return axis
    return replace(axis, include=(float(places.min()), float(places.max())))
