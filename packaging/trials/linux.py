"""A new, minimal Debian in a folder, with no Python. It needs root and debootstrap."""

import configparser
import os
import shlex
import shutil
from pathlib import Path

from recipe.commands import COMMAND, delete, run
from recipe.systems import LINUX

from trials.computer import Computer, expect

_RELEASE = "bookworm"
_USER = "student"


class Debian(Computer):
    """The app is installed by apt, and used by someone who is not root."""

    def __init__(self, folder: Path) -> None:
        clean, self._root = folder / "debian", folder / "root"
        if not clean.exists():
            draft = folder / "draft"
            delete([draft])
            run("debootstrap", "--variant=minbase", _RELEASE, draft, quiet=True)
            draft.rename(clean)
        delete([self._root])
        run("cp", "--archive", clean, self._root)
        shutil.copy("/etc/hosts", self._root / "etc")
        (self._root / "dev" / "shm").chmod(0o1777)  # as a system that has booted has it
        self._as_root("useradd", "--create-home", _USER)
        self._as_root("apt-get", "update")
        self.documents = self._root / "home" / _USER
        self.app = self._root / LINUX.home.lstrip("/")
        self.site_packages = self.app / LINUX.site_packages
        self.user_data = self.documents / ".local" / "share" / COMMAND
        self.cache = self.documents / ".cache" / COMMAND
        self._entry = self._root / "usr" / "share" / "applications" / f"{COMMAND}.desktop"
        if authority := os.environ.get("XAUTHORITY"):
            shutil.copy(authority, self.documents / ".Xauthority")
            self.give_to_user(self.documents)

    def install(self, file: Path) -> None:
        copy = Path(shutil.copy(file, self._root / "tmp"))
        options = "--yes", "--reinstall", "--no-install-recommends"
        self._as_root("apt-get", "install", *options, self.path(copy))
        expect(not list(self._root.glob("usr/bin/python*")), "the system has no Python")

    def uninstall(self) -> None:
        self._as_root("apt-get", "purge", "--yes", COMMAND)
        link = self._root / "usr" / "bin" / COMMAND
        expect(
            not (self._entry.exists() or link.is_symlink()), "the menu entry and command are gone"
        )

    def open_window(self) -> None:
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(self._entry)
        words = shlex.split(entry["Desktop Entry"]["Exec"].replace("%f", ""))
        print(self._as_user(f"DISPLAY={os.environ['DISPLAY']}", *words), end="")

    def command(self, *arguments: str) -> None:
        self._as_user(COMMAND, *arguments)

    def path(self, path: Path) -> str:
        return f"/{path.relative_to(self._root)}"

    def give_to_user(self, folder: Path) -> None:
        self._as_root("chown", "--recursive", _USER, self.path(folder))

    def _as_user(self, *command: str) -> str:
        home = self.path(self.documents)
        user = "setpriv", "--reuid", _USER, "--regid", _USER, "--clear-groups"
        return self._as_root(*user, "env", "--chdir", home, f"HOME={home}", *command)

    def _as_root(self, *command: str) -> str:
        inside = "unshare", "--root", self._root, "--mount-proc"
        settings = "PATH=/usr/sbin:/usr/bin", "LANG=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"
        return run(*inside, "/usr/bin/env", "--ignore-environment", *settings, *command, quiet=True)
