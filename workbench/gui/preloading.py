"""Loads slow modules and files soon after launch, so that no click has to wait for them."""

import importlib

_MODULES = (
    "scipy.special",
    "workbench.features.gallery.widgets.page",
    "workbench.features.lessons.widgets.workspace",
    "workbench.gui.shell.plan_page",
    "workbench.features.stage.widgets.game",
    "workbench.features.importing.widgets.dialog",
    "workbench.gui.dialogs.picture",
    "workbench.gui.dialogs.results",
)


def preload() -> None:
    """Read the lessons, and import the pages and dialogs that are not shown at launch."""
    from workbench.features.lessons.lessons import lectures, lessons

    lessons()
    lectures()
    for name in _MODULES:
        importlib.import_module(name)
