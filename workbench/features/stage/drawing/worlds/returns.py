"""The returns of the latest episodes, as small bars."""

import numpy as np

from workbench.features.stage.state import WorldStep
from workbench.figures.canvas import Box, Canvas, Pen

_PITCH = 6.0


def draw_returns(canvas: Canvas, box: Box, world: WorldStep, colour: str) -> None:
    """Draw the latest episodes' returns as bars, scaled to fit the box."""
    theme = canvas.theme
    pitch = max(box.width / WorldStep.MOST_RETURNS, _PITCH)
    returns = world.returns[-max(int(box.width / pitch), 1) :]
    low, high = returns.min(initial=min(world.span[0], 0)), returns.max(initial=world.largest)
    unit = box.height / (high - low or 1.0)
    level = box.bottom + low * unit
    canvas.line((box.left, level), (box.right, level), Pen(theme.border))
    for chosen, ink in ((returns >= 0, colour), (returns < 0, theme.danger)):
        bars = [
            Box(box.left + at * pitch, level - max(one, 0) * unit, 0.7 * pitch, abs(one) * unit + 1)
            for at, one in zip(np.flatnonzero(chosen), returns[chosen].tolist(), strict=True)
        ]
        canvas.boxes(bars, theme.faded(ink, 0.4))
