import pytest

from workbench.agents import AGENTS


@pytest.fixture(autouse=True)
def _built_in_agents_only():
    """An agent that a test defines leaves the catalogue with it."""
    before = dict(AGENTS.members)
    yield
    AGENTS.members.clear()
    AGENTS.members.update(before)
