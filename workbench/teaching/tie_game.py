"""Matching the odds against always guessing the likelier colour."""

from typing import ClassVar

import numpy as np

from workbench.agents.yardsticks import FixedMix
from workbench.analysis.theory import tie_game_reward
from workbench.declare import Slider
from workbench.experiment import Experiment
from workbench.plots.figure import Figure
from workbench.plots.marks import DIAMOND, SQUARE, Line, Points, Rules
from workbench.plots.scale import Axis
from workbench.plots.theme import Theme
from workbench.teaching.lab import Finding, Lab, dial, inks, means_and_margins, simulated
from workbench.testbeds.tie_game import TieGame


class TieGameLab(Lab):
    """The tie is magenta with probability P, and you guess magenta with probability Q. The
    reward is a straight line in Q, so the best Q is at one end, never at P.
    """

    title = "The tie game"
    plots: ClassVar = {"guessing": "Reward against Q", "cost": "What matching costs, for every P"}
    p: float = dial(0.7, "P(magenta)", "Chance that the tie is magenta.", Slider(0, 1))

    def work_out(self) -> Finding:
        p, guesses = self.p, np.linspace(0, 1, 11)
        agents = [FixedMix(probabilities=(q, 1 - q)) for q in guesses]
        outcomes = simulated(Experiment(testbed=TieGame(p=p), agents=agents, runs=50, steps=100))
        earned, margins = means_and_margins([one.score("reward") for one in outcomes])
        matching, best = np.array([p]), np.array([float(p >= 0.5)])
        matched, maximised = (tie_game_reward(q, p) for q in (matching, best))

        def draw(theme: Theme) -> dict[str, Figure]:
            blue, red, green, *_ = inks(theme)
            q, reward = np.linspace(0, 1, 101), Axis("Expected reward", (0, 1))
            guessing = [
                Line(name="QP + (1 − Q)(1 − P)", colour=theme.muted, x=q, y=tie_game_reward(q, p)),
                Points(name="simulated", colour=blue, x=guesses, y=earned, error=margins, size=6),
                Points(name="matching", colour=red, x=matching, y=matched, shape=SQUARE, size=11),
                Points(
                    name="maximising", colour=green, x=best, y=maximised, shape=DIAMOND, size=12
                ),
            ]
            cost = [
                Line(name="maximising", colour=green, x=q, y=np.maximum(q, 1 - q), shape=DIAMOND),
                Line(name="matching", colour=red, x=q, y=q**2 + (1 - q) ** 2, shape=SQUARE),
                Rules(name="your P", colour=theme.muted, x=[p]),
            ]
            across, upper = Axis("Q, the chance of guessing magenta", (-0.02, 1.02)), (0.45, 1)
            return {
                "guessing": Figure(
                    self.plots["guessing"], across, reward, guessing, footnote=f"P = {p}."
                ),
                "cost": Figure(
                    self.plots["cost"], Axis("P", (0, 1)), Axis(reward.label, upper), cost
                ),
            }

        words = (
            f"Maximising is right {maximised[0]:.1%} of the time, matching {matched[0]:.1%}. "
            f"Matching costs {100 * (maximised[0] - matched[0]):.1f} right guesses in 100."
        )
        return Finding(words + " At P = 0.5 every Q is as good." * (p == 0.5), draw)
