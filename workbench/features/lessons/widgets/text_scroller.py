"""The scroll area for a scene's text, which follows the reveal and the keyboard focus."""

from PySide6.QtCore import QEasingCurve, QPropertyAnimation, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from workbench.features.lessons.widgets.scene_text import SceneText


class TextScroller(QScrollArea):
    """Scrolls a scene's text.

    Attributes:
        follows_reveal: whether it scrolls to the reveal whenever the text's height changes.
    """

    def __init__(self, text: SceneText) -> None:
        super().__init__()
        self.follows_reveal = False
        self._text = text
        self.setWidget(text)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        text.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        self._animation = QPropertyAnimation(self.verticalScrollBar(), b"value", self)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._animation.setDuration(450)
        self.verticalScrollBar().rangeChanged.connect(self._scroll_to_reveal)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._scroll_to_focus)

    def _scroll_to_reveal(self) -> None:
        """Scroll to the reveal, keeping as much of the question as fits in the upper half."""
        tops = [landmark.y() - 12 for landmark in self._text.landmarks]
        if tops and self.follows_reveal:
            top = next(one for one in tops if tops[-1] - one < self.height() / 2)
            self._animation.stop()
            self._animation.setEndValue(min(top, self.verticalScrollBar().maximum()))
            self._animation.start()

    def _scroll_to_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        is_by_key = QApplication.mouseButtons() == Qt.MouseButton.NoButton
        if is_by_key and focused and self._text.isAncestorOf(focused):
            self.follows_reveal = False
            self._animation.stop()
            self.ensureWidgetVisible(focused)
