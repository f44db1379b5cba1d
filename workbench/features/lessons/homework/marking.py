"""Marks hand-ins, by running the lesson again with the seed of each student's name."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.base.background import checkpoint, waiting
from workbench.base.declare import InputError
from workbench.base.declare.errors import quoted
from workbench.features.lessons.answers import GradedAnswer, StudentAnswer, plain_name, seed_of
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.homework.collecting import Found, Unmarked, collect
from workbench.features.lessons.homework.record import NO_HAND_IN, HandIn
from workbench.features.lessons.lesson import Lesson, Scene
from workbench.features.lessons.questions import Goal, NumberQuestion, Question
from workbench.features.lessons.runner import SceneRunner
from workbench.version import __version__


@dataclass(frozen=True)
class Grade:
    """What one student earned for one question, and why."""

    points: float
    outcome: str
    given: str = ""
    right: float = math.nan  # the number that the student's run gives


@dataclass(frozen=True)
class MarkedStudent:
    """One student's row of the marks."""

    file: str
    hand_in: HandIn
    answers: Mapping[Scene, StudentAnswer]
    grades: Mapping[Question, Grade]
    notes: Sequence[str]  # what the lecturer should look at

    @property
    def total(self) -> float:
        return math.fsum(grade.points for grade in self.grades.values())


def mark_folder(lesson: Lesson, folder: Path) -> tuple[list[MarkedStudent], list[Unmarked]]:
    """Return the students in the order of their names, and the files that were not marked."""
    _check_answers(lesson)
    found, unmarked = [], []
    with waiting("Reading the hand-ins…"):
        for one in collect(folder):
            if isinstance(one, Unmarked):
                unmarked.append(one)
            elif reason := _why_not_for(lesson, one.hand_in):
                unmarked.append(Unmarked(one.file, reason))
            else:
                found.append(one)
    groups = list(_by_student(found))
    latest = [group[0] for group in groups]
    students = []
    for at, (newest, *earlier) in enumerate(groups, 1):
        unmarked += [Unmarked(one.file, _why_doubled(one, newest)) for one in earlier]
        notes = list(_namesakes(newest, latest))
        if earlier:
            notes.append(f"There are {len(earlier) + 1} hand-ins, and the latest is marked.")
        with waiting(f"Marking {at:,} of {len(groups):,}…"):
            students.append(_marked(lesson, newest, notes))
    return students, sorted(unmarked, key=lambda one: (one.reason == NO_HAND_IN, one.file))


def _check_answers(lesson: Lesson) -> None:
    """Raise `InputError` if a question lacks its `answer`, as in the students' copy of a lesson."""
    for scene in lesson.scenes:
        for question in scene.graded:
            if isinstance(question, NumberQuestion) and question.answer is None:
                reason = "this question has no answer; mark with your own copy of the lesson"
                error = InputError(f"{scene.origin}{LessonError(question.line, reason)}")
                error.source = str(lesson.path)
                raise error


def _why_not_for(lesson: Lesson, hand_in: HandIn) -> str:
    """Say why a hand-in cannot be marked with this lesson, or return "" if it can."""
    if hand_in.lesson != lesson.title:
        return f"is for another lesson, {quoted(hand_in.lesson)}"
    records = ((scene, hand_in.scenes.get(scene.title)) for scene in lesson.scenes)
    if not any(one and one.asks_as(scene) and one.runs_as(scene) for scene, one in records):
        return "is for another lesson of this title, with other questions or experiments"
    return "" if hand_in.student else "has no name"


def _by_student(found: Iterable[Found]) -> Iterator[list[Found]]:
    """Yield each student's hand-ins, the latest first.

    Hand-ins with the same name but different student numbers are from different students.
    """
    by_name = defaultdict(list)
    for one in sorted(found, key=lambda one: one.hand_in.saved, reverse=True):
        by_name[plain_name(one.hand_in.student)].append(one)
    for _, named in sorted(by_name.items()):
        numbers = sorted({_number(one) for one in named})
        if len(list(filter(None, numbers))) <= 1:
            yield named
        else:
            yield from ([one for one in named if _number(one) == number] for number in numbers)


def _number(found: Found) -> str:
    return plain_name(found.hand_in.student_number)


def _why_doubled(one: Found, marked: Found) -> str:
    if one.hand_in == marked.hand_in:
        return f"is a copy of {marked.file}"
    return f"is an earlier hand-in of {quoted(one.hand_in.student)} than {marked.file}"


def _namesakes(student: Found, everyone: Sequence[Found]) -> Iterator[str]:
    """Yield a note if another row may be the same student."""
    name, number = plain_name(student.hand_in.student), _number(student)
    for other in everyone:
        if other is student:
            continue
        if number and _number(other) == number:
            yield f"{quoted(other.hand_in.student)} gave the same student number."
        elif plain_name(other.hand_in.student) == name:
            yield "Another row has this name, with another student number."


def _marked(lesson: Lesson, found: Found, notes: list[str]) -> MarkedStudent:
    hand_in = found.hand_in
    if hand_in.release != __version__:
        notes.append(f"It was made with release {hand_in.release}.")
    answers, grades = {}, {}
    for number, scene in enumerate(lesson.scenes, 1):
        record = hand_in.scenes.get(scene.title)
        if record is None or not record.asks_as(scene):
            answer = StudentAnswer(graded=record.answer.graded if record else {})
            notes.append(f"The student's lesson lacked scene {number}, or asked otherwise there.")
        else:
            answer = record.answer
        if record and not record.runs_as(scene):
            notes.append(f"The student's scene {number} had another experiment.")
        answers[scene] = answer
        runner = SceneRunner(scene, seed_of(hand_in.student))
        given = _matched_answers(scene, answer, notes)
        for question in scene.graded:
            checkpoint()
            title, one = quoted(question.title), given.get(question)
            try:
                grades[question] = _grade(runner, question, one)
            except InputError as error:
                grades[question] = Grade(0, "cannot be marked")
                notes.append(f"{title} cannot be marked: {error}.")
            if one and one.is_stale(scene, runner.seed) and not grades[question].points:
                notes.append(f"{title} was answered before this name was typed, for another run.")
    return MarkedStudent(found.file, hand_in, answers, grades, list(dict.fromkeys(notes)))


def _matched_answers(
    scene: Scene, answer: StudentAnswer, notes: list[str]
) -> dict[Question, GradedAnswer]:
    """Find the answer to each question, although the lecturer may have edited its title or text.

    Changed text, and an answer that belongs to no question, are reported in `notes`.
    """
    unmatched, matched = dict(answer.graded), {}
    # Whether the title and the text are the same, from the best match to the worst.
    for sameness in ((True, True), (False, True), (True, False)):
        for question in scene.graded:
            for title, given in list(unmatched.items()):
                is_match = (title == question.title, given.asked == question.source) == sameness
                if is_match and given.suits(question) and question not in matched:
                    matched[question] = unmatched.pop(title)
                    if given.asked != question.source:
                        notes.append(f"The student's {quoted(title)} had other words.")
    notes += [
        f"The student answered {quoted(title)}, which your lesson does not ask."
        for title, given in unmatched.items()
        if given.typed or given.sliders
    ]
    return matched


def _grade(runner: SceneRunner, question: Question, given: GradedAnswer | None) -> Grade:
    if given is None:
        return Grade(0, "not answered")
    if isinstance(question, Goal):
        position = runner.scene.position(given.sliders)
        text = runner.scene.position_text(given.sliders)
        if position != runner.scene.starts | given.sliders:
            raise InputError(f"the sliders cannot stand at {text or 'the given values'}")
        if runner.work_out(position, question.test.holds):
            return Grade(question.points, "reached", text)
        return Grade(0, "not reached", text)
    assert isinstance(question, NumberQuestion)
    assert question.answer is not None
    right = runner.work_out(question.sliders, question.answer.number)
    if not math.isfinite(right):
        raise InputError("the run gives no number")
    number = question.number_in(given.typed)
    if number is None:
        return Grade(0, "not a number", given.typed, right)
    if question.accepts(number, right):
        return Grade(question.points, "right", given.typed, right)
    return Grade(0, "wrong", given.typed, right)
