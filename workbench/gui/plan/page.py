"""The Plan workspace's page."""

from PySide6.QtWidgets import QTabWidget

from workbench.gui.common.widgets import on_paper
from workbench.gui.editing.document import Document
from workbench.gui.files.filing import Filing
from workbench.gui.importing.importer import Importer
from workbench.gui.plan.finished import FinishedTest
from workbench.gui.plan.planner import Planner


class PlanPage(QTabWidget):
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
