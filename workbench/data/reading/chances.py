"""Reading columns of probabilities: propensities, and the chances of a target policy."""

import numpy as np

from workbench.base.declare import refuse
from workbench.data.tables import decimals
from workbench.data.tables.numbers import Form
from workbench.data.tables.table import Floats, Table, Whole

_LEAST = 1e-12  # propensity; a row counts 1 over it, which must stay far from overflow


def read_chances(table: Table, key: str, at: int, rows: Whole) -> Floats:
    """Return the chances at these indices of a column. Only the key `target` allows 0.

    A row is never dropped for its chance, since that would bias the estimates that it corrects.
    """
    values, forms = table.parse([at])
    is_grouped = (forms >= Form.EITHER_POINT) & (table.reading.decimal == "auto")
    if is_grouped.any():  # here 1.000 means 1
        values[is_grouped] /= 1000
        forms[is_grouped] = Form.WHOLE
    chances = decimals.with_mark(table, [at], values, forms)[0][rows]
    least = 0.0 if key == "target" else _LEAST
    if (is_wrong := ~((chances >= least) & (chances <= 1))).any():
        wrong = np.zeros(table.size, bool)
        wrong[rows[is_wrong]] = True
        allowed = "from 0 to 1" if key == "target" else "above 0 and at most 1"
        raise refuse(key, f"must be a chance {allowed}, but is not in {table.name_rows(wrong, at)}")
    return np.asarray(chances)
