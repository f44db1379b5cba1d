"""Installs the project from a fresh clone and starts the app or the tests. It needs only Python.

`python3 packaging/launch.py [ARGUMENTS]` runs the command bandit-workbench.
`python3 packaging/launch.py test [ARGUMENTS]` runs pytest.
"""

# This lets an old Python run far enough to say that it is too old.
from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
OLDEST_PYTHON = (3, 11)
WITHOUT_QT = ("run", "list", "plan", "analyse", "--help", "-h", "--version")


def run(*command: str) -> None:
    """Run a command, and exit if it fails."""
    if subprocess.call(command):
        sys.exit(f"This failed: {' '.join(command)}")


def install_system_packages(packages: Sequence[str]) -> None:
    """Install packages with apt-get. On other systems, the app itself says what is missing."""
    if not packages or not shutil.which("apt-get"):
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    install = [*sudo, "apt-get", "install", "-y", *packages]
    if sudo:
        print(f"Some system packages are missing. This installs them:\n  {' '.join(install)}")
        answer = input("Run it now? [y/N] ") if sys.stdin.isatty() else "no"
        if answer.strip().lower() not in ("y", "yes"):
            sys.exit("Nothing was installed. Run that command, then start again.")
    subprocess.call([*sudo, "apt-get", "update"])
    run(*install)


def install_project(extras: str) -> None:
    """Install the project into .venv, unless its dependencies and its place are unchanged."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()[:16]
    done = ENVIRONMENT / f"installed-{digest}{extras}"
    if done.exists():
        return
    print(f"Setting up {ENVIRONMENT}; this happens once.", flush=True)
    if not importlib.util.find_spec("ensurepip"):
        install_system_packages(["python3-venv"])
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    run(*pip, "install", "--editable", f"{ROOT}{extras}")
    done.touch()


def install_qt_libraries(display: bool) -> None:
    """Install the system libraries that Qt lacks. A window (`display`) needs more of them."""
    needed = "qt.FOR_PICTURES | qt.FOR_X11" if display else "qt.FOR_PICTURES"
    question = f"from workbench.base import qt; print(*qt.missing_packages({needed}))"
    install_system_packages(subprocess.check_output([PYTHON, "-c", question], text=True).split())


def main(arguments: Sequence[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Bandit Workbench needs Python 3.11 or later.")
    if sys.platform == "darwin" and platform.machine() != "arm64":
        sys.exit("On a Mac, this needs Apple silicon and a Python built for it, as numba does.")
    command = arguments[0] if arguments else "open"
    install_project("[dev]" if command == "test" else "")
    if command == "test":
        install_qt_libraries(display=False)
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    opens_window = command not in WITHOUT_QT and "--check" not in arguments
    if "--png" in arguments or command not in WITHOUT_QT:
        install_qt_libraries(display=opens_window and "DISPLAY" in os.environ)
    return subprocess.call([PYTHON, "-m", "workbench", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
