"""The plot that compares a person's regret in a game with that of the agents."""

import numpy as np

from workbench.features.stage.game import YOU, Game
from workbench.figures.figure import Figure
from workbench.figures.marks import Line
from workbench.figures.scale import Axis
from workbench.figures.theme import Theme, agent_colours


def colours_by_player(game: Game, theme: Theme) -> dict[str, str]:
    """Return the colour of each agent and of the person, by name."""
    own = agent_colours([agent.colour for agent in game.experiment.agents])
    rivals = {name: theme.legible(own[one.agent_index]) for name, one in game.rivals.items()}
    return rivals | {YOU: theme.ink}


def race(game: Game, theme: Theme) -> Figure:
    """Return the figure of every player's regret so far."""
    x = np.arange(1.0, len(game.pulls) + 1)
    colours = colours_by_player(game, theme)
    marks = [
        Line(name=name, colour=colours[name], x=x, y=rival.regret[: len(x)], shape=shape)
        for shape, (name, rival) in enumerate(game.rivals.items())
    ]
    marks.append(Line(name=YOU, colour=theme.ink, x=x, y=game.regret(), width=2.8))
    return Figure("", Axis("Step", whole=True), Axis("Regret", include=(0,)), marks)
