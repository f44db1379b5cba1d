"""Shows an agent's rule as typeset mathematics, with a tooltip for each symbol."""

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from workbench.base.declare.notation import Maths
from workbench.base.spoken_maths import spoken
from workbench.figures.painting.typeset import TypesetFormula, load_typesetter, typeset
from workbench.widgets.look import look
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import tip

_MARGIN = 6
_GAP = 7
_PLAIN_MS = 100
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class RuleLabel(QWidget):
    """Shows `Maths` typeset, and shrunk to fit if necessary. Any other text is shown as it is.

    Args:
        rule: The text to show at first.
        pixels: The size of the typeset font, before any magnification.
    """

    _may_typeset = False  # False until the typesetter has loaded in the background

    def __init__(self, rule: str = "", pixels: float = 16) -> None:
        super().__init__()
        self._pixels = pixels
        self._rule = ""
        self._lit: QRectF | None = None
        self._loading = Task(self)
        self._loading.done.connect(self._start_typesetting)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setMouseTracking(True)
        self.setText(rule)
        look().changed.connect(self.updateGeometry)

    def text(self) -> str:
        return self._rule

    def setText(self, rule: str) -> None:
        self._rule = rule
        self._lit = None
        self.setAccessibleName(self._in_words())
        self.updateGeometry()
        self.update()

    def _in_words(self) -> str:
        """Return the rule in words for a screen reader, or as it is until the typesetter loads."""
        if isinstance(self._rule, Maths) and RuleLabel._may_typeset:
            return ". ".join(map(spoken, self._rule.lines))
        return str(self._rule)

    def showEvent(self, event: QShowEvent) -> None:
        if not RuleLabel._may_typeset:
            QTimer.singleShot(_PLAIN_MS, self, lambda: self._loading.start(load_typesetter))

    def _start_typesetting(self) -> None:
        RuleLabel._may_typeset = True
        self.setText(self._rule)

    def _lines(self) -> list[TypesetFormula]:
        if not (isinstance(self._rule, Maths) and RuleLabel._may_typeset):
            return []
        return [typeset(line, self._pixels * look().magnification) for line in self._rule.lines]

    def _placed(self, width: int) -> tuple[float, list[tuple[TypesetFormula, float]]]:
        """Return the scale that fits a width, and each line with its baseline before scaling."""
        lines = self._lines()
        widest = max([1.0, *(line.width for line in lines)])
        placed = []
        top = 0.0
        for line in lines:
            placed.append((line, top + line.ascent))
            top += line.height + _GAP
        return min(1.0, max(width - 2 * _MARGIN, 1) / widest), placed

    def heightForWidth(self, width: int) -> int:
        scale, placed = self._placed(width)
        if placed:
            last, baseline = placed[-1]
            return round((baseline + last.descent) * scale) + 2 * _MARGIN
        room = QRect(0, 0, width - 2 * _MARGIN, 0)
        return self.fontMetrics().boundingRect(room, _WRAPPED, self._rule).height() + 2 * _MARGIN

    def sizeHint(self) -> QSize:
        width = round(max((line.width for line in self._lines()), default=200)) + 2 * _MARGIN
        return QSize(width, self.heightForWidth(width))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 2 * _MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = look().theme
        scale, placed = self._placed(self.width())
        with QPainter(self) as painter:
            if not placed:
                painter.setPen(QColor(theme.ink))
                room = self.rect().adjusted(_MARGIN, 0, -_MARGIN, 0)
                painter.drawText(room, _WRAPPED, self._rule)
                return
            painter.translate(_MARGIN, _MARGIN)
            painter.scale(scale, scale)
            for line, baseline in placed:
                line.paint(painter, 0, baseline, theme.ink)
            if self._lit:
                painter.setPen(QPen(QColor(theme.accent), 1.5))
                under = self._lit.adjusted(-1, 0, 1, 2.5)
                painter.drawLine(under.bottomLeft(), under.bottomRight())

    def explained_symbols(self) -> list[tuple[str, QPointF]]:
        """Return each symbol that has a meaning, with the position of its centre in this widget."""
        scale, placed = self._placed(self.width())
        return [
            (symbol, (box.center() + QPointF(0, baseline)) * scale + QPointF(_MARGIN, _MARGIN))
            for line, baseline in placed
            for symbol, box in line.symbols
            if self._meaning(symbol)
        ]

    def _meaning(self, symbol: str) -> str:
        return self._rule.meanings.get(symbol, "") if isinstance(self._rule, Maths) else ""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        scale, placed = self._placed(self.width())
        point = (event.position() - QPointF(_MARGIN, _MARGIN)) / scale
        self._lit = None
        explanation = ""
        for line, baseline in placed:
            found = line.symbol_at(point - QPointF(0, baseline))
            if found and self._meaning(found[0]):
                self._lit = found[1].translated(0, baseline)
                explanation = f"{found[0]}: {self._meaning(found[0])}"
        QToolTip.showText(event.globalPosition().toPoint(), tip(explanation), self)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._lit = None
        self.update()
