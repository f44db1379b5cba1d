"""Refusing, before it is tried, what would not fit in memory."""

from workbench.declare import refuse
from workbench.memory import available

_ALWAYS_FITS = 100_000_000


def check_room(key: str, needed: float, lower: str) -> None:
    """`needed` is in bytes, and `lower` names what the user can lower."""
    if needed > _ALWAYS_FITS and needed > 0.8 * (free := available()):
        sizes = f"{needed / 1e9:,.1f} GB of memory, and {max(free, 0) / 1e9:,.1f} GB is free"
        raise refuse(key, f"this needs {sizes}; lower {lower}")
