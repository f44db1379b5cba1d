"""Writing lesson files: an experiment as a new scene, and a copy of a lesson to edit or share."""

import dataclasses
import filecmp
import itertools
import json
import re
import shutil
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.base.declare import InputError
from workbench.base.files import replacing, write_whole
from workbench.experiment import Experiment
from workbench.experiment.scores import deciding_score
from workbench.experiment.text import toml_value
from workbench.features.lessons.experiment_template import (
    check_size,
    leaves,
    names_a_file,
    with_leaves,
)
from workbench.features.lessons.includes import is_lesson_file
from workbench.features.lessons.lesson import Lesson, Scene
from workbench.features.lessons.lessons import validated
from workbench.features.lessons.questions import NumberQuestion
from workbench.features.lessons.reading import FORMAT, lesson_text, parse_lesson, read_lesson
from workbench.features.lessons.scene_settings import MOST_PLOTS
from workbench.features.lessons.sections import LONGEST_TITLE
from workbench.figures.subject import Options

_MOST_ROWS = 8


@dataclasses.dataclass(frozen=True)
class WindowView:
    """What the window shows of an experiment, which is to become a scene."""

    experiment: Experiment
    plots: Sequence[str]
    options: Options
    agent: str  # the name of the watched agent
    run: int  # from 1
    step: int


def _escaped(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_{}\[\]<>|$&#])", r"\\\1", " ".join(text.split()))


def _literal(name: str) -> str:
    """Quote a name for use inside {{…}}. Braces and | are escaped, since they would end it."""
    text = json.dumps(name, ensure_ascii=False)
    return re.sub(r"[{}|]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _copy_beside(file: Path, folder: Path) -> str:
    """Copy a file into a folder, and return its name there. No other file is replaced."""
    if file.resolve().is_relative_to(folder.resolve()):
        return file.resolve().relative_to(folder.resolve()).as_posix()
    numbered = (file.with_stem(f"{file.stem}-{number}") for number in itertools.count(2))
    for candidate in itertools.chain([file], numbered):
        target = folder / candidate.name
        if not target.exists():
            with replacing(target) as draft:
                shutil.copyfile(file, draft)
        if filecmp.cmp(file, target, shallow=False):
            break
    return target.name


def _assignments(table: dict[str, Any]) -> list[str]:
    return [f"{key} = {toml_value(value)}" for key, value in table.items()]


def _settings(view: WindowView, folder: Path) -> list[str]:
    """Return the lines of the scene's block of settings."""
    data = view.experiment.to_data()
    del data["format"]
    files = {path: leaf for path, leaf in leaves(data) if names_a_file(path)}
    data = with_leaves(data, {at: _copy_beside(Path(file), folder) for at, file in files.items()})
    usual = dataclasses.asdict(Options())
    options = dataclasses.asdict(view.options)
    changed = {key: value for key, value in options.items() if value != usual[key]}
    head: dict[str, Any] = {"show": list(view.plots[:MOST_PLOTS])}
    head |= {"watch": view.agent, "run": view.run, "step": view.step}
    if changed:
        head["view"] = changed
    agents = [f"  {toml_value(agent)}," for agent in data.pop("agents")]
    lines = [*_assignments(head), "", "[experiment]", *_assignments(data)]
    return ["```toml", *lines, "agents = [", *agents, "]", "```"]


def _scene_text(view: WindowView, title: str, folder: Path) -> str:
    experiment = view.experiment
    opening = _escaped(experiment.description) or "What do you expect these agents to do?"
    score = deciding_score(cell.problem for cell in experiment.cells)
    rows = [
        f'| {_escaped(cell.label)} | {{{{score("{score.name}", {_literal(cell.label)})}}}} |'
        for cell in experiment.cells[:_MOST_ROWS]
        if len(cell.label) < 80
    ]
    reveal = ["After {{steps}} steps, averaged over {{runs}} runs:", ""]
    reveal += [f"| Agent | {score.heading} |", "|---|--:|", *rows]
    lines = [f"## {title}", "", *_settings(view, folder), "", opening, "", "### Reveal", ""]
    return "\n".join([*lines, *reveal]) + "\n"


def add_scene(path: Path, view: WindowView) -> Lesson:
    """Add a scene to the lesson in this file, or start one. Data files are copied beside it."""
    check_size(view.experiment.ready())  # later, the error would name a line that is not written
    if path.exists():
        text = lesson_text(path.read_bytes()).rstrip()
        try:
            taken = [scene.title for scene in parse_lesson(text, path).scenes]
        except InputError as error:
            error.source = str(path)
            raise
    else:
        text = f"# {path.stem}\n\n```toml\nformat = {FORMAT}\n```"
        taken = []
    stem = " ".join(view.experiment.title.replace("#", "").split())[: LONGEST_TITLE - 5].strip()
    stem = stem or "A scene"
    titles = itertools.chain([stem], (f"{stem} ({n})" for n in itertools.count(2)))
    title = next(one for one in titles if one not in taken)
    text = f"{text}\n\n{_scene_text(view, title, path.absolute().parent)}"
    lesson = validated(parse_lesson(lesson_text(text.encode()), path))
    write_whole(path, text.encode())
    return lesson


def has_answers(lesson: Lesson) -> bool:
    """Tell whether a lesson holds the `answer` of a question that earns points."""
    return any(_answer_lines(scene) for scene in lesson.scenes)


def _answer_lines(scene: Scene) -> list[int]:
    asked = (one for one in scene.graded if isinstance(one, NumberQuestion))
    return [one.answer.line for one in asked if one.answer]


def _without_answers(file: Path) -> bytes:
    """Return the content of a lesson's file without the `answer` of any of its own questions."""
    content = file.read_bytes()
    own = (scene for scene in read_lesson(file).scenes if not scene.origin)
    firsts = [line for scene in own for line in _answer_lines(scene)]
    lines = lesson_text(content).split("\n")
    for first in sorted(firsts, reverse=True):
        # A text in triple quotes may go on for several lines.
        ends = range(first, len(lines) + 1)
        last = next((end for end in ends if _sets_answer(lines[first - 1 : end])), None)
        if last is None:
            reason = "to leave this answer out, start its line with answer ="
            raise InputError(f"{file}, line {first}: {reason}")
        del lines[first - 1 : last]
    return "\n".join(lines).encode() if firsts else content


def _sets_answer(lines: Sequence[str]) -> bool:
    try:
        return list(tomllib.loads("\n".join(lines))) == ["answer"]
    except tomllib.TOMLDecodeError:
        return False


def copy_lesson(lesson: Lesson, path: Path, for_students: bool = False) -> None:
    """Copy a lesson to `path`, together with the data, pictures and lessons that it reads.

    A copy `for_students` lacks the questions' answers, also in the lessons that go with it.
    """
    sources = (lesson.path, *lesson.files)
    if for_students and path.exists() and any(map(path.samefile, sources)):
        raise InputError(f"{path} would lose the answers that marking needs; choose another name")
    content_of = _without_answers if for_students else Path.read_bytes
    own = content_of(lesson.path)
    included = {file: content_of(file) for file in lesson.files if is_lesson_file(file)}
    folder = lesson.path.absolute().parent.resolve()
    targets = {file: path.parent / file.relative_to(folder) for file in lesson.files}

    def is_copied(file: Path, target: Path) -> bool:
        if file in included:
            return target.read_bytes() == included[file]
        return filecmp.cmp(file, target, shallow=False)

    for file, target in targets.items():
        if target.exists() and not is_copied(file, target):
            raise InputError(f"{target} is another file than the copy needs; choose another folder")
    for file, target in targets.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                if file in included:
                    draft.write_bytes(included[file])
                else:
                    shutil.copyfile(file, draft)
    write_whole(path, own)
