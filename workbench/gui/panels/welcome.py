"""The pane that greets the user, until "Why this arm?" has a pull to explain."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.features.gallery import pictures
from workbench.features.gallery.widgets.card import Card, CardContent
from workbench.gui.running.transport import Transport
from workbench.widgets.widgets import STRETCH, column, holder, label, on_paper, scrolling


class Welcome(QStackedWidget):
    """Four cards that suggest where to start.

    Args:
        transport: The playback controls.
        successor: The widget that replaces the cards after the first pull.
        play: Starts the game.
        learn: Shows the lessons.
        browse: Shows the gallery's shelf with a given name.
    """

    ended = Signal()

    def __init__(
        self,
        transport: Transport,
        successor: QWidget,
        *,
        play: Callable[[], object],
        learn: Callable[[], object],
        browse: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._transport = transport
        contents = (
            CardContent("Play it yourself", "Can you beat the agents?", pictures.arms, play),
            CardContent("Lessons", "Predict, run, then see why.", pictures.beliefs, learn),
            CardContent(
                "Textbook figures",
                "Sutton and Barto's, live.",
                partial(pictures.result_of, "figure-2-2"),
                partial(browse, "figures"),
            ),
            CardContent(
                "Your own data",
                "A log, a table, an A/B test.",
                pictures.variants,
                partial(browse, "data"),
            ),
        )
        self.cards = [Card(content, lying=True) for content in contents]
        intro = label(
            "Each arm pays a random reward. The agents must find the best one by pulling. "
            "Press Run to watch them learn."
        )
        rows = column(intro, *self.cards, STRETCH, gap=8)
        rows.setContentsMargins(12, 4, 12, 8)
        sheet = holder(rows)
        on_paper(sheet)
        self.addWidget(scrolling(sheet))
        self.addWidget(successor)
        transport.updated.connect(self._on_updated)

    def _on_updated(self) -> None:
        if self.currentIndex() == 0 and self._transport.snapshot.watch:
            self.setCurrentIndex(1)
            self.ended.emit()
