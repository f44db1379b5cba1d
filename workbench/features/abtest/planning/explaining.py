"""Describing a test plan in plain words and tables, for a reader who knows no statistics."""

import math
from typing import NamedTuple

from workbench.base.numerals import limit_text, numeral, percent, rough, rounded, significant
from workbench.base.text_table import TextTable
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.fixed_size import fixed_days, visitors_each
from workbench.features.abtest.planning.forecast import Forecast
from workbench.features.abtest.planning.strategies import (
    ALWAYS_VALID,
    FIXED,
    MOST_LOOKS,
    PEEKING,
    SEQUENTIAL,
    STRATEGIES,
    THOMPSON,
    WEEK,
    Looks,
    Strategy,
)
from workbench.features.abtest.planning.trials import share_error
from workbench.stats.boundaries import one_look
from workbench.stats.intervals import NORMAL_95
from workbench.stats.shares import minimum_share

_LONG_DAYS = 90


class Advice(NamedTuple):
    strategy: Strategy
    headline: str
    promise: str
    price: str


def days_text(days: float) -> str:
    return "1 day" if round(days) == 1 else f"{days:,.0f} days"


def _value_text(brief: Brief, value: float) -> str:
    return percent(value, 4) if brief.rates else significant(rounded(value, 4))


def _split_text(brief: Brief) -> str:
    return " : ".join(f"{share:.3g}" for share in 100 * brief.shares)


def _in_100(share: float) -> str:
    return "over 99" if share > 0.99 else f"{100 * share:.0f}"


def aim(brief: Brief) -> str:
    """Return a heading for the event whose probability is the power: "Beats the control"."""
    return "Beats the control" if brief.best else "The control wins"


def subject(brief: Brief) -> str:
    pairs = zip(brief.labels, brief.values, strict=True)
    control, *others = (f"{name} at {_value_text(brief, value)}" for name, value in pairs)
    parts = [f"{control} against {', '.join(others)}", f"{brief.per_day:,} visitors a day"]
    if brief.sign < 0:
        parts.append("less is better")
    if brief.split:
        parts.append(f"split {_split_text(brief)}")
    if brief.delay:
        parts.append(f"results {days_text(brief.delay)} late")
    if brief.weekend:
        parts.append(
            f"weekends {percent(abs(brief.weekend))} {'up' if brief.weekend > 0 else 'down'}"
        )
    return "; ".join(parts)


def fixed_size(brief: Brief, each: int) -> str:
    days = days_text(fixed_days(brief, each) + brief.delay)
    size = (
        f"{each * brief.variants:,} visitors in all"
        if brief.split
        else f"{each:,} visitors for each variant"
    )
    return f"A fixed test needs {size}: {days}"


def recommended(forecast: Forecast) -> tuple[Strategy, Looks]:
    """Return the advised strategy: planned looks, unless they would lengthen the test much.

    It depends only on the design, so it does not change as more simulations finish.
    """
    fixed = forecast.design.fixed
    sequential = forecast.design.sequential
    if fixed.days > WEEK and WEEK <= sequential.days <= 1.2 * fixed.days + 1:
        return SEQUENTIAL, sequential
    return FIXED, fixed


def advice(forecast: Forecast) -> Advice:
    brief = forecast.brief
    strategy, looks = recommended(forecast)
    own = forecast.prospects[strategy]
    if strategy is FIXED:
        headline = f"Run it for {days_text(own.last_day)}, and look once"
        when = ""
        if fixed_days(brief, visitors_each(brief)) < looks.days == WEEK:
            when = " It runs a whole week, since visitors differ by weekday."
    else:
        spacings = {1: "once a day", 7: "once a week", 14: "every two weeks"}
        spacing = spacings.get(looks.spacing, f"every {looks.spacing:,} days")
        headline = f"Run it for up to {days_text(own.last_day)}, and look {spacing}"
        when = f" They take {days_text(own.days)} on average."
    does = f"{brief.labels[brief.best]} {'beats the control' if brief.best else 'wins'}"
    outright = (
        f", and wins outright in {_in_100(own.outright)}"
        if brief.best and brief.variants > 2
        else ""
    )
    promise = (
        f"If the variants are as you expect, {does} in {_in_100(own.power)} such tests of 100"
        f"{outright}.{when} "
        f"If they are really equal, at most {100 * brief.alpha:.3g} in 100 name a winner."
    )
    unit = "conversions, lost" if brief.rates else "in all, lost"
    if brief.sign < 0:
        unit = "more cases, due" if brief.rates else "more in all, due"
    price = f"The price: about {rough(own.lost)} {unit} to a worse variant"
    if (extra := own.last_day - forecast.prospects[FIXED].last_day) > 0:
        price += f", and at worst {days_text(extra)} more than with one look"
    return Advice(strategy, headline, promise, f"{price}.")


def cautions(forecast: Forecast) -> list[str]:
    _, looks = recommended(forecast)
    if looks.days > _LONG_DAYS:
        return [
            "That is long enough for seasons and visitors to change. A bolder change would show "
            "sooner: twice the difference takes a quarter of the time."
        ]
    return []


def schedule(forecast: Forecast) -> TextTable:
    """Return a table of the recommended test's looks: the day, visitors and p-value limit."""
    brief = forecast.brief
    _, looks = recommended(forecast)
    spreads = brief.spreads(brief.values)
    spread = math.sqrt(sum(spreads[at] ** 2 / brief.shares[at] for at in (0, brief.rival)))
    days, counts, p_values, leads = [], [], [], []
    for day, limit in zip(looks.look_days(), looks.limits(brief.variants), strict=True):
        visitors = day * brief.per_day
        lead = one_look(limit / (brief.variants - 1)) * spread / math.sqrt(visitors)
        days.append(f"Day {day + brief.delay:,}")
        counts.append(f"{visitors / (1 if brief.split else brief.variants):,.0f}")
        p_values.append(limit_text(limit))
        leads.append(f"{numeral(rounded(100 * lead, 2))} points" if brief.rates else rough(lead))
    headings = {"Look at the end of": "The first day of the test is day 1."}
    rows = [
        [f"Visitors counted, {'in all' if brief.split else 'each variant'}", *counts],
        ["Stop if the p-value is below", *p_values],
        ["That is a gap of about", *leads],
    ]
    return TextTable.with_help(headings | dict.fromkeys(days, ""), rows)


def steps(forecast: Forecast) -> list[str]:
    brief = forecast.brief
    strategy, looks = recommended(forecast)
    control = brief.labels[0]
    split = _split_text(brief) if brief.split else "evenly"
    days = "the days below, and on no others" if strategy is SEQUENTIAL else "the day below"
    read = f"Read the results on {days}."
    if brief.delay:
        read += f" Count only visitors who came at least {days_text(brief.delay)} before."
    read += " Drop the data on Bandit Workbench, and give it plan.toml, which has the limits."
    if brief.variants == 2:
        stop = "If the p-value is below that limit, stop and keep the variant that is ahead."
    else:
        stop = (
            f"Stop if it says that a variant wins, or that one beats {control} even though the "
            "best is not yet known. Keep that variant."
        )
    return [
        f"Split the visitors {split} and at random, and leave the split as it is.",
        read,
        stop,
        f"With no winner by day {looks.days + brief.delay:,}, keep {control}: any gain is probably "
        "smaller than you planned for.",
    ]


def comparison(forecast: Forecast) -> TextTable:
    brief = forecast.brief
    advised, _ = recommended(forecast)
    headings = {
        "Strategy": "",
        "Days": "On average, until it names a winner or gives up.",
        "At most": "The day on which it gives up.",
        "Visitors": "On average, over all variants.",
        aim(brief): "The power: how often the best variant does that. The bandit must name it.",
        "False wins": "How often it names a winner when the variants are equal.",
        "Price" if brief.sign < 0 else "Conversions lost" if brief.rates else "Total lost": (
            f"Against showing everyone the best variant, over {days_text(forecast.horizon)}."
        ),
    }
    rows = [
        [
            f"{strategy.title} (advised)" if strategy is advised else strategy.title,
            rough(one.days),
            f"{one.last_day:,}",
            f"{one.days * brief.per_day:,.0f}",
            f"{one.power:.0%}",
            f"{one.false_wins:.1%}" if one.false_wins < 0.1 else f"{one.false_wins:.0%}",
            rough(one.lost),
        ]
        for strategy, one in forecast.prospects.items()
    ]
    return TextTable.with_help(headings, rows)


def alternatives(forecast: Forecast) -> list[str]:
    """Return a short description of each strategy, with its drawbacks."""
    brief = forecast.brief
    design = forecast.design
    prospects = forecast.prospects
    own = prospects[recommended(forecast)[0]]
    watchful = prospects[ALWAYS_VALID]
    bandit = prospects[THOMPSON]
    since = (
        f" from day {design.always_valid.first + brief.delay:,}"
        if design.always_valid.first > 1
        else ""
    )
    texts = {
        FIXED: "the classic test. Its curve by day shows what a shorter one would find.",
        SEQUENTIAL: f"a group-sequential test, with {design.sequential.count} looks.",
        ALWAYS_VALID: (
            f"an always-valid test (mSPRT) may be read every day{since}, but can take up to "
            f"{days_text(watchful.last_day)}."
        ),
        THOMPSON: (
            f"it moves traffic to the leader, leaves each variant at least "
            f"{percent(round(minimum_share(brief.variants), 3))}, and from day "
            f"{WEEK + brief.delay} stops when {percent(1 - brief.alpha)} "
            f"sure. It loses {rough(bandit.lost)} in place of {rough(own.lost)}, "
            f"but among equal variants names a winner {100 * bandit.false_wins:.0f} times in 100. "
            "It suits earning, not knowing."
        ),
        PEEKING: f"stopping on the first day with a p-value below {brief.alpha:g}. Do not.",
    }
    return [f"{one.title}: {texts[one]}" for one in STRATEGIES]


def method(forecast: Forecast) -> str:
    power_margin = 100 * NORMAL_95 * share_error(forecast.brief.power, forecast.runs)
    alpha_margin = 100 * NORMAL_95 * share_error(forecast.brief.alpha, forecast.runs)
    text = (
        f"From {forecast.runs:,} simulated tests each, which leaves the power uncertain by "
        f"{power_margin:.1f} points and false wins by {alpha_margin:.1f}. "
        f"Losses count over {days_text(forecast.horizon)}: after a verdict all visitors get the "
        "winner, and without one the split goes on."
    )
    if forecast.traffic.group > 1:
        group = forecast.traffic.group
        text += f" The bandit's visitors are simulated in groups of about {group:,.0f}."
    if forecast.design.days > MOST_LOOKS:
        text += f" Of daily looks, {MOST_LOOKS} are simulated."
    if forecast.brief.means:
        text += " Amounts are taken as normal; rare huge ones need more visitors than that says."
    return text
