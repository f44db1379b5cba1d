"""The text above a plot: its title, its caption and its legend."""

from collections.abc import Hashable, Sequence

from workbench.figures.canvas import Canvas, Font, Ruler, Size
from workbench.figures.drawing.marks import draw_key
from workbench.figures.figure import Figure
from workbench.figures.marks import Mark
from workbench.figures.text import sentences, told_apart

MARGIN, ROW = 8, 15
_TITLE, _PANEL_TITLE = Font(13, bold=True), Font(bold=True)
_GAP = 10  # pixels between legend entries


def _look_of(mark: Mark) -> Hashable:
    """Return everything that affects how the mark's symbol is drawn in the legend."""
    parts = ("colour", "shape", "size", "width", "dashed", "joined")
    return type(mark).__name__, tuple(getattr(mark, part, None) for part in parts)


class ChartHeader:
    """Lays out the title, the caption and the legend above a plot.

    `keys` are the marks to list in the legend. `Chart` explains the other arguments.
    """

    def __init__(
        self,
        figure: Figure,
        keys: Sequence[Mark],
        size: Size,
        ruler: Ruler,
        *,
        alone: bool,
        panel: bool = False,
    ) -> None:
        self._room = size.width - 2 * MARGIN
        self._ruler = ruler
        self._title_font = _PANEL_TITLE if panel else _TITLE
        self.height = 3.0
        title = figure.title if alone or panel else ""
        self._titles = self._rows(ruler.wrapped(title, self._room, self._title_font, most=2), 17)
        words = figure.caption
        if alone and figure.footnote:
            words = sentences(words, figure.footnote)
        most_on_screen = 3 if size.height > 180 else 2
        most = 8 if alone else most_on_screen
        self._captions = self._rows(ruler.wrapped(words, self._room, most=most), ROW - 1)
        self._keys: list[tuple[float, float, Mark | None, str]] = []
        self._lay_out_keys(keys, max(1, int(size.height / ROW * (0.4 if alone else 0.3))))
        self.height += 7

    def _rows(self, lines: list[str], spacing: int) -> list[tuple[float, str]]:
        """Make the header taller by these lines of text, and return each as (middle y, text)."""
        rows = []
        for line in lines:
            above, below = self._ruler.overhang(line, _TITLE)
            rows.append((self.height + above + spacing / 2, line))
            self.height += above + spacing + below
        return rows

    def _lay_out_keys(self, keys: Sequence[Mark], rows: int) -> None:
        if not keys:
            return
        more = _GAP + self._ruler.width(f"+{len(keys)} more")
        longest = self._room - 20 - (more if len(keys) > rows else 0)
        texts = told_apart([mark.name for mark in keys], longest, self._ruler.width)
        x, row = 0.0, 0
        for at, (mark, text) in enumerate(zip(keys, texts, strict=True)):
            width = mark.key_width + 4 + self._ruler.width(text)
            is_last_row = row == rows - 1
            kept = more if is_last_row and at < len(keys) - 1 else 0
            if x and x + width > self._room - kept:
                if is_last_row:
                    self._add_key(x, row, None, f"+{len(keys) - at} more")
                    break
                x, row = 0.0, row + 1
            self._add_key(x, row, mark, text)
            x += width + _GAP
        self.height += ROW * (row + 1) + 1

    def _add_key(self, x: float, row: int, mark: Mark | None, text: str) -> None:
        self._keys.append((MARGIN + x, self.height + 1 + ROW * (row + 0.5), mark, text))

    @property
    def frame_key(self) -> Hashable:
        keys = tuple((x, y, text, mark and _look_of(mark)) for x, y, mark, text in self._keys)
        return tuple(self._titles), keys

    def draw_frame(self, canvas: Canvas) -> None:
        """Draw the title and the legend."""
        for y, line in self._titles:
            canvas.text(MARGIN, y, line, canvas.theme.ink, self._title_font)
        for x, y, mark, text in self._keys:
            if mark:
                draw_key(mark, canvas, x + mark.key_width / 2, y)
                canvas.text(x + mark.key_width + 4, y, text, canvas.theme.ink)
            else:
                canvas.text(x, y, text, canvas.theme.muted)

    def draw_caption(self, canvas: Canvas) -> None:
        """Draw the caption. It may name the step, so it changes more often than the rest."""
        for y, line in self._captions:
            canvas.text(MARGIN, y, line, canvas.theme.muted)
