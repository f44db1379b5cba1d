"""The text that a figure shows when the pointer hovers over it, stored as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.base.numerals import numeral
from workbench.figures.marks import Mark
from workbench.kernels.layout import Floats

# lines of text, each with the mark whose legend symbol it shows
ReadoutLines = list[tuple[Mark | None, str]]


@dataclass(frozen=True, eq=False)
class Phrase:
    """A template for one line of hover text.

    Each `{}` is filled from `columns`, which holds fixed strings or arrays with one value per
    point.
    """

    template: str
    columns: Sequence[Any] = ()
    key: Mark | None = None

    def at(self, place: int) -> str:
        entries = (one if isinstance(one, str) else one[place] for one in self.columns)
        return self.template.format(
            *(one if isinstance(one, str) else numeral(one) for one in entries)
        )


@dataclass(frozen=True, eq=False)
class Readout:
    """The hover text for a set of data points.

    The point that is nearest in x is described, and y breaks ties. Either x or y may be None.
    """

    phrases: Sequence[Phrase] = ()
    x: Floats | None = None
    y: Floats | None = None

    def reading(self, x: float, y: float, log_x: bool) -> ReadoutLines:
        distances = []
        if self.y is not None:
            distances.append(np.abs(self.y - y))
        if self.x is not None:
            distances.append(np.abs(np.log(self.x / x) if log_x else self.x - x))
        if not distances or not len(distances[0]):
            return []
        place = int(np.lexsort(distances)[0])
        return [(phrase.key, phrase.at(place)) for phrase in self.phrases]
