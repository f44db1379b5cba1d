"""Offers the answers to a question about a user's data."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from workbench.base.declare import Answer
from workbench.widgets.widgets import button, row, tip

_MOST = 6
_LONGEST = 44


class AnswerButtons(QWidget):
    """A row with one button for each answer."""

    chosen = Signal(object)  # the parameter values that the chosen answer sets

    def __init__(self) -> None:
        super().__init__()
        self._answers: Sequence[Answer] = ()
        self.buttons = [self._button(place) for place in range(_MOST)]
        self.setLayout(row(*self.buttons))
        self.offer(())

    def _button(self, place: int) -> QPushButton:
        return button("", lambda: self.chosen.emit(self._answers[place].values))

    def offer(self, answers: Sequence[Answer]) -> None:
        """Show a button for each of the first few answers. With none, the row is hidden."""
        self._answers = answers
        for place, one in enumerate(self.buttons):
            one.setVisible(place < len(answers))
        for one, answer in zip(self.buttons, answers, strict=False):
            text = answer.text if len(answer.text) <= _LONGEST else f"{answer.text[:_LONGEST]}…"
            one.setText(text.replace("&", "&&"))
            one.setToolTip(tip(str(answer)))
        self.setVisible(bool(answers))
