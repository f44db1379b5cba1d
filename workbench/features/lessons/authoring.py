"""Writing lesson files: an experiment as a new scene, and a copy of a lesson to edit or share."""

import dataclasses
import filecmp
import itertools
import json
import re
import shutil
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
from workbench.features.lessons.lesson import Lesson
from workbench.features.lessons.lessons import validated
from workbench.features.lessons.reading import FORMAT, lesson_text, parse_lesson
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


def copy_lesson(lesson: Lesson, path: Path) -> None:
    """Copy a lesson to `path`, together with the data, pictures and lessons that it reads."""
    folder = lesson.path.absolute().parent.resolve()
    targets = {file: path.parent / file.relative_to(folder) for file in lesson.files}
    for file, target in targets.items():
        if target.exists() and not filecmp.cmp(file, target, shallow=False):
            raise InputError(f"{target} is another file than the lesson's; choose another folder")
    for file, target in targets.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                shutil.copyfile(file, draft)
    write_whole(path, lesson.path.read_bytes())
