"""The names that `import workbench` offers."""

from workbench.agents.action_values import EpsilonGreedy, Greedy, Softmax
from workbench.agents.beliefs import BetaBelief, NormalBelief
from workbench.agents.catalogue import catalogue
from workbench.agents.confidence_bounds import Moss, Ucb, Ucb1, Ucb1Tuned, UcbV
from workbench.agents.contextual.features import FourierBasis
from workbench.agents.contextual.linear import LinGreedy, LinThompson, LinUcb, SquareCb
from workbench.agents.divergences import Imed, KlUcb
from workbench.agents.forgetting import DiscountedThompson, DiscountedUcb, SlidingWindowUcb
from workbench.agents.formula import Formula
from workbench.agents.knockouts import SequentialHalving, SuccessiveRejects
from workbench.agents.leader import FollowTheLeader
from workbench.agents.optimal.bayes_optimal import BayesOptimal
from workbench.agents.optimal.gittins import Gittins
from workbench.agents.plans import ExploreThenCommit, Holland, SuccessiveElimination
from workbench.agents.plugins import load_plugin
from workbench.agents.policies import (
    Exp3,
    Gradient,
    ProbabilityMatching,
    Pursuit,
    RewardInaction,
    RewardPenalty,
    WinStayLoseShift,
)
from workbench.agents.python import PythonAgent
from workbench.agents.restarting import GlrKlUcb
from workbench.agents.sampling import BayesUcb, Thompson, TopTwoThompson
from workbench.agents.schedules import (
    ExponentialSchedule,
    LinearSchedule,
    LogarithmicSchedule,
    PowerSchedule,
    UnbiasedSchedule,
)
from workbench.agents.stopping import Chernoff, ExpectedLoss, Msprt, Posterior, Settled, ZTest
from workbench.agents.tracking import TrackAndStop
from workbench.agents.traits import Traits
from workbench.agents.yardsticks import FixedMix, Majority, Oracle, Random, RoundRobin
from workbench.api import Results, check_lesson, mark_homework, simulate
from workbench.base.declare import InputError, Slider, Sweep, param
from workbench.base.text_table import TextTable
from workbench.engine.learner import Learner
from workbench.experiment import Experiment, load, presets, save
from workbench.experiment.benchmark import benchmark
from workbench.features.abtest.analysis import Analysis, analyse
from workbench.features.abtest.planning.planned import PlannedTest, plan
from workbench.features.fitting.fits import Fits, fit
from workbench.notebook import show
from workbench.testbeds.arm_features import ArmFeatures
from workbench.testbeds.classification import Classification
from workbench.testbeds.curve import Curve
from workbench.testbeds.data import Data
from workbench.testbeds.draws import BetaDraw, NormalDraw, Spaced, UniformDraw
from workbench.testbeds.drifts import Cycle, RandomWalk, Sine, Switch
from workbench.testbeds.families import Bernoulli, Beta, Exponential, Gaussian, Poisson, StudentT
from workbench.testbeds.linear import Linear, Logistic
from workbench.testbeds.python import PythonTestbed
from workbench.testbeds.segments import Segments
from workbench.testbeds.tie_game import TieGame
from workbench.testbeds.wheel import Wheel
from workbench.testbeds.worlds.corridor import Corridor
from workbench.testbeds.worlds.pendulum import Pendulum
from workbench.testbeds.worlds.tic_tac_toe import TicTacToe

__all__ = [
    "Analysis",
    "ArmFeatures",
    "BayesOptimal",
    "BayesUcb",
    "Bernoulli",
    "Beta",
    "BetaBelief",
    "BetaDraw",
    "Chernoff",
    "Classification",
    "Corridor",
    "Curve",
    "Cycle",
    "Data",
    "DiscountedThompson",
    "DiscountedUcb",
    "EpsilonGreedy",
    "Exp3",
    "ExpectedLoss",
    "Experiment",
    "ExploreThenCommit",
    "Exponential",
    "ExponentialSchedule",
    "Fits",
    "FixedMix",
    "FollowTheLeader",
    "Formula",
    "FourierBasis",
    "Gaussian",
    "Gittins",
    "GlrKlUcb",
    "Gradient",
    "Greedy",
    "Holland",
    "Imed",
    "InputError",
    "KlUcb",
    "Learner",
    "LinGreedy",
    "LinThompson",
    "LinUcb",
    "Linear",
    "LinearSchedule",
    "LogarithmicSchedule",
    "Logistic",
    "Majority",
    "Moss",
    "Msprt",
    "NormalBelief",
    "NormalDraw",
    "Oracle",
    "Pendulum",
    "PlannedTest",
    "Poisson",
    "Posterior",
    "PowerSchedule",
    "ProbabilityMatching",
    "Pursuit",
    "PythonAgent",
    "PythonTestbed",
    "Random",
    "RandomWalk",
    "Results",
    "RewardInaction",
    "RewardPenalty",
    "RoundRobin",
    "Segments",
    "SequentialHalving",
    "Settled",
    "Sine",
    "Slider",
    "SlidingWindowUcb",
    "Softmax",
    "Spaced",
    "SquareCb",
    "StudentT",
    "SuccessiveElimination",
    "SuccessiveRejects",
    "Sweep",
    "Switch",
    "TextTable",
    "Thompson",
    "TicTacToe",
    "TieGame",
    "TopTwoThompson",
    "TrackAndStop",
    "Traits",
    "Ucb",
    "Ucb1",
    "Ucb1Tuned",
    "UcbV",
    "UnbiasedSchedule",
    "UniformDraw",
    "Wheel",
    "WinStayLoseShift",
    "ZTest",
    "analyse",
    "benchmark",
    "check_lesson",
    "fit",
    "load",
    "load_plugin",
    "mark_homework",
    "param",
    "plan",
    "presets",
    "save",
    "show",
    "simulate",
]

# The names above are for type checkers. A new agent is offered here without being listed.
_unlisted = {
    agent.__name__: agent
    for agent in catalogue()
    if agent.__module__.startswith("workbench.agents.") and agent.__name__ not in __all__
}
globals().update(_unlisted)
__all__.extend(_unlisted)
