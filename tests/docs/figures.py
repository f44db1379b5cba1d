"""The pictures in the docs that are exported from Python."""

import contextlib
import tempfile

import workbench
from tests.docs.pages import DOCS, blocks


def save_stage(path):
    """The animation with which the README opens."""
    testbed = workbench.Gaussian(means=[0.2, -0.6, 1.4, 0.6, -0.1])
    agents = [workbench.Ucb(), workbench.Thompson()]
    experiment = workbench.Experiment(testbed=testbed, agents=agents, runs=1, steps=100)
    workbench.simulate(experiment).save_plot("stage", path, width=880, height=480)


def save_paper(path):
    """The figure that the researcher's example makes, as a PNG."""
    (example,) = blocks(DOCS / "research.md", "python")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(example.replace('"regret.pdf"', repr(str(path))), {"__name__": "example"})
