"""A scene's text on a projector, one page at a time."""

import functools
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.paging import (
    AIRY,
    AWKWARD,
    DENSE,
    FREE,
    WORST,
    TextPage,
    blocks_of,
    break_costs,
    is_formula,
    paged,
)
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers, Passage, Prose
from workbench.features.lessons.widgets.parts import PassageLabel, SliderRow
from workbench.features.lessons.widgets.presenting.hands import Hands, ShowOfHands
from workbench.widgets.widgets import column, holder

_WIDE = 30  # in a line of this many font sizes, choices stand side by side


class SlideText(QWidget):
    """The pages of a scene's text. None is taller than `room`.

    Attributes:
        before: the pages up to the run, which end with the question.
        after: the pages that follow the run.
    """

    slid = Signal(str, float)

    def __init__(self, scene: Scene, typography: Typography, room: int) -> None:
        super().__init__()
        self.before: list[TextPage] = []
        self.after: list[TextPage] = []
        self.hands: ShowOfHands | None = None
        self.sliders: dict[str, SliderRow] = {}
        self._scene, self._typography, self._room = scene, typography, room
        self._is_wide = typography.width > _WIDE * typography.pixels
        self._gap = round(0.7 * typography.pixels)
        self._blocks: list[QWidget] = []
        self._formulas: list[int] = []  # the places of the blocks that are formulas
        self._following: list[PassageLabel] = []  # the text whose numbers follow the sliders
        self._page = TextPage(())
        self.setFixedWidth(typography.width)

    def ask(self, numbers: Numbers, values: Mapping[str, float], hands: Hands) -> None:
        """Make the pages that come before the run. `values` are where the sliders stand."""
        scene = self._scene
        costs = self._add_prose(scene.opening, numbers, values)
        asked = scene.question if scene.waits else scene.reflection
        if asked and asked.pieces:
            self._add(self._question(asked, numbers))
            costs.append(AWKWARD)
        if scene.waits:
            self._following.clear()  # the question stays as it was asked
        if count := len(scene.choices):
            across = (3 if count % 3 == 0 else 2) if self._is_wide else 1
            self.hands = ShowOfHands(scene, numbers, hands, across, self._typography)
            self._add(self.hands)
            costs.append(WORST)
        self.before = self._paged(costs, DENSE) or [TextPage(())]
        if scene.question:
            self.before[-1] = self._with_formula(self.before[-1])

    def _with_formula(self, page: TextPage) -> TextPage:
        """Repeat the latest formula above a question, which may need it, if there is room."""
        if not self._formulas or self._formulas[-1] in page.blocks:
            return page
        longer = TextPage((self._formulas[-1], *page.blocks))
        return longer if self.height_of(longer) < self._room else page

    def reveal(self, numbers: Numbers, values: Mapping[str, float]) -> None:
        """Make the pages that come after the run."""
        costs = self._add_prose(self._scene.reveal, numbers, values)
        if self._scene.waits and self._scene.reflection:
            self._add(self._question(self._scene.reflection, numbers))
            costs.append(FREE)
        self.after = self._paged(costs, DENSE if self._is_wide else AIRY)

    def _add(self, block: QWidget) -> None:
        block.setParent(self)
        block.hide()
        self._blocks.append(block)

    def _add_prose(
        self, prose: Prose, numbers: Numbers, values: Mapping[str, float]
    ) -> list[float]:
        """Add a widget for each block of text, and return the penalty for a break before each."""
        blocks = blocks_of(prose)
        for block in blocks:
            if is_formula(block):
                self._formulas.append(len(self._blocks))
            if isinstance(block, Passage):
                self._following.append(PassageLabel(block, self._typography, numbers))
                self._add(self._following[-1])
            else:
                slider = self._scene.sliders[block.name]
                row = SliderRow(slider, values[block.name], self._typography)
                row.moved.connect(functools.partial(self.slid.emit, block.name))
                self.sliders[block.name] = row
                self._add(row)
        return break_costs(blocks)

    def _question(self, passage: Passage, numbers: Numbers) -> QWidget:
        """Make the block for a question to the class, which has a bar down its side."""
        theme, unit = self._typography.theme, self._typography.pixels
        self._following.append(PassageLabel(passage, self._typography, numbers))
        lines = column(self._following[-1])
        lines.setContentsMargins(round(0.7 * unit), 0, 0, unit // 6)
        made = holder(lines)
        made.setObjectName("question")
        made.setStyleSheet(f"#question {{ border-left: {unit // 5}px solid {theme.accent}; }}")
        return made

    def _paged(self, costs: Sequence[float], full: float) -> list[TextPage]:
        """Split the last `len(costs)` blocks into pages. `paged` explains the arguments."""
        first = len(self._blocks) - len(costs)
        heights = [self._height_of(block) for block in self._blocks[first:]]
        return [
            TextPage(tuple(first + at for at in page.blocks), page.offset)
            for page in paged(heights, costs, self._room, self._gap, full)
        ]

    def _height_of(self, block: QWidget) -> int:
        block.ensurePolished()
        height = block.heightForWidth(self._typography.width)
        return height if height >= 0 else block.sizeHint().height()

    def height_of(self, page: TextPage) -> int:
        """Return the height that a page takes."""
        heights = [self._height_of(self._blocks[at]) + self._gap for at in page.blocks]
        return min(max(sum(heights) - self._gap, 0), self._room)

    @property
    def last_shown(self) -> int | None:
        """The index of the last block on show, which is the same for any size of page."""
        return self._page.blocks[-1] if self._page.blocks else None

    def show_page(self, page: TextPage) -> None:
        self._page = page
        top, gap = -page.offset, self._gap
        if not (self._scene.show or self._scene.picture):  # spread it over the empty screen
            spare = self._room - self.height_of(page)
            extra = min(spare // (len(page.blocks) + 2), self._typography.pixels)
            gap += extra
            top += (spare - extra * (len(page.blocks) - 1)) // 3
        for at, block in enumerate(self._blocks):
            if at in page.blocks:
                block.setGeometry(0, top, self._typography.width, self._height_of(block))
                top += block.height() + gap
            elif block.isAncestorOf(self.window().focusWidget() or self):
                self.setFocus()  # or a hidden field would hand the focus to a button
            block.setVisible(at in page.blocks)

    def show_numbers(self, numbers: Numbers) -> None:
        """Update the live numbers, after the run or after a slider has moved."""
        for words in self._following:
            words.show_numbers(numbers)
        self.show_page(self._page)
