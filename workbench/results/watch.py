"""Shows one agent at one step of one run: its state, the arm that it pulled, and why."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.agents import Agent
from workbench.agents.choosing import Reason
from workbench.agents.mixins import lookahead_of
from workbench.agents.moments import PLAIN_INTERVAL, only, plain_intervals, sample_means
from workbench.base.numerals import numeral, operand
from workbench.engine.cohort import Outcome
from workbench.engine.driver import arrived_by
from workbench.engine.episodes import Episodes
from workbench.engine.pulls import Pulls
from workbench.engine.records import History, Record
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell
from workbench.experiment.scores import deciding_score
from workbench.kernels.layout import Floats
from workbench.results.context_words import context_words

RANKS = ("best", "median", "worst")
RECENT_PULLS = 50
_MOST_NAMED = 5  # arms that are away, or features of an arm


def on_offer_only(record: Record, values: Floats) -> Floats:
    """Return a value for each arm, with −∞ for those that are away at the record's step."""
    return np.where(record.available, values, -np.inf)


def best_on_offer(record: Record) -> NDArray[np.bool_]:
    """Return whether each arm is a best one among those on offer."""
    truth = on_offer_only(record, record.truth)
    return np.asarray(truth == truth.max())


def step_regret(record: Record) -> float:
    """Return how far the pulled arm's mean lies below the best one on offer."""
    return float(on_offer_only(record, record.truth).max() - record.truth[record.arm])


def learned_target(agent: Agent, record: Record) -> float:
    """Return what an agent learned from at a step: its reward, with the lookahead if it has one."""
    if not (lookahead_of(agent) and record.carry):
        return float(record.reward)
    return float(record.reward + lookahead_of(agent) * record.carry * _best_ahead(record))


def _best_ahead(record: Record) -> float:
    """Return the largest estimate among the next state's arms on offer, before the update."""
    return float(record.choosing.copies.q[record.next_segment][record.next_available].max())


def run_by_rank(outcome: Outcome, rank: str) -> int:
    """Return the index of the "best", "median" or "worst" run, by regret or else by reward."""
    score = deciding_score([outcome.cell.problem])
    values = outcome.score(score.name)
    losses = -values if score.best_is_high else values
    order = np.argsort(losses, kind="stable")
    return int(order[(len(order) - 1) * RANKS.index(rank) // 2])


@dataclass(frozen=True)
class Watch:
    """An agent's state and choice at one step of one run, with the run's history up to then."""

    cell: Cell
    run: int  # from 0
    record: Record
    history: History
    chances: Floats
    chances_name: str
    pulls: Pulls
    weights: Mapping[int, Floats]  # see `Tracer.weights`
    episodes: Episodes  # those that have ended, on a testbed with states

    @classmethod
    def of(cls, tracer: Tracer, cell: Cell, step: int, redraw: bool = True) -> "Watch":
        """Replay the tracer's run up to `step`, and return the agent's state there.

        If the agent has no formula for each arm's probability of being pulled, `redraw` allows
        estimating it by repeating the choice many times. Otherwise the arms' shares of recent pulls
        are used.
        """
        record, history = tracer.look(step)
        with np.errstate(all="ignore"):
            chances = cell.agent.chances(record.choosing)
            name = "exact"
        if record.choosing.stopped_at:
            chances = only(record.arm, cell.problem.arms)
        if chances is None and redraw:
            chances = tracer.redrawn_chances(step)
            name = "estimated from many repeats of this choice"
        if chances is None:
            recent = history.arm
            if cell.problem.has_states:
                recent = recent[history.context["segment"] == record.choosing.segment]
            recent = recent[record.available[recent]][-RECENT_PULLS:]
            chances = np.bincount(recent, minlength=cell.problem.arms) / len(recent)
            name = f"shares of {len(recent)} recent pulls"
        past = tracer.pulls(step), tracer.weights(step), tracer.episodes.until(step)
        return cls(cell, tracer.run, record, history, chances, name, *past)

    @property
    def step(self) -> int:
        return int(self.record.step)

    def intervals(self) -> tuple[Floats, Floats, str]:
        """Return the lower ends, upper ends and name of the intervals around the arms' estimates.

        A stopped agent's own bounds no longer change, so plain intervals replace them.
        """
        agent = self.cell.agent
        m = self.record.choosing
        if m.stopped_at and agent.traits.adds_bonus:
            return *plain_intervals(m), PLAIN_INTERVAL
        return *agent.intervals(m), agent.interval_name()

    @property
    def arm(self) -> int:
        """The arm that was pulled, from 0."""
        return int(self.record.arm)


@dataclass(frozen=True)
class Explanation:
    """The texts and the table of the panel "Why this arm?"."""

    arm: int
    headline: str
    reason: str
    working: str
    outcome: str
    update: str
    columns: dict[str, Floats]  # a value per arm


def explain(watch: Watch) -> Explanation:
    """Return why the agent pulled its arm at the watched step, and what it learned."""
    agent = watch.cell.agent
    record = watch.record
    arm = watch.arm
    m = record.choosing
    names = watch.cell.testbed.arm_names()
    with np.errstate(all="ignore"):
        counts = agent.counts(m)
        estimates = agent.estimates(m)
        scores = agent.scores(m)
        untried = bool(np.isposinf(scores[arm]) and counts[arm] == 0)
        if m.stopped_at:
            working = f"Stopped at step {m.stopped_at:,.0f}: {_why_it_stopped(watch)}"
        elif untried:
            working = "N = 0: an untried arm comes first"
        else:
            working = agent.working(m, arm)
        if agent.traits.keeps_chances and not math.isclose(scores[arm], m.score[arm]):
            working += f"\namong the arms on offer, π = {numeral(scores[arm])}"
        scores = np.where(record.available, scores, np.nan)
        columns = {"N": counts, **agent.grounds(m)}
        if m.stopped_at:  # the agent no longer learns, but pulls are still counted
            columns = {"N": m.n, "Mean": sample_means(m)}
        elif agent.traits.adds_bonus:
            columns["Bonus"] = np.where(np.isposinf(scores), np.inf, scores - estimates)
        if agent.score_name and not agent.traits.sees_truth and not m.stopped_at:
            columns[agent.score_name] = scores
        update = _update(watch)
    known = estimates[np.isfinite(estimates) & record.available]
    exploited = len(known) > 0 and estimates[arm] == known.max()
    gap = step_regret(record)
    cost = f"an arm {numeral(gap)} below the best arm's mean" if gap else "a best arm"
    if not record.available.all():
        cost += ", among those on offer"
    if watch.cell.problem.features:
        cost += " for this context"
    if watch.cell.problem.has_truth:
        columns["Truth"] = record.truth
    else:
        cost = "a row of the log with this arm"
    outcome = f"Reward {numeral(record.reward)}, from {cost}."
    if watch.cell.problem.has_states:
        outcome = _outcome_in_state(record)
    verb = "exploited" if exploited else "explored"
    reason = _reason(watch, scores, untried)
    sentences = context_text(watch), reason, _features_text(watch), _offers_text(watch)
    return Explanation(
        arm,
        f"Arm {names[arm]}: {'named the winner' if m.stopped_at else verb}",
        " ".join(filter(None, sentences)),
        working,
        outcome,
        update,
        columns,
    )


def _outcome_in_state(record: Record) -> str:
    """Return what a pull paid and led to, and how far its optimal value is below the best."""
    then = {1: "the episode goes on", 0: "the episode ends", -1: "the turn passes"}
    outcome = f"Reward {numeral(record.reward)}, and {then[int(np.sign(record.carry))]}."
    if math.isnan(gap := step_regret(record)):
        return outcome
    worth = f"worth {numeral(gap)} less than the best" if gap else "a best one"
    return f"{outcome} In the long run, this arm is {worth}."


def context_text(watch: Watch) -> str:
    """Return the step's context as a sentence, or an empty text if the testbed has none."""
    testbed = watch.cell.testbed
    m = watch.record.choosing
    if watch.cell.problem.has_states:
        return f"The state: {context_words(testbed, m)}."
    if not watch.cell.problem.features:
        return ""
    if watch.cell.problem.segments:
        return f"The segment is {testbed.segment_names()[int(m.segment)]}."
    return f"The context is {context_words(testbed, m)}."


def _offers_text(watch: Watch) -> str:
    names = watch.cell.testbed.arm_names()
    away = [names[arm] for arm in np.flatnonzero(~watch.record.available)]
    if watch.cell.problem.has_states:
        return ""  # the state says which arms it has
    if len(away) > _MOST_NAMED:
        return f"Of the {len(names):,} arms, {len(away):,} are away."
    if len(away) > 1:
        return f"Arms {', '.join(away[:-1])} and {away[-1]} are away."
    return f"Arm {away[0]} is away." if away else ""


def _features_text(watch: Watch) -> str:
    features = watch.record.arm_features[watch.arm]
    if watch.cell.problem.curve_scale:
        return f"It lies at x = {numeral(features[0])}."
    listed = ", ".join(map(numeral, features[:_MOST_NAMED]))
    rest = f" and {len(features) - _MOST_NAMED:,} more" if len(features) > _MOST_NAMED else ""
    return f"Its features are {listed}{rest}." if listed else ""


def _why_it_stopped(watch: Watch) -> str:
    m = watch.record.learned
    rule = watch.cell.agent.stop_rule()
    return rule.why(m.stop_rule, int(m.named), m.problem.arms) if rule else "its rule fired"


def _reason(watch: Watch, scores: Floats, untried: bool) -> str:
    score = (watch.cell.agent.score_name or "estimate").lower()
    tied = int(np.sum(scores == scores[watch.arm]))
    shared = "were untried" if untried else f"shared the largest {score}"
    last = "only" if watch.cell.problem.has_offers else "last"
    alone = f"It was the {last} untried arm." if untried else f"It had the largest {score}."
    return {
        Reason.LARGEST: alone,
        Reason.TIE: f"A tie: {tied if tied > 1 else 'several'} arms {shared}, and chance picked.",
        Reason.COIN: "A coin decided.",
        Reason.SAMPLED: "It was drawn by its probability.",
        Reason.TURN: "It was this arm's turn.",
        Reason.COMMITTED: "The agent has committed to it.",
        Reason.OWN: "Your code decided.",
        Reason.STOPPED: "The stopping rule has named it, so it gets every later pull.",
    }[watch.cell.agent.reason_for(watch.record.choosing, watch.arm)]


def _update(watch: Watch) -> str:
    record = watch.record
    if record.choosing.stopped_at:
        return "It learns no more."
    if not record.learned.stopped_at:
        return _learning(watch)
    named = watch.cell.testbed.arm_names()[int(record.learned.named)]
    return f"{_learning(watch)}\nIt stops and names arm {named}: {_why_it_stopped(watch)}."


def _learning(watch: Watch) -> str:
    record = watch.record
    testbed = watch.cell.testbed
    step = watch.step
    before, after = (arrived_by(t, testbed.batch, testbed.delay) for t in (step - 1, step))
    if (before, after) == (step - 1, step):
        agent = watch.cell.agent
        target = learned_target(agent, record)
        update = agent.update_text(record.choosing, record.learned, watch.arm, target)
        if not (lookahead_of(agent) and record.carry):
            return update
        ahead = f"{numeral(lookahead_of(agent))} × {operand(_best_ahead(record))}"
        sign = "+" if record.carry > 0 else "−"
        return f"target {numeral(record.reward)} {sign} {ahead} = {numeral(target)}\n{update}"
    due = math.ceil((step + testbed.delay) / testbed.batch) * testbed.batch
    sentences = []
    if due > step:
        sentences.append(f"This reward reaches the agent after step {due:,}.")
    if after > before + 1:
        sentences.append(f"Now it learns from steps {before + 1:,} to {after:,}.")
    elif after == before + 1:
        sentences.append(f"Now it learns from step {after:,}.")
    return " ".join(sentences)
