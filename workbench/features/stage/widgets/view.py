"""The widget that shows the stage."""

import dataclasses
import math
import time

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from workbench.base.numerals import numeral
from workbench.features.stage.drawing.motion import LEISURELY, Motion
from workbench.features.stage.drawing.stage import StageDrawing
from workbench.features.stage.spoken import in_words
from workbench.features.stage.state import RowStyle, StageState
from workbench.figures.canvas import Size
from workbench.figures.painting.canvas import QtCanvas
from workbench.widgets.look import look
from workbench.widgets.widgets import tip

_FRAME_MS = 15  # a little under a screen's refresh, so that none is missed
_FLAT_OUT_FRAME_MS = 40  # fewer frames at top speed leave more processor time for the engine
_LONGEST_FRAME = 0.1  # seconds; after a stall the phases go on from where they were
_ROOMY = Size(1000, 620)  # a larger stage is magnified
_ROW_HEIGHT = 170  # pixels that a row needs to be easy to read
_SIDEWAYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_PULLING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class StageView(QWidget):
    """The widget that animates the stage. While `pullable`, a click or a key pulls an arm.

    With `may_shorten`, the rows after the first become thin strips where there is little room.
    """

    arm_pulled = Signal(int)  # from 0
    agent_chosen = Signal(int)  # the index of an agent whose row was clicked

    def __init__(self, *, may_shorten: bool = False) -> None:
        super().__init__()
        self.motion = Motion()
        self.truth = True
        self.pullable = False
        self._may_shorten = may_shorten
        self._latest: StageState | None = None  # the state before any rows were shortened to strips
        self._message = ""
        self._aimed: int | None = None  # the place of the arm under the pointer or the keys
        self._backdrop = QPixmap()
        self._backdrop_key: object = None
        self._last_tick = 0.0
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_tick)
        self.setAccessibleName("Stage")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(280, 150)
        look().changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(760, 380)

    @property
    def state(self) -> StageState | None:
        return self.motion.goal

    def show_state(self, state: StageState, seconds: float = LEISURELY) -> None:
        """Animate the stage to a new state. `seconds` is how long one step may take."""
        self._message = ""
        self._latest = state
        self.motion.show(self._fitted(state), seconds)
        self.setAccessibleDescription(in_words(state))
        interval = _FRAME_MS if seconds else _FLAT_OUT_FRAME_MS
        if interval != self._timer.interval():
            self._timer.setInterval(interval)
        if not self._timer.isActive():
            self._last_tick = time.monotonic()
            self._timer.start()

    def show_message(self, message: str) -> None:
        """Show a message in place of the arms."""
        self._message = message
        self._latest = None
        self.motion = Motion()
        self.setAccessibleDescription(message)
        self.update()

    def _fitted(self, state: StageState) -> StageState:
        has_room = self.height() >= len(state.rows) * _ROW_HEIGHT * self.magnification
        if has_room or not self._may_shorten:
            return state
        first, *others = state.rows
        strips = (dataclasses.replace(row, style=RowStyle.BRIEF) for row in others)
        return dataclasses.replace(state, rows=(first, *strips))

    def resizeEvent(self, event: QResizeEvent) -> None:
        latest, shown = self._latest, self.state
        if latest and shown and self._fitted(latest).rows[-1].style != shown.rows[-1].style:
            self.show_state(latest)

    def set_truth(self, shown: bool) -> None:
        self.truth = shown
        self.update()

    def set_pullable(self, pullable: bool) -> None:
        self.pullable = pullable
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if pullable else Qt.FocusPolicy.NoFocus)
        if not pullable:
            self._aim(None)

    def _on_tick(self) -> None:
        now = time.monotonic()
        seconds = min(now - self._last_tick, _LONGEST_FRAME) if self.isVisible() else math.inf
        self._last_tick = now
        self.advance(min(seconds, LEISURELY))

    def advance(self, seconds: float) -> None:
        self.motion.advance(seconds)
        if not self.motion.is_moving:
            self._timer.stop()
        self.update()

    @property
    def magnification(self) -> float:
        room = min(self.width() / _ROOMY.width, self.height() / _ROOMY.height)
        return max(min(room, 1.6), look().magnification)

    def _stage(self) -> StageDrawing | None:
        if self.motion.state is None:
            return None
        size = Size(self.width() / self.magnification, self.height() / self.magnification)
        return StageDrawing(self.motion.state, size, self.truth)

    def paintEvent(self, event: QPaintEvent) -> None:
        stage = self._stage()
        theme = look().theme
        with QPainter(self) as painter:
            if stage is None:
                painter.fillRect(self.rect(), QColor(theme.paper))
                painter.setPen(QColor(theme.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self._message)
                return
            painter.drawPixmap(0, 0, self._kept_backdrop(stage))
            painter.scale(self.magnification, self.magnification)
            canvas = QtCanvas(painter, theme, is_live=True)
            if self._aimed is not None and self._aimed < len(stage.state.arms):
                stage.draw_aim(canvas, self._aimed)
            stage.draw_action(canvas, self.motion.poses)

    def _kept_backdrop(self, stage: StageDrawing) -> QPixmap:
        ratio, theme = self.devicePixelRatioF(), look().theme
        key = stage.backdrop_key(self.motion.poses), self.size(), ratio, theme
        if key != self._backdrop_key:
            self._backdrop_key = key
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(QColor(theme.paper))
            with QPainter(self._backdrop) as painter:
                painter.scale(self.magnification, self.magnification)
                stage.draw_backdrop(QtCanvas(painter, theme, is_live=True), self.motion.poses)
        return self._backdrop

    def middle_of(self, place: int) -> QPointF:
        """Return the middle of an arm in the first row, in the widget's pixels."""
        stage = self._stage()
        assert stage is not None
        at = stage.layouts[0]
        middle = QPointF(at.edge(place) + at.column / 2, (at.ceiling + at.floor) / 2)
        return middle * self.magnification

    def _under(self, point: QPointF) -> tuple[int, int] | None:
        """Return the indices of the row and the shown arm at a point, or None for no arm."""
        stage = self._stage()
        point = point / self.magnification
        for row, at in enumerate(stage.layouts if stage else ()):
            if (place := at.place_at(point.x(), point.y())) is not None:
                return row, place
        return None

    def _aim(self, place: int | None) -> None:
        if place != self._aimed:
            self._aimed = place
            self.update()

    def pull(self, place: int | None) -> None:
        """Emit `arm_pulled` for the shown arm at index `place`, if the stage is `pullable`."""
        state = self.state
        if self.pullable and state and place is not None and place < len(state.arms):
            self.arm_pulled.emit(int(state.arms[place]))

    def _pullable_at(self, point: QPointF) -> int | None:
        found = self._under(point)
        return found[1] if self.pullable and found and found[0] == 0 else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._aim(self._pullable_at(event.position()))
        if self._aimed is None:
            self.unsetCursor()
        else:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._aim(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self.pull(self._pullable_at(event.position()))
        if stage := self._stage():
            y = event.position().y() / self.magnification
            for row, at in zip(stage.state.rows, stage.layouts, strict=True):
                if at.top <= y < at.bottom and row.agent_index is not None:
                    self.agent_chosen.emit(row.agent_index)

    def _takes(self, event: QKeyEvent) -> bool:
        """Tell whether a key is one that chooses or pulls an arm."""
        is_digit = Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_9
        commanding = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        mine = is_digit or event.key() in (*_SIDEWAYS, *_PULLING)
        return self.pullable and mine and not commanding

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self._takes(event) and self.state):
            super().keyPressEvent(event)
        elif event.key() in _SIDEWAYS:
            move = _SIDEWAYS[Qt.Key(event.key())]
            self._aim(0 if self._aimed is None else (self._aimed + move) % len(self.state.arms))
        elif event.key() in _PULLING:
            self.pull(self._aimed)
        else:
            self.pull((event.key() - Qt.Key.Key_1) % 10)

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._takes(event):
            event.accept()  # otherwise the window's Run and Step would get the keys
            return True
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.reading(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def reading(self, point: QPointF) -> str:
        """Return the numbers of the arm at a point, for a tooltip."""
        found = self._under(point)
        state = self.motion.state
        if not (found and state):
            return ""
        row = state.rows[found[0]]
        place = found[1]
        values = {"Pulls": row.after.pulls[place]}
        if row.score_name and state.step:
            values[f"{row.score_name} at this step"] = row.before.scores[place]
        kept = row.style not in (RowStyle.MEANS, RowStyle.NUMBERS)
        values["Estimate" if kept else "Mean so far"] = row.after.estimates[place]
        if self.truth:
            values["True mean"] = state.in_world(row.world).truth[place]
        lines = [f"{name}: {numeral(one)}" for name, one in values.items() if not math.isnan(one)]
        return "\n".join([f"Arm {state.names[place]}", *lines])
