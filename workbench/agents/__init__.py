"""The agents. Every module here is loaded, and each class that sets `kind` joins the catalogue."""

import importlib
import pkgutil

from workbench.agents.base import AGENTS, Agent

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)

__all__ = ["AGENTS", "Agent"]
