"""Try this checkout as on Windows, on ARM, or with the oldest libraries that it allows.

python packaging/other_systems.py {windows,arm,floors} FOLDER [--tests [PYTEST ARGUMENTS]]

Each mode makes an environment in FOLDER, simulates there and in this Python, and compares the
results byte for byte. It runs on x86 Linux, and needs uv and micromamba, and from Debian:

windows    wine wine64 fonts-dejavu-core
arm        qemu-user-static libc6-arm64-cross libstdc++6-arm64-cross
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EMULATED_PYTHON = "3.12"
TEST_TOOLS = ["pytest", "pytest-qt", "pytest-xdist", "pandas"]
# Wine 8 lacks two DLLs that newer releases need.
OLDER_FOR_WINE = ["typer==0.20.0", "PySide6-Essentials==6.9.3"]
WITH_OLD_LIBRARIES = ("-W", "ignore::DeprecationWarning")  # they warn about each other
COMPARED = ("runs.csv", "curves.csv")

# This runs built-in, compiled and Python agents on a thread whose stack is as small as on a Mac.
SIMULATION = """\
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import workbench as wb

def simulate():
    files = "compiled_agent.py", "sticky_agent.py"
    own = [wb.load_plugin(f"resources/examples/{file}")[0]() for file in files]
    preset = wb.load("ten-armed", runs=50, steps=200)
    samplers = wb.Thompson(), wb.Thompson(model="bernoulli", range=(-5, 5))
    experiment = preset.replace(agents=[*preset.agents, *samplers, *own])
    wb.simulate(experiment).save(sys.argv[1], force=True)

threading.stack_size(512 << 10)
ThreadPoolExecutor(1).submit(simulate).result()
"""


@dataclass(frozen=True)
class System:
    """How to start Python on another system."""

    python: list[str]  # the command
    settings: dict[str, str] = field(default_factory=dict)  # environment variables
    pytest_options: tuple[str, ...] = ()


def run(*command: str | Path, settings: dict[str, str] | None = None) -> None:
    """Run a command. Its output is piped, since Python under Wine cannot use a file or terminal."""
    with subprocess.Popen(
        command,
        cwd=ROOT,
        env=os.environ | (settings or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            sys.stdout.buffer.write(line)
            sys.stdout.flush()
    if process.returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}")


def make_python(folder: Path, platform: str) -> None:
    """Install a Python for another platform into a folder, unless it is there already."""
    if not folder.exists():
        options = "--yes", "--quiet", "--prefix", folder, "--platform", platform
        run("micromamba", "create", *options, "-c", "conda-forge", f"python={EMULATED_PYTHON}")


def install(target: Path, platform: str, packages: Sequence[str]) -> None:
    """Install the wheels of packages for another platform into the folder `target`."""
    wheels = "--only-binary=:all:", "--python-platform", platform
    python = "--python-version", EMULATED_PYTHON
    run("uv", "pip", "install", "-q", *wheels, *python, "--target", target, *packages)


def in_wine(path: Path) -> str:
    """Return a path as programs under Wine see it."""
    return f"Z:{path}".replace("/", "\\")


def windows(folder: Path) -> System:
    """Set up a Windows Python that runs under Wine."""
    home = folder / "python"
    make_python(home, "win-64")
    target = home / "Lib" / "site-packages"
    platform = "x86_64-pc-windows-msvc"
    install(target, platform, [*PROJECT["dependencies"], *TEST_TOOLS, "hypothesis==6.140.0"])
    install(target, platform, OLDER_FOR_WINE)
    (home / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # it does not work under Wine 8
    settings = {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase=n,b",
        "WINEPATH": in_wine(home / "Library" / "bin"),
        "PYTHONPATH": in_wine(ROOT),
        "WINEQT_QPA_PLATFORM": "offscreen",
        "WINEQT_QPA_FONTDIR": in_wine(Path("/usr/share/fonts/truetype/dejavu")),
    }
    run("wine", "winecfg", "-v", "win10", settings=settings)
    python = ["wine", str(home / "python.exe")]
    return System(python, settings, WITH_OLD_LIBRARIES)


def arm(folder: Path) -> System:
    """Set up an ARM Python that runs under QEMU."""
    home = folder / "python"
    make_python(home, "linux-aarch64")
    target = home / "lib" / f"python{EMULATED_PYTHON}" / "site-packages"
    packages = [*PROJECT["dependencies"], *TEST_TOOLS, "hypothesis"]
    install(target, "aarch64-manylinux_2_39", packages)
    emulator = ["qemu-aarch64-static", "-cpu", "neoverse-n1", "-L", "/usr/aarch64-linux-gnu"]
    libraries = ["-E", f"LD_LIBRARY_PATH={home / 'lib'}"]
    python = str(home / "bin" / f"python{EMULATED_PYTHON}")
    without_qt = "-p", "no:pytest-qt", "-W", "ignore::pytest.PytestConfigWarning"
    return System([*emulator, *libraries, python], pytest_options=without_qt)


def floors(folder: Path) -> System:
    """Set up an environment with the oldest version that each dependency may have."""
    extras = PROJECT["optional-dependencies"]
    declared = [*PROJECT["dependencies"], *extras["cluster"], *extras["matplotlib"]]
    pinned = [re.sub(r">=([\d.]+).*", r"==\1", requirement) for requirement in declared]
    print(*pinned, flush=True)
    python = folder / "python" / "bin" / "python"
    run("uv", "venv", "-q", "--allow-existing", "--python", sys.executable, folder / "python")
    tools = [*TEST_TOOLS, "hypothesis", "ipython", "mypy", "openpyxl"]
    run("uv", "pip", "install", "-q", "--python", python, *pinned, *tools)
    return System([str(python)], pytest_options=WITH_OLD_LIBRARIES)


def compare(system: System, folder: Path, settings: dict[str, str]) -> None:
    """Simulate here and on the other system, and exit with an error if the files differ."""
    here, there = folder / "results-here", folder / "results-there"
    for results in (here, there):
        shutil.rmtree(results, ignore_errors=True)
    run(sys.executable, "-c", SIMULATION, here)
    run(*system.python, "-c", SIMULATION, there, settings=settings)
    for name in COMPARED:
        if (here / name).read_bytes() != (there / name).read_bytes():
            sys.exit(f"{there / name} differs from {here / name}")
    print(f"{' and '.join(COMPARED)} are the same, byte for byte.", flush=True)


def main() -> None:
    modes = {"windows": windows, "arm": arm, "floors": floors}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=modes)
    parser.add_argument("folder", type=Path, help="for the environment; it is used again")
    parser.add_argument("--tests", nargs=argparse.REMAINDER, help="also run pytest there")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve() / arguments.mode
    folder.mkdir(parents=True, exist_ok=True)
    system = modes[arguments.mode](folder)
    settings = {"PYTHONPATH": str(ROOT), "BANDIT_WORKBENCH_CACHE": str(folder / "cache")}
    settings |= system.settings
    compare(system, folder, settings)
    if arguments.tests is not None:
        options = [*system.pytest_options, *arguments.tests]
        run(*system.python, "-m", "pytest", "-q", *options, settings=settings)


if __name__ == "__main__":
    main()
