"""Many simulated tests of one strategy, and how each ended."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.agents import Agent
from workbench.base.background import checkpoint
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.experiment.scores import REGRET, STOP_STEP, STOPPED, WRONG
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.strategies import AlwaysValid, Looks
from workbench.features.abtest.planning.traffic import Traffic
from workbench.kernels.layout import Floats
from workbench.stats.tally import Tally, ratio
from workbench.stats.winners import Flags


@dataclass(frozen=True)
class Trial:
    """Many simulated tests of one strategy. Each array has a value for each test."""

    stopped: Flags
    right: Flags  # the best variant beat the control; or the control is the best, and won
    outright: Flags  # the best variant won against every other
    day: Floats  # the day of the verdict, or the last day if there was none
    lost: Floats

    def right_by(self, days: Floats) -> Floats:
        return np.searchsorted(np.sort(self.day[self.right]), days, "right") / len(self.day)


def share_error(share: float, runs: int) -> float:
    return math.sqrt(share * (1 - share) / runs)


def simulate_agent(
    traffic: Traffic, values: tuple[float, ...], agent: Agent, days: int, runs: int
) -> Trial:
    """Simulate `runs` tests run by `agent`, for `days` plus the wait for late conversions."""
    experiment = traffic.experiment(values, [agent], days + traffic.brief.delay, runs)
    outcomes = []
    for outcome in study(experiment, experiment.cells, Threads()):
        checkpoint()
        outcomes += [outcome] if outcome else []
    (outcome,) = outcomes
    stopped = outcome.score(STOPPED.name) == 1
    right = stopped & (outcome.score(WRONG.name) == 0)
    day = outcome.score(STOP_STEP.name) / traffic.pulls_per_day
    return Trial(stopped, right, right, day, outcome.score(REGRET.name))


def simulate_test(
    brief: Brief, values: tuple[float, ...], test: Looks | AlwaysValid, days: int, runs: int
) -> Trial:
    """Simulate `runs` tests with a fixed split, and judge each look as `analyse` does.

    Only the totals at each look are drawn. Losses count for `days` plus the wait for late
    conversions.
    """
    generator = np.random.default_rng(0)
    horizon = days + brief.delay
    # The cumulative number of days, with each day weighted by its weekday's factor.
    elapsed = np.cumsum([0.0, *np.resize(brief.weekday_factors, horizon)])
    gains = brief.sign * np.array(values)
    best = int(gains.argmax())
    stopped, right, outright = np.zeros((3, runs), bool)
    day, named = np.full(runs, horizon), np.zeros(runs, int)
    going = np.arange(runs)
    seen = Tally(*np.zeros((3, runs, brief.variants)))
    before = 0
    for look, now in enumerate(test.look_days()):
        checkpoint()
        visitors = np.rint(now * brief.per_day * brief.shares) - seen.count[:1]
        factor = (elapsed[now] - elapsed[before]) / (now - before)
        seen = seen.joined(_drawn(generator, brief, values, factor, visitors, len(going)))
        ended, beats, winner = test.judge(brief, seen, look)
        done = going[ended]
        stopped[done], day[done] = True, now + brief.delay
        outright[done] = winner == best
        right[done] = beats[:, best] | outright[done]
        named[done] = np.where(beats, seen.mean[ended], -np.inf).argmax(1)
        going, seen, before = (
            np.delete(going, ended),
            seen[np.delete(np.arange(len(going)), ended)],
            now,
        )
        if not len(going):
            break
    losses = brief.per_day * (gains.max() - gains)
    lost = elapsed[day] * (losses @ brief.shares) + (elapsed[-1] - elapsed[day]) * losses[named]
    return Trial(stopped, right, outright, day.astype(float), lost)


def _drawn(
    generator: np.random.Generator,
    brief: Brief,
    values: tuple[float, ...],
    factor: float,
    visitors: Floats,
    runs: int,
) -> Tally:
    """Draw random results for new `visitors`, by run and variant, negated if less is better."""
    count = np.broadcast_to(visitors, (runs, brief.variants))
    means = factor * np.array(values)
    if brief.rates:
        mean = ratio(
            generator.binomial(count.astype(np.int64), means.clip(0, 1)).astype(float), count
        )
        return Tally(count, brief.sign * mean, count * mean * (1 - mean))
    sd = np.array(brief.spreads(values))
    mean = means + ratio(sd, np.sqrt(count)) * generator.standard_normal(count.shape)
    squares = sd**2 * generator.gamma(np.maximum(count - 1, 0) / 2, 2)
    return Tally(count, brief.sign * mean, squares)
