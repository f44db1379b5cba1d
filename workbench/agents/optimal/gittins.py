"""The Gittins index, which gives the best possible play when later rewards count for less."""

import functools

import numpy as np

from workbench.agents.choosing import pick_largest
from workbench.agents.moments import Moment, among_largest
from workbench.agents.optimal.gittins_tables import (
    beta_index,
    beta_table,
    normal_bonus,
    normal_table,
)
from workbench.agents.optimal.tables import Tabled, cached_table
from workbench.agents.posteriors import BETA, Bayesian, Model, bayes_rules
from workbench.agents.rules import Feedback, Rules
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem


def _beta_index(s: State, arm: Lanes, count: Lanes) -> Lanes:
    return beta_index(s.table, s.first[arm], s.second[arm])


def _normal_index(s: State, arm: Lanes, count: Lanes) -> Lanes:
    return s.first[arm] + s.noise_sd * normal_bonus(s.table, s.prior_weight, count)


def _choose(s: State, t: int, luck: Bits) -> Lanes:
    return pick_largest(s, s.score, luck)


class Gittins(Tabled, Bayesian):
    """The best possible play for its prior, if each step counts γ times the one before.

    For T steps that count alike, try γ = 1 − 1/T. It may settle on a worse arm for good.
    """

    kind = "gittins"
    title = "Gittins index"
    known_as = ("dynamic allocation index", "optimal discounted play")
    short_name = "Gittins"
    rule_text = rule(
        r"A = \argmax_a G(a)",
        r"G = \max \frac{E[R(1) + γ\,R(2) + …]}{E[1 + γ + …]}",
        G="the Gittins index: the sure reward that is just as good as this arm",
        R="the arm's next rewards, until it is left",
        max="the largest over all rules for when to leave the arm",
        E="the expected value, by the arm's posterior",
        γ="what a reward is worth if it comes one step later",
    )
    source = "Gittins (1979); Gittins, Glazebrook and Weber (2011)"
    score_name = "Index"
    traits = Traits(adds_bonus=True)
    discount: float = param(
        0.9,
        "What a reward is worth if it comes one step later. It looks about 1/(1 − γ) steps ahead.",
        label="Discount γ",
        symbol="γ",
        above=0,
        high=0.999,
        slider=Slider(0.5, 0.999),
    )

    @staticmethod
    @functools.cache
    def rules_for(model: Model) -> Rules:
        index = _beta_index if model is BETA else _normal_index
        start_prior, _, learn_posterior, _ = bayes_rules(model)

        def start(s: State, luck: Bits) -> None:
            start_prior(s, luck)
            none = s.n[0]
            of_prior = index(s, none, none)
            for a in range(s.arms):
                s.score[a] = of_prior

        def learn(s: State, got: Feedback) -> None:
            learn_posterior(s, got)
            s.score[got.arm] = index(s, got.arm, got.n)

        return Rules(start, _choose, learn)

    def table(self, problem: Problem) -> Floats:
        if self.is_bernoulli(problem):
            return cached_table(beta_table, self.discount)
        return cached_table(normal_table, self.discount, self.values(problem)["prior_weight"])

    def chances(self, m: Moment) -> Floats:
        return among_largest(m.score)

    def held(self, m: Moment) -> dict[str, Floats]:
        return {"Index G": np.where(np.isfinite(m.score), self.scores(m), np.nan)}

    def working(self, m: Moment, arm: int) -> str:
        mean = self.estimates(m)[arm]
        index = self.scores(m)[arm]
        return (
            f"{self.posterior_text(m, arm)}: mean + worth of learning\n"
            f"= {numeral(mean)} + {numeral(index - mean)} = {numeral(index)}"
        )
