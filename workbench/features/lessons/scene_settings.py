"""The settings of one scene: what it simulates, what it shows, and its named numbers."""

import keyword
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.base.declare import Spec, nearest, option, refuse
from workbench.base.declare.errors import quoted
from workbench.features.lessons.drawing import LessonDrawing
from workbench.features.lessons.experiment_template import ExperimentTemplate, file_within
from workbench.features.lessons.expression import CONSTANTS, LessonExpression
from workbench.features.lessons.faults import on_line
from workbench.features.lessons.lesson import (
    DIAGRAMS,
    GAME,
    PLAYED,
    SIZES,
    STAGE,
    Scene,
    SceneSlider,
)
from workbench.features.lessons.settings import Settings, check_span, flag, span, texts, words
from workbench.features.plots.catalogue import PLOTS
from workbench.features.stage.diagrams.algorithm import ACTIVITIES, AlgorithmLine
from workbench.figures.scale import Span
from workbench.figures.subject import Options
from workbench.results.watch import RANKS

MOST_PLOTS = 4
MOST_SLIDERS = 8
MOST_VALUES = 100
MOST_LINES = 16


class _SceneKeys(Spec):
    """The settings of a scene that are plain values."""

    same_luck: bool = flag("Whether every student gets the experiment's own seed.")
    show: tuple[str, ...] = texts("The plots beside the text.", MOST_PLOTS)
    before: tuple[str, ...] = texts("The plots that are shown until the run.", MOST_PLOTS)
    given: tuple[str, ...] = texts("The curves that are drawn before the run too.", MOST_VALUES)
    sketch: str = words("The curve that the student sketches.")
    range: Span | None = span("The ends of the first plot's y axis.", unset="the plot's own")
    watch: str = words("The agent that the plots of one run show.")
    run: int | str = option(1, "The run that they show.", whole=True, low=1, words=RANKS)
    from_step: int = option(0, "The step that the stage starts from.", whole=True, low=0)
    checks: tuple[str, ...] = texts("Expressions that state what the text claims.", MOST_VALUES)
    picture: str = words("A PNG or JPEG file to show.")
    diagram: str | None = option(
        None, "What is drawn in place of the stage.", forms="", words=DIAGRAMS, unset="the stage"
    )

    def check(self) -> None:
        check_span(self.range)
        if self.sketch and (not self.show or self.show[0] in PLAYED):
            raise refuse("sketch", "needs a plot to draw on, first in show")
        if self.sketch and self.before:
            raise refuse("before", "would hide the axes to sketch on")


class _PullKeys(Spec):
    """The settings of one pull that the by-hand mode starts with."""

    arm: int = option(None, "The arm that is pulled.", whole=True, low=1)
    reward: float = option(None, "What it pays.")


class _LineKeys(Spec):
    """The settings of one line of an algorithm."""

    text: str = option(None, "Its words. Spaces at the start indent it.", forms="text")
    during: str | None = option(
        None, "What the agent does while it is lit.", forms="", words=ACTIVITIES, unset="never"
    )


_OTHER_KEYS = ("experiment", "view", "step", "algorithm", "pulls", "sliders", "values", "figures")
SCENE_KEYS = (*_SceneKeys.params(), *_OTHER_KEYS)


class SceneSettings:
    """Reads a scene's settings. The names that they define are then known to its text.

    Args:
        table: the scene's block of settings.
        shared: the lesson's block.
        folder: the folder of the lesson's file.
    """

    def __init__(self, table: Settings, shared: Settings, folder: Path) -> None:
        self.keys = table.read(_SceneKeys, *_OTHER_KEYS)
        self.table = table
        self._folder = folder
        self.known: list[str] = []  # the names that expressions may use
        self._from_run: set[str] = set()
        self.sliders: dict[str, SceneSlider] = {}
        self._values: dict[str, LessonExpression] = {}
        sliders = table.table("sliders", MOST_SLIDERS)
        for name in sliders.data:
            self.sliders[name] = sliders.table(name).read(SceneSlider, label=name)
            self._add_name(name, sliders)
        self._template = ExperimentTemplate.read([shared, table], folder, self.sliders)
        if self._template and any(blank.reads_run for blank in self._template.blanks.values()):
            raise table.fault("experiment", "cannot depend on its own results")
        self.known += SIZES
        values = table.table("values", MOST_VALUES)
        for name in values.data:
            expression = values.expression(name, self.known)
            assert expression is not None
            self._values[name] = expression
            if self.needs_run(expression):
                self._from_run.add(name)
            self._add_name(name, values)

    def _add_name(self, name: str, table: Settings) -> None:
        """Check the name of a slider or a value, and let later expressions use it."""
        # Python's parser reads a name in this form, which makes the micro sign a Greek mu.
        is_plain = unicodedata.normalize("NFKC", name) == name
        if not (name.isidentifier() and is_plain) or keyword.iskeyword(name):
            raise table.fault(name, "is not a name: use letters, digits and underscores")
        if name in (*self.known, *SIZES, *CONSTANTS):
            raise table.fault(name, "is a name that is taken")
        self.known.append(name)

    def needs_run(self, expression: LessonExpression) -> bool:
        """Tell whether an expression uses results, directly or through a named value."""
        return expression.reads_run or bool(expression.names & self._from_run)

    def scene(self, **from_text: Any) -> Scene:
        """Make the scene. `from_text` are those of its fields that come from its text."""
        table, keys = self.table, self.keys
        figures = table.table("figures", 2 * MOST_PLOTS)
        drawings = {
            name: LessonDrawing.read(figures.table(name), self.known) for name in figures.data
        }
        pulls = [one.read(_PullKeys) for one in table.tables("pulls", MOST_VALUES)]
        self._check_plots("show", keys.show, drawings)
        self._check_plots("before", keys.before, drawings)
        return Scene(
            **from_text,
            sketch=keys.sketch,
            template=self._template,
            same_luck=keys.same_luck,
            show=keys.show,
            before=keys.before,
            picture=self._picture(has_reveal=bool(from_text["reveal"])),
            given=keys.given,
            y_range=keys.range,
            view=table.table("view").read(Options),
            watch=keys.watch,
            run=keys.run,
            from_step=keys.from_step,
            step=table.expression("step", self.known),
            diagram=keys.diagram or "",
            algorithm=self._algorithm(),
            pulls=tuple((pull.arm, pull.reward) for pull in pulls),
            sliders=self.sliders,
            values=self._values,
            drawings=drawings,
            checks=tuple(
                LessonExpression(one, table.line("checks", at), self.known)
                for at, one in enumerate(keys.checks)
            ),
            lines={key: table.line(key) for key in SCENE_KEYS},
        )

    def _check_plots(
        self, key: str, names: Sequence[str], drawings: dict[str, LessonDrawing]
    ) -> None:
        known = [*drawings, *PLOTS, *PLAYED]
        for name in names:
            if name not in known:
                hint = nearest(name, known)
                raise self.table.fault(key, f"unknown plot {quoted(name)}; {hint}")
            if name not in drawings and not self._template:
                raise self.table.fault(key, f"{name} needs an [experiment]")
            if name in PLAYED and (key == "before" or name != names[0]):
                raise self.table.fault(key, f"{name} can only come first in show")

    def _algorithm(self) -> tuple[AlgorithmLine, ...]:
        """Read `algorithm`. Both it and `diagram` need the stage, and they exclude each other."""
        lines = [one.read(_LineKeys) for one in self.table.tables("algorithm", MOST_LINES)]
        if lines and self.keys.diagram:
            raise self.table.fault("algorithm", "stands beside the stage, which a diagram replaces")
        if (lines or self.keys.diagram) and self.keys.show[:1] != (STAGE,):
            raise self.table.fault("algorithm" if lines else "diagram", f'needs show = "{STAGE}"')
        return tuple(AlgorithmLine(line.text, line.during) for line in lines)

    def _picture(self, has_reveal: bool) -> Path | None:
        name, show = self.keys.picture, self.keys.show
        if not name:
            return None
        if show and (self.keys.sketch or show[0] == GAME or not has_reveal):
            raise self.table.fault("picture", "would hide what this scene shows")
        with on_line(self.table.line("picture")):
            return file_within(self._folder, name)
