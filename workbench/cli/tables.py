"""Tables in the terminal."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.base.text_table import TextTable


def print_table(table: "TextTable") -> None:
    """Print a table in the terminal, without its note. Its text is never read as Rich markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    printed = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for at, heading in enumerate(table.headings):
        printed.add_column(
            Text(heading), justify="left" if at < table.names else "right", overflow="fold"
        )
    for down, texts in enumerate(table.rows):
        styles = ("bold" if (down, across) in table.bold else "" for across in range(len(texts)))
        printed.add_row(*map(Text, texts, styles))
    Console(highlight=False, width=None if sys.stdout.isatty() else 200).print(printed)
