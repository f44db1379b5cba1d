"""The parts of the installers' recipe that need no download. packaging/trial.py tries the rest."""

import importlib
import plistlib
from pathlib import Path

import pytest

import workbench


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    return lambda name: importlib.import_module(f"recipe.{name}")


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def listing(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_qt_keeps_what_the_app_loads_even_through_another_library(recipe, tmp_path):
    kept = {
        "__init__.py": "",
        "QtWidgets.abi3.so": "libQt6Widgets.so.6",
        "Qt/lib/libQt6Widgets.so.6": "libQt6Core.so.6",
        "Qt/lib/libQt6Core.so.6": "",
        "Qt/plugins/platforms/libqxcb.so": "libQt6XcbQpa.so.6",
        "Qt/lib/libQt6XcbQpa.so.6": "",
    }
    unused = {
        "QtQml.abi3.so": "libQt6Qml.so.6",
        "QtWidgets.pyi": "",
        "Qt/lib/libQt6Qml.so.6": "libQt6Core.so.6",
        "Qt/plugins/platforms/libqvnc.so": "",
        "Qt/qml/a.qml": "",
    }
    recipe("qt_parts").trim(make(tmp_path, kept | unused))
    assert listing(tmp_path) == set(kept)


def test_a_library_with_no_licence_stops_the_build(recipe, tmp_path):
    notices = recipe("notices")
    facts = "Name: {}\nVersion: 1.0\nLicense-Expression: MIT\n"
    make(tmp_path, {"a.dist-info/METADATA": facts.format("one"), "a.dist-info/COPYING": "terms"})
    notices.gather(notices.wheel_parts(tmp_path), tmp_path / "first")
    assert (tmp_path / "first" / "one" / "COPYING").read_text() == "terms"
    assert (tmp_path / "first" / "NOTICE.txt").read_text("utf-8").endswith("\none 1.0: MIT\n")
    make(tmp_path, {"b.dist-info/METADATA": facts.format("unlicensed")})
    with pytest.raises(SystemExit, match="unlicensed brings no licence"):
        notices.gather(notices.wheel_parts(tmp_path), tmp_path / "second")


def test_the_uninstaller_names_each_file_and_removes_only_empty_folders(recipe, tmp_path):
    lines = recipe("windows").deletions(make(tmp_path, {"Lib/a$b.py": ""})).splitlines()
    assert lines == [r'Delete "$INSTDIR\Lib\a$$b.py"', r'RMDir "$INSTDIR\Lib"']


@pytest.mark.parametrize("path", ["", r"%USERPROFILE%\bin;", ";".join([r"C:\Tools"] * 400)])
def test_the_users_path_comes_back_as_it_was(recipe, path):
    changed, folder = recipe("user_path").changed, r"C:\App\Scripts"
    added = changed(changed(path, folder, True), folder, True)
    assert (added.startswith(path), added.count(folder)) == (True, 1)
    assert changed(added, folder.upper(), False) == path


def test_the_macs_app_has_an_identity_and_opens_experiments(recipe, qapp, tmp_path):
    home = make(tmp_path / "python", {"bin/python3.11": "", "lib/python3.11/os.py": ""})
    contents = recipe("mac").lay_out(home, tmp_path) / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert info["CFBundleShortVersionString"] == workbench.__version__
    assert {"toml", "md", "xlsx"} <= set(info["CFBundleDocumentTypes"][0]["CFBundleTypeExtensions"])
    assert listing(contents / "MacOS") == {info["CFBundleExecutable"], "python"}
    assert (contents / "lib" / "python3.11" / "os.py").exists()
    assert (contents / "Resources" / info["CFBundleIconFile"]).read_bytes().startswith(b"icns")
