import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import workbench
from tests.gui.driving import choose, click, enter, pick_from_menu, run_to_end, settle, until
from workbench.gui.running.transport import USUAL_PACE, speed_at


def same_numbers(window):
    expected = workbench.simulate(window.document.value)
    found = window.display.report()
    return all(
        np.array_equal(getattr(found, table)[name], getattr(expected, table)[name])
        for table in ("curves", "runs")
        for name in ("reward", "regret")
    )


def test_the_speed_runs_from_slow_motion_to_flat_out():
    assert [speed_at(pace, 1000) for pace in (0, USUAL_PACE, 100)] == pytest.approx(
        [0.4, 100, np.inf]
    )


def test_scrubbing_shows_the_traced_step_and_leaves_the_totals(window):
    run_to_end(window)
    trace = workbench.simulate(window.document.value).trace(7)
    window.commands["why"].trigger()
    enter(window.why.watched.run, "7")
    window.timeline.slider.setValue(12)
    click(window.toolbar.buttons["back"])
    settle(window)
    arm = trace["arm"][2000 + 10]
    assert window.why.headline.text() == f"Step 11. Arm {arm}: exploited"
    assert "√(ln 11 / 1)" in window.why.working.text()
    window.commands["compare"].trigger()
    settle(window)
    assert window.leaderboard.scope.text().startswith("Steps 1 to 1,000 (furthest)")
    assert window.display.subject().cursor == 11


def test_untried_arms_are_marked_on_a_finite_axis(window):
    window.transport.seek(4)
    settle(window)
    view = window.docks.views["intervals"]
    untried = next(mark for mark in view.figure.marks if getattr(mark, "word", "") == "untried")
    assert len(untried.x) == 7
    assert np.isfinite([view.chart.y.low, view.chart.y.high]).all()


def test_no_arm_counts_as_untried_where_one_regression_covers_all(window):
    window.filing.start_from(workbench.load("feature-contest", runs=8, agents=[workbench.LinUcb()]))
    window.docks.bring_forward("intervals")
    window.transport.seek(4)
    settle(window)
    marks = window.docks.views["intervals"].figure.marks
    assert [len(mark.x) for mark in marks if getattr(mark, "word", "") == "untried"] == [0]


def test_the_worst_run_is_the_one_with_the_most_regret(window):
    run_to_end(window)
    choose(window.why.watched.agent, "greedy")
    pick_from_menu(window.why.watched.run, "The worst")
    settle(window)
    snapshot = window.transport.snapshot
    assert snapshot.watch.record.regret == snapshot.outcomes[0].score("regret").max()


def test_pausing_editing_and_extending_change_no_number(window):
    enter(window.setup.fields["steps"].entry, "300")
    window.agents.add("moss")  # its rule uses the horizon, so it must start again
    window.transport.toggle()
    until(lambda: window.transport.position > 3)
    enter(window.agents.form.fields["width"].entry, "1")
    window.transport.toggle()
    run_to_end(window)
    enter(window.setup.fields["steps"].entry, "450")
    settle(window)
    assert window.transport.position == 300
    run_to_end(window)
    assert window.transport.snapshot.furthest == 450
    assert same_numbers(window)


def test_an_edit_simulates_that_agent_alone_and_a_pin_keeps_the_old_curve(window):
    run_to_end(window)
    before = window.transport.snapshot.outcomes
    window.commands["pin"].trigger()
    window.agents.form.fields["c"].slider.setValue(20)
    settle(window)
    after = window.transport.snapshot.outcomes
    assert [np.shares_memory(a.curves, b.curves) for a, b in zip(before, after, strict=True)] == [
        True,
        True,
        False,
    ]
    assert same_numbers(window)
    ghost = window.docks.views["optimal"].figure.marks[0]
    assert ghost.name == "pinned: UCB, c = 2"
    assert np.array_equal(ghost.y, before[2].curve("optimal"))


def test_zooming_one_step_axis_zooms_the_others_and_hovering_reads_values(window):
    run_to_end(window)
    views = window.docks.views
    place = QPointF(float(views["reward"].chart.x(500)), 150)
    no_keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QWheelEvent(
        place,
        views["reward"].mapToGlobal(place),
        QPoint(),
        QPoint(0, 600),
        *no_keys,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(views["reward"].viewport(), turn)
    assert 1 < views["reward"].chart.x.low < 500 < views["reward"].chart.x.high < 1000
    assert views["estimates"].chart.x.low == views["reward"].chart.x.low
    window.commands["compare"].trigger()  # regret was out of sight, and has not been drawn yet
    assert views["regret"].chart.x.low == views["reward"].chart.x.low
    share = window.transport.snapshot.outcomes[0].curve("optimal")[499]
    reading = [text for _, text in views["optimal"].figure.reading(500.2, 0)]
    assert reading[0] == "Step 500"
    assert reading[1].startswith(f"greedy: {share:.1%} ± ")
