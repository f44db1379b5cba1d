"""A student's answers to a lesson, kept on disk from the moment they are given."""

import contextlib
import hashlib
import json
import math
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench import folders
from workbench.files import write_whole
from workbench.teaching.lesson import Lesson, Scene

FORMAT = 1
LONGEST_NAME = 100


def plain_name(student: str) -> str:
    """The same for every way of typing a name: letter case, spaces and accents' encoding."""
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()


def seed_of(student: str) -> int | None:
    """None for no name, which leaves each scene its own seed."""
    name = plain_name(student)
    return int(_digest(name), 16) % 10**9 if name else None


@dataclass(frozen=True)
class Answer:
    choice: str = ""  # as it is worded in the file, so that choices may be reordered
    sketch: list[list[float]] = field(default_factory=list)
    has_run: bool = False
    note: str = ""
    game: str = ""  # how the student's game went
    restarts: int = 0  # how often the prediction was cleared after its run

    def restarted(self) -> "Answer":
        return Answer(note=self.note, restarts=self.restarts + self.has_run)


def _answer_from(data: Any) -> Answer:
    """Whatever is damaged falls back to unanswered."""
    usual = asdict(Answer())
    kept = {key: data[key] for key in usual if type(data.get(key)) is type(usual[key])}
    answer = Answer(**kept)
    with contextlib.suppress(TypeError, ValueError):
        if all(math.isfinite(x) and math.isfinite(y) for x, y in answer.sketch):
            return answer
    return replace(answer, sketch=[])


class Answers:
    """Lessons and scenes are known by their titles, so a file may be moved or edited."""

    def __init__(self, lesson: Lesson, student: str) -> None:
        self.lesson = lesson
        self.student = " ".join(student.split())
        self.seed = seed_of(student)
        self._answers = self._stored()
        self._given: dict[str, Answer] = {}

    @property
    def path(self) -> Path:
        name = _digest(self.lesson.title, plain_name(self.student))[:24]
        return folders.user_data() / "answers" / f"{name}.json"

    def _stored(self) -> dict[str, Answer]:
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            scenes = json.loads(self.path.read_bytes())["scenes"]
            return {title: _answer_from(data) for title, data in scenes.items()}
        return {}

    def __getitem__(self, scene: Scene) -> Answer:
        return self._answers.get(scene.title, Answer())

    @property
    def is_empty(self) -> bool:
        return all(answer == Answer() for answer in self._answers.values())

    @property
    def done(self) -> list[bool]:
        return [self[scene].has_run for scene in self.lesson.scenes]

    def give(self, scene: Scene, answer: Answer) -> None:
        """If it cannot be written, it is still kept for as long as this object is."""
        # Another window may have answered other scenes meanwhile.
        self._given[scene.title] = answer
        self._answers |= self._stored() | self._given
        self._save()

    def adopt(self, other: "Answers") -> None:
        """Take over the answers that were given under another name."""
        self._answers = dict(other._answers)
        self._save()
        other.path.unlink(missing_ok=True)

    def _save(self) -> None:
        scenes = {title: asdict(answer) for title, answer in self._answers.items()}
        head = {"format": FORMAT, "lesson": self.lesson.title, "student": self.student}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path, json.dumps(head | {"scenes": scenes}).encode())


def movable(lessons: Iterable[Lesson], old: str, new: str) -> list[tuple[Answers, Answers]]:
    """The answers under one name, each with the other name's where that has none yet."""
    if plain_name(new) in ("", plain_name(old)):
        return []
    by_title = {lesson.title: lesson for lesson in lessons}
    pairs = ((Answers(lesson, old), Answers(lesson, new)) for lesson in by_title.values())
    return [(given, other) for given, other in pairs if other.is_empty and not given.is_empty]
