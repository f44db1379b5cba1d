"""Estimates how long the rest of some work will take."""

import math
import time


class Countdown:
    """Estimates the time left for some work, assuming that it keeps its average speed so far."""

    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None

    def seconds_left(self, done: float, total: float) -> float:
        """Return the seconds until `done` reaches `total`, or NaN if it is too early to say."""
        now = time.monotonic()
        self._start = began, first = self._start or (now, done)
        known = now - began > 0.3 and done > first
        return (total - done) * (now - began) / (done - first) if known else math.nan
