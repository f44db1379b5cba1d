"""An agent's row on the stage, read from the state that its own rules left."""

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
from workbench.features.stage.scenery import holding, latest_days, verdict
from workbench.features.stage.shot import Holding, Row, Shot, Style
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import Sight, sight_of

_ACROSS = np.linspace(-1.7, 1.7, 31)  # a posterior's curve, in halves of its 95% interval
_WORDS = {
    Reason.COIN: "explores",
    Reason.SAMPLED: "by chance",
    Reason.TURN: "in turn",
    Reason.COMMITTED: "committed",
    Reason.OWN: "chosen",
    Reason.STOPPED: "stopped",
}


def style_of(agent: Agent) -> Style:
    traits = agent.traits
    if traits.adds_bonus:
        return Style.BOUNDS
    if traits.keeps_chances:
        return Style.CHANCES
    if traits.keeps_posterior and not traits.scores_have_own_scale:
        return Style.POSTERIORS
    if agent.score_name:
        return Style.NUMBERS
    return Style.VALUES if traits.keeps_estimates else Style.MEANS


def _posterior(shot: Shot, belief: Belief) -> tuple[Floats, Floats]:
    low, high = (end[shot.arms, None] for end in belief.interval())
    rewards = (low + high) / 2 + (high - low) / 2 * _ACROSS
    if isinstance(belief, BetaBelief):
        rewards = np.clip(rewards, belief.low, belief.low + belief.span)
    widths = np.array(
        [belief.density(arm, points) for arm, points in zip(shot.arms, rewards, strict=True)]
    )
    widths /= widths.max(axis=1, keepdims=True)
    # A sharper posterior stands out further, though not in proportion: it would leave its column.
    sharpness = ((shot.span[1] - shot.span[0]) / (12 * (high - low))) ** 0.4
    return rewards, np.nan_to_num(widths * np.minimum(sharpness, 1.0))


def held(shot: Shot, agent: Agent, moment: Moment, piled: Holding) -> Holding:
    """The rewards in `piled`, with what the agent has made of them at one moment."""
    style = style_of(agent)
    estimates = agent.estimates(moment)[shot.arms]
    if style is Style.CHANCES and not agent.traits.keeps_estimates:
        estimates = np.full(len(shot.arms), np.nan)
    posterior = None
    if agent.traits.keeps_posterior and style in (Style.POSTERIORS, Style.CHANCES):
        posterior = _posterior(shot, agent.belief(moment))
    scores = np.array(agent.scores(moment)[shot.arms], float)
    if style is Style.POSTERIORS and not agent.score_name:  # its draws are not known
        scores[:] = np.nan
    return dataclasses.replace(piled, estimates=estimates, scores=scores, posterior=posterior)


def _of_context(shot: Shot, moment: Moment, pulls: Pulls, arrived: int, whole: Holding) -> Holding:
    """Only the rewards of the step's context lie on its arms: a segment's, or else its own."""
    has_segments = moment.problem.segments > 0
    is_here = np.arange(1, len(pulls.arm) + 1) == moment.t
    if has_segments:
        is_here = pulls.segment == moment.segment
    own = Pulls(pulls.arm[is_here], pulls.reward[is_here])
    here = holding(shot, own, int(np.count_nonzero(is_here[:arrived])))
    here = dataclasses.replace(here, earned=whole.earned)
    if has_segments:
        return here
    others = whole.on_piles - here.on_piles
    return dataclasses.replace(here, pulls=whole.pulls, waiting=whole.waiting, forgotten=others)


def _remembered(shot: Shot, agent: Agent, moment: Moment, pulls: Pulls, arrived: int) -> Holding:
    """As `held`, from the pulls. Rewards from before an arm's restart leave its pile."""
    piled = holding(shot, pulls, arrived)
    if shot.context:
        piled = _of_context(shot, moment, pulls, arrived, piled)
    elif agent.traits.restarts_arms:
        restarted_at = agent.held(moment)[RESTARTS]
        kept = np.arange(min(arrived, len(pulls.arm))) >= restarted_at[pulls.arm[:arrived]]
        recent = Pulls(pulls.arm[:arrived][kept], pulls.reward[:arrived][kept])
        since = holding(shot, recent, len(recent.arm))
        piled = dataclasses.replace(
            since,
            pulls=piled.pulls,
            waiting=piled.waiting,
            earned=piled.earned,
            restarted_at=restarted_at[shot.arms],
            forgotten=piled.on_piles - since.on_piles,
        )
    return held(shot, agent, moment, piled)


def opening_row(shot: Shot, cell: Cell, first: Record) -> Row:
    """The agent before its first pull. `first` is the record of step 1."""
    agent = cell.agent
    nothing = holding(shot, NO_PULLS, 0)
    with np.errstate(all="ignore"):
        start = held(shot, agent, first.choosing, nothing)
    lines = (_one_line(agent.rule_text), "", "")
    style = style_of(agent)
    return Row(cell.label, cell.agent_index, style, start, start, agent.score_name, lines=lines)


def _next_scores(
    shot: Shot, agent: Agent, row: Row, record: Record, upcoming: Record | None
) -> Floats:
    """Bounds and chances after learning are those of the next choice, which is simulated too."""
    if row.style is Style.POSTERIORS:
        return row.before.scores
    if upcoming:
        then, now = agent.estimates(upcoming.choosing), agent.estimates(record.learned)
        if np.array_equal(then, now, equal_nan=True):  # or the next step asks another question
            return np.array(agent.scores(upcoming.choosing)[shot.arms], float)
    if row.style is Style.BOUNDS and agent.traits.fits_regressions:
        return agent.intervals(record.learned)[1][shot.arms]
    if row.style is Style.BOUNDS:
        moved = row.before.scores + row.after.estimates - row.before.estimates
        return np.where(np.isnan(moved), row.before.scores, moved)
    return row.after.scores


def _word(agent: Agent, choosing: Moment, arm: int) -> str:
    reason = agent.reason_for(choosing, arm)
    if reason in _WORDS:
        return _WORDS[reason]
    if np.isposinf(agent.scores(choosing)[arm]):
        return "untried"
    by_scores = style_of(agent) is Style.NUMBERS and not agent.traits.keeps_estimates
    word = verdict(agent.scores(choosing) if by_scores else agent.estimates(choosing), arm)
    return "exploits" if word == "greedy" else word  # or it would read as the agent's name


def needs_next_step(cell: Cell) -> bool:
    """The next step has another context, so it tells nothing of an agent that reads it."""
    is_blind = sight_of(cell) is Sight.BLIND
    return is_blind and style_of(cell.agent) in (Style.BOUNDS, Style.CHANCES)


def agent_row(shot: Shot, cell: Cell, record: Record, pulls: Pulls, upcoming: Record | None) -> Row:
    """Without its lines. `pulls` are the run's first steps, up to this one at most.

    `upcoming` is the record of the next step, where `needs_next_step` and there is one.
    """
    step = int(record.step)
    arm = int(record.arm)
    agent = cell.agent
    testbed = cell.testbed
    had, has = (arrived_by(t, testbed.batch, testbed.delay) for t in (step - 1, step))
    cost = float(record.truth.max() - record.truth[arm])
    with np.errstate(all="ignore"):
        before = _remembered(shot, agent, record.choosing, pulls.until(step - 1), had)
        after = _remembered(shot, agent, record.learned, pulls, has)
        word = _word(agent, record.choosing, arm)
    if len(pulls.arm) < step:
        before = _counted(shot, agent, before, record.choosing)
        after = _counted(shot, agent, after, record.learned)
    coin = None
    if agent.traits.tosses_coin:
        coin = bool(record.choosing.reason == Reason.COIN)
    row = Row(
        name=cell.label,
        agent_index=cell.agent_index,
        style=style_of(agent),
        before=dataclasses.replace(before, regret=float(record.regret) - cost),
        after=dataclasses.replace(after, regret=float(record.regret)),
        score_name=agent.score_name,
        place=int(np.searchsorted(shot.arms, arm)),
        reward=float(record.reward),
        late=has < step,
        verdict=word,
        coin=coin,
        days=latest_days(shot, pulls, has),
    )
    with np.errstate(all="ignore"):
        scores = _next_scores(shot, agent, row, record, upcoming)
    return dataclasses.replace(row, after=dataclasses.replace(row.after, scores=scores))


def _counted(shot: Shot, agent: Agent, piled: Holding, moment: Moment) -> Holding:
    """Past the steps that are kept one by one, counts and sums come from the agent's state."""
    n = moment.n[shot.arms]
    total = moment.total[shot.arms]
    if shot.context:
        # A copy knows only its own segment's rewards.
        earned = np.nan if agent.has_copies() else float(moment.total.sum())
        if moment.problem.segments:
            return dataclasses.replace(piled, earned=earned)
        return dataclasses.replace(piled, pulls=n, forgotten=n - piled.waiting, earned=earned)
    wins = np.where(n > 0, total / np.maximum(n, 1), np.nan)
    if piled.restarted_at is not None:
        wins = piled.estimates
        piled = dataclasses.replace(piled, forgotten=n - agent.counts(moment)[shot.arms])
    return dataclasses.replace(piled, pulls=n, wins=wins, earned=float(moment.total.sum()))


def with_lines(row: Row, choice: str, update: str) -> Row:
    """The words of the first and the last beat; the second gives the reward."""
    return dataclasses.replace(
        row, lines=(_one_line(choice), numeral(row.reward), _one_line(update))
    )


def _one_line(text: str) -> str:
    return text.replace("\n=", " =").replace("\n", "; ")
