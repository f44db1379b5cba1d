import os

import pytest

from workbench.testbeds import TESTBEDS

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Tests never see or change the user's settings."""
    monkeypatch.setenv("BANDIT_WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def _built_in_testbeds_only():
    """A testbed that a test defines leaves the catalogue with it."""
    before = dict(TESTBEDS.members)
    yield
    TESTBEDS.members.clear()
    TESTBEDS.members.update(before)
