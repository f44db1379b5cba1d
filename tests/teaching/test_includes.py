"""Lessons that take in scenes of other lessons."""

import shutil
from pathlib import Path

import pytest

import workbench as wb
from tests.teaching.writing import written
from workbench.base.declare import InputError
from workbench.features.lessons.authoring import copy_lesson
from workbench.features.lessons.lessons import find_lesson, lectures, lessons
from workbench.features.lessons.running import SceneRun
from workbench.figures.theme import agent_colours

FORMATS = Path(__file__).parents[1] / "formats" / "lessons" / "1"


def lecture(folder, *lines, name="lecture.md"):
    """The first of `lines` is line 3."""
    path = folder / name
    path.write_text("\n".join(["# A lecture", "", *lines]), encoding="utf-8")
    return path


def titles(path):
    return [scene.title for scene in find_lesson(path).scenes]


def test_scenes_come_in_the_order_of_the_file(tmp_path):
    written(tmp_path, name="week 1.md")
    path = lecture(
        tmp_path,
        "{{include holland: How long to test?}}",
        "{{ include  week 1.md }}",
        "## My own",
        "Words.",
        "",
        "{{include discounting}}",
    )
    discounting = ["What is for ever worth?", "Impatience and exploring"]
    assert titles(path) == ["How long to test?", "A scene", "My own", *discounting]


def test_an_included_scene_keeps_its_own_lessons_experiment(tmp_path):
    written(tmp_path)
    path = lecture(tmp_path, "```toml", "experiment.steps = 77", "```", "{{include lesson.md}}")
    assert SceneRun(find_lesson(path).scenes[0]).experiment.steps == 10


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["{{include gredy}}"], 'line 3: gredy is neither .* did you mean "greedy"'),
        (["{{include greedy: Two fate}}"], 'line 3: greedy has no scene .* mean "Two fates"'),
        (["{{include greedy}}", "{{include greedy: Two fates}}"], "line 4: another scene is"),
        (["{{include gone.md}}"], 'line 3: there is no file "gone.md" beside the lesson'),
        (["{{include greedy}}", "", "Words."], "line 5: this follows an include"),
        (["{{include greedy}}", "### Explain", "Why?"], "line 4: this follows an include"),
        (["## Mine", "Words.", "{{include greedy}}"], "line 5: .* must stand alone"),
        (["## Mine", "{{Include: greedy}}"], "line 4: .* look like {{include greedy}}"),
        (["{{include typo}}"], 'line 3: .* write "typo.md"'),
        (["{{include /course/a.md}}"], "line 3: .* is outside the lesson's folder"),
        (["{{include lecture.md}}"], "line 3: .* circle: lecture.md → lecture.md"),
        (["{{include back.md}}"], "line 3: in back.md, line 3: .* lecture.md → back.md → lecture"),
        (["", "{{include typo.md}}"], "lecture.md: line 4: in typo.md, line 14: show: unknown"),
        (["{{include large.md}}"], "lecture.md: line 3: in large.md, line 14: experiment"),
        (["{{include ../outside.md}}"], "line 3: .* is outside the lesson's folder"),
        (["{{include link.md}}"], "line 3: .* is outside the lesson's folder"),
        (["{{include 0.md}}"], "nested at most 5 deep"),
    ],
)
def test_a_fault_is_named_with_its_lines(tmp_path, lines, message):
    folder = tmp_path / "course"
    folder.mkdir()
    (folder / "link.md").symlink_to(written(tmp_path, name="outside.md"))
    written(folder, 'show = "regert"', name="typo.md")
    written(folder, "experiment.runs = 0", name="large.md")
    lecture(folder, "{{include lecture.md}}", name="back.md")
    for depth in range(8):
        lecture(folder, f"{{{{include {depth + 1}.md}}}}", name=f"{depth}.md")
    with pytest.raises(InputError, match=message):
        find_lesson(lecture(folder, *lines))


def test_the_check_covers_included_scenes_and_names_their_file(tmp_path):
    written(tmp_path, 'checks = ["steps == 11"]')
    assert wb.check_lesson(lecture(tmp_path, "{{include lesson.md}}"), seeds=1) == [
        "line 3: in lesson.md, line 14: steps == 11 does not hold for 1 of 1 seed"
    ]


def test_a_value_may_still_be_called_include(tmp_path):
    texts = "{{include}}", "{{include if 1 else 3}}", "{{include if(1) else 3}}", "{{include /2}}"
    path = written(tmp_path, "values.include = 2", "\n\n".join(texts))
    assert len(find_lesson(path).scenes[0].live_numbers()) == 4


def test_a_copy_takes_the_included_files_along(tmp_path):
    shutil.copytree(FORMATS, tmp_path / "course" / "parts")
    path = lecture(tmp_path / "course", "{{include parts/every-key.md}}", "{{include logs}}")
    (tmp_path / "copy").mkdir()
    copy_lesson(find_lesson(path), tmp_path / "copy" / "mine.md")
    assert titles(tmp_path / "copy" / "mine.md") == titles(path)
    assert {one.name for one in (tmp_path / "copy").iterdir()} == {"mine.md", "parts"}


@pytest.mark.parametrize("name", ["epsilon-greedy", "peeking", *(one.name for one in lectures())])
def test_an_agent_keeps_its_colour_from_scene_to_scene(name):
    seen = {}
    for scene in find_lesson(name).scenes:
        if scene.has_experiment:
            agents = SceneRun(scene).experiment.agents
            colours = agent_colours([agent.colour for agent in agents])
            assert len(set(colours)) == len(agents)
            for agent, colour in zip(agents, colours, strict=True):
                assert not agent.name or seen.setdefault(agent.name, colour) == colour


def test_no_two_built_in_lessons_share_a_name():
    names = [lesson.name for lesson in (*lessons(), *lectures())]
    assert len(set(names)) == len(list(lessons()[0].path.parent.parent.glob("le*/*.md")))


def test_every_scene_that_users_could_include_is_still_there():
    """Their files name these scenes. Add to the list; never take from it."""
    listed = (FORMATS.parent / "scenes-to-include.txt").read_text(encoding="utf-8").splitlines()
    built_in = (*lessons(), *lectures())
    assert set(listed) <= {f"{one.name}: {scene.title}" for one in built_in for scene in one.scenes}
