"""Lessons on a projector, led by a clicker."""

import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.gui.driving import click, count_colour, enter, present, pump, until
from tests.gui.listening import listen_to
from tests.teaching.writing import written
from workbench.base import folders
from workbench.features.lessons.experiment_template import ExperimentTemplate
from workbench.features.lessons.lessons import lectures
from workbench.features.lessons.prose import passages
from workbench.features.lessons.widgets.parts import ChoiceCard, PassageLabel
from workbench.widgets.look import look

Key = Qt.Key
PROJECTOR = QSize(1024, 768)
QUESTION = "### Predict\nWhich?\n- [ ] One\n- [x] Two\n- [ ] Three\n### Reveal\nSo it is."


def press(window, *keys):
    for key in keys:
        QTest.keyClick(window.focusWidget() or window, key)
        pump()
        show = window.workspaces.page("learn").presentation
        if show and show.slide:
            until(lambda show=show: show.slide.visuals or show.slide.has_failed)


def on_screen(slide):
    return [words for words in slide.text.findChildren(PassageLabel) if words.isVisible()]


def words_on(slide):
    return " ".join(words.accessibleName() for words in on_screen(slide))


def stored():
    return {path: path.read_bytes() for path in folders.user_data().glob("answers/*")}


def test_page_down_alone_shows_every_word_of_the_lectures(window, monkeypatch):
    whole = ExperimentTemplate.experiment
    monkeypatch.setattr(  # what is shown does not depend on the number of runs
        ExperimentTemplate, "experiment", lambda *given: whole(*given).replace(runs=100)
    )
    learn = window.workspaces.page("learn")
    window.workspaces.go_to("learn")
    present(window, PROJECTOR)
    for lecture in lectures():
        window.open_lesson(lecture.name)
        until(lambda lecture=lecture: learn.presentation and learn.presentation.lesson is lecture)
        show, seen, place = learn.presentation, {}, None
        while True:
            press(window, Key.Key_PageDown)
            slide = show.slide
            if place == (place := (show.at, slide.step, slide.is_playing)):
                break
            assert not slide.has_failed, slide.note.text()
            listen_to(slide)
            for words in on_screen(slide):
                box = QRect(words.mapTo(slide.text, QPoint()), words.size())
                assert slide.text.rect().contains(box), slide.scene.title
                assert words.height() >= words.heightForWidth(words.width())
                assert "font-size: 24px" in words.text() or not slide.scene.show
                seen.setdefault(slide.scene, set()).update(words.passage.pieces)
        assert list(seen) == list(lecture.scenes)
        for scene, pieces in seen.items():
            for passage in (*scene.passages_before(), *passages(scene.reveal)):
                assert set(passage.pieces) - {"<ol>"} <= pieces
    assert window.size() == PROJECTOR
    assert not any(part.isVisible() for part in (window.menuBar(), window.toolbar, learn.header))
    assert stored() == {}


def test_a_clicker_a_show_of_hands_and_a_students_answers(window, tmp_path):
    path = written(tmp_path, 'show = "regret"', f"{QUESTION}\n\n## The end\n\nWords.")
    learn = window.workspaces.page("learn")
    window.open_lesson(path)
    until(lambda: learn.view)
    enter(learn.header.student, "Student 1")
    until(lambda: learn.view.visuals)
    click(learn.view.text_column.cards[0])
    before = stored()
    assert before
    present(window, PROJECTOR)
    show = learn.presentation
    assert show.slide is None
    press(window, Key.Key_PageDown, "3", "0", Key.Key_Return, "9", "0")
    hands = show.slide.text.hands
    assert not any(card.isChecked() for card in hands.cards)

    press(window, Key.Key_B)  # though a count is being typed
    assert count_colour(window, "#000000") == 1024 * 768
    press(window, Key.Key_PageDown)
    assert (window.presenting.blank.isVisible(), show.slide.has_run) == (False, False)
    assert hands.fields[1].hasFocus()

    press(window, Key.Key_PageDown, Key.Key_PageDown)  # runs, and skips to the end
    assert [(card.is_right, card.share) for card in hands.cards] == [
        (False, 0.25), (True, 0.75), (False, 0)
    ]  # fmt: skip
    press(window, Key.Key_Right)
    assert words_on(show.slide) == "So it is."
    press(window, Key.Key_PageDown, Key.Key_PageDown)
    assert (show.at, show.slide.text.width()) == (1, pytest.approx(1024, abs=60))
    press(window, Key.Key_PageUp)
    assert words_on(show.slide) == "So it is."
    press(window, Key.Key_PageUp, Key.Key_PageUp)
    hands = show.slide.text.hands
    assert [field.text() for field in hands.fields] == ["30", "90", ""]
    assert [card.is_right for card in hands.cards] == [None] * 3
    assert not show.slide.visuals.plots[0].plot.figure.marks

    press(window, Key.Key_End, Key.Key_Escape)
    until(lambda: learn.view and learn.view.visuals)
    assert (learn.at, look().presenting, window.menuBar().isVisible()) == (1, False, True)
    assert learn.view.scroller.width() == learn.width()
    assert stored() == before


def test_long_text_is_paged_and_a_fault_stalls_nothing(window, tmp_path):
    rows = "\n".join(f"| row {number} | x |" for number in range(40))
    text = f"| A | B |\n|---|---|\n{rows}\n\n## Broken\n\n{{{{at([1], 2)}}}}\n\n## Last\n\nWords."
    window.workspaces.go_to("learn")
    present(window, PROJECTOR)
    window.open_lesson(written(tmp_path, "", text))
    learn = window.workspaces.page("learn")
    until(lambda: learn.presentation)
    show, reached = learn.presentation, 0
    press(window, Key.Key_PageDown)
    while show.at == 0:
        (table,) = on_screen(show.slide)
        assert -table.y() <= reached
        reached, height = show.slide.text.height() - table.y(), table.height()
        press(window, Key.Key_PageDown)
    assert reached >= height > 1.5 * 768
    assert "line 62" in show.slide.note.text()
    press(window, Key.Key_PageDown)
    assert words_on(show.slide) == "Words."


@pytest.mark.parametrize("is_presented", [False, True])
def test_the_text_is_there_while_the_scene_simulates(window, tmp_path, is_presented):
    size = "experiment = { runs = 20000, steps = 100000 }"
    window.workspaces.go_to("learn")
    if is_presented:
        present(window, PROJECTOR)
    window.open_lesson(
        written(tmp_path, f'show = "regret"\n{size}', f"Of {{{{runs}}}}.\n{QUESTION}")
    )
    learn = window.workspaces.page("learn")
    until(lambda: learn.answers)
    learn.proceed()
    until(lambda: any("20,000" in one.text() for one in learn.findChildren(QLabel)))
    assert (learn.view or learn.presentation.slide).visuals is None
    learn.leave()


def test_page_down_runs_the_presenters_view_and_the_hidden_menus_keep_their_keys(window):
    present(window)
    assert not window.menuBar().isVisible()
    QTest.keyClick(window, Key.Key_PageDown)
    assert window.transport.is_running
    QTest.keyClick(window, Key.Key_F9)
    assert (look().presenting, window.isFullScreen()) == (False, False)


def test_a_choice_is_repainted_when_it_gets_its_tick(window, tmp_path, monkeypatch):
    window.open_lesson(written(tmp_path, "", QUESTION))
    learn = window.workspaces.page("learn")
    until(lambda: learn.view and learn.view.visuals)
    card = learn.view.text_column.cards[1]
    card.setEnabled(False)  # as during the run
    pump()
    painted = []
    monkeypatch.setattr(ChoiceCard, "_paint_badge", lambda one, *_: painted.append(one.is_right))
    card.settle(True)
    until(lambda: painted == [True], 5)


def test_a_game_that_the_clicker_passes_over_says_so(window):
    learn = window.workspaces.page("learn")
    window.open_lesson("tie-game")
    until(lambda: learn.view)
    present(window, PROJECTOR)
    press(window, Key.Key_PageDown)
    slide = learn.presentation.slide
    until(lambda: slide.visuals.live.game)
    assert not slide.skipped.isVisible()
    press(window, Key.Key_PageDown)
    assert "no pattern" in words_on(slide)
    assert slide.skipped.isVisible()
    press(window, Key.Key_PageUp, Key.Key_1, Key.Key_PageDown)
    assert slide.visuals.live.revealed
    assert not slide.skipped.isVisible()


def change_look(window, size=None):
    """Resize the window, or else switch the theme, and return the slide that is made for that."""
    show = window.workspaces.page("learn").presentation
    old = show.slide
    if size:
        window.resize(size)
    else:
        window.commands[f"theme {'light' if look().mode == 'dark' else 'dark'}"].trigger()
    until(lambda: show.slide is not old and show.slide.visuals)
    return show.slide


def presented(window, lesson):
    learn = window.workspaces.page("learn")
    window.open_lesson(lesson)
    until(lambda: learn.view)
    present(window, PROJECTOR)
    press(window, Key.Key_PageDown)
    return learn.presentation


def test_a_presented_game_outlasts_a_new_size_and_theme(window):
    show = presented(window, "tie-game")
    until(lambda: show.slide.visuals.live.game)
    press(window, Key.Key_2)
    change_look(window, QSize(1366, 768))
    press(window, Key.Key_1)
    game = change_look(window).visuals.live
    assert (game.game.pulls, game.revealed, game.isVisible()) == ([1, 0], False, True)


def test_a_presented_scene_keeps_its_place_slider_and_stage(window, tmp_path):
    settings = (
        'show = "stage"\nstep = 900\nexperiment = { steps = 1000 }\n'
        "sliders = { size = { start = 1, range = [0, 10] } }"
    )
    opening = "\n\n".join(f"Paragraph {number}." for number in range(12))
    path = written(tmp_path, settings, f"{opening}\n{QUESTION} {{{{size}}}}\n\n{{{{slider size}}}}")
    show = presented(window, path)
    while "Which?" not in words_on(show.slide):
        press(window, Key.Key_PageDown)
    slide = change_look(window, QSize(1024, 1500))  # which has fewer pages
    assert ("Which?" in words_on(slide), slide.has_run) == (True, False)

    press(window, Key.Key_PageDown)
    until(lambda: slide.visuals.live.position > 5)
    reached = slide.visuals.live.position
    slide = change_look(window)
    player = slide.visuals.live
    assert (slide.is_playing, player.is_playing, player.position >= reached) == (True, True, True)

    press(window, Key.Key_PageDown, Key.Key_PageDown)
    QTest.keyClick(slide.text.sliders["size"].handle, Key.Key_End)
    until(lambda: words_on(slide) == "So it is. 10")
    player.seek(7)
    slide = change_look(window, PROJECTOR)
    until(lambda: words_on(slide) == "So it is. 10")
    assert (slide.visuals.live.position, slide.visuals.live.is_playing) == (7, False)
    assert [card.is_right for card in slide.text.hands.cards] == [False, True, False]
