"""Differences paired by run, and the one sentence that names a winner."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.analysis.estimates import Estimate, unseen_regret, upper_bound, worst_regret
from workbench.analysis.shared_log import log_error
from workbench.analysis.statistics import by_testbed, critical, mean_and_error
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import REGRET, REWARD, deciding_score
from workbench.experiment.sweeps import TESTBED
from workbench.kernels.layout import Floats
from workbench.turns import in_turns

ALL_PAIRS_UP_TO = 500
TOO_CLOSE = "too close to call"
SAME = "same in every run"
_IN_STEP = 0.3  # the spread of the differences, as a share of the regrets' own
_FEW_RUNS = 10
_POWER_REACH = 0.8416  # the normal quantile of four in five


def _losses(outcome: Outcome) -> Floats:
    """Each run's regret. With no truth, rewards forgone differ between agents just as it would."""
    if outcome.cell.problem.has_truth:
        return outcome.score(REGRET.name)
    return -outcome.score(REWARD.name) * outcome.scored_steps


def _parting(outcome: Outcome) -> float:
    """The regret to fear in a run where its rival does well: a few runs show too little of it."""
    losses = _losses(outcome)
    if len(losses) < _FEW_RUNS and outcome.cell.problem.has_truth:
        return worst_regret(outcome)
    return float(losses.max())


@dataclass(frozen=True)
class Difference:
    """One agent's regret minus another's, run by run."""

    agent: Outcome
    other: Outcome
    mean: float
    error: float
    comparisons: int  # how many were made with it
    unseen: tuple[float, float]  # each side's `unseen_regret`
    log_error: float  # the part of `error` that more runs do not shrink

    @classmethod
    def of(
        cls,
        agent: Outcome,
        other: Outcome,
        comparisons: int,
        unseen: tuple[float, float] | None = None,
    ) -> "Difference":
        """`unseen` may be given where it is known already."""
        gaps = _losses(agent) - _losses(other)
        mean, error = mean_and_error(gaps)
        of_log = log_error(agent, gaps, math.sqrt(2) * agent.scored_steps) if mean or error else 0.0
        unseen = unseen or (unseen_regret(agent), unseen_regret(other))
        if mean and error < _IN_STEP * mean_and_error(_losses(agent))[1]:
            # Regrets that vary, yet hardly differ, have not shown the runs in which they part.
            unseen = (max(unseen[0], _parting(agent)), max(unseen[1], _parting(other)))
        return cls(agent, other, mean, math.hypot(error, of_log), comparisons, unseen, of_log)

    @property
    def runs(self) -> int:
        return int(self.agent.scores.shape[1])

    def _side(self, of_agent: bool) -> tuple[Floats, float]:
        """One side's regrets less its rival's, and the most that an unseen run might give."""
        own, rival = (self.agent, self.other) if of_agent else (self.other, self.agent)
        unseen = self.unseen[0 if of_agent else 1]
        luckiest = float(_losses(rival).min())
        if self.runs < _FEW_RUNS and rival.cell.problem.has_truth:
            luckiest = min(luckiest, 0.0)  # its good runs may have been missed too
        worst = unseen - luckiest if unseen else -math.inf
        return _losses(own) - _losses(rival), worst

    @functools.cached_property
    def interval(self) -> Estimate:
        """Student's, widened on the side of an agent whose worst runs may have been missed."""
        margin = critical(self.runs) * self.error
        low = self.mean - margin
        high = self.mean + margin
        if (self.mean or self.error) and not math.isnan(margin):
            if self.unseen[0]:
                high = max(high, upper_bound(*self._side(of_agent=True)))
            if self.unseen[1]:
                low = min(low, -upper_bound(*self._side(of_agent=False)))
        return Estimate(self.mean, low, high)

    @property
    def looks_clear(self) -> bool:
        """By Student's test alone, which trusts the runs to show every kind of run."""
        return abs(self.mean) > critical(self.runs, self.comparisons) * self.error

    @functools.cached_property
    def verdict(self) -> str:
        """Empty where the testbed's means are in doubt."""
        if self.agent.cell.testbed.doubt():
            return ""
        if self.mean == 0 and self.error == 0:
            return SAME
        if self.looks_clear and upper_bound(*self._side(self.mean < 0), self.comparisons) < 0:
            return "better" if self.mean < 0 else "worse"
        return TOO_CLOSE

    @property
    def needs_longer_log(self) -> bool:
        """Whether any number of runs would leave it too close to call."""
        reach = critical(10**6, self.comparisons) + _POWER_REACH
        return self.log_error > 0 and reach * self.log_error >= abs(self.mean)

    @property
    def runs_to_settle(self) -> float:
        """For a verdict four times in five, if the difference is really what it seems."""
        if self.verdict != TOO_CLOSE or not self.mean or math.isnan(self.error):
            return math.nan
        if self.needs_longer_log:
            return math.nan
        reach = critical(10**6, self.comparisons) + _POWER_REACH
        share_of_log = (reach * self.log_error / self.mean) ** 2
        of_runs = (reach * self.error / self.mean) ** 2 - share_of_log
        needed = max(self.runs * of_runs / (1 - share_of_log), 1.5 * self.runs)
        if unseen := self.unseen[0 if self.mean < 0 else 1]:
            # In n runs, a kind of run that never turned up may have a chance of this over n.
            rarity = math.log(40 * self.comparisons)
            needed = max(needed, 1.2 * rarity * unseen / abs(self.mean))
        return float(f"{needed:.2g}")


def against_leader(rivals: Sequence[Outcome]) -> list[Difference]:
    """The leader was picked by looking at all pairs, so all of them are allowed for."""
    leader = min(rivals, key=lambda outcome: _losses(outcome).mean())
    pairs = math.comb(len(rivals), 2)
    unseen = unseen_regret(leader)
    others = (one for one in in_turns(rivals) if one is not leader)
    return [Difference.of(one, leader, pairs, (unseen_regret(one), unseen)) for one in others]


def differences(outcomes: Sequence[Outcome]) -> Iterator[Difference]:
    """Each pair that shares a setting of the testbed; in a large study, each with the leader."""
    for rivals in by_testbed(outcomes):
        if len(rivals) > ALL_PAIRS_UP_TO:
            yield from against_leader(rivals)
            continue
        pairs = math.comb(len(rivals), 2)
        unseen = {one: unseen_regret(one) for one in rivals}
        for agent, other in itertools.combinations(rivals, 2):
            yield Difference.of(agent, other, pairs, (unseen[agent], unseen[other]))


def winner(rivals: Sequence[Outcome]) -> Outcome | None:
    """The one that `standing` says has the least regret, if it says that of any."""
    behind = against_leader(rivals)
    if behind and all(one.verdict == "worse" for one in behind):
        return behind[0].other
    return None


def standing(rivals: Sequence[Outcome]) -> str:
    """Who has the least regret and whether that is sure, or why the testbed cannot say.

    `rivals` share a setting of the testbed.
    """
    cell = rivals[0].cell
    doubt = cell.testbed.doubt()
    verdict = doubt or _verdict(rivals)
    place = cell.shared.get(TESTBED) if doubt else cell.testbed_label  # a doubt holds for a file
    return f"{place}: {verdict}" if place and verdict else verdict


def _verdict(rivals: Sequence[Outcome]) -> str:
    behind = sorted(against_leader(rivals), key=lambda one: one.mean)
    if not behind or math.isnan(behind[0].mean):
        return ""
    leader = behind[0].other.cell.own_label
    if behind[0].runs == 1:
        return f"{leader} leads, but one run cannot show that it is better."
    closest = next((one for one in behind if one.verdict != "worse"), None)
    score = deciding_score([rivals[0].cell.problem])
    if closest is None:
        claim = f"{leader} has the least regret" if score is REGRET else f"{leader} earns the most"
        if len(behind) == 1:
            return f"{claim}."
        return f"{claim}, allowing for {behind[0].comparisons:,} comparisons."
    rival = closest.agent.cell.own_label
    if closest.verdict == SAME:
        return f"{leader} and {rival} have the same {score.name} in every run."
    sentence = f"{leader} against {rival} is {TOO_CLOSE}"
    if closest.looks_clear:
        sentence += ": a few rare, bad runs would undo its lead"
    if closest.needs_longer_log:
        return f"{sentence}. Only a longer log can settle it, not more runs."
    if math.isnan(closest.runs_to_settle):
        return f"{sentence}."
    return f"{sentence}. About {closest.runs_to_settle:,.0f} runs would settle it."
