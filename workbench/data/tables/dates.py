"""Reading dates and timestamps as people write them, and reducing each to its day."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.numbers import is_missing
from workbench.data.tables.spans import DIGITS_ALIKE, Indices, Spans, grouped

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_TIME = rb"(?:T|,? +(?:at )?)[0-9]{1,2}[:.][0-9]{2}(?:[^a-z]|[ap]\.?m)*$"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})"
_DAY = "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_NAMED_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_SURE_FORMS = (
    "(?P<year>[0-9]{4})[-/.年] ?(?P<month>[0-9]{1,2})[-/.月] ?(?P<day>[0-9]{1,2})[.日]?",
    "(?P<year>(?:19|20)[0-9]{2})(?P<month>[0-9]{2})(?P<day>[0-9]{2})",
    rf"(?P<day>[0-9]{{1,2}})\. ?(?P<month>[0-9]{{1,2}})\. ?{_YEAR}",
    rf"{_WEEKDAY}{_DAY}\.?[- ]{_NAMED_MONTH},?[- ]{_YEAR}",
    f"{_WEEKDAY}{_NAMED_MONTH} {_DAY},? {_YEAR}",
)
_DAY_FIRST = f"(?P<day>[0-9]{{1,2}})[-/](?P<month>[0-9]{{1,2}})[-/]{_YEAR}"
_MONTH_FIRST = f"(?P<month>[0-9]{{1,2}})[-/](?P<day>[0-9]{{1,2}})[-/]{_YEAR}"
# The Unix times that are accepted, in seconds: from September 2001 to 2096.
_EARLIEST, _LATEST = 1e9, 4e9
_SECONDS_IN_A_DAY = 86_400
_FIRST_OLD_YEAR = 69  # for two-digit years; POSIX reads 69 as 1969 and 68 as 2068


def without_times(spans: Spans) -> Spans:
    """Cut the time of day, and any time zone after it, from the end of each field."""
    examples, among = spans.distinct(DIGITS_ALIKE)
    lengths = [len(re.sub(_TIME, b"", example.encode())) for example in examples]
    return Spans(spans.content, spans.starts, np.array(lengths, np.intp)[among])


def is_date(field: str) -> bool:
    """Tell whether a field is a date, with or without a time of day."""
    date = re.sub(_TIME, b"", field.encode()).decode()
    return any(_day(date, form) for form in (*_SURE_FORMS, _DAY_FIRST, _MONTH_FIRST))


def day_names(key: str, dates: Sequence[str]) -> tuple[list[str], list[int]] | None:
    """Return the distinct days in order of time, and each date's index in that list.

    A missing date has the day "". The result is None if some field is no date. Where nothing
    shows whether the day or the month comes first, as in 03/04/2026, days keep their spelling.
    """
    sure = ["" if is_missing(date) else _sure_day(date) for date in dates]
    readings = []
    for form in (_DAY_FIRST, _MONTH_FIRST):
        days = [
            _day(date, form) if day is None else day for date, day in zip(dates, sure, strict=True)
        ]
        if None not in days and any(days):
            readings.append(_ranked([day or "" for day in days]))
    if not readings:
        return None
    (names, places), (other_names, other_places) = readings[0], readings[-1]
    if places != other_places:
        doubtful = next(
            date for date, a, b in zip(dates, places, other_places, strict=True) if a != b
        )
        raise refuse(
            key,
            f"{quoted(doubtful)} could have its day or its month first, and the order of the days "
            "depends on that; write the dates with the year first, as in 2026-03-04",
        )
    if names != other_names:
        spelling = dict(zip(places, dates, strict=True))
        names = [name and spelling[place] for place, name in enumerate(names)]
    return names, places


def unix_days(times: NDArray[np.float64]) -> tuple[list[str], Indices] | None:
    """Return the distinct UTC days of Unix times, and each time's index in that list.

    NaN is a missing time. The result is None if the numbers do not look like Unix times.
    """
    first, last = np.fmin.reduce(times), np.fmax.reduce(times)
    for ticks in (1, 1e3, 1e6, 1e9):
        if first >= _EARLIEST * ticks and last < _LATEST * ticks:
            days = np.nan_to_num(times / (ticks * _SECONDS_IN_A_DAY)).astype(np.int64)
            examples, among = grouped(days)
            found = [str(np.datetime64(day, "D")) if day else "" for day in days[examples].tolist()]
            names, places = _ranked(found)
            return names, np.array(places)[among]
    return None


def _ranked(days: list[str]) -> tuple[list[str], list[int]]:
    places = {day: place for place, day in enumerate(sorted(set(days)))}
    return list(places), [places[day] for day in days]


def _sure_day(date: str) -> str | None:
    return next(filter(None, (_day(date, form) for form in _SURE_FORMS)), None)


def _day(date: str, form: str) -> str | None:
    """Return a date as YYYY-MM-DD, or None if it is invalid or does not match `form`."""
    if not (found := re.fullmatch(form, date.lower())):
        return None
    year, month = int(found["year"]), found["month"]
    if len(found["year"]) == 2:
        year += 2000 if year < _FIRST_OLD_YEAR else 1900
    if not month.isdecimal():
        month = next((str(n) for n, name in enumerate(_MONTHS, 1) if name.startswith(month)), "0")
    try:
        return datetime.date(year, int(month), int(found["day"])).isoformat()
    except ValueError:
        return None
