"""The import dialog, which shows a file's table, what each column means, and the resulting arms."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from workbench.base.declare import Fault
from workbench.base.numerals import numeral
from workbench.base.text_table import TextTable
from workbench.data.model.log import Log
from workbench.data.model.request import HEADINGS
from workbench.data.tables.header import SEPARATORS
from workbench.features.importing.inspection import Inspection, inspect
from workbench.features.importing.roles import Role, Settings, with_role, with_values
from workbench.features.importing.widgets.sheet import PreviewTable
from workbench.features.plots.arms import arms
from workbench.figures.figure import Figure
from workbench.testbeds.classification import Classification
from workbench.testbeds.data import Data
from workbench.widgets import prompts
from workbench.widgets.answers import AnswerButtons
from workbench.widgets.look import look
from workbench.widgets.table_view import TableView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    STRETCH,
    Dialog,
    Dropdown,
    ThemedPlot,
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

_MOST_ARMS = 300  # the most arms that the dialog lists
_LONGEST_NOTES = 420  # characters that are shown; the tooltip has them all
_VERBS = ("is", "has", "gives", "counts", "names", "cannot", "must")
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "mac-roman": "Old Mac",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
_HOW_TO_READ: dict[str, dict[Any, str]] = {
    "header": {True: "Names the columns", False: "None"},
    "decimal": {"point": "Point: 1.5", "comma": "Comma: 1,5"},
    "separator": {name: name.capitalize() for name in SEPARATORS},
    "encoding": _ENCODINGS,
    "transpose": {False: "No", True: "Yes"},
}


def _described(fault: Fault) -> str:
    """Return an error as a sentence, with the setting's name before one like "is below 0"."""
    needs_subject = fault.path and fault.reason.split()[0] in _VERBS
    return sentence(f"{fault.path[0]} {fault.reason}" if needs_subject else fault.reason)


def _headings(testbed: Data | Classification) -> dict[str, str]:
    if isinstance(testbed, Classification):
        return {"Label": "Each is an arm.", "Rows": "", "Share": ""}
    log = testbed.observed().clean
    mean = {"Mean": ""}
    if isinstance(log, Log) and log.is_skewed:
        mean = {"Weighted mean": "Each row counts 1 over its propensity."}
    return {"Arm": "", "Pulls": "How many rewards the file has for it.", **mean}


class DataDialog(Dialog):
    """A dialog in which the user says how to read a data file."""

    chosen = Signal(object)  # the testbed

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        """Start reading the file. If `settings` has only "file", column roles are suggested."""
        super().__init__(parent, "Import data", 940, 660)
        self._found = Inspection(settings)
        self._has_own_roles = list(settings) != ["file"]
        self._file = label(role="heading", wrap=False)
        self._size = label(role="muted", wrap=False)
        self.sheet = PreviewTable()
        self.sheet.role_chosen.connect(self._on_role)
        self.sheet.row_toggled.connect(self._on_row)
        self.message = label()
        self.answers = AnswerButtons()
        self.answers.chosen.connect(self._change)
        self._question = QFrame()
        self._question.setObjectName("banner")
        self._question.setLayout(column(self.message, row(self.answers, STRETCH), margin=10))
        self.notes = label(role="caution")
        self.arms = TableView("Arms")
        self.picture = ThemedPlot("Each arm's rewards", zoomable=False)
        self._result = holder(row((self.arms, 2), (self.picture, 3), gap=8))
        self._result.setFixedHeight(round(180 * look().magnification))
        self.use = button("Use this data", self._on_use)
        options = self._options()
        foot = self.buttons(self.use)
        more = button("Reading options", lambda: options.setHidden(options.isVisible()))
        foot.insertWidget(0, more)
        foot.insertWidget(0, button("Another file…", self._on_browse))
        self.setLayout(
            column(
                row(self._file, self._size, STRETCH, self._labelled["sheet"], gap=10),
                (self.sheet, 1),
                self._question,
                self._result,
                self.notes,
                options,
                foot,
                margin=12,
                gap=8,
            )
        )
        self._task = Task(self)
        self._task.done.connect(self._show)
        self._show(self._found)
        self._start(settings)

    def _options(self) -> QWidget:
        self.how = {key: Dropdown(key.capitalize()) for key in ("sheet", *_HOW_TO_READ)}
        for key, choice in self.how.items():
            choice.activated.connect(functools.partial(self._on_option, key))
        self.how["transpose"].setMinimumContentsLength(3)
        self.missing = QLineEdit(placeholderText="such as 99")
        self.missing.setMinimumWidth(90)
        self.missing.setAccessibleName("Missing")
        self.missing.setToolTip(tip(Data.params()["missing"].help))
        self.missing.editingFinished.connect(self._on_missing)
        editors: dict[str, QWidget] = {**self.how, "missing": self.missing}
        self._labelled = {
            key: holder(row(label(key.capitalize(), "muted", wrap=False), (editor, 1)))
            for key, editor in editors.items()
        }
        parts = [(self._labelled[key], 1) for key in (*_HOW_TO_READ, "missing")]
        options = holder(row(*parts, gap=12))
        options.hide()
        return options

    def _start(self, settings: Settings) -> None:
        self.use.setEnabled(False)
        self.answers.setEnabled(False)
        self._size.setText("Reading…")
        self._settings = settings
        self._task.start(functools.partial(inspect, settings, not self._has_own_roles))

    def _change(self, values: Mapping[str, Any]) -> None:
        settings = self._settings
        if "sheet" in values:  # the settings for another sheet do not apply to this one
            self._has_own_roles = False
            settings = {"file": settings["file"]}
        elif "transpose" in values:  # the settings for the old rows and columns no longer apply
            self._has_own_roles = False
            kept = {"file", "sheet", "hidden_rows", *_HOW_TO_READ} - {"header"}
            settings = {key: value for key, value in settings.items() if key in kept}
        elif not set(values) <= {*_HOW_TO_READ, "missing", "skip_rows", "hidden_rows"}:
            self._has_own_roles = True
        self._start(with_values(settings, values))

    def _on_browse(self) -> None:
        start = Path(self._settings["file"]).parent
        if path := prompts.data_to_import(self, start):
            self._has_own_roles = False
            self._start({"file": str(path)})

    def _on_option(self, key: str, *_: object) -> None:
        self._change({key: self.how[key].value()})

    def _on_missing(self) -> None:
        codes = [code.strip() for code in self.missing.text().split(",") if code.strip()]
        if codes != self._missing_codes():
            self._change({"missing": codes or None})

    def _on_role(self, at: int, role: Role | None) -> None:
        names = self._found.preview.references
        roles = {names[place]: one for place, one in self._found.roles.items()}
        self._has_own_roles = True
        settings = self._settings
        if (
            settings.get("arm") == HEADINGS and HEADINGS not in names
        ):  # the keys hold words, not columns
            settings = with_values(settings, dict.fromkeys(("arm", "reward", "trials")))
            roles = {}
        settings = with_role(settings, roles, names[at], role)
        if role is None and at in self._found.roles:  # "none" prevents a new question about it
            key = self._found.roles[at].key
            if key in Data.params() and "none" in Data.params()[key].words:
                settings[key] = "none"
        if role and role.many:
            settings[role.key] = sorted(settings[role.key], key=names.index)
        self._start(settings)

    def _on_row(self, number: int) -> None:
        given = self._settings.get("skip_rows")
        skipped = set(given) if isinstance(given, list) else set()
        if number in self._found.preview.left_out and number not in skipped:
            if not skipped:  # the row was left out automatically, and only "none" undoes that
                self._change({"skip_rows": "none"})
            return
        self._change({"skip_rows": sorted(skipped ^ {number}) or None})

    def _on_use(self) -> None:
        self.chosen.emit(self._found.testbed)
        self.accept()

    def _show(self, found: Inspection) -> None:
        self._found = found
        self._settings = found.settings
        preview = found.preview
        fault = found.fault
        self._file.setText(Path(found.settings["file"]).name)
        size = f"{preview.size:,} rows. Click a heading to say what its column is."
        self._size.setText(size if preview.size else "")
        self.sheet.show_preview(preview, found.roles, found.rows_in_question())
        self.message.setText(_described(fault) if fault else "")
        self.answers.offer(fault.answers if fault else ())
        self.answers.setEnabled(True)
        mark_faulty(self._question, not found.is_question)
        self._question.setVisible(fault is not None)
        self._show_options(found)
        self._show_arms(found.testbed)
        self.use.setEnabled(found.testbed is not None)

    def _show_options(self, found: Inspection) -> None:
        sheets = found.preview.sheets
        self.how["sheet"].offer([(name, name) for name in sheets], found.preview.sheet)
        self._labelled["sheet"].setVisible(len(sheets) > 1)
        for key, choices in _HOW_TO_READ.items():
            default = Data.default(key)
            given = found.settings.get(key, default)
            offered = {default: "Automatic", **choices}
            offered.setdefault(given, str(given))
            self.how[key].offer(list(offered.items()), given)
        for key in ("separator", "encoding"):
            self._labelled[key].setEnabled(found.preview.is_text)
        self.missing.setText(", ".join(self._missing_codes()))

    def _missing_codes(self) -> list[str]:
        given = self._settings.get("missing")
        return list(map(str, given)) if isinstance(given, list) else []

    def _show_arms(self, testbed: Data | Classification | None) -> None:
        self._result.setVisible(testbed is not None)
        if testbed is None:
            self.picture.show_figure(Figure())
            say(self.notes, "")
            return
        if isinstance(testbed, Classification):
            labelled = testbed.labelled()
            counts: Sequence[float] = labelled.counts
            means = labelled.shares
            caption = "◆ is what always guessing that label earns."
        else:
            counts = testbed.observed().counts
            means = testbed.observed().means
            caption = "Each arm's rewards; ◆ is their mean."
        names = testbed.arm_names()[:_MOST_ARMS]
        rows = [
            [name, f"{count:,.0f}", numeral(mean)]
            for name, count, mean in zip(names, counts, means, strict=False)
        ]
        self.arms.fill(TextTable.with_help(_headings(testbed), rows))
        self.picture.show_figure(arms(testbed, means, look().theme, caption))
        notes = " ".join([testbed.doubt(), *testbed.read_notes()]).strip()
        say(self.notes, notes if len(notes) <= _LONGEST_NOTES else f"{notes[:_LONGEST_NOTES]}…")
        self.notes.setToolTip(tip(notes))
