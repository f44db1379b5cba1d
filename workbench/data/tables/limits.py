"""The limits on a table's size, and the errors for a table that is too large."""

from workbench.base.declare import InputError, refuse
from workbench.base.memory import available

LARGEST_FILE = 2**30  # bytes, once it is unpacked
MOST_COLUMNS = 10_010  # one for each of 10,000 arms, and a few for dates and ids
MOST_FIELDS = 250_000_000  # about as many as the largest file holds
LONGEST_ROW = 4_000_000  # characters
_ALWAYS_FITS = 100_000_000  # bytes; for less, the system is not asked what is free
_USABLE_SHARE = 0.8  # of the free memory, since the estimates are rough
_BYTES_FOR_A_FIELD = 4  # a few characters, and where they end


def check_memory(key: str, needed: float, lower: str) -> None:
    """Raise `InputError` about the setting `key` if `needed` bytes of memory are not free.

    `lower` names what the user can reduce, for the message.
    """
    if needed > _ALWAYS_FITS and needed > _USABLE_SHARE * (free := available()):
        sizes = f"{needed / 1e9:,.1f} GB of memory, and {max(free, 0) / 1e9:,.1f} GB is free"
        raise refuse(key, f"this needs {sizes}; lower {lower}")


def check_size(rows: int, columns: int) -> None:
    """Raise `InputError` if a table has too many columns or fields, or needs too much memory."""
    if columns > MOST_COLUMNS:
        raise refuse("file", f"has {columns:,} columns; the limit is {MOST_COLUMNS:,}")
    if rows * columns > MOST_FIELDS:
        size = f"has {rows:,} or more rows of {columns:,} columns"
        raise refuse("file", f"{size}; the limit is {MOST_FIELDS:,} fields")
    check_memory("file", _BYTES_FOR_A_FIELD * rows * columns, "the number of columns or of rows")


def too_large(name: str) -> InputError:
    """Return the error for a file that is past the limit of size."""
    return refuse("file", f"{name} is larger than the limit of {LARGEST_FILE >> 30} GB, unpacked")


def too_long(name: str) -> InputError:
    """Return the error for a file with a row that is past the limit of length."""
    return refuse("file", f"{name} has a row longer than the limit of {LONGEST_ROW:,} characters")
