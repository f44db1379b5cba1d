"""The box of values that follows the pointer."""

from workbench.figures.canvas import Box, Canvas, Pen
from workbench.figures.drawing.chart import Chart
from workbench.figures.drawing.header import ROW
from workbench.figures.drawing.marks import draw_key
from workbench.figures.drawing.panels import SmallMultiples
from workbench.figures.text import told_apart

_KEY = 21  # pixels for a mark's legend symbol, before its line of text


def draw_reading(canvas: Canvas, layout: Chart | SmallMultiples, x: float, y: float) -> None:
    """Show the figure's values at (x, y) in a box beside that point."""
    chart, (across, down) = layout.under(x, y)
    if not chart.contains(across, down):
        return
    reading = chart.figure.reading(chart.x.value(across), chart.y.value(down))
    if not reading:
        return
    if chart.averaging:
        reading = [*reading, (None, f"The curves show {chart.averaging}.")]
    theme, size, width_of = canvas.theme, layout.size, canvas.ruler.width
    if chart.figure.x.whole and chart.figure.x.grid:
        top, bottom = (end + y - down for end in (chart.y.end, chart.y.start))
        canvas.line((x, top), (x, bottom), Pen(theme.muted))
    texts = told_apart([text for _, text in reading], size.width - _KEY - 20, width_of)
    lines = [
        (mark, text, _KEY if mark else 0) for (mark, _), text in zip(reading, texts, strict=True)
    ]
    width = max(indent + width_of(text) for _, text, indent in lines) + 14
    height = ROW * len(lines) + 8
    fits_right = x + 14 + width < size.width
    left = x + 12 if fits_right else max(x - 12 - width, 2)
    top = max(2, min(y + 14, size.height - height - 2))
    canvas.box(Box(left, top, width, height), 4, theme.panel, theme.border)
    for at, (mark, text, indent) in enumerate(lines):
        middle = top + 4 + ROW * (at + 0.5)
        if mark:
            draw_key(mark, canvas, left + 15, middle)
        canvas.text(left + 7 + indent, middle, text, theme.ink)
