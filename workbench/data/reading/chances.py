"""Reading columns of probabilities: the logged propensities, and those of a target policy."""

import numpy as np

from workbench.base.declare import refuse
from workbench.data.tables import decimals
from workbench.data.tables.numbers import Form
from workbench.data.tables.table import Floats, Table, Whole

_LEAST = 1e-12  # the least propensity; a row's weight is 1 / propensity, which must not overflow


def read_chances(table: Table, key: str, at: int, rows: Whole) -> Floats:
    """Read probabilities from these `rows` of a column. 0 is allowed only for "target".

    A bad value raises `InputError` about the setting `key`. Dropping its row would bias the
    estimates.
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
