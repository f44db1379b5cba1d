import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest

from workbench.agents import AGENTS
from workbench.engine.pools import Threads
from workbench.testbeds import TESTBEDS

# These change what Qt, numba, Dask, matplotlib and the terminal's libraries do.
PERSONAL = ("QT_", "NUMBA_", "DASK_", "MPL", "TYPER_", "TQDM_", "TTY_", "TERMINAL_WIDTH")
PERSONAL += ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "PY_COLORS", "GITHUB_ACTIONS")
KEPT = ("NUMBA_BOUNDSCHECK", "QT_QPA_FONTDIR")
MOST_WORKERS = 4  # more of them would only compile the same kernels side by side

for name in list(os.environ):
    if name.startswith(PERSONAL) and name not in KEPT:
        del os.environ[name]
os.environ["QT_QPA_PLATFORM"] = "offscreen"

# A job in the background ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Importing and compiling make millions of objects, and collecting after every 700 is slow.
gc.set_threshold(100_000)


def pytest_xdist_auto_num_workers(config):
    """Folders of tests run in parallel. Single files start sooner with no workers."""
    if not any(Path(argument).is_dir() for argument in config.args):
        return 0
    return min(Threads().workers, MOST_WORKERS)


def pytest_collection_finish():
    gc.freeze()  # what has been imported stays, so no later collection needs to look at it


@pytest.fixture(scope="module")
def no_other_lifts():
    """Spares a plan its power curves, which are half of its work, where no test reads them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workbench.features.abtest.planning.forecast._LIFT_SCALES", (1.0,))
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Tests never see or change the user's settings."""
    home = tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp())
    monkeypatch.setenv("BANDIT_WORKBENCH_HOME", home)


@pytest.fixture(autouse=True)
def _built_in_kinds_only():
    """An agent or a testbed that a test defines leaves the catalogue with it."""
    before = [(kinds, dict(kinds.members)) for kinds in (AGENTS, TESTBEDS)]
    yield
    for kinds, members in before:
        kinds.members.clear()
        kinds.members.update(members)
