"""Questions that earn points, the hand-in, and marking a folder of hand-ins."""

import csv
import io
import shutil
import sys
import zipfile

import numpy as np
import openpyxl
import pypdf
import pytest
from PySide6.QtGui import QImage

import workbench as wb
from tests.docs.pages import DOCS, blocks
from tests.gui.driving import pixels
from tests.teaching.classes import HOMEWORK, hand_in, sketch_of
from tests.teaching.writing import written
from workbench import cli
from workbench.base.declare import InputError
from workbench.features.lessons.answers import GradedAnswer, LessonAnswers, StudentAnswer, seed_of
from workbench.features.lessons.homework.class_pictures import class_picture
from workbench.features.lessons.homework.progress import all_asked
from workbench.features.lessons.lessons import find_lesson
from workbench.features.lessons.painting.pages import paged
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.verdicts import verdict
from workbench.features.lessons.wording import filled
from workbench.figures.theme import LIGHT

FORMATS = HOMEWORK.parents[1]
YES = r"Yes, $\Delta / 2$ a step"
VALLEY = sketch_of(lambda x: (x - 4) ** 2, 0, 10)


@pytest.fixture
def lesson(qapp):
    return find_lesson(HOMEWORK)


def earnings(student):
    """From `simulate`, apart from the lesson's own way to it."""
    testbed, agents = wb.Gaussian(means=[1, 0]), [wb.RoundRobin()]
    experiment = wb.Experiment(
        testbed=testbed, agents=agents, runs=8, steps=10, seed=seed_of(student)
    )
    return f"{10 * wb.simulate(experiment).summary['reward'][0]:.3f}"


def pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]


def command(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["bandit-workbench", "mark", *map(str, arguments)])
    with pytest.raises(SystemExit) as ended:
        cli.main()
    return ended.value.code, *capsys.readouterr()


def test_a_platforms_export_is_marked_by_each_students_own_run(
    lesson, tmp_path, monkeypatch, capsys
):
    folder, out = tmp_path / "export", tmp_path / "out"
    right = {
        "Earnings": earnings("学生 1").replace(".", ",") + "0",
        "Wider": "52 %",
        "Costly": {"gap": 2.5},
    }
    best = hand_in(
        lesson, "学生 1", folder / "学生 1_77_assignsubmission_file" / "HW.PDF", "007", right,
        scene_1={"choice": YES, "note": '=HYPERLINK("x")\nTwo lines'}, scene_2={"sketch": VALLEY},
    )  # fmt: skip
    copied = {"Earnings": right["Earnings"], "Wider": "53", "Costly": {"gap": 2}}
    hand_in(lesson, "=1+1", folder / "a.html", "1e3", copied, scene_1={"note": "<r>a<b</r>"})
    hand_in(lesson, "Student 3", folder / "z-first.pdf", graded={"Wider": "50"})
    later = hand_in(lesson, "STUDENT  3", tmp_path / "b.pdf", "3", {"Wider": "half"})
    with zipfile.ZipFile(folder / "student 3.ZIP", "w") as archive:
        archive.write(later, "work/no suffix")
        archive.writestr("__MACOSX/._work", "")
    content = best.read_bytes()
    (folder / "again.pdf").write_bytes(content)
    (folder / "cut.pdf").write_bytes(content[: len(content) // 2])
    (folder / "edited.html").write_text(
        (folder / "a.html").read_text("utf-8").replace('"53"', '"50"'), "utf-8"
    )
    printed = pypdf.PdfWriter()
    printed.add_page(pypdf.PdfReader(best).pages[0])
    printed.write(folder / "printed.pdf")
    shutil.copy(FORMATS / "release-2.1.0.pdf", folder / "old.pdf")
    hand_in(find_lesson(written(tmp_path)), "Student 4", folder / "other.pdf")
    for name, text in {
        "empty.pdf": "",
        "comments.txt": "Late",
        "text.html": "<html><![x[ ",
        ".DS_Store": "x",
    }.items():
        (folder / name).write_text(text)

    status, printed, errors = command(monkeypatch, capsys, HOMEWORK, folder, "--out", out)
    assert (status, errors) == (0, "")
    assert "Marked 3 students. The mean is 1.17 out of 3.5." in printed
    book = openpyxl.load_workbook(out / "marks.xlsx")
    headings, *rows = book["marks"].values
    assert headings[:9] == (
        *("Name", "Student number", "Total", "1. Predict", "1. Earnings", "1. Wider"),
        *("1. Costly", "1. Explain", "2. Predict"),
    )
    assert [row[:9] for row in rows] == [
        ("=1+1", "1e3", 0, None, 0, 0, 0, "<r>a<b</r> ", None),
        ("STUDENT 3", "3", 0, None, 0, 0, 0, None, None),
        ("学生 1", "007", 3.5, "Yes, Δ / 2 a step", 2, 0.5, 1,
         '=HYPERLINK("x")\nTwo lines', "sketch: a valley"),
    ]  # fmt: skip
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    assert [row[5] for row in book["answers"].values][1:7] == [
        *("wrong", "wrong", "not reached", "not answered", "not a number", "not answered")
    ]
    reasons = dict(list(book["not marked"].values)[1:])
    assert reasons.pop(best.relative_to(folder).as_posix()) == "is a copy of again.pdf"
    assert {name: reason.split(",")[0] for name, reason in reasons.items()} == {
        "cut.pdf": "is damaged",
        "edited.html": "is damaged",
        "empty.pdf": "is empty",
        "old.pdf": "is from release 2.1.0",
        "other.pdf": "is for another lesson",
        "printed.pdf": "has lost its answers",
        "z-first.pdf": 'is an earlier hand-in of "Student 3" than student 3.ZIP/work/no suffix',
        "comments.txt": "is not a hand-in",
        "text.html": "is not a hand-in",
    }
    text = (out / "marks.csv").read_bytes().decode("utf-8-sig")
    lines = list(csv.reader(io.StringIO(text)))
    assert [line[:3] for line in lines[1::2]] == [["'=1+1", "1e3", "0.0"], ["学生 1", "007", "3.5"]]
    assert lines[3][7] == '\'=HYPERLINK("x")\nTwo lines'
    votes, sketches = pages(out / "class.pdf")
    assert "1 of 3 answered" in votes
    assert "student" not in (votes + sketches).lower()
    assert len(np.unique(pixels(QImage(str(out / "class-scene-2.png"))))) > 50

    (out / "marks.xlsx").write_text("My own marks")
    status, _, errors = command(monkeypatch, capsys, HOMEWORK, folder, "--out", out)
    assert (status, "--force" in errors) == (2, True)
    marks = wb.mark_homework(HOMEWORK, shutil.make_archive(tmp_path / "all", "zip", folder))
    assert marks.table["Total"].tolist() == [0, 0, 3.5]
    with pytest.raises(InputError, match="force=True"):
        marks.save(out)
    assert (out / "marks.xlsx").read_text() == "My own marks"


def test_namesakes_get_a_row_each_and_no_slider_is_taken_on_trust(lesson, tmp_path):
    for at, (name, number) in enumerate([("A", "1"), ("A", "2"), ("B", "2")]):
        hand_in(lesson, name, tmp_path / f"{at}.html", number, {"Costly": {"gap": 99}})
    table = wb.mark_homework(HOMEWORK, tmp_path).table
    assert table["Total"].tolist() == [0, 0, 0]
    assert "Another row has this name" in table["Notes"][0]
    assert '"A" gave the same student number' in table["Notes"][2]
    assert "the sliders cannot stand at Gap Δ = 99" in table["Notes"][2]


def test_the_students_copy_needs_no_answers_but_marking_does(qapp, tmp_path):
    lines = HOMEWORK.read_text("utf-8").splitlines(keepends=True)
    copy = tmp_path / "copy.md"
    copy.write_text("".join(line for line in lines if not line.startswith("answer")), "utf-8")
    hand_in(find_lesson(copy), "A", tmp_path / "in" / "a.html", graded={"Wider": "50"})
    assert wb.mark_homework(HOMEWORK, tmp_path / "in").table["Total"].tolist() == [0.5]
    with pytest.raises(InputError, match="mark with your own copy"):
        wb.mark_homework(copy, tmp_path / "in")
    copy.write_text("".join(lines).replace("runs = 8", "runs = 16"), "utf-8")
    with pytest.raises(InputError, match=r"a\.html is for another lesson of this title"):
        wb.mark_homework(copy, tmp_path / "in")


@pytest.mark.parametrize(
    ("edits", "total", "note"),
    [
        ({"Question: Wider": "Question: Broader"}, 0.5, ""),
        ({"WORDS": "Reworded from start to end."}, 0.5, 'student\'s "Wider" had other words'),
        ({"Question: Wider": "Question: New", "WORDS": "New?"}, 0, 'answered "Wider", which your'),
    ],
)
def test_an_edited_question_is_marked_or_noted(lesson, tmp_path, edits, total, note):
    hand_in(lesson, "A", tmp_path / "in" / "a.html", graded={"Wider": "50,0 %"})
    text = HOMEWORK.read_text("utf-8").replace(lesson.scenes[0].graded[1].source, "WORDS")
    for old, new in ({"WORDS": lesson.scenes[0].graded[1].source} | edits).items():
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "edited.md").write_text(text, "utf-8")
    table = wb.mark_homework(tmp_path / "edited.md", tmp_path / "in").table
    assert table["Total"].tolist() == [total]
    assert note in table["Notes"][0] if note else not table["Notes"][0]


def test_a_wrong_number_from_before_the_name_is_noted_in_the_marks(lesson, tmp_path):
    nameless, scene = LessonAnswers(lesson, ""), lesson.scenes[0]
    graded = {
        "Earnings": GradedAnswer(scene.graded[0].source, None, "-99"),
        "Of an older version": GradedAnswer("What?", None, "1"),
    }
    nameless.change(scene, StudentAnswer(), StudentAnswer(graded=graded))
    LessonAnswers(lesson, "A").adopt(nameless)
    hand_in(lesson, "A", tmp_path / "in" / "a.html")
    assert wb.mark_homework(HOMEWORK, tmp_path / "in").table["Notes"].tolist() == [
        '"Earnings" was answered before this name was typed, for another run.'
    ]


def test_the_hand_in_claims_nothing_that_the_student_did_not_do(lesson, tmp_path):
    idle = pages(hand_in(lesson, "Student 1", tmp_path / "a.pdf", "0042", scene_1={}, scene_2={}))
    assert "0 of 6 questions answered" in idle[0]
    assert "Not answered: 1. Predict; 1. Earnings; 1. Wider; 1. Costly;" in idle[0]
    assert "Gap Δ was not moved" in idle[0]
    assert " ".join(idle).count("Nicht beantwortet.") == 6
    assert earnings("Student 1") not in " ".join(idle)
    for number, page in enumerate(idle, 1):
        assert page.endswith(f"Student 1 · 0042 Seite {number} von 2")
    graded, moved = {"Costly": {"gap": 3}}, {"sliders": {"gap": 4}}
    busy = " ".join(
        pages(hand_in(lesson, "Student 1", tmp_path / "b.pdf", "", graded, scene_1=moved))
    )
    assert "not moved" not in busy
    earned = float(busy.partition("Gap Δ = 4 It earns ")[2].split()[0])
    assert earned == pytest.approx(float(earnings("Student 1")) / 10 + 1.5, abs=2e-4)
    assert "Your answer: Gap Δ = 3 · Goal reached." in busy


def test_answers_from_before_try_again_are_shown_but_no_results(lesson, tmp_path):
    hand_in(lesson, "A", tmp_path / "a.html", graded={"Wider": "47"}, scene_1={"note": "Mine"})
    answers, scene = LessonAnswers(lesson, "A"), lesson.scenes[0]
    answers.change(scene, answers[scene], answers[scene].restarted())
    text = " ".join(pages(hand_in(lesson, "A", tmp_path / "a.pdf")))
    assert (
        "Your answer: 47 % (Gap Δ = 3, to within 5% of the right value) In your own words Why? Mine"
        in text
    )
    assert "It earns" not in text


def test_the_example_in_the_docs_is_fair(tmp_path):
    (path := tmp_path / "a.md").write_text(blocks(DOCS / "homework.md", "markdown")[0], "utf-8")
    assert wb.check_lesson(path, seeds=3) == []


def test_no_text_is_lost_at_the_end_of_a_page_and_no_heading_is_left_there(qapp):
    style = Typography(LIGHT, 12, 660, 1).style
    for lines in range(49, 55):  # a page holds about 53
        lead = "<br>".join(["w" * 60] * lines)
        text = style + f"<p>{lead}</p><h2>A</h2><h3>B</h3>{'<p>C</p>' * 8}" * 2
        pdf = paged(text, title="", owner="", page_words="Foot", attachments={})
        words = " ".join(pages(io.BytesIO(pdf)))
        assert words.count("A B C") == 2
        assert words.split().count("C") >= 16


def test_no_picture_runs_off_the_page(qapp, tmp_path):
    lesson = find_lesson(written(tmp_path, 'show = ["regret", "reward"]'))
    page = pypdf.PdfReader(hand_in(lesson, "A", tmp_path / "a.pdf", scene_1={})).pages[0]
    edges = []

    def note(operator, operands, matrix, text_matrix):
        if operator == b"Do":
            edges.extend([matrix[4], matrix[4] + matrix[0]])

    page.extract_text(visitor_operand_before=note)
    margin = 18 / 25.4 * 72
    assert edges == pytest.approx([margin, page.mediabox.width - margin], abs=1.5)


def test_a_number_from_before_a_change_of_name_is_pointed_out(lesson):
    nameless, named = LessonAnswers(lesson, ""), LessonAnswers(lesson, "A")
    scene = lesson.scenes[0]
    first, second = (
        StudentAnswer(graded={one.title: GradedAnswer(one.source, None, typed)})
        for one, typed in zip(scene.graded, ("5", "1,200"), strict=False)
    )
    for window in (first, second):
        nameless.change(scene, StudentAnswer(), window)
    named.adopt(nameless)
    _, stale, unclear, *_ = all_asked(named)
    assert (stale.is_answered, "typed this name" in stale.caution) == (True, True)
    assert (unclear.is_answered, "“1,200” cannot be read" in unclear.caution) == (False, True)


def asking(tmp_path, settings, reveal="{{slider x}}", title=": A"):
    slider = "[sliders]\nx = { start = 1, range = [0, 4], step = 1 }"
    scene = f"""{slider}\n[values]\nr = 'score("reward")'"""
    text = f"### Reveal\n{reveal}\n### Question{title}\n```toml\n{settings}\n```\nWhat?"
    return written(tmp_path, scene, text)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("answer = 'score( \"reward\" )'\ntolerance = 0.1", "line 23 shows this answer"),
        ("answer = 2", "needs a goal, or an answer with a tolerance"),
        ("answer = 2\ntolerance = -1", "must be 0 or more"),
        ("answer = 2\ntolerance = 0\nsliders = { x = 2.2 }", "does not stop there, but at 2"),
        ("goal = 'x > 2'\ntolerance = 1", "not for a goal"),
        ("goal = 'x > 2'\npoints = -1", "points: must be"),
    ],
)
def test_a_faulty_question_is_refused(tmp_path, settings, reason):
    with pytest.raises(InputError, match=reason):
        find_lesson(asking(tmp_path, settings, "{{slider x}}\n\n{{r:.2f}}"))


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ("answer = '100 * r'\ntolerance = 1\nunit = '%'", "a number in the text answers this"),
        ("answer = 'r + x'\ntolerance = 0.1\nsliders = { x = 3 }", None),
        ("goal = 'x < 3'", "reached before any slider is moved"),
        ("goal = 'x > 4'", "none of 5 slider positions reaches"),
        ("goal = 'x == 3'", None),
    ],
)
def test_the_check_finds_an_unfair_question(tmp_path, settings, fault):
    faults = wb.check_lesson(asking(tmp_path, settings, "{{slider x}}\n\n{{r:.0%}}"), seeds=3)
    assert [fault in one for one in faults] == ([True] if fault else [])


@pytest.mark.parametrize(
    ("words", "reason"),
    [('rnu = "Los"', 'did you mean "run"'), ('page = "Seite {n}"', "the same names in braces")],
)
def test_faulty_words_are_refused(tmp_path, words, reason):
    (tmp_path / "a.md").write_text(f"# A\n```toml\n[words]\n{words}\n```\n## B\nText.")
    with pytest.raises(InputError, match=f"line 4.*{reason}"):
        find_lesson(tmp_path / "a.md")


def test_names_in_words_may_have_double_braces(tmp_path):
    (tmp_path / "a.md").write_text('# A\n```toml\nwords.points = "{{points}} P."\n```\n## B\nText.')
    assert filled(find_lesson(tmp_path / "a.md").wording.points, points=2) == "2 P."


def test_a_percentage_may_have_a_comma_and_a_space(tmp_path):
    (question,) = find_lesson(asking(tmp_path, 'answer = 2\ntolerance = "2,5 %"')).scenes[0].graded
    assert question.tolerance == 0.025
    typed = ["0,5", "50 %", "50,0 %", "50,0\xa0%", "1/2", "−0,5"]
    assert list(map(question.number_in, typed)) == [0.5] * 5 + [-0.5]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Question: A", "Question 1: A", "a title of its own after a colon"),
        ("Question: A", "Frage: Eins", 'unknown part "Frage: Eins"'),
        (
            "{{slider x}}\n### Question",
            "{{slider x}}\n## Question",
            "goal: belongs in a block under",
        ),
        ("```toml\ngoal", "```\ngoal", "open the block with ```toml"),
    ],
)
def test_a_slip_in_a_questions_markdown_is_named(tmp_path, old, new, reason):
    path = asking(tmp_path, "goal = 'x > 2'")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=reason):
        find_lesson(path)


def test_a_missing_answer_in_an_included_file_names_that_file(tmp_path):
    asking(tmp_path, "tolerance = 1")
    (tmp_path / "all.md").write_text("# All\n\n{{include lesson.md}}")
    with pytest.raises(InputError, match=r"line 3: in lesson\.md, line 22: this question has no"):
        wb.mark_homework(tmp_path / "all.md", tmp_path)


def judged(scene, content, curve, low, high):
    found = verdict(scene, StudentAnswer(sketch=sketch_of(curve, low, high)), content)
    return found and (found.is_right, found.words.split()[-1])


def test_a_sketch_is_judged_by_its_shape_or_not_at_all(tmp_path):
    def scene_of(formula):
        marks = f'marks = [{{ line = "{formula}", name = "c" }}]'
        figure = f'x = "x"\ny_axis = {{ range = [0, 260] }}\n{marks}'
        settings = (
            f'show = "f"\nsketch = "c"\n[values]\nx = "numbers(1, 80)"\n[figures.f]\n{figure}'
        )
        scene = find_lesson(
            written(tmp_path, settings, "### Predict\nDraw.\n### Reveal\nSo.")
        ).scenes[0]
        return scene, SceneContent.of(SceneRun(scene), LIGHT)

    def valley(lowest, lift=0):
        return lambda x: lift + np.interp(x, [1, lowest, 80], [200, 20, 80])

    holland = scene_of("x + (1000 - 2 * x) * normal_cdf(-sqrt(x / 2))")
    shaking = np.random.default_rng(0).uniform(-4, 4, 61)
    assert judged(*holland, valley(12, shaking), 1, 80) == (True, "shape.")
    assert judged(*holland, lambda x: 55, 1, 80) == (False, "sketch.")
    assert judged(*holland, lambda x: 30 + x / 2, 1, 80) == (False, "sketch.")
    assert judged(*holland, valley(45), 1, 80) == (False, "place.")
    assert judged(*holland, valley(12, 60), 1, 80) == (False, "low.")
    bent = scene_of("10 * log(x)")
    assert judged(*bent, lambda x: 6 * np.sqrt(x), 1, 80) == (True, "shape.")
    assert judged(*bent, lambda x: 0.6 * x, 1, 80) == (False, "sketch.")
    line = scene_of("100 + x")
    assert judged(*line, lambda x: 105 + x, 1, 80) == (True, "shape.")
    assert judged(*line, lambda x: 100 + x + 45 * np.sin(x / 25), 1, 80)[0] is False
    assert judged(*scene_of("130"), lambda x: 120 + 25 * np.sin(x / 25), 1, 80) == (
        False,
        "sketch.",
    )
    assert judged(*scene_of("130 + 50 * sin(x / 5)"), lambda x: 130, 1, 80) is None


def test_the_class_picture_holds_every_sketch_and_their_median(lesson):
    scene = lesson.scenes[1]
    answers = [StudentAnswer(sketch=sketch_of(lambda x, at=at: at, 0, 10)) for at in (40, 10, 12)]
    content = SceneContent.of(SceneRun(scene), LIGHT)
    slide = class_picture(scene, content, [*answers, StudentAnswer()]).drawing
    *sketches, median, real = slide.body.marks
    assert [line.y[30] for line in (*sketches, median)] == pytest.approx([10, 12, 40, 12])
    assert (real.name, slide.turnout) == ("cost", "3 of 4 answered")
