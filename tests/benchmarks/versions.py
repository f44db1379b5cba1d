"""Running the same code on this checkout and on an earlier release."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

VERSIONS = {"now": Path(__file__).parents[2]}
if release := os.environ.get("BANDIT_WORKBENCH_RELEASE"):
    VERSIONS["the release"] = Path(release).absolute()

_BYTECODE = tempfile.TemporaryDirectory()


def python(version, *arguments, **variables):
    """What it prints. Bytecode is kept, as it is for an installed package."""
    folder = VERSIONS[version]
    variables |= {
        "PYTHONPATH": str(folder),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": _BYTECODE.name,
    }
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=folder, env=os.environ | variables, text=True)


def in_turns(measure, rounds):
    """The least of each version's figures. They take turns, so that both meet the same machine.

    A first round, which compiles, does not count.
    """
    taken = [{version: measure(version) for version in VERSIONS} for _ in range(rounds + 1)]
    return {version: min(one[version] for one in taken[1:]) for version in VERSIONS}


def side_by_side(seconds):
    return "; ".join(f"{version} {taken:.2f} s" for version, taken in seconds.items())
