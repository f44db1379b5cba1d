"""A box of pseudocode next to the stage, with the current line highlighted."""

from dataclasses import dataclass

from workbench.features.stage.diagrams.diagram import colour_of
from workbench.features.stage.drawing.pose import CHOOSE, REWARD, pose_of
from workbench.features.stage.drawing.stage import StageDrawing
from workbench.features.stage.state import StageState
from workbench.figures.canvas import Box, Canvas, Font, Size

ACTIVITIES = ("start", "choose", "explore", "exploit", "reward", "learn")
_FONT = Font(14)
_LEADING, _PADDING, _INDENT = 26, 12, 7  # the last is for each space at the start of a line
_BOX_SHARE = 0.43  # of the width, at most
_LEAST_STAGE = 420  # a narrower stage is drawn smaller


@dataclass(frozen=True)
class AlgorithmLine:
    """One line of pseudocode. `during` is the activity that highlights it, or None."""

    text: str
    during: str | None


def activities(state: StageState, progress: float) -> set[str]:
    """Return the `ACTIVITIES` of the first agent at `progress`, from 0 to 1, through a step."""
    row = state.rows[0]
    if row.place is None:
        return {"start"}
    phase = pose_of(state, row, progress).phase
    if phase == CHOOSE:
        return {"choose", "explore" if row.verdict == "explores" else "exploit"}
    return {"reward" if phase == REWARD else "learn"}


@dataclass(frozen=True)
class AlgorithmDiagram:
    """A diagram with pseudocode on the left, and the stage on the right."""

    lines: tuple[AlgorithmLine, ...]

    def spoken(self) -> str:
        return "The stage, and its algorithm: " + "; ".join(one.text.strip() for one in self.lines)

    def draw(self, canvas: Canvas, size: Size, state: StageState, progress: float) -> None:
        widest = max(
            _indent(line) + canvas.ruler.width(line.text.strip(), _FONT) for line in self.lines
        )
        box = Box(0, 0, widest + 2 * _PADDING, len(self.lines) * _LEADING + _PADDING)
        room = Size(_BOX_SHARE * size.width - _PADDING, size.height - _PADDING)
        scale = min(room.width / box.width, room.height / box.height, 1.3)
        with canvas.moved(_PADDING, (size.height - scale * box.height) / 2, scale):
            self._draw_box(canvas, box, state, progress)
        left = scale * box.width + 1.5 * _PADDING
        shrink = min((size.width - left) / _LEAST_STAGE, 1)
        with canvas.moved(left, 0, shrink):
            stage = StageDrawing(state, Size((size.width - left) / shrink, size.height / shrink))
            stage.draw(canvas, progress)

    def _draw_box(self, canvas: Canvas, box: Box, state: StageState, progress: float) -> None:
        theme = canvas.theme
        now = activities(state, progress)
        canvas.box(box, 8, theme.panel, theme.border)
        for at, line in enumerate(self.lines):
            strip = Box(1, _PADDING / 2 + at * _LEADING, box.width - 2, _LEADING)
            if line.during in now:
                canvas.box(strip, 0, theme.lit)
                canvas.box(strip._replace(width=4), 0, colour_of(state, state.rows[0], theme))
            left = _PADDING + _indent(line)
            canvas.text(left, strip.centre_y, line.text.strip(), theme.ink, _FONT)


def _indent(line: AlgorithmLine) -> float:
    return _INDENT * (len(line.text) - len(line.text.lstrip()))
