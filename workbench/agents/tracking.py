"""Track-and-stop: pull the arms in the shares that would prove the leader best soonest."""

import functools
from collections.abc import Callable

import numpy as np

from workbench.agents.base import Agent, Group
from workbench.agents.choosing import TURN, pick_largest, top
from workbench.agents.mixins import AssumesModel, scaled
from workbench.agents.moments import Moment, among_largest
from workbench.agents.rules import Feedback, Rules
from workbench.agents.stopping import STOP_RULES, Chernoff, StopRule
from workbench.agents.symbols import rule
from workbench.base.declare import param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Mask,
    State,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, TINY, clip, log
from workbench.testbeds import Problem

Divergence = Callable[[Lanes, Lanes], Lanes]  # kl(mean, mean + shift), from mean and shift

_REFRESH = 1.01  # the shares are worked out again whenever t has grown by this factor
_MOST_ROUNDS = 60
_TOLERANCE = 1e-3
_EDGE = 1e-6  # keeps a rate away from 0 and 1, where the divergence has no slope


def _bernoulli_kl(p: Lanes, shift: Lanes) -> Lanes:
    q = p + shift
    exact = p * log(p / q) + (1.0 - p) * log((1.0 - p) / (1.0 - q))
    spread = q * (1.0 - q)
    return where(abs(shift) < 1e-4 * spread, shift * shift / (2.0 * spread), exact)


def _gaussian_kl(mean: Lanes, shift: Lanes) -> Lanes:
    """Return the KL divergence of two normals with variance 1, whose means differ by `shift`.

    The optimal shares do not depend on the variance.
    """
    return 0.5 * shift * shift


@functools.cache
def optimal_shares(kl: Divergence) -> Callable[[State, Mask], None]:
    """Return a function that computes each arm's optimal share of pulls, w*, into `s.share`.

    It follows Garivier and Kaufmann's theorem 5, for the means in `s.mean`.

    With x a rival's pulls for each of the leader's, and c their mean weighted so, every rival has
    the same cost kl(leader, c) + x·kl(rival, c), and the ratios of the two divergences sum to 1.
    The closest rival sets the cost, and Newton's method brings the others to it.
    """

    def divergences(lead: Lanes, rival: Lanes, x: Lanes) -> tuple[Lanes, Lanes]:
        pull = (lead - rival) / (1.0 + x)
        return kl(lead, -x * pull), maximum(kl(rival, pull), TINY)

    def solve(s: State, is_due: Mask) -> None:
        lead = top(s.mean)
        second = lanes(-INF)
        leaders = lanes(0.0)
        for a in range(s.arms):
            second = where(s.mean[a] < lead, maximum(second, s.mean[a]), second)
            leaders += lanes(s.mean[a] == lead)
        has_one_leader = (leaders == 1.0) & (s.arms > 1)
        for a in range(s.arms):
            closeness = (lead - second) / (lead - s.mean[a])
            guess = where(has_one_leader, 0.5 * closeness * closeness, 0.0)
            s.odds[a] = where(s.mean[a] == lead, 1.0, guess)
        closest = lanes(0.5)
        active = is_due & has_one_leader
        for _ in range(_MOST_ROUNDS):
            own, other = divergences(lead, second, closest)
            cost = own + closest * other
            ratios = lanes(0.0)
            change = lanes(0.0)
            for a in range(s.arms):
                is_rival = active & (s.mean[a] < lead)
                x = where(s.mean[a] == second, closest, s.odds[a])
                own, other = divergences(lead, s.mean[a], x)
                revised = maximum(x + (cost - own - x * other) / other, 0.25 * x)
                ratios += where(is_rival, own / other, 0.0)
                change = where(is_rival, maximum(change, abs(revised - x) / x), change)
                s.odds[a] = where(is_rival, revised, s.odds[a])
            active = active & (maximum(change, abs(ratios - 1.0)) > _TOLERANCE)
            if not any_lane(active):
                break
            closest = where(active, closest / sqrt(clip(ratios, 0.1, 10.0)), closest)
        total = lanes(0.0)
        for a in range(s.arms):
            total += s.odds[a]
        for a in range(s.arms):
            s.share[a] = where(is_due, s.odds[a] / total, s.share[a])

    return solve


def _learn_rate(s: State, got: Feedback) -> None:
    wins = s.wins[got.arm] + scaled(s, got.reward)
    s.wins[got.arm] = wins
    s.mean[got.arm] = clip(wins / got.n, _EDGE, 1.0 - _EDGE)


def _learn_mean(s: State, got: Feedback) -> None:
    s.mean[got.arm] = got.mean / s.noise_sd


@functools.cache
def _tracking_rules(kl: Divergence, learn: Callable[[State, Feedback], None]) -> Rules:
    solve = optimal_shares(kl)

    def choose(s: State, t: int, luck: Bits) -> Lanes:
        fewest = s.n[0]
        for a in range(1, s.arms):
            fewest = minimum(fewest, s.n[a])
        is_stale = (fewest > 0.0) & (s.refresh_at <= t)
        if any_lane(is_stale):
            solve(s, is_stale)
            s.refresh_at = where(is_stale, _REFRESH * t, s.refresh_at)
        is_forced = fewest <= maximum(sqrt(lanes(t)) - 0.5 * s.arms, 0.0)
        for a in range(s.arms):
            s.score[a] = where(is_forced, 0.0, s.share[a]) - s.n[a] * (1.0 / t)
        arm = pick_largest(s, s.score, luck)
        s.reason = where(is_forced, TURN, s.reason)
        return arm

    return Rules(Agent.start, choose, learn)


class TrackAndStop(AssumesModel):
    """Names the best arm with about the fewest pulls that any method can, for a given risk."""

    kind = "track-and-stop"
    title = "Track-and-stop"
    known_as = ("D-tracking", "best-arm identification", "fixed confidence")
    short_name = "track-and-stop"
    group = Group.PLANS
    handles_offers = False
    rule_text = rule(
        r"A = \argmin_a N(a)\text{ if that }N ≤ \sqrt{t} - k/2",
        r"\text{else }A = \argmax_a\,(w(a) - N(a)/t)",
        w="the shares that would prove the leader best soonest, if the means seen were true",
    )
    source = "Garivier and Kaufmann (2016)"
    score_name = "Shortfall"
    run_fields = ("refresh_at",)
    arm_fields = ("mean", "wins", "odds", "share")
    stop: StopRule | str | None = param(
        Chernoff(),
        "When to end the test and name an arm, which it then pulls for good.",
        label="Stop",
        forms="",
        words=("none",),
        kinds=STOP_RULES,
    )

    def rules(self, problem: Problem) -> Rules:
        if self.is_bernoulli(problem):
            return _tracking_rules(_bernoulli_kl, _learn_rate)
        return _tracking_rules(_gaussian_kl, _learn_mean)

    def chances(self, m: Moment) -> Floats:
        return among_largest(m.score)

    def held(self, m: Moment) -> dict[str, Floats]:
        return {"Optimal share w*": np.asarray(m.share)}

    def working(self, m: Moment, arm: int) -> str:
        n, t = numeral(m.n[arm]), numeral(m.t)
        if m.reason != TURN:
            return f"w* − N/t = {numeral(m.share[arm])} − {n}/{t} = {numeral(m.score[arm])}"
        if m.n[arm] == 0:
            return "N = 0: an untried arm comes first"
        return f"N = {n} ≤ √{t} − {m.problem.arms}/2: no arm may be neglected"
