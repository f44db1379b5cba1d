"""The main window, which makes its parts and connects them."""

import contextlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QMainWindow,
    QWidget,
)

from workbench.experiment import load
from workbench.features.importing.widgets.importer import Importer
from workbench.features.plots.catalogue import agents_to_trace
from workbench.gui.files.agent_files import AgentFiles
from workbench.gui.files.exporting import Exporting
from workbench.gui.files.filing import Filing
from workbench.gui.files.recovery import Recovery
from workbench.gui.forms.entry import commit_typing
from workbench.gui.panels.agents import AgentsPanel
from workbench.gui.panels.banner import Banner
from workbench.gui.panels.invitation import Invitation
from workbench.gui.panels.leaderboard import Differences, Leaderboard
from workbench.gui.panels.setup import SetupPanel
from workbench.gui.panels.stage import StagePane
from workbench.gui.panels.status import Status
from workbench.gui.panels.testbed import TestbedPanel
from workbench.gui.panels.why import WhyPanel
from workbench.gui.running.display import Display
from workbench.gui.running.focus import StudyFocus
from workbench.gui.running.slow_start import SlowStart
from workbench.gui.running.transport import Transport
from workbench.gui.shell import menus
from workbench.gui.shell.commands import Commands
from workbench.gui.shell.docks import Docks
from workbench.gui.shell.presenter import PresenterBar
from workbench.gui.shell.presenting import Presenting
from workbench.gui.shell.toolbar import Toolbar
from workbench.gui.shell.workspaces import Workspaces
from workbench.widgets import preferences
from workbench.widgets.editing.document import Document
from workbench.widgets.look import MODES, look
from workbench.widgets.widgets import column, holder

if TYPE_CHECKING:
    from workbench.features.lessons.widgets.workspace import LearnWorkspace

_LARGEST = QSize(1920, 1100)


class MainWindow(QMainWindow):
    """The application's window. Its parts do the work, and most are public attributes."""

    def __init__(self) -> None:
        mode = preferences.recall("theme", MODES[0])
        look().choose(mode if mode in MODES else MODES[0], presenting=False)
        super().__init__()  # after the look is chosen, since children inherit the window's font
        self.setAcceptDrops(True)
        self.installEventFilter(self)
        self.document = Document(self)
        self.transport = Transport(self.document, self)
        self.display = Display(self.transport)
        self.study_focus = StudyFocus(self.transport)
        self.slow_start = SlowStart(self.transport)
        self.filing = Filing(self.document, self)
        self.importer = Importer(self.document, self)
        self.agent_files = AgentFiles(self.document, self)
        self.exporting = Exporting(self.display, self)
        self.recovery = Recovery(self.document, self.agent_files, self)
        self._learn: LearnWorkspace | None = None
        self._make_workspaces()
        self.presenting = Presenting(self, self.workspaces, self.transport, self._shows_lesson)
        self._make_commands()
        self.toolbar = Toolbar(self.transport, self.commands, self.workspaces)
        self.timeline = self.toolbar.timeline
        self.status = Status(self.transport)
        self.setStatusBar(self.status)
        self.setCentralWidget(holder(column(self.toolbar, (self.workspaces, 1), gap=0)))
        self._connect()
        self._restore_geometry()
        self.workspaces.focus_page()
        self.transport.worker.start()

    def _make_workspaces(self) -> None:
        display = self.display
        transport = self.transport
        self.testbed = TestbedPanel(transport)
        self.agents = AgentsPanel(self.document)
        self.setup = SetupPanel(self.document, self.testbed, self.agents)
        self.banner = Banner(transport, self.study_focus, self.agent_files)
        self.stage = StagePane(transport)
        self.why = WhyPanel(display)
        ways_in = {
            "Play it yourself": self.play_game,
            "Take a lesson": lambda: self.workspaces.go_to("learn"),
            "Textbook figures": lambda: self._browse("figures"),
            "Your own data": lambda: self._browse("data"),
        }
        self.invitation = Invitation(transport, lambda: self.commands["run"].trigger(), ways_in)
        self.leaderboard = Leaderboard(display)
        self.differences = Differences(display, self.leaderboard)
        panels = {
            "stage": ("Stage", self.stage),
            "why": ("Why this arm?", self.why),
            "leaderboard": ("Leaderboard", self.leaderboard),
            "differences": ("Differences", self.differences),
        }
        self.docks = Docks(display, panels)
        self.presenter = PresenterBar(display, self.docks.front)
        pages = {"gallery": self._make_gallery, "learn": self._make_learn, "plan": self._make_plan}
        self.workspaces: Workspaces = Workspaces(
            transport, self.setup, self.banner, self.docks, self.invitation, self.presenter, pages
        )

    def _make_gallery(self) -> QWidget:
        from workbench.features.gallery.widgets.page import Gallery

        gallery = Gallery()
        gallery.experiment_chosen.connect(self._on_experiment_chosen)
        gallery.import_chosen.connect(self.importer.browse)
        gallery.plan_chosen.connect(partial(self.workspaces.go_to, "plan"))
        return gallery

    def _make_learn(self) -> QWidget:
        from workbench.features.lessons.widgets.workspace import LearnWorkspace

        learn = LearnWorkspace()
        learn.opened.connect(partial(self.workspaces.go_to, "learn"))
        learn.experiment_requested.connect(self.filing.start_from)
        learn.opened.connect(self.presenting.fit)
        learn.header.presented.connect(self.commands["present"].trigger)
        learn.told.connect(self.status.tell)
        self._learn = learn
        return learn

    def _shows_lesson(self) -> bool:
        return self.workspaces.current == "learn" and bool(self._learn and self._learn.answers)

    def open_lesson(self, source: str | Path) -> None:
        """Open a lesson's file, or a built-in lesson by its name."""
        self.workspaces.page("learn").open(source)

    def save_scene(self) -> None:
        """Save what the window shows as a scene of a lesson."""
        from workbench.gui.files.scene import view_of  # lessons load after the first screen

        files = self.workspaces.page("learn").files
        files.save_scene(lambda: view_of(self.display, self.docks.seen()))

    def _make_plan(self) -> QWidget:
        from workbench.gui.shell.plan_page import PlanPage

        page = PlanPage(self.document, self.filing, self.importer)
        page.finished.simulation_asked.connect(self.workspaces.return_to_experiment)
        return page

    def show_finished_test(self) -> None:
        """Show the analysis of the imported A/B test data, on the Plan page."""
        page = self.workspaces.page("plan")
        page.setCurrentWidget(page.finished)
        self.workspaces.go_to("plan")

    def _make_commands(self) -> None:
        commands = Commands(self)
        self.commands = commands
        menus.add_file_menu(
            commands,
            self.filing,
            self.importer,
            self.exporting,
            self.display,
            self.docks,
            self.save_scene,
        )
        menus.add_edit_menu(commands, self.document, self.workspaces)
        menus.add_agents_menu(
            commands, self.agents, self.study_focus, self.filing, self.agent_files, self.display
        )
        menus.add_run_menu(commands, self.display, self.workspaces, self.play_game)
        menus.add_view_menu(commands, self.display, self.workspaces, self.presenting.toggle)
        menus.add_help_menu(commands, self)
        self.addActions(list(commands.actions.values()))  # their keys work with the menus hidden
        for_one = ("duplicate", "rename", "recolour", "pin", "remove")
        self.agents.offer(commands["add"], [commands[name] for name in for_one])
        self.setup.offer(commands["settings"])

    def _connect(self) -> None:
        document = self.document
        transport = self.transport
        for signal in (document.changed, document.renamed, document.history.cleanChanged):
            signal.connect(self._on_title_changed)
        for signal in (transport.commanded, self.display.changed, self.workspaces.changed):
            signal.connect(self.commands.refresh)
        transport.commanded.connect(self._on_commanded)
        document.changed.connect(self._on_commanded)
        self.agents.picked.connect(self._on_agent_picked)
        self.banner.agent_blamed.connect(self.agents.select)
        self.filing.lesson_chosen.connect(self.open_lesson)
        self.filing.data_dropped.connect(self.importer.preview)
        self.importer.imported.connect(self.show_finished_test)
        self.agent_files.agent_loaded.connect(self.agents.add)
        self.testbed.data_requested.connect(self.importer.edit)
        self.docks.views["study"].picked.connect(self.study_focus.open)
        self.docks.study_bar.together_chosen.connect(self.study_focus.open_together)
        self.stage.hands_on.connect(self._on_hands_on)
        self.workspaces.spotlight_left.connect(self.stage.show_watch)
        self.presenting.changed.connect(self._on_workspace_changed)
        self.workspaces.entered.connect(self.study_focus.follow)
        self.docks.arranged.connect(self._on_arranged)
        self._on_arranged()
        self.docks.menu_requested.connect(
            partial(menus.show_pane_menu, self.commands, self.exporting, self.docks)
        )
        for part in (self.filing, self.agent_files, self.exporting):
            part.told.connect(self.status.tell)

    def _restore_geometry(self) -> None:
        room = self.screen().availableSize()
        self.resize(room.boundedTo(_LARGEST))
        if self.size() == room:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromBase64(preferences.recall("geometry", "").encode()))

    def _remember(self) -> None:
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        preferences.remember(geometry=geometry, theme=look().mode)
        self.workspaces.remember()

    def _on_title_changed(self) -> None:
        self.setWindowTitle(f"{self.document.title.replace('[*]', '')}[*] – Bandit Workbench")
        self.setWindowModified(not self.document.history.isClean())

    def _on_commanded(self) -> None:
        self.agents.select(self.study_focus.listed_agent(self.transport.request.agent))
        self.docks.study_bar.together.setVisible(self.study_focus.can_watch_together())

    def _on_agent_picked(self, agent: int) -> None:
        self.transport.watch(self.study_focus.live_agent(agent), self.transport.request.run)

    def _browse(self, shelf: str) -> None:
        self.workspaces.go_to("gallery")
        QTimer.singleShot(0, self, partial(self.workspaces.page("gallery").show_shelf, shelf))

    def _on_experiment_chosen(self, path: Path) -> None:
        experiment = load(path)
        if self.filing.start_from(experiment):
            self.status.tell(experiment.description)
            problem = experiment.cells[0].problem
            # These cards promise a world or a map, which only Watch shows.
            is_to_watch = problem.has_states or (problem.has_map and not problem.segments)
            self.workspaces.go_to("watch" if is_to_watch else "compare")
            self.transport.toggle()

    def _on_arranged(self) -> None:
        in_view = self.docks.is_open("stage")
        self.testbed.set_stage_in_view(in_view)
        if not in_view:
            self.slow_start.skip()
        self.presenter.pace.ask()
        self.transport.trace(agents_to_trace(self.docks.placed()))

    def _on_workspace_changed(self) -> None:
        self.status.text.setVisible(self.workspaces.can_play)
        self.status.setVisible(not (self.presenting.is_lesson or self.presenter.isVisibleTo(self)))
        self.toolbar.setVisible(not self.presenting.is_lesson)

    def _on_hands_on(self, hands_on: bool) -> None:
        """Show only the stage while the user plays, as other panes reveal the true means."""
        self.workspaces.spotlight("stage" if hands_on else "")

    def play_game(self) -> None:
        """Start a game in which the user pulls the arms."""
        self.workspaces.show_pane("stage")
        self.stage.start_game()

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        """Let the space bar press a button that has the focus, instead of starting the run.

        This is a filter because overriding `event` would hold the interpreter lock during every
        paint, and so slow the engine.
        """
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            presses = isinstance(self.focusWidget(), QAbstractButton | QComboBox)
            if presses and event.key() == Qt.Key.Key_Space:
                event.accept()
                return True
        return False

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            self.filing.take(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        commit_typing(self)
        if self._learn and self._learn.files.is_writing:
            self.status.tell("Closing as soon as the file is written…")
            QTimer.singleShot(200, self, self.close)
            event.ignore()
            return
        if self.exporting.is_writing:
            self.status.tell("Closing as soon as the export is written…")
            self.exporting.once_written(self.close)
            event.ignore()
            return
        if not self.filing.may_discard():
            event.ignore()
            return
        for dialog in self.findChildren(QDialog):
            with contextlib.suppress(RuntimeError):  # it was deleted with its parent dialog
                dialog.reject()
        self.presenting.end()
        if self._learn:
            self._learn.shut()
        self._remember()
        self.recovery.close()
        self.document.close()
        self.document.history.blockSignals(True)  # it would signal while it is being deleted
        self.transport.worker.stop()
        event.accept()
