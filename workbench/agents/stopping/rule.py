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

# Every rule keeps these fields: its test statistic, and the threshold at which the rule stops.
EVIDENCE_FIELDS = ("evidence", "boundary")


class StopRule(Spec):
    """The base class of rules that end a test, and name a winner, once the evidence is enough."""

    rule_text: ClassVar[str] = ""
    source: ClassVar[str] = ""
    evidence_name: ClassVar[str] = ""
    evidence_is_share: ClassVar[bool] = False
    evidence_falls: ClassVar[bool] = False  # it stops when the statistic falls to the boundary
    is_two_sided: ClassVar[bool] = False  # it also stops at minus the boundary

    def check_fit(self, problem: Problem, traits: Traits) -> None:
        """Raise `InputError` if the rule does not suit this problem or this kind of agent."""

    def caution(self, traits: Traits) -> str:
        """Return a warning if the rule's error rate does not hold for such an agent, or else ""."""
        return ""

    def stopping(self, problem: Problem) -> Stopping:
        """Return the compiled functions, constants and fields that run this stopping rule."""
        raise NotImplementedError

    def planned_looks(self, problem: Problem) -> tuple[Floats, Floats] | None:
        """Return the step and threshold of each planned check, or None if there is no plan."""
        return None

    def why(self, state: Any, named: int, arms: int) -> str:
        """Explain in a phrase why the rule chose the arm `named`, given its final `state`."""
        raise NotImplementedError

    def __str__(self) -> str:
        parts = [self.kind]
        for name, declared in self.params().items():
            value = getattr(self, name)
            if value != self.default(name) and not isinstance(value, Sweep):
                parts.append(f"{declared.symbol or name} = {describe(value)}")
        return ", ".join(parts)


class SequentialRule(StopRule):
    """A stopping rule that checks the data at regular intervals, with no planned last check."""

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
        """Return `after` and `every` as constants for the compiled rule; 0 means every batch."""
        return {"after": self.after, "every": self.every or 0}


def at_every_multiple(s: State, t: int, batch: int) -> bool:
    """Tell whether a `SequentialRule` is due to check the data after step `t`."""
    return t >= int(s.after) and t % (int(s.every) or batch) == 0


def reward_model(problem: Problem) -> dict[str, float]:
    """Return the constants `low` and `span` of the rewards' range, and their `noise_sd`.

    If the problem does not give them, the range is 0 to 1 and the standard deviation is 1.
    """
    low, high = problem.bounds or (0.0, 1.0)
    return {"low": low, "span": high - low, "noise_sd": max(problem.noise_sd or 1.0, 1e-100)}


def scaled_wins(s: State, agent: State, a: int) -> Lanes:
    """Return the sum of arm `a`'s rewards, each rescaled to [0, 1] with `s.low` and `s.span`."""
    return clip((agent.total[a] - agent.n[a] * s.low) / s.span, 0.0, agent.n[a])


def sample_mean(agent: State, a: int) -> Lanes:
    """Return the mean of an arm's rewards, or 0 for an untried arm."""
    return agent.total[a] / maximum(agent.n[a], 1.0)
