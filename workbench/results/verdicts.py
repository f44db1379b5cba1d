"""Compares agents by their paired runs, and words a verdict: which is best, and how sure that is.

Whether a lead is clear is always decided by `stats.paired.compare`.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.base.background import checkpoint
from workbench.base.numerals import significant
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell
from workbench.experiment.scores import REGRET, REWARD, Score, deciding_score
from workbench.experiment.sweeps import TESTBED
from workbench.kernels.layout import Floats
from workbench.results.estimates import Estimate
from workbench.results.shared_log import log_error, rewards_in
from workbench.results.statistics import by_testbed
from workbench.stats.paired import BEHIND, SAME, TOO_CLOSE, Comparison, compare
from workbench.stats.runs import student_interval
from workbench.testbeds.draws import Draw

ALL_PAIRS_UP_TO = 500
BOLD = "Bold: the best, and all that are too close to call against it."
_PICKED = "The best setting was picked on these runs, so it may do worse on new ones."
_STRICTER = 25  # so that noise blocks a verdict once in 1,000 times, not once in 40
_MOST_NAMED = 12  # testbeds in one sentence


def has_fixed_means(cell: Cell) -> bool:
    """Tell whether the true means are known and stay the same throughout a run."""
    problem = cell.problem
    return problem.has_truth and not problem.best_arm_varies and cell.testbed.motion() is None


def worst_regret(outcome: Outcome) -> float:
    """Return a rough upper bound on one run's total regret over the scored steps."""
    low, high = outcome.cell.problem.likely
    if not has_fixed_means(outcome.cell):
        return (high - low) * outcome.scored_steps
    means = outcome.cell.testbed.first_means()
    if isinstance(means, Draw):
        return min(high - low, 4 * means.moments()[1]) * outcome.scored_steps
    return (max(means) - min(means)) * outcome.scored_steps


def _losses(outcome: Outcome, score: Score) -> Floats:
    """Return each run's score as a loss: converted, if necessary, so that lower is better."""
    values = outcome.score(score.name)
    if score is REWARD:  # totals differ between agents just as their regrets would
        return -values * outcome.scored_steps
    if score.best_is_high:
        return 1 - values if score.is_share else -values
    return values


def _contradiction(agent: Outcome, other: Outcome, comparisons: int) -> str:
    """Return a warning if the agent with less regret earned significantly less reward, or "".

    That suggests that a user's testbed pays rewards which do not match its stated means.
    """
    if not agent.cell.testbed.own_rules():
        return ""
    ahead, behind = sorted((agent, other), key=lambda one: one.score(REGRET.name).mean())
    earned, rivals = ahead.score(REWARD.name), behind.score(REWARD.name)
    lead = compare(rivals, earned, None, _STRICTER * comparisons)
    if not (lead.passes_t_test and lead.mean > 0) or math.isclose(earned.mean(), rivals.mean()):
        return ""
    return (
        f"There is no verdict on regret, since the rewards contradict it: {ahead.cell.own_label} "
        f"has no more regret than {behind.cell.own_label}, but earned "
        f"{significant(earned.mean(), 3)} a step against {significant(rivals.mean(), 3)}. "
        "Check that pay has the testbed's means, or judge by reward."
    )


@dataclass(frozen=True)
class Difference:
    """The difference in regret (or another score) between two agents on the same testbed."""

    agent: Outcome
    other: Outcome
    comparison: Comparison
    doubt: str = ""  # why the testbed's means cannot be trusted; if set, there is no verdict

    @classmethod
    def of(cls, agent: Outcome, other: Outcome, comparisons: int, score: Score) -> "Difference":
        """Compare two agents by `score`, correcting for `comparisons` tests made together."""
        own, rival = _losses(agent, score), _losses(other, score)
        largest = worst_regret(agent) if score is REGRET else 1.0 if score.is_share else None
        rewards = agent.scored_steps if score is REWARD else rewards_in(agent, score.name)
        of_log = log_error(agent, own - rival, math.sqrt(2) * rewards)
        found = compare(own, rival, largest, comparisons, of_log)
        doubt = agent.cell.testbed.doubt()
        if score is REGRET:
            doubt = doubt or _contradiction(agent, other, comparisons)
        if doubt:
            found = Comparison(found.mean, found.error, verdict="")
        return cls(agent, other, found, doubt)

    @property
    def interval(self) -> Estimate:
        """The mean difference with its 95% confidence interval."""
        mean, error = self.comparison.mean, self.comparison.error
        return Estimate(mean, *student_interval(mean, error, self.agent.scores.shape[1]))


@dataclass(frozen=True)
class Standing:
    """How each agent on one testbed compares with the leader, which has the best mean score."""

    leader: Outcome
    others: list[Difference]  # each rival against the leader
    score: Score

    @classmethod
    def of(cls, rivals: Sequence[Outcome], score: Score | None = None) -> "Standing":
        """Compare agents by `score`: by default regret, or reward if the true means are unknown."""
        judged = score or deciding_score([rivals[0].cell.problem])
        leader = min(rivals, key=lambda outcome: _losses(outcome, judged).mean())
        pairs = math.comb(len(rivals), 2)  # the leader was picked by looking at all of them
        others = []
        for rival in rivals:
            checkpoint()
            if rival is not leader:
                others.append(Difference.of(rival, leader, pairs, judged))
        return cls(leader, others, judged)

    @property
    def runs(self) -> int:
        return int(self.leader.scores.shape[1])

    @property
    def doubt(self) -> str:
        """Why the testbed's means cannot be trusted, so that there is no verdict, or else ""."""
        doubts = (one.doubt for one in self.others if one.doubt)
        return next(doubts, self.leader.cell.testbed.doubt())

    @property
    def _has_verdict(self) -> bool:
        is_known = bool(self.others) and not math.isnan(self.others[0].comparison.error)
        return is_known and not self.doubt

    def _judged(self, *verdicts: str) -> list[Difference]:
        """Return the comparisons that have one of these verdicts, closest to the leader first."""
        found = (one for one in self.others if one.comparison.verdict in verdicts)
        return sorted(found, key=lambda one: one.comparison.mean)

    @property
    def best(self) -> set[Outcome]:
        """The leader and the agents that are not significantly worse. Empty without a verdict."""
        close = (one.agent for one in self._judged(TOO_CLOSE, SAME))
        return {self.leader, *close} if self._has_verdict else set()

    @property
    def is_only_ahead(self) -> bool:
        """Whether the lead over all others is significant, but a rare bad run could undo it."""
        return bool(self._judged(BEHIND)) and not self._judged(TOO_CLOSE, SAME)

    @property
    def is_picked(self) -> bool:
        """Whether the leader is the best setting of a sweep, so its score may be optimistic."""
        return self._has_verdict and self.leader.cell.own_label != self.leader.cell.name

    @property
    def runs_to_settle(self) -> float:
        """About how many runs would make the verdict clear, or NaN if it is clear or unknown."""
        unsettled = self._judged(TOO_CLOSE, SAME)[:1] or self._judged(BEHIND)
        return max((one.comparison.runs_to_settle for one in unsettled), default=math.nan)

    @property
    def sentence(self) -> str:
        """The verdict in words: which agent leads and how sure that is, or why there is none."""
        cell = self.leader.cell
        words = self.doubt or self._claim()
        if self.is_picked:
            words += f" {_PICKED}"
        # A doubt holds for a whole file, whatever else is swept.
        place = cell.shared.get(TESTBED) if cell.testbed.doubt() else cell.testbed_label
        return f"{place}: {words}" if place and words else words

    def _claim(self) -> str:
        if not self.others or math.isnan(self.others[0].comparison.mean):
            return ""
        leader = self.leader.cell.own_label
        if self.runs == 1:
            return f"{leader} leads, but one run cannot show that it is better."
        if self.is_only_ahead:
            return f"{leader} is {_only_ahead(self.runs, self.runs_to_settle)}"
        if close := self._judged(TOO_CLOSE, SAME):
            return self._close_call(close[0].agent.cell.own_label, close[0].comparison)
        claim = "has the least regret" if self.score is REGRET else "earns the most"
        return f"{leader} {claim}{self.allowance}."

    @property
    def allowance(self) -> str:
        """The clause with which a clear verdict says how many comparisons it allows for."""
        pairs = math.comb(len(self.others) + 1, 2)
        return f", allowing for {pairs:,} comparisons" if pairs > 1 else ""

    def _close_call(self, rival: str, found: Comparison) -> str:
        leader = self.leader.cell.own_label
        if found.verdict == SAME:
            return f"{leader} and {rival} have the same {self.score.name} in every run."
        sentence = f"{leader} against {rival} is {TOO_CLOSE}"
        if found.passes_t_test:
            sentence += ": a few rare, bad runs would undo its lead"
        if found.needs_more_data:
            return f"{sentence}. Only a longer log can settle it, not more runs."
        if math.isnan(found.runs_to_settle):
            return f"{sentence}."
        return f"{sentence}. About {found.runs_to_settle:,.0f} runs would settle it."


def _only_ahead(runs: int, needed: float) -> str:
    return (
        f"ahead in these {runs:,} runs. A rare bad run could undo that; {needed:,.0f} runs would "
        "settle it."
    )


def standings(outcomes: Sequence[Outcome]) -> list[Standing]:
    """Compare the agents with their leader, separately for each testbed setting and horizon."""
    return [Standing.of(rivals) for rivals in by_testbed(outcomes)]


def runs_to_confirm(found: Sequence[Standing]) -> float:
    """Return how many runs would confirm all leads that a rare bad run could undo, or NaN."""
    return max((one.runs_to_settle for one in found if one.is_only_ahead), default=math.nan)


def cautions(found: Sequence[Standing]) -> list[str]:
    """Return warnings for a table of several testbeds: unconfirmed leads, and picked settings."""
    sentences = []
    if ahead := [one.leader.cell.testbed_label for one in found if one.is_only_ahead]:
        places = "; ".join(ahead[:_MOST_NAMED])
        if len(ahead) > _MOST_NAMED:
            places += f"; and {len(ahead) - _MOST_NAMED:,} more"
        claim = f"best is only {_only_ahead(found[0].runs, runs_to_confirm(found))}"
        sentences.append(f"On {places}, the {claim}" if places else f"The {claim}")
    if any(one.is_picked for one in found):
        sentences.append(_PICKED)
    return sentences


def differences(outcomes: Sequence[Outcome]) -> Iterator[Difference]:
    """Yield a comparison of each pair of agents that ran on the same testbed setting.

    With more than `ALL_PAIRS_UP_TO` agents, each is compared only with the leader.
    """
    for rivals in by_testbed(outcomes):
        if len(rivals) > ALL_PAIRS_UP_TO:
            yield from Standing.of(rivals).others
            continue
        pairs = math.comb(len(rivals), 2)
        score = deciding_score([rivals[0].cell.problem])
        for agent, other in itertools.combinations(rivals, 2):
            checkpoint()
            yield Difference.of(agent, other, pairs, score)
