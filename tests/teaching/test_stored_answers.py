"""A student's answers are never lost, and never shown under another question."""

import shutil
from pathlib import Path

import pytest

from workbench.features.lessons.answers import LessonAnswers, StudentAnswer
from workbench.features.lessons.lessons import find_lesson

TESTS = Path(__file__).parents[1]
WEEK_1 = (TESTS / "cases" / "week1.md").read_text(encoding="utf-8")
WEEK_2 = (TESTS / "cases" / "week2-same-title.md").read_text(encoding="utf-8")
GIVEN = StudentAnswer(choice="Yes", has_run=True, note="Last week's essay")


@pytest.fixture
def opened(tmp_path):
    def answers(text=WEEK_1, name="week1.md", student="Zoë"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return LessonAnswers(find_lesson(tmp_path / name), student)

    return answers


def give(answers, answer):
    scene = answers.lesson.scenes[0]
    answers.change(scene, answers[scene], answer)


def first(answers):
    return answers[answers.lesson.scenes[0]]


def test_a_window_stores_only_what_was_changed_in_it(opened):
    one, other = opened(), opened(student="ZOË")
    scene, second = one.lesson.scenes
    one.change(scene, StudentAnswer(), StudentAnswer(has_run=True))
    give(other, GIVEN)
    one.change(scene, StudentAnswer(has_run=True), StudentAnswer(has_run=True, game="Won."))
    one.change(second, StudentAnswer(), StudentAnswer(note="Second"))
    assert first(one) == first(other) == StudentAnswer("Yes", [], True, GIVEN.note, "Won.")
    assert other[other.lesson.scenes[1]].note == "Second"
    assert opened(student="B").is_empty


def test_two_texts_for_one_question_are_both_kept(opened):
    for answers, note in ((opened(), "Here"), (opened(), "There")):
        answers.change(answers.lesson.scenes[0], StudentAnswer(), StudentAnswer(note=note))
    assert first(opened()).note == "Here\n\nThere"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (WEEK_2, "week2.md"),
        (WEEK_2, "week1.md"),
        (WEEK_1.replace("0.3, 0.6", "0.5, 0.6"), "week2.md"),
        (WEEK_1.replace("Does it lose?", "Does it win?"), "week2.md"),
    ],
    ids=["other questions", "saved over it", "other coins", "one other word"],
)
def test_a_lesson_that_reuses_titles_starts_unanswered(opened, text, name):
    give(opened(), GIVEN)
    later = opened(text, name)
    assert (first(later), later.done) == (StudentAnswer(), [False, False])
    assert later.to_another_version(later.lesson.scenes[0]) == GIVEN
    give(later, StudentAnswer(note="This week's"))
    assert later.to_another_version(later.lesson.scenes[0]) is None
    assert (first(opened()), first(later).note) == (GIVEN, "This week's")


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("Some text.", "Other text.", "moved.md"),
        ("Does it lose?", "Does it\nlose?", "moved.md"),
        ("- [x] Yes {{if lost > 0}}\n- [ ] No {{if lost <= 0}}", "- [ ] No\n- [x] Yes", "moved.md"),
        ("Does it lose?", "Does it ever lose?", "week1.md"),
        ("runs = 20", "runs = 30", "week1.md"),
    ],
)
def test_answers_outlast_moves_and_corrections(opened, old, new, name):
    give(opened(), GIVEN)
    assert old in WEEK_1
    assert first(opened(WEEK_1.replace(old, new), name)) == GIVEN


def test_answers_in_format_1_open_whole_and_outlast_another_lesson(opened):
    shutil.copytree(TESTS / "formats" / "answers-1", opened().path.parent)
    stored = [
        StudentAnswer(
            "Yes", [[1, 0.5], [50, 2]], True, "It explores.\nSo it loses.", "You earned 3.", 2
        ),
        StudentAnswer(has_run=True, note="Nothing."),
    ]
    answers = opened()
    assert [answers[scene] for scene in answers.lesson.scenes] == stored
    give(opened(WEEK_2, "week2.md"), StudentAnswer(note="This week's"))
    renamed = opened(student="Zoe")
    renamed.adopt(answers)
    assert [renamed[scene] for scene in answers.lesson.scenes] == stored
    assert first(opened(WEEK_2, "week2.md", "Zoe")) == StudentAnswer(note="This week's")


@pytest.mark.parametrize("content", ["", "[]", '{"scenes": {"First scene": {"note": "Half an ess'])
def test_a_damaged_file_counts_as_unanswered_and_is_kept(opened, content):
    answers = opened()
    answers.path.parent.mkdir()
    answers.path.write_text(content)
    assert answers.is_empty
    give(answers, GIVEN)
    assert first(opened()) == GIVEN
    assert [path.read_text() for path in answers.path.parent.glob("*.damaged")] == [content]


def test_a_damaged_sketch_counts_as_none(opened):
    answers = opened()
    answers.path.parent.mkdir()
    answers.path.write_text('{"scenes": {"First scene": {"sketch": [3], "note": "Kept"}}}')
    assert first(answers) == StudentAnswer(note="Kept")


def test_a_file_that_cannot_be_read_for_a_moment_is_not_overwritten(opened, monkeypatch):
    answers = opened()
    give(answers, GIVEN)

    def locked(path):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", locked)
        with pytest.raises(PermissionError):
            answers.change(answers.lesson.scenes[0], StudentAnswer(), StudentAnswer(game="Won."))
    answers.change(answers.lesson.scenes[1], StudentAnswer(), StudentAnswer(note="Second"))
    assert first(opened()) == StudentAnswer("Yes", [], True, GIVEN.note, "Won.")
