"""A plan's two pictures: power against days, and against the true lift."""

import numpy as np

from workbench.base.numerals import percent
from workbench.features.abtest.pages.curve_chart import Curve, CurveChart, CurvePanel
from workbench.features.abtest.planning.fixed_size import fixed_power
from workbench.features.abtest.planning.forecast import Forecast
from workbench.features.abtest.planning.strategies import FIXED, SEQUENTIAL, STRATEGIES, Strategy
from workbench.features.abtest.planning.words import aim
from workbench.kernels.layout import Floats


def _curve(strategy: Strategy, x: Floats, y: Floats, lit: Strategy, ends: bool) -> Curve:
    is_dashed = not strategy.holds_alpha
    return Curve(strategy.title, strategy.colour, x, y, is_dashed, strategy is lit, ends)


def _by_day(forecast: Forecast, lit: Strategy) -> CurvePanel:
    brief = forecast.brief
    curves = []
    for strategy, prospect in forecast.prospects.items():
        days = forecast.days[forecast.days < prospect.last_day]
        shares = np.append(prospect.right_by_day[: len(days)], prospect.power)
        days = np.append(days, prospect.last_day)
        if strategy is FIXED:  # it has no verdict before its end, so show what ending sooner gives
            days = np.linspace(brief.delay, prospect.last_day, 25)[1:]
            each = (days - brief.delay) * brief.per_day / brief.variants
            shares = np.array([fixed_power(brief, visitors) for visitors in each])
        elif strategy is SEQUENTIAL:  # nothing happens between its looks
            days = np.repeat(days, 2)[1:]
            shares = np.repeat(shares, 2)[:-1]
        curves.append(_curve(strategy, days, shares, lit, ends=True))
    return CurvePanel(f"{aim(brief)}, by day", "day", (0, forecast.horizon), curves, brief.power)


def _by_lift(forecast: Forecast, lit: Strategy) -> CurvePanel:
    brief = forecast.brief
    control = brief.values[0]
    planned = brief.gap
    unit = ""
    if control > 0:
        planned = 100 * brief.gap / control
        unit = "%"
    lifts = planned * np.array(forecast.lift_scales)
    curves = [
        _curve(strategy, lifts, np.array(powers), lit, ends=False)
        for strategy, powers in forecast.power_by_lift.items()
    ]
    way = "above" if brief.values[brief.rival] > control else "below"
    x_label = f"how far {brief.labels[brief.rival]} really is {way} {brief.labels[0]}"
    title = f"{aim(brief)}, by the true difference"
    return CurvePanel(title, x_label, (0, 1.5 * planned), curves, brief.power, planned, unit)


def power_chart(forecast: Forecast, lit: Strategy) -> CurveChart:
    """`lit` is the strategy that stands out."""
    keys = [_curve(one, np.empty(0), np.empty(0), lit, ends=False) for one in STRATEGIES]
    goal = f"your aim, {percent(forecast.brief.power)}"
    return CurveChart(
        [_by_day(forecast, lit), _by_lift(forecast, lit)], keys, goal, "Dashed: too many false wins"
    )
