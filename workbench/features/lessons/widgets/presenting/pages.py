"""A scene's text on a projector, one page at a time."""

import functools
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.paging import (
    AWKWARD,
    FREE,
    WORST,
    TextPage,
    blocks_of,
    break_costs,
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
        self._gap = round(0.7 * typography.pixels)
        self._blocks: list[QWidget] = []
        self._following: list[PassageLabel] = []  # the text whose numbers follow the sliders
        self._page = TextPage(range(0))
        self.setFixedWidth(typography.width)

    def ask(self, numbers: Numbers, values: Mapping[str, float], hands: Hands) -> None:
        """Make the pages that come before the run. `values` are where the sliders stand."""
        scene, typography = self._scene, self._typography
        blocks, costs = self._prose(scene.opening, numbers, values)
        if scene.waits:
            self._following.clear()  # the question stays as it was asked
        if scene.question and scene.question.pieces:
            blocks.append(self._question(scene.question, numbers))
            costs.append(AWKWARD)
        if count := len(scene.choices):
            is_wide = typography.width > _WIDE * typography.pixels
            across = (3 if count % 3 == 0 else 2) if is_wide else 1
            self.hands = ShowOfHands(scene, numbers, hands, across, typography)
            blocks.append(self.hands)
            costs.append(WORST)
        self.before = self._paged(blocks, costs) or [TextPage(range(0))]

    def reveal(self, numbers: Numbers, values: Mapping[str, float]) -> None:
        """Make the pages that come after the run."""
        blocks, costs = self._prose(self._scene.reveal, numbers, values)
        if self._scene.reflection:
            blocks.append(self._question(self._scene.reflection, numbers))
            costs.append(FREE)
        self.after = self._paged(blocks, costs)

    def _prose(
        self, prose: Prose, numbers: Numbers, values: Mapping[str, float]
    ) -> tuple[list[QWidget], list[float]]:
        blocks, made = blocks_of(prose), list[QWidget]()
        for block in blocks:
            if isinstance(block, Passage):
                self._following.append(PassageLabel(block, self._typography, numbers))
                made.append(self._following[-1])
            else:
                slider = self._scene.sliders[block.name]
                row = SliderRow(slider, values[block.name], self._typography)
                row.moved.connect(functools.partial(self.slid.emit, block.name))
                self.sliders[block.name] = row
                made.append(row)
        return made, break_costs(blocks)

    def _question(self, passage: Passage, numbers: Numbers) -> QWidget:
        """Make the block for a question to the class, which has a bar down its side."""
        theme, unit = self._typography.theme, self._typography.pixels
        lines = column(PassageLabel(passage, self._typography, numbers))
        lines.setContentsMargins(round(0.7 * unit), 0, 0, unit // 6)
        made = holder(lines)
        made.setObjectName("question")
        made.setStyleSheet(f"#question {{ border-left: {unit // 5}px solid {theme.accent}; }}")
        return made

    def _paged(self, blocks: Sequence[QWidget], costs: Sequence[float]) -> list[TextPage]:
        first = len(self._blocks)
        for block in blocks:
            block.setParent(self)
            block.hide()
        self._blocks += blocks
        pages = paged(list(map(self._height_of, blocks)), costs, self._room, self._gap)
        return [
            TextPage(range(first + page.blocks.start, first + page.blocks.stop), page.offset)
            for page in pages
        ]

    def _height_of(self, block: QWidget) -> int:
        block.ensurePolished()
        height = block.heightForWidth(self._typography.width)
        return height if height >= 0 else block.sizeHint().height()

    def height_of(self, page: TextPage) -> int:
        """Return the height that a page takes."""
        heights = [self._height_of(self._blocks[at]) + self._gap for at in page.blocks]
        return min(max(sum(heights) - self._gap, 0), self._room)

    def show_page(self, page: TextPage) -> None:
        self._page = page
        top = -page.offset
        for at, block in enumerate(self._blocks):
            if at in page.blocks:
                block.setGeometry(0, top, self._typography.width, self._height_of(block))
                top += block.height() + self._gap
            elif self.isAncestorOf(self.focusWidget() or self) and block.isVisible():
                self.setFocus()  # or a hidden field would hand the focus to a button
            block.setVisible(at in page.blocks)

    def show_numbers(self, numbers: Numbers) -> None:
        """Update the live numbers, after the run or after a slider has moved."""
        for words in self._following:
            words.show_numbers(numbers)
        self.show_page(self._page)
