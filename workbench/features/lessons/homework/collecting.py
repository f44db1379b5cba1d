"""Finds the hand-ins in a folder or a ZIP file, as a learning platform exports them."""

import functools
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from workbench.base.background import checkpoint
from workbench.base.declare import InputError
from workbench.features.lessons.homework.record import (
    DAMAGED,
    NO_HAND_IN,
    HandIn,
    may_be_hand_in,
    read_hand_in,
)

MOST_FILES = 10_000
LARGEST_FILE = 100 * 10**6
_DEEPEST_ZIP = 2  # a student's own ZIP file, inside that of the platform
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}
# zipfile raises the last two for a password, and for a compression that it lacks.
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError
_Opener = Callable[[], IO[bytes]]


class Found(NamedTuple):
    """A hand-in, with its file's path within the folder."""

    file: str
    hand_in: HandIn


class Unmarked(NamedTuple):
    """A file that is not marked. The reason continues its name, as in "a.pdf is damaged"."""

    file: str
    reason: str


def collect(folder: Path) -> Iterator[Found | Unmarked]:
    """Yield a hand-in or a reason for each file in a folder or a ZIP file, at any depth."""
    if folder.is_dir():
        files = _files_in(folder)
    elif _is_zip(folder.name) and folder.is_file():
        files = [folder]
        folder = folder.parent
    else:
        raise InputError(f"{folder} is neither a folder nor a ZIP file")
    for path in files:
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        yield from _contents(name, functools.partial(_opened, path), 0)


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")  # by name, since a Word file is a ZIP file inside


def _is_hidden(name: str) -> bool:
    """Tell whether a file or a folder is made by the operating system, such as .DS_Store."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _check_count(count: int, place: object) -> None:
    if count > MOST_FILES:
        raise InputError(f"{place} holds more than {MOST_FILES:,} files, which is the limit")


def _files_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    locked: list[OSError] = []  # these folders are listed, so that no student goes missing
    for parent, folders, names in os.walk(folder, onerror=locked.append):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        paths = (Path(parent, name) for name in names if not _is_hidden(name))
        found += filter(Path.is_file, paths)
        _check_count(len(found), folder)
    return sorted([*found, *(Path(error.filename) for error in locked)])


def _contents(name: str, opened: _Opener, depth: int) -> Iterator[Found | Unmarked]:
    checkpoint()
    try:
        with opened() as file:
            if _is_zip(name) and depth < _DEEPEST_ZIP:
                # Seeking inside a packed file is slow, so an inner archive is unpacked once.
                yield from _unpacked(name, io.BytesIO(_whole(file)) if depth else file, depth)
            else:
                yield Found(name, _hand_in(file))
    except InputError as error:
        yield Unmarked(name, str(error))
    except OSError as error:
        yield Unmarked(name, f"cannot be read: {error.strerror or error}")
    except _ZIP_ERRORS:
        yield Unmarked(name, f"{DAMAGED}, or locked with a password")


def _unpacked(name: str, file: IO[bytes], depth: int) -> Iterator[Found | Unmarked]:
    with zipfile.ZipFile(file) as archive:
        _check_count(len(archive.infolist()), "it")
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            if not (entry.is_dir() or any(map(_is_hidden, PurePosixPath(entry.filename).parts))):
                opened = functools.partial(archive.open, entry)
                yield from _contents(f"{name}/{entry.filename}", opened, depth + 1)


def _whole(file: IO[bytes]) -> bytes:
    content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise InputError(f"is larger than the limit of {LARGEST_FILE // 10**6} MB")
    return content


def _hand_in(file: IO[bytes]) -> HandIn:
    start = file.read(1024)
    if not start:
        raise InputError("is empty")
    if not may_be_hand_in(start):
        raise InputError(NO_HAND_IN)
    return read_hand_in(start + _whole(file))
