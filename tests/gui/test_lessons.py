"""The Learn workspace, as a student and a lecturer use it."""

import functools
import shutil
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox

import workbench as wb
from tests.gui.driving import click, dialog, enter, pump, run_to_end, settle, until
from tests.gui.listening import listen_to
from tests.teaching.writing import written
from workbench.agents.plugins import load_plugin
from workbench.base.folders import RESOURCES
from workbench.base.spoken_maths import spoken
from workbench.engine.cohort import Cohort
from workbench.features.lessons.answers import seed_of
from workbench.features.lessons.checking import broken_claims
from workbench.features.lessons.lessons import lessons
from workbench.features.lessons.prose import LiveNumber, passages
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.widgets import files, scene_plot
from workbench.features.lessons.widgets.hand_in_dialog import HandInDialog
from workbench.features.lessons.widgets.parts import PassageLabel
from workbench.features.stage.widgets.match import MatchPanel
from workbench.gui.files.scene import view_of
from workbench.widgets import prompts

EVERY_KEY = Path(__file__).parents[1] / "formats" / "lessons" / "1" / "every-key.md"
CASES = Path(__file__).parents[1] / "cases"


class RunFromPython(SceneRun):
    """Reads its results from the tables of `simulate`, apart from the lesson's own way to them."""

    @functools.cached_property
    def _results(self):
        return wb.simulate(self.experiment)

    @property
    def outcomes(self):
        return self._results.outcomes

    @functools.cached_property
    def _frames(self):
        results = self._results
        tables = {"score": results.summary, "each": results.runs, "curve": results.curves}
        if "trace(" in self.source:
            tables["trace"] = results.trace(self.watched_run + 1)
        return {name: pd.DataFrame(table) for name, table in tables.items()}

    def result(self, function, arguments):
        column, *rest = arguments
        rows = self._frames[function]
        if rest and isinstance(rest[0], str):
            rows = rows[rows.agent == rest.pop(0)]
        if rest:
            return np.asarray(
                rows[rows.step.between(float(rest[0]), float(rest[-1]))][column].mean()
            )
        return rows[column].to_numpy(float).squeeze()


@pytest.fixture(autouse=True)
def _quick_curtain(monkeypatch):
    monkeypatch.setattr(scene_plot, "UNCOVERING_MS", 1)


def ready(learn):
    until(lambda: learn.view and (learn.view.visuals or learn.view.fault.text()))
    assert learn.view.fault.text() == ""
    return learn.view


def opened(window, source, at=None):
    learn = window.workspaces.page("learn")
    learn.leave()
    window.open_lesson(source)
    ready(learn)
    if at is not None:
        click(learn.header.steps[at])
    return learn, ready(learn)


def sketch(view):
    paper = view.visuals.plots[0].overlay
    until(lambda: paper.width() > 400)
    QTest.mousePress(paper, Qt.MouseButton.LeftButton, pos=QPoint(5, paper.height() // 2))
    QTest.mouseMove(paper, QPoint(paper.width() - 5, paper.height() // 2))
    QTest.mouseRelease(paper, Qt.MouseButton.LeftButton)


def run(view):
    if isinstance(panel := view.visuals.live, MatchPanel):
        until(lambda: panel.match)
        while not panel.match.is_over:
            panel.take(panel.match.board.index("."))
        return
    if view.scene.show[0] == "game":
        game = view.visuals.live
        until(lambda: game.game)
        while not game.revealed:
            game.pull(0)
        return
    click(view.primary)
    if view.is_playing:
        click(view.primary)  # skips to the end


def shown_passages(view):
    return {words.passage: words for words in view.text_column.findChildren(PassageLabel)}


def curves(view):
    return {mark.name for one in view.visuals.plots for mark in one.plot.figure.marks}


def labels(view):
    return [label.text() for label in view.text_column.findChildren(QLabel)]


def walk(view, source, seed):
    scene = view.scene
    assert not shown_passages(view).keys() & set(scene.passages_after())
    assert scene.before or curves(view) <= set(scene.given)
    tab_stops = listen_to(view)
    if scene.question:
        assert not view.primary.isEnabled()
    if scene.sketch:
        assert tab_stops[0] is view.visuals.plots[0].overlay
        sketch(view)
    for choice, card in zip(scene.choices, view.text_column.cards, strict=True):
        if choice.is_marked:
            click(card)
    run(view)
    listen_to(view)
    if scene.choices:
        assert "As you predicted." in labels(view)
    expected = RunFromPython(scene, seed)
    expected.source = source
    assert [str(claim) for claim in broken_claims(expected)] == []
    on_screen = shown_passages(view)
    for passage in (*scene.passages_before(), *passages(scene.reveal)):
        numbers = expected.numbers([passage])
        text = on_screen[passage].text()
        for piece in passage.pieces:
            if isinstance(piece, LiveNumber):
                assert f'"live">{numbers[piece.key]}<' in text
                assert numbers[piece.key] not in ("–", "∞")
        for maths in passage.maths():
            assert spoken(maths.latex(numbers)) in on_screen[passage].accessibleName()
    assert view.text_column.width() <= view.scroller.viewport().width()


def test_every_scene_asks_first_and_shows_the_numbers_of_its_run(window):
    learn, view = opened(window, "bandits")
    enter(learn.header.student, "A student")
    for lesson in lessons():
        sources = lesson.path.read_text(encoding="utf-8").split("\n## ")[1:]
        for scene, source in zip(lesson.scenes, sources, strict=True):
            view = ready(learn)
            assert view.scene is scene
            walk(view, source, seed_of("A student"))
            assert window.width() == 1366
            click(view.primary)
    for card in learn.contents.cards[: len(lessons())]:
        scenes = len(card.lesson.scenes)
        assert card.accessibleDescription().startswith(f"{scenes} of {scenes} scenes run")


def test_a_slider_changes_the_reveal_and_next_asks_nothing(window, monkeypatch):
    monkeypatch.setattr(prompts, "ask", lambda *_: pytest.fail("it asked to save"))
    learn, view = opened(window, "epsilon-greedy", 2)
    click(view.text_column.cards[0])
    run(view)
    assert "Not what you predicted." in labels(view)
    view.text_column.sliders["epsilon"].handle.setValue(10_000)
    until(lambda: any('"live">25%<' in text for text in labels(view)))
    assert any("epsilon equals 0.4" in text for text in labels(view))  # the question stays
    click(view.primary)
    assert ready(learn).scene.title == "The long game"


def test_now_and_so_far_are_told_apart(window):
    _, view = opened(window, "optimism", 1)
    click(view.aside)
    until(lambda: view.answer.has_run)
    text = " ".join(
        " ".join(words.accessibleName() for words in shown_passages(view).values()).split()
    )
    now = int(text.partition("Now: the last 100 steps, ")[2][:2])
    so_far = int(text.partition("So far: all 1,000 steps, ")[2][:2])
    assert (now, so_far) == pytest.approx((86, 71), abs=3)


def test_leaving_a_lesson_finds_the_users_work_and_view_as_they_were(window):
    window.document.set(("runs",), 16, "runs")
    window.commands["band spread"].trigger()
    run_to_end(window)

    def state():
        work = window.document.data, window.document.history.index(), window.transport.position
        return (
            *work,
            window.display.options,
            window.docks.state(),
            window.transport.snapshot.outcomes,
        )

    before = state()
    learn, view = opened(window, "ucb", 2)
    click(view.text_column.cards[0])
    run(view)
    click(learn.header.home)
    window.commands["watch"].trigger()
    settle(window)
    assert state() == before
    assert window.commands["band spread"].isChecked()


def test_a_curve_can_be_sketched_with_the_arrow_keys(window):
    _, view = opened(window, "greedy")
    paper = view.visuals.plots[0].overlay
    until(lambda: paper.width() > 400)
    paper.setFocus()
    for key in [Qt.Key.Key_Up] * 5 + [Qt.Key.Key_Right] * 12:
        QTest.keyClick(paper, key)
    assert np.array(view.answer.sketch)[:, 1] == pytest.approx(0.25, abs=0.03)
    assert view.primary.isEnabled()


def test_answers_outlast_scenes_names_and_the_window(new_window, answer):
    learn, view = opened(new_window(), "greedy")
    sketch(view)
    drawn = view.answer.sketch
    assert np.array(drawn)[:, 1] == pytest.approx(0.5, abs=0.06)
    click(learn.header.steps[2])
    click(ready(learn).text_column.cards[1])
    run(learn.view)
    QTest.keyClicks(learn.view.text_column.note, "Try again sometimes")
    click(learn.header.home)
    enter(learn.header.student, "Student A")
    learn.window().close()

    learn, view = opened(new_window(), "greedy")
    assert (learn.header.student.text(), view.answer.sketch) == ("Student A", drawn)
    assert not view.answer.has_run
    click(learn.header.steps[2])
    assert ready(learn).text_column.note.toPlainText() == "Try again sometimes"
    assert [card.isChecked() for card in learn.view.text_column.cards] == [False, True, False]
    answer("ask", prompts.Button.No)
    enter(learn.header.student, "Student B")
    assert ready(learn).text_column.note is None
    enter(learn.header.student, "student a")
    assert ready(learn).text_column.note.toPlainText() == "Try again sometimes"
    click(learn.view.aside)
    assert (ready(learn).answer.choice, learn.view.answer.restarts) == ("", 1)


def test_a_second_window_erases_no_written_answer(new_window):
    one, first = opened(new_window(), CASES / "week1.md", 0)
    click(first.text_column.cards[0])
    run(first)
    _, second = opened(new_window(), CASES / "week1.md", 0)
    QTest.keyClicks(second.text_column.note, "It explores")
    click(first.primary)
    click(ready(one).back)
    assert ready(one).text_column.note.toPlainText() == "It explores"

    QTest.keyClicks(second.text_column.note, " too much")
    one.window().activateWindow()
    until(lambda: one.view.text_column.note.toPlainText() == "It explores too much")
    QTest.keyClicks(one.view.text_column.note, ".")
    QTest.keyClicks(second.text_column.note, "?!")  # unaware of the full stop
    both = "It explores too much.\n\nIt explores too much?!"
    assert second.text_column.note.toPlainText() == one.answers[one.view.scene].note == both


def test_next_weeks_lesson_starts_unanswered_and_offers_the_earlier_answer(window):
    learn, view = opened(window, CASES / "week1.md")
    click(view.text_column.cards[0])
    run(view)
    QTest.keyClicks(view.text_column.note, "Last week")
    assert not learn.use_earlier.isVisible()
    learn, view = opened(window, CASES / "week2-same-title.md")
    assert (learn.at, view.primary.text(), view.text_column.note) == (0, "Run", None)
    click(learn.use_earlier)
    assert ready(learn).text_column.note.toPlainText() == "Last week"
    assert not learn.use_earlier.isVisible()


@pytest.mark.parametrize("waits", [True, False], ids=["shown", "simulating"])
def test_leaving_a_scene_frees_its_runs(window, tmp_path, monkeypatch, waits):
    made, begin = [], Cohort.__init__

    def record(cohort, *arguments):
        begin(cohort, *arguments)
        made.append(weakref.ref(cohort))

    monkeypatch.setattr(Cohort, "__init__", record)
    size = "" if waits else "experiment = { runs = 20000, steps = 100000 }"
    window.open_lesson(written(tmp_path, f'show = "regret"\n{size}'))
    learn = window.workspaces.page("learn")
    until(lambda: made and learn.view)
    view = ready(learn) if waits else learn.view
    assert made[-1]()
    click(learn.header.home)
    until(lambda: made[-1]() is None)  # with no help from the garbage collector
    assert view.runner.scene.title == "A scene"  # even if something still holds the view


def test_the_space_bar_runs_and_a_report_needs_a_name(window, answer, tmp_path):
    learn, view = opened(window, "softmax")
    click(view.text_column.cards[1])
    QTest.keyClick(learn, Qt.Key.Key_Space)
    until(lambda: view.answer.has_run)
    answer("file_to_write", tmp_path / "report.pdf")
    click(learn.header.hand_in)
    dialog(window, QMessageBox).accept()
    enter(learn.header.student, "Student")
    click(learn.header.hand_in)
    click(dialog(window, HandInDialog).save)
    settle(window)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert learn.answers.done[0]


def test_a_dropped_lesson_opens_and_follows_its_file(window, tmp_path):
    path = written(tmp_path, "", "Before")
    window.filing.take(path)
    learn = window.workspaces.page("learn")
    ready(learn)
    assert window.workspaces.current == "learn"
    written(tmp_path, "", "{{stepz}}")
    until(learn.fault.isVisible)
    assert "line 17" in learn.fault.text()
    written(tmp_path, "", "After {{steps}}")
    until(lambda: any("After" in text for text in labels(learn.view)))
    assert not learn.fault.isVisible()
    click(learn.header.home)
    assert learn.contents.cards[0].lesson.path == path


def test_a_faulty_lesson_is_refused_with_its_line(window, tmp_path):
    window.filing.take(written(tmp_path, 'show = "regert"'))
    assert "line 14" in dialog(window, QMessageBox).text()
    assert window.workspaces.current == "watch"


def test_every_kind_of_scene_opens(window, tmp_path):
    shutil.copytree(EVERY_KEY.parent, tmp_path, dirs_exist_ok=True)
    learn, view = opened(window, tmp_path / EVERY_KEY.name)
    assert [one.plot.figure.title for one in view.visuals.plots] == ["The arms"]
    click(view.aside)
    until(lambda: view.answer.has_run)
    assert len(view.visuals.plots) == 2
    click(learn.header.steps[2])
    until(ready(learn).findChild(scene_plot.PictureView).isVisible, 10)
    run(learn.view)
    assert learn.view.visuals.live.isVisible()


def test_the_window_becomes_a_scene_and_a_scene_an_experiment(window, monkeypatch, tmp_path):
    window.document.set(("runs",), 16, "runs")
    window.commands["log_steps"].trigger()
    settle(window)
    monkeypatch.setattr(files, "choose_lesson_to_extend", lambda *_: tmp_path / "Mine.md")
    experiment, panes = window.document.experiment(), window.docks.seen()
    window.commands["scene"].trigger()
    settle(window)
    learn, view = opened(window, tmp_path / "Mine.md")
    assert view.runner.experiment({}) == experiment
    assert view.scene.show[0] == "stage"
    assert set(view.scene.show) <= set(panes)
    assert view.scene.view.log_steps
    window.document.history.setClean()
    learn, _ = opened(window, "hoeffding", 2)
    learn.header.menu.actions()[0].trigger()
    pump()
    assert window.document.agent_names() == ["fixed p", "shrinking p"]
    assert window.workspaces.shows_experiment


def test_a_saved_scene_leaves_out_a_plot_with_nothing_to_draw(window, monkeypatch, tmp_path):
    path = tmp_path / "mine.md"
    monkeypatch.setattr(
        "workbench.features.lessons.widgets.files.choose_lesson_to_extend", lambda *_: path
    )
    window.document.update({("runs",): 8, ("steps",): 20}, "shrink")
    run_to_end(window)
    window.workspaces.page("learn").files.save_scene(
        lambda: view_of(window.display, ["evidence", "regret"])
    )
    until(path.exists)
    assert 'show = ["regret"]' in path.read_text(encoding="utf-8")


def test_a_scene_with_a_users_agent_is_shown(window, monkeypatch, tmp_path):
    path = tmp_path / "mine.md"
    monkeypatch.setattr(
        "workbench.features.lessons.widgets.files.choose_lesson_to_extend", lambda *_: path
    )
    load_plugin(RESOURCES / "examples" / "sticky_agent.py")
    window.document.update({("runs",): 8, ("steps",): 20, ("agents",): [{"kind": "sticky"}]}, "")
    settle(window)
    window.commands["scene"].trigger()
    until(path.exists)
    window.open_lesson(path)
    learn = window.workspaces.page("learn")
    until(lambda: learn.view and (learn.view.visuals or learn.view.fault.text()))
    assert not learn.view.fault.text()
