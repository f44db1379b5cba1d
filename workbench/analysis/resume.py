"""Finished cells on disk, so that an interrupted run need not start again."""

import contextlib
import hashlib
import shutil
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.experiment.storage import to_toml
from workbench.files import replacing
from workbench.version import __version__

FOLDER = ".unfinished"
_WORTH_KEEPING_SECONDS = 1.0


class Journal:
    def __init__(self, out: Path, experiment: Experiment, plugins: Sequence[Path] = ()) -> None:
        sources = [__version__.encode(), to_toml(experiment).encode()]
        sources += [plugin.read_bytes() for plugin in plugins]
        self._folder = out / FOLDER / hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]
        self._experiment = experiment
        self._numbers = {cell: at for at, cell in enumerate(experiment.cells)}
        self._waiting: list[Outcome] = []
        self._flushed = time.monotonic()

    def finished(self) -> list[Outcome]:
        outcomes = []
        for cell, at in self._numbers.items() if self._folder.is_dir() else ():
            with (
                contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
                (self._folder / f"{at}.npz").open("rb") as file,
                np.load(file) as stored,
            ):
                steps = self._experiment.steps
                outcomes.append(Outcome(cell, steps, stored["curves"], stored["scores"]))
        return outcomes

    def add(self, outcome: Outcome | None) -> None:
        """Call it often, with None while nothing finishes."""
        self._waiting += [outcome] if outcome else []
        if time.monotonic() - self._flushed > _WORTH_KEEPING_SECONDS:
            self.flush()

    def flush(self) -> None:
        while self._waiting:
            outcome = self._waiting.pop()
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / f"{self._numbers[outcome.cell]}.npz") as draft:
                np.savez(draft, curves=outcome.curves, scores=outcome.scores)
        self._flushed = time.monotonic()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        with contextlib.suppress(OSError):
            self._folder.parent.rmdir()
