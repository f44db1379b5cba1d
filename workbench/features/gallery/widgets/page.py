"""The gallery page, with groups of cards for textbook figures, data and other experiments."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.base.folders import RESOURCES
from workbench.experiment.storage import presets, read
from workbench.features.gallery import pictures
from workbench.features.gallery.topics import TOPICS
from workbench.features.gallery.widgets.card import Card, CardContent
from workbench.widgets.look import letters, look
from workbench.widgets.widgets import STRETCH, column, holder, label, link, row, scrolling

_CARD_LETTERS = 37
_GAP = 14
_MARGIN = 28
_WIDEST = 1800
_SCROLL_BAR = 10


def experiment_files() -> list[Path]:
    """Return the files of all presets and examples."""
    return [*presets().values(), *_examples()]


def _examples() -> list[Path]:
    return sorted((RESOURCES / "examples").glob("*.toml"))


class _Shelf(QWidget):
    """A group of cards. It shows one row of them until the user asks for all."""

    def __init__(self, title: str, about: str, contents: Sequence[CardContent]) -> None:
        super().__init__()
        self.cards = [Card(content) for content in contents]
        self._grid = QGridLayout()
        self._grid.setSpacing(_GAP)
        self._columns = len(self.cards)
        self.more = link()
        self.more.toggled.connect(self._lay_out)
        name = label(title, "section", wrap=False)
        heading = row(name, (label(about, "muted"), 1), self.more, gap=14)
        self.setLayout(column(heading, row(self._grid, STRETCH, gap=0), gap=10))

    def fit(self, columns: int, card_width: int) -> None:
        self._columns = columns
        for card in self.cards:
            card.setFixedWidth(card_width)
        self._lay_out()

    def _lay_out(self) -> None:
        shows_all = self.more.isChecked()
        self.more.setText("Show fewer" if shows_all else f"Show all {len(self.cards)}")
        self.more.setVisible(len(self.cards) > self._columns)
        for at, card in enumerate(self.cards):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(at, self._columns))
            card.setVisible(shows_all or at < self._columns)


class Gallery(QWidget):
    """The page of cards that open experiments. Its signals say which was clicked."""

    experiment_chosen = Signal(Path)
    import_chosen = Signal()
    plan_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        topics = {
            name: _Shelf(topic.title, topic.about, list(map(self._experiment, topic.files())))
            for name, topic in TOPICS.items()
        }
        self.shelves = {
            "figures": topics.pop("figures"),
            "data": _Shelf(
                "Your own data",
                "Plan an A/B test, see who won it, or race the agents on its data.",
                [*self._own_data_cards(), *map(self._experiment, _examples())],
            ),
            **topics,
        }
        sheet = holder(column(*self.shelves.values(), STRETCH, margin=_MARGIN, gap=24))
        sheet.setMaximumWidth(_WIDEST)
        self._area = scrolling(holder(row(STRETCH, (sheet, 1000), STRETCH, gap=0)))
        self.setLayout(column(self._area))
        look().changed.connect(self._fit)

    def _experiment(self, path: Path) -> CardContent:
        data = read(path)
        picture = partial(pictures.result_of, path.stem)
        choose = partial(self.experiment_chosen.emit, path)
        return CardContent(data["title"], data.get("description", ""), picture, choose)

    def _own_data_cards(self) -> list[CardContent]:
        return [
            CardContent(
                "Import a file…",
                "A log of trials, or a table of rewards. You can also drop it on the window.",
                pictures.variants,
                self.import_chosen.emit,
            ),
            CardContent(
                "Plan an A/B test",
                "How long it must run, when to look, and what it costs.",
                pictures.split,
                self.plan_chosen.emit,
            ),
        ]

    def show_shelf(self, name: str) -> None:
        """Scroll to a group of cards. `name` is a key of `shelves`, such as "data"."""
        sheet = self._area.widget()
        assert sheet is not None
        top = self.shelves[name].mapTo(sheet, self.rect().topLeft()).y()
        self._area.verticalScrollBar().setValue(top - _MARGIN)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = min(self.width() - _SCROLL_BAR, _WIDEST) - 2 * _MARGIN + _GAP
        columns = max(2, int(room / (letters(_CARD_LETTERS) + _GAP)))
        for shelf in self.shelves.values():
            shelf.fit(columns, room // columns - _GAP)
