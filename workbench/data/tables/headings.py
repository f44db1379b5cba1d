"""Finding the arms in headings such as "A visitors" and "B visitors"."""

import re

from workbench.data.tables import names
from workbench.data.tables.table import Table


def columns_with(table: Table, word: str) -> dict[str, int]:
    """Map each arm's name to the position of its column whose heading contains `word`.

    The rest of the heading names the arm, or else the row above it does. The result is {} if an arm
    has no name or occurs twice.
    """
    above = table.top.get(table.first_row - 2, [])
    pattern = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", re.IGNORECASE)
    found: dict[str, int] = {}
    for at, name in enumerate(table.names):
        if not pattern.search(name) or name in names.RATES:
            continue
        group = next(filter(None, reversed(above[: at + 1])), "")
        arm = pattern.sub("", name).strip(" _-–:.,()[]/\n") or group
        if not arm or arm in found:
            return {}
        if not re.fullmatch(names.TOTAL_LABEL, arm):
            found[arm] = at
    return found
