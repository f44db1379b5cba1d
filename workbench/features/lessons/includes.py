"""Scenes that one lesson includes from another, with a line such as {{include greedy}}."""

import functools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.declare import InputError, nearest
from workbench.base.declare.errors import quoted
from workbench.base.folders import RESOURCES
from workbench.features.lessons import LESSON_SUFFIX
from workbench.features.lessons.experiment_template import file_within
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.lesson import Lesson, Scene, name_of
from workbench.features.lessons.prose import line_of

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

LESSONS, LECTURES = RESOURCES / "lessons", RESOURCES / "lectures"
DEEPEST_INCLUDES = 5
_INCLUDE = re.compile(
    r"""\{\{ \s* include \s+
    (?= \w | [^:{}]* \.(?i:md) \s* [:}] )  # a name or a file; "include / 2" is arithmetic
    (?! (?:if|and|or) (?![\w.-]) )  # and so is "include if x else 2"
    ( [^:{}]+ ) (?: : ((?:(?!\{\{).)*) )? \}\}""",
    re.VERBOSE,
)


@functools.cache
def built_in_files() -> dict[str, Path]:
    """Return the file of each built-in lesson and lecture, by name and in their order."""
    listed = (sorted(folder.glob(f"*{LESSON_SUFFIX}")) for folder in (LESSONS, LECTURES))
    return {name_of(path): path for paths in listed for path in paths}


def is_lesson_file(source: str | os.PathLike[str]) -> bool:
    """Tell whether a name has the suffix of a lesson's file."""
    return Path(source).suffix.lower() == LESSON_SUFFIX


def built_in_file(name: str) -> Path:
    """Return the file of the built-in lesson with this name."""
    if name not in built_in_files():
        hint = nearest(name, built_in_files())
        raise InputError(f"{name} is neither a {LESSON_SUFFIX} file nor a lesson's name; {hint}")
    return built_in_files()[name]


@dataclass(frozen=True)
class Include:
    """A line that includes one scene of another lesson, or all of them if `title` is empty."""

    source: str  # a built-in lesson's name, or a file
    title: str
    line: int


def includes_in(node: "SyntaxTreeNode") -> list[Include]:
    """Return the {{include …}} lines of a paragraph, or [] if it also holds other text."""
    lines = node.children[0].content.split("\n") if node.type == "paragraph" else []
    matches = [found for line in lines if (found := _INCLUDE.fullmatch(line.strip()))]
    if len(matches) < len(lines):
        return []
    return [
        Include(found[1].strip(), " ".join((found[2] or "").split()), line)
        for line, found in enumerate(matches, line_of(node))
    ]


@dataclass(frozen=True)
class Includer:
    """Finds the scenes that a lesson includes, and reads each file once.

    Args:
        read_file: reads a user's lesson, given the includer for that file.
        read_built_in: reads a built-in lesson.
        chain: the files that are being read, each included by the one before.
        known: the files that have been read.
    """

    read_file: Callable[[Path, "Includer"], Lesson]
    read_built_in: Callable[[Path], Lesson]
    chain: tuple[Path, ...]
    known: dict[Path, Lesson] = field(default_factory=dict)

    def take(self, include: Include, folder: Path) -> tuple[list[Scene], list[Path]]:
        """Return an include's scenes, and the files in the user's folder that they need."""
        try:
            lesson = self._lesson(include.source, folder)
            scenes = _chosen(lesson, include)
        except InputError as error:
            # An error from within the other file keeps its own line, after this one's.
            inner = f"in {include.source}, " if error.source else ""
            error.source = ""
            raise LessonError(include.line, f"{inner}{error}") from None
        origin = f"line {include.line}: in {include.source}, "
        files = [lesson.path, *lesson.files] if is_lesson_file(include.source) else []
        return [replace(scene, origin=origin + scene.origin) for scene in scenes], files

    def _lesson(self, source: str, folder: Path) -> Lesson:
        if not is_lesson_file(source):
            named = source + LESSON_SUFFIX
            if source not in built_in_files() and file_within(folder, named).is_file():
                raise InputError(f"a file is included by its whole name: write {quoted(named)}")
            return self.read_built_in(built_in_file(source))
        path = file_within(folder, source)
        if path in self.chain:
            circle = " → ".join(one.name for one in (*self.chain[self.chain.index(path) :], path))
            raise InputError(f"lessons cannot include each other in a circle: {circle}")
        if len(self.chain) > DEEPEST_INCLUDES:
            raise InputError(f"includes may be nested at most {DEEPEST_INCLUDES} deep")
        if not path.is_file():
            raise InputError(f"there is no file {quoted(source)} beside the lesson")
        if path not in self.known:
            self.known[path] = self.read_file(path, replace(self, chain=(*self.chain, path)))
        return self.known[path]


def _chosen(lesson: Lesson, include: Include) -> list[Scene]:
    scenes = [scene for scene in lesson.scenes if include.title in ("", scene.title)]
    if not scenes:
        hint = nearest(include.title, [scene.title for scene in lesson.scenes])
        raise InputError(f"{include.source} has no scene {quoted(include.title)}; {hint}")
    return scenes
