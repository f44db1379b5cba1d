"""File helpers, above all for writing a file so that a failure leaves the old one intact."""

import contextlib
import errno
import hashlib
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

T = TypeVar("T")

# On Windows, a virus scanner or a backup program locks a new file for a moment.
_LOCK_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4) if sys.platform == "win32" else ()
_DRAFT = re.compile(r"\.draft-[0-9a-f]{8}-(?P<process>\d{1,9})(\.\w+)?")


class WriteError(OSError):
    """A file could not be written. Its old contents are unchanged."""


def _when_unlocked(action: Callable[[], T]) -> T:
    for seconds in _LOCK_WAITS:
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(seconds)
    return action()


def flush(path: Path) -> None:
    """Force a file onto the disk. Some file systems report a full disk only at this point."""
    with _when_unlocked(lambda: path.open("r+b")) as written:
        os.fsync(written.fileno())


def check_replaceable(path: Path) -> None:
    """Raise `WriteError` if the file is protected or locked. A rename would not notice that."""
    try:
        _when_unlocked(lambda: path.open("r+b")).close()
    except FileNotFoundError:
        return
    except OSError as error:
        raise _write_error(error, path) from error


def _write_error(error: OSError, path: Path) -> WriteError:
    reason = error.strerror or str(error)
    # Windows gives the same error for a file that is open in Excel as for a read-only file.
    if error.errno == errno.EACCES and path.is_file() and os.access(path, os.W_OK):
        reason += ". If it is open in another program, such as Excel, close it there"
    return WriteError(error.errno, reason, str(path))


def draft_beside(path: Path) -> Path:
    """Return a hidden temporary path (a draft) in the same folder as `path`.

    The name includes the process id, so that `clear_drafts` can find abandoned drafts.
    """
    return path.with_name(f".draft-{secrets.token_hex(4)}-{os.getpid()}{path.suffix}")


def can_write_in(folder: Path) -> bool:
    """Tell whether a folder is writable, by creating a file. `os.access` is wrong on Windows."""
    probe = draft_beside(folder / "probe")
    try:
        probe.open("xb").close()
        _when_unlocked(probe.unlink)
    except OSError:
        return False
    return True


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. That file replaces `path` only if the block succeeds."""
    target = path.resolve()
    draft = draft_beside(target)
    check_replaceable(path)
    try:
        yield draft
        flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        _when_unlocked(lambda: draft.replace(target))
    except WriteError:  # it comes from a nested `replacing`, and already names its file
        raise
    except OSError as error:
        raise _write_error(error, path) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file atomically, and delete temporary files that killed processes left next to it."""
    clear_drafts(path.resolve().parent)
    with replacing(path) as draft:
        draft.write_bytes(content)


def clear_drafts(folder: Path) -> None:
    """Delete the temporary `.draft-*` files in a folder whose processes are no longer running."""
    for path in list(folder.glob(".draft-*")):
        import psutil  # slow to import, and there is seldom a draft

        found = _DRAFT.fullmatch(path.name)
        if found and not psutil.pid_exists(int(found["process"])):
            with contextlib.suppress(OSError):
                path.unlink()


def open_missing_streams() -> None:
    """Let output go nowhere if there is no console. Python on Windows then has no `sys.stdout`."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115


def keep_newest(paths: Iterable[Path], most_bytes: int) -> None:
    """Delete the oldest of these files, until the rest fit in `most_bytes`.

    Another process may be using or deleting the same files, so errors are ignored.
    """
    found = {}
    for path in paths:
        with contextlib.suppress(OSError):
            found[path] = path.stat()
    total = 0
    for path in sorted(found, key=lambda one: found[one].st_mtime, reverse=True):
        total += found[path].st_size
        if total > most_bytes:
            with contextlib.suppress(OSError):
                path.unlink()


def digest(path: Path) -> str | None:
    """Return the SHA-256 of a file's contents, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@contextlib.contextmanager
def database() -> Iterator["DuckDBPyConnection"]:
    """Connect to a DuckDB in memory that downloads nothing, prints nothing and leaves no files."""
    import duckdb  # slow to import, and seldom needed

    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    try:
        with duckdb.connect(config=config) as connection:
            # A notebook without ipywidgets has no progress bar, and refuses the setting.
            with contextlib.suppress(duckdb.InvalidInputException):
                connection.execute("SET enable_progress_bar = false")
            yield connection
    except RuntimeError as error:  # DuckDB turns Ctrl-C into this
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def as_text(name: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula, such as "=A1"."""
    would_run = name.lstrip().startswith(("=", "+", "-", "@")) or name.startswith("\t")
    return f"'{name}" if would_run else name
