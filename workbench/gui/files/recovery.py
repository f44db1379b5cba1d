"""Keeps unsaved edits on disk, so that they come back after a crash."""

import contextlib
import json
import secrets
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QTimer

from workbench.base import folders
from workbench.base.files import replacing
from workbench.gui.files.agent_files import AgentFiles
from workbench.widgets.editing.document import Document, testbeds_in


def _lock_for(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # a lock is stale only once its process has ended
    return lock


def _read(file: Path) -> dict[str, Any] | None:
    """Return the contents of a recovery file, or None if it is damaged.

    This works even if the users' classes that the file names are not loaded.
    """
    with contextlib.suppress(
        OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError
    ):
        kept: dict[str, Any] = json.loads(file.read_bytes())
        parts = [*testbeds_in(kept["data"]), *kept["data"]["agents"]]
        texts = [kept["path"], *kept.setdefault("code", []), *(part["kind"] for part in parts)]
        if all(isinstance(text, str) for text in texts):
            return kept
    return None


class Recovery(QObject):
    """Writes this window's unsaved edits to a file, which is locked while the window is open."""

    def __init__(self, document: Document, agent_files: AgentFiles, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._agent_files = agent_files
        self._file = folders.user_data() / "unsaved" / f"{secrets.token_hex(6)}.json"
        self._lock = _lock_for(self._file)
        self._soon = QTimer(self, singleShot=True, interval=300)
        self._soon.timeout.connect(self._write)
        document.changed.connect(self._write_soon)
        document.history.cleanChanged.connect(self._write_soon)
        document.file_opened.connect(self._on_file_opened)

    def _write_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _write(self) -> None:
        document = self._document
        with contextlib.suppress(OSError):
            if document.history.isClean():
                self._file.unlink(missing_ok=True)
                return
            self._file.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            kept = {
                "path": str(document.path or ""),
                "digest": document.file_digest,
                "data": document.data,
                "code": [str(path.absolute()) for path in self._agent_files.paths],
            }
            with replacing(self._file) as draft:
                draft.write_text(json.dumps(kept), encoding="utf-8")

    def _on_file_opened(self) -> None:
        self.restore(self._document.path)

    def restore(self, of_file: Path | None = None) -> bool:
        """Load the latest edits that a crashed window left, and tell whether there were any.

        With `of_file`, only edits of that file count.
        """
        with contextlib.suppress(OSError):
            files = sorted(self._file.parent.glob("*.json"), key=lambda f: -f.stat().st_mtime)
            return any(self._adopt(file, of_file) for file in files if file != self._file)
        return False

    def _adopt(self, file: Path, of_file: Path | None) -> bool:
        lock = _lock_for(file)
        if not lock.tryLock(0):
            return False
        kept = _read(file)
        path = Path(kept["path"]) if kept and kept["path"] else None
        if not kept or (of_file and not (path and path.resolve() == of_file.resolve())):
            lock.unlock()
            return False
        self._file.unlink(missing_ok=True)
        self._lock.unlock()
        self._file = file
        self._lock = lock
        document = self._document
        document.file_digest = kept.get("digest")  # without a hash, the file counts as changed
        # The user's code is only listed. Running it is left to the user.
        listed = [code.absolute() for code in self._agent_files.paths]
        missing = [code for code in map(Path, kept["code"]) if code not in listed]
        self._agent_files.paths += missing
        document.load(kept["data"], path, unsaved=True)
        message = "These unsaved edits were recovered from a window that did not close."
        if document.file_has_changed():
            message += f" {document.title} has changed since, so Save will ask what to keep."
        if missing:
            names = ", ".join(code.name for code in missing)
            message += f" To load {names} again, choose Agents ▸ Reload Agent Files."
        document.told.emit(message)
        return True

    def close(self) -> None:
        """Stop saving edits and delete the recovery file, as the window is closing normally."""
        self._soon.stop()
        self._document.changed.disconnect(self._write_soon)
        self._document.history.cleanChanged.disconnect(self._write_soon)
        with contextlib.suppress(OSError):
            self._file.unlink()
        self._lock.unlock()
