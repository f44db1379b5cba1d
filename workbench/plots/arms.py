"""The picture of a testbed: each arm's rewards around its true mean."""

from collections.abc import Sequence

import numpy as np

from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.inside import arm_axis
from workbench.plots.marks import DIAMOND, Area, Mark, Points
from workbench.plots.readout import Phrase, Readout
from workbench.plots.scale import Axis, Span
from workbench.plots.theme import Theme, arm_colours
from workbench.testbeds import Testbed

_MOST_OUTLINES = 40


def _shapes(testbed: Testbed, arm: int, mean: float, colour: str) -> list[Mark]:
    rewards, weights, discrete = testbed.outline(arm, mean)
    if not discrete:
        half = 0.42 * weights / weights.max()
        x, y = arm + 1 + np.append(half, -half[::-1]), np.append(rewards, rewards[::-1])
        return [Area(colour=colour, x=x, y=y, opacity=0.5, edge=0)]
    thick = 0.03 * (np.ptp(rewards) or 1.0) * np.array([-1, -1, 1, 1])
    wide = 0.42 * np.array([-1, 1, 1, -1]) / (weights.max() if len(weights) > 2 else 1)
    return [
        Area(colour=colour, x=arm + 1 + weight * wide, y=reward + thick, opacity=0.6, edge=0)
        for reward, weight in zip(rewards, weights, strict=True)
    ]


def arms(
    testbed: Testbed,
    means: Sequence[float] | Floats,
    theme: Theme,
    caption: str = "",
    span: Span | None = None,
) -> Figure:
    names, values = testbed.arm_names(), np.asarray(means, float)
    marks: list[Mark] = []
    if len(names) <= _MOST_OUTLINES:
        for arm, colour in enumerate(arm_colours(names, range(len(names)), theme)):
            marks += _shapes(testbed, arm, float(values[arm]), colour)
    x = np.arange(1.0, len(names) + 1)
    marks.append(
        Points(name="mean", keyed=False, colour=theme.ink, x=x, y=values, shape=DIAMOND, size=6)
    )
    readout = Readout([Phrase("Arm {}: mean {}", (names, values))], x)
    return Figure("Arms", arm_axis(names, ""), Axis(span=span), marks, caption, readout=readout)
