import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import workbench
from tests.gui.driving import choose, click, enter, run_to_end, settle, until
from workbench.features.plots.finished import figures_for
from workbench.figures.marks import HeatTile
from workbench.figures.theme import LIGHT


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
    assert all(isinstance(tile, HeatTile) for tile in tiles.values())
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


TWO_SWEEPS = """runs = 200
testbed = { kind = "gaussian", means = { sweep = [[0, -0.1], [0, -0.3], [0, -1]] } }
agents = [{ kind = "explore-then-commit", pulls = { sweep = [25, 100] } }, { kind = "ucb1" }]
"""


@pytest.fixture
def two_sweeps(tmp_path):
    (tmp_path / "study.toml").write_text(TWO_SWEEPS)
    return tmp_path / "study.toml"


def test_an_axis_shows_one_quantity_and_python_can_choose_it(two_sweeps):
    results = workbench.simulate(workbench.load(two_sweeps))
    rewards = results.summary["reward"].reshape(3, 3)  # [means, agent and its setting]
    (usual,) = figures_for(results, "study", LIGHT)
    assert usual.x.label == "means"
    assert list(usual.x.names.values()) == ["[0, -0.1]", "[0, -0.3]", "[0, -1]"]
    assert np.array([mark.y for mark in usual.marks]) == pytest.approx(rewards.T)

    (chosen,) = figures_for(results, "study", LIGHT, across="pulls")
    swept, level = chosen.marks[::2], chosen.marks[1::2]
    assert [list(mark.x) for mark in swept] == [[25, 100]] * 3
    assert np.array([mark.y for mark in swept]) == pytest.approx(rewards[:, :2])
    assert [mark.y[0] for mark in level] == pytest.approx(rewards[:, 2])
    assert level[2].name == "UCB1, means = [0, -1]"
    with pytest.raises(workbench.InputError, match="choose from means, pulls"):
        figures_for(results, "study", LIGHT, across="c")


def test_the_window_offers_each_quantity_for_the_axis(new_window, two_sweeps):
    window = new_window(two_sweeps)
    run_to_end(window)
    view, across = window.docks.views["study"], window.docks.study_bar.across
    assert (across.currentText(), view.figure.x.label) == ("Over means", "means")
    choose(across, "Over pulls")
    settle(window)
    assert list(view.figure.marks[0].x) == [25, 100]
