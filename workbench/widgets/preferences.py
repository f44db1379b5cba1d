"""Stores what the window remembers between launches. A damaged value gives its default."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any, TypeVar

from workbench.base import folders
from workbench.base.files import can_write_in, replacing

T = TypeVar("T")
_MOST_RECENT = 8


def _file() -> Path:
    return folders.user_data() / "settings.json"


def _stored() -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(json.loads(_file().read_bytes()))
    return {}


def recall(key: str, default: T) -> T:
    """Return a stored value, or `default` if there is none of the same type."""
    value = _stored().get(key)
    return value if isinstance(value, type(default)) else default


def remember(**values: Any) -> None:
    """Store these values. A failure to write them is ignored."""
    with contextlib.suppress(OSError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_file()) as draft:
            draft.write_text(json.dumps(_stored() | values), encoding="utf-8")


def last_folder() -> Path:
    """Return the folder in which a file dialog should start.

    This is the last folder used, or at first the working folder. The home folder is used if the
    last one no longer exists, or if the working folder is read-only or inside Python's
    installation.
    """
    remembered = recall("folder", "")
    folder = Path(remembered).absolute()
    if remembered:
        return folder if folder.is_dir() else Path.home()
    suits = not folder.is_relative_to(sys.prefix) and can_write_in(folder)
    return folder if suits else Path.home()


def remember_folder(folder: Path) -> None:
    """Make the next file dialog start in this folder."""
    remember(folder=str(folder.absolute()))


def recent_files() -> list[Path]:
    """Return the files that were opened or saved lately, with the newest first."""
    return [Path(name) for name in recall("recent", list[Any]()) if isinstance(name, str)]


def remember_file(path: Path) -> None:
    """Put a file first among the recent ones, and remember its folder."""
    files = dict.fromkeys([path.absolute(), *recent_files()])
    remember(
        recent=[str(file) for file in files][:_MOST_RECENT], folder=str(path.absolute().parent)
    )
