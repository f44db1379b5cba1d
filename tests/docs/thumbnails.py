"""Simulates the experiments of the gallery, and keeps a few points of each one's curves."""

import json

import numpy as np

import workbench
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.gui.gallery.page import experiment_files
from workbench.gui.gallery.pictures import THUMBNAILS
from workbench.plots.catalogue import PLOTS
from workbench.plots.marks import Line, Points
from workbench.plots.scene import Scene
from workbench.plots.theme import agent_colours

POINTS, MOST_PULLS = 48, 10**8
CURVES = {
    "ten-armed": "optimal",
    "figure-2-2": "reward",
    "figure-2-3": "optimal",
    "figure-2-4": "reward",
    "figure-2-5": "optimal",
    "exercise-2-5": "optimal",
    "abrupt-change": "optimal",
    "change-detection": "optimal",
    "tie-game": "optimal",
    "fixed-budget": "optimal",
}


def over_steps(outcome, name):
    """Finer at the start, where the curves move most."""
    curve = outcome.curve(name)
    edges = np.unique(np.round(np.linspace(0, 1, POINTS + 1) ** 1.6 * len(curve)).astype(int))
    means = np.add.reduceat(curve, edges[:-1]) / np.diff(edges)
    return (edges[:-1] + edges[1:]) / 2, means


def curves_of(path):
    experiment = workbench.load(path)
    affordable = MOST_PULLS * experiment.runs // experiment.pulls
    experiment = experiment.replace(runs=max(16, min(experiment.runs, affordable)))
    outcomes = [one for one in study(experiment, experiment.cells, Threads()) if one]
    if experiment.swept:
        figure = PLOTS["study"].figure(Scene(experiment, outcomes, None, experiment, outcomes))
        figure = figure.panels[0] if figure.panels else figure
        marks = [one for one in figure.marks if isinstance(one, Line | Points) and len(one.x) > 1]
        if marks:
            return [(one.colour, np.log(one.x) if figure.x.log else one.x, one.y) for one in marks]
    if experiment.has_stop_rules:
        marks = PLOTS["decisions"].figure(Scene(experiment, outcomes)).keys()
        x = np.linspace(1, experiment.steps, POINTS)
        return [(one.colour, x, np.interp(x, one.x, one.y)) for one in marks]
    colours = agent_colours([agent.colour for agent in experiment.agents])
    name = CURVES.get(path.stem, "regret")
    first_of_each = {one.cell.agent_index: one for one in reversed(outcomes)}
    curves = [(colours[at], *over_steps(one, name)) for at, one in sorted(first_of_each.items())]
    if not all(np.isfinite(y).all() for _, _, y in curves):  # the data has no known truth
        return [(colours[at], *over_steps(one, "reward")) for at, one in first_of_each.items()]
    return curves


def in_thousandths(values, of_all):
    low, high = np.nanmin(of_all), np.nanmax(of_all)
    return np.round(1000 * (np.asarray(values) - low) / (high - low)).astype(int).tolist()


def remake():
    lines = []
    for path in experiment_files():
        curves = curves_of(path)
        every_x = np.concatenate([x for _, x, _ in curves])
        every_y = np.concatenate([y for _, _, y in curves])
        kept = [
            {"colour": colour, "x": in_thousandths(x, every_x), "y": in_thousandths(y, every_y)}
            for colour, x, y in curves
        ]
        lines.append(f'"{path.stem}": {json.dumps(kept, separators=(",", ":"))}')
    THUMBNAILS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
