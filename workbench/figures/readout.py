"""What a figure shows under the pointer, as data. Only the place pointed at becomes text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.base.numerals import numeral
from workbench.figures.marks import Mark
from workbench.kernels.layout import Floats

Reading = list[tuple[Mark | None, str]]  # lines of text, each with the mark whose key it shows


@dataclass(frozen=True, eq=False)
class Phrase:
    """One line of a read-out. Each `{}` takes a text, or a column with an entry for each place."""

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
    """The phrases for a set of places.

    The place that is nearest in x is shown, and y decides between equally near ones. Either x or y
    may be left out.
    """

    phrases: Sequence[Phrase] = ()
    x: Floats | None = None
    y: Floats | None = None

    def reading(self, x: float, y: float, log_x: bool) -> Reading:
        distances = []
        if self.y is not None:
            distances.append(np.abs(self.y - y))
        if self.x is not None:
            distances.append(np.abs(np.log(self.x / x) if log_x else self.x - x))
        if not distances or not len(distances[0]):
            return []
        place = int(np.lexsort(distances)[0])
        return [(phrase.key, phrase.at(place)) for phrase in self.phrases]
