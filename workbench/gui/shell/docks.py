"""Shows the panes (the stage, plots and tables) in docks that can be moved and maximised."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pyqtgraph.dockarea import DockArea
from pyqtgraph.dockarea.Container import TContainer
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from workbench.features.plots.catalogue import PLOTS, lacks_context, lacks_states, shows_one_run
from workbench.gui.panels.map_axes import MapAxesBar
from workbench.gui.panels.study import StudyBar
from workbench.gui.running.display import Display
from workbench.gui.shell.dock import PaneDock
from workbench.gui.shell.layouts import Layout, grid, names_in, swapped
from workbench.gui.shell.plot_views import PlotViews
from workbench.widgets.tasks import pause_threads_until_painted
from workbench.widgets.widgets import add_heading, column, holder, on_paper


class Docks(QWidget):
    """The area that holds the panes, each of which is known by its name.

    Args:
        display: The source of what the plots show.
        panels: A title and a widget for each pane that is not a plain plot, by name.
    """

    menu_requested = Signal(str, QPoint)
    arranged = Signal()

    def __init__(self, display: Display, panels: Mapping[str, tuple[str, QWidget]]) -> None:
        super().__init__()
        on_paper(self)
        self.setAccessibleName("Plots")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._plots = PlotViews(display, [name for name in PLOTS if name not in panels], self)
        self.views = self._plots.views
        self.study_bar = StudyBar(display)
        self.map_bar = MapAxesBar(display)
        self._transport = display.transport
        self.titles = {name: PLOTS[name].title for name in self.views}
        self.titles |= {name: title for name, (title, _) in panels.items()}
        contents: dict[str, QWidget] = {
            **self.views,
            **{name: widget for name, (_, widget) in panels.items()},
        }
        self._pages = {name: self._new_page(name, one) for name, one in contents.items()}
        self._area: Any = None
        self._docks: dict[str, PaneDock] = {}
        self._before_maximising: Layout | None = None
        self.shows_only_plots = False
        self._rows = column()
        self.setLayout(self._rows)

    def _new_page(self, name: str, content: QWidget) -> QWidget:
        rows = column((content, 1), gap=0)
        if name == "study":
            rows.insertWidget(0, self.study_bar)
        if name == "map":
            rows.insertWidget(0, self.map_bar)
        page = holder(rows)
        page.setParent(self)
        page.hide()
        content.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        content.customContextMenuRequested.connect(
            lambda place: self.menu_requested.emit(name, content.mapToGlobal(place))
        )
        return page

    @property
    def is_behind(self) -> bool:
        """Whether a plot in view has yet to show the latest results."""
        return self._plots.is_behind

    def reset_zoom(self) -> None:
        """Show the whole of every plot again."""
        self._plots.reset_zoom()

    def state(self) -> Layout:
        """Return the layout as it is when no pane is maximised."""
        return self._before_maximising or self._area.saveState()["main"]

    def arrange(self, layout: Layout) -> None:
        """Arrange the panes in this layout.

        An invalid layout raises an exception, and the panes stay hidden until the next call.
        """
        self._before_maximising, self.shows_only_plots = None, False
        self._place(layout)

    def _place(self, layout: Layout) -> None:
        pause_threads_until_painted()
        focused = self.window().focusWidget()  # a page loses the focus when it is moved
        for name in self._docks:
            self._pages[name].hide()
            self._pages[name].setParent(self)
        if self._area:
            self._area.hide()
            self._area.deleteLater()
        self._area = DockArea(self)
        self._docks = {}
        self._area.hide()
        self._rows.addWidget(self._area)
        for name in names_in(layout):
            self._area.addDock(self._new_dock(name))
        self._area.restoreState({"main": layout, "float": []})
        for dock in self._docks.values():
            if not dock.isHidden():
                _raise_tab(dock)
        for splitter in self._area.findChildren(QSplitter):
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
        for container in self._area.findChildren(TContainer):
            container.hTabLayout.addStretch(1)
        if (stage := self._docks.get("stage")) and not _shares_its_place(stage):
            stage.hideTitleBar()  # it has a bar of its own
        for view in self.views.values():
            view.set_growing(self.shows_only_plots)
        # This comes last, since Qt styles a page again whenever its dock gets another parent.
        for name, dock in self._docks.items():
            dock.addWidget(self._pages[name])
            self._pages[name].show()
        self._area.show()
        if focused and self.isAncestorOf(focused):
            (focused if focused.isVisible() else self).setFocus()
        self.arranged.emit()

    def _new_dock(self, name: str) -> PaneDock:
        dock = PaneDock(name, self.titles[name])
        self._docks[name] = dock
        dock.label.maximised.connect(self.maximise, Qt.ConnectionType.QueuedConnection)
        dock.label.others_requested.connect(self._on_others_requested)
        return dock

    def _on_others_requested(self, name: str, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        watched = self._transport.watched
        problem = watched.problem if watched else None
        for heading, names in self.groups().items():
            add_heading(menu, heading)
            for other in names:
                if lacks_context(other, problem) or lacks_states(other, problem):
                    continue
                action = menu.addAction(self.titles[other], partial(self.swap, name, other))
                action.setCheckable(True)
                action.setChecked(other == name)
        menu.popup(place)

    def groups(self) -> dict[str, list[str]]:
        """Return the names of all panes, under the headings that they have in menus."""
        one_run = [name for name in self.titles if shows_one_run(name) or name in ("stage", "why")]
        all_runs = [name for name in self.titles if name not in one_run]
        return {"All runs": all_runs, "The watched run": one_run}

    def retitle(self, name: str, title: str) -> None:
        """Give a pane another title."""
        self.titles[name] = title
        if name in self._docks:
            self._docks[name].setTitle(title)
            self._docks[name].label.updateGeometry()

    def swap(self, name: str, other: str) -> None:
        """Show the pane `other` where the pane `name` is now."""
        self._place(swapped(self._area.saveState()["main"], name, other))
        _raise_tab(self._docks[other])

    def is_open(self, name: str) -> bool:
        """Tell whether the pane has a place in the layout, even behind another tab."""
        return name in names_in(self.state())

    def bring_forward(self, name: str) -> None:
        """Make a pane visible.

        If it is not in the layout, it replaces the last plot of its kind: of one run, or of all
        runs.
        """
        if name in self._docks:
            _raise_tab(self._docks[name])
            return
        placed = list(self._docks)
        plots = [one for one in placed if one in self.views]
        alike = [one for one in plots if shows_one_run(one) == shows_one_run(name)]
        self.swap((alike or plots or placed)[-1], name)

    def close_pane(self, name: str) -> None:
        """Take a pane out of the layout, unless it is the only one."""
        if name in self._docks and len(self._docks) > 1:
            dock = self._docks.pop(name)
            self._pages[name].hide()
            self._pages[name].setParent(self)
            dock.close()
            dock.label.deleteLater()
            dock.deleteLater()
            self.arrange(self.state())

    def show_alone(self, name: str) -> None:
        """Fill the area with one pane, until `show_all` is called."""
        self._before_maximising, self.shows_only_plots = self.state(), False
        self._place(grid([name]))

    def show_only_plots(self) -> None:
        """Show only the layout's plots, in a grid, until `show_all` is called."""
        plots = [name for name in self.views if self.is_open(name)]
        if plots:
            self._before_maximising, self.shows_only_plots = self.state(), True
            self._place(grid(plots))

    def placed(self) -> list[str]:
        """Return the names of the panes that have a dock now, even behind another tab."""
        return list(self._docks)

    def show_all(self) -> None:
        """Go back to the layout from before a pane was maximised."""
        if self._before_maximising:
            self.arrange(self._before_maximising)

    def maximise(self, name: str) -> None:
        """Maximise this pane, or restore the layout if a pane is already maximised."""
        if self._before_maximising:
            self.show_all()
        else:
            self.show_alone(name)

    def seen(self) -> list[str]:
        """Return the names of the visible panes. One with the focus or the pointer is first."""
        seen = [name for name in self._docks if self._pages[name].isVisibleTo(self)]
        focused = self.window().focusWidget()

        def is_elsewhere(name: str) -> tuple[bool, bool]:
            page = self._pages[name]
            return not (focused and page.isAncestorOf(focused)), not page.underMouse()

        return sorted(seen or self._docks, key=is_elsewhere)

    def front(self) -> str:
        """Return the name of the pane with the focus or the pointer, or else of the first."""
        return self.seen()[0]

    def front_plot(self) -> str:
        """Return the name of the active pane, counting only those that can be exported."""
        return next((name for name in self.seen() if name in (*PLOTS, "stage")), "reward")


def _raise_tab(dock: PaneDock) -> None:
    if dock.container().type() == "tab":
        dock.container().tabClicked(dock.label)


def _shares_its_place(dock: PaneDock) -> bool:
    return bool(dock.container().type() == "tab" and dock.container().count() > 1)
