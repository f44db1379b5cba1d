"""Pictures of finished results, for the command line and for Python."""

import warnings
from dataclasses import replace
from pathlib import Path

from workbench.agents import Agent
from workbench.analysis.folder import PICTURES
from workbench.analysis.repeatable import caution
from workbench.analysis.report import Report
from workbench.analysis.stage.director import Director, cast
from workbench.declare import InputError, nearest
from workbench.experiment import Cell, Experiment
from workbench.plots.catalogue import PLOTS, WATCHED
from workbench.plots.figure import Figure
from workbench.plots.painting.picture import Page as Page
from workbench.plots.painting.picture import encoded, save_figures
from workbench.plots.scene import Scene
from workbench.plots.stage.still import STAGE, is_film, still

ALL = "all"


def most_telling(agents: list[Agent]) -> int:
    """The agent to watch by default: the first that has intervals of its own."""
    own = [type(agent).intervals is not Agent.intervals and not agent.hidden for agent in agents]
    return own.index(True) if any(own) else 0


def figures_of(scene: Scene, plot: str) -> list[Figure]:
    if plot == STAGE:
        if scene.shot is None:
            raise InputError("the stage shows one run; click a point of the study to watch it")
        return [still(scene.shot)]
    if plot != ALL and plot not in PLOTS:
        raise InputError(f'unknown plot "{plot}"; {nearest(plot, [*PLOTS, STAGE, ALL])}')
    figures = [one.figure_for_file(scene) for name, one in PLOTS.items() if plot in (name, ALL)]
    if drawn := [figure for figure in figures if not figure.empty]:
        return drawn
    raise InputError(f"there is nothing to draw yet. {figures[0].empty}".replace("\n", " "))


def _watched(report: Report, agent: str | None) -> Cell:
    cells = [outcome.cell for outcome in report.outcomes]
    if agent is None:
        return cells[most_telling([cell.agent for cell in cells])]
    if named := [cell for cell in cells if agent in (cell.name, cell.label)]:
        return named[0]
    raise InputError(f'no agent is named "{agent}"; {nearest(agent, [c.label for c in cells])}')


def _director(report: Report, watched: Cell, run: int) -> Director:
    """For the watched agent and up to two others. `run` counts from 1."""
    outcomes = {outcome.cell: outcome for outcome in report.outcomes}
    director = Director(report.experiment, cast(list(outcomes), watched), run - 1)
    for cell, tracer in zip(director.cells, director.tracers, strict=True):
        if text := caution(report.experiment, outcomes[cell], tracer):
            warnings.warn(text, stacklevel=2)
    return director


def _check_run(experiment: Experiment, run: int) -> None:
    if not 1 <= run <= experiment.runs:
        raise InputError(f"there is no run {run}: the runs go from 1 to {experiment.runs:,}")


def _scene(report: Report, page: Page, watched: Cell | None, run: int) -> Scene:
    experiment = report.experiment
    _check_run(experiment, run)
    swept = experiment if experiment.swept else None
    scene = Scene(experiment, report.outcomes, None, swept, report.outcomes, theme=page.theme)
    if watched is None:
        return scene
    director = _director(report, watched, run)
    watches = director.watches(report.step, redraw=True)
    return replace(scene, watch=watches[0], watches=watches, shot=director.shot_of(watches))


def scene_pictures(scene: Scene, page: Page, toml: str) -> dict[str, bytes]:
    """The PNG files of a results folder, each carrying the experiment's text."""
    figures = {name: PLOTS[name].figure(scene) for name in PICTURES}
    return {
        name: encoded([one], "png", page, toml) for name, one in figures.items() if not one.empty
    }


def standard_pictures(report: Report, run: int, toml: str) -> dict[str, bytes]:
    page = Page()
    return scene_pictures(_scene(report, page, _watched(report, None), run), page, toml)


def save_plot(
    report: Report, plot: str, path: Path, page: Page, agent: str | None, run: int
) -> None:
    watched = _watched(report, agent) if plot in (*WATCHED, STAGE, ALL) else None
    if is_film(plot, path) and watched:
        from workbench.plots.stage.film import save_film

        _check_run(report.experiment, run)
        save_film(_director(report, watched, run).film(), path, page)
        return
    figures = figures_of(_scene(report, page, watched, run), plot)
    save_figures(figures, path, page, report.as_run)
