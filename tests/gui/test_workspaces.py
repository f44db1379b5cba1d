import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel

from tests.gui.driving import choose, click, enter, present, pump, run_to_end, settle, until
from workbench.base import folders
from workbench.experiment.storage import presets
from workbench.features.gallery.topics import TOPICS
from workbench.features.gallery.widgets.page import experiment_files
from workbench.gui.panels import testbed
from workbench.gui.running.transport import USUAL_PACE
from workbench.gui.shell.dock import Title
from workbench.gui.shell.layouts import side_by_side
from workbench.widgets.table_view import TableView

WATCH = {"stage", "reward", "optimal", "estimates", "intervals"}
STORED_BY_1_0_0 = {
    "theme": "dark",
    "geometry": "AdnQywADAAAAAAAAAAAAAAAABVUAAAL/",
    "layout": {
        "plots": ["vertical", [["dock", "beliefs", {}]], {"sizes": [600]}],
        "panels": "AAAA/wAAAAD9AAAAAgAAAAAAAAEo",
    },
}


def clipped(window):
    """The words on show that lack room."""
    found = []
    for one in window.centralWidget().findChildren(QLabel):
        if one.isVisible() and one.text() and not isinstance(one, Title):
            if one.wordWrap():
                fits = one.heightForWidth(one.width()) <= one.height()
            else:
                fits = one.sizeHint().width() <= one.width()
            if not fits:
                found.append(one.text())
    for one in (*window.findChildren(Title), *window.toolbar.findChildren(QAbstractButton)):
        if one.isVisible() and one.sizeHint().width() > one.width():
            found.append(one.text())
    for box in window.findChildren(QComboBox):
        if (
            box.isVisible()
            and box.fontMetrics().horizontalAdvance(box.currentText()) > box.width() - 30
        ):
            found.append(box.currentText())
    for table in window.findChildren(TableView):
        if table.isVisible() and table.horizontalScrollBar().maximum():
            found.append(table.accessibleName())
    return found


def test_the_first_run_gathers_speed_until_the_user_sets_one(window):
    window.slow_start.begin()
    assert window.transport.request.speed < 1
    window.transport.seek(100)
    settle(window)
    assert window.transport.request.speed == pytest.approx(20, rel=0.1)
    window.toolbar.speed.setValue(5)
    window.transport.seek(900)
    settle(window)
    assert window.transport.pace == 5


def test_changing_the_speed_skips_no_step(window):
    window.transport.set_pace(0)
    window.transport.toggle()
    until(lambda: window.transport.position == 1)
    for pace in (1, 0) * 4:
        window.transport.set_pace(pace)
        until(lambda: window.transport.snapshot.request == window.transport.request)
    assert window.transport.position < 5


def test_a_card_of_the_gallery_opens_its_figure_and_runs_it(window):
    window.slow_start.begin()
    click(window.invitation.links["Textbook figures"])
    gallery = window.workspaces.page("gallery")
    assert gallery.isVisible()
    assert not window.commands["run"].isEnabled()
    offered = {card.text() for shelf in gallery.shelves.values() for card in shelf.cards}
    assert len(offered) > len(experiment_files())
    click(gallery.shelves["figures"].cards[1])
    assert window.document.title.startswith("Figure 2.3")
    assert window.leaderboard.isVisible()
    assert window.transport.is_running
    assert window.transport.pace == USUAL_PACE


@pytest.mark.parametrize("name", ["pricing", "linear-contest"])
def test_a_card_that_pictures_a_map_opens_with_the_map_in_view(window, name):
    window.workspaces.go_to("gallery")
    cards = window.workspaces.page("gallery").shelves["contexts"].cards
    click(cards[TOPICS["contexts"].names.index(name)])
    until(window.docks.views["map"].isVisible, 10)


def test_each_preset_has_one_topic_in_the_file_menu(window):
    assert sorted(name for topic in TOPICS.values() for name in topic.names) == sorted(presets())
    menu = window.commands.menus["Deciding"]
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    until(lambda: window.document.title == "When to stop")


def test_the_keys_pass_over_the_headings_among_the_kinds_of_testbed(window):
    kind = window.findChild(testbed.TestbedPanel).kind
    choose(kind, "Tie game")
    assert kind.itemText(kind.currentIndex() + 1) == "With a context"
    QTest.keyClick(kind, Qt.Key.Key_Down)
    assert window.document.testbed["kind"] == "segments"


def test_the_game_hides_the_truth_until_it_is_left(window):
    click(window.invitation.links["Play it yourself"])
    assert window.docks.seen() == ["stage"]
    assert not window.setup.isVisible()
    assert not window.toolbar.buttons["run"].isVisible()
    click(window.toolbar.tabs["watch"])
    assert set(window.docks.seen()) == WATCH
    assert window.setup.isVisible()


def test_a_sweep_opens_the_study_and_a_point_opens_the_stage(window):
    enter(window.agents.form.fields["c"].entry, "sweep 1 2")
    run_to_end(window)
    assert window.docks.views["study"].isVisible()
    assert window.docks.views["study"].figure.marks
    window.docks.views["study"].picked.emit(window.transport.snapshot.study[-1].cell)
    assert window.stage.isVisible()
    click(window.banner.remedy)
    assert window.docks.views["study"].isVisible()


def test_the_arrow_of_a_title_swaps_the_plot(window):
    window.commands["step"].trigger()
    title = next(
        one for one in window.findChildren(Title) if one.text() == "Q estimates" and one.isVisible()
    )
    arrow = QPoint(title.sizeHint().width() - 8, title.height() // 2)
    QTest.mouseClick(title, Qt.MouseButton.LeftButton, pos=arrow)
    menu = QApplication.activePopupWidget()
    next(one for one in menu.actions() if one.text() == "Beliefs").trigger()
    menu.close()
    assert set(window.docks.seen()) == WATCH - {"estimates"} | {"beliefs"}


def test_each_workspace_remembers_its_layout_until_it_is_reset(new_window):
    first = new_window()
    first.docks.close_pane("optimal")
    first.commands["compare"].trigger()
    first.docks.swap("spread", "pulls")
    first.commands["theme dark"].trigger()
    first.commands["present"].trigger()  # the presenter's one plot is no layout
    first.close()
    window = new_window()
    assert set(window.docks.seen()) == WATCH - {"optimal"}
    assert window.commands["theme dark"].isChecked()
    window.commands["compare"].trigger()
    assert "pulls" in window.docks.seen()
    window.commands["layout"].trigger()
    window.commands["watch"].trigger()
    assert set(window.docks.seen()) == WATCH


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(STORED_BY_1_0_0),
        "\0{torn",
        json.dumps({"theme": 3, "recent": [1], "geometry": "é", "layouts": {"watch": [1]}}),
        json.dumps({"layouts": {"watch": side_by_side("reward", "reward")}}),
        json.dumps({"layouts": {"watch": side_by_side("reward", "no such pane")}}),
        json.dumps({"layouts": {"watch": ["vertical", [], {}]}}),
    ],
    ids=["1.0.0", "torn", "wrong types", "twice", "unknown", "empty"],
)
def test_old_or_damaged_settings_give_the_usual_window(new_window, content):
    (folders.user_data() / "settings.json").write_text(content)
    assert set(new_window().docks.seen()) == WATCH


def test_the_presenter_has_one_plot_one_slider_and_one_sentence(window):
    window.resize(1440, 900)
    run_to_end(window)
    present(window)
    bar = window.presenter
    assert window.docks.seen() == ["stage"]
    assert [one for one in window.findChildren(type(bar.slider)) if one.isVisible()] == [bar.slider]
    assert bar.sentence.text().startswith("At step 1,000, UCB, c = 2 pulled arm")
    assert (window.width(), clipped(window)) == (1440, [])
    window.commands["regret"].trigger()
    bar.slider.setValue(0)
    settle(window)
    assert window.docks.seen() == ["regret"]
    assert window.document.value.agents[2].c < 2
    assert bar.sentence.text().startswith("Steps 1 to 1,000.")
    choose(bar.subject, "Step")
    bar.slider.setValue(40)
    assert window.transport.position == 40
    QTest.keyClick(window, Qt.Key.Key_Escape)
    assert set(window.docks.seen()) == WATCH


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_nothing_is_clipped(window, size):
    window.resize(*size)
    pump()
    assert clipped(window) == []
    run_to_end(window)
    for name in ("watch", "compare", "gallery"):
        window.commands[name].trigger()
        settle(window)
        pump()
        assert (window.size().toTuple(), clipped(window)) == (size, [])
