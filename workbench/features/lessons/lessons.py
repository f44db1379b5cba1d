"""The lessons that come with the app, and finding a lesson by name or path."""

import functools
import os
from pathlib import Path

from workbench.base.declare import InputError, nearest
from workbench.base.folders import RESOURCES
from workbench.features.lessons import LESSON_SUFFIX
from workbench.features.lessons.lesson import Lesson, name_of
from workbench.features.lessons.picture import picture_of
from workbench.features.lessons.reading import read_lesson
from workbench.features.lessons.running import SceneRun

_FOLDER = RESOURCES / "lessons"


@functools.cache
def lessons() -> list[Lesson]:
    """Return the built-in lessons, in their order."""
    return [read_lesson(path) for path in sorted(_FOLDER.glob(f"*{LESSON_SUFFIX}"))]


def is_lesson_file(source: str | os.PathLike[str]) -> bool:
    """Tell whether a name has the suffix of a lesson's file."""
    return Path(source).suffix.lower() == LESSON_SUFFIX


def validated(lesson: Lesson) -> Lesson:
    """Check each scene's experiment and picture, so that no fault first shows up in class."""
    try:
        for scene in lesson.scenes:
            picture_of(scene)
            if scene.template and scene.template.is_complete:
                scene.template.experiment(SceneRun(scene), None)
    except InputError as error:
        error.source = str(lesson.path)
        raise
    return lesson


def find_lesson(source: str | os.PathLike[str]) -> Lesson:
    """Read a lesson's file, or take a built-in lesson by its name."""
    if is_lesson_file(source):
        path = Path(source).absolute()
        if path.parent != _FOLDER:
            return validated(read_lesson(path))
        source = name_of(path)
    built_in = {lesson.name: lesson for lesson in lessons()}
    if source not in built_in:
        hint = nearest(str(source), built_in)
        raise InputError(f"{source} is neither a {LESSON_SUFFIX} file nor a lesson's name; {hint}")
    return built_in[str(source)]
