"""The start page, which is shown in place of the plots until the first run."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.features.plots.arms import arms
from workbench.figures.figure import Figure
from workbench.gui.running.pacing import ReadingPace
from workbench.gui.running.transport import Transport
from workbench.widgets.look import icon, letters, look
from workbench.widgets.widgets import (
    STRETCH,
    ThemedPlot,
    button,
    column,
    label,
    link,
    on_paper,
    row,
)

_KEY_OF_SHAPES = "An arm is widest at its likeliest rewards. No agent sees its true mean, ◆."
_KEY_OF_MEANS = "Each ◆ is an arm's true mean, which no agent sees."
_PICTURE = QSize(660, 250)  # before it is magnified
_ROOMY = QSize(900, 620)  # on a larger page, the picture is magnified


class Invitation(QWidget):
    """The start page: the experiment's title, a picture of its arms, and a Run button.

    Args:
        transport: The playback controls.
        run: Starts the run.
        others: What else a newcomer may do first, by the text of its link.
    """

    def __init__(
        self,
        transport: Transport,
        run: Callable[[], object],
        others: Mapping[str, Callable[[], object]],
    ) -> None:
        super().__init__()
        on_paper(self)
        self.setAccessibleName("Start here")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._transport = transport
        self.title = label(role="title")
        self.task = label(role="invitation")
        self.picture = ThemedPlot("The arms' rewards", zoomable=False)
        self.picture.set_growing(True)
        self.key = label(role="muted")
        self.run = button("Run", run, "Run or pause  (Space)")
        self.run.setObjectName("invitation")
        self.links = {text: link(text, checkable=False) for text in others}
        for text, one in self.links.items():
            one.clicked.connect(others[text])
        for words in (self.title, self.task, self.key):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            column(
                STRETCH,
                column(self.title, self.task, gap=8),
                column(row(STRETCH, (self.picture, 100), STRETCH), self.key, gap=8),
                row(STRETCH, self.run, STRETCH),
                STRETCH,
                row(STRETCH, *self.links.values(), STRETCH, gap=letters(3)),
                margin=24,
                gap=24,
            )
        )
        transport.commanded.connect(ReadingPace(self, transport, self._refresh).ask)

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = min(self.width() / _ROOMY.width(), self.height() / _ROOMY.height())
        self.picture.setMaximumSize(_PICTURE * max(roomy, 1))

    def _refresh(self) -> None:
        transport, theme = self._transport, look().theme
        experiment, cell = transport.request.experiment, transport.watched
        self.run.setEnabled(not transport.document.faults)
        self.run.setIcon(icon("play", theme.paper))
        self.run.setIconSize(QSize(22, 22) * look().magnification)
        if not (experiment and cell):
            return
        agents = "The agent" if len(experiment.agents) == 1 else "The agents"
        self.title.setText(experiment.title or "Which arm is best?")
        self.task.setText(
            f"Each of {cell.problem.arms:,} arms pays a random reward.\n"
            f"{agents} must find the best one by pulling."
        )
        self.setAccessibleDescription(self.task.text())
        for part in (self.picture, self.key):
            part.setVisible(cell.problem.has_truth)
        snapshot = transport.snapshot
        if snapshot.experiment is experiment and snapshot.means is not None:
            figure = arms(cell.testbed, snapshot.means, theme, is_lively=True)
            self.picture.show_figure(figure)
            self.key.setText(_KEY_OF_SHAPES if len(figure.marks) > 1 else _KEY_OF_MEANS)
        elif not snapshot.experiment:
            self.picture.show_figure(Figure(empty=" "))
