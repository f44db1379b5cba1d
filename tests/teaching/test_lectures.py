"""The lectures' own scenes, their diagrams, and how text is broken into pages."""

import re

import numpy as np
import pytest

from tests.teaching.writing import shown, written
from workbench.base.declare import InputError
from workbench.features.lessons.checking import faults_of
from workbench.features.lessons.lessons import find_lesson, lectures
from workbench.features.lessons.paging import AIRY, DENSE, blocks_of, break_costs, paged
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent, stage_picture
from workbench.features.stage.diagrams.algorithm import activities
from workbench.features.stage.diagrams.flywheel import turned
from workbench.features.stage.staged_run import StagedRun
from workbench.figures.page import Page
from workbench.figures.painting.picture import encoded
from workbench.figures.painting.typeset import typeset
from workbench.figures.theme import LIGHT


def staged(lecture, title):
    run = SceneRun(next(one for one in find_lesson(lecture).scenes if one.title == title))
    stage = SceneContent.of(run, LIGHT).stage
    return run, stage, StagedRun(stage.experiment, stage.cells, stage.run)


def test_the_claims_of_the_lectures_own_scenes_hold(qapp):
    for scene in (one for lecture in lectures() for one in lecture.scenes if not one.origin):
        assert faults_of(scene, [None]) == []


def test_the_lit_line_is_the_one_that_the_agent_carries_out():
    _, _, run = staged("reinforcement", "The whole algorithm")
    assert activities(run.state_at(0), 1) == {"start"}
    states = [run.state_at(step) for step in range(1, 21)]
    assert {state.rows[0].coin for state in states} == {True, False}
    for state in states:
        branch = "explore" if state.rows[0].coin else "exploit"
        lit = [activities(state, progress) for progress in (0.1, 0.5, 0.9)]
        assert lit == [{"choose", branch}, {"reward"}, {"learn"}]


def test_a_flywheel_has_turned_by_the_sum_of_its_speeds():
    scene, _, run = staged("exploration", "A light wheel and a heavy one")
    speeds = scene.result("trace", ["estimate_1", "heavy: α = 0.06"])[:20]
    angles = [turned(run.state_at(step).rows[1], 0.06, 1) for step in range(1, 21)]
    assert angles == pytest.approx(np.cumsum(speeds))


@pytest.mark.parametrize(
    ("lecture", "title", "words"),
    [
        ("reinforcement", "Agent and environment", "Environment"),
        ("reinforcement", "The whole algorithm", "Otherwise:"),
        ("exploration", "A light wheel and a heavy one", "speed Q"),
    ],
)
def test_a_diagram_is_the_scenes_picture_on_paper_too(qapp, lecture, title, words):
    figure = stage_picture(staged(lecture, title)[1])
    assert words in encoded([figure], "svg", Page(900, 500)).decode()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('diagram = "loop"', 'line 14: diagram: needs show = "stage"'),
        ('diagram = "wheel"\nshow = "stage"', "line 14: diagram: .*flywheel"),
        ('diagram = "flywheel"\nshow = "stage"', "line 14: a flywheel needs one arm"),
        ('algorithm = { text = "x", during = "lern" }\nshow = "stage"', "line 14: .*learn"),
    ],
)
def test_a_faulty_diagram_is_named_with_its_line(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        shown(written(tmp_path, settings))


def test_a_page_breaks_between_thoughts_and_a_list_keeps_its_numbers(tmp_path):
    text = "First.\n\nIt is\n\n$$x$$\n\nwhich ends.\n\n3. Three\n   - within\n4. Four"
    blocks = blocks_of(find_lesson(written(tmp_path, "", text)).scenes[0].opening)
    assert [block.pieces[0] for block in blocks[4:]] == ['<ol start="3">', '<ol start="4">']
    pages = paged([10] * 4, break_costs(blocks[:4]), room=30, gap=0, full=DENSE)
    assert [page.blocks for page in pages] == [(0,), (1, 2, 3)]


def test_a_slider_stays_on_the_page_of_the_numbers_that_it_changes():
    blocks = blocks_of(find_lesson("hoeffding").scenes[0].reveal)
    assert len(paged([20] * 5, break_costs(blocks), room=100, gap=0, full=AIRY)) == 1


def test_a_long_limit_is_not_cut_off_at_the_left(qapp):
    assert typeset(r"\lim_{N_t(a) \to \infty} Q", 30).outline.boundingRect().left() > -1e-9


def test_no_line_can_start_with_the_comma_after_a_formula(qapp, tmp_path):
    (passage,) = find_lesson(written(tmp_path, "", "Take $c = 1$, and $x$ too.")).scenes[0].opening
    text = re.sub("<.*?>", "", Typography(LIGHT, 24, 400, 1).html(passage, {}))
    assert text == "Take  and  too."
