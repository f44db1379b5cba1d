"""A test's findings in plain words, for the window, the terminal and the report alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analysis.finished.comparing import Intervals
from workbench.analysis.finished.findings import Findings
from workbench.analysis.pages.page import Readable
from workbench.analysis.statistics import decimals_for
from workbench.datafiles.evidence import LEVEL, NOISE
from workbench.declare.errors import quoted

_MOST_NAMED = 4


@dataclass(frozen=True)
class Verdict:
    headline: str
    reason: str
    advice: str
    winner: str | None = None


class Numbers:
    """Writes means and lifts with as many digits as their intervals support."""

    def __init__(self, findings: Findings, finest: float = math.inf) -> None:
        """`finest` is the width of a narrower interval than the lifts', if one is to be written."""
        self.is_rate = findings.is_rate
        self.scale = 100 if findings.is_rate else 1
        widths = findings.lifts.high - findings.lifts.low
        self._margin = self.scale * float(widths.min(initial=finest, where=widths > 0)) / 2

    def _digits(self, value: float, sign: str = "") -> str:
        if self._margin < 1e-6:
            style = ".4g"
        else:
            style = f",.{decimals_for(self._margin / 3) if self._margin < math.inf else 2}f"
        return f"{self.scale * value:{sign}z{style}}".replace("-", "−")

    def mean(self, value: float) -> str:
        return f"{self._digits(value)}%" if self.is_rate else self._digits(value)

    def lift(self, value: float) -> str:
        return "" if math.isnan(value) else self._digits(value, "+")

    def gap(self, value: float) -> str:
        return f"{self._digits(value)} percentage points" if self.is_rate else self._digits(value)

    def gaps(self, low: float, high: float) -> str:
        return f"{self._digits(low)} to {self._digits(high)}"

    def mean_range(self, means: Intervals, arm: int) -> str:
        return f"{self.mean(means.low[arm])} to {self.mean(means.high[arm])}"

    def lift_range(self, lifts: Intervals, arm: int) -> str:
        if math.isnan(lifts.value[arm]):
            return ""
        return f"{self.lift(lifts.low[arm])} to {self.lift(lifts.high[arm])}"


def chance_text(chance: float) -> str:
    """No finite test makes anything certain."""
    if math.isnan(chance):
        return ""
    if chance > 0.999:
        return "over 99.9%"
    if chance < 0.001:
        return "under 0.1%"
    return f"{chance:.0%}" if 0.01 <= chance <= 0.99 else f"{chance:.1%}"


def p_text(p_value: float) -> str:
    if math.isnan(p_value):
        return ""
    if p_value < 1e-5:
        return "under 0.00001"
    return np.format_float_positional(p_value, 2, unique=False, fractional=False, trim="-")


def limit_text(alpha: float) -> str:
    """With all the digits that it was given."""
    return np.format_float_positional(alpha) if alpha >= 1e-9 else f"{alpha:g}"


def _listed(findings: Findings, arms: Sequence[int]) -> str:
    names = [quoted(findings.labels[arm]) for arm in arms[:_MOST_NAMED]]
    if len(arms) > _MOST_NAMED:
        names.append(f"{len(arms) - _MOST_NAMED:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _obstacle(findings: Findings) -> Verdict | None:
    """Why the data can name no winner, however large a lead it shows."""
    if findings.is_steady:
        reason = "No variant's rewards vary, so their noise is unknown."
        return Verdict("No winner", reason, "Give a row for each visitor, or counts with trials.")
    if findings.misfit:
        advice = "Give every variant a fair chance with every visitor, and filter no rows out."
        return Verdict("No winner: the log cannot speak for every variant", findings.misfit, advice)
    if findings.steered_by:
        column = quoted(findings.steered_by)
        return Verdict(
            "No winner: the variants met different visitors",
            f"Who got which variant depends on {column}, so the overall figures mislead.",
            f"Name the column with each row's propensity, or take {column} as the periods.",
        )
    if findings.is_split_wrong and findings.split.was_given:
        advice = "Find out how visitors were lost or misassigned, and then run the test again."
        return Verdict("No winner: the split is not as planned", _split_text(findings), advice)
    if findings.is_split_wrong:
        advice = (
            "If that was intended, give the planned split. If not, find out how visitors were lost "
            "or misassigned."
        )
        return Verdict("No winner: the split is not even", _split_text(findings), advice)
    if findings.lone_reward:
        advice = "If it is a mistake, leave that row out. If it is real, the test needs more data."
        return Verdict("No winner: one row makes the gap", findings.lone_reward, advice)
    return None


def _is_beaten(findings: Findings, arm: int) -> bool:
    """By the leader. The 95% interval must agree, unless the limit asks for less than it does."""
    behind = findings.behind
    gap = behind.value[arm] if findings.alpha > LEVEL else behind.high[arm]
    return bool(behind.p_value[arm] <= findings.alpha and gap < 0)


def _limit_sentence(findings: Findings, arm: int) -> str:
    """How the leader's p-value against this arm stands to the limit."""
    p_value = findings.behind.p_value[arm]
    side = "within" if p_value <= findings.alpha else "above"
    # Two digits could make it look equal to the limit, and "under 0.00001" may be on either side.
    shown = limit_text(float(f"{p_value:.3g}")) if p_value >= 1e-300 else "nearly 0"
    return f"The p-value, {shown}, is {side} the limit of {limit_text(findings.alpha)}."


def verdict(findings: Findings) -> Verdict:
    """Who won and how surely. An arm wins only if it is clearly ahead of every other."""
    if obstacle := _obstacle(findings):
        return obstacle
    leader = quoted(findings.labels[findings.leader])
    control = quoted(findings.labels[findings.control])
    order = np.argsort(-np.nan_to_num(findings.behind.value, nan=-np.inf), kind="stable")
    others = [int(arm) for arm in order if arm != findings.leader]
    behind = findings.behind
    close = [arm for arm in others if not _is_beaten(findings, arm)]
    rival = others[0] if findings.leader == findings.control else findings.control
    lead = _lead_text(findings, rival)
    wait = (
        f"Keep {control} for now. If a gap of this size matters, plan a larger test, and decide "
        "its length beforehand."
    )
    if findings.alpha < LEVEL:
        wait = (
            f"If your plan has a later look, let the test run until then. If not, keep {control}."
        )
    has_own_limit = findings.alpha != LEVEL
    if has_own_limit and not findings.is_noise and not math.isnan(behind.value[rival]):
        lead += f" {_limit_sentence(findings, rival)}"
    if findings.is_noise:
        # The best of many equal arms often looks clearly ahead, which would only puzzle.
        reason = NOISE if behind.high[rival] < 0 else f"{NOISE} {lead}"
        return Verdict("No winner yet", reason, wait)
    if not close:
        chance = chance_text(findings.chance_best[findings.leader])
        reason = f"{lead} Chance that it is the best: {chance}."
        advice = (
            f"Keep {leader}." if findings.leader == findings.control else f"Switch to {leader}."
        )
        return Verdict(f"{leader} wins", reason, advice, findings.labels[findings.leader])
    if findings.leader != findings.control and findings.control not in close:
        rivals = _listed(findings, close)
        return Verdict(
            f"{leader} beats {control}, but the best is not yet known",
            f"{lead} It is too close to {rivals} to call.",
            f"Switching to {leader} is an improvement. To find the best, test it against {rivals}.",
        )
    if math.isnan(behind.value[rival]):
        return Verdict("No winner yet", lead, f"Keep {control}, and run the variants side by side.")
    if has_own_limit and behind.p_value[rival] > findings.alpha:
        return Verdict("No winner yet", lead, wait)
    if behind.high[rival] < 0 and len(others) > 1:
        luck = (
            f"But among {len(findings.labels):,} variants, luck alone gives such a lead too often."
        )
        return Verdict("No winner yet", f"{lead} {luck}", wait)
    return Verdict("No winner yet", f"{lead} That is too close to call.", wait)


def _lead_text(findings: Findings, rival: int) -> str:
    numbers = Numbers(findings)
    leader = quoted(findings.labels[findings.leader])
    other = quoted(findings.labels[rival])
    behind = findings.behind
    gap = -behind.value[rival]
    if math.isnan(gap):
        return f"{leader} and {other} never ran in the same period, so they cannot be compared."
    plausible = numbers.gaps(-behind.high[rival], -behind.low[rival])
    by = f"by {numbers.gap(gap)} (plausibly {plausible})"
    if findings.periods:
        return f"Period by period, {leader} leads {other} {by}."
    ours, theirs = (findings.means.value[arm] for arm in (findings.leader, rival))
    if ours == theirs:
        level = f"are level at {numbers.mean(ours)}"
        return f"{leader} and {other} {level} (the gap is plausibly {plausible})."
    return f"{leader} leads {other} {by}: {numbers.mean(ours)} against {numbers.mean(theirs)}."


def _split_text(findings: Findings) -> str:
    split = findings.split
    wanted = "as planned" if split.was_given else "even"
    if not split.is_off:
        return f"Overall, the split of the traffic is {wanted}, within chance."
    arm = int(((split.found - split.planned) ** 2 / split.planned).argmax())
    return (
        f"The split of the traffic is not {wanted}: {quoted(findings.labels[arm])} got "
        f"{split.found[arm]:.1%} in place of {split.planned[arm]:.1%}, which is more than chance "
        "explains."
    )


@dataclass(frozen=True)
class Check:
    passed: bool
    text: str


def checks(findings: Findings) -> list[Check]:
    """What was asked of the data before it was believed."""
    if findings.is_weighted:
        text = (
            "Some visitors were likelier than others to get a variant, so each row is weighted by "
            "1 over its chance. Plain averages would mislead."
        )
        return [Check(True, text)]
    split = _split_text(findings)
    if findings.split.is_off and not findings.is_split_wrong:
        split += " If that was intended, give the planned split."
    found = [Check(not findings.split.is_off, split)]
    if findings.periods:
        parts = f"{findings.periods:,} equal parts of the file"
        if findings.period_column:
            parts = f"{findings.periods:,} periods of {quoted(findings.period_column)}"
        moved = "The split moved over time"
        if findings.rates_moved:
            moved = "Traffic and rates moved together, which makes the overall figures mislead"
        found.append(Check(False, f"{moved}. So the variants are compared within the {parts}."))
    apart = [
        arm
        for arm, lift in enumerate(findings.lifts.value)
        if math.isnan(lift) and arm != findings.control
    ]
    if apart:
        text = (
            f"Never in the same period as the control, so not compared: {_listed(findings, apart)}."
        )
        found.append(Check(False, text))
    return found


def readable_table(findings: Findings, arms: Sequence[int]) -> Readable:
    """Headings with their help, and a row for each of these arms."""
    numbers = Numbers(findings)
    headings = {
        "Variant": "",
        "Visitors": "How many pulls the file has of it.",
        mean_name(findings): "Over the whole file.",
        "Plausibly": "The 95% interval: such a range holds the true value 19 times in 20.",
        "Lift, points" if findings.is_rate else "Lift": "How far it is above the control.",
        "Lift, plausibly": "The lift's 95% interval.",
        "p-value": "How often equal variants would show such a gap, allowing for their number.",
        "Chance best": "The chance that it is truly the best, if all seemed alike beforehand.",
        "Next share": "Tomorrow's share of the traffic under Thompson sampling.",
    }
    rows = [
        [
            findings.labels[arm],
            f"{findings.pulls[arm]:,.0f}",
            numbers.mean(findings.means.value[arm]),
            numbers.mean_range(findings.means, arm),
            "control" if arm == findings.control else numbers.lift(findings.lifts.value[arm]),
            numbers.lift_range(findings.lifts, arm),
            p_text(findings.lifts.p_value[arm]),
            chance_text(findings.chance_best[arm]),
            f"{findings.next_share[arm]:.{0 if findings.next_share[arm] >= 0.02 else 2}%}",
        ]
        for arm in arms
    ]
    return headings, rows


def mean_name(findings: Findings) -> str:
    name = "rate" if findings.is_rate else "mean"
    if findings.is_weighted:
        return f"Weighted {name}"
    return f"Overall {name}" if findings.periods else name.capitalize()


def shown_note(findings: Findings, most: int) -> str:
    """Says so if `arms_to_show` leaves some out."""
    if len(findings.labels) <= most:
        return ""
    return (
        f"Drawn are the control and the best {most - 1} of the {len(findings.labels) - 1:,} others."
    )


def arms_to_show(findings: Findings, most: int) -> list[int]:
    """The control, then the others: in their order, or the best of them if there are too many."""
    others = [arm for arm in range(len(findings.labels)) if arm != findings.control]
    if len(others) >= most:
        lifts = np.nan_to_num(findings.lifts.value, nan=-np.inf)
        others = sorted(others, key=lambda arm: -lifts[arm])[: most - 1]
    return [findings.control, *others]
