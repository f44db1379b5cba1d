"""A test's findings in plain words, for the window, the terminal and the report alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.base.declare.errors import quoted
from workbench.base.numerals import chance_text, limit_text, numeral, p_text
from workbench.data.model.request import ROW
from workbench.data.tables.dates import is_date
from workbench.features.abtest.finished.findings import Findings
from workbench.features.abtest.finished.numbers import NumberWriter, relative_text
from workbench.stats.winners import ALPHA, is_beaten

_MOST_NAMED = 4
_WEIGHTED = "Each row is weighted by 1 over its propensity, since plain averages would mislead."
_ONE_DAY = (
    "A verdict is for one planned day: read every day, it is wrong in about a quarter of equal "
    "tests."
)


@dataclass(frozen=True)
class Verdict:
    headline: str
    reason: str
    advice: str


def numbers_for(found: Findings, *more_widths: float) -> NumberWriter:
    shown = found.means if found.are_bandit_totals else found.lifts
    return NumberWriter(found.is_percent, np.append(shown.high - shown.low, more_widths))


def _name(found: Findings, arm: int) -> str:
    return quoted(found.labels[arm])


def _listed(found: Findings, arms: Sequence[int]) -> str:
    names = [_name(found, arm) for arm in arms[:_MOST_NAMED]]
    if len(arms) > _MOST_NAMED:
        names.append(f"{len(arms) - _MOST_NAMED:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def verdict(found: Findings) -> Verdict:
    """Return the verdict in words: who won, the p-value that decided it, and what to do."""
    if found.flaw:
        return Verdict(found.flaw.headline, found.flaw.reason, found.flaw.advice)
    leader, control = found.leader, found.control
    name = _name(found, leader)
    chance = chance_text(found.chance_best[leader])
    if found.are_bandit_totals:
        reason = "A bandit favours a variant for its early luck, and totals cannot undo that."
        return Verdict(
            "No winner: a bandit's totals cannot name one",
            reason + f" Chance that {name} is the best: {chance}." * bool(chance),
            "Use the next shares. For a verdict, give a row for each variant in each day or week.",
        )
    behind = found.gains(leader)
    # The closest rival comes first. One that cannot be compared is the closest of all.
    order = np.lexsort((behind.value, np.nan_to_num(behind.p_value, nan=2)))[::-1]
    rivals = [int(arm) for arm in order if arm != leader]
    if found.winner is not None:
        lead = _lead(found, leader, rivals[0] if control in (None, leader) else found.reference)
        verb = "Use" if control is None else "Keep" if control == leader else "Switch to"
        reason = f"{lead} {_deciding(found, rivals[0])} Chance that it is the best: {chance}."
        return Verdict(f"{name} wins", reason, f"{verb} {name}.")
    if found.beats_control:
        return _improvement(found, found.beats_control[0], rivals)
    return _no_winner(found, rivals[0])


def _improvement(found: Findings, best: int, rivals: Sequence[int]) -> Verdict:
    """Return the verdict for when `best` beats the control, but no variant beats all others."""
    name, control = _name(found, best), found.reference
    beaten = is_beaten(found.gains(best), found.alpha)
    close = _listed(
        found, [one for one in [found.leader, *rivals] if one != best and not beaten[one]]
    )
    return Verdict(
        f"{name} beats {_name(found, control)}, but the best is not yet known",
        f"{_lead(found, best, control)} {_against_control(found, best)} "
        f"{_deciding(found, rivals[0])}",
        f"Switching to {name} is an improvement. To find the best, test it against {close}.",
    )


def _no_winner(found: Findings, rival: int) -> Verdict:
    leader, control = found.leader, found.control
    keep = "" if control is None else f"Keep {_name(found, control)} for now. "
    behind = found.gains(leader)
    if math.isnan(behind.p_value[rival]):
        reason = f"{_listed(found, sorted([leader, rival]))} cannot be compared"
        if math.isnan(behind.value[rival]):
            reason += ": they never ran side by side."
        else:
            reason += f": that takes at least two {found.facts.noun} each, whose results differ."
        return Verdict("No winner: too little data", reason, f"{keep}Collect more data.")
    reason = f"{_lead(found, leader, rival)} {_deciding(found, rival)}"
    if control not in (None, leader, rival):
        reason += f" {_against_control(found, leader)}"
    advice = "If a gap of this size matters, plan a larger test, and decide its length beforehand."
    if found.alpha < ALPHA:
        advice = f"Unless a plan has a later look, the test ends here. {advice}"
    elif found.facts.is_adaptive:
        advice = "To go on learning while you earn, use the next shares."
    return Verdict("No winner yet", reason, keep + advice)


def _against_limit(found: Findings, p_value: float) -> str:
    side = "within" if p_value <= found.alpha else "above"
    return f"{p_text(p_value, found.alpha)}, {side} the limit of {limit_text(found.alpha)}"


def _deciding(found: Findings, rival: int) -> str:
    p_value = found.gains(found.leader).p_value[rival]
    pair = f"{_name(found, found.leader)} and its closest rival, {_name(found, rival)},"
    if math.isnan(p_value):
        return f"{pair} have too little data to compare."
    if len(found.labels) == 2:
        return f"The p-value is {_against_limit(found, p_value)}."
    return f"Between {pair} the p-value is {_against_limit(found, p_value)}."


def _against_control(found: Findings, arm: int) -> str:
    p_value = _against_limit(found, found.p_values[arm])
    return f"Against the control, allowing for the number of variants, the p-value is {p_value}."


def _lead(found: Findings, arm: int, rival: int) -> str:
    numbers = numbers_for(found)
    ours, theirs = _name(found, arm), _name(found, rival)
    behind = found.gains(arm)
    gap, margin = -behind.value[rival], behind.margin[rival]
    plausibly = f"plausibly {numbers.gaps(*map(float, found.ends_of(gap, margin)))}"
    means = found.means.value
    if not gap:
        return f"{ours} and {theirs} are level (the gap is {plausibly})."
    text = f"{ours} leads {theirs} by {numbers.gap(gap)} ({plausibly})"
    if relative := relative_text(gap, found.sign * (behind.reference_mean[rival] - gap)).lstrip(
        "+"
    ):
        text += f", or {relative} {'more' if found.sign > 0 else 'less'}"
    if found.periods:
        return f"Period by period, {text}."
    return f"{text}: {numbers.mean(means[arm])} against {numbers.mean(means[rival])}."


def cautions(found: Findings) -> list[str]:
    """Return what a reader must know before trusting the verdict."""
    notes = []
    if found.do_periods_vary:
        notes.append(
            "The lifts vary from period to period more than chance allows, so the plausible "
            "ranges come from that variation."
        )
    if deciding := found.deciding_entry():
        entry, winner = deciding
        log = found.facts.log
        without = "it differs" if winner is None else f"{_name(found, winner)} wins"
        notes.append(
            f"The verdict hangs on one reward, {numeral(log.reward[entry])} in row "
            f"{log.row[entry]:,}: without it, {without}. Check that row."
        )
    is_apart = np.isnan(found.lifts.value) & (np.arange(len(found.labels)) != found.reference)
    if is_apart.any():
        names = _listed(found, np.flatnonzero(is_apart).tolist())
        notes.append(f"Never ran beside {_name(found, found.reference)}, so not compared: {names}.")
    return [*notes, *found.facts.notes]


def subject(found: Findings) -> str:
    """Return a subtitle that names the file, the metric, the test's size and its dates."""
    facts = found.facts
    metric = f"{quoted(facts.metric)} among " if facts.metric else ""
    size = f"{found.pulls.sum():,.0f} {facts.noun}, {len(found.labels):,} variants"
    days = facts.log.period.names if facts.log.period else ("",)
    dates = f", {days[0]} to {days[-1]}" if is_date(days[0]) else ""
    return f"{facts.data.reading().origin.name}: {metric}{size}{dates}"


def facts_of(found: Findings) -> list[str]:
    """Return sentences on how the test was run, such as its control and its split."""
    facts, about = found.facts, found.facts.log.about
    told = [f"{'More' if found.sign > 0 else 'Less'} is better."]
    if found.control is None:
        told.append(f"No control is named, so lifts are over {_name(found, found.reference)}.")
    else:
        told.append(f"The control is {_name(found, found.control)}.")
    told += _check_of_split(found)
    if found.periods:
        told.append(
            f"Variants are compared within the {found.periods:,} periods of {quoted(about.period)}."
        )
    else:
        told.append(
            f"The period is {quoted(about.period)}." if about.period else "There is no period."
        )
    if facts.data.cumulative is True:
        told.append("The counts are running totals.")
    if about.unit:
        told.append(f"Each {'row' if about.unit == ROW else quoted(about.unit)} is one unit.")
    return [*told, *_method(found)]


def checks_of(found: Findings) -> list[str]:
    """Return those sentences of `facts_of` that do not just repeat the user's settings."""
    return [*_check_of_split(found), *_method(found)]


def _check_of_split(found: Findings) -> list[str]:
    facts, shares = found.facts, found.facts.shares
    if facts.is_within:
        who = "A bandit set the split" if facts.is_adaptive else "The split followed a schedule"
        return [f"{who}, so it went unchecked."]
    if shares is None:
        return []
    pairs = zip(found.labels[:_MOST_NAMED], shares, strict=False)
    planned = ", ".join(f"{100 * share:.3g}% for {quoted(name)}" for name, share in pairs)
    planned = planned if np.ptp(shares) else "even"
    kept = "" if found.flaw else ", and the traffic kept to that within chance"
    return [f"The split was planned as {planned}{kept}."]


def _method(found: Findings) -> list[str]:
    return [_WEIGHTED, _ONE_DAY] if found.facts.log.is_skewed else [_ONE_DAY]
