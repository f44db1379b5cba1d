"""The interface between the engine and a stopping rule, which ends a test and names its winner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Constants

NO_ARM = -1.0


def observe_nothing(s: State, arm: Lanes, reward: Lanes) -> None:
    """Do nothing. This is the `observe` of a stopping rule that needs only each arm's totals."""


def measure_nothing(s: State, agent: State, t: int) -> None:
    """Do nothing. This is the `measure` of a stopping rule that has no statistic to plot."""


class StopRules(NamedTuple):
    """The compiled functions of a stopping rule. `s` is the rule's own state, which starts at 0.

    `observe(s, arm, reward)` is given each reward as it reaches the agent. After a step t for which
    `is_due(s, t, batch)` holds, `look(s, agent, t, luck)` returns the arm to name, or `NO_ARM`. Of
    the agent it may read `n`, `total` and `score`.

    `measure(s, agent, t)` brings up to date what a plot of the evidence shows. It is called at
    the steps of a trace, whether or not a look is due, and must not change any look's answer.
    """

    observe: Callable[[State, Lanes, Lanes], None]
    is_due: Callable[[State, int, int], bool]
    look: Callable[[State, State, int, Bits], Lanes]
    measure: Callable[[State, State, int], None] = measure_nothing


@dataclass(frozen=True)
class Stopping:
    """What the engine needs to run a stopping rule: its functions, constants and state fields."""

    rules: StopRules
    constants: Constants
    run_fields: tuple[str, ...] = ()
    arm_fields: tuple[str, ...] = ()
