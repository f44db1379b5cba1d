"""Testbeds: where the arms' means come from, how they drift, and what a pull pays."""

from workbench.declare import Kinds
from workbench.testbeds.base import Problem, Testbed
from workbench.testbeds.data import Data
from workbench.testbeds.families import Bernoulli, Beta, Exponential, Gaussian, Poisson, StudentT
from workbench.testbeds.tie_game import TieGame

TESTBEDS: Kinds[Testbed] = Kinds(
    Testbed, "testbed", Gaussian, Bernoulli, Beta, Exponential, Poisson, StudentT, TieGame, Data
)

__all__ = ["TESTBEDS", "Problem", "Testbed"]
