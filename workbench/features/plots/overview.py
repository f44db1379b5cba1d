"""A heat map of agents against testbeds, with a stronger colour for a better score."""

import math

from workbench.experiment import Experiment
from workbench.experiment.scores import SCORES
from workbench.features.plots.study_scores import readout_of, score_label, score_of
from workbench.figures.figure import Figure
from workbench.figures.marks import HeatTile, Mark
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.results.statistics import by_testbed


def grid_axis(label: str, names: list[str]) -> Axis:
    """Return an axis with one evenly spaced place for each name."""
    named = {float(at): name for at, name in enumerate(names)}
    return Axis(label, (-0.5, len(names) - 0.5), names=named, grid=False)


def overview(subject: Subject, swept: Experiment) -> Figure:
    """Return the figure of the chosen score, with a tile for each agent on each testbed."""
    score = SCORES[subject.options.score]
    numbers = Axis(percent=score.is_share)
    testbeds = swept.testbed_names()
    shown = [at for at, agent in enumerate(swept.agents) if not agent.hidden]
    marks: list[Mark] = []
    placed = []
    for rivals in by_testbed(subject.study):
        means = {one: score_of(one, score.name).mean for one in rivals if not one.cell.agent.hidden}
        means = {one: mean for one, mean in means.items() if not math.isnan(mean)}
        lowest, highest = min(means.values(), default=0), max(means.values(), default=0)
        best = highest if score.best_is_high else lowest
        for outcome, mean in means.items():
            behind = abs(mean - best) / (highest - lowest) if highest > lowest else 0.5
            colour = subject.theme.faded(subject.theme.accent, 0.15 + 0.8 * behind)
            x = shown.index(outcome.cell.agent_index)
            y = len(testbeds) - 1 - outcome.cell.listed_at
            marks.append(
                HeatTile(colour=colour, x=x, y=y, text=numbers.text(mean), target=outcome.cell)
            )
            placed.append((x, y, outcome))
    names = swept.names()
    return Figure(
        "",
        grid_axis("", [names[at] for at in shown]),
        grid_axis("", testbeds[::-1]),
        marks,
        f"{score_label(score.name)}, from each row's worst (faint) to its best (strong).",
        readout=readout_of(placed, score.name),
    )
