"""Bandit Workbench from Python: `simulate(load("ten-armed")).summary`.

Names load on first use, so that `--help` need not wait for NumPy. None of them imports Qt.
"""

from typing import TYPE_CHECKING, Any

from workbench.version import __version__ as __version__

if TYPE_CHECKING:
    from workbench.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        import importlib

        if name == "__all__" or name[:1].isupper() or name in _FUNCTIONS:
            return getattr(importlib.import_module("workbench.public"), name)
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")


_FUNCTIONS = (
    "analyse",
    "benchmark",
    "check_lesson",
    "load",
    "load_plugin",
    "param",
    "plan",
    "presets",
    "save",
    "show",
    "simulate",
)
