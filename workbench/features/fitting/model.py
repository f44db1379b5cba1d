"""An agent as a model of choices: each of its sweeps is a range in which a value is sought."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.agents import Agent
from workbench.agents.action_values import EpsilonGreedy, Softmax
from workbench.agents.confidence_bounds import Ucb
from workbench.agents.policies import ProbabilityMatching, WinStayLoseShift
from workbench.agents.sampling import Thompson
from workbench.agents.yardsticks import Random
from workbench.base.declare import LARGEST, Fault, InputError, KeyPath, Param, Sweep
from workbench.kernels.layout import Floats
from workbench.testbeds.problem import Interval

MOST_FITTED = 6  # parameters of one agent; the work of the search grows steeply with them
_BEND_FROM_ZERO = 4.0  # a range from 0 is searched 55 times as finely there as at its other end
_MOST_BEND = 30.0


class Range(NamedTuple):
    """The values that one parameter may take."""

    low: float
    high: float
    is_whole: bool = False

    @classmethod
    def of(cls, values: Sequence[Any], path: KeyPath) -> Self:
        """Return the range from a sweep's lowest value to its highest, or refuse it at `path`."""
        if any(isinstance(one, bool) or not isinstance(one, int | float) for one in values):
            reason = "only numbers can be fitted; to compare other values, list an agent for each"
            raise InputError(Fault(path, reason))
        return cls(min(values), max(values), all(isinstance(one, int) for one in values))

    @property
    def is_open(self) -> bool:
        """Whether there is more than one value to choose from."""
        return self.low < self.high

    def at(self, shares: Floats) -> Floats:
        """Return the values at these shares of the way. Positive ranges have a log scale."""
        bend = _BEND_FROM_ZERO if self.low == 0 else 0.0
        if self.low > 0:
            bend = min(math.log(self.high / self.low), _MOST_BEND)
        along = np.expm1(bend * shares) / np.expm1(bend) if bend else shares
        values = np.clip(self.low * (1 - along) + self.high * along, self.low, self.high)
        return values.round() if self.is_whole else values


NO_LAPSE, ANY_LAPSE = Range(0.0, 0.0), Range(0.0, 1.0)


@dataclass(frozen=True)
class Model:
    """An agent with ranges to search, and the share of its choices that are random lapses."""

    name: str
    agent: Agent
    ranges: dict[KeyPath, Range]
    lapse: Range

    @classmethod
    def of(cls, name: str, agent: Agent, lapse: Range) -> Self:
        """Return the model of an agent whose sweeps are its ranges."""
        agent = agent.at({path: one[0] for path, one in agent.sweeps().items() if len(one) == 1})
        ranges = {path: Range.of(values, path) for path, values in agent.sweeps().items()}
        if len(ranges) > MOST_FITTED:
            raise InputError(f"has {len(ranges)} sweeps; at most {MOST_FITTED} can be fitted")
        return cls(name, agent, ranges, lapse)

    @property
    def parameters(self) -> int:
        """How many numbers are fitted."""
        return len(self.ranges) + self.lapse.is_open

    def values_at(self, points: Floats) -> Floats:
        """Return the parameters, as [point, parameter], at points of the unit cube."""
        columns = [one.at(points[:, at]) for at, one in enumerate(self.ranges.values())]
        return np.column_stack(columns) if columns else points

    def agent_at(self, values: Floats) -> Agent:
        """Return the agent with these values in place of its sweeps."""
        return self.agent.at(dict(zip(self.ranges, values.tolist(), strict=True)))


LAPSE = Param(help="The share of choices that are made at random.", low=0, high=1)


def usual_agents(usual_rewards: Interval, is_bounded: bool) -> list[tuple[Agent, Range]]:
    """Return seven simple accounts of how a person plays, each with its lapse.

    Those that rule some choices out need a lapse. The others have a random element of their own.
    """
    span = min(usual_rewards[1] - usual_rewards[0] or 1.0, LARGEST / 10)
    scale: dict[str, Any] = {} if is_bounded else {"range": usual_rewards}
    return [
        (EpsilonGreedy(name="ε-greedy", epsilon=_sweep(0, 1)), NO_LAPSE),
        (Softmax(name="softmax", temperature=_sweep(span / 500, 10 * span)), NO_LAPSE),
        (Ucb(name="UCB", c=_sweep(span / 100, 2 * span)), ANY_LAPSE),
        (Thompson(name="Thompson sampling"), ANY_LAPSE),
        (WinStayLoseShift(name="win-stay lose-shift", **scale), ANY_LAPSE),
        (ProbabilityMatching(name="probability matching", **scale), NO_LAPSE),
        (Random(name="random"), NO_LAPSE),
    ]


def _sweep(low: float, high: float) -> Any:
    return Sweep([low, high])
