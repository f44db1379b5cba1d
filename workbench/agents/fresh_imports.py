"""Imports a plug-in's helpers from their source, and never from a stored `.pyc` file.

Python treats a `.pyc` as current if the source has the same size and was saved in the same second,
so it would miss an edit such as 0.1 to 0.2 that a script makes.
"""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType


class SourceOnlyLoader(SourceFileLoader):
    """A loader that neither reads nor writes a `.pyc` file."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class FreshImports:
    """A module finder that gives `SourceOnlyLoader` to the files that `is_helper` picks."""

    def __init__(self, is_helper: Callable[[str], bool]) -> None:
        self._is_helper = is_helper

    def install(self) -> None:
        """Put this finder before Python's own."""
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and type(spec.loader) is SourceFileLoader and self._is_helper(spec.loader.path):
            spec.loader = SourceOnlyLoader(name, spec.loader.path)
        return spec
