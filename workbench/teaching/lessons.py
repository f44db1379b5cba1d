"""The lessons, each a file among the resources."""

import functools
import tomllib
from dataclasses import dataclass, field
from typing import Any

from workbench.experiment import Experiment, load
from workbench.folders import RESOURCES


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesson:
    name: str
    title: str
    text: str
    task: str  # something to try
    notice: str
    layout: list[list[str]]  # rows of plots
    setup: str | dict[str, Any]  # a preset's name, or an experiment
    panels: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    lab: str = ""
    watch: int = 0  # the agent, from 0
    run: int = 1

    @property
    def experiment(self) -> Experiment:
        if isinstance(self.setup, str):
            return load(RESOURCES / "presets" / f"{self.setup}.toml")
        return Experiment.from_data({"title": self.title} | self.setup)


@functools.cache
def lessons() -> list[Lesson]:
    return [
        Lesson(name=path.stem.partition("-")[2], **tomllib.loads(path.read_text(encoding="utf-8")))
        for path in sorted((RESOURCES / "lessons").glob("*.toml"))
    ]
