"""Bandit Workbench simulates multi-armed bandits. Start with `simulate(load("ten-armed")).summary`.

Each name is imported when it is first used, so that `--help` need not wait for NumPy. None of them
imports Qt.
"""

from typing import TYPE_CHECKING, Any

from workbench.version import __version__ as __version__

if TYPE_CHECKING:
    from workbench.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        import importlib.util

        # `from workbench import api` asks here first, and tools probe for private names.
        is_offered = name.isidentifier() and not name.startswith("_")
        if name == "__all__" or (is_offered and not importlib.util.find_spec(f"workbench.{name}")):
            public = importlib.import_module("workbench.public")
            if name in ("__all__", *public.__all__):
                globals()[name] = getattr(public, name)
                return globals()[name]
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
