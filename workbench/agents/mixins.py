"""Base classes with the parameters and rules that several families of agents share."""

import functools
import math
import statistics
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from workbench.agents.base import Agent
from workbench.agents.choosing import entered, new_race, pick_untried_or_winner
from workbench.agents.moments import Moment, largest_on_offer
from workbench.agents.rules import Feedback, Rules
from workbench.agents.schedules import AVERAGE, LARGEST_STEP, STEP_SIZES, Schedule, scheduled
from workbench.agents.traits import Traits
from workbench.base.declare import Answer, Slider, ask, param, refuse
from workbench.base.numerals import numeral, operand, short
from workbench.kernels.lanes import Bits, Lanes, Numbers, State, lanes
from workbench.kernels.layout import Floats
from workbench.kernels.maths import clip
from workbench.kernels.streams import fork
from workbench.testbeds import Problem
from workbench.testbeds.draws import DRAWS, Draw

AUTO = ("auto",)
_MOST_CLIPPED = 0.4


def revised_estimate(s: State, got: Feedback) -> Lanes:
    """Return the pulled arm's estimate after this reward, without storing it."""
    if s.step_size[0] == AVERAGE:
        return got.mean  # the same as stepping by 1/N, but equal evidence ties exactly
    q = s.q[got.arm]
    return q + scheduled(s.step_size, got.n) * (got.reward - q)


def update_estimate(s: State, got: Feedback) -> None:
    """Move `s.q` of the arm in `got` towards its reward, by the agent's step size."""
    s.q[got.arm] = revised_estimate(s, got)


def _given(values: Numbers, luck: Bits) -> Lanes:
    return lanes(values[0])


@functools.cache
def _with_initial(start: Callable[..., None], sample: Callable[..., Lanes]) -> Callable[..., None]:
    def start_estimates(s: State, luck: Bits) -> None:
        value = sample(s.initial, fork(luck, 0))
        for a in range(s.arms):
            s.q[a] = value
        start(s, luck)

    return start_estimates


class Estimating(Agent):
    """The base of agents that keep an estimate Q for each arm, in `s.q`."""

    arm_fields: ClassVar[tuple[str, ...]] = ("q",)
    traits = Traits(keeps_estimates=True)
    initial: float | Draw = param(
        0.0,
        "Every arm's Q before its first reward. A high value makes the agent optimistic.",
        label="Initial Q",
        symbol="Q₁",
        kinds=DRAWS,
        slider=Slider(-2, 10),
    )
    step_size: float | str | Schedule = param(
        "average",
        "How far Q moves towards each reward. The average steps by 1/N; a constant forgets.",
        symbol="α",
        words=("average",),
        kinds=STEP_SIZES,
        above=0,
        high=1,
        slider=Slider(0.001, 1, log=True),
    )
    lookahead: float | None = param(
        None,
        "On a testbed with states, learn R + γ·max Q(next state) in place of the reward R. That "
        "is Q-learning. It needs a copy of the agent for each state.",
        label="Lookahead γ",
        symbol="γ",
        low=0,
        high=1,
        slider=Slider(0, 1),
        unset="0",
        gives_way=True,
    )

    learn = staticmethod(update_estimate)

    def check(self) -> None:
        super().check()
        if isinstance(self.step_size, Schedule) and self.step_size.peak() > LARGEST_STEP:
            raise refuse(
                "step_size", "a step above 2 overshoots by more than the error it corrects"
            )

    def rules(self, problem: Problem) -> Rules:
        rules = super().rules(problem)
        sample = self.initial.sample if isinstance(self.initial, Draw) else _given
        return rules._replace(start=_with_initial(rules.start, sample))

    def values(self, problem: Problem) -> dict[str, Any]:
        initial = self.initial.values() if isinstance(self.initial, Draw) else (self.initial,)
        values = super().values(problem) | {"initial": initial}
        if _has_lookahead_key(self):  # the engine looks ahead, so the rules do not read it
            values.pop("lookahead", None)
        return values

    def unused(self, problem: Problem) -> tuple[str, ...]:
        return ("lookahead",) if _has_lookahead_key(self) and not problem.has_states else ()

    def check_context(self, problem: Problem) -> None:
        if lookahead_of(self) and not problem.has_states:
            reason = (
                f"needs a next state to look at, and the {problem.kind} testbed has no states; "
                "corridor, tic-tac-toe and pendulum do"
            )
            raise refuse("lookahead", reason, lookahead=None)
        if lookahead_of(self) and not self.has_copies():
            reason = "needs estimates for each state; set per_segment = true"
            raise refuse("lookahead", reason, per_segment=True)
        super().check_context(problem)

    def estimates(self, m: Moment) -> Floats:
        return np.asarray(m.q)

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        old = numeral(before.q[arm])
        n = after.n[arm]
        average = self.step_size == "average"
        step = f"1/{numeral(n)}" if average else numeral(scheduled(after.step_size, n))
        error = f"{numeral(reward)} − {operand(before.q[arm])}"
        return f"Q ← {old} + {step} × ({error}) = {numeral(after.q[arm])}"


def _has_lookahead_key(agent: Agent) -> bool:
    """Tell whether an agent's `lookahead` is the built-in parameter, and not a user's own."""
    declared = agent.params().get("lookahead")
    return declared is not None and declared.gives_way


def lookahead_of(agent: Agent) -> float:
    """Return the weight γ that an agent gives to the next state's value, which may be 0."""
    return (isinstance(agent, Estimating) and _has_lookahead_key(agent) and agent.lookahead) or 0.0


@functools.cache
def by_index(index: Callable[[State, int, int], Lanes]) -> Callable[[State, int, Bits], Lanes]:
    """Return a `choose` that pulls untried arms first, and then the largest `index(s, a, t)`."""

    def choose(s: State, t: int, luck: Bits) -> Lanes:
        race = new_race()
        arm = lanes(0.0)
        for a in range(s.arms):
            score = index(s, a, t)
            s.score[a] = score  # first, since a user's wrong result is recognised by this store
            race = entered(race, arm, lanes(score))
            arm += 1.0
        return pick_untried_or_winner(s, race, luck)

    return choose


class Optimistic(Agent):
    """The base of agents that pull the arm with the largest estimate plus a bonus."""

    score_name = "Index"
    traits = Traits(keeps_estimates=True, has_own_intervals=True, adds_bonus=True)

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        upper = np.where(self.counts(m) > 0, self.scores(m), np.nan)
        return 2 * self.estimates(m) - upper, upper

    def interval_name(self) -> str:
        return "estimate ± the agent's own bonus"

    def chances(self, m: Moment) -> Floats | None:
        return largest_on_offer(m, m.score)

    def bonus_text(self, m: Moment, arm: int) -> str:
        """Return the formula of an arm's bonus, with this step's numbers in it."""
        return "bonus"

    def working(self, m: Moment, arm: int) -> str:
        estimate = self.estimates(m)[arm]
        index = self.scores(m)[arm]
        return (
            f"{numeral(estimate)} + {self.bonus_text(m, arm)}\n"
            f"= {numeral(estimate)} + {numeral(index - estimate)} = {numeral(index)}"
        )


class Indexed(Optimistic):
    """The base of agents that pull each arm once, and then the largest `index`."""

    @staticmethod
    def index(s: State, a: int, t: int) -> Lanes:
        """Return the number that arm `a`, from 0, is judged by at step `t`, from 1."""
        raise NotImplementedError

    def rules(self, problem: Problem) -> Rules:
        return super().rules(problem)._replace(choose=by_index(self.index))


class AssumesNoise(Agent):
    """The base of agents whose rules read the rewards' standard deviation, `s.noise_sd`."""

    noise_sd: float | str = param(
        "auto",
        "σ: the standard deviation of rewards that the agent assumes. By default the testbed's.",
        label="Noise sd σ",
        symbol="σ",
        words=AUTO,
        low=1e-12,
        advanced=True,
    )

    def needs_noise(self, problem: Problem) -> bool:
        """Tell whether the rules use σ, the rewards' standard deviation, on this problem."""
        return True

    def sigma(self, problem: Problem) -> float:
        """Return the assumed sd of the rewards. Raise `InputError` if it is needed but unknown."""
        assumed = problem.noise_sd if isinstance(self.noise_sd, str) else self.noise_sd
        if math.isnan(assumed):
            if not self.needs_noise(problem):
                return 1.0
            raise refuse(
                "noise_sd",
                f"{self.kind} needs the sd of the rewards, and {problem.kind} does not declare "
                "one; set noise_sd here, or in the testbed's class",
            )
        return max(assumed or 1.0, 1e-100)  # rules divide by its square

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"noise_sd": self.sigma(problem)}


class AssumesWidth(AssumesNoise):
    """The base of agents whose rules read the span of the rewards, `s.width`."""

    width: float | str = param(
        "auto",
        "W: the span of the rewards. By default that of a bounded testbed, else 2σ.",
        label="Width W",
        symbol="W",
        words=AUTO,
        low=0,
        slider=Slider(0, 4),
        advanced=True,
    )

    def needs_noise(self, problem: Problem) -> bool:
        return self.width == "auto" and not problem.bounds

    def values(self, problem: Problem) -> dict[str, Any]:
        span = problem.bounds[1] - problem.bounds[0] if problem.bounds else 2 * self.sigma(problem)
        return super().values(problem) | {"width": span if self.width == "auto" else self.width}


def scaled(s: State, reward: Lanes) -> Lanes:
    """Return the reward scaled to the range from 0 to 1, and clipped to it."""
    return clip((reward - s.low) / s.span, 0.0, 1.0)


def _share_clipped(low: float, high: float, problem: Problem) -> float:
    """Return roughly what share of the best arm's rewards lies outside these limits."""
    rewards = statistics.NormalDist(problem.best_mean, max(problem.noise_sd, 1e-100))
    below = rewards.cdf(low) if low > problem.likely[0] else 0.0
    above = 1 - rewards.cdf(high) if high < problem.likely[1] else 0.0
    if not problem.noise_sd and low <= problem.best_mean <= high:
        return 0.0
    return below + above


class ScalesRewards(Agent):
    """The base of agents that learn from x, the reward scaled to [0, 1]."""

    range: tuple[float, float] | str = param(
        "auto",
        "Lowest and highest reward, for scaling to [0, 1]. By default a bounded testbed's own.",
        label="Reward range",
        forms="list",
        length=2,
        words=AUTO,
        advanced=True,
    )

    def check(self) -> None:
        super().check()
        if isinstance(self.range, tuple) and self.range[1] - self.range[0] < 1e-100:
            raise refuse("range", "must be [low, high], with low below high")

    def needs_scale(self, problem: Problem) -> bool:
        """Tell whether the rules use rewards scaled to [0, 1] on this problem."""
        return True

    def values(self, problem: Problem) -> dict[str, Any]:
        limits = problem.bounds if isinstance(self.range, str) else self.range
        if limits is None and self.needs_scale(problem):
            low, high = problem.likely
            raise refuse(
                "range",
                f"{self.kind} needs rewards between two limits, and {problem.kind} rewards have "
                f"none; set range = [{low:.15g}, {high:.15g}], say",
                range=[low, high],
            )
        low, high = limits or (0.0, 1.0)
        if self.needs_scale(problem) and _share_clipped(low, high, problem) > _MOST_CLIPPED:
            wider = list(problem.likely)
            raise ask(
                "range",
                f"[{short(low)}, {short(high)}] misses much of the rewards, which would be clipped "
                "so that the arms look alike.",
                Answer("Use a range that fits", {"range": wider}),
            )
        values = {name: one for name, one in super().values(problem).items() if name != "range"}
        return values | {"low": low, "span": high - low}


class AssumesModel(ScalesRewards, AssumesNoise):
    """The base of agents that model rewards as Bernoulli (scaled to [0, 1]) or as Gaussian."""

    model: str = param(
        "auto",
        "The rewards' distribution as the agent assumes it: Bernoulli where they are bounded.",
        forms="",
        words=("auto", "bernoulli", "gaussian"),
        advanced=True,
    )

    def is_bernoulli(self, problem: Problem) -> bool:
        """Tell whether the agent uses the Bernoulli model on this problem."""
        return problem.bounds is not None if self.model == "auto" else self.model == "bernoulli"

    def needs_scale(self, problem: Problem) -> bool:
        return self.is_bernoulli(problem)

    def needs_noise(self, problem: Problem) -> bool:
        return not self.needs_scale(problem)
