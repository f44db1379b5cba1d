"""The leaderboard's rows, as numbers to sort by and as text to read."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.base.background import checkpoint
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import OF_STOPPING, OPTIMAL, REGRET, RETURN, REWARD, SCORES, Score
from workbench.results import statistics
from workbench.results.estimates import Estimate, estimate
from workbench.results.score_table import applying, with_sd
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
    help: str
    score: str = ""
    best_is_high: bool = False


def _columns_of(*scores: Score) -> dict[str, Column]:
    return {
        one.heading: Column(f"{one.help}, ± 95%.", one.name, one.best_is_high) for one in scores
    }


_FIRST = (REGRET, *OF_STOPPING, REWARD, OPTIMAL)
COLUMNS = {
    "Agent": Column("Click a heading to sort by it."),
    **_columns_of(REGRET, *OF_STOPPING, REWARD),
    "Optimal so far": _columns_of(OPTIMAL)[OPTIMAL.heading],
    "Optimal now": Column("Share of runs on a best arm at the latest step.", best_is_high=True),
    **_columns_of(*(score for score in SCORES.values() if score not in _FIRST)),
    "Settles at": Column("The step from which the optimal share stays at or above the level."),
}


def columns_for(experiment: Experiment | None) -> list[str]:
    """The headings that say something about this experiment."""
    idle = []
    if experiment is None or experiment.discount == 1:
        idle.append(RETURN)
    if experiment is None or not experiment.has_stop_rules:
        idle += OF_STOPPING
    names = [name for name in COLUMNS if name not in _columns_of(*idle)]
    if experiment is None or any(cell.problem.has_truth for cell in experiment.cells):
        return names
    known = _columns_of(*applying(SCORES.values(), experiment.cells))
    return [name for name in names if name == "Agent" or name in known]


@dataclass(frozen=True)
class Row:
    cell: Cell
    values: dict[str, Any]  # infinite where there is none
    texts: dict[str, str]
    texts_with_sd: dict[str, str]  # in place of an interval
    is_best: bool  # it leads, or is too close to call against the leader


@dataclass(frozen=True)
class Ranking:
    rows: list[Row]
    verdict: str
    scope: str
    pairs: list[Difference]
    runs_to_settle: float = math.nan  # the number that the verdict names, if any


def _share_text(share: Estimate, in_full: bool) -> str:
    return share.percent if in_full or math.isnan(share.mean) else f"{share.mean:.1%}"


def _row(outcome: Outcome, level: float, in_full: bool, is_best: bool) -> Row:
    label = outcome.cell.label
    settled = statistics.settles_at(outcome, level)
    values: dict[str, Any] = {"Settles at": settled}
    texts = {"Agent": label, "Settles at": "never" if math.isnan(settled) else f"{settled:,.0f}"}
    if not outcome.cell.problem.has_truth:
        texts["Settles at"] = "–"
    for name, column in COLUMNS.items():
        if column.score:
            checkpoint()
            found = estimate(outcome, column.score)
            values[name] = found.mean
            is_share = SCORES[column.score].is_share
            texts[name] = _share_text(found, in_full) if is_share else found.text
    now = float(outcome.curve(OPTIMAL.name)[-1])
    low, high = share_interval(now, outcome.scores.shape[1])
    values["Optimal now"] = now
    texts["Optimal now"] = _share_text(Estimate(now, float(low), float(high)), in_full)
    values = {name: math.inf if math.isnan(value) else value for name, value in values.items()}
    sds = {name: with_sd(outcome, one.score) for name, one in COLUMNS.items() if one.score}
    texts_with_sd = texts | sds | {"Optimal now": _share_text(Estimate(now, now, now), in_full)}
    return Row(outcome.cell, values | {"Agent": label.casefold()}, texts, texts_with_sd, is_best)


def _verdict(found: Sequence[Standing]) -> str:
    """Several testbeds get no sentence each: only the doubts about their means, and cautions."""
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
    )
