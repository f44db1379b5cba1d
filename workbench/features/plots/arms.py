"""The picture of a testbed: each arm's rewards around its true mean."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.features.plots.inside import at_context
from workbench.figures.figure import Figure
from workbench.figures.marks import DIAMOND, Area, Mark, Points
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis, Span
from workbench.figures.subject import NO_TRUTH, Subject
from workbench.figures.text import sentences
from workbench.figures.theme import Theme, arm_colours, hue
from workbench.figures.watched import arm_axis
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch
from workbench.testbeds import Testbed
from workbench.testbeds.tie_game import COLOURS as TIE_COLOURS

_MOST_OUTLINES = 40


def _shapes(testbed: Testbed, arm: int, mean: float, colour: str) -> list[Mark]:
    rewards, weights, discrete = testbed.outline(arm, mean)
    if not discrete:
        half = 0.42 * weights / weights.max()
        x, y = arm + 1 + np.append(half, -half[::-1]), np.append(rewards, rewards[::-1])
        return [Area(colour=colour, x=x, y=y, opacity=0.4, edge=0)]
    thick = 0.03 * (np.ptp(rewards) or 1.0) * np.array([-1, -1, 1, 1])
    wide = 0.42 * np.array([-1, 1, 1, -1]) / (weights.max() if len(weights) > 2 else 1)
    return [
        Area(colour=colour, x=arm + 1 + weight * wide, y=reward + thick, opacity=0.6, edge=0)
        for reward, weight in zip(rewards, weights, strict=True)
    ]


def watched_arms(subject: Subject, watch: Watch) -> Figure:
    """Return a figure of each arm's reward distribution at the watched run's current step."""
    testbed, truth = watch.cell.testbed, watch.record.truth
    if not np.isfinite(truth).any():
        return Figure(empty=NO_TRUTH.format("The truth"))
    when = f", step {watch.step:,}" if testbed.motion() or at_context(watch) else ""
    caption = sentences(f"Run {watch.run + 1:,}{when}.", at_context(watch), "◆\u00a0true mean.")
    figure = arms(testbed, truth, subject.theme, caption)
    x = arm_axis(testbed.arm_names())
    return replace(figure, title=subject.titled("The arms"), x=x, y=Axis("Reward"))


def arms(
    testbed: Testbed,
    means: Sequence[float] | Floats,
    theme: Theme,
    caption: str = "",
    span: Span | None = None,
    *,
    is_lively: bool = False,
) -> Figure:
    """Return a figure of each arm's reward distribution around these `means`.

    `span` fixes the range of the reward axis. With `is_lively`, each arm has its own colour.
    """
    names, values = testbed.arm_names(), np.asarray(means, float)
    marks: list[Mark] = []
    if len(names) <= _MOST_OUTLINES and testbed.has_outlines() and np.isfinite(values).all():
        colours = [hue(arm) if is_lively else theme.quiet for arm in range(len(names))]
        if names == TIE_COLOURS:
            colours = arm_colours(names, range(len(names)), theme)
        for arm, colour in enumerate(colours):
            marks += _shapes(testbed, arm, float(values[arm]), colour)
    x = np.arange(1.0, len(names) + 1)
    marks.append(
        Points(name="mean", keyed=False, colour=theme.ink, x=x, y=values, shape=DIAMOND, size=6)
    )
    readout = Readout([Phrase("Arm {}: mean {}", (names, values))], x)
    return Figure("Arms", arm_axis(names, ""), Axis(span=span), marks, caption, readout=readout)
