"""The area between a plot's axes, in which its marks are drawn."""

from dataclasses import dataclass, field

from workbench.figures.canvas import PLAIN, Box, Canvas
from workbench.figures.scale import Scale


@dataclass(frozen=True)
class Axes:
    """A canvas with the x and y scales that convert a figure's data values to pixels."""

    canvas: Canvas
    x: Scale
    y: Scale
    _labels: list[Box] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return Box(self.x.start, self.y.end, self.x.end - self.x.start, self.y.start - self.y.end)

    def label_if_clear(self, x: float, y: float, text: str, colour: str) -> None:
        """Write a centred label. If it would cover an earlier one, move it up or leave it out."""
        half = self.canvas.ruler.width(text) / 2
        x = min(max(x, self.x.start + half), self.x.end - half)
        for height in (y, y - PLAIN.pixels):
            box = Box(x - half - 1, height - 5, 2 * half + 2, 10)
            if not any(box.overlaps(other) for other in self._labels):
                self._labels.append(box)
                self.canvas.text(x, height, text, colour, anchor=0.5)
                return
