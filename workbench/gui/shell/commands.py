"""Every command, with its menu entry and its shortcut."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from workbench.experiment.storage import presets, read
from workbench.gui.common.look import icon, look
from workbench.gui.common.preferences import recent_files
from workbench.gui.common.widgets import tip
from workbench.gui.forms.entry import commit_typing
from workbench.plots.catalogue import PLOTS
from workbench.teaching.labs import LABS
from workbench.teaching.lessons import lessons

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_WITH_ICONS = (
    *("step", "back", "reset", "game", "export", "settings"),
    *("add", "duplicate", "rename", "recolour", "pin", "remove"),
)


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._transport = window, window.transport
        self.actions: dict[str, QAction] = {}
        self._menu = QMenu(window)
        for fill in (self._file, self._edit, self._agents, self._run, self._view, self._lessons):
            fill()
        self._begin("&Help")
        self._add("guide", "&Quick Guide", "F1", window.show_guide)
        self._add("about", "&About", "Shift+F1", window.show_about)
        for signal in (self._transport.commanded, window.display.changed):
            signal.connect(self._refresh)
        look().changed.connect(self._follow_look)
        self._follow_look()

    def __getitem__(self, name: str) -> QAction:
        return self.actions[name]

    def _begin(self, title: str) -> QMenu:
        self._menu = QMenu(title, self._window)
        self._window.menuBar().addMenu(self._menu)
        return self._menu

    def _submenu(self, title: str) -> QMenu:
        menu = QMenu(title, self._window)
        self._menu.addMenu(menu)
        return menu

    def _add(
        self, name: str, text: str, keys: str, do: Callable[[], Any], menu: QMenu | None = None
    ) -> QAction:
        action = self.actions[name] = QAction(text, self._window)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.iconText().rstrip('…')}{f'  ({shortcut})' * bool(keys)}")
        action.triggered.connect(partial(self._perform, do))
        (menu or self._menu).addAction(action)
        return action

    def _perform(self, do: Callable[[], Any], *_: object) -> None:
        commit_typing(self._window)
        do()

    def _filled_on_demand(self, title: str, fill: Callable[[QMenu], None]) -> QMenu:
        menu = self._submenu(title)
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(partial(fill, menu))
        return menu

    def _file(self) -> None:
        window, filing, exporting = self._window, self._window.filing, self._window.exporting
        menu = self._begin("&File")
        self._add("new", "&New", "Ctrl+N", filing.new)
        self._add("open", "&Open…", "Ctrl+O", filing.browse)
        self.recent = self._filled_on_demand("Open &Recent", self._fill_recent)
        self.presets = self._filled_on_demand("&Presets", self._fill_presets)
        self._add("data", "&Import Data…", "Ctrl+I", filing.import_data)
        self._add("plan", "Plan an A/&B Test…", "Ctrl+B", window.plan_test)
        menu.addSeparator()
        self._add("save", "&Save", "Ctrl+S", filing.save)
        self._add("save_as", "Save &As…", "Ctrl+Shift+S", filing.save_as)
        menu.addSeparator()
        front = window.docks.front
        self._add("results", "&Export Results…", "Ctrl+E", exporting.results)
        self._add("picture", "Export Pic&ture…", "Ctrl+Shift+E", lambda: exporting.picture(front()))
        self._add("copy", "&Copy Picture", "Ctrl+Shift+C", lambda: exporting.copy(front()))
        menu.addSeparator()
        self._add("quit", "&Quit", "Ctrl+Q", window.close)
        self.actions["export"] = QAction("Export", window)
        self.export_menu = QMenu(window)
        self.export_menu.addActions([self[name] for name in ("results", "picture", "copy")])

    def _offer_file(self, menu: QMenu, text: str, help: str, path: Path) -> None:
        action = menu.addAction(text.replace("&", "&&"))
        action.setToolTip(tip(help))
        action.triggered.connect(partial(self._perform, partial(self._window.filing.open, path)))

    def _fill_recent(self, menu: QMenu) -> None:
        for path in recent_files():
            self._offer_file(menu, path.name, str(path), path)
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def _fill_presets(self, menu: QMenu) -> None:
        first, *rest = ((read(path), path) for path in presets().values())
        for data, path in (first, *sorted(rest, key=lambda preset: preset[0]["title"])):
            self._offer_file(menu, data["title"], data["description"], path)

    def _edit(self) -> None:
        history = self._window.document.history
        self._begin("&Edit")
        self._add("undo", "&Undo", "Ctrl+Z", history.undo)
        self._add("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", history.redo)
        self._menu.addSeparator()
        self._add("settings", "&Title and Scoring…", "Ctrl+T", self._window.edit_settings)
        history.indexChanged.connect(self._follow_history)
        self._follow_history()

    def _agents(self) -> None:
        panel, filing = self._window.agents, self._window.filing
        menu = self._begin("&Agents")
        self._add("add", "&Add Agent…", "Ctrl+Shift+A", panel.pick).setIconText("Add")
        self._add("duplicate", "&Duplicate", "Ctrl+D", panel.duplicate)
        self._add("rename", "Re&name", "F2", panel.rename)
        self._add("recolour", "&Colour…", "Ctrl+K", panel.recolour)
        self._add("hide", "&Hide or Show", "Ctrl+Shift+H", panel.toggle_hidden)
        self._add("remove", "&Remove", "Ctrl+Del", panel.remove)
        menu.addSeparator()
        self._add(
            "pin",
            "&Pin Its Curves to Compare",
            "Ctrl+P",
            lambda: self._window.display.pin(panel.current),
        )
        self._add("unpin", "&Unpin All", "Ctrl+Shift+P", self._window.display.unpin)
        menu.addSeparator()
        self._add("plugin", "&Load Agent File…", "Ctrl+Shift+O", filing.browse_plugin)
        self._add("reload", "R&eload Agent Files", "Ctrl+Shift+R", filing.reload_plugins)
        menu.aboutToShow.connect(self._refresh)

    def _run(self) -> None:
        transport, menu = self._transport, self._begin("&Run")
        self._add("run", "&Run", "Space F5", transport.toggle)
        self._add("step", "&Step", ". F7", transport.step)
        self._add("back", "&Back", ", F6", transport.back)
        self._add("reset", "R&eset", "Ctrl+R", transport.reset)
        menu.addSeparator()
        self._add("faster", "&Faster", "]", lambda: transport.set_pace(transport.pace + 10))
        self._add("slower", "S&lower", "[", lambda: transport.set_pace(transport.pace - 10))
        menu.addSeparator()
        self._add("statistics", "S&tatistics…", "Ctrl+Shift+T", self._window.show_statistics)
        game = self._add("game", "&Play It Yourself…", "Ctrl+G", self._window.play_game)
        game.setIconText("Play it yourself")

    def _toggle(self, option: str, text: str, keys: str) -> None:
        def flip() -> None:
            self._window.display.set_options(**{option: self[option].isChecked()})

        self._add(option, text, keys, flip).setCheckable(True)

    def _choices(
        self, title: str, name: str, choices: Mapping[Any, str], choose: Callable[[Any], None]
    ) -> QMenu:
        menu, group = self._submenu(title), QActionGroup(self)
        for at, (value, text) in enumerate(choices.items()):
            action = self._add(f"{name} {value}", text, "", partial(choose, value), menu)
            action.setCheckable(True)
            action.setChecked(at == 0)
            group.addAction(action)
        return menu

    def _view(self) -> None:
        window, docks, set_options = (
            self._window,
            self._window.docks,
            self._window.display.set_options,
        )
        menu = self._begin("&View")
        plots, panels = self._submenu("&Plots"), self._submenu("P&anels")
        for number, (name, plot) in enumerate(PLOTS.items(), 1):
            self._add(
                name, plot.title, f"Ctrl+{number % 10}", partial(docks.bring_forward, name), plots
            )
        for number, panel in enumerate(window.panels.values(), 1):
            panel.toggleViewAction().setShortcut(QKeySequence(f"Alt+{number}"))
            panels.addAction(panel.toggleViewAction())
        self._add("maximise", "&Maximise Plot", "Ctrl+M", lambda: docks.maximise(docks.front()))
        self._add("unzoom", "Reset &Zoom", "Ctrl+Shift+0", docks.reset_zoom)
        self._add("layout", "&Reset Layout", "Ctrl+Shift+L", lambda: window.arrangement.reset())
        menu.addSeparator()
        self._toggle("log_steps", "&Log Step Axis", "Ctrl+L")
        self._toggle("log_regret", "Lo&g Regret Axis", "Ctrl+Shift+G")
        self._toggle("theory", "T&heory on Regret", "Ctrl+Shift+Y")
        bands = {
            "interval": "95% &Interval of the Mean",
            "spread": "&Spread of the Runs",
            "none": "&None",
        }
        windows = {1: "&None", 11: "&11 Steps", 101: "1&01 Steps", 1001: "1,001 &Steps"}
        self._drawing = (
            self._choices("&Bands", "band", bands, lambda band: set_options(band=band)),
            self._choices("&Smoothing", "smooth", windows, lambda n: set_options(smoothing=n)),
        )
        menu.addSeparator()
        modes = {"system": "Follow the &System", "light": "&Light", "dark": "&Dark"}
        self._choices("&Theme", "theme", modes, lambda mode: look().choose(mode, look().presenting))
        presenting = self._add("present", "Pr&esentation Mode", "F9", self._present)
        presenting.setCheckable(True)

    def _present(self) -> None:
        look().choose(look().mode, self["present"].isChecked())

    def _lessons(self) -> None:
        menu = self._begin("&Lessons")
        for number, lesson in enumerate(lessons(), 1):
            opens = partial(self._window.open_lesson, lesson)
            self._add(f"lesson {lesson.name}", f"{number}. {lesson.title}", "", opens)
        menu.addSeparator()
        for name, lab in LABS.items():
            self._add(f"lab {name}", f"Lab: {lab.title}…", "", partial(self._window.open_lab, name))

    def show_plot_menu(self, plot: str, place: QPoint) -> None:
        window, menu = self._window, QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, do in (
            ("Copy Picture", window.exporting.copy),
            ("Export…", window.exporting.picture),
        ):
            menu.addAction(text, partial(do, plot)).setEnabled(self["results"].isEnabled())
        menu.addSeparator()
        menu.addActions([self[name] for name in ("log_steps", "log_regret", "theory", "unzoom")])
        for drawing in self._drawing:
            menu.addMenu(drawing)
        menu.addSeparator()
        menu.addAction("Maximise or Restore", partial(window.docks.maximise, plot))
        menu.addAction("Close", partial(window.docks.close_plot, plot))
        menu.popup(place)

    def _follow_history(self) -> None:
        history = self._window.document.history
        for name, text in (("undo", history.undoText()), ("redo", history.redoText())):
            self[name].setText(f"&{name.capitalize()} {text.replace('&', '&&')}")
            self[name].setEnabled(bool(text))

    def _follow_look(self) -> None:
        for name in _WITH_ICONS:
            self[name].setIcon(icon(name))
            self[name].setIconVisibleInMenu(False)
        self["run"].setText("")
        self["run"].setIconVisibleInMenu(False)
        self._refresh()

    def _refresh(self) -> None:
        transport, document = self._transport, self._window.document
        is_live = document.value is not None and transport.request.experiment is not None
        has_agent, has_results = bool(document.agents), self._window.display.results() is not None
        enabled = {
            "run": not document.faults or transport.is_running,
            "step": is_live,
            "back": is_live and transport.position > 1,
            "game": is_live,
            "pin": bool(transport.snapshot.outcomes),
            "unpin": bool(self._window.display.pins),
            "reload": bool(self._window.filing.plugins),
            **dict.fromkeys(("duplicate", "rename", "recolour", "hide", "remove"), has_agent),
            **dict.fromkeys(("results", "picture", "copy", "export"), has_results),
        }
        for name, allowed in enabled.items():
            self[name].setEnabled(allowed)
        text, picture = ("&Pause", "pause") if transport.is_running else ("&Run", "play")
        if self["run"].text() != text:
            self["run"].setText(text)
            self["run"].setIcon(icon(picture, look().theme.paper))
        why_not = f"Run is off: {document.faults[0]}" if document.faults else ""
        self["run"].setToolTip(tip(why_not) or "Run or pause  (Space)")
        for option in ("log_steps", "log_regret", "theory"):
            self[option].setChecked(getattr(self._window.display.options, option))
        self[f"smooth {self._window.display.options.smoothing}"].setChecked(True)
        self[f"theme {look().mode}"].setChecked(True)
