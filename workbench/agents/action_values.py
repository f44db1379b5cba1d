"""Agents that act on their estimates alone."""

from typing import ClassVar

from workbench.agents.base import SUTTON_BARTO, Group
from workbench.agents.choosing import (
    follow_leader,
    pick_by_chance,
    pick_leader,
    softmax,
    softmax_on_offer,
)
from workbench.agents.coin import (
    coin_text,
    epsilon_chances,
    epsilon_param,
    explore_or_exploit,
    held_epsilon,
)
from workbench.agents.mixins import Estimating, revised_estimate, update_estimate
from workbench.agents.moments import Moment, largest_on_offer
from workbench.agents.rules import Feedback, Rules
from workbench.agents.schedules import SCHEDULES, Schedule, scheduled, values_over
from workbench.agents.stopping import Settled
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, maximum
from workbench.kernels.layout import Floats
from workbench.kernels.maths import TINY
from workbench.testbeds import Problem


class _Leading(Estimating):
    """The base of greedy agents. It tracks the leading arm, which saves a search at each step."""

    run_fields: ClassVar[tuple[str, ...]] = ("leader", "lead", "rival")

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        q = revised_estimate(s, got)
        s.q[got.arm] = q
        follow_leader(s, got.arm, q)


class Greedy(_Leading):
    """Never explores on purpose, so it often locks on to a poor arm. A high initial Q helps."""

    kind = "greedy"
    title = "Greedy"
    known_as = ("optimistic initial values", "pure exploitation")
    short_name = "greedy"
    group = Group.VALUES
    rule_text = rule(r"A = \argmax_a Q(a)")
    source = SUTTON_BARTO

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        return pick_leader(s, s.q, luck)

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.q)

    def working(self, m: Moment, arm: int) -> str:
        return f"largest Q = {numeral(m.q[arm])}"


class EpsilonGreedy(_Leading):
    """The simplest way to keep exploring. With a constant ε it never stops paying for that."""

    kind = "epsilon-greedy"
    title = "ε-greedy"
    known_as = ("e-greedy", "eps-greedy", "semi-uniform", "epsilon-decreasing")
    group = Group.VALUES
    rule_text = rule(
        r"A = \text{any arm, with probability }ε",
        r"A = \argmax_a Q(a)\text{, otherwise}",
        ε="the chance of exploring at each step",
    )
    source = SUTTON_BARTO
    always_named = ("epsilon",)
    run_fields = (*_Leading.run_fields, "coin")
    traits = Traits(tosses_coin=True)
    epsilon: float | Schedule = epsilon_param()

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        return explore_or_exploit(s, pick_leader(s, s.q, luck), t, luck)

    def chances(self, m: Moment) -> Floats:
        return epsilon_chances(m, m.q)

    def held(self, m: Moment) -> dict[str, Floats]:
        return held_epsilon(m)

    def working(self, m: Moment, arm: int) -> str:
        return coin_text(m, m.q[arm])


def _learn_chances(s: State, got: Feedback) -> None:
    """Learn, and recompute the probabilities now, since the stopping rule `settled` reads them."""
    update_estimate(s, got)
    softmax(s.score, s.q, 1.0 / maximum(scheduled(s.temperature, got.step + 1), TINY))


class Softmax(Estimating):
    """Explores promising arms more than poor ones. The temperature is in units of reward."""

    kind = "softmax"
    title = "Softmax"
    known_as = ("Boltzmann exploration", "Gibbs")
    short_name = "softmax"
    group = Group.VALUES
    rule_text = rule(
        r"π(a) ∝ \exp\left(\frac{Q(a)}{τ}\right)",
        τ="the temperature: high is nearly uniform, low is nearly greedy",
    )
    source = "Sutton and Barto (1998), section 2.3"
    always_named = ("temperature",)
    traits = Traits(keeps_chances=True)
    temperature: float | Schedule = param(
        0.2,
        "High is nearly uniform; 0 is greedy. A schedule cools it.",
        label="Temperature τ",
        symbol="τ",
        kinds=SCHEDULES,
        low=0,
        slider=Slider(0.01, 10, log=True),
    )

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        softmax_on_offer(s, s.score, s.q, 1.0 / maximum(scheduled(s.temperature, t), TINY))
        return pick_by_chance(s, s.score, luck)

    def rules(self, problem: Problem) -> Rules:
        rules = super().rules(problem)
        return rules._replace(learn=_learn_chances) if isinstance(self.stop, Settled) else rules

    def held(self, m: Moment) -> dict[str, Floats]:
        return super().held(m) | {"Temperature τ": values_over(m.temperature, m.t.astype(float))}

    def working(self, m: Moment, arm: int) -> str:
        tau = numeral(scheduled(m.temperature, float(m.t)))
        return f"π = exp({numeral(m.q[arm])} / {tau}) / Σ = {numeral(m.score[arm])}"
