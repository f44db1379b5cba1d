"""Checks that a lesson works, and that its claims hold for any student's seed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.base.numerals import counted
from workbench.features.lessons.answers import seed_of
from workbench.features.lessons.faults import LessonError, on_line
from workbench.features.lessons.lesson import Lesson, Scene
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.question_checks import unfair_questions
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent
from workbench.figures.painting.typeset import typeset
from workbench.figures.theme import LIGHT


def check_maths(scene: Scene, numbers: Numbers) -> list[LessonError]:
    """Raise `LessonError` if a formula cannot be drawn. Return errors for unknown commands."""
    errors = []
    for passage in scene.all_passages():
        for maths in passage.maths():
            with on_line(maths.line):
                unknown = typeset(maths.latex(numbers)).unknown_commands
            errors += [LessonError(maths.line, f"unknown LaTeX command {one}") for one in unknown]
    return errors


def broken_claims(run: SceneRun) -> Iterator[LessonError]:
    """Yield an error for each check that fails in this run, and each wrongly marked choice."""
    for check in run.scene.checks:
        if not check.holds(run):
            yield LessonError(check.line, f"{check.text} does not hold")
    for choice, is_right in zip(run.scene.choices, run.right_choices(), strict=True):
        if choice.condition and is_right != choice.is_marked:
            marked, found = ("right", "wrong") if choice.is_marked else ("wrong", "right")
            reason = f"this choice is marked {marked}, but the run shows it to be {found}"
            yield LessonError(choice.condition.line, reason)


def faults_of(scene: Scene, seeds: Sequence[int | None]) -> list[str]:
    """Return what fails when a scene runs with each seed, and with each slider at both ends."""
    failures = Counter[str]()
    try:
        first = SceneRun(scene, seeds[0])
        minor = check_maths(scene, SceneContent.of(first, LIGHT).numbers)
        failures.update(map(str, broken_claims(first)))
        for seed in seeds[1:]:
            failures.update(map(str, broken_claims(SceneRun(scene, seed))))
        minor += unfair_questions(scene, seeds)
    except LessonError as error:
        return [str(error)]
    faults = list(map(str, minor))
    tried = counted(len(seeds), "seed")
    faults += [f"{claim} for {count:,} of {tried}" for claim, count in failures.items()]
    for name, slider in scene.sliders.items():
        for end in slider.range:
            try:
                SceneContent.of(SceneRun(scene, seeds[0], {name: end}, previous=first), LIGHT)
            except LessonError as error:
                faults.append(f"{error} (with {name} = {slider.text(end)})")
    return faults


def lesson_faults(lesson: Lesson, seeds: int) -> list[str]:
    """Return what fails in a lesson, with the file's own seed and those of made-up students.

    `seeds` is how many seeds to try in all.
    """
    tried = [None, *(seed_of(f"student {number}") for number in range(1, seeds))]
    return [
        scene.origin + fault
        for scene in lesson.scenes
        for fault in (*scene.warnings, *faults_of(scene, tried))
    ]
