# A one-folder app that needs no Python: pyinstaller packaging/bandit-workbench.spec
import os
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

here = Path(SPECPATH)
root = here.parent

icon = Path(workpath, "icon.png")
reader = QImageReader(str(root / "resources" / "icon.svg"))
reader.setScaledSize(QSize(512, 512))
if not reader.read().save(str(icon)):
    sys.exit("the icon could not be drawn")

# Machine code suits one kind of processor. On that kind the app starts warm; elsewhere it compiles.
kernels = Path(workpath, "kernels")
shutil.rmtree(kernels, ignore_errors=True)
warm = "import workbench as w, workbench.session.warming as c; w.simulate(w.load(runs=1)); c.compile_catalogue()"
environment = os.environ | {"BANDIT_WORKBENCH_CACHE": str(kernels)}
subprocess.run([sys.executable, "-c", warm], env=environment, cwd=root, check=True)

analysis = Analysis(
    [str(root / "workbench" / "__main__.py")],
    pathex=[str(root)],
    # The metadata holds each library's licence.
    datas=[
        (str(root / "resources"), "workbench/resources"),
        (str(kernels), "workbench/resources/kernels"),
        # As data, the notices are in the Mac's bundle before it is signed.
        (str(here / "licences"), "licences"),
        (str(root / "LICENSE"), "licences/Bandit-Workbench"),
        *copy_metadata("bandit-workbench", recursive=True),
        *collect_data_files("ziamath", include_py_files=True),  # its font is found by import
        *collect_data_files("ziafont", include_py_files=True),
        *collect_data_files("latex2mathml"),
        *collect_data_files("chardet"),
    ],
    hiddenimports=collect_submodules("workbench"),
    excludes=[
        *("IPython", "dask", "distributed", "hypothesis", "jax", "jaxlib", "matplotlib"),
        *("mypy", "pandas", "pytest", "tkinter"),
    ],
    # The compile cache is keyed on the kernels' source files.
    module_collection_mode={"workbench": "py"},
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="bandit-workbench",
    icon=None if sys.platform == "linux" else str(icon),
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="bandit-workbench")

built = Path(DISTPATH, "bandit-workbench")
shutil.copytree(built / "_internal" / "licences", built / "licences")  # where people look
if sys.platform == "linux":
    shutil.copy(icon, built / "bandit-workbench.png")
    shutil.copy(here / "bandit-workbench.desktop", built)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Bandit Workbench.app",
        icon=str(icon),
        info_plist={"LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
