"""How long the rest of a job will take."""

import math
import time


class Countdown:
    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None

    def seconds_left(self, done: float, total: float) -> float:
        now = time.monotonic()
        self._start = began, first = self._start or (now, done)
        known = now - began > 0.3 and done > first
        return (total - done) * (now - began) / (done - first) if known else math.nan
