"""Where the app finds its resources and keeps what it stores for the user."""

import os
from pathlib import Path

import platformdirs

_APP = "bandit-workbench"
_PACKAGE = Path(__file__).parent.parent

# A wheel carries the resources inside the package; a checkout keeps them beside it.
RESOURCES = (
    _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
)


def cache() -> Path:
    """Return the cache folder, for files that can be rebuilt, such as compiled code."""
    return Path(
        os.environ.get("BANDIT_WORKBENCH_CACHE") or platformdirs.user_cache_dir(_APP, False)
    )


def user_data() -> Path:
    """Return the folder for preferences, the log, unsaved edits and students' answers."""
    return Path(os.environ.get("BANDIT_WORKBENCH_HOME") or platformdirs.user_data_dir(_APP, False))
