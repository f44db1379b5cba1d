"""What the Study plot shows."""

from PySide6.QtWidgets import QWidget

from workbench.experiment import Experiment
from workbench.gui.common.widgets import Choice, row
from workbench.gui.forms.field import Field, entries_of
from workbench.gui.running.transport import Transport
from workbench.plots.scene import SCORES
from workbench.plots.study import heat_agents


class StudyBar(QWidget):
    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self.score = Choice("Score", "The score to plot.")
        self.score.activated.connect(lambda: transport.set_options(score=self.score.value()))
        self.form = Choice("Form of the plot", "Lines, or a heat map of two parameters.")
        self.form.activated.connect(lambda: transport.set_options(heat_agent=self.form.value()))
        declared, default = entries_of(Experiment)["score_from"]
        self.first_step = Field(transport.document, ("score_from",), declared, default, depth=-1)
        self.first_step.name.setText("from step")
        self.first_step.setMaximumWidth(170)
        self.setLayout(row((self.score, 2), (self.first_step, 1), (self.form, 2), margin=4))
        transport.document.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        self.first_step.refresh()
        experiment, options = self._transport.document.value, self._transport.options
        if experiment:
            self.setVisible(bool(experiment.swept))
            self.score.offer(list(SCORES.items()), options.score)
            names, suited = experiment.names(), heat_agents(experiment)
            forms = [(-1, "Lines"), *((at, f"Heat map: {names[at]}") for at in suited)]
            usual = suited[0] if len(suited) == len(names) else -1
            self.form.offer(forms, usual if options.heat_agent is None else options.heat_agent)
            self.form.setVisible(bool(suited))
