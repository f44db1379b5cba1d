"""The window that `workbench.show` starts. It reads its experiment from standard input."""

import sys

from workbench.agents import AGENTS, Agent
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.wire import Wire
from workbench.experiment import Experiment
from workbench.gui.app import launch
from workbench.testbeds import TESTBEDS, Testbed


def received(packed: bytes) -> Experiment:
    """Unpickle an experiment, and register the user-defined agents and testbeds in it."""
    experiment: Experiment = Wire().unpack(packed)
    for kind in users_classes(experiment):
        if issubclass(kind, Agent):
            AGENTS.members[kind.kind] = kind
        elif issubclass(kind, Testbed):
            TESTBEDS.members[kind.kind] = kind
    return experiment


if __name__ == "__main__":
    launch("", False, [], received(sys.stdin.buffer.read()))
