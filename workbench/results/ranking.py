"""The leaderboard's rows, as numbers to sort by and as text to read."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.base.background import checkpoint
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import OPTIMAL, REGRET, SCORES, Detail
from workbench.results import statistics
from workbench.results.estimates import Estimate, estimate
from workbench.results.score_table import shown_scores, with_sd
from workbench.results.verdicts import (
    Difference,
    Standing,
    cautions,
    differences,
    runs_to_confirm,
    standings,
)
from workbench.stats.intervals import share_interval

_MOST_PAIRS = 500


class Column(NamedTuple):
    """One column of the leaderboard."""

    help: str
    score: str = ""  # the name of its score, if it shows one
    best_is_high: bool = False
    rests_on: str = ""  # the column is shown only if the score of this name is


def _all_columns() -> dict[str, Column]:
    """Return the columns by heading. Regret comes first, and then the scores of stopping rules."""
    columns = {"Agent": Column("Click a heading to sort by it.")}
    for one in sorted(
        SCORES.values(), key=lambda one: (one is not REGRET, not one.needs_stop_rule)
    ):
        column = Column(f"{one.help}, ± 95%.", one.name, one.best_is_high, one.name)
        if one is OPTIMAL:
            now = "Share of runs on a best arm at the latest step."
            columns |= {"Optimal so far": column, "Optimal now": Column(now, "", True, one.name)}
        else:
            columns[one.heading] = column
    settling = "The step from which the optimal share stays at or above the level."
    return columns | {"Settles at": Column(settling, rests_on=OPTIMAL.name)}


COLUMNS = _all_columns()


def columns_for(experiment: Experiment | None) -> list[str]:
    """Return the leaderboard's headings that apply to an experiment, or the usual ones for None."""
    scores = [one for one in SCORES.values() if not (one.needs_stop_rule or one.needs_discount)]
    if experiment:
        scores = shown_scores(experiment, Detail.FULL)
    shown = {"", *(score.name for score in scores)}
    return [heading for heading, column in COLUMNS.items() if column.rests_on in shown]


@dataclass(frozen=True)
class LeaderboardRow:
    """One agent's row. Its values and texts are keyed by the columns' headings."""

    cell: Cell
    values: dict[str, Any]  # for sorting; a missing value is infinite
    texts: dict[str, str]
    texts_with_sd: dict[str, str]  # with ± the standard deviation, in place of an interval
    is_best: bool  # it leads, or is too close to call against the leader


@dataclass(frozen=True)
class Ranking:
    """The leaderboard: its rows, verdict, range of steps (`scope`) and pairwise comparisons."""

    rows: list[LeaderboardRow]
    verdict: str
    scope: str
    pairs: list[Difference]
    runs_to_settle: float = math.nan  # how many runs would make the verdict clear
    allowance: str = ""  # the verdict's clause about the number of comparisons

    @property
    def headline(self) -> str:
        """The verdict without its fine print."""
        return self.verdict.replace(self.allowance, "")


def _share_text(share: Estimate, in_full: bool) -> str:
    return share.percent if in_full or math.isnan(share.mean) else f"{share.mean:.1%}"


def _row(outcome: Outcome, level: float, in_full: bool, is_best: bool) -> LeaderboardRow:
    label = outcome.cell.label
    settled = statistics.settles_at(outcome, level)
    values: dict[str, Any] = {"Settles at": settled}
    texts = {"Agent": label, "Settles at": "never" if math.isnan(settled) else f"{settled:,.0f}"}
    if not outcome.cell.problem.has_truth:
        texts["Settles at"] = "–"
    sds = {}
    for name, column in COLUMNS.items():
        if column.score:
            checkpoint()
            found = estimate(outcome, column.score)
            values[name] = found.mean
            is_share = SCORES[column.score].is_share
            texts[name] = _share_text(found, in_full) if is_share else found.text
            sds[name] = with_sd(outcome, column.score)
    now = float(outcome.curve(OPTIMAL.name)[-1])
    low, high = share_interval(now, outcome.scores.shape[1])
    values["Optimal now"] = now
    texts["Optimal now"] = _share_text(Estimate(now, float(low), float(high)), in_full)
    values = {name: math.inf if math.isnan(value) else value for name, value in values.items()}
    texts_with_sd = texts | sds | {"Optimal now": _share_text(Estimate(now, now, now), in_full)}
    return LeaderboardRow(
        outcome.cell, values | {"Agent": label.casefold()}, texts, texts_with_sd, is_best
    )


def _verdict(found: Sequence[Standing]) -> str:
    """Return the verdict if there is one testbed, or only the warnings if there are several."""
    if len(found) == 1:
        return found[0].sentence
    doubts = [one.sentence for one in found if one.doubt]
    sentences = list(dict.fromkeys(doubts))
    if len(doubts) < len(found):
        sentences.append("Regrets compare only within one testbed and horizon.")
    return " ".join([*sentences, *cautions(found)])


def rank(
    experiment: Experiment, outcomes: Sequence[Outcome], level: float, in_full: bool
) -> Ranking:
    """Return the leaderboard of these outcomes.

    Args:
        experiment: the experiment that they come from.
        outcomes: the results so far.
        level: the optimal share from which an agent counts as settled.
        in_full: whether to give intervals for shares, and to compare the pairs.
    """
    step = max(outcome.step for outcome in outcomes)
    first = experiment.score_from
    if step < first:
        return Ranking([], "", f"Scores count from step {first:,}", [])
    found = standings(outcomes)
    best = {one for standing in found for one in standing.best}
    pairs = itertools.islice(differences(outcomes), _MOST_PAIRS if in_full else 0)
    return Ranking(
        [_row(outcome, level, in_full, outcome in best) for outcome in outcomes],
        _verdict(found),
        f"Steps {first:,} to {'each horizon' if experiment.horizons else f'{step:,}'}",
        list(pairs),
        found[0].runs_to_settle if len(found) == 1 else runs_to_confirm(found),
        found[0].allowance if found else "",
    )
