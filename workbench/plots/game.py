"""Figures of a game played by hand."""

import numpy as np

from workbench.analysis.game import YOU, Game
from workbench.experiment import Experiment
from workbench.plots.figure import Figure
from workbench.plots.inside import arm_axis
from workbench.plots.marks import CIRCLE, DIAMOND, SQUARE, Line, Mark, Points, Rules
from workbench.plots.readout import Readout
from workbench.plots.scale import Axis
from workbench.plots.theme import Theme, agent_colours, arm_colours
from workbench.testbeds.tie_game import COLOURS


def rewards(game: Game, theme: Theme, revealed: bool) -> Figure:
    names, seen = game.testbed.arm_names(), game.earned() if revealed else game.seen()
    pulled = np.array(game.pulls[: len(seen)], int)
    latest = Rules(colour=theme.lit, x=pulled[-1:] + 1.0, column=True)
    marks: list[Mark] = [] if revealed else [latest]
    for arm, colour in enumerate(arm_colours(names, range(len(names)), theme)):
        mine = seen[pulled == arm]
        scatter = (np.arange(len(mine)) * 0.618 + 0.5) % 1 - 0.5  # so that equal rewards show
        marks.append(Points(colour=colour, x=arm + 1 + 0.6 * scatter, y=mine))
    if revealed:
        x, truth = np.arange(1.0, len(names) + 1), game.truth[len(game.pulls) - 1]
        marks.append(
            Points(name="true mean", colour=theme.ink, x=x, y=truth, shape=DIAMOND, size=11)
        )
    caption = "The rewards that you got." + " The true means are hidden." * (not revealed)
    return Figure("", arm_axis(names), Axis("Reward"), marks, caption, readout=Readout())


def ties(game: Game, theme: Theme, revealed: bool) -> Figure:
    marks: list[Mark] = []
    for level, days in ((2, np.array(game.ties())), (1, np.array(game.pulls))):
        for arm, colour in enumerate(arm_colours(COLOURS, range(2), theme)):
            x = np.flatnonzero(days == arm).astype(float) + 1
            shape, size = (CIRCLE, SQUARE)[arm], min(14, 650 / len(game.rewards) + 2)
            marks.append(
                Points(
                    name=COLOURS[arm], colour=colour, x=x, y=0 * x + level, shape=shape, size=size
                )
            )
    rows = Axis(span=(0, 3), names={2: "The tie", 1: "Your guess"})
    return Figure("", Axis("Day", (0.5, len(game.rewards) + 0.5), whole=True), rows, marks)


def race(game: Game, experiment: Experiment, theme: Theme) -> Figure:
    x = np.arange(1.0, len(game.pulls) + 1)
    colours = map(theme.legible, agent_colours([agent.colour for agent in experiment.agents]))
    marks = [
        Line(name=name, colour=colour, x=x, y=regret[: len(x)], shape=shape)
        for shape, (colour, (name, regret)) in enumerate(
            zip(colours, game.rivals.items(), strict=True)
        )
    ]
    marks.append(Line(name=YOU, colour=theme.ink, x=x, y=game.regret(), width=2.8))
    return Figure("", Axis("Step", whole=True), Axis("Regret", include=(0,)), marks)
