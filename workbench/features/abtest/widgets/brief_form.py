"""The form in which the user describes the A/B test to plan."""

import math
import string
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from workbench.base.numerals import percent, rounded
from workbench.features.abtest.planning.brief import MOST_VARIANTS
from workbench.testbeds.data_keys import LESS, MORE
from workbench.widgets.decimal_box import DecimalBox
from workbench.widgets.look import look
from workbench.widgets.widgets import (
    STRETCH,
    Dropdown,
    JumpSlider,
    button,
    column,
    holder,
    label,
    link,
    mark_faulty,
    row,
    tip,
)

_BETTER = [(MORE, "More is better"), (LESS, "Less is better")]
_NUMBER_WIDTH = 92
_LEAST_LIFT, _MOST_LIFT = -30, 70  # percent, on a variant's slider
_TRAFFIC_POSITIONS = 20  # slider positions for each power of ten, from 10 to a million visitors
_EXAMPLES = {"rates": (0.04, 0.05), "means": (20.0, 22.0)}


def _share(percentage: float) -> float:
    return rounded(percentage / 100, 12)


class Number(DecimalBox):
    """A box for a number, which shows no more decimals than its value has."""

    def __init__(
        self, name: str, value: float, low: float, high: float, suffix: str = "", decimals: int = 6
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSuffix(suffix)
        self.setValue(value)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFixedWidth(round(_NUMBER_WIDTH * look().magnification))

    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        return locale.toString(
            value, "f", QLocale.FloatingPointPrecisionOption.FloatingPointShortest
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its values


class Variant(QWidget):
    def __init__(self, index: int) -> None:
        super().__init__()
        letter = string.ascii_uppercase[index]
        self.name = QLineEdit(letter)
        self.name.setMaxLength(60)
        self.name.setAccessibleName(f"Name of variant {letter}")
        self.value = Number(f"What you expect of variant {letter}", 0, -1e9, 1e9)
        self.lift = label("control", "muted", wrap=False)
        self.lift.setFixedWidth(round(50 * look().magnification))
        self.lift.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.slider = JumpSlider(
            f"Lift of variant {letter}", _MOST_LIFT - _LEAST_LIFT, self.lift.text
        )
        self.setLayout(column(row((self.name, 1), self.lift, self.value), self.slider, gap=2))
        self.slider.setVisible(index > 0)

    def show_lift(self, control: float) -> None:
        lift = 100 * (self.value.value() / control - 1) if control > 0 else math.nan
        is_shown = abs(lift) < 1000
        self.lift.setText(percent(lift / 100, 3, sign=True) if is_shown else "")
        self.slider.setEnabled(control > 0)
        if control > 0:
            self.slider.show_value(round(min(max(lift, _LEAST_LIFT), _MOST_LIFT)) - _LEAST_LIFT)


class BriefForm(QWidget):
    changed = Signal()
    data_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.measure = Dropdown(
            "What you measure", "An amount may be revenue, minutes, clicks per view or the like."
        )
        measures = [("rates", "Conversion rates"), ("means", "An amount per visitor")]
        self.measure.offer(measures, "rates")
        self.measure.activated.connect(self._on_measure_chosen)
        self.better = Dropdown(
            "Which is better", "More for sales; less for churn, errors or waiting."
        )
        self.better.offer(_BETTER, MORE)
        self.better.activated.connect(self._on_edited)
        self.split = QLineEdit(placeholderText="even")
        self.split.setAccessibleName("Split")
        self.split.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.split.setFixedWidth(round(_NUMBER_WIDTH * look().magnification))
        self.split.setToolTip(tip("Each variant's share of the traffic, such as 90, 10."))
        self.split.editingFinished.connect(self._on_edited)
        self._key = "rates"
        self._sds: list[float] = []  # each variant's sd from a file, until the field is edited
        self.variants: list[Variant] = []
        self._variant_rows = column(gap=4)
        self.more = button("Add a variant", self._on_add)
        self.fewer = button("Remove", self._on_remove, "Remove the last variant.")
        self.from_data = button(
            "Use the loaded data", self.data_asked.emit, "Start from its means."
        )
        self.sd = Number("Spread (sd)", 35, 0, 1e9)
        self.sd.valueChanged.connect(lambda: self._sds.clear())
        self.per_day = Number("Visitors a day", 500, 0, 1e9, decimals=0)
        self.traffic = JumpSlider("Visitors a day", 5 * _TRAFFIC_POSITIONS, self.per_day.text)
        self.traffic.valueChanged.connect(self._on_traffic_slid)
        self.alpha = Number("False wins (α)", 5, 0, 100, "%")
        self.power = Number("Power", 80, 0, 100, "%")
        self.delay = Number("Results come late by", 0, 0, 90, " days", decimals=0)
        self.weekend = Number("Weekends differ by", 0, -100, 1000, "%")
        self._sd_row = self._asking(self.sd, "The standard deviation of one visitor's amount.")
        self._conditions = holder(
            column(
                row((label("Split", wrap=False), 1), self.split),
                self._asking(self.delay, "The days from a visit until you know if it converted."),
                self._asking(self.weekend, "−30% if Saturday and Sunday convert that much worse."),
            )
        )
        self.conditions_link = link("Split, late results and weekends")
        self.conditions_link.toggled.connect(self._conditions.setVisible)
        self.setLayout(
            column(
                column(
                    label("What do you expect?", "heading"),
                    self.measure,
                    self.better,
                    self._variant_rows,
                    self._sd_row,
                    row(self.more, self.fewer, STRETCH),
                    row(self.from_data, STRETCH),
                    label("Unsure? Give the smallest gain that would be worth having.", "muted"),
                ),
                column(
                    label("How much traffic?", "heading"),
                    self._asking(self.per_day, "Over all variants."),
                    self.traffic,
                    row(self.conditions_link, STRETCH),
                    self._conditions,
                ),
                column(
                    label("How sure must you be?", "heading"),
                    self._asking(self.power, "How often the best variant beats the control."),
                    self._asking(
                        self.alpha, "How often it may name a winner among equal variants."
                    ),
                ),
                STRETCH,
                margin=14,
                gap=20,
            )
        )
        self._conditions.hide()
        self.from_data.hide()
        self.take({"rates": _EXAMPLES["rates"]})

    def _asking(self, number: Number, help: str) -> QWidget:
        name = label(number.accessibleName(), wrap=False)
        name.setBuddy(number)
        number.valueChanged.connect(self._on_edited)
        question = holder(row((name, 1), number))
        question.setToolTip(tip(help))
        return question

    def keys(self) -> dict[str, Any]:
        """Return the form's values as keyword arguments for `Brief`."""
        values = [variant.value.value() for variant in self.variants]
        keys = {
            "names": [variant.name.text().strip() for variant in self.variants],
            "better": self.better.value(),
            "split": self.split.text().strip() or None,
            "per_day": self.per_day.value(),
            "delay": self.delay.value(),
            "alpha": _share(self.alpha.value()),
            "power": _share(self.power.value()),
            "weekend": _share(self.weekend.value()),
        }
        if self._key == "rates":
            return keys | {"rates": [_share(value) for value in values]}
        return keys | {"means": values, "sd": list(self._sds) or [self.sd.value()]}

    def take(self, variants: Mapping[str, Any]) -> None:
        """Fill in the form from a mapping with "rates" or "means", and perhaps "sd" and "names"."""
        self.blockSignals(True)
        self._key = "rates" if "rates" in variants else "means"
        self.measure.setCurrentIndex(list(_EXAMPLES).index(self._key))
        self.better.offer(_BETTER, variants.get("better", self.better.value()))
        self._sd_row.setVisible(self._key == "means")
        while self.variants:
            self._remove()
        for value in variants[self._key]:
            self._add(rounded(100 * value if self._key == "rates" else value, 4))
        for variant, name in zip(self.variants, variants.get("names", ()), strict=False):
            variant.name.setText(name)
        if "sd" in variants:
            self.sd.setValue(rounded(max(variants["sd"]), 3))
            self._sds = list(variants["sd"])
        self.blockSignals(False)
        self._on_edited()

    def mark(self, key: object) -> None:
        """Mark only the inputs for the setting `key` as faulty. None clears all marks."""
        for name in ("sd", "split", "per_day", "alpha", "power", "delay", "weekend"):
            mark_faulty(getattr(self, name), name == key)
        for variant in self.variants:
            mark_faulty(variant.value, key == self._key)
            mark_faulty(variant.name, key == "names")

    def _add(self, value: float) -> None:
        variant = Variant(len(self.variants))
        variant.value.setSuffix("%" if self._key == "rates" else "")
        variant.value.setValue(value)
        variant.value.valueChanged.connect(self._on_edited)
        variant.name.textEdited.connect(self._on_edited)
        variant.slider.valueChanged.connect(self._on_lift_slid)
        self._variant_rows.addWidget(variant)
        earlier: QWidget = self.variants[-1].slider if self.variants else self.better
        for widget in (variant.name, variant.value, variant.slider):
            QWidget.setTabOrder(earlier, widget)
            earlier = widget
        self.variants.append(variant)
        self._sds.clear()

    def _remove(self) -> None:
        variant = self.variants.pop()
        variant.hide()
        variant.deleteLater()
        self._sds.clear()

    def _on_add(self) -> None:
        self._add(self.variants[0].value.value())
        self._on_edited()

    def _on_remove(self) -> None:
        self._remove()
        self._on_edited()

    def _on_measure_chosen(self) -> None:
        if (key := self.measure.value()) != self._key:
            self.take({key: _EXAMPLES[key]})

    def _on_lift_slid(self, position: int) -> None:
        variant = next(one for one in self.variants if one.slider is self.sender())
        factor = 1 + (position + _LEAST_LIFT) / 100
        variant.value.setValue(rounded(self.variants[0].value.value() * factor, 4))

    def _on_traffic_slid(self, position: int) -> None:
        self.per_day.setValue(rounded(10 ** (1 + position / _TRAFFIC_POSITIONS), 2))

    def _on_edited(self) -> None:
        self.more.setEnabled(len(self.variants) < MOST_VARIANTS)
        self.fewer.setEnabled(len(self.variants) > 2)
        for variant in self.variants[1:]:
            variant.show_lift(self.variants[0].value.value())
        decades = math.log10(max(self.per_day.value(), 1)) - 1
        self.traffic.show_value(round(decades * _TRAFFIC_POSITIONS))
        self.changed.emit()
