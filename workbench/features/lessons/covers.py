"""A lesson's cover: its small picture in the list of lessons. It needs no simulation."""

from dataclasses import replace

from workbench.base.declare import InputError
from workbench.features.lessons.expression import Value
from workbench.features.lessons.lesson import Lesson
from workbench.figures.figure import Figure
from workbench.figures.theme import Theme


class _Formulas:
    """The scope of a cover's expressions, in which there are no names and no results."""

    def named(self, name: str) -> Value:
        raise InputError(f"a cover cannot use {name}")

    def result(self, function: str, arguments: list[Value]) -> Value:
        raise InputError(f"a cover cannot use {function}()")


def cover(lesson: Lesson, theme: Theme) -> Figure:
    """Return a lesson's cover, with no ticks. The figure is empty if the lesson has none."""
    if lesson.cover is None:
        return Figure()
    figure = lesson.cover.figure(_Formulas(), theme, {})
    x, y = (replace(axis, names={}, grid=False) for axis in (figure.x, figure.y))
    return replace(figure, x=x, y=y)
