"""Makes the Python that an installer holds, with the app, its libraries and its ready kernels."""

import hashlib
import json
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from recipe import notices, qt_parts
from recipe.commands import RECIPE, ROOT, conda_install, delete, emptied, run, uv
from recipe.systems import OLDEST_MACOS, PYTHON, WINDOWS, System
from recipe.wine import Wine
from workbench.kernels.processors import PORTABLE

# What conda installs beside Python: tools, libraries that the system has, and those of the modules
# `tkinter`, `readline`, `curses`, `nis` and `crypt`.
_UNWANTED_PACKAGES = {
    *("pip", "setuptools", "wheel", "packaging", "ld_impl_linux-64", "zstd", "libpython"),
    *("ucrt", "vc", "vcomp14", "libgcc", "libgomp", "_openmp_mutex"),
    *("tk", "readline", "ncurses", "libnsl", "libxcrypt"),
}
_UNWANTED_MODULES = (
    *(
        "test",
        "*/test",
        "*/tests",
        "idlelib",
        "tkinter",
        "turtledemo",
        "config-*",
        "site-packages/*",
    ),
    *(
        f"lib-dynload/{name}.*"
        for name in ("_tk*", "readline", "_curses*", "nis", "_crypt", "_test*")
    ),
)
_UNWANTED_FILES = (
    *("conda-meta", "etc", "include", "libs", "man", "Tools", "compiler_compat", "*-conda-*"),
    *("share/doc", "share/info", "share/man", "lib/cmake", "lib/pkgconfig", "lib/libpython*"),
    *("DLLs/_t[ek]*.pyd", "**/*.a", "**/*.pdb", "**/__pycache__"),
)
_UNWANTED_IN_WHEELS = (
    *("bin", ".lock", "*.whl", "**/tests", "pyqtgraph/examples", "**/*.lib"),
    *("numba/np/ufunc/omppool*", "numba/np/ufunc/tbbpool*"),  # their libraries are not included
)
_MACOS = {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}


class Runtime:
    """The Python of one system. Its slow stages are kept in `folder`, for the next build."""

    def __init__(self, system: System, folder: Path) -> None:
        self.system = system
        self.folder = folder
        self.home = folder / "python"
        self._wine = Wine(folder / "wine") if system is WINDOWS else None

    def build(self, quick: bool) -> None:
        """Fill `home`. A `quick` build has only the kernels of the first screen."""
        libraries = self._with_libraries()
        delete([self.home])
        shutil.copytree(libraries, self.home, symlinks=True)
        site_packages = self.home / self.system.site_packages
        wheels = emptied(self.folder / "wheel")
        uv("build", "--wheel", "--out-dir", wheels, ROOT)
        shutil.unpack_archive(next(wheels.glob("*.whl")), site_packages, "zip")
        if self.system.runs_here:
            self._make_bytecode(self.home, site_packages / "workbench")
            self._add_kernels(site_packages / "workbench" / "resources" / "kernels", quick)

    def _with_libraries(self) -> Path:
        """Return a Python with everything but the app. It is made again when its recipe changes."""
        target = "--python-version", PYTHON, "--python-platform", self.system.wheel_platform
        options = *target, "--only-binary", ":all:"
        project = ROOT / "pyproject.toml"
        plain = "--no-header", "--no-annotate"
        pins = uv("pip", "compile", *options, *plain, project, settings=_MACOS).split()
        steps = [RECIPE / f"{name}.py" for name in ("systems", "runtime", "notices", "qt_parts")]
        steps += sorted((RECIPE / "licences").iterdir())
        recipe = pins, sorted(qt_parts.modules_in_use()), [path.read_bytes() for path in steps]
        key = hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
        home, done = self.folder / "libraries", self.folder / f"libraries-{key}"
        if done.exists():
            return home
        print("Installing Python and the libraries", flush=True)
        delete(self.folder.glob("libraries*"))
        parts = self._install_python(home)
        site_packages = home / self.system.site_packages
        copying = "--target", site_packages, "--link-mode", "copy"
        uv("pip", "install", *options, *copying, *pins, settings=_MACOS)
        notices.gather([*parts, *notices.wheel_parts(site_packages)], home / "licences")
        _delete_matches(site_packages, _UNWANTED_IN_WHEELS)
        qt_parts.trim(site_packages / "PySide6")
        if self.system.runs_here:
            self._make_bytecode(home, home / self.system.standard_library)
        done.touch()
        return home

    def _install_python(self, home: Path) -> list[notices.Part]:
        system = self.system
        # Or OpenSSL would look for its settings in the folder of the build, on users' computers.
        moved = ("--relocate-prefix", system.home) if system.home else ()
        conda_install(home, system.conda_platform, *moved, f"python={PYTHON}")
        if system is WINDOWS:
            shutil.copy(next(home.rglob("distlib/t64.exe")), self.folder / "launcher.exe")
        parts = []
        for path in home.glob("conda-meta/*.json"):
            record = json.loads(path.read_bytes())
            if record["name"] in _UNWANTED_PACKAGES:
                delete(home / name for name in record["files"])
            else:
                parts.append(notices.conda_part(record))
        _delete_matches(home / system.standard_library, _UNWANTED_MODULES)
        _delete_matches(home, _UNWANTED_FILES)
        delete(path for path in home.glob("bin/*") if path != home / system.python)
        if system is WINDOWS:  # beside the modules that load them, they need no search path
            for library in home.glob("Library/bin/*.dll"):
                if not (home / library.name).exists():
                    library.rename(home / "DLLs" / library.name)
            _delete_matches(home, ("Library", "Scripts", "bin", "lib"))
        for path in sorted(home.rglob("*"), reverse=True):
            if not path.exists() or (path.is_dir() and not any(path.iterdir())):
                delete([path])
        return parts

    def _make_bytecode(self, home: Path, sources: Path) -> None:
        """Compile Python files for good, so that no launch waits or writes into the app."""
        options = "-q", "--invalidation-mode", "unchecked-hash", "-f", "-s", self._path(home)
        self._python(home, "-B", "-m", "compileall", *options, self._path(sources))

    def _add_kernels(self, shipped: Path, quick: bool) -> None:
        print("Compiling the kernels that have changed", flush=True)
        cache = self.folder / "kernels"
        began = time.time() - 1
        settings = {
            PORTABLE: "1",
            "BANDIT_WORKBENCH_CACHE": self._path(cache),
            "BANDIT_WORKBENCH_HOME": self._path(emptied(self.folder / "settings")),
        }
        script = self._path(RECIPE / "ready_kernels.py")
        self._python(self.home, "-B", script, "quick" if quick else "all", settings=settings)
        # Reading a kernel marks its file as used. Its files for the other levels go with it.
        files = {path: path.name.partition(".")[0] for path in cache.glob("kernel_*.o")}
        used = {symbol for path, symbol in files.items() if path.stat().st_mtime > began}
        shipped.mkdir()
        for path, symbol in files.items():
            if symbol in used:
                shutil.copyfile(path, shipped / path.name)
            elif not quick:
                path.unlink()
        print(f"{len(used)} kernels are ready", flush=True)

    def _python(
        self, home: Path, *arguments: str, settings: Mapping[str, str] | None = None
    ) -> None:
        start = self._wine.run if self._wine else run
        start(home / self.system.python, "-I", *arguments, settings=settings)

    def _path(self, path: Path) -> str:
        return self._wine.path(path) if self._wine else str(path)


def _delete_matches(folder: Path, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        delete(folder.glob(pattern))
