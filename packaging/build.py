"""Builds an installer: a whole Python, with the app, its libraries and ready kernels.

Run it where the project is installed with its extra "app". It needs micromamba, and:

windows    x86 Linux, with Debian's wine wine64 binutils nsis (and osslsigncode, to sign)
linux      x86 Debian or Ubuntu
mac        a Mac with Apple silicon. Another system only lays the app out
"""

import argparse
from pathlib import Path

from recipe import linux, mac, windows
from recipe.commands import ROOT
from recipe.runtime import Runtime
from recipe.systems import SYSTEMS

PACKERS = {"windows": windows.pack, "linux": linux.pack, "mac": mac.pack}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build", help="for the file, and for kept stages"
    )
    parser.add_argument(
        "--quick", action="store_true", help="compress little, and bring only the first kernels"
    )
    arguments = parser.parse_args()
    system, folder = SYSTEMS[arguments.system], arguments.folder.resolve()
    (folder / system.name).mkdir(parents=True, exist_ok=True)
    runtime = Runtime(system, folder / system.name)
    runtime.build(arguments.quick)
    output = folder / system.file_name
    PACKERS[system.name](runtime, output, arguments.quick)
    if output.exists():
        print(f"{output}: {output.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
