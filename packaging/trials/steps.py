"""What is tried, from installing to uninstalling."""

import filecmp
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import xlsxwriter
from recipe.commands import ROOT, emptied, run

from trials.computer import Computer, expect

_HERE = Path(__file__).parent
_PRESETS = ("ten-armed", "bernoulli-contest", "linear-contest", "when-to-stop")
_COMPARED = ("runs.csv", "curves.csv", "summary.csv")
_WORKBOOK = (("Variant", "Visitors", "Conversions"), ("A", 1000, 40), ("B", 1000, 60))
_HOOK = """\
import sys
if "multiprocessing" not in " ".join(sys.orig_argv) and "workbench" in sys.orig_argv:
    sys.dont_write_bytecode = True
    sys.path.append({folder!r})
    import visit
    visit.attach({name!r})
"""


class Trial:
    """One user's time with the app. The screenshots and results are kept in `folder`."""

    def __init__(self, computer: Computer, file: Path, folder: Path) -> None:
        self._computer, self._file, self._folder = computer, file, folder
        self._desk = computer.documents / "Bandit trial é"

    def make(self, only_first_visit: bool) -> None:
        """Take every step, and exit at the first that fails."""
        computer = self._computer
        is_new = not (computer.app.exists() or computer.user_data.exists())
        expect(is_new, "this user has never had the app, so nothing of theirs is at risk")
        computer.install(self._file)
        self._lay_desk()
        installed = _files(computer.app)
        self._first_visit()
        if only_first_visit:
            return
        self._compare_results()
        expect(_files(computer.app) == installed, "using the app wrote nothing into its folder")
        self._upgrade()
        self._uninstall()

    def _lay_desk(self) -> None:
        desk = emptied(self._desk)
        for path in (_HERE / "visit.py", _HERE / "own_agent.py", ROOT / "tests/gui/driving.py"):
            shutil.copy(path, desk)
        with xlsxwriter.Workbook(desk / "test.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(_WORKBOOK):
                sheet.write_row(number, 0, row)
        self._computer.give_to_user(desk)

    def _visit(self, name: str) -> Any:
        computer = self._computer
        hook = computer.site_packages / "sitecustomize.py"
        hook.write_text(_HOOK.format(folder=computer.path(self._desk), name=name), "utf-8")
        try:
            computer.open_window()
        finally:
            for path in (hook, *hook.parent.glob("__pycache__/sitecustomize.*")):
                path.unlink()
            for picture in self._desk.glob("*.p[nd][gf]"):
                shutil.copy(picture, self._folder)
        seen = json.loads((self._desk / f"{name}.json").read_bytes())
        log = computer.user_data / "errors.log"
        faults = seen.get("failure", "") + (log.read_text("utf-8") if log.exists() else "")
        is_clean = seen["status"] == 0 and not faults
        expect(is_clean, f"the window opened from its icon, and quit with no error {faults}")
        return seen

    def _first_visit(self) -> None:
        seen = self._visit("first")
        print(f"The app was ready {seen['ready_seconds']:.2f} s after its window appeared.")
        print(f"The first curve came {seen['first_curve_seconds']:.2f} s after Run.")
        expect(not seen["compiled"], "the first run compiled nothing")
        expect(all(seen["scenes_done"]), f"a lesson's {len(seen['scenes_done'])} scenes were done")
        report = (self._desk / "hand-in.pdf").read_bytes()
        expect(report.startswith(b"%PDF"), "the lesson was handed in")
        is_outside = not seen["first_save"].startswith(self._computer.path(self._computer.app))
        expect(is_outside, f"the first Save started in {seen['first_save']}")
        expect(seen["workbook_means"] == [0.04, 0.06], "a workbook was read")
        in_child = "median" in seen["agents"] and seen["agent_process"] in seen["children"]
        expect(in_child, "a user's agent ran in a child process")

    def _compare_results(self) -> None:
        computer = self._computer
        kernels = computer.site_packages / "workbench" / "resources" / "kernels"
        compiled = _files(computer.cache)
        own_cache = {"BANDIT_WORKBENCH_CACHE": str(self._folder.parent / "cache")}
        size = "--runs", "50", "--steps", "200", "--force"
        for preset in _PRESETS:
            out = "--out", self._folder / preset
            checkout = sys.executable, "-m", "workbench"
            run(*checkout, "run", preset, *size, *out, settings=own_cache, quiet=True)
        # With the fastest level out of the way, the app gets the code that most laptops get.
        hidden = {path: path.with_suffix(".hidden") for path in kernels.glob("*.x86-64-v4.*")}
        for which, moves in (("fastest", {}), ("next", hidden))[: 2 if hidden else 1]:
            for path, away in moves.items():
                path.rename(away)
            for preset in _PRESETS:
                there = self._desk / which / preset
                pictures = ("--png",) if preset == _PRESETS[0] else ()
                computer.command("run", preset, *size, *pictures, "--out", computer.path(there))
                same, _, _ = filecmp.cmpfiles(self._folder / preset, there, _COMPARED, False)
                expect(len(same) == len(_COMPARED), f"{preset}, {which} kernels: the same bytes")
            for path, away in moves.items():
                away.rename(path)
        print(f"These runs added {len(_files(computer.cache) - compiled)} files to the cache.")

    def _upgrade(self) -> None:
        self._computer.install(self._file)
        seen = self._visit("second")
        kept = seen["theme"], seen["student"], all(seen["scenes_done"])
        expect(kept == ("dark", "Student 1", True), "an upgrade kept the settings and the answers")

    def _uninstall(self) -> None:
        computer = self._computer
        stray = computer.site_packages / "workbench" / "resources" / "examples" / "mine.toml"
        if computer.app.suffix != ".app":  # a Mac's app is one item, and goes to the Trash whole
            stray.write_text("a file that the user saved among the examples")
        own = _files(computer.user_data) | _files(self._desk) | set(filter(Path.exists, [stray]))
        computer.uninstall()
        expect(_files(computer.app) <= {stray}, "uninstalling removed the app")
        expect(all(map(Path.exists, own)), f"it spared the user's {len(own)} files")


def _files(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file()}
