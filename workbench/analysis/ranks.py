"""One table for many testbeds: each agent's score on each, and its rank there."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.analysis.csvfile import Table, table
from workbench.analysis.estimates import estimate
from workbench.analysis.report import Report
from workbench.analysis.score_table import check_score, score_numbers, with_interval, with_sd
from workbench.analysis.shared_log import log_error, rewards_in, score_and_error
from workbench.analysis.statistics import by_testbed, critical, mean_and_error
from workbench.analysis.text_table import TextTable
from workbench.analysis.verdicts import differences
from workbench.declare import InputError
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import BIAS, SCORES, deciding_score
from workbench.experiment.sweeps import STEPS

MOST_RIVALS = 40
MEAN_RANK = "Mean rank"
RULE = "A rank is 1 plus the number of agents that are surely better, so close agents share one."


def _surely_better(rivals: Sequence[Outcome], score: str) -> list[tuple[Outcome, Outcome]]:
    """Each pair whose first is better than its second, allowing for the number of pairs."""
    if score == usual_score(rivals):
        found = list(differences(rivals))
        better = [(one.agent, one.other) for one in found if one.verdict == "better"]
        return better + [(one.other, one.agent) for one in found if one.verdict == "worse"]
    sign = 1 if SCORES[score].best_is_high else -1
    reach = critical(rivals[0].scores.shape[1], max(1, math.comb(len(rivals), 2)))
    intervals = {one: estimate(one, score) for one in rivals}
    pairs = []
    for first, second in itertools.permutations(rivals, 2):
        leads = sign * (first.score(score) - second.score(score))
        lead, error = mean_and_error(leads)
        error = math.hypot(error, log_error(first, leads, math.sqrt(2) * rewards_in(first, score)))
        interval = intervals[first]
        doubt = interval.mean - interval.low if sign > 0 else interval.high - interval.mean
        usual = reach * score_and_error(first, score)[1]
        # An interval that is wider than usual allows for rare runs, and so must a lead.
        if lead > reach * error + max(doubt - usual, 0):
            pairs.append((first, second))
    return pairs


def _ranked(rivals: Sequence[Outcome], score: str) -> tuple[dict[Outcome, int], Outcome | None]:
    """Their ranks, and the one that is surely better than all others, if any.

    There is no rank where the score is unknown, or where the runs can carry no verdict.
    """
    known = [one for one in rivals if not math.isnan(one.score(score).mean())]
    if not known or known[0].cell.testbed.doubt() or known[0].scores.shape[1] < 2:
        return {}, None
    pairs = _surely_better(known, score)
    wins = Counter(first for first, _ in pairs)
    losses = Counter(second for _, second in pairs)
    winner = next((one for one, count in wins.items() if count == len(known) - 1), None)
    return {one: 1 + losses[one] for one in known}, winner


def suits_ranks(outcomes: Sequence[Outcome]) -> bool:
    """Whether there are several testbeds or horizons, and few enough agents for one table."""
    groups = by_testbed(outcomes)
    return len(groups) > 1 and 1 < max(map(len, groups)) <= MOST_RIVALS


def usual_score(outcomes: Sequence[Outcome]) -> str:
    return deciding_score(one.cell.problem for one in outcomes).name


@dataclass(frozen=True)
class Ranks:
    score: str
    groups: list[dict[str, Outcome]]  # for each testbed and horizon, by the agent's label
    agents: list[str]
    places: dict[Outcome, int]
    winners: set[Outcome]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], score: str | None = None) -> "Ranks":
        score = check_score(score or usual_score(outcomes))
        if score == BIAS.name:
            raise InputError("a bias is best at 0, and has no better side to rank by")
        groups = by_testbed(outcomes)
        if (most := max(map(len, groups))) > MOST_RIVALS:
            raise InputError(
                f"{most:,} agents and settings are too many to rank in one table; the limit is "
                f"{MOST_RIVALS}"
            )
        ranked = [_ranked(rivals, score) for rivals in groups]
        in_order = sorted(outcomes, key=lambda one: one.cell.agent_index)
        return cls(
            score,
            [{one.cell.own_label: one for one in rivals} for rivals in groups],
            list(dict.fromkeys(one.cell.own_label for one in in_order)),
            {one: at for places, _ in ranked for one, at in places.items()},
            {winner for _, winner in ranked if winner},
        )

    @property
    def _complete(self) -> list[dict[str, Outcome]]:
        """The groups in which every agent has a rank."""
        return [
            group
            for group in self.groups
            if all(group.get(agent) in self.places for agent in self.agents)
        ]

    def mean_rank(self, agent: str) -> float:
        places = [self.places[group[agent]] for group in self._complete]
        return sum(places) / len(places) if places else math.nan

    def _text(self, outcome: Outcome | None, sd: bool) -> str:
        if outcome is None:
            return "–"
        text = with_sd(outcome, self.score) if sd else with_interval(outcome, self.score)
        return f"{text} [{self.places[outcome]}]" if outcome in self.places else text

    def text_table(self, sd: bool = False, more_notes: Sequence[str] = ()) -> TextTable:
        """A row for each testbed and a column for each agent."""
        rows = []
        bold = set()
        for down, group in enumerate(self.groups):
            name = next(iter(group.values())).cell.testbed_label or "Testbed"
            rows.append([name, *(self._text(group.get(agent), sd) for agent in self.agents)])
            for across, agent in enumerate(self.agents, 1):
                if group.get(agent) in self.winners:
                    bold.add((down, across))
        notes = [self.legend(sd), RULE]
        if bold:
            notes.append("Bold: surely better than all others.")
        if len(self.groups) > 1 and self._complete:
            rows.append([MEAN_RANK, *(f"{self.mean_rank(agent):.1f}" for agent in self.agents)])
            if len(self._complete) < len(self.groups):
                notes.append(f"The mean is over the {len(self._complete)} rows that rank everyone.")
        note = " ".join([*notes, *more_notes])
        return TextTable(
            [self._heading, *self.agents], rows, 1, frozenset(bold), note, self.numbers()
        )

    @property
    def _heading(self) -> str:
        shared = next(iter(self.groups[0].values())).cell.shared
        return "Horizon" if shared.keys() == {STEPS} else "Testbed"

    def legend(self, sd: bool) -> str:
        runs = next(iter(self.groups[0].values())).scores.shape[1]
        heading = SCORES[self.score].heading
        if runs == 1:
            return f"{heading} in a single run."
        spread = "± their sd" if sd else "with 95% intervals"
        return f"{heading}: means of {runs:,} runs, {spread}, and [ranks]."

    def numbers(self) -> Table:
        outcomes = [one for group in self.groups for one in group.values()]
        columns: dict[str, Any] = {
            "agent": [one.cell.own_label for one in outcomes],
            "testbed": [one.cell.testbed_label for one in outcomes],
            "rank": [self.places.get(one, math.nan) for one in outcomes],
        }
        numbers = score_numbers(outcomes, [self.score])
        del numbers["agent"]  # that label repeats the testbed
        return table(len(outcomes), columns) | numbers


def rank_table(report: Report, score: str | None = None, sd: bool = False) -> TextTable:
    return Ranks.of(report.outcomes, score).text_table(sd, report.notes)
