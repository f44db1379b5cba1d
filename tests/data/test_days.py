"""A column of dates or timestamps, read by its days."""

import datetime

import numpy as np
import pandas as pd
import pytest

from workbench.base.declare import InputError
from workbench.data.tables.frames import Frame
from workbench.data.tables.table import Reading, Table

DAYS = ["2026-03-13", "2026-02-28", "2026-03-13"]
MOMENTS = np.array(["2026-03-13T23:59:59", "2026-02-28T00:00:00", "2026-03-13T01:02:03"], "M8[s]")


def days(column, name="date", **keys):
    frame = Frame.of({name: column, "reward": [1] * len(column)})
    table = Table(Reading(frame, **keys))
    return table.days("period", 0)


def each_row(labels):
    return [labels.names[code] for code in labels.codes]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S+01:00"),
        *("%Y%m%d", "%d.%m.%Y %H:%M", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d-%b-%y", "%d %B %Y"),
        *("%a, %b %d, %Y", "%Y-%m-%d %H:%M:%S UTC"),
    ],
)
def test_written_dates(form):
    found = days([moment.strftime(form) for moment in MOMENTS.tolist()])
    assert found.names == ("2026-02-28", "2026-03-13")
    assert each_row(found) == DAYS


@pytest.mark.parametrize(
    "column",
    [
        MOMENTS,
        MOMENTS.astype("M8[ns]"),
        MOMENTS.tolist(),
        pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo"),
        [datetime.date.fromisoformat(day) for day in DAYS],
        MOMENTS.astype(np.int64),
        MOMENTS.astype(np.int64) * 1000,
        [20260313, 20260228, 20260313],
    ],
)
def test_typed_dates(column):
    assert each_row(days(column)) == DAYS


def test_what_is_no_date():
    assert days([1, 2, 3]) is None
    assert days(["week 1", "week 2"]) is None
    assert days(["2026-02-28", "2026-02-30"]) is None
    assert days(["", ""]) is None
    assert days(MOMENTS.astype(np.int64), name="user") is None


def test_gaps_and_rows_left_out():
    found = days(["NA", "2026-03-01", "Total"], skip_rows=(4,))
    assert each_row(found) == ["", "2026-03-01", ""]


def test_day_and_month_are_never_guessed():
    assert days(["3/10/2026", "3/9/2026 8:00"]).names == ("3/9/2026", "3/10/2026")
    with pytest.raises(InputError, match="day or its month first"):
        days(["03/09/2026", "04/06/2026"])
