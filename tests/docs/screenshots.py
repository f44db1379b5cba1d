"""The pictures of the window in the docs, taken by using it as the pages say."""

import tempfile
from pathlib import Path

from PySide6.QtCore import Qt

from tests.docs.pages import DOCS, blocks
from tests.gui.driving import click, dialog, enter, present, run_to_end, settle, until, wait
from tests.gui.importing import drop
from workbench.base.folders import RESOURCES
from workbench.features.importing.widgets.dialog import DataDialog
from workbench.gui.app import start
from workbench.gui.running.transport import USUAL_PACE

INDEX = "q + sqrt((variance + 0.25 / n) * log(t) / n)"  # that of research.md


def remake(folder):
    def command(*names):
        for name in names:
            window.commands[name].trigger()

    def save(name, widget=None):
        settle(window)
        wait(3)  # for the stage to play out its step
        window.status.clearMessage()
        assert (widget or window).grab().save(str(folder / f"{name}.png"))

    def predict_and_run(lesson):
        learn = window.workspaces.page("learn")
        window.open_lesson(lesson)
        settle(window)
        until(lambda: learn.view and learn.view.visuals)
        learn.view.text_column.cards[1].click()
        learn.proceed()

    def open_preset(name):
        window.document.history.setClean()
        window.filing.open(name)
        settle(window)

    window = start("", False, [])
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(1366, 768)
    command("theme light")
    save("first-screen")
    command("gallery")
    save("gallery")

    command("watch")
    window.transport.seek(90)
    save("window")

    command("compare")
    run_to_end(window)
    window.transport.set_pace(USUAL_PACE)
    save("compare")
    present(window)
    command("regret")
    save("presenter")

    command("present")
    predict_and_run("hoeffding")
    save("lesson")
    with tempfile.TemporaryDirectory() as scratch:
        lesson = Path(scratch, "exploring.md")
        lesson.write_text(blocks(DOCS / "lessons.md", "markdown")[0], encoding="utf-8")
        predict_and_run(str(lesson))
        save("own-lesson")
        window.open_lesson("hoeffding")  # before the open lesson's file is deleted

    command("theme dark")
    open_preset("figure-2-6")
    run_to_end(window)
    save("study")

    command("theme light")
    open_preset("benchmark")
    window.agents.add("formula")
    enter(window.agents.form.fields["index"].entry, INDEX)
    window.agents.list.currentItem().setText("mine")
    run_to_end(window)
    save("benchmark")

    open_preset("linear-contest")
    command("watch")
    settle(window)
    window.transport.seek(700)
    save("policy-map")

    command("new")
    drop(window, RESOURCES / "examples" / "synthetic-ab-log.csv")
    preview = dialog(window, DataDialog)
    save("import", preview)
    click(preview.use)
    save("finished-test")

    open_preset("shop")
    window.show_finished_test()
    save("log")

    page = window.workspaces.page("plan")
    page.setCurrentWidget(page.planner)
    save("plan")
