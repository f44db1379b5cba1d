"""Slow imports and files are loaded on a thread soon after launch, so that no click waits."""

import importlib
import threading

_MODULES = (
    "scipy.special",
    "workbench.gui.gallery.page",
    "workbench.gui.learn.workspace",
    "workbench.gui.plan.page",
    "workbench.gui.stage.game",
    "workbench.gui.dialogs.data",
    "workbench.gui.dialogs.picture",
    "workbench.gui.dialogs.results",
)


def _load() -> None:
    from workbench.teaching.lessons import lessons

    lessons()
    for name in _MODULES:
        importlib.import_module(name)


def preload() -> threading.Thread:
    thread = threading.Thread(target=_load, name="preloading", daemon=True)
    thread.start()
    return thread
