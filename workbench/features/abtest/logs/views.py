"""What a log's policies and segments show, in plain words, tables and a chart."""

import math

import numpy as np

from workbench.base.declare.errors import quoted
from workbench.base.numerals import limit_text, p_text
from workbench.base.text_table import TextTable
from workbench.features.abtest.finished.numbers import NumberWriter
from workbench.features.abtest.logs import policies
from workbench.features.abtest.logs.policies import Evaluation, Policy
from workbench.features.abtest.logs.segments import SegmentLifts
from workbench.features.abtest.pages.interval_chart import Entry, IntervalChart, Panel
from workbench.stats.winners import ALPHA

UNKNOWN = "This log cannot say whether personalising would have paid"
_MOST_ALWAYS = 3
_FLAWS = {
    policies.NO_OVERLAP: "it never does what the log did",
    policies.UNUSABLE: f"it rests on under {policies.FEWEST_EFFECTIVE} effective rows",
    policies.PARTIAL_OVERLAP: "for some visitors it does what the log never tried",
    policies.OVERWEIGHT: "the chances do not fit the log",
    policies.NOT_FIXED: "the split was not fixed",
}


def personalising(
    found: Evaluation, labels: tuple[str, ...], numbers: NumberWriter
) -> tuple[str, str]:
    """Say whether choosing by the context would have paid, as a headline and its reason."""
    if found.best_arm is None:
        flaw = _FLAWS[found.always[0].flaw]
        return UNKNOWN, f"No variant can be valued. Take {quoted(labels[0])}: {flaw}."
    if found.learned.flaw:
        return UNKNOWN, f"A rule was learned from it, but {_FLAWS[found.learned.flaw]}."
    best = found.always[found.best_arm]
    gain = found.gain
    name = quoted(labels[found.best_arm])
    no_sign = "No sign that personalising would have paid"
    if found.learned_shares[found.best_arm] > 1 - 1e-9:
        return no_sign, f"The best rule that could be learned from the log gives everyone {name}."
    reason = (
        f"Choosing for each visitor by a learned rule would have earned "
        f"{numbers.mean(found.learned.value.mean)}, against {numbers.mean(best.value.mean)} for "
        f"giving everyone {name}: a gain of {numbers.gap(gain.mean)} (plausibly "
        f"{numbers.gaps(gain.low, gain.high)}). That rests on "
        f"{found.learned.effective_rows:,.0f} effective rows of {found.logged.rows:,.0f}."
    )
    if unjudged := sum(bool(policy.flaw) for policy in found.always):
        reason += f" {unjudged:,} of the variants cannot be valued, and one may do better alone."
    if found.alpha != ALPHA:
        reason += f" The gain is judged at the limit of {limit_text(found.alpha)}."
    if found.pays:
        return "Personalising would have paid", reason
    if found.is_gain_sure:
        return UNKNOWN, reason
    if gain.high > 0:
        return no_sign, f"{reason} A larger log could still show a gain."
    return no_sign, reason


def others(found: Evaluation, numbers: NumberWriter) -> str:
    """Return sentences on what the logged and target policies earn, for a log with no context."""
    text = (
        f"The log earned {numbers.mean(found.logged.value.mean)} on {found.logged.rows:,.0f} rows."
    )
    if found.target is None:
        return f"{text} Name columns as its context to see whether personalising would have paid."
    if found.target.flaw:
        return f"{text} Your target policy cannot be valued: {_FLAWS[found.target.flaw]}."
    value = found.target.value
    plausibly = f"plausibly {numbers.mean(value.low)} to {numbers.mean(value.high)}"
    return f"{text} Your target policy would have earned {numbers.mean(value.mean)} ({plausibly})."


def policy_chart(found: Evaluation, numbers: NumberWriter, has_context: bool) -> IntervalChart:
    """Return a chart of the policies' values, including the best few single arms."""
    ranked = sorted(found.always, key=lambda one: (bool(one.flaw), -found.sign * one.value.mean))
    shown = {"As logged": found.logged, "At random": found.uniform}
    for policy in ranked[:_MOST_ALWAYS]:
        shown[policy.name[0].upper() + policy.name[1:]] = policy
    lit = len(shown) if has_context and found.pays else None
    if has_context:
        shown["Personalised"] = found.learned
    if found.target:
        shown["Your target policy"] = found.target
    title = "What it would have earned"
    if len(ranked) > _MOST_ALWAYS:
        title += f". Of {len(ranked):,} variants the best are shown, and luck flatters them"
    return IntervalChart(
        list(shown),
        [f"{policy.effective_rows:,.0f} effective rows" for policy in shown.values()],
        [Panel(title, [_entry(one, numbers) for one in shown.values()])],
        lit,
    )


def _entry(policy: Policy, numbers: NumberWriter) -> Entry:
    if policy.flaw:
        return Entry(f"{policy.flaw}: {_FLAWS[policy.flaw]}")
    return Entry.of(numbers.mean, policy.value.mean, policy.value.low, policy.value.high)


def policy_table(found: Evaluation, numbers: NumberWriter, most: int) -> TextTable:
    """Return a table of the policies, with only the `most` best among the single arms."""
    left_out = {
        one.name
        for one in sorted(found.always, key=lambda one: -found.sign * one.value.mean)[most:]
    }
    headings = {"Policy": "", "Value": "Doubly robust.", "Plausibly": "", "Effective rows": ""}
    rows = [
        [
            one.name,
            "" if math.isnan(one.value.mean) else numbers.mean(one.value.mean),
            one.flaw or f"{numbers.mean(one.value.low)} to {numbers.mean(one.value.high)}",
            f"{one.effective_rows:,.0f}",
        ]
        for one in found.policies
        if one.name not in left_out
    ]
    return TextTable.with_help(headings, rows)


def do_segments_differ(segments: SegmentLifts, numbers: NumberWriter) -> str:
    looked_at = np.count_nonzero(~np.isnan(segments.least_p_values))
    if not looked_at:
        return "The segments cannot be compared: too few of them have enough rows of two variants."
    allowing = f"allowing for the {looked_at:,} segments that were looked at"
    if np.nanmin(segments.least_p_values) > segments.alpha:
        return f"The lifts differ between segments no more than chance explains, {allowing}."
    segment, arm = divmod(int(np.nanargmin(segments.p_value)), len(segments.arms))
    lift = segments.lift[segment, arm]
    verb = "leads" if segments.sign * lift >= 0 else "trails"
    return (
        f"The segments differ, even {allowing}. The clearest is {quoted(segments.names[segment])}, "
        f"where {quoted(segments.arms[arm])} {verb} {quoted(segments.arms[segments.reference])} by "
        f"{numbers.gap(abs(lift))}, unlike in the others."
    )


def segment_table(segments: SegmentLifts, noun: str, numbers: NumberWriter, most: int) -> TextTable:
    """Return a table of all segments, or of the `most` that differ most clearly."""
    headings = {
        "Segment": "",
        noun.capitalize(): "How many the file has of it.",
        "Looks best": "The variant with the best mean there. It may only have been lucky.",
        "Its rate" if numbers.is_percent else "Its mean": "In this segment.",
        "Lift": f"How far it is above {quoted(segments.arms[segments.reference])} in this segment.",
        "Lift, plausibly": "The lift's 95% interval.",
        "Unlike the rest": "Whether some lift here differs from that in the other segments.",
        "p-value": "How often alike segments would differ so, allowing for all comparisons.",
    }
    p_values = segments.least_p_values
    shown = np.arange(len(p_values))
    if len(shown) > most:
        shown = np.lexsort((-segments.pulls.sum(1), np.nan_to_num(p_values, nan=2)))[:most]
    rows = []
    for segment in shown.tolist():
        row = [segments.names[segment], f"{segments.pulls[segment].sum():,.0f}"]
        best = segments.best_looking(segment)
        if best is None:
            rows.append([*row, "too few rows", "", "", "", "", ""])
            continue
        lift, low, high = segments.lift_of(segment, best)
        row += [segments.arms[best], numbers.mean(segments.mean[segment, best])]
        row.append(numbers.lift(lift))
        row.append(numbers.lift_range(low, high))
        p_value = p_values[segment]
        if math.isnan(p_value):
            row += ["", ""]
        else:
            row += [
                "yes" if p_value <= segments.alpha else "not clearly",
                p_text(p_value, segments.alpha),
            ]
        rows.append(row)
    return TextTable.with_help(headings, rows)
