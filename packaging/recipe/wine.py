"""Runs Windows programs on Linux, in a Wine prefix that has what Qt and NumPy need.

Wine 8 lacks four libraries that every Windows 10 has. Their stand-ins stay in the prefix, and are
never shipped.
"""

import shutil
from collections.abc import Mapping
from pathlib import Path

from recipe.commands import conda_install, emptied, run

# Each stand-in's functions. They either pass the call on to another library, or fail.
_STAND_INS = {
    "bcryptprimitives": ["ProcessPrng = advapi32.SystemFunction036"],
    "mscms": [
        f"{name} = fail"
        for name in (
            "OpenColorProfileW",
            "CloseColorProfile",
            "GetColorProfileFromHandle",
            "WcsCreateIccProfile",
        )
    ],
}
_ASSEMBLY = """\
    .globl load, fail
load:
    movl $1, %eax
    ret
fail:
    movl $0, %eax
    ret
"""
_UNWANTED = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe"


class Wine:
    """A Windows 10 that lives in a folder. It is set up when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.prefix = folder / "prefix"
        self.settings = {
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": f"{_UNWANTED}=;ucrtbase,mscms=n,b",
        }
        if not (folder / "ready").exists():
            emptied(folder)
            self.run("winecfg", "-v", "win10", quiet=True)
            self.wait()
            self._add_libraries(folder)
            (folder / "ready").touch()

    def run(
        self,
        *command: str | Path,
        settings: Mapping[str, str] | None = None,
        quiet: bool = False,
        status: int = 0,
    ) -> str:
        """Run a Windows program, as `commands.run` runs one of this system."""
        settings = {**self.settings, **(settings or {})}
        return run("wine", *command, settings=settings, quiet=quiet, status=status)

    def wait(self) -> None:
        """Wait until every program in this prefix has ended."""
        run("wineserver", "--wait", settings=self.settings)

    def path(self, path: Path) -> str:
        """Return a path as Windows programs see it."""
        drive = self.prefix / "drive_c"
        seen = f"C:/{path.relative_to(drive)}" if path.is_relative_to(drive) else f"Z:{path}"
        return seen.replace("/", "\\")

    def _add_libraries(self, folder: Path) -> None:
        system32 = self.prefix / "drive_c" / "windows" / "system32"
        conda_install(folder / "conda", "win-64", "icu", "ucrt")
        for pattern in ("icuuc.dll", "icudt??.dll", "ucrtbase.dll"):
            for library in (folder / "conda" / "Library" / "bin").glob(pattern):
                shutil.copy(library, system32)
        source, code = folder / "stand_in.s", folder / "stand_in.o"
        source.write_text(_ASSEMBLY)
        run("as", source, "-o", code)
        run("objcopy", "--output-target=pe-x86-64", code)
        for name, functions in _STAND_INS.items():
            exports = folder / f"{name}.def"
            exports.write_text("\n".join([f"LIBRARY {name}.dll", "EXPORTS", *functions, ""]))
            options = "-m", "i386pep", "--shared", "--entry=load"
            run("ld", *options, code, exports, "-o", system32 / f"{name}.dll")
