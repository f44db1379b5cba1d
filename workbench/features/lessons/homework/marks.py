"""A class's marks as tables and pictures, and writing them into a folder."""

import functools
import io
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workbench.base.data_table import Table
from workbench.base.declare import InputError
from workbench.base.declare.keywords import checks_keys
from workbench.base.files import check_replaceable, write_whole
from workbench.base.numerals import counted, numeral, significant
from workbench.base.qt import require_qt
from workbench.base.text_table import TextTable
from workbench.base.workbook import workbook_of
from workbench.features.lessons.homework.class_pictures import class_picture
from workbench.features.lessons.homework.marking import MarkedStudent, mark_folder
from workbench.features.lessons.homework.progress import conditions
from workbench.features.lessons.lesson import Lesson, Scene
from workbench.features.lessons.questions import NumberQuestion, Question
from workbench.features.lessons.runner import SceneRunner
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.shapes import Outline
from workbench.features.lessons.sketch import is_enough
from workbench.features.lessons.verdicts import chosen
from workbench.figures.page import Page
from workbench.figures.theme import LIGHT

WORKBOOK, CSV, SLIDES = "marks.xlsx", "marks.csv", "class.pdf"
_WHO = "Name", "Student number"
_SLIDE = Page(1920, 1080, dpi=144)


def _picture_names(lesson: Lesson) -> dict[Scene, str]:
    numbered = enumerate(lesson.scenes, 1)
    return {scene: f"class-scene-{number}.png" for number, scene in numbered if scene.question}


def earlier_marks(lesson: Lesson, folder: Path) -> list[str]:
    """Return the names of the files in a folder that saving a lesson's marks would replace."""
    pictures = _picture_names(lesson).values()
    names = [WORKBOOK, CSV, *([SLIDES] if pictures else []), *pictures]
    return [name for name in names if (folder / name).exists()]


def _table(headings: list[str], rows: list[list[Any]]) -> Table:
    return {name: np.array([row[at] for row in rows], object) for at, name in enumerate(headings)}


class Marks:
    """The marks for a folder of hand-ins.

    Attributes:
        unmarked: each file that was not marked, as a pair of its name and the reason.
    """

    def __init__(self, lesson: Lesson, folder: Path) -> None:
        self._lesson = lesson
        self._students, self.unmarked = mark_folder(lesson, folder)
        if not self._students:
            reasons = "".join(f"\n{one.file} {one.reason}" for one in self.unmarked[:5])
            raise InputError(f"{folder} holds no hand-in for “{lesson.title}”{reasons}")
        self._contents = {
            scene: SceneRunner(scene, None).show({}, LIGHT)
            for scene in lesson.scenes
            if scene.question or scene.graded or scene.reflection
        }

    def _questions(self) -> Iterator[tuple[str, str, float, Callable[[MarkedStudent], Any]]]:
        """Yield each question's heading, text, points, and a function for a student's cell."""
        for number, scene in enumerate(self._lesson.scenes, 1):
            if scene not in self._contents:
                continue
            content = self._contents[scene]
            if scene.question:
                cell = functools.partial(_prediction, scene, content)
                yield f"{number}. Predict", scene.question.written(content.numbers), math.nan, cell
            for question in scene.graded:
                words = question.words.written(content.numbers)
                if isinstance(question, NumberQuestion) and conditions(scene, question):
                    words += f" ({conditions(scene, question)})"
                earned = functools.partial(_points, question)
                yield f"{number}. {question.title}", words, question.points, earned
            if scene.reflection:
                words = scene.reflection.written(content.numbers)
                yield f"{number}. Explain", words, math.nan, functools.partial(_note, scene)

    @property
    def out_of(self) -> float:
        """The most points that a student can earn."""
        return math.fsum(one.points for scene in self._lesson.scenes for one in scene.graded)

    @property
    def table(self) -> Table:
        """A row for each student and a column for each question, as `pandas.DataFrame` takes it."""
        cells = {heading: cell for heading, _, _, cell in self._questions()}
        rows = [
            [
                *_names(student),
                student.total,
                *(cell(student) for cell in cells.values()),
                " ".join(student.notes),
                student.hand_in.saved.strftime("%Y-%m-%d %H:%M"),
                student.file,
            ]
            for student in self._students
        ]
        return _table([*_WHO, "Total", *cells, "Notes", "Saved", "File"], rows)

    def _graded_answers(self) -> Table:
        """Return a row for each student and graded question, which explains the points."""
        rows = []
        for student in self._students:
            for number, scene in enumerate(self._lesson.scenes, 1):
                for question in scene.graded:
                    grade = student.grades[question]
                    judged = grade.given, grade.right, grade.outcome, grade.points
                    rows.append([*_names(student), f"{number}. {question.title}", *judged])
        return _table([*_WHO, "Question", "Given", "Right", "Outcome", "Points"], rows)

    def _sheets(self) -> dict[str, Table]:
        questions = [[heading, points, words] for heading, words, points, _ in self._questions()]
        return {
            "marks": self.table,
            "answers": self._graded_answers(),
            "questions": _table(["Question", "Points", "Words"], questions),
            "not marked": _table(["File", "Why"], list(map(list, self.unmarked))),
        }

    def _pictures(self) -> dict[str, bytes]:
        """Return the pictures of the class's votes and sketches, as bytes by file name."""
        names = _picture_names(self._lesson)
        if not names:
            return {}
        require_qt(display=False)
        import pypdf  # slow to import

        from workbench.figures.painting.picture import encoded

        files, slides = {}, pypdf.PdfWriter()
        for scene, name in names.items():
            answers = [student.answers[scene] for student in self._students]
            figure = class_picture(scene, self._contents[scene], answers)
            files[name] = encoded([figure], "png", _SLIDE)
            slides.append(io.BytesIO(encoded([figure], "pdf", _SLIDE)))
        joined = io.BytesIO()
        slides.write(joined)
        return {SLIDES: joined.getvalue(), **files}

    @checks_keys
    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> list[str]:
        """Write the marks and the pictures of what the class thought, and return the files' names.

        Args:
            folder: the folder to write into. It is made if it does not exist.
            force: whether to replace files of these names, which you may have added marks to.
        """
        out = Path(folder)
        earlier = earlier_marks(self._lesson, out)
        if earlier and not force:
            raise InputError(f"{out} already holds {earlier[0]}; pass force=True to replace it")
        files = {
            WORKBOOK: workbook_of(self._sheets()),
            # Without the byte order mark, Excel would misread names that are not English.
            CSV: TextTable.of(self.table).csv().encode("utf-8-sig"),
            **self._pictures(),
        }
        out.mkdir(parents=True, exist_ok=True)
        for name in files:  # check all first, so that a locked file leaves no mix of old and new
            check_replaceable(out / name)
        for name, content in files.items():
            write_whole(out / name, content)
        return list(files)

    def __str__(self) -> str:
        count = len(self._students)
        lines = [f"Marked {counted(count, 'student')}."]
        if self.out_of:
            mean = math.fsum(student.total for student in self._students) / count
            lines.append(f"The mean is {numeral(mean)} out of {significant(self.out_of)}.")
        else:
            lines.append("No question of this lesson earns points.")
        if noted := sum(bool(student.notes) for student in self._students):
            lines.append(f"Rows with a note to read: {noted:,}.")
        if self.unmarked:
            lines.append(f"Files not marked: {len(self.unmarked):,}.")
        return " ".join(lines)


def _names(student: MarkedStudent) -> tuple[str, str]:
    return student.hand_in.student, student.hand_in.student_number


def _points(question: Question, student: MarkedStudent) -> float:
    return student.grades[question].points


def _note(scene: Scene, student: MarkedStudent) -> str:
    return student.answers[scene].note.strip()


def _prediction(scene: Scene, content: SceneContent, student: MarkedStudent) -> str:
    """Return the words of a student's choice, or the shape of their sketch."""
    answer = student.answers[scene]
    words = ""
    if choice := chosen(scene, answer):
        words = choice.words.written(content.numbers)
    elif scene.sketch and is_enough(answer.sketch):
        outline = Outline.of_sketch(content.figures[0], answer.sketch)
        words = f"sketch: {outline.name}" if outline else ""
    return f"{words} (attempt {answer.restarts + 1})" if words and answer.restarts else words
