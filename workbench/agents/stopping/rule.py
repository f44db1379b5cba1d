"""The base class of stopping rules, and the compiled helpers that they share."""

from typing import Any, ClassVar

from workbench.agents.stopping.contract import Stopping
from workbench.agents.traits import Traits
from workbench.base.declare import Spec, Sweep, param
from workbench.base.declare.spec import describe
from workbench.kernels.lanes import Lanes, State, maximum
from workbench.kernels.layout import Floats
from workbench.kernels.maths import clip
from workbench.testbeds import Problem

# Every rule keeps these: its statistic, and the value at which that makes it fire.
EVIDENCE_FIELDS = ("evidence", "boundary")


class StopRule(Spec):
    """A rule that ends a test when its evidence reaches a boundary, and names an arm."""

    rule_text: ClassVar[str] = ""
    source: ClassVar[str] = ""
    evidence_name: ClassVar[str] = ""
    evidence_is_share: ClassVar[bool] = False
    evidence_falls: ClassVar[bool] = False  # towards its boundary
    is_two_sided: ClassVar[bool] = False  # it also fires at minus the boundary

    def check_fit(self, problem: Problem, traits: Traits) -> None:
        """Raise if the rule cannot judge this problem, or an agent with these traits."""

    def caution(self, traits: Traits) -> str:
        """Return what the rule cannot promise for an agent with these traits, or an empty text."""
        return ""

    def stopping(self, problem: Problem) -> Stopping:
        """Return the rule as it is set up for this problem."""
        raise NotImplementedError

    def planned_looks(self, problem: Problem) -> tuple[Floats, Floats] | None:
        """Return the step and the boundary of each look, or None if they are not planned."""
        return None

    def why(self, state: Any, named: int, arms: int) -> str:
        """Return why it named the arm `named`. `state` has its fields at that step."""
        raise NotImplementedError

    def __str__(self) -> str:
        parts = [self.kind]
        for name, declared in self.params().items():
            value = getattr(self, name)
            if value != self.default(name) and not isinstance(value, Sweep):
                parts.append(f"{declared.symbol or name} = {describe(value)}")
        return ", ".join(parts)


class SequentialRule(StopRule):
    """A stopping rule that may look at the data as often as it likes."""

    after: int = param(
        1, "The first step at which it may look.", label="From step", whole=True, low=1, high=1e9
    )
    every: int | None = param(
        None,
        "It looks after the steps that are multiples of this.",
        label="Look every",
        whole=True,
        low=1,
        high=1e9,
        unset="each batch",
        advanced=True,
    )

    def timing(self) -> dict[str, float]:
        """Return the constants that `at_every_multiple` reads."""
        return {"after": self.after, "every": self.every or 0}


def at_every_multiple(s: State, t: int, batch: int) -> bool:
    """Tell whether a `SequentialRule` looks after step `t`."""
    return t >= int(s.after) and t % (int(s.every) or batch) == 0


def reward_model(problem: Problem) -> dict[str, float]:
    """Return the scale of bounded rewards and the noise of others, as agents assume by default."""
    low, high = problem.bounds or (0.0, 1.0)
    return {"low": low, "span": high - low, "noise_sd": max(problem.noise_sd or 1.0, 1e-100)}


def scaled_wins(s: State, agent: State, a: int) -> Lanes:
    """Return the sum of an arm's rewards, each scaled to [0, 1] as `reward_model` says."""
    return clip((agent.total[a] - agent.n[a] * s.low) / s.span, 0.0, agent.n[a])


def sample_mean(agent: State, a: int) -> Lanes:
    """Return the mean of an arm's rewards, or 0 for an untried arm."""
    return agent.total[a] / maximum(agent.n[a], 1.0)
