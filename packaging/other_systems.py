"""Try this checkout as on Windows, on ARM, or with the oldest libraries that it allows.

python packaging/other_systems.py {windows,arm,floors} FOLDER [--tests [PYTEST ARGUMENTS]]

Each mode makes an environment in FOLDER, simulates there and in this Python, and compares the
results byte for byte. To try an installer instead, see trial.py.

It runs on x86 Linux, and needs the project's extra "app", micromamba, and from Debian:

windows    wine wine64 binutils fonts-dejavu-core
arm        qemu-user-static libc6-arm64-cross libstdc++6-arm64-cross
"""

import argparse
import re
import shutil
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from recipe.commands import ROOT, conda_install, run, uv
from recipe.wine import Wine

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EMULATED_PYTHON = "3.12"
TEST_TOOLS = ["pytest", "pytest-qt", "pytest-xdist", "pandas"]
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


def make_python(folder: Path, platform: str) -> None:
    """Install a Python for another platform into a folder, unless it is there already."""
    if not folder.exists():
        conda_install(folder, platform, f"python={EMULATED_PYTHON}")


def install(target: Path, platform: str, packages: Sequence[str]) -> None:
    """Install the wheels of packages for another platform into the folder `target`."""
    wheels = "--only-binary=:all:", "--python-platform", platform
    python = "--python-version", EMULATED_PYTHON
    uv("pip", "install", *wheels, *python, "--target", target, *packages)


def windows(folder: Path) -> System:
    """Set up a Windows Python that runs under Wine."""
    home = folder / "python"
    make_python(home, "win-64")
    target = home / "Lib" / "site-packages"
    platform = "x86_64-pc-windows-msvc"
    install(target, platform, [*PROJECT["dependencies"], *TEST_TOOLS, "hypothesis==6.140.0"])
    (home / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # it does not work under Wine 8
    wine = Wine(folder / "wine")
    settings = wine.settings | {
        "WINEPATH": wine.path(home / "Library" / "bin"),
        "PYTHONPATH": wine.path(ROOT),
        "WINEQT_QPA_PLATFORM": "offscreen",
        "WINEQT_QPA_FONTDIR": wine.path(Path("/usr/share/fonts/truetype/dejavu")),
    }
    return System(["wine", str(home / "python.exe")], settings, WITH_OLD_LIBRARIES)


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
    uv("venv", "--allow-existing", "--python", sys.executable, folder / "python")
    tools = [*TEST_TOOLS, "hypothesis", "ipython", "mypy", "openpyxl"]
    uv("pip", "install", "--python", python, *pinned, *tools)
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
