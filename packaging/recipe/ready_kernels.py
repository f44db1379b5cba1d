"""Uses every kernel that an installer should bring. The build runs this in the installer's Python.

With the argument "quick", it uses only those of the first screen.
"""

import importlib
import pkgutil
import sys

import workbench
from workbench.base.folders import RESOURCES
from workbench.experiment import load, presets
from workbench.features.lessons.checking import lesson_faults
from workbench.features.lessons.lessons import lessons
from workbench.session.warming import compile_catalogue


def main() -> None:
    for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
        if not module.name.endswith(("__main__", "on_matplotlib")):
            importlib.import_module(module.name)  # it fails if too much was trimmed away
    workbench.simulate(load(runs=1))
    if "quick" in sys.argv:
        return
    compile_catalogue()
    for source in (*presets().values(), *(RESOURCES / "examples").glob("*.toml")):
        workbench.simulate(load(source, runs=1))
    for lesson in lessons():
        lesson_faults(lesson, seeds=1)


if __name__ == "__main__":
    main()
