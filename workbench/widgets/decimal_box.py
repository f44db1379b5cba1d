"""A spin box that takes a decimal point and a decimal comma alike."""

from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from workbench.base.declare.typed_numbers import has_pointed_thousands, number


class DecimalBox(QDoubleSpinBox):
    """A spin box that accepts both 4.5 and 4,5. Qt's own may drop the comma, and read 45."""

    def _typed(self, text: str) -> float | None:
        bare = text.removesuffix(self.suffix()).replace("%", "").strip()
        found = number(bare, whole=self.decimals() == 0)
        if not isinstance(found, str) and not has_pointed_thousands(bare):
            return found
        # the system's locale decides what 1,200 and 1.200 mean
        value, is_number = self.locale().toDouble(bare)
        return float(value) if is_number else None

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        value = self._typed(text)
        fits = value is not None and self.minimum() <= value <= self.maximum()
        state = QValidator.State.Acceptable if fits else QValidator.State.Intermediate
        return state, text, position

    def fixup(self, text: str) -> str:
        return text

    def valueFromText(self, text: str) -> float:
        value = self._typed(text)
        return self.value() if value is None else value
