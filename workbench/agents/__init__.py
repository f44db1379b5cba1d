"""Agents. Every module here is loaded, and each class that sets `kind` joins the catalogue."""

import importlib
import pkgutil

from workbench.agents.base import AGENTS, Agent

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["AGENTS", "Agent"]
