"""Tries the installer that build.py made: install, use the real window, upgrade and uninstall.

It needs a display, such as that of xvfb-run, and:

windows    Windows, for a user who never had the app; or Linux, with Debian's wine wine64 binutils
linux      root, and debootstrap
mac        a Mac, for a user who never had the app. Another system only checks the app's layout
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from recipe.commands import ROOT, TITLE, emptied
from recipe.systems import MAC, SYSTEMS
from trials import linux, mac, windows
from trials.computer import Computer
from trials.steps import Trial

COMPUTERS: dict[str, Callable[[Path], Computer]] = {
    "windows": windows.Windows,
    "linux": linux.Debian,
    "mac": mac.Mac,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="as for build.py")
    parser.add_argument("--short", action="store_true", help="stop after the first launch")
    arguments = parser.parse_args()
    system, folder = SYSTEMS[arguments.system], arguments.folder.resolve()
    if system is MAC and not MAC.runs_here:
        mac.check_layout(folder / MAC.name / "image" / f"{TITLE}.app")
        return
    place = folder / f"trial-{system.name}"
    kept = emptied(place / "seen")
    Trial(COMPUTERS[system.name](place), folder / system.file_name, kept).make(arguments.short)
    print(f"All is well. The screenshots are in {kept}")


if __name__ == "__main__":
    main()
