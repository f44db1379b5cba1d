"""Writes a student's hand-in: pages to read, which carry the answers as data too.

It shows no results of a scene that was not run, and never the right answer to a question.
"""

import html
from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from workbench.base.declare import InputError
from workbench.base.files import write_whole
from workbench.features.lessons.answers import LessonAnswers, StudentAnswer, seed_of
from workbench.features.lessons.homework.progress import asked_in, conditions, question_heading
from workbench.features.lessons.homework.record import ATTACHMENT, HandIn
from workbench.features.lessons.lesson import STAGE, Lesson, Scene
from workbench.features.lessons.painting.pages import WIDTH, paged
from workbench.features.lessons.painting.rich_text import Typography, embedded
from workbench.features.lessons.prose import Numbers, Passage, Prose
from workbench.features.lessons.questions import Goal, NumberQuestion, Question
from workbench.features.lessons.runner import SceneRunner
from workbench.features.lessons.scene_content import stage_picture
from workbench.features.lessons.sketch import is_enough, with_sketch
from workbench.features.lessons.verdicts import chosen, verdict
from workbench.features.lessons.wording import filled
from workbench.figures.figure import Figure
from workbench.figures.page import Page
from workbench.figures.painting.picture import application, encoded
from workbench.figures.theme import LIGHT

_TYPE = Typography(LIGHT, 12, WIDTH, 4.0)
_DENSITY = 3  # dots of a figure for each pixel of the page


def _paragraph(text: str, kind: str = "") -> str:
    lines = "<br>".join(map(html.escape, text.splitlines()))
    return f'<p class="{kind}">{lines}</p>'


def _heading(text: str, level: int = 3) -> str:
    return f"<h{level}>{html.escape(text)}</h{level}>"


def _picture(figures: Sequence[Figure]) -> str:
    is_stage = figures[0].drawing is not None
    height = 460 if len(figures) > 2 else 340 if is_stage else 270
    width = 540 if len(figures) == 1 and not is_stage else WIDTH
    picture = encoded(figures, "png", Page(_DENSITY * width, _DENSITY * height))
    return _centred(embedded(picture, width, height, ". ".join(one.title for one in figures)))


def _centred(picture: str) -> str:
    return f'<p class="apart" align="center">{picture}</p>'


class _ScenePages:
    """The HTML of one scene, which is simulated again with the student's seed."""

    def __init__(self, scene: Scene, answer: StudentAnswer, seed: int | None) -> None:
        self._scene, self._answer, self._wording = scene, answer, scene.wording
        self._runner = SceneRunner(scene, seed)
        self._position = scene.position(answer.sliders)
        self._has_moved = self._position != scene.starts
        # The questions were asked with the sliders at their start. The rest follows the sliders.
        self._first = self._runner.show({}, LIGHT)
        self._last = self._runner.show(self._position, LIGHT) if self._has_moved else self._first

    def parts(self) -> Iterator[str]:
        """Yield the HTML of a scene that was run: its text, figures and answers."""
        scene, first = self._scene, self._first
        yield from self._prose(scene.opening, (first if scene.waits else self._last).numbers)
        if first.picture:
            size = QImage.fromData(first.picture).size()
            size.scale(WIDTH, 260, Qt.AspectRatioMode.KeepAspectRatio)
            yield _centred(embedded(first.picture, size.width(), size.height(), scene.title))
        yield from self._prediction()
        if self._answer.game:
            yield _paragraph(self._answer.game, "live")
        yield from self._figures()
        yield from self._prose(scene.reveal, self._last.numbers)
        for question in scene.graded:
            yield from self._question(question)
        yield from self._explanation()

    def answers_alone(self) -> Iterator[str]:
        """Yield the answers to a scene that was not run, such as those from before Try again."""
        if chosen(self._scene, self._answer):
            yield from self._prediction()
        for question in filter(self._answer.given_to, self._scene.graded):
            yield from self._question(question)
        if self._answer.note.strip():
            yield from self._explanation()

    def _explanation(self) -> Iterator[str]:
        if self._scene.reflection:
            yield _heading(self._wording.explain) + self._asked(self._scene.reflection)
            note = self._answer.note.strip()
            yield _paragraph(note, "live") if note else self._unanswered()

    def _asked(self, passage: Passage) -> str:
        return _TYPE.html(passage, self._first.numbers)

    def _unanswered(self) -> str:
        return _paragraph(self._wording.unanswered, "missing")

    def _prose(self, prose: Prose, numbers: Numbers) -> Iterator[str]:
        for block in prose:
            if isinstance(block, Passage):
                yield _TYPE.html(block, numbers)
                continue
            slider, value = self._scene.sliders[block.name], self._position[block.name]
            if value != slider.start:
                yield _paragraph(self._scene.position_text({block.name: value}), "live")
            else:
                start = slider.text(value)
                words = filled(self._wording.not_moved, slider=slider.label, value=start)
                yield _paragraph(words, "muted")

    def _prediction(self) -> Iterator[str]:
        scene, answer = self._scene, self._answer
        if scene.question is None:
            return
        yield _heading(self._wording.predict) + self._asked(scene.question)
        if choice := chosen(scene, answer):
            yield f'<p class="live"><b>{self._asked(choice.words)}</b></p>'
        elif not is_enough(answer.sketch):
            yield self._unanswered()
        if answer.has_run and (found := verdict(scene, answer, self._first)):
            yield _paragraph(found.words, "muted")
        if answer.restarts:
            yield _paragraph(filled(self._wording.attempt, number=answer.restarts + 1), "muted")

    def _figures(self) -> Iterator[str]:
        figures = list(self._last.figures)
        if self._scene.sketch and self._answer.sketch:
            name = self._wording.sketch
            sketched = with_sketch(self._first.figures[0], self._answer.sketch, LIGHT, name)
            if self._has_moved:  # the sketch belongs with the curve that it predicted
                yield _picture([sketched])
            else:
                figures[0] = sketched
        if self._has_moved and (figures or self._last.stage):
            position = self._scene.position_text(self._position)
            yield _heading(f"{self._wording.reveal}: {position}")
        if self._last.stage and self._last.stage.kind == STAGE:
            yield _picture([stage_picture(self._last.stage)])
        if figures:
            yield _picture(figures)

    def _question(self, question: Question) -> Iterator[str]:
        scene, wording = self._scene, self._wording
        yield _heading(question_heading(scene, question)) + self._asked(question.words)
        given = self._answer.given_to(question)
        if given is None:
            yield self._unanswered()
        elif isinstance(question, Goal):
            position = scene.position(given.sliders)
            is_possible = position == scene.starts | given.sliders  # the lesson may have changed
            is_reached = is_possible and self._runner.work_out(position, question.test.holds)
            words = filled(wording.answer, answer=scene.position_text(given.sliders))
            outcome = wording.reached if is_reached else wording.not_reached
            yield _paragraph(f"{words} · {outcome}", "live")
        elif isinstance(question, NumberQuestion):
            words = filled(wording.answer, answer=question.with_unit(given.typed))
            terms = conditions(scene, question)
            yield _paragraph(f"{words} ({terms})" if terms else words, "live")


def _opening(lesson: Lesson, hand_in: HandIn) -> Iterator[str]:
    """Yield the title, who the student is, and what they have left unanswered."""
    wording, seed = lesson.wording, seed_of(hand_in.student)
    yield _heading(lesson.title, 1)
    yield f"<p><b>{html.escape(hand_in.student)}</b></p>"
    if hand_in.student_number:
        yield _paragraph(filled(wording.student_number, number=hand_in.student_number))
    asked = [
        one
        for number, scene in enumerate(lesson.scenes, 1)
        for one in asked_in(scene, number, hand_in.scenes[scene.title].answer, seed)
    ]
    missing = [one.heading for one in asked if not one.is_answered]
    facts = [
        filled(wording.answered, number=len(asked) - len(missing), count=len(asked)),
        "" if seed is None else f"seed {seed}",
        hand_in.saved.strftime("%Y-%m-%d %H:%M"),
        f"Bandit Workbench {hand_in.release}",
    ]
    yield _paragraph(" · ".join(filter(None, facts)), "muted")
    if missing:
        yield _paragraph(filled(wording.missing, questions="; ".join(missing)), "missing")


def _body(lesson: Lesson, hand_in: HandIn) -> str:
    application()
    parts = list(_opening(lesson, hand_in))
    for number, scene in enumerate(lesson.scenes, 1):
        parts.append(_heading(f"{number}. {scene.title}", 2))
        answer = hand_in.scenes[scene.title].answer
        if not answer.has_run:
            parts.append(_paragraph(scene.wording.not_run, "missing"))
        if answer != StudentAnswer():
            pages = _ScenePages(scene, answer, seed_of(hand_in.student))
            parts += pages.parts() if answer.has_run else pages.answers_alone()
    return "".join(parts)


def _web_page(body: str, hand_in: HandIn) -> str:
    data = f'<script type="application/json" id="{ATTACHMENT}">{hand_in.json()}</script>'
    head = f'<meta charset="utf-8"><title>{html.escape(hand_in.lesson)}</title>{data}{_TYPE.style}'
    layout = f"max-width: {WIDTH}px; margin: auto; font-family: sans-serif"
    return f'<!DOCTYPE html><html><head>{head}</head><body style="{layout}">{body}</body></html>'


def save_hand_in(answers: LessonAnswers, student_number: str, path: Path) -> None:
    """Save a hand-in as a PDF file or a web page. The suffix of `path` chooses which."""
    suffix = path.suffix.lower()
    if suffix not in (".pdf", ".html"):
        raise InputError(f"{path.name} must end in .pdf or .html")
    lesson = answers.lesson
    hand_in = HandIn.of(answers, student_number)  # read once, so that pages and data agree
    body = _body(lesson, hand_in)
    if suffix == ".html":
        write_whole(path, _web_page(body, hand_in).encode(errors="replace"))
        return
    content = paged(
        f"<html><head>{_TYPE.style}</head><body>{body}</body></html>",
        title=lesson.title,
        owner=" · ".join(filter(None, [hand_in.student, hand_in.student_number])),
        page_words=lesson.wording.page,
        attachments={ATTACHMENT: hand_in.json().encode()},
    )
    write_whole(path, content)
