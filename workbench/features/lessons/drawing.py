"""The figures that a lesson describes itself, with expressions for their marks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.base.declare import Spec, nearest, option
from workbench.features.lessons.expression import LessonExpression, Scope
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.settings import TEXT, Settings, check_span, flag, span, texts, words
from workbench.figures.figure import Figure
from workbench.figures.marks import Area, Bars, Guides, Line, Mark, Points
from workbench.figures.scale import Axis, Span
from workbench.figures.theme import Theme
from workbench.kernels.layout import Floats

MOST_MARKS = 12
KINDS = ("line", "points", "bars", "area", "rule")
_EXTRAS = ("x", "from", "error", "where")
# These differ from the agents' colours, so that no curve is mistaken for an agent.
_PALETTE = ("#5560d6", "#d99a2b", "#1c9aa0", "#c2408f", "#8a5cc7", "#7a9a3a")


class _MarkKeys(Spec):
    """The settings of a mark that are not expressions."""

    name: str = words("Its label, and what `given` and `sketch` call it.")
    colour: str | None = option(None, "A colour's name.", forms="text", unset="the next in turn")
    dashed: bool = flag("Whether a line is dashed.")
    size: float = option(1, "A factor for its width.", low=0.1, high=5)


@dataclass(frozen=True)
class MarkRecipe:
    """One mark of a drawing, before its numbers are worked out."""

    kind: str
    name: str
    y: LessonExpression  # for the kind "rule", this is its place on the x axis
    extras: Mapping[str, LessonExpression]
    colour: str
    dashed: bool
    size: float

    @classmethod
    def read(
        cls, table: Settings, x: LessonExpression | None, known: Collection[str], at: int
    ) -> Self:
        """Read a mark's table.

        Args:
            table: its settings.
            x: the figure's x, which serves if the mark has none.
            known: the names that its expressions may use.
            at: its place among the figure's marks, from 0, which chooses its default colour.
        """
        keys = table.read(_MarkKeys, *KINDS, *_EXTRAS)
        given = {key: one for key in (*KINDS, *_EXTRAS) if (one := table.expression(key, known))}
        kinds = [kind for kind in KINDS if kind in given]
        if len(kinds) != 1:
            raise table.fault((), f"needs exactly one of {', '.join(KINDS)}")
        if x:
            given.setdefault("x", x)
        if "x" not in given and kinds != ["rule"]:
            raise table.fault((), "needs an x, of its own or of its figure")
        usual = "muted" if kinds == ["rule"] else at % len(_PALETTE) + 1
        colour = keys.colour or str(usual)
        y = given.pop(kinds[0])
        return cls(kinds[0], keys.name, y, given, colour, keys.dashed, keys.size)

    def _columns(self, scope: Scope) -> dict[str, Floats]:
        """Evaluate the mark's expressions into arrays of equal length, sorted by x."""
        found = {key: one.numbers(scope) for key, one in {"y": self.y, **self.extras}.items()}
        if len({len(values) for values in found.values()} - {1}) > 1:
            sizes = ", ".join(f"{key} has {len(values):,}" for key, values in found.items())
            raise LessonError(self.y.line, f"a mark's lists must be equally long, but {sizes}")
        columns = dict(zip(found, np.broadcast_arrays(*found.values()), strict=True))
        is_shown = np.all([np.isfinite(values) for values in columns.values()], axis=0)
        if "where" in columns:
            is_shown &= columns["where"] != 0
        order = np.argsort(columns["x"][is_shown], kind="stable")
        return {key: values[is_shown][order] for key, values in columns.items()}

    def mark(self, scope: Scope, colours: Mapping[str, str]) -> Mark | None:
        """Make the mark, or return None if it has no points. `colours` maps names to colours."""
        if self.colour not in colours:
            reason = f"unknown colour; {nearest(self.colour, colours)}"
            raise LessonError(self.y.line, reason)
        name = self.name
        colour = colours[self.colour]
        size = self.size
        if self.kind == "rule":
            places = self.y.numbers(scope)[:100]
            return Guides(word=name, colour=colour, x=places[np.isfinite(places)], width=size)
        columns = self._columns(scope)
        x = columns["x"]
        y = columns["y"]
        error = columns.get("error")
        if not len(x):
            return None
        base = columns.get("from", np.zeros(len(x)))
        if self.kind == "line":
            width = size * (1.3 if self.dashed else 2.0)
            return Line(
                name=name, colour=colour, x=x, y=y, error=error, width=width, dashed=self.dashed
            )
        if self.kind == "points":
            return Points(name=name, colour=colour, x=x, y=y, error=error, size=8 * size)
        if self.kind == "bars":
            return Bars(name=name, colour=colour, x=x, low=base, high=y, widest=48 * size)
        around_x, around_y = np.append(x, x[::-1]), np.append(y, base[::-1])
        return Area(name=name, colour=colour, x=around_x, y=around_y, opacity=0.4, edge=0)


class _AxisKeys(Spec):
    """The settings of an axis."""

    label: str = words("The words along the axis.")
    range: Span | None = span("Its two ends.", unset="follows the marks")
    log: bool = flag("Whether it is logarithmic.")
    percent: bool = flag("Whether its ticks are percentages.")
    whole: bool = flag("Whether its ticks are whole numbers.")
    names: tuple[str, ...] = texts("Names for the places 1, 2, 3 and so on.", most=40)

    def check(self) -> None:
        check_span(self.range, self.log)

    def axis(self) -> Axis:
        names = {float(at): name for at, name in enumerate(self.names, 1)}
        return Axis(
            self.label,
            self.range or ((0.4, len(names) + 0.6) if names else None),
            log=self.log,
            percent=self.percent,
            whole=self.whole,
            names=names or None,
            grid=not names,
        )


@dataclass(frozen=True)
class LessonDrawing:
    """A figure that a lesson describes, before its numbers are worked out."""

    title: str
    x: Axis
    y: Axis
    recipes: tuple[MarkRecipe, ...]

    @classmethod
    def read(cls, table: Settings, known: Collection[str]) -> Self:
        """Read a figure's table. `known` are the names that its expressions may use."""
        table.allow("title", "x", "x_axis", "y_axis", "marks")
        x = table.expression("x", known)
        marks = enumerate(table.tables("marks", MOST_MARKS))
        recipes = tuple(MarkRecipe.read(mark, x, known, at) for at, mark in marks)
        if not recipes:
            raise table.fault("marks", "is missing: a figure needs something to draw")
        axes = [table.table(key).read(_AxisKeys).axis() for key in ("x_axis", "y_axis")]
        return cls(table.value("title", TEXT), axes[0], axes[1], recipes)

    def figure(self, scope: Scope, theme: Theme, agents: Mapping[str, str]) -> Figure:
        """Work out the figure. `agents` holds each agent's colour, by name."""
        colours = {str(at): theme.legible(colour) for at, colour in enumerate(_PALETTE, 1)}
        colours |= {"ink": theme.ink, "muted": theme.muted, "alert": theme.danger, **agents}
        colours["faint"] = theme.faded(theme.muted, 0.55)
        marks = [recipe.mark(scope, colours) for recipe in self.recipes]
        return Figure(self.title, self.x, self.y, [mark for mark in marks if mark])
