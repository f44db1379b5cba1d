"""Reads a lesson's file into a `Lesson`."""

import functools
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.base.declare import InputError
from workbench.base.declare.errors import quoted
from workbench.base.encodings import decoded
from workbench.features.lessons.colouring import with_steady_colours
from workbench.features.lessons.covers import cover
from workbench.features.lessons.drawing import LessonDrawing
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.includes import Includer
from workbench.features.lessons.lesson import Lesson, Scene
from workbench.features.lessons.prose import line_of
from workbench.features.lessons.scene_reading import read_scene
from workbench.features.lessons.sections import HeadedSection, sections_of
from workbench.features.lessons.settings import NUMBER, TEXT, Settings
from workbench.features.lessons.wording import Wording
from workbench.figures.theme import LIGHT

FORMAT = 1
LARGEST_FILE = 300_000
MOST_SCENES = 60
_LESSON_KEYS = ("format", "chapter", "experiment", "cover", "words")


def read_lesson(path: Path, includer: Includer | None = None) -> Lesson:
    """Read a lesson's file. An error names the file and the line."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        return parse_lesson(lesson_text(content), path, includer)
    except InputError as error:
        error.source = str(path)
        raise


@functools.cache
def read_built_in(path: Path) -> Lesson:
    """Read a built-in lesson's file. The result is cached, since the file never changes."""
    return parse_lesson(path.read_text(encoding="utf-8"), path)


def lesson_text(content: bytes) -> str:
    """Decode the bytes of a lesson's file, and convert Windows and Mac line ends to Unix ones."""
    if len(content) > LARGEST_FILE:
        raise InputError(f"is larger than the limit of {LARGEST_FILE // 1000} kB for a lesson")
    text = decoded(content)
    if text is None or "\0" in text:
        raise InputError("is not a text file, so not a lesson")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_lesson(text: str, path: Path, includer: Includer | None = None) -> Lesson:
    """Read a lesson's text. `path` is its file, from whose folder it may read data files."""
    sections = sections_of(text)
    try:
        return _lesson(sections, path, includer)
    except LessonError as error:
        # A heading that was read as text causes puzzling errors further on, so it is named first.
        raise next((one for section in sections for one in section.warnings), error) from None


def _lesson(sections: Sequence[HeadedSection], path: Path, includer: Includer | None) -> Lesson:
    head, *rest = sections
    shared = head.take_settings(_LESSON_KEYS)
    _check_format(shared)
    shared.allow(*_LESSON_KEYS)
    groups: list[list[HeadedSection]] = []
    for section in rest:
        if section.level == 2:
            groups.append([section])
        elif section.level == 3 and groups:
            groups[-1].append(section)
        else:
            reason = "after the title, headings are ## for a scene and ### for a part of one"
            raise LessonError(section.line, reason)
    if not groups:
        raise LessonError(head.line, "the lesson has no scene: start one with ## and its title")
    if len(head.nodes) > 1 or any(node.type != "paragraph" for node in head.nodes):
        reason = "before the first scene there is room for one paragraph, the summary"
        raise LessonError(line_of(head.nodes[-1]), reason)
    groups[0][0].warnings[:0] = head.warnings  # the first scene reports those of the summary
    includer = includer or Includer(read_lesson, read_built_in, (Path(os.path.realpath(path)),))
    scenes, files = _scenes(groups, shared, path.absolute().parent, includer)
    wording = Wording.read(shared.table("words"))
    if "words" in shared.data:  # the translations apply to included scenes too
        scenes = [replace(scene, wording=wording) for scene in scenes]
    lesson = Lesson(
        path=path,
        title=head.title,
        summary=" ".join(head.nodes[0].children[0].content.split()) if head.nodes else "",
        chapter=shared.value("chapter", TEXT),
        cover=LessonDrawing.read(shared.table("cover"), ()) if "cover" in shared.data else None,
        scenes=with_steady_colours(scenes),
        files=tuple(dict.fromkeys(files)),
        wording=wording,
    )
    cover(lesson, LIGHT)  # so that a faulty cover raises here, and not in the list of lessons
    return lesson


def _scenes(
    groups: Sequence[Sequence[HeadedSection]], shared: Settings, folder: Path, includer: Includer
) -> tuple[list[Scene], list[Path]]:
    """Return a lesson's own and included scenes, and the files in its folder that they need."""
    scenes: list[Scene] = []
    files: list[Path] = []
    for head, *parts in groups:
        if head.include is None:
            added = [read_scene([head, *parts], shared, folder)]
            files += added[0].files
        elif head.nodes or parts:
            line = line_of(head.nodes[0]) if head.nodes else parts[0].line
            raise LessonError(line, "this follows an include, so it needs a ## scene of its own")
        else:
            added, needed = includer.take(head.include, folder)
            files += needed
        for scene in added:
            if any(scene.title == earlier.title for earlier in scenes):
                raise LessonError(head.line, f"another scene is called {quoted(scene.title)}")
            scenes.append(scene)
        if len(scenes) > MOST_SCENES:
            raise LessonError(head.line, f"a lesson may have at most {MOST_SCENES} scenes")
    return scenes, files


def _check_format(shared: Settings) -> None:
    version = shared.value("format", NUMBER, FORMAT)
    if version != FORMAT:
        newer = "is from a newer Bandit Workbench; update to open it"
        reason = newer if version > FORMAT else "is unknown"
        raise shared.fault("format", f"{version:g} {reason} (this one reads format {FORMAT})")
