"""The animation of the stage with which the README opens."""

import workbench as wb
from workbench.agents import AGENTS


def save(path):
    testbed = wb.Gaussian(means=[0.2, -0.6, 1.4, 0.6, -0.1])
    agents = [AGENTS.members[kind]() for kind in ("ucb", "thompson")]
    results = wb.simulate(wb.Experiment(testbed=testbed, agents=agents, runs=1, steps=100))
    results.save_plot("stage", path, width=880, height=480)
