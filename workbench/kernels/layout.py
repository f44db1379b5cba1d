"""Says where each named value of a rule is in memory, for compiled code and for NumPy alike."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Constants = Mapping[str, float | Sequence[float] | Floats]
Shapes = Mapping[str, tuple[int, ...]]

CHECK_EVERYTHING = os.environ.get("NUMBA_BOUNDSCHECK") == "1"


@dataclass(frozen=True)
class Layout:
    """The names that a rule reads and writes as attributes of its state `s`.

    A *field* is a value that each run has for itself. A run field is one number, an arm field is
    one for each arm, and a shaped field is an array of any size. Memory is counted in *vectors*,
    each with one value for every lane. The run fields come first, then the arm fields, then the
    shaped fields. Run fields and arm fields together are the *plain* fields.

    *Constants* are the same in every run, and are numbers or lists. They are kept in an array of
    their own, with the sizes of the shaped fields. So changing a parameter or a size compiles
    nothing.
    """

    run_fields: tuple[str, ...] = ()
    arm_fields: tuple[str, ...] = ()
    shaped_fields: tuple[tuple[str, int], ...] = ()  # each with its number of axes
    numbers: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    checked: bool = False  # whether an index out of range is reported
    # These are known when a rule is compiled, so code that they switch off costs nothing.
    has_offers: bool = False
    has_states: bool = False

    @classmethod
    def of(
        cls,
        run_fields: Sequence[str],
        arm_fields: Sequence[str],
        shapes: Shapes,
        constants: Constants,
        checked: bool = False,
    ) -> "Layout":
        """Return the layout for these fields and constants.

        Raise `TypeError` if two names clash.
        """
        numbers = tuple(name for name, value in constants.items() if isinstance(value, int | float))
        lists = tuple(name for name in constants if name not in numbers)
        names = ["arms", "truth", *run_fields, *arm_fields, *shapes, *constants]
        if clashes := {name for name in names if names.count(name) > 1}:
            raise TypeError(f"{', '.join(sorted(clashes))}: the name is already in use")
        shaped = tuple((name, len(shape)) for name, shape in shapes.items())
        fields = tuple(run_fields), tuple(arm_fields), shaped
        return cls(*fields, numbers, lists, checked or CHECK_EVERYTHING)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of all fields and constants."""
        shaped = (name for name, _ in self.shaped_fields)
        return (*self.run_fields, *self.arm_fields, *shaped, *self.numbers, *self.lists)

    def plain_vectors(self, arms: int) -> int:
        """Return how many vectors the run fields and the arm fields take."""
        return len(self.run_fields) + len(self.arm_fields) * arms

    def vectors(self, arms: int, shapes: Shapes) -> int:
        """Return how many vectors all fields take."""
        return self.plain_vectors(arms) + sum(map(_size, shapes.values()))

    def entry(self, name: str) -> int:
        """Return the index at which a constant or a shaped field is described in `pack`'s array.

        A number's entry is its value. A list's is its start and its length, and a shaped field's is
        its start and its shape.
        """
        widths = dict.fromkeys(self.numbers, 1) | dict.fromkeys(self.lists, 2)
        widths |= {field: 1 + axes for field, axes in self.shaped_fields}
        names = list(widths)
        return sum(widths[earlier] for earlier in names[: names.index(name)])

    def pack(self, arms: int, shapes: Shapes, constants: Constants) -> Floats:
        """Return the constants as one array: every `entry`, and then the contents of the lists.

        A final 0 gives even an empty list something to point to.
        """
        lists = [np.asarray(constants[name], np.float64) for name in self.lists]
        entries = [constants[name] for name in self.numbers]
        start = len(entries) + 2 * len(lists) + sum(1 + len(shape) for shape in shapes.values())
        for values in lists:
            entries += [start, len(values)]
            start += len(values)
        start = self.plain_vectors(arms)
        for shape in shapes.values():
            entries += [start, *shape]
            start += _size(shape)
        return np.concatenate([np.array(entries, np.float64), *lists, [0.0]])

    def start_of(self, name: str, arms: int) -> int:
        """Return the index of the first vector of a run field or an arm field."""
        if name in self.run_fields:
            return self.run_fields.index(name)
        return len(self.run_fields) + self.arm_fields.index(name) * arms

    def place(self, name: str, arms: int, packed: Floats | None) -> tuple[int, tuple[int, ...]]:
        """Return the index of a field's first vector, and its shape.

        Only a shaped field needs `packed`, the array from `pack`.
        """
        if name in self.run_fields:
            return self.start_of(name, arms), ()
        if name in self.arm_fields:
            return self.start_of(name, arms), (arms,)
        assert packed is not None
        entry = self.entry(name)
        axes = dict(self.shaped_fields)[name]
        start, *shape = (int(number) for number in packed[entry : entry + 1 + axes])
        return start, tuple(shape)

    def field(self, name: str, vectors: Floats, arms: int, packed: Floats | None = None) -> Floats:
        """Return a view of one field of `vectors`, whose last axis is this layout's memory."""
        start, shape = self.place(name, arms, packed)
        values = vectors[..., start : start + math.prod(shape)]
        return values.reshape((*vectors.shape[:-1], *shape))


# What only some testbeds tell an agent. It follows the context in memory, and a rule reaches it
# with `memory.extras(s)`. `available` is 1 for each arm that is on offer, and 0 for the others.
EXTRAS = Layout(("next_segment", "carry"), ("available", "next_available"))
# A layout with this number has `s.arm_features`, which follows the extras in memory.
ARM_FEATURE_COUNT = "arm_feature_count"


def _size(shape: tuple[int, ...]) -> int:
    """Return a shaped field's size. It is at least 1, since a bad index is redirected to 0."""
    return max(math.prod(shape), 1)
