"""Presentation mode: a full-screen window without menus, worked by a remote clicker."""

from collections.abc import Callable

import shiboken6
from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QWidget

from workbench.gui.running.transport import Transport
from workbench.gui.shell.workspaces import Workspaces
from workbench.widgets.look import SMALLEST_WINDOW, look

_SMALLEST_SLIDE = QSize(640, 480)  # a lesson needs no toolbar, so it can be enlarged more


class BlankScreen(QWidget):
    """A black cover over the window. A key or a click takes it away, and does nothing else."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._focused: QWidget | None = None
        self.setAccessibleName("Blank screen: press any key")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.hide()

    def cover(self) -> None:
        self._focused = self.window().focusWidget()
        self.setGeometry(self.window().rect())
        self.raise_()
        self.show()
        self.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._uncover()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._uncover()

    def _uncover(self) -> None:
        if self._focused and shiboken6.isValid(self._focused):
            self._focused.setFocus()
        self.hide()


class Presenting(QObject):
    """Turns presenting on and off, in whichever workspace is shown.

    Args:
        window: the main window.
        workspaces: its central part.
        transport: the playback controls, which a clicker works in Watch and Compare.
        shows_lesson: tells whether a lesson is on show. A lesson has keys of its own.
    """

    changed = Signal()

    def __init__(
        self,
        window: QMainWindow,
        workspaces: Workspaces,
        transport: Transport,
        shows_lesson: Callable[[], bool],
    ) -> None:
        super().__init__(window)
        self.blank = BlankScreen(window)
        self._window, self._workspaces, self._shows_lesson = window, workspaces, shows_lesson
        self._usual_state = window.windowState()
        self._keys = [
            QShortcut(QKeySequence("Esc"), window, self.toggle),
            QShortcut(QKeySequence("B"), window, self.blank.cover),
        ]
        # Some clickers blank the screen with a full stop, which elsewhere is the key of Step.
        self._lesson_keys = [QShortcut(QKeySequence("."), window, self.blank.cover)]
        self._run_keys = [
            QShortcut(QKeySequence("PgDown"), window, transport.toggle),
            QShortcut(QKeySequence("PgUp"), window, transport.back),
        ]
        self._resized = QTimer(self, singleShot=True, interval=100)
        self._resized.timeout.connect(self.fit)
        workspaces.resized.connect(self._resized.start)  # as when a projector is plugged in
        workspaces.changed.connect(self.fit)
        self.fit()

    @property
    def is_lesson(self) -> bool:
        """Whether a lesson is being presented, which leaves nothing else on the screen."""
        return look().presenting and self._shows_lesson()

    def toggle(self) -> None:
        """Start or end presenting."""
        window, is_on = self._window, not look().presenting
        if is_on:
            self._usual_state = window.windowState()
        self.blank.hide()
        window.menuBar().setVisible(not is_on)
        window.setWindowState(Qt.WindowState.WindowFullScreen if is_on else self._usual_state)
        self._enlarge(is_on, window.screen().size())
        self._resized.start()  # the window reaches that size a moment later
        self._workspaces.follow_presenting()

    def end(self) -> None:
        if look().presenting:
            self.toggle()

    def fit(self) -> None:
        """Adjust the text size and the active shortcuts to the current workspace and mode."""
        is_on = look().presenting
        if is_on and not self._resized.isActive():
            self._enlarge(is_on, self._window.size())
        self.blank.setGeometry(self._window.rect())
        for keys, are_live in (
            (self._keys, is_on),
            (self._lesson_keys, self.is_lesson),
            (self._run_keys, is_on and self._workspaces.can_play),
        ):
            for key in keys:
                key.setEnabled(are_live)
        self.changed.emit()

    def _enlarge(self, is_on: bool, room: QSize) -> None:
        needed = _SMALLEST_SLIDE if self._shows_lesson() else SMALLEST_WINDOW
        look().choose(look().mode, is_on, room, needed)
