"""Builds an agent's row on the stage from the agent's recorded state at one step."""

import dataclasses

import numpy as np

from workbench.agents import Agent
from workbench.agents.base import RESTARTS
from workbench.agents.beliefs import Belief, BetaBelief
from workbench.agents.choosing import Reason
from workbench.agents.moments import Moment
from workbench.base.numerals import numeral
from workbench.engine.driver import arrived_by
from workbench.engine.pulls import NO_PULLS, Pulls
from workbench.engine.records import Record
from workbench.experiment import Cell
from workbench.features.stage.arms import knowledge_of, latest_days, verdict
from workbench.features.stage.state import Knowledge, RowStyle, StageRow, StageState
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import ContextUse, context_use
from workbench.results.watch import step_regret

# where to sample a posterior, in half-widths of its 95% interval
_ACROSS = np.linspace(-1.7, 1.7, 31)
_WORDS = {
    Reason.COIN: "explores",
    Reason.SAMPLED: "by chance",
    Reason.TURN: "in turn",
    Reason.COMMITTED: "committed",
    Reason.OWN: "chosen",
    Reason.STOPPED: "stopped",
}


def style_of(agent: Agent) -> RowStyle:
    """Choose how to draw an agent, from the traits that it declares."""
    traits = agent.traits
    if traits.adds_bonus:
        return RowStyle.BOUNDS
    if traits.keeps_chances:
        return RowStyle.CHANCES
    if traits.keeps_posterior and not traits.scores_have_own_scale:
        return RowStyle.POSTERIORS
    if agent.score_name:
        return RowStyle.NUMBERS
    return RowStyle.VALUES if traits.keeps_estimates else RowStyle.MEANS


def _posterior(state: StageState, belief: Belief) -> tuple[Floats, Floats]:
    """Return each arm's posterior curve as reward values and densities scaled to at most 1."""
    low, high = (end[state.arms, None] for end in belief.interval())
    rewards = (low + high) / 2 + (high - low) / 2 * _ACROSS
    if isinstance(belief, BetaBelief):
        rewards = np.clip(rewards, belief.low, belief.low + belief.span)
    widths = np.array(
        [belief.density(arm, points) for arm, points in zip(state.arms, rewards, strict=True)]
    )
    widths /= widths.max(axis=1, keepdims=True)
    # A sharper posterior is drawn wider, but less than in proportion, to stay in its column.
    sharpness = ((state.span[1] - state.span[0]) / (12 * (high - low))) ** 0.4
    return rewards, np.nan_to_num(widths * np.minimum(sharpness, 1.0))


def with_estimates(state: StageState, agent: Agent, moment: Moment, known: Knowledge) -> Knowledge:
    """Return `known` with the agent's estimates, scores and posteriors at `moment` filled in."""
    style = style_of(agent)
    estimates = agent.estimates(moment)[state.arms]
    if style is RowStyle.CHANCES and not agent.traits.keeps_estimates:
        estimates = np.full(len(state.arms), np.nan)
    posterior = None
    if agent.traits.keeps_posterior and style in (RowStyle.POSTERIORS, RowStyle.CHANCES):
        posterior = _posterior(state, agent.belief(moment))
    scores = np.array(agent.scores(moment)[state.arms], float)
    if style is RowStyle.POSTERIORS and not agent.score_name:  # its draws are not known
        scores[:] = np.nan
    return dataclasses.replace(known, estimates=estimates, scores=scores, posterior=posterior)


def _of_context(
    state: StageState, moment: Moment, pulls: Pulls, arrived: int, whole: Knowledge
) -> Knowledge:
    """Return the `Knowledge` to draw, with only the rewards seen in this step's context.

    These are all rewards of the same segment or, without segments, only this step's reward.
    """
    has_segments = moment.problem.segments > 0
    is_here = np.arange(1, len(pulls.arm) + 1) == moment.t
    if has_segments:
        is_here = pulls.segment == moment.segment
    own = Pulls(pulls.arm[is_here], pulls.reward[is_here])
    here = knowledge_of(state, own, int(np.count_nonzero(is_here[:arrived])))
    here = dataclasses.replace(here, earned=whole.earned)
    if has_segments:
        return here
    others = whole.on_piles - here.on_piles
    return dataclasses.replace(here, pulls=whole.pulls, waiting=whole.waiting, forgotten=others)


def _remembered(
    state: StageState, agent: Agent, moment: Moment, pulls: Pulls, arrived: int
) -> Knowledge:
    """Return the agent's `Knowledge` after these pulls, minus rewards from before a restart."""
    known = knowledge_of(state, pulls, arrived)
    if state.context:
        known = _of_context(state, moment, pulls, arrived, known)
    elif agent.traits.restarts_arms:
        restarted_at = agent.held(moment)[RESTARTS]
        kept = np.arange(min(arrived, len(pulls.arm))) >= restarted_at[pulls.arm[:arrived]]
        recent = Pulls(pulls.arm[:arrived][kept], pulls.reward[:arrived][kept])
        since = knowledge_of(state, recent, len(recent.arm))
        known = dataclasses.replace(
            since,
            pulls=known.pulls,
            waiting=known.waiting,
            earned=known.earned,
            restarted_at=restarted_at[state.arms],
            forgotten=known.on_piles - since.on_piles,
        )
    return with_estimates(state, agent, moment, known)


def opening_row(state: StageState, cell: Cell, first: Record) -> StageRow:
    """Return an agent's row before its first pull. `first` is the record of step 1."""
    agent = cell.agent
    nothing = knowledge_of(state, NO_PULLS, 0)
    with np.errstate(all="ignore"):
        start = with_estimates(state, agent, first.choosing, nothing)
    lines = (_one_line(agent.rule_text), "", "")
    style = style_of(agent)
    return StageRow(
        cell.label, cell.agent_index, style, start, start, agent.score_name, lines=lines
    )


def _next_scores(
    state: StageState, agent: Agent, row: StageRow, record: Record, upcoming: Record | None
) -> Floats:
    """Return the scores to show after learning, which are those of the next choice."""
    if row.style is RowStyle.POSTERIORS:
        return row.before.scores
    if upcoming:
        then, now = agent.estimates(upcoming.choosing), agent.estimates(record.learned)
        if np.array_equal(then, now, equal_nan=True):  # the next step starts from these
            return np.array(agent.scores(upcoming.choosing)[state.arms], float)
    if row.style is RowStyle.BOUNDS and agent.traits.fits_regressions:
        return agent.intervals(record.learned)[1][state.arms]
    if row.style is RowStyle.BOUNDS:
        moved = row.before.scores + row.after.estimates - row.before.estimates
        return np.where(np.isnan(moved), row.before.scores, moved)
    return row.after.scores


def _word(agent: Agent, choosing: Moment, arm: int) -> str:
    """Return a word for why the agent chose this arm, such as "explores" or "untried"."""
    reason = agent.reason_for(choosing, arm)
    if reason in _WORDS:
        return _WORDS[reason]
    if np.isposinf(agent.scores(choosing)[arm]):
        return "untried"
    by_scores = style_of(agent) is RowStyle.NUMBERS and not agent.traits.keeps_estimates
    values = agent.scores(choosing) if by_scores else agent.estimates(choosing)
    word = verdict(np.where(choosing.available, values, -np.inf), arm)
    return "exploits" if word == "greedy" else word  # "greedy" is also an agent's name


def needs_next_step(cell: Cell) -> bool:
    """Tell whether drawing this agent's row needs the record of the next step too.

    Bounds and probabilities are animated to their values at the next choice. That is not done if
    the agent's context, the available arms or their features change from step to step.
    """
    if cell.problem.has_offers or cell.problem.has_fresh_features:
        return False
    is_blind = context_use(cell) is ContextUse.BLIND
    return is_blind and style_of(cell.agent) in (RowStyle.BOUNDS, RowStyle.CHANCES)


def agent_row(
    state: StageState, cell: Cell, record: Record, pulls: Pulls, upcoming: Record | None
) -> StageRow:
    """Return an agent's row for one step, without its lines of text.

    Args:
        record: the record of that step.
        pulls: the run's first steps, up to this one at most.
        upcoming: the record of the next step, if `needs_next_step` is true and there is one.
    """
    step = int(record.step)
    arm = int(record.arm)
    agent = cell.agent
    testbed = cell.testbed
    arrived_before, arrived = (
        arrived_by(t, testbed.batch, testbed.delay) for t in (step - 1, step)
    )
    cost = step_regret(record)
    with np.errstate(all="ignore"):
        before = _remembered(state, agent, record.choosing, pulls.until(step - 1), arrived_before)
        after = _remembered(state, agent, record.learned, pulls, arrived)
        word = _word(agent, record.choosing, arm)
    if len(pulls.arm) < step:
        before = _counted(state, agent, before, record.choosing)
        after = _counted(state, agent, after, record.learned)
    coin = None
    if agent.traits.tosses_coin:
        coin = bool(record.choosing.reason == Reason.COIN)
    row = StageRow(
        name=cell.label,
        agent_index=cell.agent_index,
        style=style_of(agent),
        before=dataclasses.replace(before, regret=float(record.regret) - cost),
        after=dataclasses.replace(after, regret=float(record.regret)),
        score_name=agent.score_name,
        place=int(np.searchsorted(state.arms, arm)),
        reward=float(record.reward),
        late=arrived < step,
        verdict=word,
        coin=coin,
        days=latest_days(state, pulls, arrived),
    )
    with np.errstate(all="ignore"):
        scores = _next_scores(state, agent, row, record, upcoming)
    return dataclasses.replace(row, after=dataclasses.replace(row.after, scores=scores))


def _counted(state: StageState, agent: Agent, known: Knowledge, moment: Moment) -> Knowledge:
    """Return `known` with counts and sums taken from the agent's state.

    This is for late steps of a long run, whose single pulls are no longer stored.
    """
    n = moment.n[state.arms]
    total = moment.total[state.arms]
    if state.context:
        # A copy knows only its own segment's rewards.
        earned = np.nan if agent.has_copies() else float(moment.total.sum())
        if moment.problem.segments:
            return dataclasses.replace(known, earned=earned)
        return dataclasses.replace(known, pulls=n, forgotten=n - known.waiting, earned=earned)
    wins = np.where(n > 0, total / np.maximum(n, 1), np.nan)
    if known.restarted_at is not None:
        wins = known.estimates
        known = dataclasses.replace(known, forgotten=n - agent.counts(moment)[state.arms])
    return dataclasses.replace(known, pulls=n, wins=wins, earned=float(moment.total.sum()))


def with_lines(row: StageRow, choice: str, update: str) -> StageRow:
    """Return the row with its text for the choice, the reward and the update."""
    return dataclasses.replace(
        row, lines=(_one_line(choice), numeral(row.reward), _one_line(update))
    )


def _one_line(text: str) -> str:
    return text.replace("\n=", " =").replace("\n", "; ")
