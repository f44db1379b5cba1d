"""One table for many testbeds: each agent's score on each, and its rank there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.base.data_table import Table, table
from workbench.base.declare import InputError
from workbench.base.numerals import rounded
from workbench.base.text_table import TextTable
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import BIAS, SCORES, deciding_score
from workbench.experiment.sweeps import STEPS
from workbench.results.report import Report
from workbench.results.score_table import check_score, score_numbers, with_interval, with_sd
from workbench.results.statistics import by_testbed
from workbench.results.verdicts import BOLD, Standing, cautions

MOST_RIVALS = 40
MEAN_RANK = "Mean rank"


def _places(rivals: Sequence[Outcome], score: str) -> dict[Outcome, int]:
    """Rank agents by their mean score, with 1 for the best. Equal means share a rank."""
    sign = -1 if SCORES[score].best_is_high else 1
    # Rounded, since the same numbers summed in another order differ in their last digits.
    means = {one: sign * rounded(one.score(score).mean(), 12) for one in rivals}
    return {one: 1 + sum(other < mean for other in means.values()) for one, mean in means.items()}


def _rankable(rivals: Sequence[Outcome], score: str) -> list[Outcome]:
    """Return the agents whose score is not NaN, or [] with one run or an untrustworthy testbed."""
    if rivals[0].cell.testbed.doubt() or rivals[0].scores.shape[1] < 2:
        return []
    known = [one for one in rivals if not math.isnan(one.score(score).mean())]
    is_own = known and known[0].cell.testbed.own_rules()  # only a user's testbed can be wrong
    return [] if is_own and Standing.of(known, SCORES[score]).doubt else known


def suits_ranks(outcomes: Sequence[Outcome]) -> bool:
    """Tell whether there are several testbeds or horizons, and few enough agents for a table."""
    groups = by_testbed(outcomes)
    return len(groups) > 1 and 1 < max(map(len, groups)) <= MOST_RIVALS


def usual_score(outcomes: Sequence[Outcome]) -> str:
    """Return the default score to rank by: "regret", or "reward" if true means are unknown."""
    return deciding_score(one.cell.problem for one in outcomes).name


@dataclass(frozen=True)
class Ranks:
    """Each agent's rank by one score on each testbed."""

    score: str
    groups: list[dict[str, Outcome]]  # for each testbed and horizon, by the agent's label
    agents: list[str]
    places: dict[Outcome, int]
    standings: list[Standing]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], score: str | None = None) -> "Ranks":
        """Rank the agents on each testbed by `score`: by default regret, or else reward."""
        score = check_score(score or usual_score(outcomes))
        if score == BIAS.name:
            raise InputError("a bias is best at 0, and has no better side to rank by")
        groups = by_testbed(outcomes)
        if (most := max(map(len, groups))) > MOST_RIVALS:
            raise InputError(
                f"{most:,} agents and settings are too many to rank in one table; the limit is "
                f"{MOST_RIVALS}"
            )
        ranked = [known for rivals in groups if (known := _rankable(rivals, score))]
        in_order = sorted(outcomes, key=lambda one: one.cell.agent_index)
        return cls(
            score,
            [{one.cell.own_label: one for one in rivals} for rivals in groups],
            list(dict.fromkeys(one.cell.own_label for one in in_order)),
            {one: at for rivals in ranked for one, at in _places(rivals, score).items()},
            [Standing.of(rivals, SCORES[score]) for rivals in ranked],
        )

    @property
    def _complete(self) -> list[dict[str, Outcome]]:
        """The outcomes on each testbed where every agent has a rank."""
        return [
            group
            for group in self.groups
            if all(group.get(agent) in self.places for agent in self.agents)
        ]

    def mean_rank(self, agent: str) -> float:
        """Return an agent's mean rank over the testbeds on which every agent has a rank."""
        places = [self.places[group[agent]] for group in self._complete]
        return sum(places) / len(places) if places else math.nan

    def _text(self, outcome: Outcome | None, sd: bool) -> str:
        if outcome is None:
            return "–"
        text = with_sd(outcome, self.score) if sd else with_interval(outcome, self.score)
        return f"{text} [{self.places[outcome]}]" if outcome in self.places else text

    def text_table(self, sd: bool = False, more_notes: Sequence[str] = ()) -> TextTable:
        """Return a table with a row for each testbed and a column for each agent."""
        rows = []
        bold = set()
        best = {one for standing in self.standings for one in standing.best}
        for down, group in enumerate(self.groups):
            name = next(iter(group.values())).cell.testbed_label or "Testbed"
            rows.append([name, *(self._text(group.get(agent), sd) for agent in self.agents)])
            for across, agent in enumerate(self.agents, 1):
                if group.get(agent) in best:
                    bold.add((down, across))
        notes = [self.legend(sd)]
        if bold:
            notes += [BOLD, *cautions(self.standings)]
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
        """Return the note that says what the table's numbers are."""
        runs = next(iter(self.groups[0].values())).scores.shape[1]
        heading = SCORES[self.score].heading
        if runs == 1:
            return f"{heading} in a single run."
        spread = "± their sd" if sd else "with 95% intervals"
        return f"{heading}: means of {runs:,} runs, {spread}, and [ranks]."

    def numbers(self) -> Table:
        """Return the ranks and the scores as data, with a row for each agent on each testbed."""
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
    """Return a table of each agent's score and rank, with a row for each testbed.

    With `sd`, ± is the standard deviation of the runs, in place of a 95% confidence interval.
    """
    return Ranks.of(report.outcomes, score).text_table(sd, report.notes)
