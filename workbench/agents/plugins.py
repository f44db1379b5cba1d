"""Loads users' Python files. Only an explicit request runs code; an experiment file never does."""

import contextlib
import functools
import importlib
import importlib.util
import sys
import traceback
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.agents.base import AGENTS
from workbench.agents.fresh_imports import FreshImports, SourceOnlyLoader
from workbench.base.declare import InputError, Kinds
from workbench.base.declare.keywords import checks_keys
from workbench.base.declare.own_files import blame, checksum, imported_files, is_own
from workbench.testbeds import TESTBEDS

GROUP = "bandit_workbench.agents"
_CATALOGUES: tuple[Kinds[Any], ...] = (AGENTS, TESTBEDS)


@dataclass(frozen=True)
class Plugin:
    """A user's file as it was read once. Another process can define the same classes from it."""

    file: Path
    source: bytes
    helpers: dict[str, str] = field(default_factory=dict)  # the checksum of each file it imported
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def read(cls, path: str | Path) -> "Plugin":
        """Read a file without running it."""
        file = Path(path).resolve()
        try:
            return cls(file, file.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read the agent file {path}: {error.strerror}") from None


_classes: dict[str, list[type]] = {}  # by token
_origins: dict[type, Plugin] = {}
_folders: list[str] = []  # those that have been added to the import path
_imported_before: set[str] = set()  # the modules that the program had before it loaded a plug-in
_loading: list[Plugin] = []


def _is_beside_plugins(file: str) -> bool:
    return any(Path(file).is_relative_to(folder) for folder in _folders)


# A method may import a file beside its plug-in long after the plug-in has loaded.
_FRESH_IMPORTS = FreshImports(
    lambda file: is_own(file) and (bool(_loading) or _is_beside_plugins(file))
)


@checks_keys
def load_plugin(path: str | Path) -> list[Any]:
    """Run a Python file, and return the agents and testbeds that it defines.

    `path` is the file. It may import files beside it. Loading it again reads them all afresh, and
    replaces its classes.
    """
    return classes_of(Plugin.read(path))


def origin_of(kind: type) -> Plugin | None:
    """Return the plug-in that defined a class, or None."""
    return _origins.get(kind)


def classes_of(plugin: Plugin) -> list[type]:
    """Return a plug-in's agents and testbeds. The file is run the first time in each process."""
    if plugin.token not in _classes:
        for helper, expected in plugin.helpers.items():
            if checksum(helper) != expected:
                raise InputError(
                    f"{helper} has changed since it was loaded; choose Reload Agent Files"
                )
        _classes[plugin.token] = _run(plugin)
        _origins.update(dict.fromkeys(_classes[plugin.token], plugin))
    return _classes[plugin.token]


def _run(plugin: Plugin) -> list[type]:
    file = str(plugin.file)
    name = f"bandit_plugin_{plugin.file.stem}"
    spec = ModuleSpec(name, SourceOnlyLoader(name, file), origin=file)
    module = importlib.util.module_from_spec(spec)
    module.__file__ = file
    before = [dict(catalogue.members) for catalogue in _CATALOGUES]
    try:
        with _private_imports(plugin, module):
            exec(compile(plugin.source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        for catalogue, members in zip(_CATALOGUES, before, strict=True):
            catalogue.members.clear()
            catalogue.members.update(members)
        raise InputError(blame(error, file)) from error
    added = [
        member
        for catalogue, members in zip(_CATALOGUES, before, strict=True)
        for kind, member in catalogue.members.items()
        if members.get(kind) is not member
    ]
    if not added:
        raise InputError(
            f"{file} defines no agent or testbed: subclass workbench.PythonAgent or "
            "workbench.PythonTestbed, and set its kind"
        )
    return added


@contextlib.contextmanager
def _private_imports(plugin: Plugin, module: ModuleType) -> Iterator[None]:
    """Keep a plug-in and the user's files that it imports in `sys.modules` only while it loads.

    The next load then reads them again, and two plug-ins may each have a `util.py`. Their classes
    are also pickled whole, so that a cluster's workers need no copy of the files.
    """
    _search(plugin.file.parent)
    present = set(imported_files())
    sys.modules[module.__name__] = module
    _FRESH_IMPORTS.install()
    _loading.append(plugin)
    try:
        yield
    finally:
        _loading.remove(plugin)
        del sys.modules[module.__name__]
        added = {name: file for name, file in imported_files().items() if name not in present}
        plugin.helpers.update({file: checksum(file) for file in added.values()})
        _forget(added)


def _search(folder: Path) -> None:
    """Add the folder to the end of the import path, so that it cannot hide an installed module.

    It stays there, since a method may import a file later.
    """
    imported = imported_files()
    if str(folder) not in _folders:
        _imported_before.update(set(imported) - set(_beside_plugins(imported)))
    _forget(_beside_plugins(imported))
    if str(folder) in _folders or str(folder) not in sys.path:
        others = [one for one in _folders if one != str(folder)]
        sys.path[:] = [*(one for one in sys.path if one not in _folders), str(folder), *others]
        _folders[:] = [str(folder), *others]
    importlib.invalidate_caches()


def _beside_plugins(imported: dict[str, str]) -> dict[str, str]:
    """Return the modules that plug-ins' methods have imported from their folders."""
    return {
        name: file
        for name, file in imported.items()
        if name not in _imported_before and _is_beside_plugins(file)
    }


def _forget(modules: dict[str, str]) -> None:
    """Remove modules from `sys.modules`, except compiled packages, which load only once."""
    compiled = {
        name.partition(".")[0] for name, file in modules.items() if not file.endswith(".py")
    }
    for name in modules:
        if name.partition(".")[0] not in compiled:
            del sys.modules[name]


@functools.cache
def load_installed() -> tuple[str, ...]:
    """Load the agents of installed packages; return a message for each that fails."""
    failures = []
    for entry in entry_points(group=GROUP):
        try:
            entry.load()
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            failures.append(
                f'the installed agent "{entry.name}" failed: {blame(error, frames[-1].filename)}'
            )
    return tuple(failures)
