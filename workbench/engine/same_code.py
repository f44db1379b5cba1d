"""Makes sure that a cluster's workers run the code that this process has."""

import os
import sys
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from workbench.base.declare import InputError, Spec
from workbench.base.declare.origin import is_built_in
from workbench.base.declare.own_files import checksum, files_behind, package_checksum, source_of
from workbench.version import __version__

T = TypeVar("T")
REMEDY = "install the same code there, and restart the workers"

_PROCESS = uuid.uuid4().hex
# On a worker: each module's checksum when it was first seen, since Python imports it only once.
_imported: dict[str, str] = {}


def _subclasses(base: type[Spec]) -> Iterator[type[Spec]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _subclasses(kind)


@dataclass(frozen=True)
class Code:
    """Identifies the code that a process runs. Plug-ins are left out, since jobs carry them."""

    process: str
    version: str
    package: str
    modules: dict[str, str]  # the checksum of each module that users' classes may use, by name

    @classmethod
    def here(cls) -> "Code":
        """Return the version and the checksums of the code in this process."""
        classes = [kind for kind in _subclasses(Spec) if not is_built_in(kind)]
        modules = {name: checksum(file) for name, file in files_behind(classes).items()}
        return cls(_PROCESS, __version__, package_checksum(), modules)

    def check_before_work(self) -> None:
        """Raise `InputError` if this worker has other code, or has imported an older version."""
        import psutil

        started = psutil.Process().create_time()
        for name, file in self._files().items():
            if not os.path.exists(file) or os.path.getmtime(file) > started:
                _imported.setdefault(name, "edited")
        self._check()

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run a job on a worker, and then check that the worker has the same code.

        The worker may have joined, or imported more modules, since the first check.
        """
        try:
            return job(*arguments)
        finally:
            self._check()

    def _files(self) -> dict[str, str]:
        return {name: file for name in self.modules if (file := source_of(sys.modules.get(name)))}

    def _check(self) -> None:
        if self.process == _PROCESS:
            return
        if self.package != package_checksum():
            versions = f"{__version__} there, {self.version} here"
            if __version__ == self.version:
                versions = f"another build of {__version__}"
            raise InputError(f"a Dask worker has another Bandit Workbench ({versions}); {REMEDY}")
        for name, file in self._files().items():
            if name not in _imported:
                _imported[name] = checksum(file)
            if _imported[name] != self.modules[name]:
                raise InputError(f"a Dask worker has other code for {name} ({file}); {REMEDY}")
