"""Trims PySide6 to the quarter of it that the app uses."""

import re
from pathlib import Path

from recipe.commands import ROOT, delete

_FOR_PYQTGRAPH = {"QtOpenGL", "QtOpenGLWidgets", "QtTest"}
_PLUGINS = {
    *("qwindows", "qcocoa", "qxcb", "qwayland", "qoffscreen"),  # the platforms
    *("qsvg", "qsvgicon", "qgif", "qico", "qjpeg", "qwebp"),  # pictures
    *("qmodernwindowsstyle", "qmacstyle", "qgtk3", "qxdgdesktopportal"),  # native dialogs
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),  # typing accents
    *("xdg-shell", "adwaita", "bradient"),  # windows and their frames on Wayland
}
_FOLDERS = {"Qt", "lib", "plugins", "support"}
# How a binary names one of Qt's libraries, on each system.
_LIBRARY = re.compile(rb"Qt6?(\w+)\.(?:dll|so\.6|framework)")
_SUPPORT = re.compile(r".*\.py|(lib)?pyside6\.abi3.*(?<!\.lib)|libicu.*|(msvcp|vcruntime)140.*")


def modules_in_use() -> set[str]:
    """Return the names of the modules of PySide6 that the app or pyqtgraph imports."""
    sources = (path.read_text("utf-8") for path in (ROOT / "workbench").rglob("*.py"))
    return {*re.findall(r"PySide6\.(Qt\w+)", "".join(sources)), *_FOR_PYQTGRAPH}


def trim(pyside: Path) -> None:
    """Delete all but the modules in use, the plugins above, and the libraries that those load."""
    qt = pyside / "Qt" if (pyside / "Qt").exists() else pyside
    library_folder = qt if qt == pyside else qt / "lib"
    modules = [path for name in modules_in_use() for path in pyside.glob(f"{name}.*")]
    kept = {path for path in modules if path.suffix != ".pyi"}
    plugins = set(qt.glob("plugins/*/*"))
    kept |= {path for path in plugins if path.stem.removeprefix("lib") in _PLUGINS}
    kept |= _libraries_behind(kept, library_folder)
    delete(plugins - kept)
    delete(folder for folder in qt.glob("plugins/*") if not any(folder.iterdir()))
    for folder in dict.fromkeys((pyside, qt, library_folder)):
        others = (path for path in folder.iterdir() if path.name not in _FOLDERS)
        delete(path for path in others if path not in kept and not _SUPPORT.fullmatch(path.name))


def _libraries_behind(binaries: set[Path], folder: Path) -> set[Path]:
    """Return the libraries in a folder that these binaries load, even through one another."""
    libraries = {
        found[1]: path for path in folder.iterdir() if (found := _LIBRARY.search(bytes(path)))
    }
    needed: set[Path] = set()
    unread = list(binaries)
    while unread:
        path = unread.pop()
        binary = path / "Versions" / "A" / path.stem if path.is_dir() else path
        named = {
            libraries[one] for one in _LIBRARY.findall(binary.read_bytes()) if one in libraries
        }
        unread += named - needed
        needed |= named
    return needed
