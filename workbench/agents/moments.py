"""An agent's state in a traced run, with helpers for its means, intervals and probabilities."""

from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from workbench.agents.beliefs import NormalBelief
from workbench.kernels.layout import Floats
from workbench.stats.intervals import share_interval
from workbench.testbeds import Problem

PLAIN_INTERVAL = "plain 95% confidence interval; the agent does not use it"


class Moment(SimpleNamespace):
    """An agent's state in one run, as NumPy arrays, at one step or at many.

    Every agent has the attributes below. Its own fields and parameters are attributes too, under
    the names that its rules use. Arms are the last axis, and many steps make a first axis.
    """

    problem: Problem
    t: NDArray[np.int64]  # the step, from 1
    n: Floats  # how many rewards each arm has given
    total: Floats  # the sum of each arm's rewards
    score: Floats  # what `choose` judged each arm by
    reason: Floats  # the `Reason` for the step's choice
    truth: Floats  # each arm's true mean
    segment: Floats
    context: Floats
    available: NDArray[np.bool_]  # whether each arm is on offer
    arm_features: Floats  # [arm, feature]
    stopped_at: Floats  # the step at which the stopping rule fired, or 0
    named: Floats  # the arm that the stopping rule named
    stop_rule: SimpleNamespace | None  # the stopping rule's fields and constants
    copies: "Moment"  # only with `per_segment`, at one step: every copy, along a first axis


def sample_means(m: Moment) -> Floats:
    """Return the mean of each arm's rewards, or NaN for an arm that has given none."""
    return np.where(m.n > 0, m.total / np.maximum(m.n, 1), np.nan)


def among_largest(values: Floats) -> Floats:
    """Return probabilities that are equal for the largest values on the last axis, and else 0."""
    best = values == np.max(values, axis=-1, keepdims=True)
    return np.asarray(best / best.sum(axis=-1, keepdims=True))


def largest_on_offer(m: Moment, values: Floats) -> Floats:
    """Return probabilities that are equal for the best available arms, and 0 for the others."""
    best = np.fmax.reduce(np.where(m.available, values, -np.inf), axis=-1, keepdims=True)
    return scaled_to_offers(m, (values == best).astype(float))


def scaled_to_offers(m: Moment, weights: Floats | float) -> Floats:
    """Return probabilities in proportion to the available arms' weights, or equal if all are 0."""
    offered = np.where(m.available, weights, 0.0)
    offered = np.where(offered.any(axis=-1, keepdims=True), offered, m.available)
    return np.asarray(offered / offered.sum(axis=-1, keepdims=True))


def any_arm(m: Moment) -> Floats:
    """Return equal probabilities for the available arms, and 0 for the others."""
    return scaled_to_offers(m, 1.0)


def only(arm: float | Floats | NDArray[np.int64], arms: int) -> Floats:
    """Return probabilities that are 1 for `arm` and 0 for the other arms."""
    return np.eye(1, arms, int(arm)).ravel()


def sampling_distribution(m: Moment) -> NormalBelief:
    """Return the normal distribution of each arm's sample mean."""
    errors = m.problem.noise_sd / np.sqrt(np.maximum(m.n, 1))
    return NormalBelief(sample_means(m), np.where(m.n > 0, errors, np.inf))


def plain_intervals(m: Moment) -> tuple[Floats, Floats]:
    """Return the ends of a 95% confidence interval around each arm's sample mean."""
    if not m.problem.bounds:
        return sampling_distribution(m).interval()
    # Wilson's interval stays inside the bounds, and is sound for few rewards.
    low, high = m.problem.bounds
    span = high - low
    share = np.clip((sample_means(m) - low) / span, 0, 1)
    lower, upper = share_interval(share, np.maximum(m.n, 1))
    return low + span * lower, low + span * upper
