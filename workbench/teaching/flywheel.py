"""An estimate as a flywheel: a noisy input, smoothed by the step size."""

from typing import ClassVar

import numpy as np

from workbench.agents.action_values import Greedy
from workbench.agents.schedules import STEP_SIZES, Schedule, encoded, scheduled
from workbench.analysis.theory import flywheel
from workbench.declare import Slider, param
from workbench.engine.tracer import Tracer
from workbench.experiment import Experiment
from workbench.numerals import numeral
from workbench.plots.figure import Figure
from workbench.plots.marks import Line, Points
from workbench.plots.scale import Axis
from workbench.plots.theme import Theme
from workbench.teaching.lab import Finding, Lab, dial, inks
from workbench.testbeds.families import Gaussian

_RUNS, _TERMS = 150, 100_000


class FlywheelLab(Lab):
    """Q ← Q + α·(R − Q) is a flywheel driven by a jerky torque with mean 1. A small α is a heavy
    wheel: steady, but slow to get up to speed. The ▾ beside the step size offers schedules.
    """

    title = "The flywheel"
    plots: ClassVar = {
        "output": "Input and output",
        "variance": "Variance of the output",
        "sums": "The two convergence sums",
    }
    step_size: float | str | Schedule = param(
        0.1,
        "How far Q moves towards each input.",
        label="Step size α",
        words=("average",),
        kinds=STEP_SIZES,
        above=0,
        high=1,
        slider=Slider(0.005, 1, log=True),
        sweepable=False,
    )
    initial: float = dial(0.0, "Initial Q", "Where the output starts.", Slider(-5, 5))
    sd: float = dial(1.0, "Noise sd", "Of the input.", Slider(0, 4))
    steps: int = dial(150, "Updates", "How many inputs.", Slider(10, 1000, log=True), whole=True)

    def check(self) -> None:
        self._agent()

    def _agent(self) -> Greedy:
        return Greedy(initial=self.initial, step_size=self.step_size)

    def work_out(self) -> Finding:
        testbed = Gaussian(means=(1.0,), sd=self.sd)
        experiment = Experiment(
            testbed=testbed, agents=[self._agent()], runs=_RUNS, steps=self.steps
        )
        tracers = (Tracer(experiment, experiment.cells[0], run) for run in range(_RUNS))
        runs = [next(tracer.records(self.steps)) for tracer in tracers]
        outputs = np.array([run.learned.q[:, 0] for run in runs])
        terms = np.arange(1.0, _TERMS + 1)
        with np.errstate(all="ignore"):
            sizes = np.broadcast_to(scheduled(encoded(self.step_size), terms), terms.shape)
        n = terms[: self.steps]
        mean, variance = flywheel(sizes[: self.steps], self.initial, 1.0, self.sd)

        def draw(theme: Theme) -> dict[str, Figure]:
            blue, red, green, *_ = inks(theme)
            updates = Axis("Update", (1, self.steps), whole=True)
            output = [
                Points(
                    name="input R",
                    colour=theme.faded(theme.muted, 0.4),
                    x=n,
                    y=runs[0].reward,
                    size=5,
                ),
                Line(
                    name="predicted ± sd",
                    colour=red,
                    x=n,
                    y=mean,
                    error=np.sqrt(variance),
                    dashed=True,
                ),
                Line(name="output Q", colour=blue, x=n, y=outputs[0], width=2),
            ]
            spread = [
                Line(name=f"{_RUNS} runs", colour=blue, x=n, y=outputs.var(axis=0, ddof=1)),
                Line(name="predicted", colour=red, x=n, y=variance, dashed=True),
            ]
            sums = [
                Line(name="Σα: should grow", colour=green, x=terms, y=sizes.cumsum(), shape=0),
                Line(
                    name="Σα²: should level off",
                    colour=red,
                    x=terms,
                    y=(sizes**2).cumsum(),
                    shape=1,
                ),
            ]
            long = Axis("Update", (1, _TERMS), log=True, whole=True)
            return {
                "output": Figure(self.plots["output"], updates, Axis("Value"), output),
                "variance": Figure(
                    self.plots["variance"], updates, Axis("Variance", include=(0,)), spread
                ),
                "sums": Figure(self.plots["sums"], long, Axis("Sum", log=True), sums),
            }

        kept = np.prod(1 - sizes[: self.steps])
        return Finding(
            f"After {self.steps:,} updates the output has mean {numeral(mean[-1])} and variance "
            f"{numeral(variance[-1])}. The initial Q still has a weight of {kept:.2g}.",
            draw,
        )
