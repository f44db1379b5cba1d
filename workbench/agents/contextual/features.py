"""Features that replace the context, so that a linear agent can learn curved borders."""

import math

import numpy as np

from workbench.base.declare import Kinds, Slider, Spec, param
from workbench.data.model.context import MOST_FEATURES
from workbench.kernels.lanes import Bits, Row, State
from workbench.kernels.layout import Floats
from workbench.kernels.maths import sin_turns
from workbench.kernels.streams import fork, normal, uniform
from workbench.testbeds.weighing import weigh


class Basis(Spec):
    """The base of the sets of features that can replace the context."""


class FourierBasis(Basis):
    """Random waves, drawn for each run (Rahimi and Recht, 2007)."""

    kind = "fourier"
    title = "Fourier"
    rule_text = "√(2/size)·cos(ω·x + b), with ω ~ N(0, I/scale²) and b uniform"
    size: int = param(
        30,
        "How many waves replace the context, or an arm's features.",
        whole=True,
        low=1,
        high=MOST_FEATURES,
        slider=Slider(2, 200, log=True),
    )
    scale: float = param(
        0.5,
        "The distance over which a mean may change. The smaller, the finer the borders.",
        low=1e-6,
        slider=Slider(0.05, 5, log=True),
    )


BASES: Kinds[Basis] = Kinds(Basis, "basis", FourierBasis)

# `s.waves` has a row for each wave: b, and then ω, both in turns.


def draw_waves(s: State, luck: Bits) -> None:
    """Draw the random frequencies and phases of the Fourier features into `s.waves`."""
    for k in range(len(s.waves)):
        wave = s.waves[k]
        own_luck = fork(luck, k)
        wave[0] = uniform(fork(own_luck, 0))
        for j in range(1, len(wave)):
            wave[j] = normal(fork(own_luck, j)) * (1 / (2 * math.pi * s.wave_scale))


def fill_with_waves(into: Row, s: State, x: Row) -> None:
    """Fill `into` with the values of the random Fourier features at the point `x`."""
    weigh(into, s.waves, x)
    height = math.sqrt(2 / len(into))
    for k in range(len(into)):
        into[k] = height * sin_turns(into[k] + 0.25)


def waves_at(waves: Floats, contexts: Floats) -> Floats:
    """Return the Fourier features as [context, wave]. This is `fill_with_waves` for arrays."""
    turns = waves[:, 0] + contexts @ waves[:, 1:].T
    return np.asarray(math.sqrt(2 / len(waves)) * np.cos(2 * math.pi * turns))
