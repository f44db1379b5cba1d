"""Starts and ends the application."""

import builtins
import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.exiting import exit_at_once
from workbench.base.files import open_missing_streams
from workbench.base.qt import require_qt
from workbench.features.lessons import LESSON_SUFFIX

if TYPE_CHECKING:
    from workbench.experiment import Experiment
    from workbench.gui.window import MainWindow

_PRELOAD_AFTER_MILLISECONDS = 300  # so that the first screen is drawn before anything is preloaded
_WARM_AFTER_MILLISECONDS = 2000
# How long a thread waits before it asks for the interpreter lock. The engine's threads need the
# lock only briefly. Windows rounds the wait to milliseconds, and a wait of 0 would spin.
_SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.00005


def _import_pyside() -> None:
    """Import PySide, and remove its import hook, which reads the source of every later module.

    The hook serves only `from __feature__ import …`, which renames Qt's methods.
    """
    import PySide6.QtCore  # noqa: F401

    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def start(
    source: str,
    play: bool,
    plugins: Sequence[Path],
    handed: "Experiment | None" = None,
    *,
    present: bool = False,
) -> "MainWindow":
    """Open the main window and return it. Qt is not imported until this is called.

    Args:
        source: The preset, experiment, lesson or data file to open, or "" for the default.
        play: Whether to start the run at once.
        plugins: Users' files of agents or testbeds, which are run first.
        handed: An experiment to open in place of `source`.
        present: Whether to start full screen, for a projector.
    """
    gc.disable()  # imports leave no garbage, and afterwards the `Collector` takes over
    from workbench.kernels import cache

    if not (source or handed) and cache.is_empty():
        from workbench.session.warming import start_first_kernels

        start_first_kernels()
    _import_pyside()
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from workbench.agents.plugins import load_installed, load_plugin
    from workbench.base.folders import RESOURCES
    from workbench.data.tables.origin import SUFFIXES
    from workbench.experiment.pictures import OutsideFile
    from workbench.experiment.storage import DEFAULT_PRESET
    from workbench.gui.application import Application
    from workbench.gui.collector import Collector
    from workbench.gui.files.filing import Opened, opened
    from workbench.gui.shell import error_log
    from workbench.gui.window import MainWindow
    from workbench.widgets.look import look

    for plugin in plugins:
        load_plugin(plugin)
    is_data = Path(source).suffix.lower() in SUFFIXES and Path(source).is_file()
    lesson = ""
    if Path(source).suffix.lower() == LESSON_SUFFIX:
        from workbench.features.lessons.lessons import find_lesson

        find_lesson(source)  # a faulty one is refused before any window opens
        lesson = source
        source = ""
    try:
        experiment = opened(DEFAULT_PRESET if is_data or not source else source)
        must_ask = is_data
    except OutsideFile:
        experiment = opened(DEFAULT_PRESET)
        must_ask = True
    application = QApplication.instance() or Application(["bandit-workbench"])
    application.setApplicationName("Bandit Workbench")
    QApplication.setDesktopFileName("bandit-workbench")
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    sys.excepthook = error_log.report
    sys.setswitchinterval(_SWITCH_SECONDS)
    with look().building():
        window = MainWindow()
    if isinstance(application, Application):
        application.file_opened.connect(window.filing.take)
    window.agent_files.paths += plugins
    if handed:
        window.filing.adopt(Opened(handed.to_data(), None, None))
    elif source or not window.recovery.restore():
        window.filing.adopt(experiment)
    for failure in load_installed():
        window.status.tell(failure)
    window.show()
    if must_ask:
        window.filing.take(Path(source))
    if present:
        window.presenting.toggle()
    if lesson:
        window.open_lesson(lesson)
    elif play:
        window.transport.toggle()
    elif not (source or handed):
        window.slow_start.begin()
    Collector(window)
    return window


def launch(
    source: str,
    play: bool,
    plugins: Sequence[Path],
    handed: "Experiment | None" = None,
    dropped: Path | None = None,
    *,
    present: bool = False,
) -> int:
    """Open the main window as `start` does, and exit the process when the window closes.

    The window then takes the file `dropped` as if the user had dropped it there.
    """
    open_missing_streams()
    require_qt(display=True)
    window = start(source, play, plugins, handed, present=present)
    if dropped:
        window.filing.take(dropped)

    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from workbench.gui.preloading import preload
    from workbench.session.warming import warm_cache
    from workbench.widgets.tasks import Task

    preloading = Task(QApplication.instance())
    warming = Task(QApplication.instance())

    def preload_when_ready() -> None:
        transport = window.transport
        if transport.snapshot.request is transport.request or window.document.faults:
            preloading.start(preload)
            QTimer.singleShot(_WARM_AFTER_MILLISECONDS, warm_when_idle)
        else:  # these imports would hold up the first run's own, and its compiler
            QTimer.singleShot(_PRELOAD_AFTER_MILLISECONDS, preload_when_ready)

    def warm_when_idle() -> None:
        if window.transport.worker.notice:  # the experiment's own kernels come first
            QTimer.singleShot(_WARM_AFTER_MILLISECONDS, warm_when_idle)
        else:
            warming.start(warm_cache)

    QTimer.singleShot(_PRELOAD_AFTER_MILLISECONDS, preload_when_ready)
    signal.signal(signal.SIGINT, lambda *_: QApplication.exit(130))
    status = QApplication.exec()
    window.transport.worker.stop()
    window.transport.worker.wait(300)  # so that it can kill a child process, even one that hangs
    sys.stdout.flush()
    # A compile cannot be interrupted, and everything is on disk by now.
    exit_at_once(status)
