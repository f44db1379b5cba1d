"""Forecasting each testing strategy's length, power and cost, from simulated tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.agents.stopping.significance import FEWEST_REWARDS
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.sizing import size
from workbench.features.abtest.planning.strategies import (
    STRATEGIES,
    THOMPSON,
    Design,
    Strategy,
    bandit,
)
from workbench.features.abtest.planning.traffic import Traffic
from workbench.features.abtest.planning.trials import Trial, simulate_agent, simulate_test
from workbench.kernels.layout import Floats

RUNS = 4000
_FIRST_PULLS = 3e6  # pulls to simulate for each strategy in the first, rough forecast
_LIFT_RUNS = 1500
_EXACT_STEPS = 60_000
_GROUPED_STEPS = 12_000
_LIFT_STEPS = 4000, 1500  # as the two above, for the rougher curves of other lifts
_LIFT_SCALES = (0.05, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
_MOST_DRAWN_DAYS = 200


@dataclass(frozen=True)
class Prospect:
    """The forecast for one testing strategy. Its days include the wait for late conversions."""

    days: float  # the mean number of days until the test decides or gives up
    last_day: int
    days_if_equal: float
    power: float
    outright: float  # how often the best variant wins against every other
    false_wins: float
    lost: float
    right_by_day: Floats


@dataclass(frozen=True)
class Forecast:
    brief: Brief
    design: Design
    traffic: Traffic
    runs: int
    days: Floats  # for `right_by_day`
    prospects: Mapping[Strategy, Prospect]
    lift_scales: tuple[float, ...] = ()  # multiples of the planned differences from the control
    power_by_lift: Mapping[Strategy, list[float]] = field(default_factory=dict)

    @property
    def horizon(self) -> int:
        """The number of days over which the losses of all strategies are compared."""
        return self.design.days + self.brief.delay


def _trials(
    design: Design, traffic: Traffic, values: tuple[float, ...], runs: int
) -> dict[Strategy, Trial]:
    brief, days = traffic.brief, design.days
    trials = {
        one: simulate_test(brief, values, test, days, runs)
        for one, test in design.tests(brief).items()
    }
    trials[THOMPSON] = simulate_agent(traffic, values, bandit(traffic), days, runs)
    return trials


def _simulated(brief: Brief, design: Design, traffic: Traffic, runs: int) -> Forecast:
    horizon = design.days + brief.delay
    given, equal = (
        _trials(design, traffic, values, runs)
        for values in (brief.values, (brief.values[0],) * brief.variants)
    )
    days = np.unique(np.linspace(0, horizon, _MOST_DRAWN_DAYS).round())
    prospects = {}
    for strategy in STRATEGIES:
        trial, null = given[strategy], equal[strategy]
        last_day = design.tests(brief).get(strategy, design).days + brief.delay
        prospects[strategy] = Prospect(
            float(np.minimum(trial.day, last_day).mean()),
            last_day,
            float(np.minimum(null.day, last_day).mean()),
            float(trial.right.mean()),
            float(trial.outright.mean()),
            float(null.stopped.mean()),
            float(trial.lost.mean()),
            trial.right_by(days),
        )
    return Forecast(brief, design, traffic, runs, days, prospects)


def _with_other_lifts(forecast: Forecast) -> Forecast:
    """Return the forecast with its power curves for true lifts other than the planned one."""
    brief = forecast.brief
    design = forecast.design
    traffic = Traffic.within(brief, design.days, *_LIFT_STEPS)
    control = brief.values[0]
    scales = []
    powers: dict[Strategy, list[float]] = {strategy: [] for strategy in STRATEGIES}
    for scale in _LIFT_SCALES:
        values = tuple(control + scale * (value - control) for value in brief.values)
        if not brief.rates or all(0 < rate < 1 for rate in values):
            scales.append(scale)
            for strategy, trial in _trials(design, traffic, values, _LIFT_RUNS).items():
                powers[strategy].append(float(trial.right.mean()))
    return replace(forecast, lift_scales=tuple(scales), power_by_lift=powers)


def forecasts(brief: Brief, in_stages: bool) -> Iterator[Forecast]:
    """Yield the final forecast, and with `in_stages` some quicker, rougher ones before it."""
    design = size(brief)
    horizon = design.days + brief.delay
    # A test needs FEWEST_REWARDS rewards from each variant, and should have them after one day.
    steps = min(max(_GROUPED_STEPS, FEWEST_REWARDS * brief.variants * horizon), _EXACT_STEPS // 2)
    traffic = Traffic.within(brief, horizon, _EXACT_STEPS, steps)
    first = int(np.clip(_FIRST_PULLS / traffic.steps(horizon), 64, 1000))
    stages = [first, 1000, RUNS] if first < 400 else [first, RUNS]
    curves: Forecast | None = None
    for runs in stages if in_stages else [RUNS]:
        forecast = _simulated(brief, design, traffic, runs)
        if curves is None:
            if in_stages:
                yield forecast
            curves = _with_other_lifts(forecast)
        yield replace(forecast, lift_scales=curves.lift_scales, power_by_lift=curves.power_by_lift)
