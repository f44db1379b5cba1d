"""Decides which files a folder of results gets, and writes all of them or none."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from workbench.base.data_table import write_csv
from workbench.base.declare import InputError
from workbench.experiment import Experiment
from workbench.experiment.storage import data_files, on_extract, to_toml
from workbench.results.report import Report
from workbench.results.saving import binning
from workbench.results.saving.output import OutputFolder
from workbench.results.saving.workbook import workbook
from workbench.testbeds.base import Source

PICTURES = ("reward", "optimal", "regret", "estimates", "intervals", "study")
NOTES = "summary-notes.txt"  # a plain notes.txt is likely to be the user's own
_TABLES = ("summary", "runs", "curves", "comparisons")
_RESULTS = re.compile(
    rf"({'|'.join(_TABLES)}|trace)\.csv|({'|'.join(PICTURES)})\.png|{NOTES}"
    r"|summary(-as-run.*)?\.xlsx"
    r"|experiment(-as-run.*)?\.toml|data/.+"
)


class ResultsFolder:
    """A folder to save results in. Creating it raises if the user's files would be overwritten.

    Args:
        path: the folder.
        experiment: the experiment that gives the results.
        png: whether the plots will be written.
        trace: the run whose every step will be written, if any.
        opened: the file that the experiment was read from, which is never replaced.
        every_step: whether a large study's curves are written without being binned.
        bare: whether the plots will hold no experiment.
    """

    def __init__(
        self,
        path: Path,
        experiment: Experiment,
        png: bool = False,
        trace: int | None = None,
        opened: Path | None = None,
        every_step: bool = False,
        bare: bool = False,
    ) -> None:
        self.output = OutputFolder(path, [opened, *data_files(experiment)])
        self.png = png
        self.bare = bare
        self.trace = trace
        self._bins_curves = not every_step and binning.is_too_long(experiment)
        names = [f"{name}.csv" for name in _TABLES]
        if trace is not None:
            names.append("trace.csv")
        if png:
            names += [f"{name}.png" for name in PICTURES if name != "study" or experiment.swept]
        if self._bins_curves or any(testbed.source() for testbed in experiment.all_testbeds):
            names.append(NOTES)
        own = filter(self.output.is_own, self.output.written_here)
        self.earlier = sorted(filter(_RESULTS.fullmatch, own), key=lambda one: one != "summary.csv")
        self.output.check([*names, *self.earlier])

    def save(
        self,
        report: Report,
        draw: Callable[[str], Mapping[str, bytes]] | None = None,
        replace: bool = True,
    ) -> list[str]:
        """Write the results, and return the names of the files.

        Args:
            report: the results.
            draw: takes the experiment's TOML text, and returns each plot's PNG bytes by name.
            replace: whether earlier results may be replaced. Their trace and pictures are then
                deleted too, since they would not match the new results.
        """
        written = []
        with self.output.writing(self.earlier if replace else ()) as draft_of:

            def draft(name: str) -> Path:
                written.append(name)
                return draft_of(name)

            toml = self._experiment_text(report.as_run, draft)
            if self.earlier and not replace and not self._holding(toml, self.earlier):
                folder = self.output.path
                raise InputError(
                    f"{folder} already holds {self.earlier[0]}; force=True replaces it"
                )
            curves, notes = report.curve_pieces(), report.notes
            if self._bins_curves:
                curves, notes = binning.binned(curves, report.experiment), [*notes, binning.NOTE]
            tables = {
                "summary": [report.summary],
                "runs": report.run_pieces(),
                "curves": curves,
                "comparisons": [report.comparisons],
            }
            if self.trace is not None:
                tables["trace"] = report.trace_pieces(self.trace)
            for name, pieces in tables.items():
                write_csv(draft(f"{name}.csv"), pieces)
            draft(self.output.free_name("summary.xlsx", "as-run")).write_bytes(workbook(report))
            name = self.output.free_name("experiment.toml", "as-run")
            if name == "experiment.toml" or not self._holding(toml, ["experiment.toml"]):
                draft(name).write_bytes(toml.encode())
            if notes:
                draft(NOTES).write_bytes("\n".join([*notes, ""]).encode())
            for name, content in (draw(toml) if draw else {}).items():
                draft(f"{name}.png").write_bytes(content)
        return written

    def _experiment_text(self, experiment: Experiment, draft: Callable[[str], Path]) -> str:
        """Return the experiment's TOML, and copy the data that it used into the `data` subfolder.

        With that copy, the experiment can be run again on any computer.
        """
        testbeds = list(experiment.all_testbeds)
        names: list[str | None] = [None] * len(testbeds)
        for at, testbed in enumerate(testbeds):
            if source := testbed.source():
                name = self._own_copy(source)
                if name is None:
                    stem, suffix = os.path.splitext(source.extract_name)
                    number = f"-{at + 1}" if experiment.testbeds else ""
                    name = self.output.free_name(f"data/{stem}{number}{suffix}", "as-run")
                    testbeds[at] = on_extract(source, draft(name))
                names[at] = name
        return to_toml(experiment.with_testbeds(testbeds) if any(names) else experiment, names)

    def _own_copy(self, source: Source) -> str | None:
        """Return "data/<name>" if `source` is a copy that the app saved here earlier, or None."""
        name = f"data/{source.extract_name}"
        output = self.output
        if source.path and name in output.written_here:
            with contextlib.suppress(OSError):
                return name if (output.path / name).samefile(source.path) else None
        return None

    def _holding(self, toml: str, names: Iterable[str]) -> bool:
        """Tell whether one of these files holds exactly this TOML."""
        files = (self.output.path / name for name in names if name.endswith(".toml"))
        return any(file.is_file() and file.read_bytes() == toml.encode() for file in files)
