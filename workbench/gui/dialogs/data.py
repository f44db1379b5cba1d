"""Importing a data file: its first rows, the columns to use, and the arms that they give."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from workbench.datafiles.layout import propose
from workbench.datafiles.sheet import SEPARATORS, open_sheet
from workbench.declare import InputError
from workbench.gui.common.grid import Grid
from workbench.gui.common.look import look
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import (
    Choice,
    Dialog,
    Plot,
    button,
    column,
    label,
    row,
    sentence,
)
from workbench.gui.dialogs import prompts
from workbench.numerals import numeral
from workbench.plots.arms import arms
from workbench.plots.figure import Figure
from workbench.testbeds.data import Data

DATA_FILES = "Data (*.csv *.tsv *.txt *.dat *.tab)"
_ROWS, _COLUMNS, _ARMS = 30, 60, 300
_HOW_TO_READ: dict[str, list[tuple[Any, str]]] = {
    "separator": [("auto", "Automatic"), *((name, name.capitalize()) for name in SEPARATORS)],
    "decimal": [("auto", "Automatic"), ("point", "Point: 1.5"), ("comma", "Comma: 1,5")],
    "header": [("auto", "Automatic"), (True, "Names the columns"), (False, "None")],
}


@dataclass(frozen=True)
class _Reading:
    settings: dict[str, Any]
    names: tuple[str, ...] = ()
    rows: tuple[list[str], ...] = ()
    testbed: Data | None = None
    problem: str = ""


def _read(settings: dict[str, Any], guess: bool) -> _Reading:
    reading = _Reading(settings)
    try:
        how = (settings.get(key, "auto") for key in ("separator", "header"))
        sheet = open_sheet(Path(settings["file"]), next(how), next(how), ())
        names = tuple(
            name if name and sheet.names.count(name) == 1 else str(at + 1)
            for at, name in enumerate(sheet.names)
        )
        if guess:
            arm, reward = propose(sheet) or (None, None)
            settings = settings | {"arm": arm, "reward": reward}
        reading = _Reading(settings, names, tuple(sheet.sample[:_ROWS]))
        testbed = Data.from_data(settings)
        testbed.problem(1)  # reads the file and works out its means, off the GUI thread
        return replace(reading, testbed=testbed)
    except InputError as error:
        return replace(reading, problem=sentence(error.faults[0].reason))


class DataDialog(Dialog):
    chosen = Signal(object)  # the testbed

    def __init__(self, parent: QWidget, settings: dict[str, Any]) -> None:
        """With only a file among the settings, the columns are proposed."""
        super().__init__(parent, "Import data", 900, 620)
        self._reading = _Reading(settings)
        self._file, self.message = label(role="heading"), label()
        self.sample, self.arms = Grid("First rows of the file"), Grid("Arms")
        self.shape = Choice("Layout")
        self.arm, self.reward = Choice("Arm column"), Choice("Reward column")
        self.how = {key: Choice(key.capitalize()) for key in _HOW_TO_READ}
        self.picture = Plot("Each arm's rewards", zoomable=False)
        self.use = button("Use this data", self._use)
        columns, reading = QFormLayout(), QFormLayout()
        for name, choice in {
            "&Layout": self.shape,
            "&Arm": self.arm,
            "&Reward": self.reward,
        }.items():
            columns.addRow(name, choice)
            choice.activated.connect(functools.partial(self._reread, False))
        for key, choice in self.how.items():
            reading.addRow(f"&{key.capitalize()}", choice)
            choice.activated.connect(functools.partial(self._reread, key != "decimal"))
        self.setLayout(
            column(
                row((self._file, 1), button("Another file…", self._browse)),
                (self.sample, 2),
                row((columns, 3), (reading, 2), gap=20),
                (row((self.arms, 2), (self.picture, 3)), 3),
                self.message,
                self.buttons(self.use),
                margin=12,
                gap=8,
            )
        )
        self._task = Task(self)
        self._task.done.connect(self._show)
        self._show(self._reading)
        self._start(settings, guess=list(settings) == ["file"])

    def _start(self, settings: dict[str, Any], guess: bool) -> None:
        self.use.setEnabled(False)
        self.message.setText("Reading…")
        self._task.start(functools.partial(_read, settings, guess))

    def _browse(self) -> None:
        start = Path(self._reading.settings["file"]).parent
        if path := prompts.file_to_open(self, "Import data", start, DATA_FILES):
            self._start({"file": str(path)}, guess=True)

    def _reread(self, guess: bool, *_: object) -> None:
        is_log = self.shape.value() == "log"
        settings = self._reading.settings | {key: one.value() for key, one in self.how.items()}
        settings |= {"columns": None, "mode": "resample"} if is_log else {}
        for key, choice in (("arm", self.arm), ("reward", self.reward)):
            settings[key] = choice.value() if is_log else None
        self._start(settings, guess)

    def _show(self, reading: _Reading) -> None:
        self._reading, settings, names = reading, reading.settings, reading.names
        self._file.setText(Path(settings["file"]).name)
        layouts = [("log", "A log: one pull a row"), ("table", "A table: one column an arm")]
        self.shape.offer(layouts, "log" if settings.get("arm") else "table")
        folded = {name.casefold(): name for name in names}
        for key, choice, usual in (
            ("arm", self.arm, names[:1]),
            ("reward", self.reward, names[-1:]),
        ):
            current = folded.get(str(settings.get(key)).strip().casefold(), "".join(usual))
            choice.offer([(name, name) for name in names], current)
            choice.setEnabled(bool(settings.get("arm")))
        for key, choice in self.how.items():
            choice.offer(_HOW_TO_READ[key], settings.get(key))
        headings = dict.fromkeys(names[:_COLUMNS], "")
        rows = [[cell[:60] for cell in cells[: len(headings)]] for cells in reading.rows]
        self.sample.fill(headings, rows, names=0)
        self._show_arms(reading.testbed)
        self.message.setText(
            reading.problem or " ".join(reading.testbed.notes() if reading.testbed else ())
        )
        self.message.setProperty("role", "fault" if reading.problem else "caution")
        self.message.style().polish(self.message)
        self.use.setEnabled(reading.testbed is not None)

    def _show_arms(self, testbed: Data | None) -> None:
        rows, drawn = [], Figure(empty="Each arm's rewards will appear here.")
        if testbed:
            seen = testbed.observed()
            for name, rewards, mean in zip(
                seen.labels, seen.rewards, seen.means[:_ARMS], strict=False
            ):
                rows.append([name, f"{len(rewards):,}", numeral(mean)])
            drawn = arms(testbed, seen.means, look().theme, "Each arm's rewards; ◆ is their mean.")
        self.arms.fill({"Arm": "", "Rewards": "How many the file has.", "Mean": ""}, rows)
        self.picture.show_figure(drawn)

    def _use(self) -> None:
        self.chosen.emit(self._reading.testbed)
        self.accept()
