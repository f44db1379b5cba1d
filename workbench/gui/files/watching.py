"""Notices when another program changes a file."""

import contextlib
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

_SETTLE_MS = 200  # a program may save in several steps


def _version(path: Path) -> tuple[int, int] | None:
    with contextlib.suppress(OSError, ValueError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


class FileWatch(QObject):
    """Emits `changed` when one file changes on disk.

    A deleted file is reported only if it comes back.
    """

    changed = Signal(Path)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._path: Path | None = None
        self._seen: tuple[int, int] | None = None
        self._watcher = QFileSystemWatcher(self)
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settled.timeout.connect(self._look)
        self._watcher.fileChanged.connect(self._on_touched)
        self._watcher.directoryChanged.connect(self._on_touched)

    def follow(self, path: Path | None) -> None:
        """Watch this file in place of the last one. None watches nothing."""
        if path != self._path:
            self._path = path
            self._seen = _version(path) if path else None
            self._subscribe()

    def _subscribe(self) -> None:
        """Watch the file and its folder, since most programs save by replacing the file."""
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if self._path is None:
            return
        for path in (self._path, self._path.parent):
            if _version(path):
                self._watcher.addPath(str(path))

    def _on_touched(self) -> None:
        if not self._settled.isActive():
            self._settled.start()

    def _look(self) -> None:
        if self._path and (version := _version(self._path)) not in (None, self._seen):
            self._seen = version
            self._subscribe()
            self.changed.emit(self._path)
