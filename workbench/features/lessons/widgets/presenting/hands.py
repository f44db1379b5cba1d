"""A question's choices, with a show of hands beside them."""

import functools

from PySide6.QtCore import QEvent, QRectF, QRegularExpression, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.widgets.parts import ChoiceCard, PassageLabel
from workbench.widgets.widgets import row

Hands = dict[str, int]  # by the words of the choice, as the lesson's file has them


class HandsField(QLineEdit):
    """The field for one count of hands. Keys that edit no number go to the presentation."""

    def __init__(self, choice: str, typography: Typography) -> None:
        super().__init__()
        theme, unit = typography.theme, typography.pixels
        self.setAccessibleName(f"Hands for: {choice}")
        self.setToolTip("Type the number of hands, then Enter.")
        self.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,3}"), self))
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFixedSize(round(2.5 * unit), round(1.8 * unit))
        self.setStyleSheet(
            f"QLineEdit {{ font-size: {unit}px; font-weight: 600; color: {theme.accent}; "
            f"background: {theme.panel}; border: 1px solid {theme.panel}; border-radius: 7px; "
            f"padding: 0; }} QLineEdit:focus {{ border-color: {theme.accent}; }}"
        )

    def event(self, event: QEvent) -> bool:
        is_shortcut = event.type() == QEvent.Type.ShortcutOverride
        if is_shortcut and isinstance(event, QKeyEvent) and not event.text().isdecimal():
            event.ignore()
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):  # some clickers send these
            event.ignore()
        else:
            super().keyPressEvent(event)


class VotedCard(ChoiceCard):
    """A choice with a bar along its lower edge, as long as its share of the hands."""

    def __init__(self, words: PassageLabel, typography: Typography) -> None:
        super().__init__(words, typography)
        self.share = 0.0
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout, unit = self.layout(), typography.pixels
        assert layout is not None
        layout.setContentsMargins(round(2.3 * unit), unit // 4, unit // 4, round(0.4 * unit))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        thickness = self._unit / 4
        bar = QRectF(0, self.height() - thickness, self.share * self.width(), thickness)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._theme.accent))
            painter.drawRoundedRect(bar, thickness / 2, thickness / 2)


class ShowOfHands(QWidget):
    """A question's choices in `across` columns. The counts typed beside them go into `hands`."""

    def __init__(
        self, scene: Scene, numbers: Numbers, hands: Hands, across: int, typography: Typography
    ) -> None:
        super().__init__()
        self.cards: list[VotedCard] = []
        self.fields: list[HandsField] = []
        self._sources = [choice.source for choice in scene.choices]
        self._hands = hands
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(typography.pixels // 3)
        grid.setHorizontalSpacing(typography.pixels)
        for at, choice in enumerate(scene.choices):
            words = PassageLabel(choice.words, typography, numbers)
            card = VotedCard(words, typography)
            field = HandsField(words.accessibleName(), typography)
            field.setText(str(hands.get(choice.source, "")))
            field.textChanged.connect(functools.partial(self._on_typed, choice.source))
            field.returnPressed.connect(functools.partial(self._on_entered, at))
            grid.addLayout(row((card, 1), field), at // across, at % across)
            grid.setColumnStretch(at % across, 1)
            self.cards.append(card)
            self.fields.append(field)
        self._show_shares()

    def begin(self, digit: str) -> None:
        """Start the first count with a digit that was typed while no field had the focus."""
        self.fields[0].setFocus()
        self.fields[0].setText(digit)

    def _on_typed(self, source: str, text: str) -> None:
        self._hands.pop(source, None)
        if text:
            self._hands[source] = int(text)
        self._show_shares()

    def _on_entered(self, at: int) -> None:
        if at + 1 < len(self.fields):
            self.fields[at + 1].setFocus(Qt.FocusReason.TabFocusReason)
        elif parent := self.parentWidget():
            parent.setFocus()

    def _show_shares(self) -> None:
        counts = [self._hands.get(source, 0) for source in self._sources]
        for card, count in zip(self.cards, counts, strict=True):
            card.share = count / max(sum(counts), 1)
            card.update()
