"""The dialog for choosing the values of a sweep."""

from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from workbench.base.declare import InputError, Param
from workbench.base.declare.typed_numbers import advice, number
from workbench.base.numerals import rounded
from workbench.gui.forms.typed import SWEEP, shown, shown_sweep, swept_values
from workbench.widgets.widgets import (
    STRETCH,
    Dialog,
    Dropdown,
    button,
    column,
    label,
    say,
    sentence,
)


def spaced(first: float, last: float, count: int, log: bool, whole: bool) -> list[float]:
    """Return up to `count` rounded values from `first` to `last`, on a linear or a log scale."""
    if log and min(first, last) <= 0:
        raise InputError("a log range needs both ends above 0")
    values = (np.geomspace if log else np.linspace)(first, last, count)
    # 12 digits keep 1/128 exact; a value that is not round anyway gets 3.
    exact, rough = ([rounded(value, digits) for value in values] for digits in (12, 3))
    tidy = exact if max(len(repr(value)) for value in exact) <= 11 or not log else rough
    return list(dict.fromkeys(map(round, tidy) if whole else tidy))


class SweepDialog(Dialog):
    """Asks for a list or a range of values for one parameter, and emits them as a sweep."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, title: str, declared: Param, value: Any) -> None:
        super().__init__(parent, f"Sweep {title}", 420, 240)
        self._declared = declared
        low, high, log = declared.slider or (max(declared.low, 0), min(declared.high, 10), False)
        if not declared.slider and declared.whole and isinstance(value, int) and value > 10:
            low, high, log = max(value // 8, declared.low), min(value * 8, declared.high), True
        swept = value.get(SWEEP) if isinstance(value, dict) else None
        self.spacing = Dropdown("Spacing")
        spacings = [("list", "A list"), ("linear", "Linear range"), ("log", "Log range")]
        spacing = "log" if log else "linear"
        self.spacing.offer(spacings, "list" if swept else spacing)
        self.first, self.last = (QLineEdit(shown(float(end), declared)) for end in (low, high))
        self.count = QSpinBox(minimum=2, maximum=1000, value=7 if log else 6)
        self.values = QLineEdit(shown_sweep(swept or [], declared))
        self.values.setToolTip("Separated by commas or spaces. 1/128 and 2^-7 are numbers too.")
        self.message = label(role="fault")
        self._sweep = button("Sweep", self._choose)
        form = QFormLayout()
        form.addRow("&Spacing", self.spacing)
        form.addRow("&From", self.first)
        form.addRow("&To", self.last)
        form.addRow("&Count", self.count)
        form.addRow("&Values", self.values)
        hint = label("Run then simulates every value, and plots the scores in Study.", "muted")
        self.setLayout(
            column(form, self.message, hint, STRETCH, self.buttons(self._sweep), margin=12)
        )
        for signal in (self.spacing.activated, self.count.valueChanged):
            signal.connect(self._refresh)
        for edit in (self.first, self.last):
            edit.textEdited.connect(self._refresh)
        self.values.textEdited.connect(self._on_list_typed)
        self._refresh()

    def _on_list_typed(self) -> None:
        self.spacing.setCurrentIndex(0)
        self._refresh()

    def _refresh(self) -> None:
        spacing = self.spacing.value()
        problem = ""
        for widget in (self.first, self.last, self.count):
            widget.setEnabled(spacing != "list")
        try:
            if spacing != "list":
                whole = self._declared.whole
                first, last = (number(end.text(), whole) for end in (self.first, self.last))
                if isinstance(first, str) or isinstance(last, str):
                    hint = advice(str(first if isinstance(first, str) else last))
                    raise InputError(f"both ends must be numbers{hint}")
                log = spacing == "log"
                values = spaced(first, last, self.count.value(), log, whole)
                self.values.setText(shown(values, self._declared))
                self.values.setCursorPosition(0)
            self._declared.parse({SWEEP: swept_values(self.values.text(), self._declared)})
        except InputError as error:
            problem = sentence(error.faults[0].reason)
        say(self.message, problem)
        self._sweep.setEnabled(not problem)

    def _choose(self) -> None:
        self.chosen.emit({SWEEP: swept_values(self.values.text(), self._declared)})
        self.accept()
