import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import workbench
from tests.gui.clipping import clipped
from tests.gui.driving import click, dialog, enter, pick_from_menu, run_to_end, settle, until, wait
from workbench.agents.catalogue import search
from workbench.figures.marks import Points
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.dialogs.results import ResultsDialog

CONTROL = Qt.KeyboardModifier.ControlModifier


def column_of(table, heading):
    headings = [table.horizontalHeaderItem(at).text() for at in range(table.columnCount())]
    across = next(at for at, one in enumerate(headings) if one.startswith(heading))
    return [table.item(row, across).text() for row in range(table.rowCount())]


def number(text):
    return float(re.match(r"[−\d.]+", text)[0].replace("−", "-"))


def start_with(window, testbed, agent, **size):
    data = {"testbed": testbed, "agents": [agent], "runs": 8, **size}
    window.filing.start_from(workbench.Experiment.from_data(data))
    run_to_end(window)
    window.commands["why"].trigger()


def test_every_panel_names_its_step_and_they_agree_at_rest(window):
    window.docks.swap("optimal", "leaderboard")
    window.commands["why"].trigger()
    window.transport.toggle()
    until(lambda: window.transport.position > 30 and "Steps" in window.leaderboard.scope.text())
    assert re.match(r"Step \d+\. ", window.why.headline.text())
    assert re.match(r"Steps 1 to \d+", window.leaderboard.scope.text())
    window.transport.toggle()
    settle(window)
    step = window.transport.position
    assert window.why.headline.text().startswith(f"Step {step}. ")
    assert window.leaderboard.scope.text().split(".")[0] == f"Steps 1 to {step}"
    assert window.timeline.step.text() == f"step {step} / 1,000"
    assert window.docks.views["reward"].figure.keys()[0].x[-1] == step


def test_scores_that_an_edit_has_overtaken_say_so(window):
    transport, scope = window.transport, window.leaderboard.scope
    transport.seek(10)
    settle(window)
    behind = transport.snapshot.outcomes[2]
    window.workspaces.go_to("compare")
    run_to_end(window)
    finished = transport.snapshot
    # A real edit would catch up too soon to be paused.
    transport.snapshot = replace(finished, outcomes=(*finished.outcomes[:2], behind), done=0.01)
    transport.request = replace(transport.request, held=True)
    transport.updated.emit()
    window.status.refresh()
    assert scope.text() == "Steps 1 to 1,000, before the edit"
    assert window.status.text.text() == "Paused while catching up with the edit"
    transport.snapshot = finished
    transport.updated.emit()
    assert scope.text() == "Steps 1 to 1,000"


def test_the_differences_of_a_lone_agent_say_what_is_missing(window):
    start_with(window, {"kind": "gaussian"}, {"kind": "ucb"}, steps=10)
    window.commands["differences"].trigger()
    until(lambda: window.differences.scope.text().startswith("Add a second agent"), 10)


@pytest.mark.parametrize(
    ("preset", "size"), [("pricing", (1366, 768)), ("linear-contest", (1920, 1080))]
)
def test_why_this_arm_has_room_for_the_columns_of_a_regression(new_window, preset, size):
    window = new_window(preset)
    window.resize(*size)
    window.transport.seek(150)
    settle(window)
    wait(0.1)
    assert window.why.arms.isVisible()
    assert not window.why.arms.horizontalScrollBar().isVisible()


def test_a_table_of_arms_that_is_too_wide_still_shows_all_its_rows(new_window):
    window = new_window("linear-contest")
    window.resize(1920, 1080)
    window.transport.seek(150)
    settle(window)
    table = window.why.arms
    table.setMaximumWidth(200)
    until(table.horizontalScrollBar().isVisible, 10)
    wait(0.1)
    assert not table.verticalScrollBar().isVisible()


def test_a_click_on_the_timeline_or_on_a_curve_goes_to_that_step(window):
    slider = window.timeline.slider
    QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=slider.rect().center())
    settle(window)
    assert window.transport.position == pytest.approx(500, abs=6)
    view = window.docks.views["optimal"]
    place = QPoint(round(float(view.chart.x(250))), view.height() // 2)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    until(lambda: window.transport.position < 400)
    assert window.transport.position == pytest.approx(250, abs=8)


def test_the_leaderboard_tells_now_from_so_far_and_copies_whole(window):
    window.commands["compare"].trigger()
    run_to_end(window)
    table = window.leaderboard.table
    share = window.transport.snapshot.outcomes[2].curve("optimal")
    assert number(column_of(table, "Optimal so far")[0]) == pytest.approx(
        100 * share.mean(), abs=0.06
    )
    assert number(column_of(table, "Optimal now")[0]) == pytest.approx(100 * share[-1], abs=0.06)
    table.setFocus()
    QTest.keyClick(table, Qt.Key.Key_A, CONTROL)
    QTest.keyClick(table, Qt.Key.Key_C, CONTROL)
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    QGuiApplication.clipboard().clear()
    assert [line[0] for line in lines] == ["Agent", "UCB, c = 2", "ε-greedy, ε = 0.1", "greedy"]
    assert {len(line) for line in lines} == {table.columnCount()}


def test_the_leaderboard_turns_to_the_scores_that_do_not_fit(window):
    window.commands["compare"].trigger()
    window.document.set(("runs",), 50, "shorten")
    run_to_end(window)
    board = window.leaderboard
    window.docks.swap("regret", "leaderboard")  # a narrow place
    settle(window)
    table = board.table
    everything = set(range(table.columnCount()))
    seen = set()
    for _ in range(table.page_count):
        shown = {across for across in everything if not table.isColumnHidden(across)}
        assert {0, 1} < shown < everything
        assert sum(map(table.columnWidth, shown)) <= table.viewport().width()
        assert board.level.isVisible() == (max(everything) in shown)
        seen |= shown
        click(board.turn)
    assert seen == everything
    assert table.page == 0


def test_what_tells_agents_apart_is_never_elided(window):
    window.agents.select(1)
    enter(window.agents.form.fields["step_size"].entry, "0.1")
    enter(window.agents.form.fields["epsilon"].entry, "sweep 0.0078125 0.015625")
    enter(window.setup.fields["runs"].entry, "8")
    run_to_end(window)
    window.docks.swap("spread", "leaderboard")  # the narrowest place
    settle(window)
    table = window.leaderboard.table
    names = column_of(table, "Agent")
    assert any(name.endswith("ε = 0.0078125") for name in names)
    assert [line for line in clipped(window.leaderboard) if "'Agent'" in line] == []


def test_the_gradient_agent_is_explained_by_its_preferences(window):
    start_with(window, {"kind": "gaussian"}, {"kind": "gradient"}, steps=60)
    table = window.why.arms
    headings = [table.horizontalHeaderItem(at).text() for at in range(table.columnCount())]
    assert headings == ["Arm", "N", "H", "Probability", "Truth"]
    total = np.exp([number(text) for text in column_of(table, "H")]).sum()
    assert number(window.why.working.text().split("/ ")[-1]) == pytest.approx(total, rel=0.02)


def test_a_posterior_reads_as_two_numbers(window):
    start_with(
        window, {"kind": "bernoulli", "means": [0.8, 0.1]}, {"kind": "thompson"}, steps=12_800
    )
    assert re.search(r"Beta\(\d{5}, \d{4}\)", window.why.working.text())


def test_typing_the_steps_of_a_switch_works_and_the_arms_picture_follows(window):
    start_with(window, {"kind": "bernoulli", "means": [0.8, 0.1]}, {"kind": "greedy"}, steps=60)
    drift = window.testbed.form.fields["drift"]
    window.testbed.form.show_everything()
    pick_from_menu(drift.entry, "Abrupt switch")
    enter(drift.nested.fields["at"].entry, "30")
    assert window.document.value.testbed.drift == workbench.Switch(at=[30])
    for step, means in ((20, [0.8, 0.1]), (40, [0.1, 0.8])):
        window.transport.seek(step)
        settle(window)
        drawn = next(one for one in window.testbed.preview.figure.marks if isinstance(one, Points))
        assert list(drawn.y) == means
    enter(drift.nested.fields["every"].entry, "10")
    assert window.document.value.testbed.drift == workbench.Switch(every=10)


def test_greedy_is_promised_convergence_only_where_it_keeps_pulling(window):
    window.agents.select(0)
    assert (
        "only for arms that keep being pulled"
        in window.agents.form.fields["step_size"].entry.toolTip()
    )


def test_each_symbol_of_the_rule_explains_itself(window):
    symbols = {symbol for symbol, _ in window.agents.rule.explained_symbols()}
    assert symbols >= {"Q", "c", "t", "N"}


def test_export_has_its_shortcut_inside_a_field(window):
    run_to_end(window)
    entry = window.setup.fields["seed"].entry
    entry.setFocus()
    QTest.keyClick(entry, Qt.Key.Key_E, CONTROL)
    assert dialog(window, ResultsDialog).isVisible()


def test_copying_an_empty_plot_says_that_nothing_was_copied(window):
    window.commands["step"].trigger()
    settle(window)
    window.exporting.copy("study")
    assert window.status.currentMessage().startswith("Nothing was copied. ")


def test_a_picture_that_cannot_be_drawn_is_not_copied_by_a_quick_click(window):
    window.commands["step"].trigger()
    settle(window)
    window.exporting.picture("study")
    form = window.findChild(PictureDialog)
    form.copy()
    assert form.isVisible()
    assert not form.save_button.isEnabled()


def test_the_view_menu_ticks_what_is_drawn(window):
    window.display.set_options(band="spread", smoothing=11)
    assert window.commands["band spread"].isChecked()
    window.display.reset_options()
    assert window.commands["band interval"].isChecked()
    assert window.commands["smooth 1"].isChecked()


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("follow the leader", "follow-the-leader"),
        ("Boltzmann", "softmax"),
        ("epsilon greedy", "epsilon-greedy"),
        ("ε-first", "explore-then-commit"),
        ("posterior sampling", "thompson"),
        ("upper confidence bound", "ucb"),
        ("klucb", "kl-ucb"),
        ("REINFORCE", "gradient"),
    ],
)
def test_agents_are_found_by_their_usual_names(words, kind):
    assert search(words)[0].kind == kind
