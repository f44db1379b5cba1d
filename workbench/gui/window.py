"""The main window. It only wires its parts together."""

import contextlib
import time
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QDockWidget,
    QMainWindow,
    QWidget,
)

from workbench.gui import preferences
from workbench.gui.commands import Commands
from workbench.gui.dialogs import guide
from workbench.gui.dialogs.game import GameDialog
from workbench.gui.dialogs.lab import LabDialog
from workbench.gui.dialogs.planner import PlannerDialog
from workbench.gui.dialogs.settings import SettingsDialog
from workbench.gui.dialogs.statistics import StatisticsDialog
from workbench.gui.docks import USUAL, WIDE, PlotDocks, state_of
from workbench.gui.document import Document
from workbench.gui.exporting import Exporting
from workbench.gui.filing import Filing
from workbench.gui.forms.entry import commit_typing
from workbench.gui.look import MODES, look
from workbench.gui.panels.agents import AgentsPanel
from workbench.gui.panels.banner import Banner
from workbench.gui.panels.leaderboard import LeaderboardPanel
from workbench.gui.panels.lesson import LessonPanel
from workbench.gui.panels.status import Status
from workbench.gui.panels.testbed import TestbedPanel
from workbench.gui.panels.timeline import Timeline
from workbench.gui.panels.why import WhyPanel
from workbench.gui.recovery import Recovery
from workbench.gui.toolbar import Toolbar
from workbench.gui.transport import USUAL_PACE, Transport
from workbench.gui.widgets import column, holder, scrolling, tool
from workbench.plots.scene import Options
from workbench.teaching.labs import LABS
from workbench.teaching.lessons import Lesson

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_READING_SECONDS = 0.2  # numbers that change faster than this cannot be read
_LARGE = QSize(1920, 1100)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        mode = preferences.recall("theme", MODES[0])
        look().choose(mode if mode in MODES else MODES[0], presenting=False)
        self.setAcceptDrops(True)
        self.document = Document(self)
        self.transport = Transport(self.document, self)
        self.filing, self.exporting = Filing(self.document, self), Exporting(self.transport, self)
        self.recovery = Recovery(self.document, self)
        self.docks, self.banner = PlotDocks(self.transport), Banner(self.transport)
        self.timeline, self.status = Timeline(self.transport), Status(self.transport)
        self.testbed, self.agents = TestbedPanel(self.transport), AgentsPanel(self.document)
        self.why, self.leaderboard = WhyPanel(), LeaderboardPanel(self.transport)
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
        self._own_layout: dict[str, object] | None = None  # while a lesson has its own
        self._panels_shown = 0.0
        self._connect()
        self._restore_layout()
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
        for signal in (document.changed, document.renamed, document.history.cleanChanged):
            signal.connect(self._follow_title)
        document.replaced.connect(self._leave_lesson)
        transport.commanded.connect(self._follow_wish)
        transport.framed.connect(self._show_panels)
        look().changed.connect(self._follow_look)
        document.changed.connect(self._follow_wish)
        self.agents.picked.connect(lambda agent: transport.watch(agent, transport.wish.run))
        self.banner.agent_blamed.connect(self.agents.select)
        self.filing.agent_loaded.connect(self.agents.add)
        self.testbed.data_requested.connect(self.filing.edit_data)
        self.leaderboard.details_requested.connect(self.show_statistics)
        self.lesson.lesson_requested.connect(self.open_lesson)
        self.lesson.lab_requested.connect(self.open_lab)
        self.docks.menu_requested.connect(commands.show_plot_menu)
        for teller in (self.filing, self.exporting):
            teller.told.connect(self.status.tell)
        for name in ("why", "leaderboard"):
            self.panels[name].visibilityChanged.connect(self._show_panels_soon)
        self._soon = QTimer(self, singleShot=True, interval=round(1000 * _READING_SECONDS))
        self._soon.timeout.connect(self._show_panels)
        self._was_studying = False

    def _follow_title(self) -> None:
        self.setWindowTitle(f"{self.document.title.replace('[*]', '')}[*] – Bandit Workbench")
        self.setWindowModified(not self.document.history.isClean())

    def _follow_wish(self) -> None:
        self.agents.select(self.transport.wish.agent)
        if self.transport.is_study and not self._was_studying:
            self.docks.bring_forward("study")
        elif self._was_studying and self.transport.wish.experiment and not self.transport.focus:
            self.docks.bring_forward("reward")
        if self.transport.wish.experiment or self.transport.wish.swept:
            self._was_studying = self.transport.wish.swept is not None

    def _follow_look(self) -> None:
        self._size_panels()
        self._show_panels()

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
            self.why.show_watch(self.transport.frame.watch, moving)
        if self.leaderboard.isVisible():
            self.leaderboard.board.refresh()

    # Layout.

    def reset_layout(self) -> None:
        self._own_layout = None
        self.docks.arrange(state_of(WIDE if self.width() >= 1800 else USUAL))
        self._show_only("why", "leaderboard")

    def _show_only(self, *right: str) -> None:
        for name, panel in self.panels.items():
            is_left = name in ("testbed", "agents")
            self.addDockWidget(_LEFT if is_left else _RIGHT, panel)
            panel.setVisible(is_left or name in right)
        self._size_panels()

    def _size_panels(self) -> None:
        heights = {"testbed": 51, "agents": 49, "lesson": 70, "why": 66, "leaderboard": 34}
        panels, width = list(self.panels.values()), round(296 * look().magnification)
        self.resizeDocks(panels, [width] * len(panels), Qt.Orientation.Horizontal)
        self.resizeDocks(
            panels, [10 * heights[name] for name in self.panels], Qt.Orientation.Vertical
        )

    def _layout(self) -> dict[str, object]:
        panels = bytes(self.saveState().toBase64().data()).decode()
        return self._own_layout or {"plots": self.docks.state(), "panels": panels}

    def _apply_layout(self, layout: dict[str, object]) -> None:
        self.reset_layout()
        try:
            self.docks.arrange(layout["plots"])
            if not self.restoreState(QByteArray.fromBase64(str(layout["panels"]).encode())):
                raise ValueError
        except Exception:  # pyqtgraph raises plain exceptions for a state that it cannot use
            self.reset_layout()
        self.panels["lesson"].hide()

    def _restore_layout(self) -> None:
        room = self.screen().availableSize()
        self.resize(room.boundedTo(_LARGE))
        if self.size() == room:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromBase64(preferences.recall("geometry", "").encode()))
        if layout := preferences.recall("layout", dict[str, object]()):
            self._apply_layout(layout)
        else:
            self.reset_layout()

    # Lessons and dialogs.

    def open_lesson(self, lesson: Lesson) -> None:
        own = self._layout()
        self.document.replaced.disconnect(self._leave_lesson)
        started = self.filing.start_from(lesson.experiment)
        self.document.replaced.connect(self._leave_lesson)
        if started:
            self._own_layout = own
            self.lesson.show_lesson(lesson)
            self.docks.arrange(state_of(lesson.layout))
            self._show_only("lesson", *lesson.panels)
            self.transport.set_options(**vars(Options(**lesson.options)))
            self.transport.set_pace(USUAL_PACE)
            self.transport.watch(lesson.watch, lesson.run - 1)

    def _leave_lesson(self) -> None:
        if self._own_layout:
            self._apply_layout(self._own_layout)
            self.transport.set_options(**vars(Options()))

    def open_lab(self, name: str) -> None:
        LabDialog(self, LABS[name]).show()

    def play_game(self) -> None:
        """Whatever would give the truth away is out of sight meanwhile."""
        if experiment := self.transport.wish.experiment:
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
        (self.findChild(StatisticsDialog) or StatisticsDialog(self, self.transport)).show()

    def show_guide(self) -> None:
        guide.GuideDialog(self).show()

    def show_about(self) -> None:
        guide.about(self)

    # Events.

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
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        preferences.remember(geometry=geometry, layout=self._layout(), theme=look().mode)
        self.recovery.close()
        self.document.history.blockSignals(True)  # it announces its own end to whatever is left
        self.transport.worker.stop()
        event.accept()
