"""Where the rows and the arms go in a stage of some size. It needs no Qt."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.features.stage.shot import Shot, Span, Style
from workbench.figures.canvas import Font

MARGIN, HEADER, LABELS, LINE = 10.0, 24.0, 19.0, 18.0
TEXT, SMALL, TINY, TINY_BOLD = Font(12), Font(11), Font(10), Font(10, bold=True)
_AXIS = 32.0
_VEILED = 72.0  # the height of a rival's row during a game
_WIDEST_COLUMN = 300.0
_TIE_SHARE = 0.5  # of the width, which the arms leave to the ties


@dataclass(frozen=True)
class RowLayout:
    top: float
    bottom: float
    width: float  # of the whole stage
    left: float  # of the first column
    column: float  # the width of each
    count: int
    ceiling: float  # of the area in which the arms stand
    floor: float
    lines: int  # of text beneath the arms
    spine_share: float  # of a column, left of its spine

    @property
    def right(self) -> float:
        return self.left + self.count * self.column

    @cached_property
    def dot(self) -> float:
        """The radius of an estimate's dot, to which other marks are sized."""
        return min(max(min(self.column / 13, (self.floor - self.ceiling) / 26), 3.2), 6.5)

    @cached_property
    def reach(self) -> float:
        """How far the rewards pile up to the right of a spine."""
        return self.column * (1 - self.spine_share) - max(self.column * 0.14, 5)

    def edge(self, place: int) -> float:
        return self.left + place * self.column

    def spine(self, place: Any) -> Any:
        """Where an arm's estimate moves. The agent is to its left, the arm to its right."""
        return self.left + (place + self.spine_share) * self.column

    def y(self, values: Any, span: Span) -> Any:
        """Values outside the span stop at its ends."""
        share = (values - span[0]) / (span[1] - span[0])
        share = np.minimum(np.maximum(share, 0.0), 1.0)
        return self.floor - share * (self.floor - self.ceiling)

    def place_at(self, x: float, y: float) -> int | None:
        if self.left <= x < self.right and self.top + HEADER <= y <= self.floor + LABELS + 4:
            return int((x - self.left) / self.column)
        return None


def _heights(shot: Shot, height: float) -> list[float]:
    veiled = [row.style is Style.VEILED for row in shot.rows]
    small = min(_VEILED, height / (len(veiled) + 1))
    large = (height - small * sum(veiled)) / max(len(veiled) - sum(veiled), 1)
    return [small if one else large for one in veiled]


def lay_out(shot: Shot, width: float, height: float) -> list[RowLayout]:
    room = width - 2 * MARGIN - _AXIS
    if shot.tie_game:
        room *= 1 - _TIE_SHARE
    count = len(shot.arms)
    column = max(min(room / count, _WIDEST_COLUMN), 1.0)
    left = MARGIN + _AXIS + (room - count * column) / 2
    two_sided = any(row.style in (Style.POSTERIORS, Style.CHANCES) for row in shot.rows)
    share = 0.42 if two_sided or column > 100 else 0.3
    if shot.note or shot.context:
        height -= LINE - 4
    layouts = []
    top = 0.0
    for row, tall in zip(shot.rows, _heights(shot, height - 2), strict=True):
        lines = 2 if width < 720 and tall > 190 else 1
        if row.style is Style.VEILED or (shot.step and not any(row.lines)):
            lines = 0
        ceiling = top + HEADER + 6
        floor = max(top + tall - lines * LINE - LABELS - 10, ceiling + 8)
        layouts.append(
            RowLayout(top, top + tall, width, left, column, count, ceiling, floor, lines, share)
        )
        top += tall
    return layouts
