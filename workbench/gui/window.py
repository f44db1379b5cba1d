"""The main window. It only wires its parts together."""

import contextlib
import time
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QDockWidget,
    QMainWindow,
    QWidget,
)

from workbench.gui.common import preferences
from workbench.gui.common.look import MODES, look
from workbench.gui.common.widgets import column, holder, scrolling, tool
from workbench.gui.dialogs import guide
from workbench.gui.dialogs.game import GameDialog
from workbench.gui.dialogs.lab import LabDialog
from workbench.gui.dialogs.planner import PlannerDialog
from workbench.gui.dialogs.settings import SettingsDialog
from workbench.gui.dialogs.statistics import StatisticsDialog
from workbench.gui.editing.document import Document
from workbench.gui.files.exporting import Exporting
from workbench.gui.files.filing import Filing
from workbench.gui.files.recovery import Recovery
from workbench.gui.forms.entry import commit_typing
from workbench.gui.panels.agents import AgentsPanel
from workbench.gui.panels.banner import Banner
from workbench.gui.panels.leaderboard import LeaderboardPanel
from workbench.gui.panels.lesson import LessonPanel
from workbench.gui.panels.status import Status
from workbench.gui.panels.testbed import TestbedPanel
from workbench.gui.panels.timeline import Timeline
from workbench.gui.panels.why import WhyPanel
from workbench.gui.running.display import Display
from workbench.gui.running.focus import StudyFocus
from workbench.gui.running.transport import USUAL_PACE, Transport
from workbench.gui.shell.arrangement import Arrangement
from workbench.gui.shell.commands import Commands
from workbench.gui.shell.docks import PlotDocks
from workbench.gui.shell.toolbar import Toolbar
from workbench.teaching.labs import LABS
from workbench.teaching.lessons import Lesson

_READING_SECONDS = 0.2  # numbers that change faster than this cannot be read


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        mode = preferences.recall("theme", MODES[0])
        look().choose(mode if mode in MODES else MODES[0], presenting=False)
        self.setAcceptDrops(True)
        self.document = Document(self)
        self.transport = Transport(self.document, self)
        self.display = Display(self.transport)
        self.study_focus = StudyFocus(self.transport)
        self.filing, self.exporting = Filing(self.document, self), Exporting(self.display, self)
        self.recovery = Recovery(self.document, self)
        self.docks, self.banner = PlotDocks(self.display), Banner(self.transport, self.study_focus)
        self.timeline, self.status = Timeline(self.transport), Status(self.transport)
        self.testbed, self.agents = TestbedPanel(self.transport), AgentsPanel(self.document)
        self.why, self.leaderboard = WhyPanel(), LeaderboardPanel(self.display)
        self.lesson = LessonPanel()
        self.panels = {
            "testbed": self._panel("Testbed", scrolling(self.testbed)),
            "agents": self._panel("Agents", scrolling(self.agents)),
            "lesson": self._panel("Lesson", self.lesson),
            "why": self._panel("Why this arm?", self.why),
            "leaderboard": self._panel("Leaderboard", self.leaderboard),
        }
        self.commands = Commands(self)
        self.toolbar = Toolbar(self.transport, self.commands)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setCentralWidget(holder(column(self.banner, (self.docks, 1), self.timeline, gap=0)))
        self._panels_shown = 0.0
        self.arrangement = Arrangement(self, self.docks, self.panels)
        self._connect()
        self.docks.setFocus()
        self.transport.worker.start()

    def _panel(self, title: str, content: QWidget) -> QDockWidget:
        panel = QDockWidget(title, self)
        panel.setObjectName(title)
        panel.setWidget(content)
        features = QDockWidget.DockWidgetFeature
        panel.setFeatures(features.DockWidgetClosable | features.DockWidgetMovable)
        return panel

    def _connect(self) -> None:
        document, transport, commands = self.document, self.transport, self.commands
        for name in ("add", "duplicate", "rename", "recolour", "pin", "remove"):
            self.agents.tools.addWidget(tool(commands[name], text=name == "add"))
            self.agents.list.addAction(commands[name])
        self.agents.tools.insertStretch(1)
        QWidget.setTabOrder(self.timeline.slider, self.testbed.kind)
        QWidget.setTabOrder(self.testbed.kind, self.testbed.columns)
        for signal in (document.changed, document.renamed, document.history.cleanChanged):
            signal.connect(self._follow_title)
        document.replaced.connect(self._leave_lesson)
        transport.commanded.connect(self._follow_wish)
        transport.updated.connect(self._show_panels)
        look().changed.connect(self._show_panels)
        document.changed.connect(self._follow_wish)
        self.agents.picked.connect(lambda agent: transport.watch(agent, transport.request.run))
        self.banner.agent_blamed.connect(self.agents.select)
        self.filing.agent_loaded.connect(self.agents.add)
        self.testbed.data_requested.connect(self.filing.edit_data)
        self.leaderboard.details_requested.connect(self.show_statistics)
        self.lesson.lesson_requested.connect(self.open_lesson)
        self.lesson.lab_requested.connect(self.open_lab)
        self.docks.views["study"].picked.connect(self.study_focus.open)
        self.docks.menu_requested.connect(commands.show_plot_menu)
        for teller in (self.filing, self.exporting):
            teller.told.connect(self.status.tell)
        for name in ("why", "leaderboard"):
            self.panels[name].visibilityChanged.connect(self._show_panels_soon)
        self._soon = QTimer(self, singleShot=True, interval=round(1000 * _READING_SECONDS))
        self._soon.timeout.connect(self._show_panels)
        self._was_study = False

    def _follow_title(self) -> None:
        self.setWindowTitle(f"{self.document.title.replace('[*]', '')}[*] – Bandit Workbench")
        self.setWindowModified(not self.document.history.isClean())

    def _follow_wish(self) -> None:
        self.agents.select(self.transport.request.agent)
        if self.document.value and self.transport.is_study != self._was_study:
            self._was_study = self.transport.is_study
            self.arrangement.suit(self._was_study)

    def _show_panels_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _show_panels(self) -> None:
        moving, now = self.transport.is_running, time.monotonic()
        if moving and now - self._panels_shown < _READING_SECONDS:
            self._show_panels_soon()
            return
        self._panels_shown = now
        if self.why.isVisible():
            self.why.show_watch(self.transport.snapshot.watch, moving)
        if self.leaderboard.isVisible():
            self.leaderboard.board.refresh()

    def open_lesson(self, lesson: Lesson) -> None:
        if self.filing.start_from(lesson.experiment):
            self.lesson.show_lesson(lesson)
            self.arrangement.lend("lesson", lesson.layout, ["lesson", *lesson.panels])
            self.display.set_options(**lesson.options)
            self.transport.set_pace(USUAL_PACE)
            self.transport.watch(lesson.watch, lesson.run - 1)

    def _leave_lesson(self) -> None:
        self.arrangement.take_back("lesson")
        if self.lesson.lesson:
            self.lesson.lesson = None
            self.display.reset_options()

    def open_lab(self, name: str) -> None:
        LabDialog(self, LABS[name]).show()

    def play_game(self) -> None:
        """Whatever would give the truth away is out of sight meanwhile."""
        if experiment := self.transport.request.experiment:
            telling = (self.docks, self.testbed, self.why, self.leaderboard)
            dialog = GameDialog(self, experiment)
            for part in telling:
                policy = part.sizePolicy()
                policy.setRetainSizeWhenHidden(True)
                part.setSizePolicy(policy)
                part.hide()
                dialog.finished.connect(part.show)
            dialog.open()

    def plan_test(self) -> None:
        dialog = PlannerDialog(self)
        dialog.chosen.connect(self.filing.start_from)
        dialog.open()

    def edit_settings(self) -> None:
        SettingsDialog(self, self.document).open()

    def show_statistics(self) -> None:
        (self.findChild(StatisticsDialog) or StatisticsDialog(self, self.display)).show()

    def show_guide(self) -> None:
        guide.GuideDialog(self).show()

    def show_about(self) -> None:
        guide.about(self)

    def event(self, event: QEvent) -> bool:
        """The space bar presses a button that has the focus, rather than Run."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            presses = isinstance(self.focusWidget(), QAbstractButton | QComboBox)
            if presses and event.key() == Qt.Key.Key_Space:
                event.accept()
                return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            self.filing.take(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        commit_typing(self)
        if self.exporting.writer.is_busy:
            self.status.tell("Closing as soon as the export is written…")
            self.exporting.idle.connect(self.close, Qt.ConnectionType.SingleShotConnection)
        if self.exporting.writer.is_busy or not self.filing.may_discard():
            event.ignore()
            return
        for dialog in self.findChildren(QDialog):
            with contextlib.suppress(RuntimeError):  # it went with the dialog that owned it
                dialog.reject()
        self.arrangement.remember()
        self.recovery.close()
        self.document.history.blockSignals(True)  # it announces its own end to whatever is left
        self.transport.worker.stop()
        event.accept()
