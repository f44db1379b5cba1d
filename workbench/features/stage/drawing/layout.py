"""Where the rows and the arms go on a stage of a given size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.features.stage.state import RowStyle, Span, StageState, WorldKind
from workbench.figures.canvas import Font

MARGIN, HEADER, LABELS, LINE = 10.0, 24.0, 19.0, 18.0
TEXT, SMALL, TINY, TINY_BOLD = Font(12), Font(11), Font(10), Font(10, bold=True)
_AXIS = 32.0
STRIP = 46.0  # the height of a row that only counts the pulls
_WIDEST_COLUMN, _WIDEST_MACHINE = 300.0, 170.0
_TIE_SHARE = 0.5  # the fraction of the width that the tie game's pictures take
_WORLD_SHARES = {WorldKind.ROOMS: 0.66, WorldKind.BOARD: 0.55, WorldKind.CART: 0.66, None: 0.0}


@dataclass(frozen=True)
class RowLayout:
    """The positions of the parts of one row of the stage, in pixels.

    Each arm has a column with an upright centre line, its spine. The agent's beliefs are drawn left
    of the spine, and the arm's rewards right of it.
    """

    top: float
    bottom: float
    width: float  # of the whole stage
    left: float  # of the first column
    column: float  # the width of each
    count: int
    ceiling: float  # the top of the area in which the arms are drawn
    floor: float
    lines: int  # of text beneath the arms
    spine_share: float  # the fraction of a column that lies left of its spine
    crown: float = 0.0  # the height of a slot machine's sign and reel, above the ceiling
    foot: float = 0.0  # the height of its tray, below the arm's label

    @property
    def right(self) -> float:
        return self.left + self.count * self.column

    @cached_property
    def dot(self) -> float:
        """The radius of an estimate's dot. Other marks are sized in proportion."""
        largest = 9.0 if self.crown else 6.5
        return min(max(min(self.column / 13, (self.floor - self.ceiling) / 26), 3.2), largest)

    @cached_property
    def reach(self) -> float:
        """The width in pixels for drawing an arm's rewards, right of its column's centre line."""
        margin = 0.25 if self.crown else 0.14  # a machine has a wall and a lever there
        return self.column * (1 - self.spine_share) - max(self.column * margin, 5)

    def edge(self, place: int) -> float:
        """Return the x of the left edge of an arm's column."""
        return self.left + place * self.column

    def spine(self, place: Any) -> Any:
        """Return the x of the vertical line that divides an arm's estimates from its rewards."""
        return self.left + (place + self.spine_share) * self.column

    def y(self, values: Any, span: Span) -> Any:
        """Convert reward values to pixel y. Values outside `span` are clipped to its ends."""
        share = (values - span[0]) / (span[1] - span[0])
        share = np.minimum(np.maximum(share, 0.0), 1.0)
        return self.floor - share * (self.floor - self.ceiling)

    def place_at(self, x: float, y: float) -> int | None:
        """Return the index, among the arms on show, of the arm at a pixel, or None."""
        lowest = self.floor + LABELS + self.foot + 4
        if self.left <= x < self.right and self.top + HEADER <= y <= lowest:
            return int((x - self.left) / self.column)
        return None


def _heights(state: StageState, height: float) -> list[float]:
    strips = [row.style.is_strip for row in state.rows]
    small = min(STRIP, height / (len(strips) + 1))
    large = (height - small * sum(strips)) / max(len(strips) - sum(strips), 1)
    return [small if one else large for one in strips]


def lay_out(state: StageState, width: float, height: float) -> list[RowLayout]:
    """Return the layout of each row, from the top down."""
    room = width - 2 * MARGIN - _AXIS
    if state.tie_game:
        room *= 1 - _TIE_SHARE
    world = state.rows[0].world if state.rows else None
    beside = _WORLD_SHARES[world.kind if world else None] * room
    room -= beside
    count = len(state.arms)
    widest = _WIDEST_MACHINE if any(map(state.has_machines, state.rows)) else _WIDEST_COLUMN
    column = max(min(room / count, widest), 1.0)
    left = MARGIN + beside + _AXIS + (room - count * column) / 2
    two_sided = any(row.style in (RowStyle.POSTERIORS, RowStyle.CHANCES) for row in state.rows)
    share = 0.42 if two_sided or column > 100 else 0.3
    if state.note or state.context:
        height -= LINE - 4
    layouts = []
    top = 0.0
    for row, tall in zip(state.rows, _heights(state, height - 2), strict=True):
        lines = 2 if width < 720 and tall > 190 else 1
        if row.style.is_strip or (state.step and not any(row.lines)):
            lines = 0
        spine, crown, foot = share, 0.0, 0.0
        if state.has_machines(row):
            spine, crown, foot = 0.2, min(tall / 5, 84), min(tall / 12, 34)
        ceiling = top + HEADER + 6 + crown
        floor = max(top + tall - lines * LINE - LABELS - 10 - foot, ceiling + 8)
        places = top, top + tall, width, left, column, count, ceiling, floor
        layouts.append(RowLayout(*places, lines, spine, crown, foot))
        top += tall
    return layouts
