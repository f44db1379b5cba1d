"""What every stopping rule is: parameters, a statistic with its boundary, and words for both."""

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
    rule_text: ClassVar[str] = ""
    source: ClassVar[str] = ""
    evidence_name: ClassVar[str] = ""
    evidence_is_share: ClassVar[bool] = False
    evidence_falls: ClassVar[bool] = False  # towards its boundary
    is_two_sided: ClassVar[bool] = False  # it also fires at minus the boundary

    def check_fit(self, problem: Problem, traits: Traits) -> None:
        """Refuse a testbed or an agent that the rule cannot judge."""

    def caution(self, traits: Traits) -> str:
        """Say what the rule cannot promise, if the agent's choices follow its rewards."""
        return ""

    def stopping(self, problem: Problem) -> Stopping:
        raise NotImplementedError

    def planned_looks(self, problem: Problem) -> tuple[Floats, Floats] | None:
        """The step and the boundary of each look, if the rule fixes them beforehand."""
        return None

    def why(self, state: Any, named: int, arms: int) -> str:
        """What made it fire, from its fields and constants as it named that arm."""
        raise NotImplementedError

    def __str__(self) -> str:
        parts = [self.kind]
        for name, declared in self.params().items():
            value = getattr(self, name)
            if value != self.default(name) and not isinstance(value, Sweep):
                parts.append(f"{declared.symbol or name} = {describe(value)}")
        return ", ".join(parts)


class Watchful(StopRule):
    """A rule that may look as often as it likes."""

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
        """The constants of `at_every_multiple`."""
        return {"after": self.after, "every": self.every or 0}


def at_every_multiple(s: State, t: int, batch: int) -> bool:
    return t >= int(s.after) and t % (int(s.every) or batch) == 0


def reward_model(problem: Problem) -> dict[str, float]:
    """The scale of bounded rewards and the noise of others, as agents assume them by default."""
    low, high = problem.bounds or (0.0, 1.0)
    return {"low": low, "span": high - low, "noise_sd": max(problem.noise_sd or 1.0, 1e-100)}


def scaled_wins(s: State, agent: State, a: int) -> Lanes:
    """Σx of one arm, on the scale that `reward_model` gives."""
    return clip((agent.total[a] - agent.n[a] * s.low) / s.span, 0.0, agent.n[a])


def sample_mean(agent: State, a: int) -> Lanes:
    """0 for an untried arm."""
    return agent.total[a] / maximum(agent.n[a], 1.0)
