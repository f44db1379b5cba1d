"""A slider that gives a screen reader its value. Qt's own gives only the handle's position."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAccessible, QAccessibleValueChangeEvent, QKeyEvent
from PySide6.QtWidgets import QAccessibleWidget, QSlider


class SpokenSlider(QSlider):
    """A horizontal slider.

    Args:
        name: What a screen reader calls it.
        value_text: Returns the value that the handle stands for now, as it is shown beside the
            slider. Without it, the position is the value.
    """

    def __init__(self, name: str, value_text: Callable[[], str] | None = None) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self._value_text = value_text

    def value_text(self) -> str:
        return self._value_text() if self._value_text else f"{self.value():,}"

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.isAccepted():
            QAccessible.updateAccessibility(QAccessibleValueChangeEvent(self, self.value_text()))


class _Reader(QAccessibleWidget):
    """What a screen reader sees of a `SpokenSlider`."""

    def text(self, kind: QAccessible.Text) -> str:
        slider = self.widget()
        # Only Windows asks for a value as text, so the description has it too.
        is_value = kind in (QAccessible.Text.Value, QAccessible.Text.Description)
        if is_value and isinstance(slider, SpokenSlider):
            return slider.value_text()
        return super().text(kind)


def _reader_for(class_name: str, widget: QObject) -> _Reader | None:
    return _Reader(widget, QAccessible.Role.Slider) if isinstance(widget, SpokenSlider) else None


QAccessible.installFactory(_reader_for)
