"""Agents with a regression for each arm on the context, or with one on the arms' features."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np

from workbench.agents.base import Agent, Group
from workbench.agents.beliefs import Belief, NormalBelief
from workbench.agents.contextual import shared
from workbench.agents.contextual.features import BASES, FourierBasis
from workbench.agents.contextual.one_hot import ONE_HOT
from workbench.agents.contextual.regression import RegressionRules, with_matrices
from workbench.agents.contextual.shared import Pick
from workbench.agents.moments import Moment
from workbench.agents.rules import Rules
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param, refuse
from workbench.base.declare.notation import Maths
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Floats, Shapes
from workbench.stats.intervals import NORMAL_95
from workbench.testbeds import Problem
from workbench.testbeds.weighing import sigmoids


@dataclass(frozen=True)
class Outlook:
    """An agent's predicted rewards at some contexts. Each array is [context, arm]."""

    estimates: Floats
    low: Floats  # its band around the estimates, as in `intervals`
    high: Floats
    index: Floats  # apart from random exploration, it pulls the arm with the largest
    doubts: Floats  # s, the uncertainty of θ·φ, before the link function

    @property
    def bonuses(self) -> Floats:
        """How far each index lies above its estimate."""
        return self.index - self.estimates


def linear_rule(*lines: str, **meanings: str) -> Maths:
    """Return an agent's formula from lines of TeX, with the regression's symbols explained."""
    usual = {
        "θ": "the weights of a ridge regression of the rewards on φ; arms with features share one",
        "φ": "the context after a leading 1, or the arm's own features",
        "s": "the doubt about θ·φ",
        "M": "ridge·I, plus φφᵀ for each reward in the regression",
    }
    return rule(*lines, **(usual | meanings))


@functools.cache
def _rules(regression: RegressionRules, pick: Pick, uses_doubt: bool) -> Rules:
    predict, doubt = regression.predict, regression.doubt

    def choose(s: State, t: int, luck: Bits) -> Lanes:
        predict(s, t)
        if uses_doubt:
            doubt(s)
        return pick(s, t, luck)

    return Rules(regression.start, choose, regression.learn)


class LinearAgent(Agent):
    """The base of agents with a ridge regression for each arm, or one for all arms with features.

    A subclass writes `pick`, which finds θ·φ in `s.level` and its variance s² in `s.variance`.
    """

    group = Group.CONTEXT
    run_fields: ClassVar[tuple[str, ...]] = ("context_of",)
    arm_fields: ClassVar[tuple[str, ...]] = ("level", "variance")
    traits = Traits(keeps_estimates=True, has_own_intervals=True, fits_regressions=True)
    uses_doubt: ClassVar[bool] = True  # if not, `variance` is not worked out
    ridge: float = param(
        1.0,
        "How strongly the weights are held to 0 before there is evidence.",
        low=1e-9,
        slider=Slider(0.01, 100, log=True),
    )
    link: str = param(
        "identity",
        "The mean reward is θ·φ itself, or its logistic function, for rewards from 0 to 1.",
        forms="",
        words=("identity", "logistic"),
    )
    basis: FourierBasis | None = param(
        None,
        "Waves that replace the context or the arms' features, so that curves can be learned. By "
        "default, only the curve testbed has them.",
        forms="",
        kinds=BASES,
        unset="automatic",
        unset_in_old_files="the context itself",
    )

    @staticmethod
    def pick(s: State, t: int, luck: Bits) -> Lanes:
        """Return the arm to pull, once the regressions have been evaluated at the context."""
        raise NotImplementedError

    def check(self) -> None:
        super().check()
        if self.has_copies():
            reason = f"is for agents that ignore the context, and {self.kind} reads the segment"
            raise refuse("per_segment", reason, per_segment=None)

    def needs_context(self) -> bool:
        return True

    def lacks_context(self, problem: Problem) -> bool:
        return not (problem.features or problem.arm_features)

    def reads_arm_features(self) -> bool:
        return True

    def _regression(self, problem: Problem) -> RegressionRules:
        if self.basis:
            return with_matrices(1 + self.basis.size)
        return ONE_HOT if problem.is_one_hot else with_matrices(1 + problem.features)

    def _basis(self, problem: Problem) -> FourierBasis | None:
        if self.basis is None and problem.curve_scale:
            return FourierBasis(scale=problem.curve_scale)
        return self.basis

    def keeps_doubt(self, problem: Problem) -> bool:
        """Tell whether the rules compute `s.variance`, the uncertainty of each arm's prediction."""
        return self.uses_doubt

    def shared_rules(self) -> Rules:
        """Return the rules for one regression that all arms share, on the arms' own features."""
        return shared.rules(self.pick, uses_levels=True, uses_doubt=self.uses_doubt)

    def rules(self, problem: Problem) -> Rules:
        if problem.arm_features:
            return self.shared_rules()
        return _rules(self._regression(problem), self.pick, self.uses_doubt)

    def values(self, problem: Problem) -> dict[str, Any]:
        low, high = problem.bounds or problem.likely
        if self.link == "logistic" and (low < 0 or high > 1):
            reason = f"logistic needs rewards from 0 to 1, and these {problem.kind} rewards are not"
            raise refuse("link", f'{reason}; use link = "identity"', link="identity")
        basis = self._basis(problem)
        values = super().values(problem) | {
            "is_logistic": self.link == "logistic",
            "wave_scale": basis.scale if basis else 1.0,
        }
        if problem.arm_features:
            values["has_steady_features"] = problem.has_steady_features
        return values

    def shapes(self, problem: Problem) -> Shapes:
        waves = basis.size if (basis := self._basis(problem)) else 0
        if problem.arm_features:
            return shared.shapes(problem, waves)
        return self._regression(problem).shapes(problem.arms, problem.features, waves)

    def context_vectors(self, problem: Problem) -> int:
        if problem.arm_features:
            return 0
        return 1 if self._regression(problem) is ONE_HOT else 1 + problem.features

    def traced_shapes(self, problem: Problem, fields: Mapping[str, Floats]) -> dict[str, Floats]:
        if problem.arm_features:
            return shared.first_run(fields)
        return self._regression(problem).first_run(fields)

    # Reading the state.

    def band_width(self, m: Moment) -> float:
        """Return the half-width of the agent's interval, in multiples of the uncertainty s."""
        return NORMAL_95 * self.noise(m)

    def bonus_weight(self) -> float:
        """Return the exploration bonus, in multiples of the prediction's uncertainty s."""
        return 0.0

    def noise(self, m: Moment) -> float:
        """Return the factor that turns the uncertainty s into the sd of the prediction θ·φ.

        It is 1 for the logistic link, whose weights already allow for the noise.
        """
        return 1.0 if self.link == "logistic" else float(m.problem.noise_sd)

    def as_reward(self, levels: Floats) -> Floats:
        """Convert linear predictions θ·φ to mean rewards, through the link function."""
        return sigmoids(levels) if self.link == "logistic" else np.asarray(levels)

    def levels_at(self, m: Moment, contexts: Floats) -> Floats:
        """Return the predictions θ·φ as [context, arm], for `contexts` as [context, feature]."""
        return self._regression(m.problem).levels_at(m, contexts)

    def fit_at(self, m: Moment, contexts: Floats) -> tuple[Floats, Floats]:
        """Return the predictions θ·φ and their variances s² at `contexts`, as [context, arm]."""
        return self.levels_at(m, contexts), self._regression(m.problem).variances_at(m, contexts)

    def outlook(self, m: Moment, contexts: Floats) -> Outlook:
        """Return the agent's estimates, intervals and indexes at some contexts.

        `m` is its state at one step, and `contexts` is [context, feature].
        """
        return self.outlook_of(m, *self.fit_at(m, contexts))

    def outlook_of(self, m: Moment, levels: Floats, variances: Floats) -> Outlook:
        """Return estimates, intervals and indexes from `fit_at`'s predictions and variances."""
        doubts = np.sqrt(variances)
        reach = self.band_width(m) * doubts
        sums = levels, levels - reach, levels + reach, levels + self.bonus_weight() * doubts
        estimates, low, high, index = map(self.as_reward, sums)
        return Outlook(estimates, low, high, index, doubts)

    def doubts(self, m: Moment) -> Floats:
        """Return s, the uncertainty of each arm's prediction at the step's context."""
        if self.keeps_doubt(m.problem):
            return np.asarray(np.sqrt(m.variance))
        if m.problem.arm_features:
            return np.asarray(np.sqrt(shared.variances(m)))
        return np.asarray(self.outlook(m, m.context[None]).doubts[0])

    def estimates(self, m: Moment) -> Floats:
        return self.as_reward(m.level)

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        reach = self.band_width(m) * self.doubts(m)
        return self.as_reward(m.level - reach), self.as_reward(m.level + reach)

    def interval_name(self) -> str:
        return "95% interval of the regression; the agent does not use it"

    def belief(self, m: Moment) -> Belief:
        """Return a normal distribution for each arm. It is approximate for the logistic link."""
        p = self.estimates(m)
        slope = p * (1 - p) if self.link == "logistic" else 1.0
        return NormalBelief(p, slope * self.noise(m) * self.doubts(m))

    def belief_name(self) -> str:
        return "the regression's uncertainty"

    def grounds(self, m: Moment) -> dict[str, Floats]:
        doubt = {"s": self.doubts(m)} if self.uses_doubt else {}
        return {"Q": self.estimates(m)} | doubt

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        old, new = (numeral(self.estimates(m)[arm]) for m in (before, after))
        text = f"Q{'' if before.problem.arm_features else ' at this context'}: {old} → {new}"
        if self.uses_doubt:
            old, new = (numeral(self.doubts(m)[arm]) for m in (before, after))
            text += f"; doubt s: {old} → {new}"
        return f"{text}; the other arms move too" if before.problem.arm_features else text


def regressions_of(agent: Agent, problem: Problem) -> LinearAgent | None:
    """Return the agent as a `LinearAgent` if it fits regressions on the context, or else None."""
    fits_context = agent.traits.fits_regressions and not problem.arm_features
    return cast(LinearAgent, agent) if fits_context else None
