"""A rule that stops when the agent itself almost always pulls one arm."""

from typing import Any

from workbench.agents.choosing import argmax, top
from workbench.agents.stopping.contract import NO_ARM, Stopping, StopRules, observe_nothing
from workbench.agents.stopping.rule import EVIDENCE_FIELDS, SequentialRule, at_every_multiple
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param, refuse
from workbench.kernels.lanes import Bits, Lanes, State, where
from workbench.testbeds import Problem


def _measure(s: State, agent: State, t: int) -> None:
    s.evidence = top(agent.score)
    s.boundary = s.level


def _look(s: State, agent: State, t: int, luck: Bits) -> Lanes:
    _measure(s, agent, t)
    favourite = argmax(agent.score, luck)
    return where(s.evidence >= s.level, favourite, NO_ARM)


class Settled(SequentialRule):
    """Stops when an agent that keeps a chance for each arm, such as an automaton, has settled."""

    kind = "settled"
    title = "Settled on an arm"
    rule_text = "Stop if max π(a) ≥ level"
    evidence_name = "Largest chance π"
    evidence_is_share = True
    level: float = param(
        0.9, "The chance of one arm at which it stops.", above=0, high=1, slider=Slider(0.5, 1)
    )

    def check_fit(self, problem: Problem, traits: Traits) -> None:
        if not traits.keeps_chances:
            reason = "settled needs an agent that keeps a chance for each arm, such as pursuit"
            raise refuse("stop", reason, stop={"kind": "posterior"})

    def stopping(self, problem: Problem) -> Stopping:
        rules = StopRules(observe_nothing, at_every_multiple, _look, _measure)
        return Stopping(rules, {"level": self.level} | self.timing(), EVIDENCE_FIELDS)

    def why(self, state: Any, named: int, arms: int) -> str:
        return f"the agent's chance of pulling it reached {state.evidence:.1%}"
