"""The Qt and the SVG canvas draw the same pictures, and the reports' text fits its room."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from tests.gui.driving import pixels
from workbench.features.abtest.pages.interval_chart import Entry, IntervalChart, Panel
from workbench.figures.canvas import SHORT_DASHES, Box, Font, Pen, Size
from workbench.figures.painting.canvas import QtCanvas
from workbench.figures.svg import SvgCanvas, SvgRuler
from workbench.figures.text import cut_end, cut_middle
from workbench.figures.theme import LIGHT

INK = "#000000"
SQUARE = np.array([10.0, 50, 50, 10]), np.array([10.0, 10, 50, 50])
HOLE = np.array([20.0, 40, 40, 20]), np.array([20.0, 20, 40, 40])
STEPS = np.array([10.0, 20, 30, 40, 50])


def enlarged(canvas):
    with canvas.moved(10, 10, 2):
        canvas.box(Box(0, 0, 10, 5), fill=INK)


# Each drawing, with the area that it covers in pixels.
SHAPES = {
    "line": (lambda c: c.line((10, 20), (50, 20), Pen(INK, 4)), 160),
    "dashes": (lambda c: c.line((6, 20), (54, 20), Pen(INK, 4, dashes=SHORT_DASHES)), 96),
    "lines": (
        lambda c: c.lines(10, np.array([20, np.nan, 40]), 50, [20, 30, 40], Pen(INK, 2)),
        160,
    ),
    "gap": (lambda c: c.curve(STEPS, np.array([9, 9, np.nan, 9, 9]), Pen(INK, 4)), 80),
    "faint": (lambda c: c.polygon(*SQUARE, INK, opacity=0.5), 800),
    "stamps": (lambda c: c.stamps(((0, 0), (10, 0), (0, 10)), [(5, 5), (30, 30)], INK), 100),
    "hole": (lambda c: c.region([SQUARE, HOLE], INK), 1200),
    "outline": (lambda c: c.box(Box(10, 10, 40, 20), edge=INK, width=2), 240),
    "boxes": (lambda c: c.boxes([Box(5, 5, 10, 10), Box(30, 5, 20, 10)], INK), 300),
    "tiles": (lambda c: c.tiles(STEPS, STEPS, Size(4, 5), [INK] * 5, smooth=False), 100),
    "oval": (lambda c: c.oval(Box(10, 10, 40, 20), INK), 200 * np.pi),
    "dots": (lambda c: c.dots(STEPS[::2], STEPS[::2], 8, INK), 192 * np.pi),
    "shading": (lambda c: c.shading(Box(10, 10, 40, 20), INK, np.full((2, 4), 0.25)), 200),
    "moved": (enlarged, 200),
}


def darkness(paint):
    picture = QImage(60, 60, QImage.Format.Format_RGB32)
    picture.fill("white")
    with QPainter(picture) as painter:
        paint(painter)
    return 1 - (pixels(picture) & 255) / 255


@pytest.mark.parametrize(("draw", "area"), SHAPES.values(), ids=SHAPES)
def test_both_back_ends_cover_the_same_pixels(qapp, draw, area):
    by_qt = darkness(lambda painter: draw(QtCanvas(painter, LIGHT)))
    canvas = SvgCanvas(LIGHT)
    draw(canvas)
    by_svg = darkness(QSvgRenderer(canvas.svg(Size(60, 60), "").encode()).render)
    assert by_qt.sum() == pytest.approx(area, rel=0.03)
    assert np.abs(by_qt - by_svg).sum() < 0.03 * area


def test_long_text_keeps_as_much_as_fits():
    assert cut_end("abcdefgh", 5, len) == "abcd…"
    assert cut_middle("abcdefgh", 6, len) == "abc…gh"
    assert cut_middle("abcdefgh", 8, len) == "abcdefgh"
    assert cut_middle("abcdefgh", 0, len) == "…"


@pytest.mark.parametrize("text", ["WWW MMM", "illicit", "−1,234.5%"])
def test_text_is_measured_without_qt_as_qt_measures_it(qapp, text):
    font = QFont("DejaVu Sans")
    if not font.exactMatch():
        pytest.skip("DejaVu Sans is not installed")
    font.setPixelSize(100)
    expected = QFontMetricsF(font).horizontalAdvance(text)
    assert SvgRuler().width(text, Font(100)) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("width", [720, 1100])
def test_no_text_of_an_interval_chart_is_cut_off_or_covers_another(qapp, width):
    boxes = []

    class Noting(QtCanvas):
        def text(self, x, y, text, colour, font, anchor=0.0):
            wide = self.ruler.width(text, font)
            boxes.append(Box(x - anchor * wide, y - font.pixels / 2, wide, font.pixels))

    means = [Entry.of("{:,.2f}".format, mean, mean - 9, mean + 9) for mean in (12_345, 12_400)]
    lifts = [Entry("the control"), Entry.of("{:+.1f}".format, 55, 42, 68)]
    chances = [Entry("under 0.1%", 0.0), Entry("over 99.9%", 1.0)]
    panels = [
        Panel("Mean", means),
        Panel(f'Lift over "{"W" * 40}", within periods', lifts, zero="no difference"),
        Panel("Chance it is best", chances, share=0.5, span=(0, 1)),
    ]
    chart = IntervalChart(["W" * 40, "M" * 15], ["1,000,000,000 visitors"] * 2, panels)
    picture = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        chart.draw(Noting(painter, LIGHT), Size(width, chart.height))
    assert [box for box in boxes if box.left < -0.01 or box.right > width + 0.01] == []
    assert [pair for pair in itertools.combinations(boxes, 2) if Box.overlaps(*pair)] == []


def test_both_reports_are_written_where_qt_cannot_be_imported(tmp_path):
    (tmp_path / "test.csv").write_text("variant,visitors,sales\nA,1000,40\nB,1000,70\n")
    script = (
        "import sys; sys.modules['PySide6'] = None; import workbench as wb\n"
        "wb.analyse('test.csv', arm='variant', reward='sales', trials='visitors').save('test')\n"
        "wb.plan(rates=[0.2, 0.4], per_day=30).save('plan')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert ">7.0%</text>" in (tmp_path / "test/report.html").read_text(encoding="utf-8")
    assert ">your aim, 80%</text>" in (tmp_path / "plan/plan.html").read_text(encoding="utf-8")
