"""Unsaved edits on disk, so that they come back after a crash."""

import contextlib
import json
import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from workbench import folders
from workbench.files import replacing
from workbench.gui.editing.document import Document
from workbench.testbeds import TESTBEDS


def _lock_for(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # it is stale only once its process has gone
    return lock


class Recovery(QObject):
    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._file = folders.user_data() / "unsaved" / f"{secrets.token_hex(6)}.json"
        self._lock = _lock_for(self._file)
        self._soon = QTimer(self, singleShot=True, interval=300)
        self._soon.timeout.connect(self._write)
        document.changed.connect(self._write_soon)
        document.history.cleanChanged.connect(self._write_soon)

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
            kept = {"path": str(document.path or ""), "data": document.data}
            with replacing(self._file) as draft:
                draft.write_text(json.dumps(kept), encoding="utf-8")

    def restore(self) -> bool:
        """Load the latest edits that a window which is gone left behind, if there are any."""
        with contextlib.suppress(OSError):
            files = sorted(self._file.parent.glob("*.json"), key=lambda f: -f.stat().st_mtime)
            return any(map(self._adopt, files))
        return False

    def _adopt(self, file: Path) -> bool:
        lock = _lock_for(file)
        if not lock.tryLock(0):
            return False
        try:
            kept = json.loads(file.read_bytes())
            TESTBEDS.find(kept["data"]["testbed"]["kind"])
            if not all(isinstance(agent["kind"], str) for agent in kept["data"]["agents"]):
                raise TypeError
            path = Path(kept["path"]) if kept["path"] else None
        except (ValueError, TypeError, KeyError, RecursionError):
            lock.unlock()
            return False
        self._file, self._lock = file, lock
        self._document.load(kept["data"], path, unsaved=True)
        return True

    def close(self) -> None:
        self._soon.stop()
        self._document.changed.disconnect(self._write_soon)
        self._document.history.cleanChanged.disconnect(self._write_soon)
        with contextlib.suppress(OSError):
            self._file.unlink()
        self._lock.unlock()
