"""Fills the menus with their commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from workbench.experiment.storage import read
from workbench.features.gallery.topics import TOPICS, Topic
from workbench.features.importing.widgets.importer import Importer
from workbench.features.plots.catalogue import PLOTS
from workbench.gui.dialogs import guide
from workbench.gui.dialogs.settings import SettingsDialog
from workbench.gui.files.agent_files import AgentFiles
from workbench.gui.files.exporting import Exporting
from workbench.gui.files.filing import Filing
from workbench.gui.panels.agents import AgentsPanel
from workbench.gui.running.display import Display
from workbench.gui.running.focus import StudyFocus
from workbench.gui.shell.commands import Commands
from workbench.gui.shell.docks import Docks
from workbench.gui.shell.workspaces import TITLES, Workspaces
from workbench.widgets.editing.document import Document
from workbench.widgets.look import look
from workbench.widgets.preferences import recent_files
from workbench.widgets.widgets import add_heading, tip

_BANDS = {"interval": "95% &Interval of the Mean", "spread": "&Spread of the Runs", "none": "&None"}
_SMOOTHING = {1: "&None", 11: "&11 Steps", 101: "1&01 Steps", 1001: "1,001 &Steps"}
_THEMES = {"system": "Follow the &System", "light": "&Light", "dark": "&Dark"}


def add_file_menu(
    commands: Commands,
    filing: Filing,
    importer: Importer,
    exporting: Exporting,
    display: Display,
    docks: Docks,
    save_scene: Callable[[], None],
) -> None:
    """Add the commands that open, save, import and export."""

    def offer(menu: QMenu, text: str, help: str, path: Path) -> None:
        action = menu.addAction(text.replace("&", "&&"))
        action.setToolTip(tip(help))
        action.triggered.connect(partial(commands.perform, partial(filing.open, path)))

    def fill_recent(menu: QMenu) -> None:
        for path in recent_files():
            offer(menu, path.name, str(path), path)
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def fill_presets(topic: Topic, menu: QMenu) -> None:
        for path in topic.files():
            data = read(path)
            offer(menu, data["title"], data["description"], path)

    def export_picture() -> None:
        exporting.picture(docks.front_plot())

    def copy_picture() -> None:
        exporting.copy(docks.front_plot())

    menu = commands.menu("&File")
    add = partial(commands.add, menu)
    add("new", "&New", "Ctrl+N", filing.new)
    add("open", "&Open…", "Ctrl+O", filing.browse)
    commands.menu_on_demand("Open &Recent", menu, fill_recent)
    presets = commands.menu("&Presets", menu)
    for topic in TOPICS.values():
        commands.menu_on_demand(topic.title, presets, partial(fill_presets, topic))
    add("data", "&Import Data…", "Ctrl+I", importer.browse)
    menu.addSeparator()
    add("save", "&Save", "Ctrl+S", filing.save)
    add("save_as", "Save &As…", "Ctrl+Shift+S", filing.save_as)
    add("scene", "Save as &Lesson Scene…", "", save_scene)
    menu.addSeparator()
    add("results", "&Export Results…", "Ctrl+E", exporting.results, when=display.results)
    add("picture", "Export Pic&ture…", "Ctrl+Shift+E", export_picture, when=display.results)
    add("copy", "&Copy Picture", "Ctrl+Shift+C", copy_picture, when=display.results)
    menu.addSeparator()
    add("quit", "&Quit", "Ctrl+Q", lambda: docks.window().close())


def add_edit_menu(commands: Commands, document: Document, workspaces: Workspaces) -> None:
    """Add Undo, Redo and the experiment's settings."""
    history = document.history

    def can_undo() -> bool:
        return workspaces.shows_experiment and history.canUndo()

    def can_redo() -> bool:
        return workspaces.shows_experiment and history.canRedo()

    def edit_settings() -> None:
        SettingsDialog(workspaces.window(), document).open()

    def on_history_changed() -> None:
        commands["undo"].setText(f"&Undo {history.undoText().replace('&', '&&')}")
        commands["redo"].setText(f"&Redo {history.redoText().replace('&', '&&')}")
        commands.refresh()

    menu = commands.menu("&Edit")
    commands.add(menu, "undo", "&Undo", "Ctrl+Z", history.undo, when=can_undo)
    commands.add(menu, "redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", history.redo, when=can_redo)
    menu.addSeparator()
    commands.add(menu, "settings", "&Title and Scoring…", "Ctrl+T", edit_settings)
    history.indexChanged.connect(on_history_changed)


def add_agents_menu(
    commands: Commands,
    panel: AgentsPanel,
    focus: StudyFocus,
    filing: Filing,
    agent_files: AgentFiles,
    display: Display,
) -> None:
    """Add the commands for the list of agents and for users' agent files."""

    def has_agent() -> bool:
        return panel.current >= 0

    def has_curves() -> bool:
        return bool(display.transport.snapshot.outcomes)

    def has_files() -> bool:
        return bool(agent_files.paths)

    def can_benchmark() -> bool:
        return display.transport.document.value is not None

    def benchmark() -> None:
        filing.benchmark(panel.current)

    def pin() -> None:
        display.pin(focus.live_agent(panel.current))

    menu = commands.menu("&Agents")
    add = partial(commands.add, menu)
    add("add", "&Add Agent…", "Ctrl+Shift+A", panel.pick).setIconText("Add")
    add("duplicate", "&Duplicate", "Ctrl+D", panel.duplicate, when=has_agent)
    add("rename", "Re&name", "F2", panel.rename, when=has_agent)
    add("recolour", "&Colour…", "Ctrl+K", panel.recolour, when=has_agent)
    add("hide", "&Hide or Show", "Ctrl+Shift+H", panel.toggle_hidden, when=has_agent)
    add("remove", "&Remove", "Ctrl+Del", panel.remove, when=has_agent)
    menu.addSeparator()
    add("pin", "&Pin Its Curves to Compare", "Ctrl+P", pin, when=has_curves)
    add("unpin", "&Unpin All", "Ctrl+Shift+P", display.unpin, when=lambda: display.pins)
    add("benchmark", "Put It to the &Benchmark", "", benchmark, when=can_benchmark)
    menu.addSeparator()
    add("plugin", "&Load Agent File…", "Ctrl+Shift+O", agent_files.browse)
    add("reload", "R&eload Agent Files", "Ctrl+Shift+R", agent_files.reload, when=has_files)


def add_run_menu(
    commands: Commands, display: Display, workspaces: Workspaces, play_game: Callable[[], None]
) -> None:
    """Add the playback commands. They are off on other pages, which may then use their keys."""
    transport = display.transport
    document = transport.document

    def is_shown() -> bool:
        return workspaces.shows_experiment

    def can_run() -> bool:
        return is_shown() and (transport.is_running or not document.faults)

    def is_live() -> bool:
        return bool(is_shown() and document.value and transport.request.experiment)

    def can_go_back() -> bool:
        return is_live() and transport.position > 1

    menu = commands.menu("&Run")
    add = partial(commands.add, menu)
    add("run", "&Run", "Space F5", transport.toggle, when=can_run)
    add("step", "&Step", ". F7", transport.step, when=is_live)
    add("back", "&Back", ", F6", transport.back, when=can_go_back)
    add("reset", "R&eset", "Ctrl+R", transport.reset, when=is_shown)
    menu.addSeparator()
    add("faster", "&Faster", "]", lambda: transport.set_pace(transport.pace + 10), when=is_shown)
    add("slower", "S&lower", "[", lambda: transport.set_pace(transport.pace - 10), when=is_shown)
    menu.addSeparator()
    game = add("game", "&Play It Yourself", "Ctrl+G", play_game, when=is_live)
    game.setIconText("Play it yourself")


def add_view_menu(
    commands: Commands, display: Display, workspaces: Workspaces, present: Callable[[], None]
) -> None:
    """Add the commands for workspaces, panes, plot options and the theme."""
    docks = workspaces.docks
    menu = commands.menu("&View")
    add = partial(commands.add, menu)

    def is_shown() -> bool:
        return workspaces.shows_experiment

    def is_current(name: str) -> bool:
        return workspaces.current == name

    def add_switch(option: str, text: str, keys: str) -> None:
        def is_on() -> bool:
            return bool(getattr(display.options, option))

        add(option, text, keys, lambda: display.set_options(**{option: not is_on()}), checked=is_on)

    for number, (name, title) in enumerate(TITLES.items()):
        show = partial(workspaces.go_to, name)
        add(name, title, f"Ctrl+{number}", show, checked=partial(is_current, name))
    menu.addSeparator()
    panes = commands.menu("&Plots and Tables", menu)
    shortcuts = {name: f"Alt+{number}" for number, name in enumerate(list(docks.titles)[:9], 1)}
    for heading, names in docks.groups().items():
        add_heading(panes, heading)
        for name in names:
            show = partial(workspaces.show_pane, name)
            commands.add(panes, name, docks.titles[name], shortcuts.get(name, ""), show)
    toggle = workspaces.toggle_setup
    add("setup", "Testbed &and Agents", "Alt+0", toggle, checked=lambda: workspaces.wants_setup)
    add(
        "plots",
        "Plots &Only",
        "F8",
        workspaces.toggle_plots,
        when=lambda: workspaces.can_play,
        checked=lambda: docks.shows_only_plots,
    )
    add("maximise", "&Maximise", "Ctrl+M", lambda: docks.maximise(docks.front()), when=is_shown)
    add("unzoom", "Reset &Zoom", "Ctrl+Shift+0", docks.reset_zoom)
    add("layout", "&Reset Layout", "Ctrl+Shift+L", workspaces.reset)
    menu.addSeparator()
    add_switch("log_steps", "&Log Step Axis", "Ctrl+L")
    add_switch("log_regret", "Lo&g Regret Axis", "Ctrl+Shift+G")
    add_switch("theory", "T&heory on Regret", "Ctrl+Shift+Y")
    commands.add_choices(
        commands.menu("&Bands", menu),
        "band",
        _BANDS,
        lambda band: display.set_options(band=band),
        lambda: display.options.band,
    )
    commands.add_choices(
        commands.menu("&Smoothing", menu),
        "smooth",
        _SMOOTHING,
        lambda steps: display.set_options(smoothing=steps),
        lambda: display.options.smoothing,
    )
    menu.addSeparator()
    commands.add_choices(
        commands.menu("&Theme", menu),
        "theme",
        _THEMES,
        lambda mode: look().choose(mode, look().presenting),
        lambda: look().mode,
    )
    add("present", "Pr&esent", "F9", present, checked=lambda: look().presenting)


def add_help_menu(commands: Commands, window: QWidget) -> None:
    """Add the quick guide and About."""
    menu = commands.menu("&Help")
    commands.add(menu, "guide", "&Quick Guide", "F1", lambda: guide.GuideDialog(window).show())
    commands.add(menu, "about", "&About", "Shift+F1", partial(guide.about, window))


def show_pane_menu(
    commands: Commands, exporting: Exporting, docks: Docks, pane: str, place: QPoint
) -> None:
    """Show a pane's context menu at this place on the screen."""
    menu = QMenu(docks)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if pane in PLOTS:
        for text, do in (("Copy Picture", exporting.copy), ("Export Picture…", exporting.picture)):
            menu.addAction(text, partial(do, pane)).setEnabled(commands["results"].isEnabled())
        menu.addSeparator()
    elif pane == "stage":
        export = menu.addAction("Export Picture or GIF…", partial(exporting.picture, pane))
        export.setEnabled(commands["results"].isEnabled())
        menu.addSeparator()
    if pane in docks.views:
        menu.addActions([commands[one] for one in ("log_steps", "log_regret", "theory", "unzoom")])
        menu.addMenu(commands.menus["Bands"])
        menu.addMenu(commands.menus["Smoothing"])
        menu.addSeparator()
    menu.addAction(commands["plots"])
    menu.addAction("Maximise or Restore", partial(docks.maximise, pane))
    menu.addAction("Close", partial(docks.close_pane, pane))
    menu.popup(place)
