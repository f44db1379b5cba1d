"""The fields of a table in memory: their text in one buffer, and where each of them ends."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.declare import refuse
from workbench.data.tables.limits import check_size
from workbench.data.tables.spans import PADDING, Indices, Spans

_MOST_OVERFLOWS = 10  # rows with too many fields that are remembered for a message


class Block(NamedTuple):
    """Some rows of a table as bytes. Each field is stripped, and ends with a zero byte."""

    content: bytes
    ends: Indices  # where those zero bytes are
    counts: Indices  # how many fields each row has, which is at least one

    @classmethod
    def of(cls, fields: Iterable[str], counts: Indices) -> Block:
        """Pack fields into a block. `counts` says how many of them each row has."""
        content = "\0".join(itertools.chain(map(str.strip, fields), [""])).encode(errors="replace")
        ends = np.flatnonzero(np.frombuffer(content, np.uint8) == 0)
        if len(ends) != counts.sum():
            raise refuse("table", "has text that holds the binary character NUL")
        return cls(content, ends, counts)


@dataclass(frozen=True, eq=False)
class Grid:
    """The text of all fields. Rows and columns count from 0, and short rows end in empty fields."""

    content: bytearray = field(repr=False)
    starts: NDArray[np.uint32]  # the offset of each row in `content`
    ends: NDArray[Any]  # each field's end as an offset from its row's start, by row and column
    overflows: dict[int, str]  # the first extra field of the first few rows that are too long
    # A data frame's columns of numbers are kept as they are. Their fields in the text are empty.
    stored: dict[int, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, blocks: Iterable[Block], width: int, ignored: Collection[int] = ()) -> Grid:
        """Join blocks into a grid of this width. The `ignored` rows may be longer than that."""
        content = bytearray()
        starts, ends = [np.empty(0, np.uint32)], [np.empty((0, width), np.uint8)]
        overflows: dict[int, str] = {}
        rows = 0
        for block in blocks:
            check_size(rows + len(block.counts), width)
            row_ends = block.ends[np.cumsum(block.counts) - 1]
            row_starts = np.concatenate([[0], row_ends[:-1] + 1])
            starts.append((row_starts + len(content)).astype(np.uint32))
            ends.append(_ends_in_rows(block, row_starts, row_ends, width))
            if len(overflows) < _MOST_OVERFLOWS and block.counts.max() > width:
                last_ends = row_starts + ends[-1][:, -1]
                # The extra fields are all empty if there is only a zero byte for each.
                for row in np.flatnonzero(row_ends - last_ends > (block.counts - width).clip(0)):
                    if rows + row not in ignored and len(overflows) < _MOST_OVERFLOWS:
                        rest = block.content[last_ends[row] : row_ends[row]].lstrip(b"\0")
                        overflows[rows + int(row)] = rest.partition(b"\0")[0].decode()
            content += block.content
            rows += len(block.counts)
        content += PADDING
        return cls(content, np.concatenate(starts), np.concatenate(ends), overflows)

    def below(self, rows: int) -> Grid:
        """Return the grid without its first `rows` rows. It must have no `stored` columns."""
        overflows = {row - rows: text for row, text in self.overflows.items() if row >= rows}
        return Grid(self.content, self.starts[rows:], self.ends[rows:], overflows)

    def spans(self, positions: Sequence[int], rows: slice | Indices) -> Spans:
        """Return the text in these columns and rows, one column after another."""
        columns = np.array(positions, np.intp)
        ends = self.ends[rows].T
        starts = ends[columns - 1].astype(np.intp) + 1
        starts[columns == 0] = 0
        lengths = np.maximum(ends[columns] - starts, 0)
        starts += self.starts[rows]
        return Spans(self.content, starts.ravel(), lengths.ravel())

    def texts(self, positions: Sequence[int], rows: Indices) -> list[list[str]]:
        """Return a list for each of these columns, with its fields in these rows."""
        written = iter(self.spans([at for at in positions if at not in self.stored], rows).texts())
        return [
            spelt(self.stored[at][rows])
            if at in self.stored
            else list(itertools.islice(written, len(rows)))
            for at in positions
        ]

    def filled(self) -> NDArray[np.bool_]:
        """Tell which rows hold anything."""
        filled = self.ends[:, 0] > 0
        for numbers in self.stored.values():
            filled |= numbers == numbers  # only NaN differs from itself
        doubtful = np.flatnonzero(~filled)
        ends = self.ends[doubtful]
        filled[doubtful] = (ends[:, 1:] - ends[:, :-1] > 1).any(axis=1)
        return filled


def spelt(numbers: NDArray[Any]) -> list[str]:
    """Write stored numbers as a CSV file would have them, with nothing for NaN."""
    return ["" if number != number else str(number) for number in numbers.tolist()]


def _ends_in_rows(block: Block, row_starts: Indices, row_ends: Indices, width: int) -> NDArray[Any]:
    lengths = row_ends - row_starts
    dtype = np.min_scalar_type(lengths.max())
    within = (block.ends - np.repeat(row_starts, block.counts)).astype(dtype)
    if (block.counts == width).all():
        return within.reshape(-1, width)
    firsts = np.cumsum(block.counts) - block.counts
    columns = np.arange(len(within)) - np.repeat(firsts, block.counts)
    ends = np.repeat(lengths.astype(dtype), width).reshape(-1, width)
    ends[np.arange(width) < block.counts[:, None]] = within[columns < width]
    return ends
