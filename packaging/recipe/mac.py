"""Packs the Mac's Python as an app on a disk image. Another system can only lay the app out.

The app is signed with MAC_SIGNING_IDENTITY if that is set. It is then notarised if
MAC_NOTARY_KEYCHAIN names a keychain with a profile called "notary".
"""

import os
import plistlib
from pathlib import Path

from recipe import icon
from recipe.commands import COMMAND, TITLE, emptied, run
from recipe.runtime import Runtime
from recipe.systems import MAC, OLDEST_MACOS
from workbench.data.tables.origin import SUFFIXES
from workbench.features.lessons import LESSON_SUFFIX
from workbench.version import __version__

INFO = {
    "CFBundleName": TITLE,
    "CFBundleDisplayName": TITLE,
    "CFBundleIdentifier": "org.bandit-workbench.app",
    "CFBundleVersion": __version__,
    "CFBundleShortVersionString": __version__,
    "CFBundlePackageType": "APPL",
    "CFBundleExecutable": COMMAND,
    "CFBundleIconFile": f"{COMMAND}.icns",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Experiment, lesson or data",
            "CFBundleTypeExtensions": [one[1:] for one in (".toml", LESSON_SUFFIX, *SUFFIXES)],
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Alternate",  # it joins "Open With", and takes over no kind of file
        }
    ],
    "LSApplicationCategoryType": "public.app-category.education",
    "LSMinimumSystemVersion": OLDEST_MACOS,
    # The executable is a script, for which macOS would otherwise ask for Rosetta.
    "LSArchitecturePriority": ["arm64"],
    "LSRequiresNativeExecution": True,
    "NSHighResolutionCapable": True,
}
# Under the hardened runtime, kernels cannot be loaded without this.
ENTITLEMENTS = {"com.apple.security.cs.allow-unsigned-executable-memory": True}
# With -B nothing is written into the app, which would break its signature.
_LAUNCHER = """\
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/python" -I -B -m workbench "$@"
"""
_MACH_O_STARTS = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def pack(runtime: Runtime, output: Path, quick: bool) -> None:
    """Write the disk image, which holds the app and a link to Applications."""
    image = emptied(runtime.folder / "image")
    app = lay_out(runtime.home, image)
    (image / "Applications").symlink_to("/Applications")
    if not MAC.runs_here:
        print(f"{app} is laid out. Its kernels, signature and disk image need a Mac.")
        return
    identity = os.environ.get("MAC_SIGNING_IDENTITY")
    _sign(app, identity, runtime.folder / "entitlements.plist")
    form = "-format", "UDZO" if quick else "ULMO", "-fs", "HFS+"
    run("hdiutil", "create", "-ov", "-volname", TITLE, "-srcfolder", image, *form, output)
    if identity:
        run("codesign", "--sign", identity, "--timestamp", output)
    if identity and (keychain := os.environ.get("MAC_NOTARY_KEYCHAIN")):
        account = "--keychain", keychain, "--keychain-profile", "notary"
        run("xcrun", "notarytool", "submit", output, *account, "--wait")
        run("xcrun", "stapler", "staple", output)


def lay_out(home: Path, folder: Path) -> Path:
    """Move a Python into a new app in this folder, and return the app."""
    contents = folder / f"{TITLE}.app" / "Contents"
    programs = contents / "MacOS"
    programs.mkdir(parents=True)
    resources = home.rename(contents / "Resources")
    # macOS takes the name and the icon from the app only if the running program is in MacOS. From
    # there, Python finds its libraries through the link.
    (resources / MAC.python).rename(programs / "python")
    (resources / "bin").rmdir()
    (contents / "lib").symlink_to("Resources/lib")
    (programs / COMMAND).write_text(_LAUNCHER)
    (programs / COMMAND).chmod(0o755)
    icon.drawn(1024, margin=100).save(resources / f"{COMMAND}.icns")
    (contents / "Info.plist").write_bytes(plistlib.dumps(INFO))
    return contents.parent


def binaries(folder: Path) -> list[Path]:
    """Return the Mac's programs and libraries in a folder."""
    found = []
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                if file.read(4) in _MACH_O_STARTS:
                    found.append(path)
    return found


def _sign(app: Path, identity: str | None, entitlements: Path) -> None:
    """Sign from the inside out. With no identity it is "ad hoc", which Apple silicon insists on."""
    entitlements.write_bytes(plistlib.dumps(ENTITLEMENTS))
    hardened = ("--options", "runtime", "--timestamp") if identity else ()
    sign = "codesign", "--force", "--sign", identity or "-", *hardened
    if identity:  # the libraries come signed ad hoc
        run(*sign, *binaries(app / "Contents" / "Resources"), quiet=True)
    for path in (app / "Contents" / "MacOS" / "python", app):
        run(*sign, "--entitlements", entitlements, path)
    run("codesign", "--verify", "--strict", app)
