"""The board on which a user plays tic-tac-toe, with the agent's estimates beside it."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.features.stage.drawing.worlds.board import (
    draw_mark,
    draw_squares,
    draw_win,
    square_box,
)
from workbench.features.stage.match import Match
from workbench.figures.canvas import Box, Canvas, Font
from workbench.figures.painting.canvas import QtCanvas
from workbench.testbeds.worlds import boards
from workbench.widgets.look import look

_MOVE_MS = 300
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -3, Qt.Key.Key_Down: 3}
_TAKING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_SMALL_BOARD, _BETWEEN = 0.55, 0.12  # shares of the large board's side


class BoardView(QWidget):
    """Draws a game of tic-tac-toe. A click, or the arrow keys and Enter, choose a square."""

    square_chosen = Signal(int)  # from 0

    def __init__(self) -> None:
        super().__init__()
        self.colour = "#000000"  # the agent's
        self._match: Match | None = None
        self._fresh: list[int] = []  # the squares whose marks are being drawn, in order
        self._aimed: int | None = None
        self._pen = QVariantAnimation(self)  # its value is how many of those marks are done
        self._pen.setStartValue(0.0)
        self._pen.valueChanged.connect(self.update)
        self.setAccessibleName("Board")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(280, 150)
        look().changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(760, 380)

    def show_match(self, match: Match | None) -> None:
        """Show a game, and draw its new marks one after the other."""
        old = self._match.board if self._match else boards.EMPTY
        self._match, self._fresh = match, []
        if match:
            fresh = (at for at in boards.free_squares(old) if match.board[at] != boards.FREE)
            self._fresh = sorted(fresh, key=lambda at: match.board[at] != match.person)
            marks = (f"{at + 1} {mark}" for at, mark in enumerate(match.board))
            words = ", ".join(marks).replace(boards.FREE, "free")
            self.setAccessibleDescription(f"You are {match.person}. The squares: {words}.")
        self._pen.stop()
        self._pen.setEndValue(float(len(self._fresh)))
        self._pen.setDuration(_MOVE_MS * len(self._fresh))
        self._pen.start()
        self.update()

    def _board(self) -> Box:
        wide = 1 + _BETWEEN + _SMALL_BOARD
        side = min(self.height() - 20, (self.width() - 32) / wide, 560)
        return Box((self.width() - wide * side) / 2, (self.height() - side) / 2, side, side)

    def middle_of(self, square: int) -> QPointF:
        """Return the middle of a square, in the widget's pixels."""
        box = square_box(self._board(), square)
        return QPointF(box.centre_x, box.centre_y)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = look().theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            if self._match:
                self._draw(QtCanvas(painter, theme), self._match)

    def _draw(self, canvas: Canvas, match: Match) -> None:
        theme, box = canvas.theme, self._board()
        colour = theme.legible(self.colour)
        inks = {mark: theme.ink if mark == match.person else colour for mark in "XO"}
        done = float(self._pen.currentValue() or 0)
        draw_squares(canvas, box, np.full(9, np.nan), match.board, colour)
        for square, mark in enumerate(match.board):
            place = square_box(box, square)
            if square in self._fresh:
                draw_mark(canvas, place, mark, inks[mark], min(done - self._fresh.index(square), 1))
            elif mark != boards.FREE:
                draw_mark(canvas, place, mark, inks[mark])
            elif not match.is_over:
                corner, font = place.grown(-0.15 * place.width), Font(round(place.width / 9) + 3)
                canvas.text(corner.left, corner.top, str(square + 1), theme.muted, font, anchor=0.5)
        if self._aimed is not None and not match.is_over:
            aim = square_box(box, self._aimed).grown(-box.width / 96)
            canvas.box(aim, box.width / 30, "", theme.accent, 2.5, 0.6)
        if match.winner and done >= len(self._fresh):
            draw_win(canvas, box, match.board, inks[match.winner])
        side = _SMALL_BOARD * box.width
        small = Box(box.right + _BETWEEN * box.width, box.centre_y - side / 2, side, side)
        _draw_estimates(canvas, small, match, inks, colour)

    def _square_at(self, point: QPointF) -> int | None:
        boxes = (square_box(self._board(), square) for square in range(9))
        return next((at for at, one in enumerate(boxes) if one.contains(*point.toTuple())), None)

    def _aim(self, square: int | None) -> None:
        self._aimed = square
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._aim(self._square_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._aim(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        square = self._square_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and square is not None:
            self.square_chosen.emit(square)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            move = _ARROWS[Qt.Key(event.key())]
            self._aim(4 if self._aimed is None else (self._aimed + move) % 9)
        elif event.key() in _TAKING and self._aimed is not None:
            self.square_chosen.emit(self._aimed)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.key() in (*_ARROWS, *_TAKING):
            event.accept()  # otherwise the window's Run and Step would get the keys
            return True
        return super().event(event)


def _draw_estimates(
    canvas: Canvas, box: Box, match: Match, inks: dict[str, str], colour: str
) -> None:
    """Draw the agent's estimate for each square at the time of its latest move."""
    board, theme = match.considered or boards.EMPTY, canvas.theme
    values = match.opponent.values(board) if match.considered else np.full(9, np.nan)
    draw_squares(canvas, box, values, board, colour)
    for square, mark in enumerate(board):
        if mark != boards.FREE:
            draw_mark(canvas, square_box(box, square), mark, theme.faded(inks[mark], 0.4))
    font = Font(max(round(box.width / 19), 11))
    for y, words in (
        (box.top - 14, "Its latest choice"),
        (box.bottom + 14, "1: a win; −1: a loss"),
    ):
        canvas.text(box.centre_x, y, words, theme.muted, font, anchor=0.5)
