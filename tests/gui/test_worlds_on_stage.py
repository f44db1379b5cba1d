"""The worlds on the stage, the plot of returns, and playing tic-tac-toe against an agent."""

import re

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import workbench as wb
from tests.gui.driving import choose, click, settle, until
from workbench.features.plots.finished import figures_for
from workbench.features.stage.staged_run import StagedRun
from workbench.features.stage.still import StagePicture
from workbench.figures.figure import Figure
from workbench.figures.page import Page
from workbench.figures.painting.picture import encoded
from workbench.figures.theme import LIGHT
from workbench.testbeds.worlds import boards

EXPLORER = wb.EpsilonGreedy(epsilon=0.5, step_size=1, per_segment=True, lookahead=0.9)
UCB = wb.Ucb(c=0.5, step_size=1, per_segment=True, lookahead=0.9)


def svg(state, progress=1.0, size=(900, 500)):
    return encoded([Figure(drawing=StagePicture(state, progress))], "svg", Page(*size)).decode()


@pytest.mark.parametrize(
    ("testbed", "words"),
    [
        (wb.Corridor(), ["room 5", ">0.66<"]),  # 0.9 to the fourth power has reached room 1
        (wb.Corridor(length=60), ["worth of going on"]),
        (wb.TicTacToe(), ["first move", "X won"]),
        (wb.TicTacToe(opponent="self"), ["first move", "drawn"]),
        (wb.Pendulum(), ["the latest tries"]),
    ],
    ids=["corridor", "long corridor", "board", "self", "pendulum"],
)
def test_each_agent_is_drawn_in_its_own_state(qapp, testbed, words):
    experiment = wb.Experiment(testbed=testbed, agents=[UCB, EXPLORER], runs=1, steps=900)
    staged_run = StagedRun(experiment, experiment.cells, 0)
    for step, progress, size in ((0, 1, (900, 500)), (9, 0.5, (200, 200)), (3, 0.8, (600, 500))):
        assert not re.search(r"\bnan\b", svg(staged_run.state_at(step), progress, size))
    state = staged_run.state_at(900)
    for row, tracer in zip(state.rows, staged_run.tracers, strict=True):
        record = tracer.record(900)
        np.testing.assert_array_equal(state.in_world(row.world).truth, record.truth)
        assert row.after.estimates.tolist() == record.learned.q.tolist()
        assert row.after.pulls.tolist() == record.learned.n.tolist()
    picture = svg(state)
    assert [word for word in words if word not in picture] == []


def test_the_returns_are_plotted_and_the_film_reaches_the_last_step(qapp, tmp_path):
    results = wb.simulate(wb.Experiment(testbed=wb.Corridor(), agents=[UCB], runs=1, steps=8))
    trace = results.trace()
    (figure,) = figures_for(results, "returns", LIGHT)
    ends = trace["carry"] == 0
    assert figure.marks[0].x.tolist() == trace["step"][ends].tolist()
    assert figure.marks[0].y.tolist() == trace["reward"][ends].tolist()
    results.save_plot("stage", tmp_path / "film.gif", width=300, height=200)
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames > 8 * 6


def test_the_watched_agent_is_played_by_mouse_and_by_keys_at_any_step(window):
    window.workspaces.go_to("gallery")
    click(window.workspaces.page("gallery").shelves["states"].cards[1])
    until(lambda: window.transport.position)
    window.transport.seek(7)
    settle(window)
    assert window.stage.view.isVisible()
    assert window.stage.view.state.step == 7
    window.commands["game"].trigger()
    panel = window.stage.match
    until(lambda: panel.match)
    view = panel.view
    assert view.isVisible()
    assert panel.timeline.value() == 7
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.middle_of(2).toPoint())
    assert (panel.match.board[2], panel.match.board.count("O")) == ("X", 1)
    board = panel.match.board
    QTest.keyClicks(view, "3")
    assert panel.match.board == board  # that square is taken

    young = panel.match.opponent
    panel.timeline.setValue(60_000)
    until(lambda: panel.match.opponent is not young)
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Left, Qt.Key.Key_Return):
        QTest.keyClick(view, key)
    assert panel.match.board == "X...O...."  # the only answer to a corner that does not lose
    while not panel.match.is_over:
        QTest.keyClicks(view, str(boards.free_squares(panel.match.board)[-1] + 1))
    assert panel.news.text().startswith("You have won 0, ")
    choose(panel.side, "It moves first")
    assert panel.match.board.count("X") == 1
