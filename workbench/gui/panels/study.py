"""The bar above the Study plot."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from workbench.experiment import Experiment
from workbench.experiment.scores import SCORES
from workbench.features.plots.study import chosen_heat_agent, heat_agents, quantities, usual_across
from workbench.features.plots.study_scores import score_label
from workbench.gui.forms.field import ParamField, entries_of
from workbench.gui.running.display import Display
from workbench.results.score_table import known_scores
from workbench.widgets.look import letters
from workbench.widgets.widgets import STRETCH, Dropdown, link, row, tip

_GAP = 12


class StudyBar(QWidget):
    """Lets the user choose the score, the form of the plot and the quantity on its x axis."""

    together_chosen = Signal()

    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display = display
        self.score = Dropdown("Score", "The score to plot.")
        self.score.activated.connect(lambda: display.set_options(score=self.score.value()))
        self.form = Dropdown("Form of the plot", "Lines, or a heat map of two parameters.")
        self.form.activated.connect(lambda: display.set_options(heat_agent=self.form.value()))
        self.across = Dropdown("Quantity across", "The swept quantity on the x axis.")
        self.across.activated.connect(self._on_across_chosen)
        declared, default = entries_of(Experiment)["score_from"]
        self.first_step = ParamField(
            display.transport.document, ("score_from",), declared, default, tight=True
        )
        self.first_step.name.setText("from step")
        self.first_step.setMaximumWidth(letters(28))
        self.together = link("Watch them together", checkable=False)
        self.together.setToolTip(tip("Play all the settings side by side, in the same run."))
        self.together.clicked.connect(self.together_chosen)
        for choice in (self.score, self.form, self.across):
            choice.setSizeAdjustPolicy(Dropdown.SizeAdjustPolicy.AdjustToContents)
        self._halves = (
            row(self.score, self.first_step, STRETCH, gap=_GAP),
            row(self.form, self.across, STRETCH, self.together, gap=_GAP),
        )
        self._line = row(self._halves[0], (self._halves[1], 1))
        self.setLayout(self._line)
        self.setContentsMargins(_GAP, 2, _GAP, 2)
        display.transport.document.changed.connect(self._on_edited)
        self.hide()

    def minimumSizeHint(self) -> QSize:
        width = max(half.minimumSize().width() for half in self._halves) + 2 * _GAP
        return QSize(width, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Arrange the controls in two rows if they do not fit into one."""
        needed = sum(half.sizeHint().width() for half in self._halves) + self._line.spacing()
        fits = needed <= self.contentsRect().width()
        ways = QBoxLayout.Direction
        self._line.setDirection(ways.LeftToRight if fits else ways.TopToBottom)

    def _on_across_chosen(self) -> None:
        self._display.set_options(across=self.across.value(), heat_agent=self.form.value())

    def _on_edited(self) -> None:
        self.first_step.refresh()
        experiment = self._display.transport.document.value
        options = self._display.options
        if experiment:
            self.setVisible(bool(experiment.swept))
            known = [score.name for score in known_scores(experiment.cells)]
            scores = [name for name in SCORES if name in known or name == options.score]
            self.score.offer([(name, score_label(name)) for name in scores], options.score)
            names = experiment.names()
            suited = heat_agents(experiment)
            forms = [(-1, "Lines"), *((at, f"Heat map: {names[at]}") for at in suited)]
            self.form.offer(forms, chosen_heat_agent(experiment, options))
            self.form.setVisible(bool(suited))
            self._offer_quantities(experiment, options.across)
            self._fit()

    def _offer_quantities(self, experiment: Experiment, chosen: str | None) -> None:
        keys = quantities(experiment)
        usual = usual_across(experiment.cells)
        choices: list[tuple[str | None, str]] = [(key, f"Over {key}") for key in keys]
        if usual is None:
            choices.insert(0, (None, "Each over its own"))
        self.across.offer(choices, chosen if chosen in keys else usual)
        self.across.setVisible(len(keys) > 1)
