"""The Plan workspace's page."""

from PySide6.QtWidgets import QTabWidget

from workbench.features.abtest.widgets.finished import FinishedTest
from workbench.features.abtest.widgets.planner import Planner
from workbench.features.importing.widgets.importer import Importer
from workbench.gui.files.filing import Filing
from workbench.widgets.editing.document import Document
from workbench.widgets.widgets import on_paper


class PlanPage(QTabWidget):
    """Two tabs: one plans an A/B test, and the other analyses a finished one."""

    def __init__(self, document: Document, filing: Filing, importer: Importer) -> None:
        super().__init__()
        on_paper(self)
        self.planner = Planner(document)
        self.planner.told.connect(filing.told)
        self.planner.chosen.connect(filing.start_from)
        self.finished = FinishedTest(document)
        self.finished.import_asked.connect(importer.browse)
        self.finished.columns_asked.connect(importer.edit)
        self.finished.told.connect(filing.told)
        self.addTab(self.planner, "Plan a test")
        self.addTab(self.finished, "A finished test")
