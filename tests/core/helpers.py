"""Short ways to run small experiments and to look inside one run."""

import numpy as np

import workbench as wb
from workbench.engine.tracer import Tracer

EXAMPLES = wb.presets()["ten-armed"].parents[1] / "examples"


def det(*means, **more):
    return wb.Gaussian(means=means, sd=0, **more)


def ber(*means, **more):
    return wb.Bernoulli(means=means, **more)


def build(testbed, *agents, runs=1, steps=100, **more):
    return wb.Experiment(testbed=testbed, agents=agents, runs=runs, steps=steps, **more)


def run(testbed, *agents, **more):
    return wb.simulate(build(testbed, *agents, **more))


def record_of(experiment, cell=0, run=0):
    """Every step of one short run."""
    (record,) = Tracer(experiment, experiment.cells[cell], run).records(experiment.steps)
    return record


def played(testbed, agent, steps=100, run=0, **more):
    return record_of(build(testbed, agent, runs=run + 1, steps=steps, **more), run=run)


def played_uncompiled(testbed, agent, steps):
    """For a few steps with kernels that no other test needs, which would be slow to compile."""
    experiment = build(testbed, agent, steps=steps)
    (record,) = Tracer(experiment, experiment.cells[0], 0).records(steps, uncompiled=True)
    return record


def assert_near(results, column, expected, row=0, slack=0.0):
    """Within four standard errors of the summary."""
    found, error = (results.summary[name][row] for name in (column, f"{column}_se"))
    assert abs(found - expected) <= 4 * error + slack, f"{column} is {found} ± {error}"


def assert_same(outcomes, others):
    """Bit for bit."""
    for one, other in zip(outcomes, others, strict=True):
        np.testing.assert_array_equal(one.curves, other.curves, err_msg=one.cell.label)
        np.testing.assert_array_equal(one.scores, other.scores, err_msg=one.cell.label)


def finish(simulation, *stops):
    for stop in (*stops, simulation.experiment.steps):
        while simulation.step < stop:
            simulation.advance(stop)
    return simulation.outcomes()
