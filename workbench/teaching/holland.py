"""Holland's question: how many of N trials should go to the arm that looks worse?"""

from typing import ClassVar

import numpy as np

from workbench.agents.plans import ExploreThenCommit
from workbench.analysis.theory import holland_loss, holland_optimum
from workbench.declare import Slider
from workbench.experiment import Experiment
from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.marks import DIAMOND, SQUARE, Line, Mark, Points, Rules
from workbench.plots.scale import Axis
from workbench.plots.theme import Theme
from workbench.teaching.lab import Finding, Lab, dial, inks, means_and_margins, simulated
from workbench.testbeds.families import Gaussian


class HollandLab(Lab):
    """Two arms differ by 1, and their noise is b. Holland's n* minimises the loss if the n trials
    go to the arm that will finish behind. A real player cannot know that arm, gives n to each and
    then commits, and needs more.
    """

    title = "Holland's two arms"
    plots: ClassVar = {"loss": "Loss against n", "share": "Share of trials spent exploring"}
    horizon: int = dial(1000, "Trials N", "In all.", Slider(20, 10_000, log=True), whole=True)
    b: float = dial(1.0, "Noise ratio b", "Noise sd divided by the gap.", Slider(0.5, 5, log=True))
    arms: int = dial(10, "Arms k", "For the lower plot.", Slider(3, 100, log=True), whole=True)

    def _committed_losses(self, counts: Floats) -> tuple[Floats, Floats]:
        """A commitment is for good, so one step after it tells the loss of all that remain."""
        last = int(2 * counts[-1]) + 1
        experiment = Experiment(
            testbed=Gaussian(means=(1, 0), sd=self.b),
            agents=[ExploreThenCommit(pulls=int(n)) for n in counts],
            runs=min(20_000, 1_000_000 // last),
            steps=last,
            score_from=last,
        )
        wrong = [one.score("regret") for one in simulated(experiment)]
        pairs = zip(counts, wrong, strict=True)
        return means_and_margins([n + share * (self.horizon - 2 * n) for n, share in pairs])

    def work_out(self) -> Finding:
        horizon, b = self.horizon, self.b
        n = np.arange(1.0, horizon // 2 + 1)
        ideal, committed = (holland_loss(n, horizon, b, commits) for commits in (False, True))
        least = ideal.argmin(), committed.argmin()
        shown = slice(0, 3 * int(least[1]) + 6)
        counts = np.unique(np.linspace(1, n[shown][-1], 11).round())[1:]
        losses, margins = self._committed_losses(counts)
        optimum = float(holland_optimum(horizon, b))

        def draw(theme: Theme) -> dict[str, Figure]:
            blue, red, green, *_ = inks(theme)
            minima = np.array([ideal[least[0]], committed[least[1]]])
            marks: list[Mark] = [
                Line(name="Holland's loss", colour=blue, x=n[shown], y=ideal[shown]),
                Line(name="n each, then commit", colour=red, x=n[shown], y=committed[shown]),
                Points(
                    name="simulated", colour=red, x=counts, y=losses, error=margins, shape=SQUARE
                ),
                Points(
                    name="exact minima", colour=theme.ink, x=n[[*least]], y=minima, shape=DIAMOND
                ),
                *[Rules(name="n*", colour=green, x=[optimum], width=1.5)] * (optimum > 0),
            ]
            axes = Axis("Trials n of the worse arm", whole=True), Axis("Expected loss", log=True)
            loss = Figure(self.plots["loss"], *axes, marks, footnote=f"N = {horizon:,}, b = {b}.")
            return {"loss": loss, "share": self._shares(theme)}

        formula = (
            f"n* = {optimum:.1f}." if optimum > 0 else "N is too small for this noise: n* < 0."
        )
        words = (
            f"{formula} Holland's loss is least at n = {least[0] + 1}, where it is "
            f"{ideal.min():.1f}. Committing is best at n = {least[1] + 1}, and loses "
            f"{committed.min():.1f}."
        )
        return Finding(words, draw)

    def _shares(self, theme: Theme) -> Figure:
        horizons, marks = np.geomspace(10, 10**6, 200), list[Mark]()
        for arms, colour in zip((2, self.arms), inks(theme)[2:], strict=False):
            share = (arms - 1) * holland_optimum(horizons, self.b, arms) / horizons
            share[share <= 0] = np.nan
            marks.append(
                Line(name=f"{arms} arms", colour=colour, x=horizons, y=share, shape=len(marks))
            )
        marks.append(Rules(name="your N", colour=theme.muted, x=[self.horizon]))
        return Figure(
            self.plots["share"],
            Axis("Trials N", (10, 10**6), log=True, whole=True),
            Axis("(k − 1)·n* / N", log=True, percent=True),
            marks,
            "It falls like (ln N) / N. A curve starts where n* turns positive.",
            f"b = {self.b}.",
        )
