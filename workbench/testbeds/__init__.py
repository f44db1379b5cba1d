"""Testbeds: where the arms' means come from, how they drift, and what a pull pays."""

from workbench.testbeds.arm_features import ArmFeatures
from workbench.testbeds.base import TESTBEDS, Testbed
from workbench.testbeds.classification import Classification
from workbench.testbeds.curve import Curve
from workbench.testbeds.data import Data
from workbench.testbeds.families import Bernoulli, Beta, Exponential, Gaussian, Poisson, StudentT
from workbench.testbeds.linear import Linear, Logistic
from workbench.testbeds.problem import Problem
from workbench.testbeds.segments import Segments
from workbench.testbeds.tie_game import TieGame
from workbench.testbeds.wheel import Wheel
from workbench.testbeds.worlds.corridor import Corridor
from workbench.testbeds.worlds.pendulum import Pendulum
from workbench.testbeds.worlds.tic_tac_toe import TicTacToe

TESTBEDS.add(
    Gaussian,
    Bernoulli,
    Beta,
    Exponential,
    Poisson,
    StudentT,
    TieGame,
    Segments,
    Linear,
    Logistic,
    Wheel,
    ArmFeatures,
    Curve,
    Corridor,
    TicTacToe,
    Pendulum,
    Data,
    Classification,
)

__all__ = ["TESTBEDS", "Problem", "Testbed"]
