"""Packs the Linux Python as a Debian package, so that apt brings the libraries that Qt needs."""

import shutil
from pathlib import Path

from recipe import icon
from recipe.commands import COMMAND, RECIPE, TITLE, emptied, run
from recipe.runtime import Runtime
from recipe.systems import LINUX, OLDEST_GLIBC
from workbench.base import qt
from workbench.version import __version__

_NEEDED = (
    *(f"libc6 (>= {OLDEST_GLIBC})", "libstdc++6", "fonts-dejavu-core"),
    *(qt.FOR_PICTURES | qt.FOR_X11).values(),
    *("libxcb-randr0", "libxcb-sync1", "libxcb-xfixes0", "libx11-xcb1"),
    *("libwayland-client0", "libwayland-cursor0"),
)
# With -I, no Python that the user has installed can put its libraries in place of the app's.
_LAUNCHER = f"""\
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/{LINUX.python}" -I -m workbench "$@"
"""
_CONTROL = f"""\
Package: {COMMAND}
Version: {__version__}
Architecture: amd64
Maintainer: The authors of {TITLE}
Section: science
Priority: optional
Installed-Size: {{kilobytes}}
Depends: {", ".join(_NEEDED)}
Description: desktop workbench for multi-armed bandits
 Watch each pull happen, teach a class from it, plan and read an A/B test, or
 take a new rule to a paper's figure. It brings its own Python.
"""


def pack(runtime: Runtime, output: Path, quick: bool) -> None:
    """Write the package. It installs the app in /opt, with a command and a menu entry."""
    root = emptied(runtime.folder / "package")

    def place(name: str) -> Path:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        return root / name

    home = runtime.home.rename(place(LINUX.home.lstrip("/")))
    (home / COMMAND).write_text(_LAUNCHER)
    (home / COMMAND).chmod(0o755)
    place(f"usr/bin/{COMMAND}").symlink_to(f"{LINUX.home}/{COMMAND}")
    place(f"usr/share/doc/{COMMAND}/copyright").symlink_to(f"{LINUX.home}/licences/NOTICE.txt")
    shutil.copy(RECIPE / f"{COMMAND}.desktop", place(f"usr/share/applications/{COMMAND}.desktop"))
    shutil.copy(icon.SOURCE, place(f"usr/share/icons/hicolor/scalable/apps/{COMMAND}.svg"))
    size = sum(path.lstat().st_size for path in root.rglob("*"))
    place("DEBIAN/control").write_text(_CONTROL.format(kilobytes=size // 1024))
    run("chmod", "-R", "u+w,go=rX", root)
    level = 1 if quick else 15
    run(
        "dpkg-deb",
        "--root-owner-group",
        "-Zzstd",
        f"-z{level}",
        "--build",
        root,
        output,
        quiet=True,
    )
