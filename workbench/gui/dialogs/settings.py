"""The dialog for the experiment's title and scoring."""

from PySide6.QtWidgets import QWidget

from workbench.experiment import Experiment
from workbench.gui.forms.field import ParamForm, entries_of
from workbench.widgets.editing.document import Document
from workbench.widgets.widgets import STRETCH, Dialog, column


class SettingsDialog(Dialog):
    """A form for the settings that the side panel leaves out. Each edit applies at once."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Title and scoring", 480, 170)
        names = ("title", "description", "score_from", "discount", "skip_unfit")
        self.form = ParamForm(document, (), entries_of(Experiment, names))
        self.form.show_everything()
        self.setLayout(column(self.form, STRETCH, self.buttons(close="Close"), margin=12))
        document.changed.connect(self.form.refresh)
