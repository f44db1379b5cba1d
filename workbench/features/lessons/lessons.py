"""The lessons that come with the app, and finding a lesson by name or path."""

import os
from pathlib import Path

from workbench.base.declare import InputError
from workbench.features.lessons.includes import (
    LECTURES,
    LESSONS,
    built_in_file,
    built_in_files,
    is_lesson_file,
)
from workbench.features.lessons.lesson import Lesson, name_of
from workbench.features.lessons.picture import picture_of
from workbench.features.lessons.reading import read_built_in, read_lesson
from workbench.features.lessons.running import SceneRun


def lessons() -> list[Lesson]:
    """Return the built-in lessons, in their order."""
    return [read_built_in(path) for path in built_in_files().values() if path.parent == LESSONS]


def lectures() -> list[Lesson]:
    """Return the built-in lectures. They are lessons that take in scenes of the others."""
    return [read_built_in(path) for path in built_in_files().values() if path.parent == LECTURES]


def is_built_in(path: Path) -> bool:
    """Tell whether a lesson's file comes with the app."""
    return path.parent in (LESSONS, LECTURES)


def validated(lesson: Lesson) -> Lesson:
    """Check each scene's experiment and picture, and raise `InputError` if one is invalid."""
    for scene in lesson.scenes:
        try:
            picture_of(scene)
            if scene.template and scene.template.is_complete:
                scene.template.experiment(SceneRun(scene), None)
        except InputError as error:
            located = InputError(f"{scene.origin}{error}") if scene.origin else error
            located.source = str(lesson.path)
            raise located from None
    return lesson


def find_lesson(source: str | os.PathLike[str]) -> Lesson:
    """Read a lesson's file, or take a built-in lesson by its name."""
    if is_lesson_file(source):
        path = Path(source).absolute()
        if not is_built_in(path):
            return validated(read_lesson(path))
        source = name_of(path)
    return read_built_in(built_in_file(str(source)))
