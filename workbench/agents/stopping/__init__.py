"""Rules that end a test and name its winner. Any agent takes one as `stop`."""

from workbench.agents.stopping.bayesian import ExpectedLoss, Posterior
from workbench.agents.stopping.chernoff import Chernoff
from workbench.agents.stopping.rule import StopRule
from workbench.agents.stopping.settled import Settled
from workbench.agents.stopping.significance import Msprt, ZTest
from workbench.base.declare import Kinds

STOP_RULES: Kinds[StopRule] = Kinds(
    StopRule, "stopping rule", ZTest, Msprt, Posterior, ExpectedLoss, Chernoff, Settled
)

__all__ = [
    "STOP_RULES",
    "Chernoff",
    "ExpectedLoss",
    "Msprt",
    "Posterior",
    "Settled",
    "StopRule",
    "ZTest",
]
