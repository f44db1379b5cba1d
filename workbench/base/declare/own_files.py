"""Finds the user's own source files, their checksums, and the line in them that caused an error."""

import functools
import hashlib
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Collection, Iterable
from pathlib import Path
from types import ModuleType

import workbench


@functools.cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "scripts")]
    folders += [*site.getsitepackages(), site.getusersitepackages(), *workbench.__path__]
    return tuple(os.path.normcase(os.path.realpath(folder)) + os.sep for folder in folders)


@functools.lru_cache(8192)
def is_own(file: str) -> bool:
    """Tell whether a file is the user's own, and not Python's, this package's or a library's."""
    if not os.path.isabs(file):  # such as "<string>"
        return False
    return not os.path.normcase(os.path.realpath(file)).startswith(_library_folders())


def source_of(module: ModuleType | None) -> str:
    """Return a module's file, or "". It reads `__dict__`, so that a lazy module is not loaded."""
    return str(getattr(module, "__dict__", {}).get("__file__") or "")


def imported_files(packages: Iterable[str] = ()) -> dict[str, str]:
    """Return the files of the imported modules that are the user's own or in these packages."""
    included = set(packages)
    files = {name: source_of(module) for name, module in sys.modules.copy().items()}
    return {
        name: file
        for name, file in files.items()
        if file
        and name not in ("__main__", "__mp_main__", "sitecustomize")
        and (is_own(file) or name.partition(".")[0] in included)
    }


def files_behind(classes: Collection[type]) -> dict[str, str]:
    """Return the imported files that a user's classes may depend on, by module name."""
    if not classes:
        return {}
    return imported_files(kind.__module__.partition(".")[0] for kind in classes)


def checksum(file: str | Path) -> str:
    """Return a file's checksum, or "" if it cannot be read.

    The style of its line ends does not count, since Git may change that.
    """
    try:
        return hashlib.sha256(Path(file).read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return ""


@functools.cache
def package_checksum() -> str:
    """Return a checksum of this package's source. Two builds of one version may differ."""
    root = Path(workbench.__path__[0])
    files = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    listing = [(file, checksum(root / file)) for file in files if not file.startswith("resources/")]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def last_place(frames: Iterable[traceback.FrameSummary], file: str = "") -> str:
    """Return "path, line N" for the innermost frame in `file` or other user code, or else ""."""
    own = [frame for frame in frames if frame.filename == file or is_own(frame.filename)]
    return f"{own[-1].filename}, line {own[-1].lineno}" if own else ""


def blame(error: BaseException, file: str) -> str:
    """Describe an exception, with the last line of the user's code that it passed through."""
    if isinstance(error, SyntaxError) and error.filename and is_own(error.filename):
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
    place = last_place(traceback.extract_tb(error.__traceback__), file) or file
    return f"{place}: {type(error).__name__}: {error}"
