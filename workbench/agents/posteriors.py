"""The Beta and normal conjugate models, and the base of every agent that keeps a posterior."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from workbench.agents.base import Agent, Group
from workbench.agents.beliefs import Belief, BetaBelief, NormalBelief
from workbench.agents.choosing import Race, entered, new_race, race_of
from workbench.agents.mixins import AssumesModel, scaled
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback, Rules
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param, refuse
from workbench.base.numerals import numeral
from workbench.kernels.beta import fill_with_betas
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    State,
    fma,
    lanes,
    maximum,
    sqrt,
    where,
)
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF
from workbench.kernels.streams import fill_with_normals
from workbench.testbeds import Problem


class Model(NamedTuple):
    """The compiled functions of one conjugate model.

    A posterior is two numbers per arm, `first` and `second`, made from a count and a sum.
    """

    evidence: Callable[[State, Lanes], Lanes]
    posterior: Callable[[State, Lanes, Lanes], tuple[Lanes, Lanes]]
    draw_scores: Callable[[State, Bits], Race]  # fills `s.score`, and returns its race
    moments: Callable[[Lanes, Lanes], tuple[Lanes, Lanes]]  # mean and variance


def _beta_posterior(s: State, count: Lanes, wins: Lanes) -> tuple[Lanes, Lanes]:
    return s.prior[0] + wins, s.prior[1] + maximum(count - wins, 0.0)


def _beta_draws(s: State, luck: Bits) -> Race:
    least_shape = min(float(s.prior[0]), float(s.prior[1]))
    fill_with_betas(s.score, luck, s.first, s.second, least_shape)
    return race_of(s.score)


def _beta_moments(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    share = 1.0 / (a + b)
    return a * share, a * b * share * share / (a + b + 1.0)


def _itself(s: State, reward: Lanes) -> Lanes:
    return reward


def _normal_posterior(s: State, count: Lanes, total: Lanes) -> tuple[Lanes, Lanes]:
    """Return the posterior's mean and sd. Under a flat prior, an untried arm's mean is infinite."""
    weight = s.prior_weight + count
    centre = (s.prior_weight * s.prior_mean + total) / weight
    return where(weight > 0.0, centre, INF), where(weight > 0.0, s.noise_sd / sqrt(weight), 0.0)


def _normal_draws(s: State, luck: Bits) -> Race:
    fill_with_normals(s.score, luck)
    race = new_race()
    arm = lanes(0.0)
    for a in range(s.arms):
        draw = fma(s.second[a], s.score[a], s.first[a])
        s.score[a] = draw
        race = entered(race, arm, draw)
        arm += 1.0
    return race


def _normal_moments(centre: Lanes, spread: Lanes) -> tuple[Lanes, Lanes]:
    return centre, spread * spread


BETA = Model(scaled, _beta_posterior, _beta_draws, _beta_moments)
NORMAL = Model(_itself, _normal_posterior, _normal_draws, _normal_moments)


@functools.cache
def bayes_rules(model: Model) -> Rules:
    """Return rules that start from the prior and learn by Bayes' rule, but do not choose."""
    evidence, posterior = model.evidence, model.posterior

    def start(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.first[a], s.second[a] = posterior(s, s.n[a], s.sum[a])

    def learn(s: State, got: Feedback) -> None:
        total = s.sum[got.arm] + evidence(s, got.reward)
        s.sum[got.arm] = total
        s.first[got.arm], s.second[got.arm] = posterior(s, got.n, total)

    return Rules(start, Agent.choose, learn)


class Bayesian(AssumesModel):
    """The base of agents that keep a Beta or a normal posterior for each arm."""

    group = Group.BAYES
    arm_fields: ClassVar[tuple[str, ...]] = ("sum", "first", "second")
    traits = Traits(keeps_posterior=True)
    prior: tuple[float, float] = param(
        (1.0, 1.0),
        "Bernoulli model: the Beta prior's successes and failures.",
        label="Beta prior",
        forms="list",
        length=2,
        low=1e-3,
        high=1e6,
    )
    prior_mean: float = param(0.0, "Gaussian model: the prior's mean.", symbol="μ₀")
    prior_sd: float | str = param(
        "flat",
        "Gaussian model: the prior's standard deviation. A flat prior tries each arm once.",
        symbol="σ₀",
        words=("flat",),
        low=1e-12,
        slider=Slider(0.01, 100, log=True),
    )

    @staticmethod
    def rules_for(model: Model) -> Rules:
        """Return the agent's rules for one model. A subclass writes this."""
        raise NotImplementedError

    def rules(self, problem: Problem) -> Rules:
        return self.rules_for(BETA if self.is_bernoulli(problem) else NORMAL)

    def unused(self, problem: Problem) -> tuple[str, ...]:
        return ("prior_mean", "prior_sd") if self.is_bernoulli(problem) else ("prior",)

    def values(self, problem: Problem) -> dict[str, Any]:
        used = "bernoulli" if self.is_bernoulli(problem) else "gaussian"
        other = "gaussian" if used == "bernoulli" else "bernoulli"
        for name in self.unused(problem):
            if getattr(self, name) != self.default(name):
                reason = f'belongs to model = "{other}", but the model here is "{used}"'
                raise refuse(name, reason, model=other)
        flat = isinstance(self.prior_sd, str)
        weight = 0.0 if flat else (self.sigma(problem) / float(self.prior_sd)) ** 2
        values = {name: one for name, one in super().values(problem).items() if name != "prior_sd"}
        return values | {"prior_weight": weight}

    def belief(self, m: Moment) -> Belief:
        if self.is_bernoulli(m.problem):
            return BetaBelief(m.first, m.second, m.low, m.span)
        return NormalBelief(m.first, np.where(np.isfinite(m.first), m.second, np.inf))

    def scores(self, m: Moment) -> Floats:
        return np.asarray(m.low + m.span * m.score if self.is_bernoulli(m.problem) else m.score)

    def posterior_text(self, m: Moment, arm: int) -> str:
        """Return an arm's posterior as text, such as "Beta(3, 2)"."""
        # Commas between thousands would make two numbers read as four.
        first, second = (numeral(one[arm]).replace(",", "") for one in (m.first, m.second))
        if self.is_bernoulli(m.problem):
            return f"Beta({first}, {second})"
        return f"N({first}, {second}²)" if np.isfinite(m.first[arm]) else "flat"

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        return f"Posterior: {self.posterior_text(before, arm)} → {self.posterior_text(after, arm)}"
