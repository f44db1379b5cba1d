import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Tests never see or change the user's settings."""
    monkeypatch.setenv("BANDIT_WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))
