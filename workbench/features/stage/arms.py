"""The arms on the stage, and the rewards that pile up on them."""

import dataclasses
import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.engine.pulls import Pulls
from workbench.experiment import Experiment
from workbench.features.stage.state import BINS, Knowledge, Outline, Places, Span, StageState
from workbench.kernels.layout import Floats
from workbench.testbeds import Testbed

MOST_ON_SHOW = 20
_FEW = 12
_MOST_DOTS = 60
_DAYS = 24
# The picture leaves out the tails where a density is below these fractions of its peak. More of the
# lower tail goes, since the worst arms are seldom pulled.
_LOWER_TAIL, _UPPER_TAIL = 0.25, 0.08


def arms_that_matter(truth: Floats, pulled: Sequence[int], pulls: Sequence[Floats]) -> Places:
    """Choose the arms to show: all if they fit, or the latest, best and most pulled.

    Args:
        truth: every arm's true mean.
        pulled: the arm that each agent has just pulled.
        pulls: how often each agent has pulled every arm.
    """
    if len(truth) <= MOST_ON_SHOW:
        return np.arange(len(truth))
    by_truth = np.argsort(-truth, kind="stable")
    favourites = []
    for counts in pulls:
        ranked = by_truth[np.argsort(-counts[by_truth], kind="stable")]
        favourites.append(ranked[:_FEW].tolist())
    in_turn = [arm for rank in zip(*favourites, strict=True) for arm in rank]
    preferred = dict.fromkeys([*pulled, int(by_truth[0]), *in_turn, *by_truth[:_FEW].tolist()])
    return np.sort(list(preferred)[:_FEW])


@functools.lru_cache(maxsize=256)
def _outline(testbed: Testbed, arm: int, mean: float) -> Outline:
    rewards, weights, discrete = testbed.outline(arm, mean)
    return Outline(rewards, weights / (weights.max() or 1.0), discrete)


def _are_coins(testbed: Testbed) -> bool:
    """Tell whether every reward is 0 or 1."""
    if testbed.bounds() != (0.0, 1.0) or not testbed.has_outlines():
        return False
    outline = _outline(testbed, 0, 0.5)
    return outline.discrete and set(outline.rewards.tolist()) <= {0.0, 1.0}


def _span(outlines: Sequence[Outline], truth: Floats, coins: bool) -> Span:
    """Return the range of the reward axis, rounded so that a small drift does not move it."""
    if coins:
        tops = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
        return 0.0, next((top for top in tops if 0 < 1.8 * truth.max() <= top), 1.0)
    lows = [one.rewards[one.widths >= _LOWER_TAIL].min() for one in outlines]
    highs = [one.rewards[one.widths >= _UPPER_TAIL].max() for one in outlines]
    low, high = float(min(*lows, *truth)), float(max(*highs, *truth))
    if high - low <= 1e-9 * abs(high):
        margin = abs(high) / 2 or 1.0
        return low - margin, high + margin
    unit = 10.0 ** math.floor(math.log10((high - low) / 2)) / 2
    return math.floor(low / unit) * unit, math.ceil(high / unit) * unit


def empty_state(
    experiment: Experiment, testbed: Testbed, step: int, arms: Places, truth: Floats | None
) -> StageState:
    """Return a `StageState` with these arms, and no rows for agents yet.

    `truth` has every arm's true mean, or is None to hide the means.
    """
    coins = _are_coins(testbed)
    names = testbed.arm_names()
    outlines: tuple[Outline, ...] = ()
    means = np.full(len(arms), np.nan) if truth is None else truth[arms]
    if np.isfinite(means).all() and testbed.has_outlines():
        outlines = tuple(
            _outline(testbed, *arm) for arm in zip(arms.tolist(), means.tolist(), strict=True)
        )
    # With a context or fresh features the means change at every step, and the scale must not.
    has_fresh_features = testbed.arm_feature_count() and not testbed.has_steady_features()
    if outlines and not (testbed.feature_count() or has_fresh_features):
        span = _span(outlines, means, coins)
    else:
        span = testbed.likely(experiment.steps)
    note = ""
    if len(arms) < len(names):
        best = "" if np.isnan(means).all() else "the best, "
        note = f"{len(arms)} of {len(names):,} arms: {best}the latest and the most pulled"
    return StageState(
        step=step,
        arms=arms,
        names=tuple(names[arm] for arm in arms),
        arm_count=len(names),
        truth=means,
        outlines=outlines,
        span=span,
        coins=coins,
        tie_game=testbed.kind == "tie-game",
        rows=(),
        colours=tuple(agent.colour for agent in experiment.agents),
        note=note,
    )


def knowledge_of(state: StageState, pulls: Pulls, arrived: int) -> Knowledge:
    """Return the counts, means and histograms of the rewards from these pulls, by arm.

    Only the first `arrived` rewards are used. The rest are delayed, and count as waiting.
    """
    count = len(state.arms)
    place_of = np.full(state.arm_count, count)  # arms that are not on show share a spare place
    place_of[state.arms] = np.arange(count)
    places = place_of[pulls.arm]
    seen = places[:arrived]
    rewards = pulls.reward[:arrived]
    low, high = state.span
    bins = np.clip((rewards - low) * (BINS / (high - low)), 0, BINS - 1).astype(np.int64)
    inside = (low <= rewards) & (rewards <= high)  # others would make false peaks at the ends
    piles = np.bincount(seen * BINS + bins, inside, (count + 1) * BINS).reshape(-1, BINS)[:count]
    received = np.bincount(seen, minlength=count + 1)[:count]
    totals = np.bincount(seen, rewards, minlength=count + 1)[:count]
    means = np.where(received > 0, totals / np.maximum(received, 1), np.nan)
    waiting = np.bincount(places[arrived:], minlength=count + 1)[:count]
    dots = tuple(
        rewards[seen == place] if 0 < n <= _MOST_DOTS else np.empty(0)
        for place, n in enumerate(received)
    )
    return Knowledge(
        pulls=(received + waiting).astype(float),
        waiting=waiting.astype(float),
        estimates=means,
        scores=np.full(count, np.nan),
        piles=piles.astype(float),
        dots=dots,
        wins=means,
        earned=float(rewards.sum()),
        regret=math.nan,
    )


def latest_days(state: StageState, pulls: Pulls, arrived: int) -> tuple[tuple[int, int], ...]:
    """Return the tie game's latest (guess, actual colour) pairs, or () for other testbeds."""
    if not state.tie_game:
        return ()
    guesses = pulls.arm[:arrived][-_DAYS:]
    ties = np.where(pulls.reward[:arrived][-_DAYS:] > 0, guesses, 1 - guesses)
    return tuple(zip(guesses.tolist(), ties.tolist(), strict=True))


def verdict(estimates: Floats, arm: int) -> str:
    """Classify a pull of `arm`, given the estimates of all arms.

    Return "greedy" if it alone has the best estimate, "tie" if it shares it, or else "explores".
    """
    known = np.where(np.isnan(estimates), -np.inf, estimates)
    best = known == known.max()
    if not best[arm]:
        return "explores"
    return "tie" if best.sum() > 1 else "greedy"


def noted(state: StageState, note: str) -> StageState:
    """Return the state with `note` added to its footnote on what the picture leaves out."""
    return dataclasses.replace(state, note="; ".join(filter(None, (state.note, note))))
