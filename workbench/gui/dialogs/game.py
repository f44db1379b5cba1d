"""Playing a run by hand."""

from PySide6.QtWidgets import QWidget

from workbench.experiment import Experiment
from workbench.gui.common.widgets import Dialog, column
from workbench.gui.stage.game import GamePanel


class GameDialog(Dialog):
    def __init__(self, parent: QWidget, experiment: Experiment) -> None:
        super().__init__(parent, "Play it yourself", 960, 580)
        self.panel = GamePanel()
        self.setLayout(column(self.panel))
        self.panel.deal(experiment)
