"""A plan's figure, which shows each strategy's power by day and by the true difference."""

import numpy as np

from workbench.base.numerals import percent
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.explaining import aim
from workbench.features.abtest.planning.fixed_size import fixed_power
from workbench.features.abtest.planning.forecast import Forecast
from workbench.features.abtest.planning.strategies import FIXED, SEQUENTIAL, STRATEGIES, Strategy
from workbench.figures.figure import Figure
from workbench.figures.marks import CIRCLE, Guides, Line
from workbench.figures.scale import Axis
from workbench.figures.theme import LIGHT
from workbench.kernels.layout import Floats

DASHES_NOTE = "A dashed curve is a strategy with no limit on false wins."
_POWER = Axis(span=(0, 1), percent=True)
_GUIDE_COLOUR = LIGHT.quiet  # visible on a dark page too


def _curve(
    strategy: Strategy, x: Floats, y: Floats, lit: Strategy, marker: int | None = None
) -> Line:
    return Line(
        name=strategy.title,
        colour=strategy.colour,
        x=x,
        y=y,
        width=2.8 if strategy is lit else 1.4,
        dashed=not strategy.holds_alpha,
        shape=marker,
        cumulative=True,
    )


def _panel(title: str, x: Axis, brief: Brief, curves: list[Line], *guides: Guides) -> Figure:
    word = f"your aim, {percent(brief.power)}"
    goal = Guides(colour=_GUIDE_COLOUR, x=[brief.power], word=word, width=0.7, lying=True)
    thickest_last = sorted(curves, key=lambda curve: curve.width)
    return Figure(title, x, _POWER, [goal, *guides, *thickest_last])


def _by_day(forecast: Forecast, lit: Strategy) -> Figure:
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
        curves.append(_curve(strategy, days, shares, lit, CIRCLE))
    return _panel(f"{aim(brief)}, by day", Axis("Day", (0, forecast.horizon)), brief, curves)


def _by_lift(forecast: Forecast, lit: Strategy) -> Figure:
    brief = forecast.brief
    control = brief.values[0]
    is_relative = control > 0
    planned = brief.gap / control if is_relative else brief.gap
    lifts = planned * np.array(forecast.lift_scales)
    curves = [
        _curve(strategy, lifts, np.array(powers), lit)
        for strategy, powers in forecast.power_by_lift.items()
    ]
    way = "above" if brief.values[brief.rival] > control else "below"
    label = f"How far {brief.labels[brief.rival]} really is {way} {brief.labels[0]}"
    x = Axis(label, (0, 1.5 * planned), percent=is_relative)
    guide = Guides(
        colour=_GUIDE_COLOUR, x=[planned], word="as planned", width=0.7, word_at_foot=True
    )
    return _panel(f"{aim(brief)}, by the true difference", x, brief, curves, guide)


def power_chart(forecast: Forecast, lit: Strategy) -> Figure:
    """Return the figure of power by day and by true lift. The strategy `lit` is highlighted."""
    # These empty curves put the legend in the order of the table.
    keys = [_curve(strategy, np.empty(0), np.empty(0), lit) for strategy in STRATEGIES]
    panels = [_by_day(forecast, lit), _by_lift(forecast, lit)]
    return Figure(marks=keys, panels=panels)
