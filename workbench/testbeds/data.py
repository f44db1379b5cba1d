"""A testbed made from the user's own observations."""

import dataclasses
import functools
from collections.abc import Mapping

import numpy as np

from workbench.base.declare import Answer, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.context import Context
from workbench.data.model.log import Log
from workbench.data.tables.table import Floats
from workbench.kernels.lanes import Bits, Lanes, State, lanes
from workbench.kernels.layout import Constants, Shapes
from workbench.testbeds import replaying, resampling, row_context
from workbench.testbeds.data_keys import DataKeys
from workbench.testbeds.problem import Feature, Interval, Problem, Support
from workbench.testbeds.replaying import ReplayedLog
from workbench.testbeds.resampling import SegmentedLog, draw_reward
from workbench.testbeds.rules import TestbedRules
from workbench.testbeds.segments import draw_segment

# The window makes a new testbed after every edit, and the same log need not be worked out again.
_replayed = functools.lru_cache(maxsize=1)(ReplayedLog)
_segmented = functools.lru_cache(maxsize=1)(SegmentedLog.of)


def _best_rise(columns: tuple[Floats, ...]) -> Floats:
    """Return how much each row adds to the largest of the columns' running totals."""
    best = functools.reduce(np.maximum, map(np.cumsum, columns))
    return np.diff(best, prepend=0.0)


def _behind_best_column(s: State, mean: Lanes, reward: Lanes, t: int) -> Lanes:
    """Return a pull's regret on a replayed table: the best column's gain minus the reward."""
    return s.best_rise[lanes(t - 1)] - reward


class Data(DataKeys):
    """Rewards from a log or a table of your own. The true means are the file's means."""

    kind = "data"
    title = "Data file"
    rule_text = "R is one of the arm's rewards in the file"

    @functools.cached_property
    def replayed_log(self) -> ReplayedLog | None:
        """The log to replay, or None if the file is a table or is resampled."""
        log = self.observed().clean
        if isinstance(log, Log) and self.mode == "replay":
            return _replayed(log, self.propensity)
        return None

    @functools.cached_property
    def segmented_log(self) -> SegmentedLog | None:
        """The log grouped by segment, or None unless a log with a context is being resampled."""
        log = self.observed().clean
        if isinstance(log, Log) and log.context and self.mode == "resample":
            return _segmented(log)
        return None

    def _log_context(self) -> Context | None:
        log = self.observed().clean
        return log.context if isinstance(log, Log) else None

    def first_means(self) -> tuple[float, ...]:
        return self.observed().means

    def listed(self) -> tuple[float, ...]:
        return () if self.context else self.first_means()

    def arm_count(self) -> int:
        return len(self.arm_names())

    def arm_names(self) -> tuple[str, ...]:
        return self.observed().labels

    def context_features(self) -> tuple[Feature, ...]:
        return self._features

    @functools.cached_property
    def _features(self) -> tuple[Feature, ...]:
        if self.segmented_log:
            return tuple(Feature(name, 0.0, 1.0) for name in self.segment_names())
        context = self._log_context()
        return row_context.features_of(context) if context else ()

    def is_one_hot(self) -> bool:
        context = self._log_context()
        return bool(self.segmented_log or (context and row_context.is_one_hot(context)))

    def segment_names(self) -> tuple[str, ...]:
        context = self._log_context()
        return context.segments.names if context and context.segments else ()

    def segment_contexts(self) -> Floats:
        context = self._log_context()
        if self.segmented_log or context is None:
            return super().segment_contexts()
        return row_context.segment_contexts(context)

    def segment_shares(self) -> Floats:
        log = self.observed().clean
        assert isinstance(log, Log)
        return resampling.segment_shares(log)

    def segment_means(self) -> Floats:
        if self.segmented_log:
            return self.segmented_log.means
        return np.full((len(self.segment_names()), self.arm_count()), np.nan)

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        if self.segmented_log:
            return contexts @ self.segmented_log.means
        return super().means_at(contexts, drawn)

    def problem(self, horizon: int) -> Problem:
        return dataclasses.replace(super().problem(horizon), has_truth=not self.replayed_log)

    def shapes(self) -> Shapes:
        return replaying.SHAPES if self.replayed_log else {}

    def rules(self) -> TestbedRules:
        if self.replayed_log:
            return replaying.RULES
        rules = super().rules()
        if self.segmented_log:
            return rules._replace(move=draw_segment, pay=resampling.pay_in_segment)
        return rules._replace(loss=_behind_best_column) if self.mode == "replay" else rules

    def constants(self) -> Constants:
        if self.replayed_log:
            return self.replayed_log.constants()
        if self.segmented_log:
            return self.segmented_log.constants
        observed = self.observed()
        return {
            **resampling.reward_constants(observed),
            "replay": self.mode == "replay",
            "best_rise": _best_rise(observed.rewards) if self.mode == "replay" else [0.0],
        }

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        if s.replay:
            return s.rewards[s.first[arm] + lanes(t - 1)]
        return draw_reward(s, arm, luck)

    def bounds(self) -> Interval | None:
        return self.observed().limits if self.observed().two_valued else None

    def is_rate(self) -> bool:
        return self.observed().two_valued

    def likely(self, horizon: int) -> Interval:
        low, high = self.observed().limits
        return low, high if high > low else low + 1

    def noise(self, mean: float) -> float:
        return (self.segmented_log.groups if self.segmented_log else self.observed()).largest_sd

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        observed = self.observed()
        if found := self.segmented_log:  # the arm's rewards in the segment that has this mean
            observed = found.groups
            arm += self.arm_count() * int(np.abs(found.means[:, arm] - mean).argmin())
        some = slice(None, None, len(observed.rewards[arm]) // 20_000 + 1)
        values, places = np.unique(observed.rewards[arm][some], return_inverse=True)
        counts = np.bincount(places, observed.weights_of(arm)[some])
        if len(values) <= 12:
            return values, counts / counts.sum(), True
        heights, edges = np.histogram(values, 24, weights=counts)
        return np.repeat(edges, 2)[1:-1], np.repeat(heights, 2).astype(float), False

    def check_horizon(self, steps: int) -> None:
        if self.replayed_log:
            self.replayed_log.check(steps)
            return
        rows = len(self.observed().rewards[0])
        if self.mode == "replay" and steps > rows:
            reason = f"replay has only {rows:,} usable rows for {steps:,} steps"
            if self.checksum == self.read_checksum() and steps <= self.observed().clean.row[-1]:
                # It was saved by a release that took subtotals for rows, and must still load.
                answer = Answer("Resample", {"mode": "resample"})
                raise ask("mode", f"{reason}. Lower steps, or resample.", answer)
            raise refuse("mode", f"{reason}; lower steps, or resample", mode="resample")

    def support(self) -> Support | None:
        found = self.replayed_log
        return Support(found.supply, found.variance) if found else None

    def doubt(self) -> str:
        if self.replayed_log:
            return self.replayed_log.doubt
        if self.segmented_log:
            return self.segmented_log.doubt
        return "" if self.mode == "replay" else self.observed().doubt

    def notes(self) -> list[str]:
        notes = super().notes()
        if self.metric() and not self.known_better():
            sought = f"Agents seek more of {quoted(self.metric())}."
            notes.append(f'{sought} If less is better, set better = "less".')
        return [*notes, self._yardstick_note()]

    def _yardstick_note(self) -> str:
        name = self.reading().origin.name
        if found := self.replayed_log:
            return (
                f"This replay rests on {found.rows:,} rows of {name}, of which an agent can use "
                f"about {found.supply:,.0f}. All runs share them, and the intervals allow for that."
            )
        yardstick = f"the means in {name}, which only estimate the real ones"
        if self.segmented_log:
            rows = sum(self.observed().counts)
            segments = len(self.segment_names())
            yardstick += f"; they rest on {rows:,.0f} rows in {segments:,} segments"
        if self.mode == "replay":
            yardstick = f"what the best single column of {name} paid so far, and may be negative"
        return f"Regret is measured against {yardstick}."
