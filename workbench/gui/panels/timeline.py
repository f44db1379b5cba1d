"""The toolbar's timeline."""

from PySide6.QtWidgets import QWidget

from workbench.gui.running.transport import Transport
from workbench.widgets.look import look
from workbench.widgets.widgets import STRETCH, JumpSlider, label, row, tip


class Timeline(QWidget):
    """A slider and a count that show the current step, or how far a study has come."""

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self.step = label(wrap=False)
        self.slider = JumpSlider("Timeline", 1, self.step.text)
        self.slider.setToolTip(tip("Click or drag to go to any step."))
        self.slider.setMinimumWidth(60)
        self.slider.valueChanged.connect(transport.seek)
        self.setLayout(row((self.slider, 1000), self.step, STRETCH, gap=8))
        transport.commanded.connect(self._on_commanded)
        transport.updated.connect(self._on_updated)
        look().changed.connect(self._on_commanded)

    def _on_commanded(self) -> None:
        request = self._transport.request
        self.slider.setEnabled(request.experiment is not None)
        if request.experiment:
            self._count_to(request.experiment.steps, "step")
        elif request.swept:
            self._count_to(len(request.swept.cells), "setting")
        self._on_updated()

    def _count_to(self, last: int, unit: str) -> None:
        self.slider.show_range(last)
        # Zeros are the widest digits, so the slider keeps its length as the count goes up.
        zeros = "".join("0" if one.isdigit() else one for one in f"{last:,}")
        widest = self.step.fontMetrics().horizontalAdvance(f"{unit} {zeros} / {zeros}")
        self.step.setFixedWidth(widest + 4)

    def _on_updated(self) -> None:
        experiment = self._transport.request.experiment
        position = self._transport.position
        if experiment:
            self.slider.show_value(position)
            self.step.setText(f"step {position:,} / {experiment.steps:,}")
        elif swept := self._transport.request.swept:
            finished = len(self._transport.snapshot.study)
            self.slider.show_value(finished)
            self.step.setText(f"setting {finished:,} / {len(swept.cells):,}")
