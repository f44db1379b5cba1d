"""Tables in the terminal."""

import sys
from collections.abc import Collection, Iterable, Sequence


def print_table(
    headings: Iterable[str], rows: Iterable[Sequence[str]], bold: Collection[tuple[int, int]] = ()
) -> None:
    """The first column holds names, and the others numbers. All text stays text.

    `bold` lists cells by row and column, from 0.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    first, *others = map(Text, headings)
    numbers = (Column(name, justify="right", overflow="fold") for name in others)
    table = Table(Column(first, overflow="fold"), *numbers, box=box.SIMPLE_HEAD, pad_edge=False)
    for down, texts in enumerate(rows):
        styles = ("bold" if (down, across) in bold else "" for across in range(len(texts)))
        table.add_row(*map(Text, texts, styles))
    Console(highlight=False, width=None if sys.stdout.isatty() else 200).print(table)
