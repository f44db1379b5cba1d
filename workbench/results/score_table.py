"""Formats an experiment's scores as a table for people to read."""

import math
from collections.abc import Sequence
from typing import Any

from workbench.base.data_table import Table, table
from workbench.base.declare import InputError, nearest
from workbench.base.numerals import percent_plus_minus, plus_minus
from workbench.base.text_table import TextTable
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import REGRET, SCORES, Detail, Score, deciding_score
from workbench.results.estimates import estimate
from workbench.results.report import Report
from workbench.results.verdicts import BOLD, cautions
from workbench.stats.runs import mean_and_error


def sd_of(outcome: Outcome, score: str) -> float:
    """Return a score's standard deviation over the runs, or NaN for a single run."""
    values = outcome.score(score)
    return mean_and_error(values)[1] * math.sqrt(len(values))


def with_sd(outcome: Outcome, score: str) -> str:
    """Return a score as the text "mean ± sd"."""
    mean = mean_and_error(outcome.score(score))[0]
    sd = sd_of(outcome, score)
    if not SCORES[score].is_share or math.isnan(mean):
        return plus_minus(mean, sd)
    return percent_plus_minus(mean, sd)


def with_interval(outcome: Outcome, score: str) -> str:
    """Return a score's mean and its 95% confidence interval as text."""
    found = estimate(outcome, score)
    return found.percent if SCORES[score].is_share else found.text


def score_numbers(outcomes: Sequence[Outcome], scores: Sequence[str]) -> Table:
    """Return a table of each score's mean, the ends of its 95% interval, and its sd."""
    columns: dict[str, Any] = {"agent": [outcome.cell.label for outcome in outcomes]}
    for score in scores:
        found = [estimate(outcome, score) for outcome in outcomes]
        columns[score] = [one.mean for one in found]
        columns[f"{score}_low"] = [one.low for one in found]
        columns[f"{score}_high"] = [one.high for one in found]
        columns[f"{score}_sd"] = [sd_of(outcome, score) for outcome in outcomes]
    return table(len(outcomes), columns)


def known_scores(cells: Sequence[Cell]) -> list[Score]:
    """Return the scores that are defined for at least one of these agents on its testbed."""
    return [
        score
        for score in SCORES.values()
        if any(score.applies(cell.problem, cell.agent) for cell in cells)
    ]


def shown_scores(experiment: Experiment, detail: Detail) -> list[Score]:
    """Return the scores to show at this level of detail, in the order of the files' columns."""
    return [
        score
        for score in known_scores(experiment.cells)
        if score.detail <= detail and not (score.needs_discount and experiment.discount == 1)
    ]


def _short_list(report: Report) -> list[str]:
    scores = shown_scores(report.experiment, Detail.SHORT)
    return [score.name for score in sorted(scores, key=lambda score: score is not REGRET)]


def check_score(score: str) -> str:
    """Return the name of a score as it is. Raise if there is no such score."""
    if score not in SCORES:
        raise InputError(f'unknown score "{score}"; {nearest(score, list(SCORES))}')
    return score


def score_table(report: Report, scores: Sequence[str] = (), sd: bool = False) -> TextTable:
    """Return a table of scores with a row for each agent and setting, and the best in bold.

    With `sd`, ± is the standard deviation of the runs, in place of a 95% confidence interval.
    """
    for score in scores:
        check_score(score)
    scores = scores or _short_list(report)
    outcomes = report.outcomes
    text = with_sd if sd else with_interval
    headings = [SCORES[score].heading for score in scores]
    rows = [[one.cell.label, *(text(one, score) for score in scores)] for one in outcomes]
    bold: frozenset[tuple[int, int]] = frozenset()
    judged = deciding_score(one.cell.problem for one in outcomes)
    if judged.name in scores:
        best = {one for standing in report.standings for one in standing.best}
        column = 1 + list(scores).index(judged.name)
        bold = frozenset((at, column) for at, one in enumerate(outcomes) if one in best)
    note = " ".join(_notes(report, sd, bool(bold)))
    return TextTable(["Agent", *headings], rows, 1, bold, note, score_numbers(outcomes, scores))


def _notes(report: Report, sd: bool, has_bold: bool) -> list[str]:
    runs = report.experiment.runs
    spread = "± the sd of the runs" if sd else "with 95% intervals"
    notes = [f"Means of {runs:,} runs, {spread}." if runs > 1 else "A single run."]
    if has_bold:
        notes.append(BOLD)
    verdicts = report.verdicts
    notes += verdicts if len(set(verdicts)) == 1 else cautions(report.standings)
    return list(filter(None, dict.fromkeys([*notes, *report.notes])))
