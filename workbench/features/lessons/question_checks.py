"""Checks that a scene's questions are fair: each can be answered, and no answer is given away."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.questions import Goal, NumberQuestion
from workbench.features.lessons.running import SceneRun

_MOST_TRIES = 200  # positions of the sliders, for each goal and seed


def unfair_questions(scene: Scene, seeds: Sequence[int | None]) -> Iterator[LessonError]:
    """Try a scene's questions with these seeds, and yield an error for each that is unfair."""
    for question in scene.graded:
        if isinstance(question, Goal):
            reason = _fault_of_goal(scene, question, seeds)
        else:
            assert isinstance(question, NumberQuestion)
            reason = _fault_of_number(scene, question, seeds)
        if reason:
            yield LessonError(question.line, reason)


def _fault_of_number(scene: Scene, question: NumberQuestion, seeds: Sequence[int | None]) -> str:
    if question.answer is None:
        return "this question has no answer, so it cannot be marked"
    given_away = 0
    for seed in seeds:
        run = SceneRun(scene, seed)
        shown = map(question.number_in, run.numbers(scene.all_passages()).values())
        right = question.answer.number(SceneRun(scene, seed, question.sliders, previous=run))
        if not math.isfinite(right):
            return "this question's answer is not a number for every seed"
        given_away += any(one is not None and question.accepts(one, right) for one in shown)
    if 2 * given_away > len(seeds):  # a few may agree by chance
        return f"a number in the text answers this question for {given_away} of {len(seeds)} seeds"
    return ""


def _fault_of_goal(scene: Scene, goal: Goal, seeds: Sequence[int | None]) -> str:
    positions = _positions(scene)
    for seed in seeds:
        run = SceneRun(scene, seed)
        if goal.test.holds(run):
            return "for some seeds, this goal is reached before any slider is moved"
        for position in positions:
            run = SceneRun(scene, seed, position, previous=run)
            if goal.test.holds(run):
                break
        else:
            return f"for some seeds, none of {len(positions)} slider positions reaches this goal"
        positions.remove(position)
        positions.insert(0, position)  # it will probably suit the next seed too
    return ""


def _positions(scene: Scene) -> list[dict[str, float]]:
    """Return all combinations of slider values in random order, or a sample if there are many."""
    stops = {name: slider.stops() for name, slider in scene.sliders.items()}
    count = math.prod(map(len, stops.values()))
    chance = random.Random(0)
    if count <= _MOST_TRIES:
        every = [dict(zip(stops, one, strict=True)) for one in itertools.product(*stops.values())]
        return chance.sample(every, count)
    return [{name: chance.choice(stops[name]) for name in stops} for _ in range(_MOST_TRIES)]
