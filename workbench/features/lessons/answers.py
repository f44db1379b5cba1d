"""A student's answers to a lesson, kept on disk from the moment they are given."""

import contextlib
import difflib
import hashlib
import itertools
import json
import secrets
import unicodedata
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.base import folders
from workbench.base.files import write_whole
from workbench.features.lessons.lesson import Lesson, Scene
from workbench.features.lessons.questions import Goal, Question

FORMAT = 2
LONGEST_NAME = 100
_CORRECTION = 0.8  # a question that is at least this similar to the old one is the same question


def plain_name(student: str) -> str:
    """Return a student's name in a form that ignores case, spacing and how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()


def seed_of(student: str) -> int | None:
    """Return the seed for a student's name. With no name, return None: use the file's seed."""
    name = plain_name(student)
    return int(_digest(name), 16) % 10**9 if name else None


def depends_on_name(scene: Scene) -> bool:
    """Tell whether a scene's results depend on the student's name, which sets the seed."""
    return scene.has_experiment and not scene.same_luck


def is_corrected(old: str, new: str) -> bool:
    """Tell whether a question's new text is nearly the same as the old, or the old one is empty."""
    if old in ("", new):
        return True
    return difflib.SequenceMatcher(None, old, new, False).ratio() >= _CORRECTION


def experiment_digest(scene: Scene) -> str:
    """Return a hash of the scene's experiment settings, as they are written in the lesson."""
    tables = [table.data for table in scene.template.sources] if scene.template else []
    return _digest(json.dumps(tables, sort_keys=True, default=str))[:24]


@dataclass(frozen=True)
class GradedAnswer:
    """A student's answer to a question that earns points."""

    asked: str  # the question's words at the time
    seed: int | None  # the seed of the run that the student saw
    typed: str = ""  # for a number
    sliders: dict[str, float] = field(default_factory=dict)  # for a goal

    def is_stale(self, scene: Scene, seed: int | None) -> bool:
        """Tell whether the answer was given under another seed, and so for different results."""
        return self.seed != seed and depends_on_name(scene)

    def suits(self, question: Question) -> bool:
        """Tell whether the answer is of the right kind: slider values for a goal, or else text."""
        return bool(self.sliders if isinstance(question, Goal) else self.typed)


@dataclass(frozen=True)
class StudentAnswer:
    """Everything that a student has done in one scene."""

    choice: str = ""  # the chosen words, not their place, so that choices may be reordered
    sketch: list[list[float]] = field(default_factory=list)
    has_run: bool = False
    note: str = ""
    game: str = ""  # how the student's game went
    restarts: int = 0  # how often the prediction was cleared after its run
    sliders: dict[str, float] = field(default_factory=dict)  # only those that were moved
    graded: dict[str, GradedAnswer] = field(default_factory=dict)  # by the question's title

    def given_to(self, question: Question) -> GradedAnswer | None:
        """Return the answer to one of the scene's graded questions, or None."""
        given = self.graded.get(question.title)
        if given and given.suits(question) and is_corrected(given.asked, question.source):
            return given
        return None

    def restarted(self) -> "StudentAnswer":
        """Return the answer for a new attempt. The note and the graded answers are kept."""
        restarts = self.restarts + self.has_run
        return StudentAnswer(note=self.note, restarts=restarts, graded=self.graded)

    def edited(self, before: "StudentAnswer", after: "StudentAnswer") -> "StudentAnswer":
        """Return this answer with the changes that turned `before` into `after`.

        Another window may have changed it since `before`. If both wrote a note, both are kept.
        """
        changes = {key: new for key, new in vars(after).items() if new != getattr(before, key)}
        if "note" in changes and self.note not in ("", before.note, after.note):
            changes["note"] = f"{self.note}\n\n{after.note}"
        if "graded" in changes:
            pairs = after.graded.items()
            given = {title: one for title, one in pairs if one != before.graded.get(title)}
            changes["graded"] = self.graded | given
        return replace(self, **changes)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _sliders_from(data: Any) -> dict[str, float]:
    return {name: float(value) for name, value in data.items() if _is_number(value)}


def answer_from(data: Any) -> StudentAnswer:
    """Read a stored answer. A field that is damaged counts as unanswered."""
    usual = asdict(StudentAnswer())
    kept = {key: data[key] for key in usual if type(data.get(key)) is type(usual[key])}
    graded = {}
    for title, one in kept.pop("graded", {}).items():
        with contextlib.suppress(TypeError, KeyError, AttributeError):
            sliders = _sliders_from(one["sliders"])
            graded[title] = GradedAnswer(str(one["asked"]), one["seed"], str(one["typed"]), sliders)
    answer = StudentAnswer(sliders=_sliders_from(kept.pop("sliders", {})), graded=graded, **kept)
    with contextlib.suppress(TypeError, ValueError):
        if all(_is_number(x) and _is_number(y) for x, y in answer.sketch):
            return answer
    return replace(answer, sketch=[])


@dataclass(frozen=True)
class _Entry:
    """A stored answer, with what it answers. Format 1 stored only the scene's title."""

    scene: str
    answer: StudentAnswer
    questions: list[str] | None = None
    experiment: str = ""  # a digest of the scene's experiment
    file: str = ""  # the path of the lesson's file

    def asks_the_same(self, other: "_Entry") -> bool:
        """Tell whether `other` has the same title, questions and experiment."""
        asked = self.scene, self.questions, self.experiment
        return asked == (other.scene, other.questions, other.experiment)

    def is_corrected_by(self, other: "_Entry") -> bool:
        """Tell whether `other` is the same scene of the same file, with its questions edited."""
        if (self.scene, self.file) != (other.scene, other.file):
            return False
        return all(map(is_corrected, self.questions or (), other.questions or ()))


def _entries_from(content: bytes) -> list[_Entry]:
    data = json.loads(content)
    entries = [_Entry(title, answer_from(one)) for title, one in data["scenes"].items()]
    for one in data.get("answers", ()):
        questions = [str(question) for question in one["questions"]]
        answer = answer_from(one["answer"])
        entries.append(_Entry(one["scene"], answer, questions, one["experiment"], one["file"]))
    return entries


class LessonAnswers:
    """One student's answers to one lesson. They are read afresh, since windows share them.

    Lessons of one title share a file. In it, an answer belongs to the scene that has the same
    title, questions and experiment. So a lesson may be moved and its other text edited, and a
    lesson that reuses its titles starts unanswered.
    """

    def __init__(self, lesson: Lesson, student: str) -> None:
        self.lesson = lesson
        self.student = " ".join(student.split())
        self.seed = seed_of(student)
        # The changes that could not be written: a scene, and its answer before and after.
        self._unsaved: list[tuple[Scene, StudentAnswer, StudentAnswer]] = []

    @property
    def path(self) -> Path:
        """The file in which the answers are stored."""
        name = _digest(self.lesson.title, plain_name(self.student))[:24]
        return folders.user_data() / "answers" / f"{name}.json"

    def _stored(self) -> list[_Entry] | None:
        """Return the entries in the answers file, or None if that file is damaged."""
        try:
            return _entries_from(self.path.read_bytes())
        except FileNotFoundError:
            return []
        except (ValueError, TypeError, KeyError, AttributeError):
            return None

    def _entries(self) -> list[_Entry]:
        """Return the stored and the unsaved entries, the oldest first."""
        stored = None
        with contextlib.suppress(OSError):  # saving will report it
            stored = self._stored()
        return self._with_unsaved(stored or [])

    def _with_unsaved(self, entries: list[_Entry]) -> list[_Entry]:
        for scene, before, after in self._unsaved:
            new = self._entry(scene, self._answer_to(scene, entries).edited(before, after))
            entries = [*(one for one in entries if not one.asks_the_same(new)), new]
        return entries

    def _entry(self, scene: Scene, answer: StudentAnswer) -> _Entry:
        file = str(self.lesson.path.absolute())
        return _Entry(scene.title, answer, list(scene.questions), experiment_digest(scene), file)

    def __getitem__(self, scene: Scene) -> StudentAnswer:
        return self._answer_to(scene, self._entries())

    def _answer_to(self, scene: Scene, known: list[_Entry]) -> StudentAnswer:
        blank = self._entry(scene, StudentAnswer())
        entries = [one for one in reversed(known) if one.scene == scene.title]
        found = itertools.chain(
            (one for one in entries if one.asks_the_same(blank)),
            (one for one in entries if one.is_corrected_by(blank)),
            (one for one in entries if one.questions is None),
        )
        return next(found, blank).answer

    def to_another_version(self, scene: Scene) -> StudentAnswer | None:
        """Return the latest answer to another version of a scene, which has the same title.

        Return None if there is no such answer, or if this version has an answer of its own.
        """
        if self[scene] != StudentAnswer():
            return None
        given = (one.answer for one in reversed(self._entries()) if one.scene == scene.title)
        return next(
            (one for one in given if one.choice or one.sketch or one.note or one.graded), None
        )

    @property
    def is_empty(self) -> bool:
        """Whether the student has answered nothing in any lesson of this title."""
        return all(entry.answer == StudentAnswer() for entry in self._entries())

    @property
    def done(self) -> list[bool]:
        """For each scene, whether the student has run it."""
        known = self._entries()
        return [self._answer_to(scene, known).has_run for scene in self.lesson.scenes]

    def change(self, scene: Scene, before: StudentAnswer, after: StudentAnswer) -> None:
        """Store what differs between `before` and `after`, and leave the rest as it is stored.

        If writing raises `OSError`, the change stays in this object and is saved with the next.
        """
        if before == after:
            return
        if self._unsaved and self._unsaved[-1][::2] == (scene, before):  # join the two changes
            before = self._unsaved.pop()[1]
        self._unsaved.append((scene, before, after))
        self._save(self._with_unsaved(self._stored() or []))
        self._unsaved = []

    def adopt(self, other: "LessonAnswers") -> None:
        """Take over the answers that were given under another name."""
        self._unsaved = other._unsaved  # so that they are still kept if saving fails again
        self._save(self._with_unsaved(other._stored() or []))
        self._unsaved = []
        other.path.unlink(missing_ok=True)

    def _save(self, entries: list[_Entry]) -> None:
        if self._stored() is None:  # a damaged file may yet be repaired, so it is set aside
            self.path.rename(self.path.with_suffix(f".{secrets.token_hex(4)}.damaged"))
        data = {
            "format": FORMAT,
            "lesson": self.lesson.title,
            "student": self.student,
            "scenes": {one.scene: asdict(one.answer) for one in entries if one.questions is None},
            "answers": [asdict(one) for one in entries if one.questions is not None],
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path, json.dumps(data).encode())
