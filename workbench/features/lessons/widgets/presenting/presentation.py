"""A whole lesson on a projector. It uses the file's own seeds, and stores nothing."""

import functools
from collections import defaultdict
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.features.lessons.checking import check_maths
from workbench.features.lessons.lesson import Lesson
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.runner import SceneRunner
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.widgets.contents import CoverPicture
from workbench.features.lessons.widgets.parts import sized_label
from workbench.features.lessons.widgets.presenting.hands import Hands
from workbench.features.lessons.widgets.presenting.slide import LAST_STEP, MARGIN, Slide
from workbench.widgets.look import look
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import column, holder

TITLE_PAGE = -1
_SCREEN = QSize(42, 32)  # the least room, in units of the text's size: 24 pixels at 1024 × 768
_FOOT = 1.2  # the height of the line at the bottom, in the same units
_HELP = "Page Down goes on  ·  Page Up goes back  ·  B blanks the screen  ·  Esc ends"
_FORWARD, _BACK = (Qt.Key.Key_Right, Qt.Key.Key_Down), (Qt.Key.Key_Left, Qt.Key.Key_Up)


class Presentation(QWidget):
    """Shows a lesson's title and then its scenes, starting with the scene `at`, from 0."""

    def __init__(self, lesson: Lesson, at: int) -> None:
        super().__init__()
        self.lesson, self.at = lesson, at
        self.slide: Slide | None = None  # None on the title page
        self._page: QWidget | None = None
        self._look: tuple[Typography, QSize] | None = None  # what the page was made for
        self._hands = defaultdict[str, Hands](dict)  # by the scene's title
        self._contents: dict[int, SceneContent | Exception] = {}
        self._fetching: int | None = None
        self._fetcher = Task(self)
        self._fetcher.done.connect(self._on_fetched)
        self._fetcher.failed.connect(self._on_fetched)
        self._resized = QTimer(self, singleShot=True, interval=50)
        self._resized.timeout.connect(self._follow_look)
        look().changed.connect(self._on_look_changed)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def typography(self) -> Typography:
        pixels = min(self.width() // _SCREEN.width(), self.height() // _SCREEN.height())
        return Typography(look().theme, max(pixels, 12), self.width(), self.devicePixelRatioF())

    def forward(self) -> None:
        """Show the next page, run the scene, or go to the next one. The last page stays."""
        if not (self.slide and self.slide.forward()) and self.at + 1 < len(self.lesson.scenes):
            self.go(self.at + 1)

    def back(self) -> None:
        """Undo one `forward`."""
        slide = self.slide
        if slide is None or slide.back():
            return
        if 0 < slide.step < LAST_STEP and not slide.has_failed:
            self.go(self.at, slide.step - 1)
        else:
            self.go(self.at - 1, LAST_STEP)

    def go(self, at: int, step: int = 0, old: Slide | None = None) -> None:
        """Show a scene at one of its steps, or the `TITLE_PAGE`.

        `old` is a slide of the same scene, from which the new one goes on.
        """
        self.at = min(max(at, TITLE_PAGE), len(self.lesson.scenes) - 1)
        typography = self.typography
        if self._look and self._look[0].theme != typography.theme:
            self._forget()
        self._look = typography, self.size()
        self.setFocus()
        room = self.size() - QSize(0, round(_FOOT * typography.pixels))
        if self.slide:
            self.slide.shut()
        self.slide = None
        if self.at != TITLE_PAGE:
            scene = self.lesson.scenes[self.at]
            self.slide = Slide(scene, self._hands[scene.title], typography, room, step)
            if old:
                self.slide.take_over(old)  # first, since a stage pauses when it is hidden
        if self._page:
            self._page.hide()
            self._page.deleteLater()
        self._page = self.slide or _title_page(self.lesson, typography)
        self._page.setParent(self)
        self._page.setFixedSize(room)
        self._page.show()
        self._hand_over()
        self._fetch()
        self.update()

    def replace_lesson(self, lesson: Lesson) -> None:
        """Switch to the edited version of the lesson, at the same scene and step."""
        self.lesson = lesson
        self._forget()
        self.go(self.at, self.slide.step if self.slide else 0)

    def _forget(self) -> None:
        self._fetcher.cancel()
        self._fetching = None
        self._contents.clear()

    def _fetch(self) -> None:
        """Simulate this scene, or else the next one, so that the class does not wait for it."""
        near = range(max(self.at, 0), min(self.at + 2, len(self.lesson.scenes)))
        wanted = next((at for at in near if at not in self._contents), None)
        if wanted is not None and wanted != self._fetching:
            self._fetching = wanted
            scene = self.lesson.scenes[wanted]
            job = SceneRunner(scene, None).show
            self._fetcher.start(functools.partial(job, scene.starts, look().theme))

    def _on_fetched(self, content: SceneContent | Exception) -> None:
        at, self._fetching = self._fetching, None
        assert at is not None
        try:
            if isinstance(content, SceneContent):
                check_maths(self.lesson.scenes[at], content.numbers)
        except InputError as error:
            content = error
        self._contents[at] = content
        if at == self.at:
            self._hand_over()
        self._fetch()

    def _hand_over(self) -> None:
        if self.slide is None:
            return
        content = self._contents.get(self.at)
        if content is None:
            self.slide.await_content()
        elif isinstance(content, Exception):
            self.slide.show_fault(content)
        else:
            self.slide.show_content(content)

    def _on_look_changed(self) -> None:
        self._resized.start()

    def _follow_look(self) -> None:
        if self._look != (self.typography, self.size()):
            self.go(self.at, self.slide.step if self.slide else 0, self.slide)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._look is None:
            self._follow_look()
        self._resized.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handle the keys that no slider, sketch or field has used."""
        hands = self.slide and self.slide.text.hands
        if event.key() in _FORWARD:
            self.forward()
        elif event.key() in _BACK:
            self.back()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.go(TITLE_PAGE if event.key() == Qt.Key.Key_Home else len(self.lesson.scenes))
        elif hands and hands.isVisible() and event.text().isascii() and event.text().isdecimal():
            hands.begin(event.text())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the background, and the progress bar and scene number at the bottom."""
        theme, unit = look().theme, self.typography.pixels
        count, margin = len(self.lesson.scenes), round(MARGIN * unit)
        foot = self.rect().adjusted(margin, self.height() - round(_FOOT * unit), -margin, -4)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            done = self.width() * (self.at + 1) // count
            painter.fillRect(0, self.height() - 3, done, 3, QColor(theme.accent))
            font = painter.font()
            font.setPixelSize(round(0.62 * unit))
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            if self.at == TITLE_PAGE:
                painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, _HELP)
            else:
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(foot, right, f"{self.at + 1} / {count}")

    def shut(self) -> None:
        """Stop simulating."""
        self._resized.stop()
        self._forget()
        if self.slide:
            self.slide.shut()


def _title_page(lesson: Lesson, typography: Typography) -> QWidget:
    theme, unit = typography.theme, typography.pixels
    title = sized_label(lesson.title, 2.4 * unit, theme.ink, bold=True)
    summary = sized_label(lesson.summary, 1.2 * unit, theme.muted)
    for words in (title, summary):
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
    lines = column("stretch", title, summary, "stretch", margin=3 * unit, gap=unit)
    if lesson.cover:
        picture = CoverPicture(lesson, replace(typography, pixels=3 * unit))
        picture.setFixedHeight(round(0.75 * picture.width()))
        lines.insertWidget(1, picture, 0, Qt.AlignmentFlag.AlignHCenter)
    return holder(lines)
