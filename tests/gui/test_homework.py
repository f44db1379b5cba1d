"""Homework in the window: answering with the keyboard alone, handing in, and marking."""

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.gui.driving import click, dialog, enter, pump, settle, until
from tests.gui.test_lessons import opened, ready
from tests.teaching.classes import HOMEWORK
from workbench.base import folders as app_folders
from workbench.features.lessons.widgets import scene_plot
from workbench.features.lessons.widgets.hand_in_dialog import HandInDialog
from workbench.widgets import prompts

Key = Qt.Key


def press(*keys):
    for key in keys:
        send = QTest.keyClicks if isinstance(key, str) else QTest.keyClick
        send(QApplication.focusWidget(), key)
        pump()


def test_homework_is_done_by_keyboard_handed_in_and_marked(window, monkeypatch, answer, tmp_path):
    monkeypatch.setattr(scene_plot, "UNCOVERING_MS", 1)
    learn, view = opened(window, HOMEWORK)
    enter(learn.header.student, "Student 1")
    view = ready(learn)
    assert view.primary.text() == "Los && weiter"
    press(Key.Key_Tab, Key.Key_Space, Key.Key_PageDown)
    until(lambda: view.text_column.questions)
    assert view.answer.choice.startswith("Yes")
    boxes = view.text_column.questions.boxes
    goal = boxes["Costly"]
    assert view.text_column.questions.reminder.isHidden()
    assert not goal.use.isEnabled()  # the starting value is nobody's answer
    press(Key.Key_Tab, *[Key.Key_Right] * 3)
    until(lambda: goal.status.text() == "Gap Δ = 2.5: Goal reached.")
    press(Key.Key_Tab, "1,200", Key.Key_Tab, "50", Key.Key_Tab, Key.Key_Space)
    assert "write 1200 or 1.2" in boxes["Earnings"].fault.text()
    assert not goal.use.visibleRegion().isEmpty()
    view.text_column.sliders["gap"].handle.setValue(0)
    until(lambda: goal.status.text() == "Gap Δ = 0: Goal not reached.")
    assert goal.answer.text() == "Your answer: Gap Δ = 2.5"

    press(Key.Key_PageDown)
    view = ready(learn)
    plot = view.visuals.plots[0].plot
    until(lambda: plot.width() > 400)
    ends = plot.chart.x.low, plot.chart.x.high
    press(Key.Key_Tab, Key.Key_Up, *[Key.Key_Right] * 10)
    assert (plot.chart.x.low, plot.chart.x.high) == ends
    assert [view.answer.sketch[at][0] for at in (0, -1)] == pytest.approx(ends)
    assert QApplication.focusWidget().accessibleDescription().endswith("Cost 2.5")
    press(Key.Key_PageDown)
    until(lambda: view.answer.has_run)
    assert (plot.chart.x.low, plot.chart.x.high) == ends

    click(view.back)
    view = ready(learn)
    assert view.text_column.sliders["gap"].reading.text() == "0"
    assert view.text_column.questions.boxes["Wider"].field.text() == "50"
    click(learn.header.hand_in)
    last_look = dialog(window, HandInDialog)
    assert last_look.warning.text().splitlines() == [
        "Scene 1. Earnings: “1,200” cannot be read as one number.",
        "Scene 1. In your own words: not answered",
    ]
    (tmp_path / "in").mkdir()
    answer("file_to_write", tmp_path / "in" / "mine.pdf")
    enter(last_look.number, "0042")
    settle(window)

    folders = iter([tmp_path / "in", tmp_path] * 2)
    monkeypatch.setattr(prompts, "folder", lambda *_: next(folders))
    mark = next(one for one in learn.header.menu.actions() if one.text().startswith("Mark"))
    mark.trigger()
    assert dialog(window, QMessageBox).text().startswith("Marked 1 student.")
    row = list(openpyxl.load_workbook(tmp_path / "marks.xlsx")["marks"].values)[1]
    assert row[:3] == ("Student 1", "0042", 1.5)
    (tmp_path / "marks.csv").write_text("Mine")
    answer("ask", prompts.Button.Cancel)
    mark.trigger()
    settle(window)
    assert (tmp_path / "marks.csv").read_text() == "Mine"


def test_answers_wait_for_a_name_and_outlast_its_change_if_unstored(window, monkeypatch, answer):
    monkeypatch.setattr(scene_plot, "UNCOVERING_MS", 1)
    app_folders.user_data().mkdir(parents=True, exist_ok=True)
    (app_folders.user_data() / "answers").write_text("A file is in the folder's place.")
    learn, view = opened(window, HOMEWORK)
    click(view.aside)
    until(lambda: view.text_column.questions)
    assert view.text_column.questions.reminder.isVisible()
    assert not any(box.isEnabled() for box in view.text_column.questions.boxes.values())
    enter(learn.header.student, "Zo")
    enter(ready(learn).text_column.questions.boxes["Wider"].field, "50")
    answer("ask", prompts.Button.Yes)
    assert "cannot be stored" in learn.fault.text()
    for name in ("Zoe\u0308  1", "ZOË 1"):
        learn.header.student.setText(name)
        learn.header.student.editingFinished.emit()
        box = ready(learn).text_column.questions.boxes["Wider"]
        box.field.editingFinished.emit()  # as when Tab passes through it
        assert box.field.text() == "50"
        assert "before you typed this name" in box.fault.text()
    assert learn.answers.student == "ZOË 1"
