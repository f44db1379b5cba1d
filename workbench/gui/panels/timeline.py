"""The step that is being looked at."""

from PySide6.QtWidgets import QWidget

from workbench.gui.common.look import look
from workbench.gui.common.widgets import Slide, label, row, tip
from workbench.gui.running.transport import Transport


class Timeline(QWidget):
    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self.slider = Slide("Timeline", 1)
        self.slider.setToolTip(tip("Click or drag to go to any step."))
        self.slider.setMinimumWidth(60)
        self.slider.valueChanged.connect(transport.seek)
        self.step = label(wrap=False)
        self.setLayout(row((self.slider, 1000), self.step, "stretch", gap=8))
        transport.commanded.connect(self._on_commanded)
        transport.updated.connect(self._on_updated)
        look().changed.connect(self._on_commanded)

    def _on_commanded(self) -> None:
        experiment = self._transport.request.experiment
        self.setEnabled(experiment is not None)
        if experiment:
            self.slider.show_range(experiment.steps)
            # Zeros are the widest digits, so the slider keeps its length as the count goes up.
            zeros = "".join("0" if one.isdigit() else one for one in f"{experiment.steps:,}")
            widest = self.step.fontMetrics().horizontalAdvance(f"step {zeros} / {zeros}")
            self.step.setFixedWidth(widest + 4)
        self._on_updated()

    def _on_updated(self) -> None:
        experiment, position = self._transport.request.experiment, self._transport.position
        self.slider.show_value(position)
        self.step.setText(f"step {position:,} / {experiment.steps:,}" if experiment else "")
