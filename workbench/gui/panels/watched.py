"""Lets the user choose which agent is watched, and in which run."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from workbench.gui.forms.entry import EntryBox
from workbench.gui.running.transport import Transport
from workbench.results.watch import RANKS
from workbench.widgets.look import look
from workbench.widgets.widgets import STRETCH, Dropdown, holder, label, mark_faulty, row, tip

_AROUND_NAME = 42  # pixels of padding, arrow and gap


class WatchedBar(QWidget):
    """A list of the agents, and a box for the run's number or rank."""

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self.agent = Dropdown("Watched agent", "The agent that is looked inside.")
        self.agent.activated.connect(self._on_agent_chosen)
        self.run = EntryBox(self._fill_menu)
        self.run.setAccessibleName("Watched run")
        self.run.committed.connect(self._on_run_chosen)
        self._run_part = holder(row(label("run", "muted", wrap=False), self.run, STRETCH))
        self._line = row((self.agent, 1), self._run_part)
        self.setLayout(self._line)
        transport.commanded.connect(self._on_commanded)
        look().changed.connect(self._on_commanded)

    def _fill_menu(self, menu: QMenu) -> None:
        menu.addAction("The first", partial(self._on_run_chosen, "1"))
        watched = self._transport.watched
        score = "reward" if watched and not watched.problem.has_truth else "regret"
        for rank in RANKS:
            menu.addAction(f"The {rank} by {score}", partial(self._on_run_chosen, rank))

    def _on_agent_chosen(self) -> None:
        self._transport.watch(self.agent.value(), self._transport.request.run)

    def _on_run_chosen(self, typed: str) -> None:
        text = typed.strip().lower().replace(",", "")
        request = self._transport.request
        runs = request.experiment.runs if request.experiment else 0
        known = text in RANKS or (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= runs)
        mark_faulty(self.run, not known)
        if known:
            self._transport.watch(request.agent, text if text in RANKS else int(text) - 1)

    def _on_commanded(self) -> None:
        request = self._transport.request
        experiment = request.experiment
        self.setEnabled(experiment is not None)
        if experiment is None:
            self.agent.offer([], None)
            return
        names = experiment.names()
        self.agent.offer(list(enumerate(names)), min(request.agent, len(names) - 1))
        run = request.run
        text = run if isinstance(run, str) else str(min(run + 1, experiment.runs))
        self.run.show_text(text)
        self.run.setFixedWidth(self.run.fontMetrics().horizontalAdvance(f"{text}0") + 44)
        self.run.setToolTip(tip(f"1 to {experiment.runs:,}, or {', '.join(RANKS)}."))
        mark_faulty(self.run, False)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Give the agent's name a line of its own if it is long."""
        name = self.agent.fontMetrics().horizontalAdvance(self.agent.currentText())
        is_long = name + _AROUND_NAME + self._run_part.sizeHint().width() > self.width()
        ways = QBoxLayout.Direction
        self._line.setDirection(ways.TopToBottom if is_long else ways.LeftToRight)
