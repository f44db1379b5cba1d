"""Packs the Windows Python with NSIS. It signs the installer if WINDOWS_CERTIFICATE is set."""

import io
import os
import shutil
import zipfile
from pathlib import Path

from recipe import icon
from recipe.commands import COMMAND, RECIPE, TITLE, run
from recipe.runtime import Runtime
from recipe.systems import PYTHON
from workbench.version import __version__


def pack(runtime: Runtime, output: Path, quick: bool) -> None:
    """Write the installer."""
    folder, home = runtime.folder, runtime.home
    _add_command(folder / "launcher.exe", home / "Scripts" / f"{COMMAND}.exe")
    shutil.copy(RECIPE / "user_path.py", home)
    icon.drawn(256).save(home / f"{COMMAND}.ico")
    icon.save_banner(folder / "banner.bmp")
    (folder / "deletions.nsh").write_text(deletions(home), "utf-8-sig")
    values = {
        "VERSION": __version__,
        "BUILD": folder,
        "OUTPUT": output,
        "KILOBYTES": sum(path.stat().st_size for path in home.rglob("*")) // 1024,
        "COMPRESSOR": "zlib" if quick else "lzma",
        "PYTHON_LIBRARY": f"python{PYTHON.replace('.', '')}.dll",
    }
    defines = (f"-D{name}={value}" for name, value in values.items())
    run("makensis", "-V2", "-WX", *defines, RECIPE / "installer.nsi")
    if certificate := os.environ.get("WINDOWS_CERTIFICATE"):
        _sign(output, certificate)


def deletions(home: Path) -> str:
    """Return the uninstaller's lines. They name each file, to spare the user's own."""
    lines = []
    for path in sorted(home.rglob("*"), reverse=True):  # a folder comes after its contents
        name = str(path.relative_to(home)).replace("/", "\\").replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def _add_command(launcher: Path, command: Path) -> None:
    """Make a program as pip does: a launcher, the Python that it starts, and a zipped script."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from workbench.cli import main\n\nmain()\n")
    python = b"#!<launcher_dir>\\..\\python.exe -I\n"
    command.parent.mkdir(exist_ok=True)
    command.write_bytes(launcher.read_bytes() + python + script.getvalue())


def _sign(installer: Path, certificate: str) -> None:
    password = os.environ["WINDOWS_CERTIFICATE_PASSWORD_FILE"]
    options = ["-pkcs12", certificate, "-readpass", password, "-n", TITLE]
    if server := os.environ.get("WINDOWS_TIMESTAMP_SERVER"):
        options += ["-ts", server]
    signed = installer.with_suffix(".signed")
    run("osslsigncode", "sign", *options, "-in", installer, "-out", signed)
    signed.replace(installer)
