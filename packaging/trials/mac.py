"""A Mac, and the checks of a Mac's app that any system can make."""

import os
import plistlib
from collections.abc import Iterator
from pathlib import Path

from macholib import mach_o
from macholib.MachO import MachO
from recipe.commands import COMMAND, TITLE, delete, run
from recipe.mac import binaries
from recipe.systems import MAC, OLDEST_MACOS

from trials.computer import Computer, expect

_ARM64 = 0x0100000C
_OF_THE_SYSTEM = ("/usr/lib/", "/System/Library/")


class Mac(Computer):
    """The app is copied from its disk image into a folder, and opened by the Finder's service."""

    def __init__(self, folder: Path) -> None:
        self._volume = folder / "volume"
        self.app = folder / f"{TITLE}.app"
        self.site_packages = self.app / "Contents" / "Resources" / MAC.site_packages
        self.documents = folder
        self.user_data = Path.home() / "Library" / "Application Support" / COMMAND
        self.cache = Path.home() / "Library" / "Caches" / COMMAND

    def install(self, file: Path) -> None:
        run("hdiutil", "attach", "-nobrowse", "-mountpoint", self._volume, file, quiet=True)
        delete([self.app])
        run("ditto", self._volume / self.app.name, self.app)
        run("hdiutil", "detach", "-force", self._volume, quiet=True)
        run("codesign", "--verify", "--strict", self.app)
        check_layout(self.app)

    def uninstall(self) -> None:
        delete([self.app])

    def open_window(self) -> None:
        run("open", "--wait-apps", self.app)

    def command(self, *arguments: str) -> None:
        run(self.app / "Contents" / "MacOS" / COMMAND, *arguments, quiet=True)


def check_layout(app: Path) -> None:
    """Check that the app is whole, and that each binary could be loaded."""
    contents = app / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    program = contents / "MacOS" / info["CFBundleExecutable"]
    named = contents / "Resources" / info["CFBundleIconFile"], contents / MAC.site_packages
    expect(os.access(program, os.X_OK) and all(map(Path.exists, named)), "the app has its parts")
    links = [path.resolve() for path in app.rglob("*") if path.is_symlink()]
    inside = all(path.exists() and path.is_relative_to(app.resolve()) for path in links)
    expect(inside, "no link leaves the app")
    found = binaries(app)
    faults = [f"{path.relative_to(app)} {fault}" for path in found for fault in _faults(path)]
    claim = f"its {len(found)} binaries have code for arm64, and find their libraries"
    expect(not faults, "\n".join([claim, *faults]))


def _faults(binary: Path) -> Iterator[str]:
    headers = [one for one in MachO(str(binary), True).headers if one.header.cputype == _ARM64]
    if not headers:
        yield "has no code for arm64"
        return
    search = []
    for load, command, data in headers[0].commands:
        if load.cmd == mach_o.LC_RPATH:
            search.append(data.partition(b"\0")[0].decode())
        elif load.cmd == mach_o.LC_BUILD_VERSION and command.minos >> 16 > float(OLDEST_MACOS):
            # macOS refuses such a program, but loads a library that uses nothing newer.
            print(f"{binary.name} says that it is for macOS {command.minos >> 16}.")
            if headers[0].header.filetype == mach_o.MH_EXECUTE:
                yield f"would not start on macOS {OLDEST_MACOS}"
    for _, _, library in headers[0].walkRelocatables():
        names = [library.replace("@rpath", folder) for folder in search or [""]]
        places = (Path(name.replace("@loader_path", str(binary.parent))) for name in names)
        if not library.startswith(_OF_THE_SYSTEM) and not any(map(Path.exists, places)):
            yield f"cannot find {library}"
