"""Compiling ahead of need."""

import workbench as wb
from workbench.agents import AGENTS
from workbench.engine.lineup import Lineup
from workbench.session import warming


def test_the_catalogue_holds_every_agent_and_the_kernels_that_a_user_then_needs():
    cells = [(one, cell) for one in warming._experiments() for cell in one.cells]
    assert {cell.agent.kind for _, cell in cells} == set(AGENTS.members)
    rules = {Lineup.of_cell(*pair).agents[0].rule() for pair in cells}
    added = wb.Experiment(testbed=wb.Bernoulli(means=[0.1, 0.2]), agents=[wb.KlUcb(), wb.Moss()])
    assert {Lineup.of_cell(added, cell).agents[0].rule() for cell in added.cells} <= rules
