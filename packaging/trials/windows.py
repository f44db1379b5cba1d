"""Windows itself, or a new Wine prefix on Linux."""

import getpass
import os
import sys
from pathlib import Path

from recipe.commands import COMMAND, TITLE, delete, run
from recipe.systems import WINDOWS
from recipe.wine import Wine

from trials.computer import Computer, expect

_ENVIRONMENT = r"HKCU\Environment"
_UNINSTALL = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\BanditWorkbench"


class Windows(Computer):
    """The app is installed silently, with the command on the PATH."""

    def __init__(self, folder: Path) -> None:
        self._wine = None
        home = Path.home()
        if sys.platform != "win32":
            delete([folder / "wine"])
            self._wine = Wine(folder / "wine")
            home = self._wine.prefix / "drive_c" / "users" / getpass.getuser()
            # Wine links this folder to the real one.
            delete([home / "Documents"])
            (home / "Documents").mkdir()
        self._run = self._wine.run if self._wine else run
        local = home / "AppData" / "Local"
        self.app = local / "Programs" / TITLE
        self.site_packages = self.app / WINDOWS.site_packages
        self.documents = home / "Documents"
        self.user_data = local / COMMAND
        self.cache = self.user_data / "Cache"
        menu = home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs"
        self._shortcut = menu / f"{TITLE}.lnk"
        self._path_before = self._user_path()

    def install(self, file: Path) -> None:
        is_upgrade = self._shortcut.exists()  # which must remember the choice by itself
        self._run(file, "/S", *(() if is_upgrade else ("/PATH",)))
        expected = [*self._path_before, self.path(self.app / "Scripts")]
        expect(self._user_path() == expected, "the PATH has gained the command, and lost nothing")
        self._run("reg", "query", _UNINSTALL, quiet=True)

    def uninstall(self) -> None:
        # Run in its own folder, it would start a copy of itself and return at once.
        copy = self.documents / "uninstall.exe"
        copy.write_bytes((self.app / "uninstall.exe").read_bytes())
        self._batch(f'"{self.path(copy)}" /S _?={self.path(self.app)}')
        copy.unlink()
        self._run("reg", "query", _UNINSTALL, quiet=True, status=1)
        expect(not self._shortcut.exists(), "the Start menu has no entry")
        expect(self._user_path() == self._path_before, "the PATH is as it was")

    def open_window(self) -> None:
        self._batch(f'start "" /wait "{self.path(self._shortcut)}"')
        if self._wine:
            self._wine.wait()  # it would never return if a child process outlived the window

    def command(self, *arguments: str) -> None:
        self._run(self.app / "Scripts" / f"{COMMAND}.exe", *arguments, quiet=True)

    def path(self, path: Path) -> str:
        return self._wine.path(path) if self._wine else str(path)

    def _batch(self, line: str) -> None:
        """Run a line with exactly these quotes, which a list of arguments cannot do."""
        script = self.documents / f"trial-{os.getpid()}.bat"
        script.write_text(f"@{line}\n@exit /b 0\n", newline="\r\n")
        self._run("cmd", "/c", self.path(script))
        script.unlink()

    def _user_path(self) -> list[str]:
        for line in self._run("reg", "query", _ENVIRONMENT, quiet=True).splitlines():
            name, _, value = (*line.strip().split("    ", 2), "", "")[:3]
            if name.lower() == "path":
                return [entry for entry in value.split(";") if entry]
        return []
