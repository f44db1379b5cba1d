"""Flaws in how a test assigned its variants, which prevent it from naming a winner."""

from dataclasses import dataclass

import numpy as np

from workbench.base.declare import Answer
from workbench.base.declare.errors import quoted
from workbench.base.numerals import p_text
from workbench.data.checks import assignment
from workbench.data.checks.splits import ADAPTIVE, EVEN, SCHEDULED
from workbench.data.tables.table import Floats
from workbench.features.abtest.finished.facts import Facts
from workbench.stats.shares import SPLIT_LEVEL, chance_of_moves, chance_of_split

_STRAY = 0.01  # a variant with this share of the largest one's traffic may be a typing error
_USUAL_STEP = 5  # percent; planned shares are usually multiples of this


@dataclass(frozen=True)
class Flaw:
    headline: str
    reason: str
    advice: str
    answers: tuple[Answer, ...] = ()  # settings that the user can choose to explain the flaw


def find_flaw(facts: Facts, counts: Floats) -> Flaw | None:
    """Return a flaw in how the variants were assigned, such as an uneven split, or None.

    `counts` has the number of units, such as visitors, by period and variant.
    """
    log = facts.log
    if reason := assignment.misfit(log):
        advice = "Give every variant a fair chance with every visitor, and filter no rows out."
        return Flaw("No winner: the log cannot speak for every variant", reason, advice)
    if column := not log.is_skewed and assignment.steering_column(log, facts.is_within):
        return Flaw(
            f"No winner: the variants met different {facts.noun}",
            f"Who got which variant depends on {quoted(column)}, so the overall figures mislead.",
            "Name the column with each row's propensity. If you set a split for each "
            f"{quoted(column)}, say that it was scheduled, with that column as the period.",
        )
    shares = facts.shares
    if (
        not facts.is_within
        and not log.is_skewed
        and (chance := chance_of_moves(counts)) < SPLIT_LEVEL
    ):
        reason = f"The variants' shares differ between the periods of {quoted(log.about.period)}"
        return _split_flaw(facts, counts, "the split moved", reason, chance)
    totals = counts.sum(0)
    if shares is not None and (chance := chance_of_split(totals, shares)) < SPLIT_LEVEL:
        found = totals / totals.sum()
        arm = int(((found - shares) ** 2 / shares).argmax())
        name = quoted(facts.variants[arm])
        reason = f"{name} got {found[arm]:.1%} of the {facts.noun} in place of {shares[arm]:.1%}"
        wanted = "even" if facts.data.split in (None, EVEN) else "as planned"
        return _split_flaw(facts, counts, f"the split is not {wanted}", reason, chance, totals)
    return None


def _split_flaw(
    facts: Facts,
    counts: Floats,
    what: str,
    reason: str,
    chance: float,
    totals: Floats | None = None,
) -> Flaw:
    """Return the `Flaw` for a sample ratio mismatch, whose p-value is `chance`.

    With each variant's `totals`, its answers include other fixed splits that would fit.
    """
    answers = [] if totals is None else _other_plans(facts, totals)
    if len(counts) > 1:
        answers.append(Answer("I changed it by a schedule", {"split": SCHEDULED}))
    answers.append(Answer("A bandit changed it", {"split": ADAPTIVE}))
    return Flaw(
        f"No winner: {what}",
        f"{reason}. That is a sample ratio mismatch, which chance does not explain: its p-value is "
        f"{p_text(chance, SPLIT_LEVEL)}, against a limit of {SPLIT_LEVEL}. "
        f"Some {facts.noun} may have been lost.",
        "Did you, or a bandit, change the split? If not, find out what went wrong, and run the "
        "test again.",
        tuple(answers),
    )


def _other_plans(facts: Facts, totals: Floats) -> list[Answer]:
    """Suggest an explanation for an uneven split: a mistyped label, or a plan such as 90/10."""
    is_stray = totals <= _STRAY * totals.max()
    kept = [name for name, stray in zip(facts.variants, is_stray, strict=True) if not stray]
    if is_stray.any():
        strays = " and ".join(quoted(facts.variants[at]) for at in np.flatnonzero(is_stray)[:3])
        return [Answer(f"Leave out {strays}", {"keep": kept})] if len(kept) > 1 else []
    percent = _USUAL_STEP * np.rint(100 / _USUAL_STEP * totals / totals.sum())
    if (
        percent.sum() != 100
        or not percent.all()
        or chance_of_split(totals, percent / 100) < SPLIT_LEVEL
    ):
        return []
    split = ", ".join(f"{share:.0f}" for share in percent)
    return [Answer(f"It was planned as {split}", {"split": split})]
