"""The first screen: one invitation, then four large plots, and a sweep's curves together."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import workbench as wb
from tests.gui.clipping import clipped
from tests.gui.driving import click, enter, pump, run_to_end, settle, until
from workbench.base import folders
from workbench.features.plots.finished import figures_for
from workbench.figures.canvas import Size
from workbench.figures.drawing.panels import SmallMultiples
from workbench.figures.figure import Figure
from workbench.figures.marks import Guides, Line
from workbench.figures.painting.canvas import QT_RULER, QtCanvas
from workbench.figures.scale import Axis
from workbench.figures.theme import LIGHT
from workbench.gui.shell.layouts import across, down, side_by_side, tabs

LIVE_PLOTS = ["reward", "optimal", "estimates", "intervals"]
STEP_SIZES = [0.01, 0.03, 0.1, 0.3, 0.9]
# How colours look to those who lack red, green or blue cones, after Machado and others (2009).
COLOUR_BLIND = np.array(
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ]
)


def data_area(view):
    chart = view.chart
    return (chart.x.end - chart.x.start) * (chart.y.start - chart.y.end)


def curves(figure):
    return [mark for mark in figure.marks if isinstance(mark, Line) and mark.shape is not None]


def test_an_invitation_gives_way_to_four_large_plots(window, monkeypatch):
    views = window.docks.views
    assert not any(view.isVisible() for view in views.values())
    assert "Each of 10 arms" in window.invitation.task.text()
    (means,) = [mark for mark in window.invitation.picture.figure.marks if mark.name]
    assert list(means.y) == list(window.transport.snapshot.means)
    window.document.update({("runs",): 16, ("steps",): 100}, "shorten")
    window.toolbar.speed.setValue(100)
    click(window.invitation.run)
    settle(window)
    assert not window.invitation.isVisible()
    assert [row.name for row in window.stage.view.state.rows] == [
        "UCB, c = 2",
        "greedy",
        "ε-greedy, ε = 0.1",
    ]

    window.resize(1024, 768)
    pump()
    assert window.width() == 1024
    window.resize(1366, 768)

    more = [{"kind": "epsilon-greedy", "epsilon": 0.01}, {"kind": "ucb", "c": 1}]
    more.append({"kind": "greedy", "initial": 5})
    window.document.set(("agents",), window.document.agents + more, "add")
    settle(window)
    assert all(views[name].isVisible() for name in LIVE_PLOTS)
    areas = [data_area(views[name]) for name in LIVE_PLOTS]
    assert min(areas) >= 2 * 160 * 140
    for name in ("reward", "optimal"):
        written = []
        with monkeypatch.context() as patch:
            patch.setattr(QtCanvas, "text", lambda _, x, y, text, *a, **k: written.append(text))  # noqa: B023
            views[name].grab()
        assert all(agent in " ".join(written) for agent in window.document.agent_names())

    window.commands["why"].trigger()
    pump()
    table = window.why.arms
    assert (table.rowCount(), table.verticalScrollBar().maximum()) == (10, 0)
    assert clipped(window.why) == []

    QTest.keyClick(window.focusWidget(), Qt.Key.Key_F8)
    pump()
    assert window.docks.seen() == LIVE_PLOTS
    covered = sum(views[name].width() * views[name].height() for name in LIVE_PLOTS)
    assert covered > 0.8 * window.width() * window.height()
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    assert window.stage.isVisible()
    assert window.setup.isVisible()

    window.commands["compare"].trigger()
    settle(window)
    board = window.leaderboard
    assert board.table.isColumnHidden(board.table.as_table().headings.index("Bias"))
    click(board.turn)
    assert not board.table.isColumnHidden(board.table.as_table().headings.index("Bias"))


def test_the_invitation_explains_only_what_its_picture_shows(window):
    assert "widest" in window.invitation.key.text()
    window.document.update_in_place({("testbed", "arms"): 100}, "add arms")
    until(lambda: window.invitation.key.text().startswith("Each ◆"))


def test_five_step_sizes_are_watched_together_after_one_click(window):
    experiment = wb.Experiment(
        testbed=wb.Gaussian(means=[1, 0], drift=wb.Switch(at=[50])),
        agents=[wb.EpsilonGreedy(step_size=wb.Sweep(STEP_SIZES)), wb.Greedy()],
        runs=8,
        steps=100,
    )
    window.filing.start_from(experiment)
    run_to_end(window)
    in_study = {one.name: one.colour for one in curves(window.docks.views["regret"].figure)}
    click(window.docks.study_bar.together)
    settle(window)
    view = window.docks.views["one-arm"]
    assert view.isVisible()
    lines = curves(view.figure)
    assert {line.name: line.colour for line in lines} == in_study
    assert len({line.shape for line in lines}) == 6
    results = wb.simulate(experiment)
    traced = np.reshape(results.trace(1)["estimate_1"], (6, 100))
    for line in lines:
        assert line.y == pytest.approx(traced[line.shape])
    marks = {mark.name: mark for mark in view.figure.marks}
    assert list(marks["truth"].y[[0, -1]]) == [1, 0]
    assert isinstance(marks["switch"], Guides)
    assert len(curves(figures_for(results, "one-arm", LIGHT)[0])) == 6

    light = np.array([list(bytes.fromhex(line.colour[1:])) for line in lines]) / 255
    for matrix in COLOUR_BLIND:
        seen = np.clip(light**2.2 @ matrix.T, 0, 1) ** (1 / 2.2)
        apart = np.linalg.norm(seen[:, None] - seen, axis=2)
        assert apart[np.triu_indices(6, 1)].min() > 0.1  # and where near, the markers differ

    window.agents.select(1)
    settle(window)
    assert window.transport.snapshot.watch.cell.label == "greedy"
    window.agents.select(0)
    enter(window.agents.form.fields["step_size"].entry, "0.1, 0.5")
    settle(window)
    assert len(curves(view.figure)) == 3
    window.commands["compare"].trigger()
    assert window.docks.views["study"].isVisible()


@pytest.mark.parametrize("size", [(240, 190), (860, 330)])
def test_panels_that_would_overlap_are_left_for_a_larger_pane(qapp, size):
    panel = Figure("sd = 1", Axis("Regret"), Axis("Agent"))
    layout = SmallMultiples(Figure(panels=[panel] * 12), Size(*size), QT_RULER)
    assert len(layout.charts) == (4 if size[0] < 300 else 12)
    assert all(chart.y.start - chart.y.end >= 25 for _, chart in layout.charts)


@pytest.mark.parametrize(("stage_share", "is_kept"), [(68, False), (50, True)])
def test_a_layout_of_2_1_0_is_kept_if_its_user_changed_it(new_window, stage_share, is_kept):
    top = across((tabs("stage"), 72), (tabs("why"), 28))
    stored = down((top, stage_share), (side_by_side(*LIVE_PLOTS), 100 - stage_share))
    (folders.user_data() / "settings.json").write_text(json.dumps({"layouts": {"watch": stored}}))
    assert ("why" in new_window().docks.seen()) == is_kept
