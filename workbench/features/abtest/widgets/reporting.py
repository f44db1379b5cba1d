"""Saving the report of a plan or an analysis to a folder that the user chooses."""

from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.features.abtest.pages.reported import Reported
from workbench.widgets import prompts
from workbench.widgets.preferences import last_folder, remember_folder


def write_report(parent: QWidget, subject: Reported) -> str:
    """Ask for a folder and save the report there. Return a status message, or "" if unsaved."""
    if not (folder := prompts.folder(parent, "Write the report to", last_folder())):
        return ""
    try:
        if not prompts.may_replace(parent, folder, subject.earlier_in(folder)):
            return ""
        written = subject.save(folder, force=True)
    except (InputError, OSError) as error:
        prompts.complain(parent, "The report was not written.", error)
        return ""
    remember_folder(folder)
    return f"Wrote {' and '.join(written)} to {folder}"
