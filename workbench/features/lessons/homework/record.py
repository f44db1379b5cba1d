"""The answers as data, which a hand-in carries inside it. Every later release must read them."""

import contextlib
import datetime
import hashlib
import html.parser
import io
import json
import logging
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from workbench.base.declare import InputError
from workbench.features.lessons.answers import (
    LessonAnswers,
    StudentAnswer,
    answer_from,
    experiment_digest,
    is_corrected,
)
from workbench.features.lessons.lesson import Scene
from workbench.version import __version__

FORMAT = 1
ATTACHMENT = "bandit-workbench-answers.json"  # its name in a PDF file, and its id in a web page
NO_HAND_IN = "is not a hand-in"
DAMAGED = "is damaged"
_SIGNATURE = re.compile(r"· Bandit Workbench (\d[\w.]*)")
_BEFORE_DATA = " scenes done · "  # these words are in the hand-ins of 2.1.0 and earlier

# pypdf would print each flaw of a damaged file, which is listed anyway.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class SceneRecord:
    """A student's answer to one scene, with the questions and experiment that identify it."""

    questions: list[str]
    experiment: str  # a hash, from `experiment_digest`
    answer: StudentAnswer

    @classmethod
    def of(cls, scene: Scene, answer: StudentAnswer) -> Self:
        """Record an answer, without the stored answers to questions that the scene does not ask."""
        graded = {one.title: given for one in scene.graded if (given := answer.given_to(one))}
        return cls(list(scene.questions), experiment_digest(scene), replace(answer, graded=graded))

    def asks_as(self, scene: Scene) -> bool:
        """Tell whether a scene has the same Predict and Explain, apart from small edits."""
        return all(map(is_corrected, self.questions, scene.questions))

    def runs_as(self, scene: Scene) -> bool:
        """Tell whether a scene has the same experiment."""
        return self.experiment == experiment_digest(scene)


@dataclass(frozen=True)
class HandIn:
    """What a student handed in. Marking works out the seed and the points for itself."""

    lesson: str  # the title
    student: str
    student_number: str
    saved: datetime.datetime
    release: str
    scenes: Mapping[str, SceneRecord]  # by title

    @classmethod
    def of(cls, answers: LessonAnswers, student_number: str) -> Self:
        """Make a hand-in from a student's current answers."""
        scenes = {
            scene.title: SceneRecord.of(scene, answers[scene]) for scene in answers.lesson.scenes
        }
        now = datetime.datetime.now().astimezone()
        title = answers.lesson.title
        return cls(title, answers.student, student_number.strip(), now, __version__, scenes)

    def json(self) -> str:
        """Return the hand-in as ASCII JSON with no "<", so that a web page can embed it."""
        data = asdict(self) | {"saved": self.saved.isoformat()}
        whole = {"format": FORMAT, "checksum": _checksum(data), "hand_in": data}
        return json.dumps(whole).replace("<", r"\u003c")

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read what `json` wrote. Raise `InputError` if it is damaged or too new."""
        try:
            whole = json.loads(text)
            if whole["format"] > FORMAT:
                raise InputError("is from a newer Bandit Workbench; update to mark it")
            if whole["checksum"] != _checksum(whole["hand_in"]):
                raise InputError(f"{DAMAGED}, or its answers were changed after it was saved")
            # Replace lone surrogates, which a cut-off emoji leaves and UTF-8 cannot encode.
            readable = json.dumps(whole["hand_in"], ensure_ascii=False).encode(errors="replace")
            return cls._from_data(json.loads(readable))
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            raise InputError(DAMAGED) from None

    @classmethod
    def _from_data(cls, data: Any) -> Self:
        scenes = {
            title: SceneRecord(
                list(map(str, one["questions"])), str(one["experiment"]), answer_from(one["answer"])
            )
            for title, one in data["scenes"].items()
        }
        saved = datetime.datetime.fromisoformat(data["saved"]).astimezone()
        texts = (str(data[key]) for key in ("lesson", "student", "student_number", "release"))
        lesson, student, number, release = texts
        return cls(lesson, student, number, saved, release, scenes)


def _checksum(data: Any) -> str:
    """Return a hash that detects damage. It is no signature, since anyone can work it out."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def may_be_hand_in(start: bytes) -> bool:
    """Tell from a file's first kilobyte whether it is a PDF file or a web page."""
    return _is_pdf(start) or b"<html" in start.lower()


def _is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:1024]


def read_hand_in(content: bytes) -> HandIn:
    """Read the answers in a PDF file or a web page. An `InputError` says why there are none."""
    data, words = _inside_pdf(content) if _is_pdf(content) else _inside_page(content)
    if data:
        return HandIn.from_json(data)
    words = " ".join(words.split())
    signature = _SIGNATURE.search(words)
    if signature is None:
        raise InputError(NO_HAND_IN)
    if _BEFORE_DATA in words:
        raise InputError(f"is from release {signature[1]}, whose hand-ins must be marked by hand")
    raise InputError("has lost its answers, as a printed or edited copy does; ask for the original")


def _inside_pdf(content: bytes) -> tuple[bytes, str]:
    """Return a PDF file's attached answers and "", or else no bytes and its first page's text."""
    import pypdf  # slow to import

    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        if ATTACHMENT in reader.attachments:
            return reader.attachments[ATTACHMENT][0], ""
        return b"", reader.pages[0].extract_text()
    except pypdf.errors.FileNotDecryptedError:
        raise InputError("is locked with a password") from None
    except Exception:  # a damaged file raises errors of every kind
        raise InputError(DAMAGED) from None


class _PageReader(html.parser.HTMLParser):
    """Collects a web page's embedded answers in `answers`, and all its other text in `words`."""

    def __init__(self) -> None:
        super().__init__()
        self.answers: list[str] = []
        self.words: list[str] = []
        self._target = self.words

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._target = self.answers if ("id", ATTACHMENT) in attrs else self.words

    def handle_data(self, data: str) -> None:
        self._target.append(data)


def _inside_page(content: bytes) -> tuple[bytes, str]:
    reader = _PageReader()
    with contextlib.suppress(AssertionError):  # the parser's error for a garbled declaration
        reader.feed(content.decode(errors="replace"))
    return "".join(reader.answers).encode(), "\n".join(reader.words)
