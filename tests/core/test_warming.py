"""Compiling ahead of need."""

import workbench as wb
from workbench.agents import AGENTS
from workbench.base import folders
from workbench.engine.lineup import Lineup
from workbench.kernels import cache
from workbench.session import warming


def test_the_catalogue_holds_every_agent_and_the_kernels_that_a_user_then_needs():
    cells = [(one, cell) for one in warming._experiments() for cell in one.cells]
    assert {cell.agent.kind for _, cell in cells} == set(AGENTS.members)
    rules = {Lineup.of_cell(*pair).agents[0].rule() for pair in cells}
    added = wb.Experiment(testbed=wb.Bernoulli(means=[0.1, 0.2]), agents=[wb.KlUcb(), wb.Moss()])
    assert {Lineup.of_cell(added, cell).agents[0].rule() for cell in added.cells} <= rules


def test_code_that_ships_with_the_app_is_read_when_the_cache_is_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "RESOURCES", tmp_path)
    monkeypatch.setenv("BANDIT_WORKBENCH_CACHE", str(tmp_path / "kernels"))
    cache.write("kernel_shipped", b"code")
    monkeypatch.setenv("BANDIT_WORKBENCH_CACHE", str(tmp_path / "empty"))
    assert cache.read("kernel_shipped") == b"code"
    assert (cache.lacks("kernel_shipped"), cache.lacks("kernel_other")) == (False, True)
