"""What differs between the three systems, until their files are packed."""

import platform
import sys
from dataclasses import dataclass

from recipe.commands import COMMAND, TITLE
from workbench.version import __version__

PYTHON = "3.11"  # the version that the tests run on
OLDEST_MACOS = "13.0"  # these two are the oldest that Qt is built for
OLDEST_GLIBC = "2.34"


@dataclass(frozen=True)
class System:
    """A system that an installer is built for. The paths of Python's parts start at its folder."""

    name: str
    conda_platform: str
    wheel_platform: str
    file_ending: str
    home: str  # where Python is installed, if its libraries need to know
    python: str = f"bin/python{PYTHON}"
    standard_library: str = f"lib/python{PYTHON}"

    @property
    def site_packages(self) -> str:
        """The folder of the app and its libraries."""
        return f"{self.standard_library}/site-packages"

    @property
    def file_name(self) -> str:
        """The name of the file that users download."""
        return f"{COMMAND}-{__version__}-{self.file_ending}"

    @property
    def runs_here(self) -> bool:
        """Whether this computer can run the system's programs, with Wine if need be."""
        here = sys.platform, platform.machine()
        return here == (("darwin", "arm64") if self is MAC else ("linux", "x86_64"))


WINDOWS = System(
    "windows",
    "win-64",
    "x86_64-pc-windows-msvc",
    "windows-setup.exe",
    home="",
    python="python.exe",
    standard_library="Lib",
)
LINUX = System(
    "linux",
    "linux-64",
    f"x86_64-manylinux_{OLDEST_GLIBC.replace('.', '_')}",
    "linux-amd64.deb",
    home=f"/opt/{COMMAND}",
)
MAC = System(
    "mac",
    "osx-arm64",
    "aarch64-apple-darwin",
    "macos-arm64.dmg",
    home=f"/Applications/{TITLE}.app/Contents/Resources",
)
SYSTEMS = {system.name: system for system in (WINDOWS, LINUX, MAC)}
