"""Hoeffding's bound, beside how often the truth really escapes it."""

from typing import ClassVar

import numpy as np

from workbench.agents.yardsticks import RoundRobin
from workbench.analysis.theory import hoeffding_radius
from workbench.declare import Slider
from workbench.engine.simulation import Simulation
from workbench.experiment import Experiment
from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.marks import Line, Mark, Points, Rules
from workbench.plots.scale import Axis
from workbench.plots.theme import Theme
from workbench.teaching.lab import Finding, Lab, dial, inks, means_and_margins
from workbench.testbeds.families import Bernoulli

_RUNS, _MOST = 10_000, 300


class HoeffdingLab(Lab):
    """After N rewards between 0 and 1, the true mean lies above the sample mean plus
    U = √(−ln p / 2N) with a chance of at most p. The promise holds for any distribution, so for
    most it is cautious.
    """

    title = "Hoeffding's bound"
    plots: ClassVar = {
        "bound": "The bound against N",
        "by_count": "Escapes against N",
        "by_chance": "Escapes against p",
    }
    p: float = dial(0.05, "Chance p", "The promised limit.", Slider(0.001, 0.5, log=True))
    count: int = dial(10, "Rewards N", "Seen so far.", Slider(1, _MOST, log=True), whole=True)
    mean: float = dial(0.5, "True mean", "Of an arm that pays 0 or 1.", Slider(0.01, 0.99))

    def _sample_means(self) -> dict[int, Floats]:
        testbed = Bernoulli(means=(self.mean,))
        simulation = Simulation(
            Experiment(testbed=testbed, agents=[RoundRobin()], runs=_RUNS, steps=_MOST)
        )
        means = {}
        for count in sorted({self.count, *map(int, np.geomspace(1, _MOST, 20).round())}):
            while simulation.step < count:
                simulation.advance(count)
            means[count] = simulation.outcomes()[0].score("reward")
        return means

    def _escapes(self, means: Floats, count: int, p: float) -> Floats:
        return np.asarray(self.mean > means + hoeffding_radius(count, p), float)

    def work_out(self) -> Finding:
        samples, chances = self._sample_means(), np.geomspace(0.001, 0.5, 14)
        counts = np.array(list(samples), float)
        by_count = means_and_margins([self._escapes(m, n, self.p) for n, m in samples.items()])
        by_chance = means_and_margins(
            [self._escapes(samples[self.count], self.count, p) for p in chances]
        )

        def draw(theme: Theme) -> dict[str, Figure]:
            blue, red, green, *_ = inks(theme)
            n, p = np.arange(1.0, _MOST + 1), np.geomspace(0.001, 0.5, 100)
            yours = Rules(colour=theme.muted, x=[self.count])
            bounds: list[Mark] = [
                Line(
                    name=f"p = {level:g}",
                    colour=colour,
                    x=n,
                    y=hoeffding_radius(n, level),
                    width=width,
                )
                for level, colour, width in ((0.001, green, 1), (self.p, red, 2.2), (0.5, blue, 1))
            ]
            rewards = Axis("Rewards N", (0.9, 1.1 * _MOST), log=True, whole=True)
            escapes = Axis("Truth above the bound", include=(0,), percent=True)

            def beside(
                x: Floats, promised: Floats, at: Floats, seen: tuple[Floats, Floats]
            ) -> list[Mark]:
                return [
                    Line(name="promised at most", colour=red, x=x, y=promised, dashed=True),
                    Points(name="simulated", colour=blue, x=at, y=seen[0], error=seen[1], size=6),
                ]

            by_n = [*beside(n, 0 * n + self.p, counts, by_count), yours]
            by_p = [*beside(p, p, chances, by_chance), Rules(colour=theme.muted, x=[self.p])]
            note = f"{_RUNS:,} runs of an arm with mean {self.mean}."
            return {
                "bound": Figure(
                    self.plots["bound"], rewards, Axis("Bonus U", include=(0,)), [*bounds, yours]
                ),
                "by_count": Figure(self.plots["by_count"], rewards, escapes, by_n, footnote=note),
                "by_chance": Figure(
                    self.plots["by_chance"],
                    Axis("Chance p", log=True),
                    escapes,
                    by_p,
                    footnote=note,
                ),
            }

        seen = self._escapes(samples[self.count], self.count, self.p).mean()
        return Finding(
            f"U = {hoeffding_radius(self.count, self.p):.3f}. The truth escaped in {seen:.2%} of "
            f"{_RUNS:,} runs; the bound allows {self.p:.2%}.",
            draw,
        )
