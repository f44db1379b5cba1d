"""Running other programs, and deleting files."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECIPE = Path(__file__).resolve().parent
TITLE = "Bandit Workbench"
COMMAND = "bandit-workbench"


def run(
    *command: str | Path,
    settings: Mapping[str, str] | None = None,
    quiet: bool = False,
    status: int = 0,
) -> str:
    """Run a command and return its output, or exit if it does not end with this `status`.

    The output goes through a pipe, since Python under Wine cannot write to a file or a terminal.
    `settings` are added to the environment.
    """
    lines = []
    with subprocess.Popen(
        command,
        cwd=ROOT,
        env={**os.environ, **(settings or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if not quiet:
                print(line, end="", flush=True)
    output = "".join(lines)
    if process.returncode != status:
        failed = " ".join(map(str, command))
        sys.exit(f"{output if quiet else ''}This ended with status {process.returncode}: {failed}")
    return output


def uv(*arguments: str | Path, settings: Mapping[str, str] | None = None) -> str:
    """Run uv, which can install the wheels of another system."""
    return run(sys.executable, "-m", "uv", "--quiet", *arguments, settings=settings, quiet=True)


def conda_install(folder: Path, platform: str, *arguments: str) -> None:
    """Install packages of conda-forge for any platform into a new folder."""
    place = "--prefix", folder, "--platform", platform, "--always-copy", "--no-pyc"
    channel = "--override-channels", "--channel", "conda-forge"
    run("micromamba", "create", "--yes", "--quiet", *place, *channel, *arguments, quiet=True)


def delete(paths: Iterable[Path]) -> None:
    """Delete these files and folders, if they exist."""
    for path in list(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def emptied(folder: Path) -> Path:
    """Make a folder, or delete all that it holds, and return it."""
    delete([folder])
    folder.mkdir(parents=True)
    return folder
