"""Asking about a column that may hold propensities but has no role."""

from workbench.base.declare import Answer, ask
from workbench.base.declare.errors import quoted
from workbench.data.tables import names
from workbench.data.tables.table import Table

_MOSTLY_CHANCES = 0.9  # of the rows; the others may be gaps or summary rows


def propensity_columns(table: Table) -> list[int]:
    """Return the positions of the columns that are named like a propensity.

    A column with a vague name, such as `p`, must also hold probabilities.
    """
    return [
        at
        for at, name in enumerate(table.names)
        if name in names.PROPENSITIES or (name in names.CHANCES and _holds_chances(table, at))
    ]


def _holds_chances(table: Table, at: int) -> bool:
    values = table.parse([at])[0][0][table.kept]
    return bool(((values > 0) & (values <= 1)).mean() > _MOSTLY_CHANCES and (values < 1).any())


def check_no_propensity(table: Table, used: list[int]) -> None:
    """Raise a `Question` if a column that is not in `used` is named like a propensity."""
    found = table.references(at for at in propensity_columns(table) if at not in used)
    if found:
        raise ask(
            "propensity",
            f"{quoted(found[0])} may be the chance that the logged arm had. If it is, the arms' "
            "plain means can mislead. What is it?",
            *(Answer(f"{name} is that chance", {"propensity": name}) for name in found[:2]),
            Answer("Something else", {"propensity": "none"}),
        )
