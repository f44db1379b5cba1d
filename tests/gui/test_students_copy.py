"""The copy of a homework that students get, which lacks the answers."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import workbench as wb
from tests.gui.driving import settle, until
from tests.gui.test_lessons import opened
from tests.teaching.classes import HOMEWORK, hand_in
from workbench.features.lessons.authoring import copy_lesson, has_answers
from workbench.features.lessons.lessons import find_lesson
from workbench.widgets import prompts

ANSWER = """answer = 'steps * score("reward")'"""


def homework(folder, answer=ANSWER):
    path = folder / "homework.md"
    path.write_text(HOMEWORK.read_text("utf-8").replace(ANSWER, answer), "utf-8")
    return path


def save_copy(window):
    learn, _ = opened(window, HOMEWORK)
    return learn, next(one for one in learn.header.menu.actions() if "a Copy" in one.text())


def test_by_default_the_copy_has_no_answers_and_its_hand_ins_are_marked(window, answer, tmp_path):
    learn, action = save_copy(window)
    answer("file_to_write", copy := tmp_path / "students.md")
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().defaultButton().click())
    action.trigger()
    until(copy.exists)
    settle(window)
    lines = HOMEWORK.read_text("utf-8").splitlines()
    kept = [line for line in lines if not line.startswith("answer = ")]
    assert copy.read_text("utf-8").splitlines() == kept != lines
    assert learn.answers.lesson.path == HOMEWORK
    for source in copy, HOMEWORK:
        folder = tmp_path / source.stem
        hand_in(find_lesson(source), "Ada", folder / "ada.pdf", graded={"Wider": "50"})
        wb.mark_homework(HOMEWORK, folder).save(tmp_path / f"{source.stem}-marks")
    theirs, ours = (path.read_text("utf-8") for path in tmp_path.glob("*-marks/marks.csv"))
    assert theirs == ours
    assert "Ada" in theirs


def test_a_copy_to_edit_is_whole_and_is_opened(window, answer, tmp_path):
    learn, action = save_copy(window)
    answer("file_to_write", copy := tmp_path / "mine.md")
    answer("ask", prompts.Button.No)
    action.trigger()
    until(lambda: learn.answers.lesson.path == copy)
    assert copy.read_bytes() == HOMEWORK.read_bytes()


def test_answers_leave_included_lessons_too_and_never_the_originals(tmp_path):
    original = homework(tmp_path, 'answer = """\nsteps *\nscore("reward")"""  # a secret')
    before = original.read_bytes()
    (course := tmp_path / "course.md").write_text("# Course\n\n{{include homework.md}}")
    for path in course, original, tmp_path / "beside.md":
        with pytest.raises(wb.InputError, match="choose another"):
            copy_lesson(find_lesson(course), path, for_students=True)
    assert original.read_bytes() == before
    (out := tmp_path / "out").mkdir()
    copy_lesson(find_lesson(course), out / "course.md", for_students=True)
    assert not has_answers(find_lesson(out / "course.md"))
    assert "secret" not in (out / "homework.md").read_text("utf-8")


def test_no_copy_is_made_if_an_answer_cannot_be_found(tmp_path):
    lesson = find_lesson(homework(tmp_path, ANSWER.replace("answer", '"answer"')))
    with pytest.raises(wb.InputError, match="start its line with answer ="):
        copy_lesson(lesson, tmp_path / "copy.md", for_students=True)
    assert not (tmp_path / "copy.md").exists()
