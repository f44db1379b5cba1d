"""The pictures of the window in the docs, taken by using it."""

from PySide6.QtCore import Qt

from tests.gui.driving import run_to_end, settle, until, wait
from workbench.folders import RESOURCES
from workbench.gui.app import start
from workbench.gui.running.transport import USUAL_PACE


def remake(folder):
    def command(*names):
        for name in names:
            window.commands[name].trigger()

    def save(name):
        settle(window)
        wait(3)  # for the stage to play out its step
        window.status.clearMessage()
        assert window.grab().save(str(folder / f"{name}.png"))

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
    command("present", "regret")
    save("presenter")

    command("present")
    window.open_lesson("hoeffding")
    learn = window.workspaces.page("learn")
    until(lambda: learn.view and learn.view.exhibit)
    learn.view.script.cards[1].click()
    learn.proceed()
    save("lesson")

    command("theme dark")
    window.filing.open("figure-2-6")
    run_to_end(window)
    save("study")

    command("theme light")
    window.filing.open("linear-contest")
    command("watch")
    settle(window)
    window.transport.seek(700)
    save("policy-map")

    log = RESOURCES / "examples" / "synthetic-ab-log.csv"
    command("theme light", "new")
    testbed = {"kind": "data", "file": str(log), "arm": "variant", "reward": "converted"}
    window.document.set(("testbed",), testbed, "import data")
    window.filing.imported.emit()
    save("finished-test")

    window.document.history.setClean()
    window.filing.open("shop")
    settle(window)
    window.filing.imported.emit()
    save("log")

    page = window.workspaces.page("plan")
    page.setCurrentWidget(page.planner)
    save("plan")
