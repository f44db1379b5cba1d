"""Writes a student's answers and figures as a report. It hides the scenes not yet run."""

import datetime
import html
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from workbench.base.declare import InputError
from workbench.base.files import write_whole
from workbench.features.lessons.answers import LessonAnswers, StudentAnswer
from workbench.features.lessons.lesson import STAGE, Scene
from workbench.features.lessons.painting.rich_text import Typography, embedded
from workbench.features.lessons.prose import Passage, passages
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent, stage_picture, with_sketch
from workbench.features.lessons.verdicts import chosen, verdict
from workbench.figures.figure import Figure
from workbench.figures.page import Page
from workbench.figures.painting.picture import application, encoded
from workbench.figures.theme import LIGHT
from workbench.version import __version__

_WIDTH = 660
_DOTS_PER_INCH = 96
_TYPE = Typography(LIGHT, 12, _WIDTH, 4.0)


def _paragraph(text: str, kind: str = "") -> str:
    lines = "<br>".join(map(html.escape, text.splitlines()))
    return f'<p class="{kind}">{lines}</p>'


def _picture(figures: list[Figure]) -> str:
    height = 300 if len(figures) <= 2 else 460
    width = 520 if len(figures) == 1 else _WIDTH
    picture = encoded(figures, "png", Page(3 * width, 3 * height))
    return _centred(embedded(picture, width, height, figures[0].title))


def _centred(picture: str) -> str:
    return f'<p class="apart" align="center">{picture}</p>'


def _scene(scene: Scene, answer: StudentAnswer, seed: int | None) -> Iterator[str]:
    """Yield the HTML of one scene, which is simulated again with the student's seed."""
    if not answer.has_run:
        yield _paragraph("Not done.", "muted")
        return
    content = SceneContent.of(SceneRun(scene, seed), LIGHT)

    def words(*parts: Passage) -> str:
        return "".join(_TYPE.html(part, content.numbers) for part in parts)

    yield words(*passages(scene.opening))
    if content.picture:
        size = QImage.fromData(content.picture).size()
        size.scale(_WIDTH, 260, Qt.AspectRatioMode.KeepAspectRatio)
        yield _centred(embedded(content.picture, size.width(), size.height(), scene.title))
    if scene.question:
        yield f"<h3>Prediction</h3>{words(scene.question)}"
        if choice := chosen(scene, answer):
            yield f"<p>Chosen: <b>{words(choice.words)}</b></p>"
        found = verdict(scene, answer, content)
        yield _paragraph(found.words if found else "No prediction was made.", "live")
        if answer.restarts:
            yield _paragraph(f"This was attempt {answer.restarts + 1}.", "muted")
    if answer.game:
        yield _paragraph(answer.game, "live")
    figures = list(content.figures)
    if scene.sketch:
        figures[0] = with_sketch(figures[0], answer.sketch, LIGHT)
    if content.stage and content.stage.kind == STAGE:
        yield _picture([stage_picture(content.stage)])
    if figures:
        yield _picture(figures)
    yield words(*passages(scene.reveal))
    if scene.reflection:
        yield f"<h3>In your own words</h3>{words(scene.reflection)}"
        note = answer.note.strip()
        yield _paragraph(note, "live") if note else _paragraph("Not answered.", "muted")


def report_html(answers: LessonAnswers) -> str:
    """Return the report as a web page that holds its own pictures."""
    application()
    lesson = answers.lesson
    luck = "the lesson's own seeds" if answers.seed is None else f"seed {answers.seed}"
    facts = [
        f"{sum(answers.done)} of {len(lesson.scenes)} scenes done",
        luck,
        datetime.date.today().isoformat(),
        f"Bandit Workbench {__version__}",
    ]
    parts = [
        f"<h1>{html.escape(lesson.title)}</h1>",
        f"<p><b>{html.escape(answers.student or 'No name given')}</b></p>",
        _paragraph(" · ".join(facts), "muted"),
    ]
    for number, scene in enumerate(lesson.scenes, 1):
        parts.append(f"<h2>{number}. {html.escape(scene.title)}</h2>")
        parts += _scene(scene, answers[scene], answers.seed)
    head = f'<meta charset="utf-8"><title>{html.escape(lesson.title)}</title>{_TYPE.style}'
    layout = f"max-width: {_WIDTH}px; margin: auto; font-family: sans-serif"
    body = f'<body style="{layout}">{"".join(parts)}</body>'
    return f"<!DOCTYPE html><html><head>{head}</head>{body}</html>"


def _pdf(text: str, title: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(text)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())


def save_report(answers: LessonAnswers, path: Path) -> None:
    """Save the report as a PDF or a web page. The suffix of `path` chooses which."""
    suffix = path.suffix.lower()
    if suffix not in (".pdf", ".html"):
        raise InputError(f"{path.name} must end in .pdf or .html")
    text = report_html(answers)
    content = (
        _pdf(text, answers.lesson.title) if suffix == ".pdf" else text.encode(errors="replace")
    )
    write_whole(path, content)
