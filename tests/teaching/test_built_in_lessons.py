"""The lessons' formulas against published values, and their typed numbers against their settings.

tests/gui/test_lessons.py walks every scene, and checks the numbers that come from the run.
"""

import re

import pytest

from workbench.features.lessons.lessons import find_lesson, lessons
from workbench.features.lessons.running import SceneRun

approx = pytest.approx
NUMBER = re.compile(r"(?<![\w.])\d[\d_]*(?:,\d{3})*(?:\.\d+)?%?")
WORKED_OUT = re.compile(r"(?s)```toml.*?```|\{\{.*?\}\}")
# Choices, labels of steps and lists, exponents and citations.
NO_CLAIM = re.compile(r"(?m)^(- \[.\].*|\d\. |\| Step .*)|[Ss]tep\s\d+|\^\{?-?\d|exercise [\d.]+")


def value(lesson, scene, name, **sliders):
    return SceneRun(find_lesson(lesson).scenes[scene - 1], sliders=sliders).named(name)


@pytest.mark.parametrize(
    ("noise", "best", "loss"), [(1, 14, 17.961), (2, 38, 51.536)], ids=["b=1", "b=2"]
)
def test_hollands_two_losses(noise, best, loss):
    assert value("holland", 2, "best", noise=noise) == best
    assert best + value("holland", 2, "wrong", noise=noise, n=best) == approx(loss, abs=5e-4)


def test_hollands_optimum():
    by_horizon = value("holland", 3, "best")[[0, 20, 40, 80]]
    assert by_horizon == approx([3.7658, 7.9655, 12.2830, 21.0879], abs=5e-5)
    assert value("holland", 3, "short", b=2) == approx(20.7718, abs=5e-5)
    assert 9 * value("holland", 3, "short", k=10) == approx(32.1399, abs=5e-5)


def test_hoeffdings_margin():
    assert value("hoeffding", 2, "U")[9] == approx(0.387023, abs=5e-7)
    assert value("hoeffding", 2, "U", p=100.0**-4)[9] == approx(0.959705, abs=5e-7)


def test_the_error_of_a_power_step():
    assert value("step-sizes", 3, "error", p=1) ** 2 == approx(1 / 1000)
    assert value("step-sizes", 3, "error", p=0.5) ** 2 == approx(1000**-0.5 / 2, rel=0.03)


def test_the_chance_that_a_draw_from_one_belief_beats_another():
    """Against a flat belief, that is the other's mean: 61/102."""
    assert 1 - value("thompson", 1, "upset", wins=0, losses=0) == approx(61 / 102, abs=1e-3)


def numbers(text):
    found = (one.replace(",", "") for one in NUMBER.findall(text))
    return {round(float(one[:-1]) / 100 if "%" in one else float(one), 9) for one in found}


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_a_typed_number_is_one_that_the_scene_sets_or_checks(lesson):
    head, *scenes = lesson.path.read_text(encoding="utf-8").split("\n## ")
    loose = {}
    for text in scenes:
        settings = " ".join(WORKED_OUT.findall(head.partition("[cover]")[0] + "```" + text))
        backing = numbers(settings) | {0, 1, 2}
        backing |= {round(1 - number, 9) for number in backing}  # "70% of days, and 30%"
        spans = re.findall(r"curve\(.*?(\d+), (\d+)\)", settings)  # "the last 100 steps"
        backing |= {int(last) - int(first) + 1 for first, last in spans}
        words = NO_CLAIM.sub("", WORKED_OUT.sub("", text).partition("### Explain")[0])
        if typed := numbers(words) - backing:
            loose[text.partition("\n")[0]] = typed
    assert loose == {}


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_every_lesson_asks_and_the_run_decides(lesson):
    assert sum(scene.question is not None for scene in lesson.scenes) >= 2
    for scene in lesson.scenes:
        assert scene.waits
        assert all(choice.condition for choice in scene.choices)
        assert scene.checks or not scene.sketch
