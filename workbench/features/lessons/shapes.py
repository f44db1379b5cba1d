"""Measures the direction, bend and turning point of a curve, by which sketches are judged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.features.lessons.sketch import COLUMNS, Sketch, curve_of, x_span
from workbench.figures.figure import Figure
from workbench.figures.scale import Scale
from workbench.kernels.layout import Floats

# All but BEND are shares of the plot's height or width.
WOBBLE = 0.05  # a smaller rise or fall is a shaking hand, or noise
_UNSURE = 1.3  # a real curve has no clear shape if this factor on WOBBLE changes the shape
NEAR = 0.15  # how far a turn may be from the real one
BEND = 0.15  # how much the bend of a sketch may differ from the real one
CLOSE = 0.1  # how far a sketch may be above or below the real curve, on average
_NAMES = {(): "flat", (1,): "rises", (-1,): "falls", (1, -1): "a peak", (-1, 1): "a valley"}


@dataclass(frozen=True)
class Outline:
    """A curve in the coordinates of its plot, scaled to run from 0 to 1 in both directions."""

    across: Floats
    up: Floats

    @classmethod
    def of_curve(cls, figure: Figure, name: str) -> Self | None:
        """Return the outline of a figure's curve, averaged over each column of a sketch."""
        curve = curve_of(figure, name)
        outline = cls._of(figure, *curve) if curve else None
        if outline is None:
            return None
        _, column = np.unique(np.round(outline.across * COLUMNS), return_inverse=True)
        counts = np.bincount(column)
        return cls(*(np.bincount(column, one) / counts for one in (outline.across, outline.up)))

    @classmethod
    def of_sketch(cls, figure: Figure, sketch: Sketch) -> Self | None:
        """Return the outline of a sketch on a figure."""
        return cls._of(figure, *np.array(sorted(map(tuple, sketch)), float).reshape(-1, 2).T)

    @classmethod
    def _of(cls, figure: Figure, x: Floats, y: Floats) -> Self | None:
        if figure.y.span is None:
            return None
        across = Scale(*x_span(figure), figure.x.log, 0, 1)(x)
        up = Scale(*figure.y.span, figure.y.log, 0, 1)(y)
        is_seen = (np.abs(across - 0.5) <= 0.5 + 1 / COLUMNS) & np.isfinite(up)
        return cls(across[is_seen], np.clip(up[is_seen], 0, 1)) if is_seen.sum() > 1 else None

    def directions(self, wobble: float = WOBBLE) -> tuple[int, ...]:
        """Return 1 for each rise and −1 for each fall that is larger than `wobble`, in order."""
        found: list[int] = []
        low = high = self.up[0]
        for height in self.up.tolist():
            low, high = min(low, height), max(high, height)
            for way, moved in ((1, height - low), (-1, high - height)):
                if moved > wobble and found[-1:] != [way]:
                    found.append(way)
                    low = high = height
                    break
        return tuple(found)

    @property
    def name(self) -> str:
        """The curve's shape in a word or two, such as "rises" or "a valley"."""
        return _NAMES.get(self.directions(), "several turns")

    @property
    def is_clear(self) -> bool:
        """Whether the curve turns at most once, even with a slightly different `WOBBLE`."""
        shape = self.directions(WOBBLE / _UNSURE)
        return shape in _NAMES and shape == self.directions(WOBBLE * _UNSURE)

    def turn(self) -> float:
        """Return the x of the curve's peak or valley, from 0 to 1. The curve must have one."""
        heights = self.directions()[0] * self.up
        return float(np.median(self.across[heights >= heights.max() - 1e-9]))

    def bend(self) -> float:
        """Return the mean height above the line between its ends, as a share of the rise or fall.

        That is 0 for a straight line, and nearly 0.5 for one that rises at once and then stays.
        """
        chord = np.interp(self.across, self.across[[0, -1]], self.up[[0, -1]])
        bulge = np.trapezoid(self.up - chord, self.across) / np.ptp(self.across)
        return float(bulge / np.ptp(self.up))

    def gap_to(self, other: "Outline") -> float:
        """Return the mean vertical distance between this outline and another."""
        return float(np.mean(np.abs(np.interp(self.across, other.across, other.up) - self.up)))
