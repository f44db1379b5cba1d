"""A person's own pulls, in the game and by hand: the keys reach them, and nothing loses them."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.driving import click, settle, until, wait
from workbench.gui.panels.stage import BY_HAND, PLAY, WATCH


def test_the_number_keys_pull_wherever_the_focus_was(window):
    pane = window.stage
    window.commands["game"].trigger()
    settle(window)
    pane.modes.setCurrentIndex(WATCH)
    click(window.setup.fields["seed"].entry)
    pane.modes.setCurrentIndex(PLAY)
    assert pane.game.view.hasFocus()
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_3)
    pane.game.length.setFocus()
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_0)
    assert pane.game.game.pulls == [2, 9]

    pane.modes.setCurrentIndex(BY_HAND)
    for typed in ("-1", "1"):
        click(pane.by_hand.reward)
        QTest.keyClicks(pane.by_hand.reward, typed)
        QTest.keyClick(pane.by_hand.reward, Qt.Key.Key_Return)
        settle(window)
    assert [line.reward for line in pane.by_hand.sheet.lines] == [-1, 1]
    assert pane.game.game.pulls == [2, 9]


def test_a_lessons_game_outlasts_a_change_of_theme(window):
    window.open_lesson("tie-game")
    learn = window.workspaces.page("learn")

    def panel():
        until(lambda: learn.view and learn.view.visuals and learn.view.visuals.live.game)
        until(learn.view.visuals.live.isVisible, 5)
        return learn.view.visuals.live

    panel().pull(1)
    window.commands["theme dark"].trigger()
    panel().pull(0)
    click(panel().reveal)
    assert learn.view.answer.game.startswith("You earned")
    for theme in ("light", "dark"):  # the second comes before the first is built
        window.commands[f"theme {theme}"].trigger()
    assert (panel().game.pulls, panel().revealed) == ([1, 0], True)


def test_a_lessons_stage_shows_no_formula_until_a_step_has_numbers_for_it(window):
    window.open_lesson("automata")
    learn = window.workspaces.page("learn")
    until(lambda: learn.view and learn.view.visuals and learn.view.visuals.live.view.state)
    player = learn.view.visuals.live
    assert [row.lines for row in player.view.state.rows] == [("", "", "")]
    player.step()
    until(lambda: player.view.state.step == 1)
    assert all(player.view.state.rows[0].lines)


def test_the_plots_get_their_room_back_after_a_game(window):
    window.commands["step"].trigger()
    settle(window)
    before = window.stage.size()
    window.commands["game"].trigger()
    settle(window)
    game = window.stage.game
    for arm in (*range(10), 3, 3, 6, 3, 6, 3):
        game.pull(arm)
    click(game.reveal)
    settle(window)
    game.fits.setFixedHeight(200)  # whether this table is shown depends on the deal
    game.fits.show()
    wait(0.1)
    window.stage.show_watch()
    wait(0.1)
    assert window.stage.size() == before
