"""Tells whether the class of an agent or a testbed is built in, or comes from a user's code."""

import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DEFINED_IN = "defined_in"  # the key, in a saved file, for the source file of a user's class


def is_built_in(kind: type) -> bool:
    """Tell whether a class is part of this package."""
    return kind.__module__.startswith("workbench.")


def file_name(kind: type) -> str:
    """Return the name of the file that defines a class, or "" in a notebook.

    The folder is left out, since the name is saved in files that users share.
    """
    return Path(getattr(sys.modules.get(kind.__module__), "__file__", None) or "").name


def users_classes(description: Any) -> list[type]:
    """Return the classes that users wrote, anywhere inside an experiment, testbed or agent."""
    return [kind for kind in dict.fromkeys(_classes_in(description)) if not is_built_in(kind)]


def _classes_in(value: Any) -> Iterator[type]:
    if isinstance(value, tuple):
        for item in value:
            yield from _classes_in(item)
    elif dataclasses.is_dataclass(value) and hasattr(value, "params"):
        yield type(value)
        for field in dataclasses.fields(value):
            if field.init:
                yield from _classes_in(getattr(value, field.name))
