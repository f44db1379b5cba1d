"""Simulates the experiments of the gallery, and keeps a few points of each one's curves."""

import json

import numpy as np

import workbench
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.engine.tracer import Tracer
from workbench.features.gallery.pictures import THUMBNAILS
from workbench.features.gallery.widgets.page import experiment_files
from workbench.features.plots.catalogue import PLOTS
from workbench.features.policy_map.figures.curve import curve_table
from workbench.figures.map_marks import Borders, Region
from workbench.figures.marks import Line, Points
from workbench.figures.subject import Subject
from workbench.figures.theme import LIGHT, agent_colours, wash
from workbench.results.watch import Watch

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
    "exercise-2-10": "optimal",
    "new-adverts": "optimal",
    "corridor": "optimal",
    "tic-tac-toe": "optimal",
}
MAPS = {"linear-contest": (20, 100, 1000), "wheel": (30, 200, 2000), "ring": (15, 100, 1000)}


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
        figure = PLOTS["study"].figure(Subject(experiment, outcomes, None, experiment, outcomes))
        figure = figure.panels[0] if figure.panels else figure
        marks = [one for one in figure.marks if isinstance(one, Line | Points) and len(one.x) > 1]
        if marks:
            return [(one.colour, np.log(one.x) if figure.x.log else one.x, one.y) for one in marks]
    if experiment.has_stop_rules:
        marks = PLOTS["decisions"].figure(Subject(experiment, outcomes)).keys()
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


def simplified(points, tolerance=0.006):
    """Ramer, Douglas and Peucker's method."""
    start, way = points[0], points[-1] - points[0]
    shares = np.clip((points - start) @ way / (way @ way or 1), 0, 1)
    away = np.hypot(*(points - start - shares[:, None] * way).T)
    furthest = away.argmax()
    if away[furthest] < tolerance:
        return points[[0, -1]]
    return np.concatenate([simplified(points[: furthest + 1])[:-1], simplified(points[furthest:])])


def maps_of(path):
    """The first agent's policy map at three steps, side by side."""
    experiment = workbench.load(path)
    cell, kept = experiment.cells[0], []
    tracer = Tracer(experiment, cell, 0)
    arms = {wash(arm, LIGHT): arm for arm in range(cell.problem.arms)}
    for place, step in enumerate(MAPS[path.stem]):
        figure = PLOTS["map"].figure(Subject(experiment, watch=Watch.of(tracer, cell, step)))
        low, high = np.transpose([figure.x.span, figure.y.span])
        for mark in figure.marks:
            if isinstance(mark, Region) and mark.rings:
                entry, paths = {"arm": arms.get(mark.colour)}, mark.rings
            elif isinstance(mark, Borders) and mark.name:
                entry, paths = {"border": True}, mark.paths
            else:
                continue
            squares = (
                simplified(np.clip((one - low) / (high - low), -0.02, 1.02)) for one in paths
            )
            placed = ((one * (0.315, 1) + (0.3425 * place, 0)) * 1000 for one in squares)
            kept.append(entry | {"paths": [np.round(one).astype(int).tolist() for one in placed]})
    return kept


def belief_of(path, step):
    """The first agent's band along a curve, with its estimate and the truth."""
    experiment = workbench.load(path)
    cell = experiment.cells[0]
    (drawn,) = curve_table(Watch.of(Tracer(experiment, cell, 0), cell, step))
    x, ends = drawn["x"], np.append(drawn["low"], drawn["high"][::-1])

    def points(x, y):
        return np.transpose([in_thousandths(x, x), in_thousandths(y, ends)]).tolist()

    colour, estimates = agent_colours([None])[0], in_thousandths(drawn["estimate"], ends)
    return [
        {"arm": 0, "paths": [points(np.append(x, x[::-1]), ends)]},
        {"border": True, "paths": [points(x, drawn["truth"])]},
        {"colour": colour, "x": in_thousandths(x, x), "y": estimates},
    ]


def entry_of(path):
    if path.stem == "pricing":
        return belief_of(path, step=6)
    if path.stem in MAPS:
        return maps_of(path)
    curves = curves_of(path)
    every_x = np.concatenate([x for _, x, _ in curves])
    every_y = np.concatenate([y for _, _, y in curves])
    return [
        {"colour": colour, "x": in_thousandths(x, every_x), "y": in_thousandths(y, every_y)}
        for colour, x, y in curves
    ]


def remake():
    lines = []
    for path in experiment_files():
        kept = entry_of(path)
        lines.append(f'"{path.stem}": {json.dumps(kept, separators=(",", ":"))}')
    THUMBNAILS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
