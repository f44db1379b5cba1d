"""The form in which the user says how a finished A/B test was run."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from workbench.base.declare import InputError, typed_numbers
from workbench.base.numerals import limit_text
from workbench.data.checks.splits import ADAPTIVE, EVEN, SCHEDULED
from workbench.data.model.request import NONE, ROW
from workbench.features.abtest.finished.facts import Facts, control_among
from workbench.stats.shares import minimum_share
from workbench.testbeds.data import Data
from workbench.testbeds.data_keys import LESS, MORE
from workbench.widgets.widgets import (
    STRETCH,
    Dropdown,
    button,
    column,
    holder,
    label,
    mark_faulty,
    row,
    say,
    sentence,
    tip,
)

_QUESTIONS = {
    "better": ("Is more or less better?", "More for sales; less for churn, errors or waiting."),
    "control": ("Which variant do you have today?", "The control, which others must beat."),
    "split": ("How was the traffic split?", "Traffic that misses a fixed split names no winner."),
    "period": ("Which column tells the time?", "Timestamps count by their day."),
    "unit": ("What was assigned to a variant?", "The rows of one user or one store count once."),
    "cumulative": ("Are the counts running totals?", "Then each row includes those before it."),
}
KEYS = (*_QUESTIONS, "keep", "alpha", "min_share")
_OPEN = ("?", "Choose…")
_FIXED = "fixed"
_SPLITS = (
    (EVEN, "Evenly"),
    (_FIXED, "In other fixed shares"),
    (SCHEDULED, "By a schedule, such as a ramp-up"),
    (ADAPTIVE, "By a bandit"),
)
_MOST_KEPT_BY_HAND = 40
_Choices = list[tuple[Any, str]]


class FactsForm(QWidget):
    stated = Signal(object)  # a dict of the testbed's settings to change
    plan_asked = Signal()
    columns_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices = {key: Dropdown(*texts) for key, texts in _QUESTIONS.items()}
        self._rows = {}
        for key, choice in self.choices.items():
            choice.activated.connect(functools.partial(self._on_chosen, key))
            self._rows[key] = holder(column(label(choice.accessibleName()), choice, gap=3))
        self.shares = QLineEdit(placeholderText="such as 90, 10")
        self.shares.setAccessibleName("Planned shares")
        self.shares.editingFinished.connect(self._on_shares_entered)
        self._rows["split"].layout().addWidget(self.shares)  # type: ignore[union-attr]
        self.variants = QPushButton()
        self.variants.setToolTip(tip("Untick a stray label to leave it out."))
        self._kept = QMenu(self.variants)
        self._kept.triggered.connect(self._on_kept)
        self.variants.setMenu(self._kept)
        self.numbers = {key: QLineEdit() for key in ("alpha", "min_share")}
        self.fault = label(role="fault")
        self.fault.hide()
        self.plan_button = button(
            "Use a plan…", self.plan_asked.emit, "Take this look's limit from a plan.toml."
        )
        columns = button("Columns…", self.columns_asked.emit, "How the file is read.")
        self.setLayout(
            column(
                column(
                    label("How was the test run?", "heading"),
                    *self._rows.values(),
                    row(self.variants, columns, STRETCH),
                    gap=10,
                ),
                column(
                    label("How sure must you be?", "heading"),
                    *map(self._number_row, self.numbers),
                    self.fault,
                    row(self.plan_button, STRETCH),
                ),
                STRETCH,
                margin=14,
                gap=20,
            )
        )

    def _number_row(self, key: str) -> QWidget:
        declared, editor = Data.params()[key], self.numbers[key]
        editor.setAccessibleName(declared.label)
        editor.setMaximumWidth(editor.fontMetrics().horizontalAdvance("0.00000000") + 16)
        editor.editingFinished.connect(functools.partial(self._on_number_entered, key))
        asking = holder(row((label(declared.label, wrap=False), 1), editor))
        asking.setToolTip(tip(declared.help.removeprefix("For the analysis: ").capitalize()))
        return asking

    def show_facts(self, facts: Facts, columns: Sequence[str], variants: Sequence[str]) -> None:
        """Fill in the form from `facts`.

        `columns` are the unused columns to offer. `variants` lists all variants, even those left
        out.
        """
        data, about = facts.data, facts.log.about
        has_counts = any(
            one not in (None, NONE) for one in (data.trials, data.failures, data.weight)
        )
        named: _Choices = [(name, name) for name in facts.variants]
        if control_among(facts.variants, None) is None:
            named.insert(0, (None, "None of them"))
        units = (
            [(NONE, f"Each of the {data.trials or 'trials'}"), (ROW, "Each row")]
            if has_counts
            else [(NONE, "Each row")]
        )
        is_fixed = data.split not in (None, *dict(_SPLITS))
        splits: _Choices = list(_SPLITS)
        if data.split is None and facts.shares is None:
            splits.insert(0, (None, "By the propensities"))
        offers: Mapping[str, tuple[_Choices, Any]] = {
            "better": ([(MORE, "More is better"), (LESS, "Less is better")], facts.better),
            "control": (named, None if facts.control is None else facts.variants[facts.control]),
            "split": (splits, _FIXED if is_fixed else data.split),
            "period": ([(NONE, "None"), *((one, one) for one in columns)], about.period),
            "unit": ([*units, *((one, f"Each {one}") for one in columns)], about.unit),
            "cumulative": ([(False, "No"), (True, "Yes")], data.cumulative is True),
        }
        still_open = {question.path[0] for question in facts.questions}
        for key, (choices, current) in offers.items():
            if key in still_open:
                choices, current = [_OPEN, *choices], _OPEN[0]
            self.choices[key].offer(choices, current)
            mark_faulty(self.choices[key], key in still_open)
        self._rows["unit"].setVisible(data.arm is not None)
        self._rows["cumulative"].setVisible(has_counts)
        self.shares.setVisible(is_fixed)
        self.shares.setText(data.split if is_fixed and data.split else "")
        self.shares.setToolTip(tip(f"In the order {', '.join(facts.variants[:10])}."))
        self._show_variants(facts.variants, variants)
        self.numbers["alpha"].setText(limit_text(data.alpha))
        self.numbers["min_share"].setText("" if data.min_share is None else f"{data.min_share:g}")
        self.numbers["min_share"].setPlaceholderText(f"{minimum_share(len(facts.variants)):.2g}")
        say(self.fault, "")

    def _show_variants(self, kept: Sequence[str], variants: Sequence[str]) -> None:
        self.variants.setVisible(2 < len(variants) <= _MOST_KEPT_BY_HAND)
        self.variants.setText(f"{len(kept)} of {len(variants)} variants")
        self._kept.clear()
        for name in variants[:_MOST_KEPT_BY_HAND]:
            action = self._kept.addAction(name.replace("&", "&&"))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name in kept)
            action.setEnabled(len(kept) > 2 or name not in kept)

    def _on_kept(self) -> None:
        actions = self._kept.actions()
        kept = [action.data() for action in actions if action.isChecked()]
        self.stated.emit({"keep": kept if len(kept) < len(actions) else None})

    def _on_chosen(self, key: str, *_: object) -> None:
        value = self.choices[key].value()
        if key == "split" and value == _FIXED:
            self.shares.show()
            self.shares.setFocus()
        elif value != _OPEN[0]:
            self.stated.emit({key: value})

    def _on_shares_entered(self) -> None:
        if self.shares.isModified():
            self.stated.emit({"split": self.shares.text().strip() or None})

    def _on_number_entered(self, key: str) -> None:
        declared, text = Data.params()[key], self.numbers[key].text().strip()
        try:
            value = declared.parse(typed_numbers.number(text, declared.whole)) if text else None
        # A bad value is not stored, as it would make the document invalid.
        except InputError as error:
            say(self.fault, sentence(f"{declared.label} {error}"))
            return
        say(self.fault, "")
        self.stated.emit({key: value})
