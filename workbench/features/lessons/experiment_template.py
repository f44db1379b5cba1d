"""A scene's experiment as its file gives it, where sliders may stand in for any number."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from workbench.base.declare import InputError, KeyPath, nearest, refuse
from workbench.base.declare.errors import quoted
from workbench.engine.capacity import check_within
from workbench.engine.simulation import lineups_of
from workbench.experiment import Experiment, presets
from workbench.experiment.storage import read
from workbench.features.lessons.expression import LessonExpression, Scope, numeric
from workbench.features.lessons.faults import on_line
from workbench.features.lessons.prose import LIVE
from workbench.features.lessons.settings import TEXT, Settings
from workbench.figures.theme import agent_colours

MOST_PULLS = 2 * 10**9
MOST_STEPS = 100_000
MOST_RUNS = 100_000
MOST_CELLS = 400
MOST_BYTES = 10**9
_TEXTS = {"name", "title", "description", "labels"}  # here, {{…}} is plain text


def file_within(folder: Path, name: str) -> Path:
    """Return the path of a file in the lesson's folder. Raise `InputError` if it is outside.

    The name is checked before the path is resolved, since Windows goes online to resolve a network
    path.
    """
    written = PureWindowsPath(name)
    if not (written.anchor or ".." in written.parts or "\0" in name):
        path = Path(os.path.realpath(folder.joinpath(*written.parts)))
        if path.is_relative_to(os.path.realpath(folder)):
            return path
    raise InputError(
        f"{quoted(name)} is outside the lesson's folder, and a lesson reads nothing from there; "
        "put the file beside the lesson"
    )


def names_a_file(path: KeyPath) -> bool:
    """Tell whether a path of keys passes through `file`. A sweep may list several files there."""
    return any(str(key).strip().lower() == "file" for key in path)


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each plain value inside nested tables and lists, with its path of keys."""
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*path, key))
    else:
        yield path, value


def with_leaves(value: Any, new: dict[KeyPath, Any], path: KeyPath = ()) -> Any:
    """Return a copy of nested tables and lists, with `new` values at some paths."""
    if isinstance(value, dict):
        return {key: with_leaves(part, new, (*path, key)) for key, part in value.items()}
    if isinstance(value, list):
        return [with_leaves(part, new, (*path, at)) for at, part in enumerate(value)]
    return new.get(path, value)


@dataclass(frozen=True, eq=False)
class ExperimentTemplate:
    """The data of an experiment, with blanks that expressions fill in."""

    data: dict[str, Any]
    blanks: dict[KeyPath, LessonExpression]  # the places that sliders fill
    files: tuple[Path, ...]
    sources: tuple[Settings, ...]  # the scene's table, then the lesson's
    colours: tuple[str | None, ...] = ()  # the agents' colours throughout the lesson

    @classmethod
    def read(cls, blocks: list[Settings], folder: Path, known: Collection[str]) -> Self | None:
        """Read a scene's experiment, or return None if it has none.

        Args:
            blocks: the lesson's settings and then the scene's, whose keys replace the lesson's.
            folder: the folder of the lesson's file.
            known: the names that the blanks may use.
        """
        tables = [block.table("experiment") for block in blocks if "experiment" in block.data]
        if not tables:
            return None
        data: dict[str, Any] = {}
        for table in tables:
            if name := table.value("preset", TEXT):
                if name not in presets():
                    raise table.fault("preset", f"is unknown; {nearest(name, presets())}")
                data = read(presets()[name]) | {"title": "", "description": ""}
            data |= {key: value for key, value in table.data.items() if key != "preset"}
        sources = tuple(reversed(tables))
        blanks, files = {}, {}
        for path, leaf in leaves(data):
            line = _source(sources, path).line(*path)
            if names_a_file(path) and isinstance(leaf, str):
                if any(path[0] in table.data for table in tables):  # a preset's own file is allowed
                    with on_line(line):
                        files[path] = file_within(folder, leaf)
            elif (
                isinstance(leaf, str)
                and _TEXTS.isdisjoint(path)
                and (found := LIVE.fullmatch(leaf.strip()))
            ):
                blanks[path] = LessonExpression(found[1], line, known)
        data = with_leaves(data, {path: str(file) for path, file in files.items()})
        return cls(data, blanks, tuple(files.values()), sources)

    @property
    def is_complete(self) -> bool:
        """Whether the experiment has agents and a testbed. A scene may inherit only a part."""
        keys = {key.lower() for key in self.data}
        return "agents" in keys and bool(keys & {"testbed", "testbeds"})

    def experiment(self, scope: Scope, seed: int | None) -> Experiment:
        """Fill in the blanks and return the experiment. A `seed` replaces the file's own."""
        filled = {}
        for path, blank in self.blanks.items():
            with on_line(blank.line):
                filled[path] = numeric(blank.value(scope)).tolist()
        data = with_leaves(self.data, filled)
        if seed is not None:
            data = {key: data[key] for key in data if key.lower() != "seed"} | {"seed": seed}
        try:
            experiment = Experiment.from_data(data)
            check_size(experiment)
        except InputError as error:
            fault = error.faults[0]
            raise _source(self.sources, fault.path).fault(fault.path, fault.reason) from None
        return self._coloured(experiment)

    def _coloured(self, experiment: Experiment) -> Experiment:
        usual = agent_colours([agent.colour for agent in experiment.agents])
        if len(self.colours) != len(usual) or list(self.colours) == usual:
            return experiment
        pairs = zip(experiment.agents, self.colours, strict=True)
        agents = [agent.replace(colour=agent.colour or colour) for agent, colour in pairs]
        return experiment.replace(agents=agents)


def _source(sources: tuple[Settings, ...], path: KeyPath) -> Settings:
    """Return the table in which the value at this path was written."""
    return next((table for table in sources if path and path[0] in table.data), sources[0])


def check_size(experiment: Experiment) -> None:
    """Raise `InputError` if an experiment is too large for a scene."""
    if experiment.horizons:
        raise refuse("steps", "cannot be swept in a scene, whose agents all play in step")
    sizes = {
        "steps": (experiment.steps, MOST_STEPS),
        "runs": (experiment.runs, MOST_RUNS),
        "settings": (len(experiment.cells), MOST_CELLS),
        "pulls": (experiment.pulls, MOST_PULLS),
    }
    for noun, (size, most) in sizes.items():
        if size > most:
            raise InputError(f"has {size:,} {noun}; a scene may have at most {most:,}")
    check_within(experiment, lineups_of(experiment), MOST_BYTES, "a scene")
