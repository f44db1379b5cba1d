"""The labels that name curves at their right ends."""

import math
from collections.abc import Sequence

from workbench.figures.canvas import Pen, Size
from workbench.figures.drawing.axes import Axes
from workbench.figures.drawing.marks import draw_shape
from workbench.figures.labelling import Curve, end_of, named_curves, rows_with_shapes, spread_out
from workbench.figures.marks import Line, Mark
from workbench.figures.text import Width, told_apart, without_shared_start, wrapped

_LINE, _BETWEEN = 11.5, 1.5  # the height of a line of a name, and the gap between two names
_INDENT = 9  # from the end of a curve to its name
_SHAPE = 9  # the room for a curve's marker before its name
_FARTHEST = 18  # pixels that a thin line's name may be moved from its line
_WIDEST_SHORT_LABEL = 72
_SHARES = (0.17, 0.24, 0.31, 0.42)  # the margins to try, as fractions of the figure's width


class EndLabels:
    """Lays out the names at the right ends of curves, in a margin of `width` pixels.

    `where` is the figure's `labels` option. With "auto", curves are named only if all names fit.
    With `is_brief`, the start that all names share is dropped: "UCB, c = 1" becomes "c = 1".
    """

    def __init__(
        self, marks: Sequence[Mark], where: str, size: Size, width_of: Width, is_brief: bool
    ) -> None:
        self.named: list[Curve] = []  # these curves need no entry in the legend
        self._lines: dict[Curve, list[str]] = {}
        curves = named_curves(marks) if where in ("auto", "curves") else []
        if where == "curves" or len(curves) * (_LINE + _BETWEEN) <= size.height:
            names = {curve: curve.name for curve in curves}
            agents = [curve for curve in names if curve.shape is not None]
            if is_brief and len(agents) > 2:
                brief = without_shared_start([curve.name for curve in agents])
                pairs = zip(agents, brief, strict=True)
                # An unchanged name is kept as the same object, which may be a `WithMaths`.
                names |= {curve: name for curve, name in pairs if name != curve.name}
            self._name(names, size, width_of, where == "curves")
        short = [mark for mark in marks if isinstance(mark, Line) and mark.end_label]
        if where != "none":
            texts = told_apart([line.end_label for line in short], _WIDEST_SHORT_LABEL, width_of)
            self._lines |= {line: [text] for line, text in zip(short, texts, strict=True)}
        widths = [width_of(text) for lines in self._lines.values() for text in lines]
        self._shaped = rows_with_shapes(marks)
        self._indent = _INDENT + (_SHAPE if self._shaped else 0)
        self.width = math.ceil(max(widths)) + self._indent if widths else 0

    def _name(self, names: dict[Curve, str], size: Size, width_of: Width, insist: bool) -> None:
        # Find the narrowest margin that holds the names, since it takes width from the plot.
        shares = _SHARES if insist else _SHARES[:-1]
        for share in shares:
            room = share * size.width
            lines = {curve: wrapped(name, room, width_of) for curve, name in names.items()}
            height = sum(_LINE * len(texts) + _BETWEEN for texts in lines.values())
            fits = all(
                len(texts) <= 2 and max(map(width_of, texts)) <= room for texts in lines.values()
            )
            if fits and height <= size.height - 62:
                self.named, self._lines = list(names), lines
                return
        if insist:
            texts = told_apart(list(names.values()), room, width_of)
            self.named = list(names)
            self._lines = {curve: [text] for curve, text in zip(names, texts, strict=True)}

    def _is_minor(self, curve: Curve) -> bool:
        """Tell whether a curve is a thin, plain line whose name may be left out."""
        return isinstance(curve, Line) and not curve.keyed and not curve.dashed and curve.width <= 1

    def _placed(self, axes: Axes) -> list[tuple[float, tuple[float, float, Curve]]]:
        """Return `(label's y, (end's y, end's x, curve))` for each label to draw, in pixels."""
        top, bottom = axes.y.end, axes.y.start
        ends = []
        for curve in self._lines:
            end = end_of(curve, axes.x.high)
            if end and end[0] >= axes.x.low:
                y = axes.y.pixel(end[1])
                ends.append((y if math.isfinite(y) else bottom, axes.x.pixel(end[0]), curve))
        ends.sort(key=lambda end: end[0])
        while True:
            heights = [_LINE * len(self._lines[curve]) + _BETWEEN for _, _, curve in ends]
            ideal = [min(max(y, top), bottom) for y, _, _ in ends]
            middles = spread_out(ideal, heights, top - 7, bottom + 4)
            # In a bundle of thin lines, a name that has moved far from its line is left out.
            strays = [
                (abs(middle - y), at)
                for at, (middle, y) in enumerate(zip(middles, ideal, strict=True))
                if abs(middle - y) > _FARTHEST and self._is_minor(ends[at][2])
            ]
            if not strays:
                return list(zip(middles, ends, strict=True))
            del ends[max(strays)[1]]

    def draw(self, axes: Axes) -> None:
        canvas, top, bottom = axes.canvas, axes.y.end, axes.y.start
        for middle, (y, x, curve) in self._placed(axes):
            lines, colour = self._lines[curve], canvas.theme.lettering(curve.colour)
            if y < top - 4:
                canvas.text(x + 3, middle, "↑", colour, anchor=0.5)
            elif abs(middle - y) > 5 and y <= bottom:
                canvas.line((x + 3, y), (x + _INDENT - 1.5, middle), Pen(curve.colour, 0.7))
            if isinstance(curve, Line) and curve in self._shaped:
                draw_shape(curve, canvas, x + _INDENT + 3, middle)
            for at, text in enumerate(lines):
                canvas.text(
                    x + self._indent, middle + _LINE * (at - (len(lines) - 1) / 2), text, colour
                )
