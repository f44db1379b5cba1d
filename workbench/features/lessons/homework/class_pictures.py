"""What the class thought: a picture of the votes or the sketches for each prediction.

The pictures hold no names, so that they can be projected.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.numerals import formatted
from workbench.features.lessons.answers import StudentAnswer
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.shapes import Outline
from workbench.features.lessons.sketch import COLUMNS, is_enough, x_span
from workbench.features.lessons.verdicts import chosen, right_colour
from workbench.features.lessons.wording import filled
from workbench.figures.canvas import PLAIN, Box, Canvas, Font, Pen, Size
from workbench.figures.drawing.panels import draw_figure
from workbench.figures.figure import Figure
from workbench.figures.marks import Line, Mark
from workbench.figures.scale import Scale
from workbench.figures.theme import LIGHT
from workbench.kernels.layout import Floats

_MARGIN = 18
_TITLE, _QUESTION = Font(19, bold=True), Font(13)
_RIGHT = right_colour(LIGHT)
_FEWEST_FOR_MEDIAN = 3


@dataclass(frozen=True)
class _Vote:
    """One choice, with how many students picked it."""

    words: str
    count: int
    is_right: bool


@dataclass(frozen=True)
class _Slide:
    """A scene's title and its question, above the votes or a figure."""

    title: str
    question: str
    turnout: str
    body: Sequence[_Vote] | Figure

    def draw(self, canvas: Canvas, size: Size) -> None:
        theme, ruler = canvas.theme, canvas.ruler
        room = size.width - 2 * _MARGIN
        counted = ruler.width(self.turnout, _QUESTION)
        title = ruler.cut_end(self.title, room - counted - _MARGIN, _TITLE)
        canvas.text(_MARGIN, 22, title, theme.ink, _TITLE)
        canvas.text(size.width - _MARGIN, 24, self.turnout, theme.muted, _QUESTION, anchor=1)
        top = 40
        for line in ruler.wrapped(self.question, room, _QUESTION, most=3):
            canvas.text(_MARGIN, top + 8, line, theme.ink, _QUESTION)
            top += 17
        if isinstance(self.body, Figure):
            with canvas.moved(_MARGIN, top):
                draw_figure(self.body, canvas, Size(room, size.height - top), flush=True)
        else:
            _draw_votes(self.body, canvas, Box(_MARGIN, top + 12, room, size.height - top - 20))


def _draw_votes(votes: Sequence[_Vote], canvas: Canvas, box: Box) -> None:
    theme = canvas.theme
    pitch = min(box.height / len(votes), 100)
    longest = max(canvas.ruler.width(vote.words) for vote in votes) / PLAIN.pixels
    fitting = box.width / (longest + 10)  # with room for the tick and the count
    font = Font(round(min(0.4 * pitch, max(fitting, 9), 16)))
    bold = font._replace(bold=True)
    everyone = max(sum(vote.count for vote in votes), 1)
    for at, vote in enumerate(votes):
        top = box.top + at * pitch
        colour, middle = _RIGHT if vote.is_right else theme.quiet, top + 0.7 * font.pixels
        tally = f"{vote.count:,}  ({formatted(vote.count / everyone, '.0%')})"
        canvas.text(box.right, middle, tally, theme.ink, bold, anchor=1)
        left = box.left + 1.5 * font.pixels
        room = box.right - left - canvas.ruler.width(tally, bold) - _MARGIN
        canvas.text(left, middle, canvas.ruler.cut_end(vote.words, room, font), theme.ink, font)
        track = Box(left, top + 1.55 * font.pixels, box.right - left, 0.3 * pitch)
        canvas.box(track, 3, fill=theme.grid)
        if vote.count:
            canvas.box(track._replace(width=track.width * vote.count / everyone), 3, fill=colour)
        if vote.is_right:  # a tick, for those who cannot tell the colours apart
            x, y = font.pixels * np.array([[0.05, 0.38, 1.0], [0.0, 0.35, -0.4]])
            canvas.curve(box.left + x, middle + y, Pen(_RIGHT, 2.2, cap="round"))


def class_picture(scene: Scene, content: SceneContent, answers: Sequence[StudentAnswer]) -> Figure:
    """Draw the class's votes or sketches for a scene. `content` is from the lesson's own seed."""
    assert scene.question is not None
    body: Sequence[_Vote] | Figure
    if scene.sketch:
        sketches = [answer.sketch for answer in answers if is_enough(answer.sketch)]
        body, count = _under_sketches(scene, content.figures[0], sketches), len(sketches)
    else:
        picked = [chosen(scene, answer) for answer in answers]
        body = [
            _Vote(choice.words.written(content.numbers), picked.count(choice), is_right)
            for choice, is_right in zip(scene.choices, content.right, strict=True)
        ]
        count = sum(vote.count for vote in body)
    turnout = filled(scene.wording.took_part, number=count, count=len(answers))
    slide = _Slide(scene.title, scene.question.written(content.numbers), turnout, body)
    return Figure(scene.title, drawing=slide)


def _under_sketches(
    scene: Scene, figure: Figure, sketches: Sequence[Sequence[Sequence[float]]]
) -> Figure:
    """Return a figure of all sketches and their median, with the real curve drawn on top."""
    assert figure.y.span is not None
    across = Scale(*x_span(figure), figure.x.log, 0, 1)
    up = Scale(*figure.y.span, figure.y.log, 0, 1)
    places = np.linspace(0, 1, COLUMNS + 1)
    outlines = filter(None, (Outline.of_sketch(figure, sketch) for sketch in sketches))
    rows = [np.interp(places, one.across, one.up, np.nan, np.nan) for one in outlines]
    heights = np.array(rows).reshape(-1, len(places))
    # Sorted by shape, their order tells nothing of who drew them.
    heights = heights[np.argsort(np.nansum(heights, axis=1))]
    faint = LIGHT.faded(LIGHT.muted, 0.35 if len(heights) < 20 else 0.68)

    def line(name: str, shares: Floats, colour: str, width: float) -> Line:
        x, y = across.value(places), up.value(shares)
        return Line(name=name, colour=colour, x=x, y=y, width=width, cumulative=True)

    marks: list[Mark] = [line("", row, faint, 0.7) for row in heights]
    is_drawn = np.isfinite(heights).sum(axis=0) >= max(len(heights) / 2, _FEWEST_FOR_MEDIAN)
    if is_drawn.any():
        middle = np.full(len(places), np.nan)
        middle[is_drawn] = np.nanmedian(heights[:, is_drawn], axis=0)
        marks.append(replace(line(scene.wording.median, middle, LIGHT.ink, 2), dashed=True))
    for mark in figure.marks:
        if mark.name == scene.sketch and isinstance(mark, Line):
            marks.append(replace(mark, width=3.2))
        elif mark.name in (scene.sketch, *scene.given):
            marks.append(mark)
    x = replace(figure.x, span=x_span(figure))
    return Figure("", x, figure.y, marks, tells_averaging=False)
