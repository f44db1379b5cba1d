"""Lists all that a lesson asks, and what a student has answered of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.base.numerals import significant
from workbench.features.lessons.answers import LessonAnswers, StudentAnswer
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.questions import NumberQuestion, Question
from workbench.features.lessons.sketch import is_enough
from workbench.features.lessons.verdicts import chosen
from workbench.features.lessons.wording import filled

RENAMED = "You answered before you typed this name, and the name changed your numbers."


@dataclass(frozen=True)
class Asked:
    """One prediction, graded question or explanation, and whether the student answered it."""

    heading: str  # with its scene's number, such as "2. Predict"
    is_answered: bool
    caution: str = ""  # why the student should look at it again


def asked_in(scene: Scene, number: int, answer: StudentAnswer, seed: int | None) -> Iterator[Asked]:
    """Yield each question of a scene with its state. `number` is the scene's number, from 1."""
    wording = scene.wording
    if scene.question:
        has_predicted = bool(chosen(scene, answer)) or is_enough(answer.sketch)
        yield Asked(f"{number}. {wording.predict}", has_predicted)
    for question in scene.graded:
        heading, given = f"{number}. {question.title}", answer.given_to(question)
        if given is None:
            yield Asked(heading, False)
        elif isinstance(question, NumberQuestion) and question.number_in(given.typed) is None:
            yield Asked(heading, False, f"“{given.typed}” cannot be read as one number.")
        else:
            yield Asked(heading, True, RENAMED if given.is_stale(scene, seed) else "")
    if scene.reflection:
        yield Asked(f"{number}. {wording.explain}", bool(answer.note.strip()))


def all_asked(answers: LessonAnswers) -> list[Asked]:
    """Return every question of a lesson, with whether the student has answered it."""
    scenes = enumerate(answers.lesson.scenes, 1)
    return [
        one for at, scene in scenes for one in asked_in(scene, at, answers[scene], answers.seed)
    ]


def question_heading(scene: Scene, question: Question) -> str:
    """Return a question's title with its points."""
    return f"{question.title} · {filled(scene.wording.points, points=significant(question.points))}"


def conditions(scene: Scene, question: NumberQuestion) -> str:
    """Return a question's slider values and tolerance as text, as in "ε = 0.1, to within 2"."""
    position = scene.position_text(scene.starts | dict(question.sliders))
    words = scene.wording.within_share if question.is_relative else scene.wording.within
    within = filled(words, tolerance=question.tolerance_text)
    return ", ".join(filter(None, [position, within if question.tolerance else ""]))
