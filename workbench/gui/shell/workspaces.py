"""Switches between the workspaces, and remembers the layout of each.

Watch and Compare are two layouts of the same docks, beside the same experiment. The others are
pages of their own, and each is made when it is first shown.
"""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from workbench.experiment.sweeps import TESTBED
from workbench.features.plots.catalogue import PLOTS
from workbench.features.policy_map.figures import curve
from workbench.gui.running.transport import Transport
from workbench.gui.shell.docks import Docks
from workbench.gui.shell.layouts import LayoutNeeds, layout_name
from workbench.gui.shell.presenter import PresenterBar
from workbench.gui.shell.stored_layouts import StoredLayouts
from workbench.widgets.look import letters, look
from workbench.widgets.tasks import pause_threads_until_painted
from workbench.widgets.widgets import column, holder

TITLES = {
    "gallery": "Gallery",
    "watch": "Watch",
    "compare": "Compare",
    "learn": "Learn",
    "plan": "Plan",
}
_HOMES = {
    "stage": "watch",
    "why": "watch",
    "map": "watch",
    "study": "compare",
    "leaderboard": "compare",
    "differences": "compare",
}
_SETUP_LETTERS = 47
_LARGE = QSize(1700, 880)  # from this size on, there is room for more panes


class Workspaces(QStackedWidget):
    """The central part of the window, which shows one workspace at a time.

    Args:
        transport: The playback controls.
        setup: The panel of forms at the side.
        banner: The line of messages above the docks.
        docks: The panes of Watch and Compare.
        invitation: The page that stands in for the docks until the experiment is first run.
        presenter: The bar below the docks in the presenter's view.
        pages: A function that makes each workspace other than Watch and Compare, by name.
    """

    changed = Signal()
    resized = Signal()
    entered = Signal(str)  # a workspace that was asked for
    spotlight_left = Signal()  # the user chose a workspace while `spotlight` was showing one pane

    def __init__(
        self,
        transport: Transport,
        setup: QWidget,
        banner: QWidget,
        docks: Docks,
        invitation: QWidget,
        presenter: PresenterBar,
        pages: Mapping[str, Callable[[], QWidget]],
    ) -> None:
        super().__init__()
        self._transport = transport
        self._setup = setup
        self.docks = docks
        self._invitation = invitation
        self._is_new = True  # the open experiment has not been run or explored yet
        self._presenter = presenter
        self._makers = pages
        self._pages: dict[str, QWidget] = {}
        self.current = "watch"
        self.wants_setup = True
        self._last_with_experiment = "watch"
        self._needs = LayoutNeeds()
        self._spotlit = ""
        self._layouts = StoredLayouts(docks)
        self._experiment_page = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._experiment_page.addWidget(setup)
        results = column(banner, (invitation, 1), (docks, 1), presenter, gap=0)
        self._experiment_page.addWidget(holder(results))
        self._experiment_page.setStretchFactor(1, 1)
        self._experiment_page.setSizes([letters(_SETUP_LETTERS), 1000])
        self.addWidget(self._experiment_page)
        self._leave_plots = QShortcut(Qt.Key.Key_Escape, docks, docks.show_all)
        docks.arranged.connect(self._show_parts)
        self._refresh()
        transport.commanded.connect(self._on_commanded)
        transport.document.replaced.connect(self._on_replaced)
        transport.document.history.indexChanged.connect(self._on_edited)

    @property
    def shows_experiment(self) -> bool:
        """Whether the current workspace is Watch or Compare."""
        return self.current not in self._makers

    @property
    def can_play(self) -> bool:
        """Whether the playback controls apply: Watch or Compare is shown, without a game."""
        return self.shows_experiment and not self._spotlit

    def page(self, name: str) -> Any:
        """Return a workspace's page, and make it if this is its first use."""
        if name not in self._pages:
            self._pages[name] = self._makers[name]()
            self.addWidget(self._pages[name])
        return self._pages[name]

    def go_to(self, name: str) -> None:
        """Show the workspace with this name, which is a key of `TITLES`."""
        if self._spotlit:
            self.spotlight_left.emit()
        if name != self.current:
            pause_threads_until_painted()
            self.current = name
            self._refresh()
            self.focus_page()
            self.entered.emit(name)

    def focus_page(self) -> None:
        """Give the focus to the current page, where the space bar runs the experiment."""
        if not self.shows_experiment:
            self.page(self.current).setFocus()
        else:
            (self._invitation if self._is_inviting else self.docks).setFocus()

    @property
    def _is_inviting(self) -> bool:
        """Whether the start page is shown in place of the plots.

        It is skipped for sweeps and for testbeds with a context or states, whose own views show
        more.
        """
        is_asked_for = self._spotlit or look().presenting
        needs = self._needs
        says_more = needs.is_study or needs.has_context or needs.has_states
        return self._is_new and not (is_asked_for or says_more)

    def _end_invitation(self) -> None:
        if self._is_new:
            self._is_new = False
            self._show_parts()

    def _on_replaced(self) -> None:
        self._is_new = True
        self.return_to_experiment()
        self._show_parts()

    def return_to_experiment(self) -> None:
        """Show Watch or Compare, whichever was shown last."""
        self.go_to(self._last_with_experiment)

    def show_pane(self, name: str) -> None:
        """Show a pane, switching to its usual workspace if the current layout lacks it."""
        self._end_invitation()
        self.return_to_experiment()
        if not self.docks.is_open(name):
            self.go_to(_HOMES.get(name, self.current))
        self.docks.bring_forward(name)

    def spotlight(self, pane: str) -> None:
        """Hide everything but this pane. An empty name shows the rest again."""
        self._spotlit = pane
        self.docks.show_all()
        self._refresh()

    def toggle_setup(self) -> None:
        """Show or hide the panel of forms."""
        self.wants_setup = not self.wants_setup
        self._refresh()

    def toggle_plots(self) -> None:
        """Give the plots the whole window, or show the rest again."""
        self._end_invitation()
        if self.docks.shows_only_plots:
            self.docks.show_all()
        else:
            self.docks.show_only_plots()

    def follow_presenting(self) -> None:
        """Switch between the presenter's view and the usual one, to match `look().presenting`."""
        if not look().presenting:
            self.docks.show_all()
        self._refresh()

    def reset(self) -> None:
        """Put every layout back to its default."""
        self._layouts.reset()
        self.wants_setup = True
        setup = letters(_SETUP_LETTERS)
        self._experiment_page.setSizes([setup, self.width() - setup])
        self._refresh()

    def remember(self) -> None:
        """Save the layouts for the next launch."""
        self._layouts.remember()

    def _on_edited(self) -> None:
        if not self._transport.document.is_edited_in_place:
            self.return_to_experiment()

    def _on_commanded(self) -> None:
        """Choose the layout for the current run.

        A whole sweep opens in Compare, and a single setting from it opens in Watch.
        """
        transport = self._transport
        experiment = transport.document.value
        if transport.is_running or transport.position:
            self._end_invitation()
        if experiment is None:
            return
        needs = self._needs._replace(
            is_study=transport.is_study,
            plays_settings=transport.plays_settings,
            has_stops=experiment.has_stop_rules,
            sweeps_only_testbeds=experiment.swept == [TESTBED],
        )
        if watched := transport.watched:  # none while the file of an edited testbed is being read
            problem = watched.problem
            needs = needs._replace(
                has_context=problem.features > 0,
                has_truth=problem.has_truth,
                has_states=problem.has_states,
                is_curve=problem.curve_scale > 0,
            )
        if needs == self._needs:
            return
        has_switched = needs.is_study != self._needs.is_study
        if has_switched and transport.request.swept and self.shows_experiment:
            self.current = "compare" if needs.is_study else "watch"
        self._needs = needs
        self.docks.retitle("map", curve.TITLE if needs.is_curve else PLOTS["map"].title)
        self._refresh()

    def _refresh(self) -> None:
        if self.shows_experiment:
            self._last_with_experiment = self.current
            presenting = look().presenting
            self._show_parts()
            self._layouts.use(self._suitable_layout())
            if presenting or self._spotlit:
                self.docks.show_alone(self._spotlit or self.docks.front())
            self.setCurrentWidget(self._experiment_page)
        else:
            self.setCurrentWidget(self.page(self.current))
        self.updateGeometry()
        self.changed.emit()

    def _show_parts(self) -> None:
        """Show or hide the side panel, the presenter's bar and the start page, as needed."""
        presenting, only_plots = look().presenting, self.docks.shows_only_plots
        self._setup.setVisible(self.wants_setup and not (presenting or self._spotlit or only_plots))
        self._presenter.setVisible(presenting and not self._spotlit)
        self._leave_plots.setEnabled(only_plots and not presenting)
        pages = self._invitation, self.docks
        shown, hidden = pages if self._is_inviting else pages[::-1]
        focused = self.window().focusWidget()
        had_focus = focused is not None and hidden.isAncestorOf(focused)
        hidden.hide()
        shown.show()
        if had_focus:
            shown.setFocus()

    def _suitable_layout(self) -> str:
        is_large = self.size().expandedTo(_LARGE * look().text_size) == self.size()
        return layout_name(self.current, self._needs, is_large)

    def minimumSizeHint(self) -> QSize:
        """Return the visible page's minimum size, so that hidden pages do not limit the window."""
        return (self.currentWidget() or self._experiment_page).minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()
        is_alone = look().presenting or self._spotlit
        if self.shows_experiment and not is_alone:
            self._layouts.use(self._suitable_layout())
