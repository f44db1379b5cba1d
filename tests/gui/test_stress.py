"""Random use of the real window. STRESS_ACTIONS and STRESS_SEED make it longer, or another."""

import os
import random

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QDialog, QLineEdit, QTabBar

import workbench
from tests.gui.driving import choose, click, enter, pump, run_to_end, settle, until, wait
from tests.teaching.classes import HOMEWORK
from workbench.base.folders import RESOURCES
from workbench.features.gallery.widgets.card import Card
from workbench.features.importing.widgets.dialog import DataDialog
from workbench.features.lessons.lessons import lessons
from workbench.features.lessons.widgets.hand_in_dialog import HandInDialog
from workbench.features.lessons.widgets.scene_plot import ScenePlot
from workbench.features.plots.catalogue import PLOTS
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.dialogs.results import ResultsDialog
from workbench.gui.forms.field import ParamField
from workbench.gui.shell.dock import Title
from workbench.gui.shell.workspaces import TITLES
from workbench.widgets.prompts import Button
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import Dropdown

TEXTS = ["0", "1", "0.3", "2", "7", "40", "-1", "", "abc", "1e9", "0.1 0.5 0.9", "sweep 0.1 0.2"]
SLOW = ("Exercise 2.11", "Benchmark")
KINDS = [
    "greedy", "epsilon-greedy", "ucb", "ucb1", "thompson", "gradient", "exp3", "majority",
    "gittins", "bayes-optimal", "lin-ucb", "round-robin", "lin-thompson", "explore-then-commit",
]  # fmt: skip
TESTBEDS = [
    "gaussian", "bernoulli", "tie-game", "segments", "linear", "arm-features", "curve", "corridor",
    "tic-tac-toe", "pendulum",
]  # fmt: skip
STOPS = [None, *({"kind": kind} for kind in ("z-test", "msprt", "posterior", "settled"))]
TESTBED_KEYS = [
    ("delay", 7), ("batch", 7), ("awake", 0.4), ("joins", [1, 20]), ("leaves", [30, 0]),
    ("fresh", True), ("drift", {"kind": "switch", "every": 20}),
]  # fmt: skip
PRESETS = [
    "ten-armed", "tie-game", "holland", "abrupt-change", "batched-feedback", "figure-2-6",
    "when-to-stop", "linear-contest", "shop", "exercise-2-10", "best-possible",
    "new-adverts", "feature-contest", "pricing", "corridor", "tic-tac-toe", "pendulum",
]  # fmt: skip
LOGS = ["shop", RESOURCES / "examples" / "synthetic-ab-log.toml"]
OWN_CODE = """import workbench

class Restless(workbench.PythonAgent):
    kind = "restless"

    def choose(self, t, available, context=None, features=None):
        return {arm}

class Coins(workbench.PythonTestbed):
    kind = "coins"

    def start(self, rng):
        return [0.3, 0.6]

    def pay(self, arm, t, rng):
        return float(rng.random() < [0.3, 0.6][arm])

class Stall(Coins):
    kind = "stall"

    def context(self, t, rng):
        return rng.normal(size=2)

    def available(self, t, rng):
        return [0, 1][: 1 + t % 2]

    def features(self, t, rng):
        return rng.normal(size=(2, 3))
"""
COMMANDS = [
    *["run"] * 5, *["undo"] * 4, "redo", "step", "step", "back", "reset", "faster", "faster",
    "slower", "duplicate", "remove", "hide", "pin", "unpin", "log_steps", "log_regret", "theory",
    "band spread", "band interval", "smooth 11", "smooth 1", "theme dark", "theme light",
    "present", "maximise", "layout", "unzoom", "game", "new", "save", "copy", "scene", "setup",
    "stage", "why", "leaderboard", "differences", *["watch", "compare"] * 3, *TITLES, *PLOTS,
]  # fmt: skip


def actions(window, rng, folder):
    def edit():
        fields = [field for field in window.findChildren(ParamField) if field.entry.isVisible()]
        if not fields:
            return
        field = rng.choice(fields)
        if field.slider.isVisible() and rng.random() < 0.6:
            field.slider.setValue(rng.randrange(201))
        elif not field.entry.isReadOnly():
            enter(field.entry, rng.choice(TEXTS))

    def export():
        window.commands[rng.choice(["results", "picture"])].trigger()
        for form in window.findChildren(ResultsDialog):
            form.folder.setText(str(folder / "results"))
            form.export()
        for form in window.findChildren(PictureDialog):
            form.format.setCurrentIndex(rng.randrange(form.format.count()))
            form.save_button.click()

    def hover():
        view = window.docks.views[rng.choice(list(window.docks.views))]
        QTest.mouseMove(view.viewport(), QPoint(rng.randrange(300), rng.randrange(250)))
        if view.chart and (cell := view.chart.target(view.width() / 2, view.height() / 2)):
            view.picked.emit(cell)

    def press():
        """Any card, tab or switch that is on show; none of these opens a system dialog."""
        kinds = (Card, QCheckBox, Title, QTabBar)
        shown = [one for kind in kinds for one in window.findChildren(kind) if one.isVisible()]
        if shown := [
            one for one in shown if not (isinstance(one, Card) and one.text().startswith(SLOW))
        ]:
            widget = rng.choice(shown)
            place = QPoint(rng.randrange(widget.width()), widget.height() // 2)
            QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=place)
        if menu := QApplication.activePopupWidget():
            rng.choice(menu.actions()).trigger()
            menu.close()

    def open_cell():
        if window.transport.snapshot.study:
            window.docks.views["study"].picked.emit(
                rng.choice(window.transport.snapshot.study).cell
            )

    return [
        *[lambda: window.commands[rng.choice(COMMANDS)].trigger()] * 14,
        *[edit] * 5,
        *[press] * 3,
        export,
        lambda: window.resize(*rng.choice([(1100, 640), (1366, 768), (1920, 1080)])),
        hover,
        open_cell,
        lambda: window.filing.open(rng.choice(PRESETS)),
        lambda: window.agents.add(rng.choice(KINDS)),
        lambda: window.agents.select(rng.randrange(4)),
        lambda: window.document.set_testbed_kind(rng.choice(TESTBEDS)),
        lambda: window.timeline.slider.setValue(rng.randrange(1000)),
        lambda: enter(window.why.watched.run, rng.choice(["2", "best", "worst", "0"])),
        lambda: window.docks.close_pane(rng.choice(list(PLOTS))),
        lambda: window.docks.swap(window.docks.front(), rng.choice(list(window.docks.titles))),
        lambda: (
            window.presenter.isVisible() and window.presenter.slider.setValue(rng.randrange(200))
        ),
        window.stage.show_watch,
        window.leaderboard.table.turn_page,
        lambda: [one.reject() for one in window.findChildren(QDialog) if one.isEnabled()],
        lambda: wait(rng.random() * 0.1),
    ]


def page_actions(window, rng):
    """The stage's modes, lessons, plans, imports, finished tests and the picture dialog."""

    def poke(page, type_in=enter):
        def usable(kind):
            if not shiboken6.isValid(page):  # a dialog closes when its export ends
                return []
            return [one for one in page.findChildren(kind) if one.isVisible() and one.isEnabled()]

        entries = usable(QLineEdit)
        buttons = [
            one for one in usable(QAbstractButton) if not (hasattr(one, "menu") and one.menu())
        ]
        choices = [one for one in usable(Dropdown) if one.count()]
        if choices and rng.random() < 0.3:
            choice = rng.choice(choices)
            choose(choice, choice.itemText(rng.randrange(choice.count())))
        elif entries and rng.random() < 0.4:
            type_in(rng.choice(entries), rng.choice(TEXTS))
        elif buttons:
            click(rng.choice(buttons))
        wait(0.02)

    def play():
        window.commands["game"].trigger()
        wait(0.05)
        for _ in range(rng.randrange(25)):
            if game := window.stage.game.game:
                window.stage.game.pull(rng.randrange(len(game.testbed.arm_names())))
        poke(window.stage)

    def play_the_agent():
        window.filing.start_from(workbench.load("tic-tac-toe", runs=8, steps=500))
        window.commands["game"].trigger()
        wait(0.2)
        for _ in range(5):
            QTest.keyClicks(window.stage.match.view, rng.choice("123456789"))
            poke(window.stage.match)

    def do_homework():
        window.open_lesson(HOMEWORK)
        learn = window.workspaces.page("learn")
        until(lambda: learn.answers)
        enter(learn.header.student, rng.choice(["Ada", "学生", ""]))
        for _ in range(4):
            learn.proceed()
            poke(learn)
        click(learn.header.hand_in)
        for form in window.findChildren(HandInDialog):
            poke(form)

    def by_hand():
        window.workspaces.show_pane("stage")
        window.stage.modes.setCurrentIndex(2)
        for _ in range(3):
            poke(window.stage)

    def study_a_lesson():
        window.commands["learn"].trigger()
        learn = window.workspaces.page("learn")
        if learn.answers is None or rng.random() < 0.3:
            window.open_lesson(rng.choice(lessons()).path)
        else:
            learn.go(rng.randrange(len(learn.answers.lesson.scenes)))
        for _ in range(3):
            poke(learn)
            for sheet in learn.findChildren(ScenePlot):
                QTest.mouseClick(sheet.overlay, Qt.MouseButton.LeftButton)
            learn.proceed()

    def plan():
        window.commands["plan"].trigger()
        for _ in range(3):
            poke(window.workspaces.page("plan"))

    def import_a_file():
        window.filing.take(rng.choice(sorted((RESOURCES / "examples").glob("*.csv"))))
        wait(0.3)
        for form in window.findChildren(DataDialog):
            poke(form)
        for form in window.findChildren(DataDialog):
            QTest.keyClick(form, Qt.Key.Key_Return)

    def read_a_test():
        window.filing.start_from(workbench.load(rng.choice(LOGS)))
        window.show_finished_test()
        finished = window.workspaces.page("plan").finished
        until(lambda: finished.analysis or not finished.message.text().startswith("Reading"))
        for _ in range(3):
            poke(finished)

    def restyle_a_picture():
        window.commands["picture"].trigger()
        for _ in range(4):
            for form in window.findChildren(PictureDialog):
                poke(form, QLineEdit.setText)  # Enter would save

    on_stage, learning = [play, play_the_agent, by_hand], [study_a_lesson, do_homework]
    return [*on_stage, *learning, plan, import_a_file, read_a_test, restyle_a_picture]


def feature_actions(window, rng, folder):
    """Edits that make features meet."""
    document = window.document

    def set_for_agent(key, values):
        if document.agents:
            document.set(("agents", window.agents.current, key), rng.choice(values), "edit")

    def set_for_testbed():
        key, value = rng.choice(TESTBED_KEYS)
        document.set((*document.testbed_path, key), rng.choice([None, value, value]), "edit")

    def load_own_code():
        """One of the agents pulls an arm that there is not."""
        file = folder / "restless.py"
        file.write_text(OWN_CODE.format(arm=rng.choice(["t % 2", "available[-1]", "-5"])))
        document.update({("runs",): 8, ("steps",): 60}, "shorten")
        window.agent_files.load(file)

    def replay_or_resample():
        if document.testbed["kind"] == "data":
            mode = rng.choice(["replay", "resample"])
            document.set((*document.testbed_path, "mode"), mode, "edit")

    return [
        load_own_code,
        replay_or_resample,
        lambda: set_for_agent("stop", STOPS),
        lambda: set_for_agent("per_segment", [None, None, True]),
        lambda: set_for_agent("lookahead", [None, 0.9]),
        set_for_testbed,
        set_for_testbed,
        lambda: document.set(("steps",), rng.choice([60, {"sweep": [30, 90]}]), "edit"),
        lambda: click(window.testbed.list.add if document.lists_testbeds else window.testbed.add),
        lambda: document.lists_testbeds and click(window.testbed.list.remove),
        lambda: document.choose_testbed(rng.randrange(len(document.testbeds))),
    ]


@pytest.mark.usefixtures("rough_plans")
def test_random_use_raises_nothing_and_changes_no_number(window, tmp_path, answer, monkeypatch):
    rng = random.Random(int(os.environ.get("STRESS_SEED", "1")))
    monkeypatch.setattr(
        "workbench.widgets.prompts.ask",
        lambda parent, text, buttons, default, names=None: (
            Button.Yes if buttons & Button.Yes else Button.Discard
        ),
    )
    monkeypatch.setattr(
        "workbench.widgets.prompts.file_to_write",
        lambda parent, title, suggestion: tmp_path / f"saved{suggestion.suffix}",
    )
    monkeypatch.setattr(
        "workbench.features.lessons.widgets.files.choose_lesson_to_extend",
        lambda *_: tmp_path / "lesson.md",
    )
    answer("file_to_open", None)
    answer("folder", None)
    choices = actions(window, rng, tmp_path)
    choices += page_actions(window, rng) + feature_actions(window, rng, tmp_path)
    for _ in range(int(os.environ.get("STRESS_ACTIONS", "200"))):
        rng.choice(choices)()
        pump()
    until(lambda: not window.agent_files.findChild(Task).is_busy)  # or its agent would join in
    window.commands["watch"].trigger()
    window.filing.start_from(workbench.load("ten-armed"))
    run_to_end(window)
    expected = workbench.simulate(workbench.load("ten-armed")).curves["regret"]
    assert np.array_equal(window.display.report().curves["regret"], expected)
    settle(window)
    window.transport.toggle()  # the fixture quits in the middle of this run
