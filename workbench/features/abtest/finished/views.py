"""A test's findings as a table to read and as a chart."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.base.declare.errors import quoted
from workbench.base.numerals import chance_text, p_text
from workbench.base.text_table import TextTable
from workbench.features.abtest.finished.findings import Findings
from workbench.features.abtest.finished.numbers import relative_text, share_text
from workbench.features.abtest.finished.wording import numbers_for
from workbench.features.abtest.pages.interval_chart import Entry, IntervalChart, Panel

MOST_DRAWN = 8


def arms_to_show(found: Findings, most: int) -> list[int]:
    """Return the indices of at most `most` variants to show, the reference variant first.

    The others keep their order if all fit, and otherwise the best are chosen.
    """
    others = [arm for arm in range(len(found.labels)) if arm != found.reference]
    if len(others) >= most:
        gains = np.nan_to_num(found.gains(found.reference).value, nan=-np.inf)
        others = sorted(others, key=lambda arm: -gains[arm])[: most - 1]
    return [found.reference, *others]


def shown_note(found: Findings) -> str:
    """Return a note that the chart leaves some variants out, or "" if it shows them all."""
    if len(found.labels) <= MOST_DRAWN:
        return ""
    others = f"the best {MOST_DRAWN - 1} of the {len(found.labels) - 1:,} others"
    return f"Drawn are {quoted(found.labels[found.reference])} and {others}."


def _mean_name(found: Findings) -> str:
    name = "rate" if found.is_percent else "mean"
    if found.facts.log.is_skewed:
        return f"Weighted {name}"
    return f"Overall {name}" if found.periods else name.capitalize()


def readable_table(found: Findings, arms: Sequence[int]) -> TextTable:
    """Return the results as a table of formatted text, with a row for each of `arms`."""
    numbers = numbers_for(found)
    reference = quoted(found.labels[found.reference])
    headings = {
        "Variant": "",
        found.facts.noun.capitalize(): "How many the file has of it.",
        _mean_name(found): "Over the whole file.",
        "Plausibly": "The 95% confidence interval, which holds the true value 19 times in 20.",
        "Lift, points" if found.is_percent else "Lift": f"How far it is above {reference}.",
        "Lift, plausibly": "The lift's 95% confidence interval.",
        "Relative": f"The lift as a share of the mean of {reference}.",
        "p-value": "How often equal variants would show such a gap, allowing for their number.",
        "Chance best": "The chance that it is truly the best, if all seemed alike beforehand.",
        "Next share": "Its share of the next period's traffic under Thompson sampling.",
    }
    means, lifts = found.means, found.lifts
    bases = found.sign * found.gains(found.reference).reference_mean
    rows = [
        [
            found.labels[arm],
            f"{found.pulls[arm]:,.0f}",
            numbers.mean(means.value[arm]),
            numbers.mean_range(means.low[arm], means.high[arm]),
            "control" if arm == found.control else numbers.lift(lifts.value[arm]),
            numbers.lift_range(lifts.low[arm], lifts.high[arm]),
            relative_text(lifts.value[arm], bases[arm]),
            p_text(found.p_values[arm], found.alpha),
            chance_text(found.chance_best[arm]),
            share_text(found.next_share[arm]),
        ]
        for arm in arms
    ]
    return TextTable.with_help(headings, rows)


def chart(found: Findings) -> IntervalChart:
    """Return the chart of means and lifts, for the reference variant and the best others."""
    arms = arms_to_show(found, MOST_DRAWN)
    numbers = numbers_for(found)
    means, lifts, chances = [], [], []
    for arm in arms:
        mean, lift = found.means.of(arm), found.lifts.of(arm)
        means.append(
            Entry(numbers.mean(mean[0])) if math.isnan(mean[1]) else Entry.of(numbers.mean, *mean)
        )
        if arm == found.reference:
            lifts.append(Entry("the control" if arm == found.control else ""))
        elif math.isnan(lift[1]):
            lifts.append(Entry(numbers.lift(lift[0]) or "not compared"))
        else:
            lifts.append(Entry.of(numbers.lift, *lift))
        chances.append(Entry(chance_text(found.chance_best[arm]), found.chance_best[arm]))
    lift_title = f"Lift over {quoted(found.labels[found.reference])}"
    lift_title += ", in points" * found.is_percent + ", within periods" * bool(found.periods)
    panels = [
        Panel(_mean_name(found), means, is_muted=bool(found.periods or found.flaw)),
        Panel(lift_title, lifts, zero="no difference", is_muted=bool(found.flaw)),
    ]
    if not found.flaw:
        panels.append(Panel("Chance it is best", chances, share=0.5, span=(0, 1)))
    return IntervalChart(
        [found.labels[arm] for arm in arms],
        [f"{found.pulls[arm]:,.0f} {found.facts.noun}" for arm in arms],
        panels,
        arms.index(found.winner) if found.winner in arms else None,
    )
