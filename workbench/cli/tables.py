"""Tables in the terminal."""

import sys
from collections.abc import Iterable, Sequence


def print_table(headings: Iterable[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column holds names, and the others numbers. All text stays text."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    first, *others = headings
    numbers = (Column(name, justify="right", overflow="fold") for name in others)
    table = Table(Column(first, overflow="fold"), *numbers, box=box.SIMPLE_HEAD, pad_edge=False)
    for texts in rows:
        table.add_row(*map(Text, texts))
    Console(highlight=False, width=None if sys.stdout.isatty() else 200).print(table)
