"""The settings of one scene: what it simulates, what it shows, and its named numbers."""

import dataclasses
import keyword
import unicodedata
from pathlib import Path
from typing import Any

from workbench.base.declare import nearest
from workbench.base.declare.errors import quoted
from workbench.experiment.scores import SCORES
from workbench.features.lessons.drawing import Drawing, read_span
from workbench.features.lessons.expression import CONSTANTS, Expression
from workbench.features.lessons.faults import on_line
from workbench.features.lessons.lesson import GAME, PLAYED, SIZES, Scene, Slider
from workbench.features.lessons.settings import Settings
from workbench.features.lessons.setup import Setup, file_within
from workbench.features.plots.catalogue import PLOTS
from workbench.figures.subject import BANDS, Options
from workbench.results.watch import RANKS

MOST_PLOTS = 4
MOST_SLIDERS = 8
MOST_VALUES = 100
MOST_STOPS = 10_000
SCENE_KEYS = (
    "experiment", "same_luck", "show", "before", "given", "sketch", "range", "view", "watch",
    "run", "step", "pulls", "sliders", "values", "figures", "checks", "picture",
)  # fmt: skip


def _slider(table: Settings) -> Slider:
    table.allow("label", "start", "range", "step", "log", "percent")
    span = read_span(table, "range")
    start = table.number("start")
    if span is None:
        raise table.fault("range", "is missing")
    low, high = span
    if not low <= start <= high:
        raise table.fault("start", "must lie within the range")
    step = table.number("step", (high - low) / 100)
    if table.flag("log") and low <= 0:
        raise table.fault("range", "must be above 0 for a logarithmic slider")
    if not table.flag("log") and step < (high - low) / MOST_STOPS:
        raise table.fault("step", f"must be above 0, and give at most {MOST_STOPS:,} stops")
    return Slider(
        label=table.text("label", str(table.path[-1])),
        start=start,
        low=low,
        high=high,
        step=0 if table.flag("log") else step,
        whole="step" in table.data and step.is_integer() and low.is_integer(),
        percent=table.flag("percent"),
    )


class SceneSettings:
    def __init__(self, table: Settings, shared: Settings, folder: Path) -> None:
        """`shared` are the lesson's settings, and `folder` is where its file lies."""
        table.allow(*SCENE_KEYS)
        self.table = table
        self._folder = folder
        self.known: list[str] = []  # the names that expressions may use
        self._from_run: set[str] = set()
        self._sliders: dict[str, Slider] = {}
        self._values: dict[str, Expression] = {}
        sliders = table.table("sliders", MOST_SLIDERS)
        for name in sliders.data:
            self._sliders[name] = _slider(sliders.table(name))
            self._learn(name, sliders)
        self._setup = Setup.read([shared, table], folder, self._sliders)
        if self._setup and any(blank.reads_run for blank in self._setup.blanks.values()):
            raise table.fault("experiment", "cannot depend on its own results")
        self.known += SIZES
        values = table.table("values", MOST_VALUES)
        for name in values.data:
            expression = values.expression(name, self.known)
            assert expression is not None
            self._values[name] = expression
            if self.needs_run(expression):
                self._from_run.add(name)
            self._learn(name, values)

    def _learn(self, name: str, table: Settings) -> None:
        # Python's parser reads a name in this form, which makes the micro sign a Greek mu.
        is_plain = unicodedata.normalize("NFKC", name) == name
        if not (name.isidentifier() and is_plain) or keyword.iskeyword(name):
            raise table.fault(name, "is not a name: use letters, digits and underscores")
        if name in (*self.known, *SIZES, *CONSTANTS):
            raise table.fault(name, "is a name that is taken")
        self.known.append(name)

    def needs_run(self, expression: Expression) -> bool:
        return expression.reads_run or bool(expression.names & self._from_run)

    def scene(self, **words: Any) -> Scene:
        """`words` are the fields of a scene that come from its text."""
        table = self.table
        figures = table.table("figures", 2 * MOST_PLOTS)
        drawings = {name: Drawing.read(figures.table(name), self.known) for name in figures.data}
        checks = enumerate(table.entries("checks", str, "an expression in quotes", MOST_VALUES))
        show = self._shown("show", drawings)
        if words["sketch"] and (not show or show[0] in PLAYED):
            raise table.fault("sketch", "needs a plot to draw on, first in show")
        if words["sketch"] and "before" in table.data:
            raise table.fault("before", "would hide the axes to sketch on")
        return Scene(
            **words,
            setup=self._setup,
            same_luck=table.flag("same_luck"),
            show=show,
            before=self._shown("before", drawings),
            picture=self._picture(show, words),
            given=tuple(table.entries("given", str, "a curve's name", MOST_VALUES)),
            y_range=read_span(table, "range"),
            view=self._view(),
            watch=table.text("watch"),
            run=self._run(),
            step=table.expression("step", self.known),
            pulls=self._pulls(),
            sliders=self._sliders,
            values=self._values,
            drawings=drawings,
            checks=tuple(
                Expression(one, table.line("checks", at), self.known) for at, one in checks
            ),
            lines={key: table.line(key) for key in SCENE_KEYS},
        )

    def _shown(self, key: str, drawings: dict[str, Drawing]) -> tuple[str, ...]:
        names = self.table.entries(key, str, "a plot's name", MOST_PLOTS)
        known = [*drawings, *PLOTS, *PLAYED]
        for name in names:
            if name not in known:
                hint = nearest(name, known)
                raise self.table.fault(key, f"unknown plot {quoted(name)}; {hint}")
            if name not in drawings and not self._setup:
                raise self.table.fault(key, f"{name} needs an [experiment]")
            if name in PLAYED and (key == "before" or name != names[0]):
                raise self.table.fault(key, f"{name} can only come first in show")
        return tuple(names)

    def _picture(self, show: tuple[str, ...], words: dict[str, Any]) -> Path | None:
        name = self.table.text("picture")
        if not name:
            return None
        if show and (words["sketch"] or show[0] == GAME or not words["reveal"]):
            raise self.table.fault("picture", "would hide what this scene shows")
        with on_line(self.table.line("picture")):
            return file_within(self._folder, name)

    def _view(self) -> dict[str, Any]:
        view = self.table.table("view")
        usual = dataclasses.asdict(Options())
        view.allow(*usual)
        for key, value in view.data.items():
            kind = int if usual[key] is None else type(usual[key])
            if type(value) is not kind or (kind is int and not -1 <= value <= 10_000):
                raise view.fault(key, f"cannot be {quoted(value)}")
        for key, known in (("band", BANDS), ("score", SCORES)):
            if key in view.data and view.data[key] not in known:
                raise view.fault(key, nearest(view.data[key], known))
        return view.data

    def _run(self) -> int | str:
        run: int | str = self.table.data.get("run", 1)
        if run not in RANKS and (type(run) is not int or run < 1):
            raise self.table.fault("run", f"must be a number from 1, or {', '.join(RANKS)}")
        return run

    def _pulls(self) -> tuple[tuple[int, float], ...]:
        pulls = []
        for table in self.table.tables("pulls", MOST_VALUES):
            table.allow("arm", "reward")
            if not table.number("arm").is_integer() or table.number("arm") < 1:
                raise table.fault("arm", "must be a whole number from 1")
            pulls.append((int(table.number("arm")), table.number("reward")))
        return tuple(pulls)
