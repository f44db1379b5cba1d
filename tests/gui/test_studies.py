import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui.driving import choose, click, enter, run_to_end, settle, until
from workbench.plots.marks import Tile


def texts(table):
    columns = range(table.columnCount())
    return [[table.item(row, at).text() for at in columns] for row in range(table.rowCount())]


def test_figure_2_6_has_inverted_us_and_a_click_opens_a_setting(new_window):
    window = new_window("figure-2-6")
    run_to_end(window)
    view = window.docks.views["study"]
    lines = {mark.name.split(" (")[0]: mark for mark in view.figure.marks}
    assert all(0 < line.y.argmax() < len(line.y) - 1 for line in lines.values())
    assert max(lines, key=lambda name: lines[name].y.max()) == "UCB"
    assert view.chart.x.log

    ucb = lines["UCB"]
    place = QPoint(int(view.chart.x(ucb.x[-1])), int(view.chart.y(ucb.y[-1])))
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    settle(window)
    assert window.banner.text.text() == "Watching UCB, c = 4 from the study."
    assert window.transport.snapshot.outcomes[2].score("reward").mean() == pytest.approx(ucb.y[-1])
    click(window.banner.remedy)
    settle(window)
    assert len(window.display.report().outcomes) == 26


def test_pausing_or_editing_a_study_keeps_its_finished_cells(new_window):
    window = new_window("figure-2-6")
    enter(window.setup.fields["steps"].entry, "5000")
    window.transport.toggle()
    until(lambda: window.transport.snapshot.study)
    window.transport.toggle()
    settle(window)
    kept = window.transport.snapshot.study
    assert 0 < len(kept) < 26
    window.agents.select(3)
    window.commands["remove"].trigger()
    settle(window)
    assert window.transport.snapshot.study[0].scores is kept[0].scores
    assert f"Only {len(kept)} of the study's 21" in window.display.report().notes[0]


def test_two_parameters_make_a_heat_map(window):
    window.commands["new"].trigger()
    enter(window.setup.fields["runs"].entry, "100")
    enter(window.agents.form.fields["epsilon"].entry, "sweep 0.01 0.1 1")
    enter(window.testbed.form.fields["sd"].entry, "sweep 0.5 2")
    run_to_end(window)
    assert window.docks.study_bar.score.findText("Stopped") == -1  # no agent has a rule
    choose(window.docks.study_bar.score, "Optimal")
    tiles = {(tile.x, tile.y): tile for tile in window.docks.views["study"].figure.marks}
    assert len(tiles) == 6
    assert all(isinstance(tile, Tile) for tile in tiles.values())
    assert float(tiles[2, 0].text.rstrip("%")) == pytest.approx(10, abs=0.5)  # ε = 1 is random


def test_a_crowded_study_is_drawn_whole_and_again_after_a_change_of_workspace(window):
    window.commands["new"].trigger()
    enter(window.setup.fields["runs"].entry, "8")
    enter(window.setup.fields["steps"].entry, "20")
    nine = "sweep 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9"
    enter(window.agents.form.fields["epsilon"].entry, nine)
    enter(window.testbed.form.fields["sd"].entry, nine)
    run_to_end(window)
    view = window.docks.views["study"]
    assert len(view.figure.marks) == 81
    for workspace in ("gallery", "compare"):
        window.workspaces.go_to(workspace)
        settle(window)
    assert len(view.figure.marks) == 81
    picture = view.grab().toImage()
    for tile in view.figure.marks[::10]:
        place = QPoint(int(view.chart.x(tile.x - 0.4)), int(view.chart.y(tile.y)))
        assert picture.pixelColor(place).name() == tile.colour


def test_statistics_sort_and_admit_a_close_call(window):
    window.commands["duplicate"].trigger()
    enter(window.agents.form.fields["c"].entry, "2.0001")
    run_to_end(window)
    window.commands["differences"].trigger()
    settle(window)
    assert [row[3] for row in texts(window.differences.table)] == ["worse"] * 5 + [
        "too close to call"
    ]
    window.commands["leaderboard"].trigger()
    settle(window)
    board = window.leaderboard
    assert "too close to call. About" in board.verdict.text()
    board.table.horizontalHeader().sectionClicked.emit(1)
    assert (texts(board.table)[0][0], texts(board.table)[0][-1]) == ("greedy", "never")
    board.level.setValue(20)
    settle(window)
    assert texts(board.table)[0][-1].isdecimal()


def test_theory_is_drawn_and_labelled(new_window):
    window = new_window("bernoulli-contest")
    window.commands["theory"].trigger()
    window.commands["regret"].trigger()
    window.transport.seek(200)
    settle(window)
    lines = {mark.name: mark for mark in window.docks.views["regret"].figure.keys()}  # noqa: SIM118
    bound = np.interp(200, lines["upper bound for UCB1"].x, lines["upper bound for UCB1"].y)
    assert lines["UCB1"].y[-1] < bound
    assert "Lai–Robbins asymptote" in lines
