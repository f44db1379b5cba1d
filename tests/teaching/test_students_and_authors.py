"""A student's seed, answers and report; a lecturer's saved scenes, copies and checks."""

import pickle
import shutil
import sys
from pathlib import Path

import pytest

import workbench as wb
from tests.teaching.writing import shown, written
from workbench import cli
from workbench.base.declare import InputError
from workbench.features.lessons.answers import LessonAnswers, StudentAnswer, seed_of
from workbench.features.lessons.authoring import WindowView, add_scene, copy_lesson
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.lessons import find_lesson
from workbench.features.lessons.painting.hand_in import save_hand_in
from workbench.features.lessons.running import SceneRun
from workbench.figures.subject import Options

EVERY_KEY = Path(__file__).parents[1] / "formats" / "lessons" / "1" / "every-key.md"


def test_a_name_sets_the_seed_however_it_is_typed():
    assert seed_of("Student É") == seed_of("  student   e\u0301 ") != seed_of("Student E")
    assert (
        seed_of("abc") == 0xBA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD % 10**9
    )
    assert seed_of(" ") is None


def test_the_report_has_answers_and_figures_but_nothing_of_scenes_not_run(qapp, tmp_path):
    lesson = find_lesson("tie-game")
    answers = LessonAnswers(lesson, "<b>Student</b>")
    scene = lesson.scenes[3]
    answer = StudentAnswer(
        choice=scene.choices[0].source, has_run=True, note="<img src=x> it depends"
    )
    answers.change(scene, StudentAnswer(), answer)
    answers.change(scene, answer, answer.restarted())
    answers.change(scene, StudentAnswer(note=answer.note), answer)
    save_hand_in(answers, "", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for text in ("&lt;b&gt;Student", "&lt;img src=x&gt; it depends", f"seed {answers.seed}"):
        assert text in page
    for text in ("No better than tossing a coin", "Not what you predicted", "attempt 2"):
        assert text in page
    assert page.count("<img ") == page.count('<img src="data:image/png') == 1
    assert page.count("Not run.") == 3
    assert "variety only costs" not in page
    save_hand_in(answers, "", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().count(b"/Subtype /Image") >= 1


def view_of(experiment):
    return WindowView(experiment, ["regret"], Options(log_steps=True), experiment.names()[-1], 2, 5)


def test_a_saved_scene_gives_the_same_experiment_and_numbers(tmp_path):
    agents = [wb.Greedy(name='a|b {{c}} "d"  *$x$*'), wb.Ucb(c=wb.Sweep([1, 2]))]
    experiment = wb.Experiment(
        testbed=wb.Gaussian(), agents=agents, runs=8, steps=20, seed=5, description="# <b> {{x"
    )
    path = tmp_path / "Mine.md"
    add_scene(path, view_of(experiment))
    lesson = add_scene(path, view_of(experiment))
    assert [scene.title for scene in lesson.scenes] == ["A scene", "A scene (2)"]
    run = SceneRun(find_lesson(path).scenes[1])
    assert run.experiment == experiment
    assert (run.watched.cell.name, run.watched_run, run.watched_step) == (
        agents[1].default_name(),
        1,
        5,
    )
    regrets = [live.expression.number(run) for live in run.scene.live_numbers()][2:]
    assert regrets == wb.simulate(experiment).summary["regret"].tolist()
    assert shown(path)[1].figures[0].x.log


def test_a_scene_of_a_log_tells_the_reward(tmp_path):
    experiment = wb.load("shop", runs=8, steps=20)
    run = SceneRun(add_scene(tmp_path / "log.md", view_of(experiment)).scenes[0])
    rewards = [live.expression.number(run) for live in run.scene.live_numbers()][2:]
    assert rewards == wb.simulate(experiment).summary["reward"].tolist()


def test_a_scene_that_cannot_be_saved_is_refused_with_no_line(tmp_path):
    experiment = wb.load(runs=4, steps=wb.Sweep([10, 20]))
    with pytest.raises(InputError, match=r"^steps: cannot be swept"):
        add_scene(tmp_path / "swept.md", view_of(experiment))


def test_a_lessons_error_comes_whole_from_a_child_process():
    error = pickle.loads(pickle.dumps(LessonError(7, "no such agent")))
    assert (error.line, str(error)) == (7, "line 7: no such agent")


def test_a_scene_is_not_added_to_a_file_that_is_no_lesson(tmp_path):
    (path := tmp_path / "notes.md").write_text("My notes")
    with pytest.raises(InputError, match="line 1"):
        add_scene(path, view_of(wb.load(runs=4)))
    assert path.read_text() == "My notes"


def test_data_travels_with_a_scene_and_with_a_copy(tmp_path):
    for folder in ("mine", "shared"):
        (tmp_path / folder).mkdir()
    (tmp_path / "mine" / "visits.csv").write_text("another file")
    testbed = wb.Data(file=str(EVERY_KEY.with_name("visits.csv")), arm="page", reward="sold")
    experiment = wb.Experiment(testbed=testbed, agents=[wb.RoundRobin()], runs=4, steps=10)
    copy_lesson(
        add_scene(tmp_path / "mine" / "a.md", view_of(experiment)), tmp_path / "shared" / "b.md"
    )
    assert (tmp_path / "mine" / "visits.csv").read_text() == "another file"
    shutil.rmtree(tmp_path / "mine")
    assert "2.5" in shown(tmp_path / "shared" / "b.md")[0].numbers.values()


def command(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["bandit-workbench", "lesson", *map(str, arguments)])
    with pytest.raises(SystemExit) as ended:
        cli.main()
    return ended.value.code, "".join(capsys.readouterr())


def test_the_check_finds_a_claim_that_holds_only_for_some_seeds(tmp_path, monkeypatch, capsys):
    text = "### Predict\nWhich?\n- [x] One {{if 1 > 2}}\n- [ ] Two\n### Reveal\nSo."
    path = written(tmp_path, """checks = ['score("reward") > 0.5', "steps == 10"]""", text)
    status, output = command(monkeypatch, capsys, path, "--check")
    assert status == 1
    lucky, marked = output.splitlines()
    assert 'line 14: score("reward") > 0.5 does not hold for' in lucky
    assert "20 of 20" not in lucky
    assert "line 19: this choice is marked right, but the run shows it to be wrong" in marked


def test_python_checks_a_lesson_too(tmp_path):
    assert wb.check_lesson(written(tmp_path, 'checks = ["steps == 10"]'), seeds=2) == []
    path = written(tmp_path, 'checks = ["steps == 11"]')
    assert wb.check_lesson(path, seeds=3) == ["line 14: steps == 11 does not hold for 3 of 3 seeds"]
    with pytest.raises(InputError, match="seeds: must be from 1 to 10,000"):
        wb.check_lesson(path, seeds=0)
    with pytest.raises(InputError, match="thompson"):
        wb.check_lesson("tompson")


def test_the_command_lists_lessons_and_refuses_unknown_ones(monkeypatch, capsys):
    assert "thompson" in command(monkeypatch, capsys)[1]
    status, output = command(monkeypatch, capsys, "tompson")
    assert status == 2
    assert 'did you mean "thompson"' in output


def test_the_command_lists_the_lectures_and_presents_one(monkeypatch, capsys):
    assert "reinforcement" in command(monkeypatch, capsys)[1]
    assert "--present needs the name" in command(monkeypatch, capsys, "--present")[1]
    asked = []
    monkeypatch.setattr(
        "workbench.gui.app.launch", lambda path, *_, present: asked.append((path, present)) or 0
    )
    assert command(monkeypatch, capsys, "exploration", "--present")[0] == 0
    assert asked == [(str(find_lesson("exploration").path), True)]
