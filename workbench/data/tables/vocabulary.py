"""Reading a column that holds only a few different words, such as two outcomes."""

import numpy as np

from workbench.data.tables import names
from workbench.data.tables.numbers import is_missing
from workbench.data.tables.table import Floats, Table

_MOST_SPELLINGS = 50  # two words and the words for "missing" have far fewer spellings


def words_in(table: Table, at: int) -> tuple[list[str], Floats]:
    """Return a column's distinct words in lower case, and each row's index in that list.

    The index is NaN for a missing value. With too many words, no indices are returned.
    """
    spellings, codes = table.spellings(at, _MOST_SPELLINGS)
    if len(spellings) > _MOST_SPELLINGS:
        return spellings, np.empty(0)
    gaps = {names.folded(word) for word in table.reading.missing or ()}
    folded = [names.folded(spelling) for spelling in spellings]
    present = {folded[code] for code in np.unique(codes[table.kept]).tolist()}
    words = sorted(word for word in present - gaps if not is_missing(word))
    places = np.array([words.index(word) if word in words else np.nan for word in folded])
    return words, np.where(table.kept, places[codes], np.nan)
