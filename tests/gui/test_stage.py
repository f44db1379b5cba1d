"""The stage on screen: playing a run, the game, and typeset rules."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS, fitted
from tests.gui.driving import choose, click, count_colour, dialog, enter, pump, settle, until
from workbench.base.declare.notation import Maths
from workbench.features.stage.drawing.stage import StageDrawing
from workbench.features.stage.staged_run import StagedRun
from workbench.features.stage.widgets.game import GamePanel
from workbench.features.stage.widgets.player import StagePlayer
from workbench.figures.canvas import Size
from workbench.figures.painting.canvas import QtCanvas
from workbench.figures.painting.typeset import typeset
from workbench.figures.theme import DARK
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.panels.stage import BY_HAND
from workbench.widgets.look import look
from workbench.widgets.rule_label import RuleLabel
from workbench.widgets.tasks import Task

UCB = BUILT_IN["ucb"]
THREE_ARMS = wb.Experiment(testbed=wb.Gaussian(means=[0, 1, 3]), agents=[UCB()], runs=2, steps=30)


@pytest.fixture
def shown(qapp):
    made = []

    def show(widget):
        look().apply()
        made.append(widget)
        widget.resize(900, 500)
        widget.show()
        widget.activateWindow()
        pump()
        return widget

    yield show
    Task.end_all(60)
    for widget in made:
        widget.close()
        widget.deleteLater()
    pump()


@pytest.mark.parametrize("name", TESTBEDS)
def test_every_testbed_can_be_painted_at_any_size_and_phase(qapp, name):
    testbed = TESTBEDS[name]
    agents = [fitted(kind, testbed) for kind in ("ucb", "thompson", "gradient")]
    experiment = wb.Experiment(testbed=testbed, agents=agents, runs=1, steps=200)
    staged_run = StagedRun(experiment, experiment.cells, 0)
    picture = QImage(900, 500, QImage.Format.Format_RGB32)
    for step in (0, 1, 9, 200):
        state = staged_run.state_at(step)
        for size, progress in (
            (Size(120, 90), 0.2),
            (Size(900, 500), 0.5),
            (Size(600, 500), 0.8),
        ):
            picture.fill(0)
            with QPainter(picture) as painter:
                StageDrawing(state, size).draw(QtCanvas(painter, DARK), progress)
            assert picture.pixelColor(15, 12).name() == DARK.legible("#0072b2")  # UCB's key


def test_the_player_steps_plays_and_hides_the_truth(shown):
    player, reached = shown(StagePlayer()), []
    player.reached.connect(reached.append)
    player.load(THREE_ARMS)
    until(lambda: reached == [0])
    click(player.step_button)
    until(lambda: reached == [0, 1])
    assert player.view.motion.progress < 1
    player.play(to=25, speed=500)
    until(lambda: not player.is_playing)
    assert player.view.state.step == 25
    assert player.view.reading(player.view.middle_of(2)).endswith("True mean: 3")
    player.view.advance(5)
    inked = count_colour(player.view, look().theme.ink)
    player.set_truth(False)
    assert "True mean" not in player.view.reading(player.view.middle_of(2))
    assert count_colour(player.view, look().theme.ink) < inked


def test_the_game_is_played_by_mouse_and_by_keys(shown):
    panel, ended = shown(GamePanel()), []
    panel.finished.connect(ended.append)
    panel.deal(THREE_ARMS, steps=4)
    until(lambda: panel.game)
    view = panel.view
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(400, view.height() - 25))
    assert not panel.game.pulls  # that was the rival's row
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.middle_of(1).toPoint())
    QTest.keyClicks(view, "39")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Return):
        QTest.keyClick(view, key)
    assert np.isnan(view.state.truth).all()
    assert not ended
    QTest.keyClicks(view, "11")
    assert ended[0].pulls == [1, 2, 2, 0]
    assert list(view.state.truth) == [0, 1, 3]
    assert panel.headline.text().startswith("Your rank is 1 of 2, with a regret of 5")


def test_a_rule_reads_as_plain_text():
    rule = Maths(r"A = \argmax_a Q(a) + c\,\sqrt{\frac{\ln t}{N(a)}}", r"p = \frac{t^{-4}}{k - 1}")
    assert rule == "A = argmax Q(a) + c·√(ln t / N(a))\np = t⁻⁴ / (k − 1)"


def test_a_fraction_is_typeset_above_and_below_its_bar(qapp):
    places = dict(typeset(r"\frac{x}{y}").symbols)
    assert places["x"].bottom() < places["y"].top()
    with pytest.raises(wb.InputError, match="cannot read the formula"):
        typeset(r"\left( x^")


def test_a_symbol_explains_itself_and_plain_rules_stay_text(shown):
    label = shown(RuleLabel(Maths(r"A = \argmax_a Q(a)", Q="the <estimate>")))
    until(label.explained_symbols)
    ((_, middle),) = label.explained_symbols()
    QTest.mouseMove(label, middle.toPoint())
    until(lambda: "Q: the &lt;estimate&gt;" in QToolTip.text(), 5)
    label.setText(r"\frac{my}{rule}")
    assert not label.explained_symbols()
    assert label.accessibleName() == r"\frac{my}{rule}"


def test_the_stage_is_a_plot_and_a_film(qapp, tmp_path):
    results = wb.simulate(THREE_ARMS)
    for suffix in ("png", "svg", "pdf", "csv", "gif"):
        results.save_plot("stage", tmp_path / f"stage.{suffix}", width=480, run=2)
    table, trace = pd.read_csv(tmp_path / "stage.csv"), results.trace(2)
    assert list(table.truth) == [0, 1, 3]
    assert list(table.estimate) == pytest.approx([trace[f"estimate_{a}"][-1] for a in (1, 2, 3)])
    assert "UCB, c = 2" in (tmp_path / "stage.svg").read_text(encoding="utf-8")
    with Image.open(tmp_path / "stage.gif") as film:
        assert film.size == (480, 300)
        assert film.n_frames >= 6 * 20
        film.seek(film.n_frames - 1)
        assert film.convert("RGB").getpixel((1, 1)) == (255, 255, 255)
    with pytest.raises(wb.InputError, match='only the plot "stage"'):
        results.save_plot("reward", tmp_path / "reward.gif")


@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_symbol_of_a_built_in_rule_is_explained(qapp, kind):
    rule = BUILT_IN[kind].rule_text
    symbols = {symbol for line in rule.lines for symbol, _ in typeset(line).symbols}
    assert {symbol for symbol in symbols if symbol.isalpha()} <= set(rule.meanings)
    assert not set(rule) & set("\\{}_^")


def test_the_window_plays_a_step_and_slows_down(window):
    pane = window.stage
    assert pane.view.state.step == 0
    assert list(pane.view.state.truth) == list(window.transport.snapshot.means)
    window.commands["step"].trigger()
    until(lambda: pane.view.state.step == 1)
    assert pane.view.motion.is_moving
    assert pane.view.state.rows[0].name == "UCB, c = 2"
    assert len(pane.view.state.rows) == 3
    lowest = QPoint(300, pane.view.height() - 20)
    QTest.mouseClick(pane.view, Qt.MouseButton.LeftButton, pos=lowest)
    until(lambda: pane.view.state.rows[0].name == "ε-greedy, ε = 0.1")
    usual = window.transport.request.speed
    pane.slow.click()
    assert window.transport.request.speed < 0.5
    pane.slow.click()
    assert window.transport.request.speed == usual


def test_pulls_are_typed_by_hand_in_the_window(window):
    panel = window.stage.by_hand
    window.stage.modes.setCurrentIndex(BY_HAND)
    settle(window)
    QTest.mouseClick(panel.view, Qt.MouseButton.LeftButton, pos=panel.view.middle_of(2).toPoint())
    enter(panel.reward, "lots")
    assert panel.fault.isVisible()
    enter(panel.reward, "−1/2")
    settle(window)
    assert not panel.fault.isVisible()
    assert panel.table.item(0, 6).text() == "0 → −0.5"
    click(panel.exercise)
    settle(window)
    verdicts = [panel.table.item(step, 3).text() for step in range(5)]
    assert verdicts == ["a tie", "a tie", "greedy", "exploratory", "exploratory"]
    click(panel.undo)
    settle(window)
    assert panel.table.rowCount() == panel.view.state.step == 4


def test_a_game_that_is_left_for_a_step_is_still_there(window):
    pane = window.stage
    window.commands["game"].trigger()
    settle(window)
    pane.game.pull(3)
    window.commands["step"].trigger()
    assert pane.view.isVisible()
    window.commands["game"].trigger()
    settle(window)
    assert pane.game.game.pulls == [3]


def test_the_window_exports_the_film(window, tmp_path, answer):
    window.commands["step"].trigger()
    settle(window)
    window.commands["picture"].trigger()
    form = dialog(window, PictureDialog)
    choose(form.format, "GIF")
    form.page.pixels_wide.setValue(320)
    form.page.pixels_high.setValue(200)
    answer("file_to_write", tmp_path / "slides.gif")
    click(form.save_button)
    settle(window)
    with Image.open(tmp_path / "slides.gif") as film:
        assert film.n_frames >= 6 * 20
