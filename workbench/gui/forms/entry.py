"""The box in which a value is typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from workbench.widgets.look import icon, look


class EntryBox(QLineEdit):
    """A text box that emits `committed` when the user has finished changing it.

    Args:
        fill_menu: Fills the menu behind the box's arrow. With None, there is no arrow.
    """

    committed = Signal(str)

    def __init__(self, fill_menu: Callable[[QMenu], None] | None) -> None:
        super().__init__()
        self.setMaxLength(10**6)
        self.setAcceptDrops(False)
        self._fill_menu = fill_menu
        self._shown = ""
        self.editingFinished.connect(self.commit)
        if fill_menu:
            self._arrow = QAction("Other forms", self)
            self._arrow.triggered.connect(self.open_menu)
            self.addAction(self._arrow, QLineEdit.ActionPosition.TrailingPosition)
            look().changed.connect(self._on_look_changed)
            self._on_look_changed()

    def _on_look_changed(self) -> None:
        self._arrow.setIcon(icon("menu", look().theme.muted))

    def show_text(self, text: str, from_end: bool = False) -> None:
        """Show a text, unless the user is in the middle of typing.

        With `from_end`, a text that is too long shows its end, as suits a file's path.
        """
        self._shown = text
        if text != self.text().strip() and not (self.isModified() and self.hasFocus()):
            self.setText(text)
            self.setCursorPosition(len(text) if from_end else 0)

    def commit(self) -> None:
        """Emit the typed text, if it differs from the one that was shown."""
        self.setModified(False)
        if self.text() != self._shown:
            self.committed.emit(self.text())

    def open_menu(self) -> None:
        """Commit the typed text and open the menu, if the box has one."""
        if self._fill_menu:
            self.commit()
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.setToolTipsVisible(True)
            self._fill_menu(menu)
            menu.popup(self.mapToGlobal(QPoint(0, self.height())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.isReadOnly():
            self.open_menu()
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.open_menu()
        elif event.key() == Qt.Key.Key_Escape and self.isModified():
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)

    def _is_for_the_window(self, event: QKeyEvent) -> bool:
        """Tell whether a key is a shortcut of the window, which the box should not take.

        Undo belongs to the experiment, unless there is typing to undo. Some systems give a text box
        Ctrl+E, Ctrl+D and Ctrl+K, which are commands here.
        """
        keys = QKeySequence.StandardKey
        if event.matches(keys.Undo) or event.matches(keys.Redo):
            return not self.isModified()
        is_letter = Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z
        is_editing = any(map(event.matches, (keys.SelectAll, keys.Copy, keys.Cut, keys.Paste)))
        with_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        return with_control and is_letter and not is_editing

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._is_for_the_window(event):
            return False
        return super().event(event)


def commit_typing(window: QWidget) -> None:
    """Apply the text being typed in the focused box. Shortcuts and toolbar buttons do not."""
    if isinstance(field := window.focusWidget(), EntryBox):
        field.commit()
