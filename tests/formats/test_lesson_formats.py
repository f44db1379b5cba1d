"""Lessons in each format, which every later version must open. Add to them; never edit them."""

from pathlib import Path

from workbench.features.lessons.checking import lesson_faults
from workbench.features.lessons.lessons import find_lesson
from workbench.features.lessons.reading import FORMAT
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent
from workbench.figures.theme import LIGHT

HERE = Path(__file__).parent / "lessons"


def test_the_current_format_has_a_file():
    assert list((HERE / str(FORMAT)).glob("*.md"))


def test_format_1_means_what_it_meant():
    lesson = find_lesson(HERE / "1" / "every-key.md")
    assert lesson_faults(lesson, 2) == []
    shown = [SceneContent.of(SceneRun(scene, seed=3), LIGHT) for scene in lesson.scenes]
    texts = [
        " ".join(showing.numbers[live.key] for live in scene.live_numbers())
        for scene, showing in zip(lesson.scenes, shown, strict=True)
    ]
    assert texts == [
        "8 10 1 5.00 50% 0.5 2 0.5 2 more",
        "4 2 1 3 1 2 2 0.5 1 3 10 1 2.5 6 −4 2 4 0.25 0.5",
        "2.5",
        "5",
        "",
    ]
    assert shown[0].right == [False, True]
    assert [mark.name for mark in shown[1].before_run[0].marks] == ["dots"]
    assert shown[1].before_run[0].marks[0].x.tolist() == [1, 3, 4]
    assert shown[2].stage.experiment.seed == 7
    assert shown[2].picture.startswith(b"\x89PNG")
    assert shown[3].stage.experiment.seed == 3
    assert lesson.scenes[4].pulls == ((1, 0.5),)
