"""What every lab is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from workbench.analysis.statistics import critical, mean_and_error
from workbench.declare import Slider, Spec, param
from workbench.engine.cohort import Outcome
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.experiment import Experiment
from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.theme import AGENT_COLOURS, Theme


@dataclass(frozen=True)
class Finding:
    words: str
    draw: Callable[[Theme], dict[str, Figure]]


class Lab(Spec):
    """A lab's parameters are its sliders, and its docstring is its introduction."""

    plots: ClassVar[dict[str, str]]  # titles by name

    def work_out(self) -> Finding:
        raise NotImplementedError


def dial(default: float, label: str, help: str, slider: Slider, whole: bool = False) -> Any:
    """A parameter that is held to its slider's range, which keeps a lab quick."""
    limits = {"low": slider.low, "high": slider.high}
    return param(default, help, label=label, slider=slider, whole=whole, sweepable=False, **limits)


def simulated(experiment: Experiment) -> list[Outcome]:
    return [one for one in study(experiment, experiment.cells, Threads()) if one]


def means_and_margins(samples: list[Floats]) -> tuple[Floats, Floats]:
    means, errors = np.array([mean_and_error(values) for values in samples]).T
    return means, errors * critical(len(samples[0]))


def inks(theme: Theme) -> list[str]:
    return [theme.legible(colour) for colour in AGENT_COLOURS]
