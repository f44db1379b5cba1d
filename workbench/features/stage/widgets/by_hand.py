"""The panel in which a user types pulls and rewards, to see what an agent learns from each."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.base.declare.typed_numbers import number
from workbench.base.numerals import numeral
from workbench.base.text_table import TextTable
from workbench.engine.child_process.child import run_isolated
from workbench.experiment import Cell, Experiment
from workbench.features.stage.by_hand import (
    EXERCISE_PULLS,
    Pull,
    Worksheet,
    exercise_experiment,
    work_by_hand,
)
from workbench.features.stage.widgets.view import StageView
from workbench.widgets.look import letters
from workbench.widgets.table_view import TableView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    STRETCH,
    Dropdown,
    button,
    column,
    label,
    mark_faulty,
    row,
    say,
    sentence,
)

_PULL_SECONDS = 1.5
_VERDICTS = {"greedy": "greedy", "tie": "a tie", "explores": "exploratory"}
_HOW = (
    "Choose an arm, type its reward and press Enter. A pull is greedy if its arm alone had the "
    "largest estimate, and exploratory if another had a larger one."
)


class ByHandPanel(QWidget):
    """The entry fields, the stage, and a table of the agent's values after each pull."""

    changed = Signal()  # there is a new `sheet`

    def __init__(self) -> None:
        super().__init__()
        self.sheet: Worksheet | None = None
        self._experiment: Experiment | None = None
        self._cells: list[Cell] = []
        self._pulls: list[Pull] = []  # as typed; the sheet may still be catching up
        self.view = StageView()
        self.view.set_truth(False)
        self.view.set_pullable(True)
        self.view.arm_pulled.connect(self._on_arm_clicked)
        self.agent = Dropdown("Agent")
        self.arm = Dropdown("Arm")
        self.agent.setSizeAdjustPolicy(Dropdown.SizeAdjustPolicy.AdjustToContents)
        self.agent.activated.connect(self._work)
        self.reward = QLineEdit(placeholderText="reward")
        self.reward.setMaximumWidth(letters(15))
        self.reward.setAccessibleName("Reward")
        self.reward.returnPressed.connect(self._add)
        self.add = button("Add", self._add)
        self.undo = button("Take back", lambda: self._replace(self._pulls[:-1]))
        self.clear = button("Start again", self._start_again)
        self._own: Experiment | None = None  # to return to after the exercise
        self.exercise = button(
            "Exercise 2.2",
            lambda: self._begin(exercise_experiment(), 0, EXERCISE_PULLS),
            "Sutton and Barto's five pulls on four arms: which of them must have explored?",
        )
        self.fault = label(role="fault")
        self.table = TableView("Every estimate, before and after each pull")
        entry = row(self.agent, self.arm, self.reward, self.add, self.undo, self.clear, STRETCH)
        entry.addWidget(self.exercise)
        top = column(entry, label(_HOW, "muted"), self.fault, margin=8, gap=4)
        self.setLayout(column(top, (self.view, 3), (column(self.table, margin=8), 2), gap=0))
        self._task = Task(self)
        self._task.done.connect(self._on_worked)
        self._task.failed.connect(self._on_refused)
        say(self.fault, "")

    def load(self, experiment: Experiment, agent: int = 0, pulls: Sequence[Pull] = ()) -> None:
        """Start a worksheet for the agent with this index. A pull is an arm and a reward."""
        self._own = experiment
        self._begin(experiment, agent, pulls)

    def _start_again(self) -> None:
        if self._own and self._own is not self._experiment:
            self.load(self._own)
        else:
            self._replace([])

    def _begin(self, experiment: Experiment, agent: int, pulls: Sequence[Pull]) -> None:
        self._experiment = experiment
        self.sheet = None
        own = (cell for cell in experiment.cells if cell.agent_index == agent)
        first = next(own, experiment.cells[0])
        cells = [cell for cell in experiment.cells if cell.testbed_index == first.testbed_index]
        self._cells = cells
        self.agent.offer([(at, cell.label) for at, cell in enumerate(cells)], cells.index(first))
        names = first.testbed.arm_names()
        self.arm.offer([(arm, f"Arm {name}") for arm, name in enumerate(names)], 0)
        self._replace(pulls)
        self.reward.setFocus()

    def _on_arm_clicked(self, arm: int) -> None:
        self.arm.setCurrentIndex(arm)
        self.reward.setFocus()

    def _add(self) -> None:
        reward = number(self.reward.text())
        if isinstance(reward, str):
            self._complain("Type the reward as a number, such as −1 or 0.5.")
            return
        self.reward.clear()  # or the next reward would be typed into this one
        self._replace([*self._pulls, (self.arm.value(), reward)])

    def _complain(self, message: str) -> None:
        say(self.fault, message)
        mark_faulty(self.reward, bool(message))

    def _replace(self, pulls: Sequence[Pull]) -> None:
        self._pulls = list(pulls)
        self._work()

    def _work(self) -> None:
        experiment = self._experiment
        if experiment:
            cell = self._cells[self.agent.value()]
            job = functools.partial(work_by_hand, experiment, cell, tuple(self._pulls))
            self._task.start(lambda: run_isolated(experiment, job))

    def _on_refused(self, error: Exception) -> None:
        self._complain(sentence(str(error)))
        if self.sheet:
            self._pulls = [(line.arm, line.reward) for line in self.sheet.lines]
        else:
            self.view.show_message("")

    def _on_worked(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self._complain("")
        self.undo.setEnabled(bool(sheet.lines))
        self.view.show_state(sheet.state, _PULL_SECONDS)
        self._fill_table(sheet)
        self.changed.emit()

    def _fill_table(self, sheet: Worksheet) -> None:
        state = sheet.state
        headings = {"Step": "", "Arm": "", "Reward": "", "The pull was": _HOW}
        headings |= {
            f"{sheet.symbol}({name})": "The arm's value; where it changed, before → after."
            for name in state.names
        }
        rows = []
        for step, line in enumerate(sheet.lines, 1):
            pairs = ((numeral(line.before[arm]), numeral(line.after[arm])) for arm in state.arms)
            estimates = [new if old == new else f"{old} → {new}" for old, new in pairs]
            arm = state.names[line.arm]
            rows.append([str(step), arm, numeral(line.reward), _VERDICTS[line.verdict], *estimates])
        self.table.fill(TextTable.with_help(headings, rows, len(headings)), lit=len(rows) - 1)
        self.table.scrollToBottom()
