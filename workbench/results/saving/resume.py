"""Saves the finished parts of a simulation, so that it can resume after an interruption."""

import contextlib
import hashlib
import json
import os
import shutil
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from workbench.agents.plugins import origin_of
from workbench.base.declare.origin import users_classes
from workbench.base.declare.own_files import checksum, files_behind, package_checksum
from workbench.base.files import replacing
from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.experiment.storage import to_toml

FOLDER = ".unfinished"
_WORTH_KEEPING_SECONDS = 1.0
_CODE = "code.json"  # the checksum of each of the user's files that the cells may depend on


class Journal:
    """Stores each finished agent's results in the folder `out`, to resume after an interruption.

    They are reused only if the experiment, this package and the user's code are all unchanged.
    """

    def __init__(self, out: Path, experiment: Experiment, plugins: Sequence[Path] = ()) -> None:
        self._began = time.time()
        self._classes = users_classes(experiment)
        loaded = [plugin for kind in self._classes if (plugin := origin_of(kind))]
        self._code = {file: seen for plugin in loaded for file, seen in plugin.helpers.items()}
        sources = [package_checksum().encode(), to_toml(experiment).encode()]
        sources += [plugin.source for plugin in loaded]
        sources += [checksum(plugin).encode() for plugin in plugins]
        self._folder = out / FOLDER / hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]
        self._experiment = experiment
        self._numbers = {cell: at for at, cell in enumerate(experiment.cells)}
        self._waiting: list[Outcome] = []
        self._flushed = time.monotonic()
        self._note_imports()
        self._keep_if_current()

    def finished(self) -> list[Outcome]:
        """Load the results that an earlier, interrupted simulation saved. Return [] if none."""
        if not self._folder.is_dir():
            return []
        outcomes = []
        score_from = self._experiment.score_from
        for cell, at in self._numbers.items():
            with (
                contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
                (self._folder / f"{at}.npz").open("rb") as file,
                np.load(file) as stored,
            ):
                curves, scores = stored["curves"], stored["scores"]
                outcomes.append(Outcome(cell, cell.steps, curves, scores, score_from))
        return outcomes

    def add(self, outcome: Outcome | None) -> None:
        """Queue a finished result, and write the queue to disk at most once a second.

        `outcome` is None if nothing new has finished; the queue is then still written when due.
        """
        if outcome:
            self._waiting.append(outcome)
        if time.monotonic() - self._flushed > _WORTH_KEEPING_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Write the queued results to disk now."""
        if self._waiting:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._note_imports()
            with replacing(self._folder / _CODE) as draft:
                draft.write_text(json.dumps(self._code), "utf-8")
        while self._waiting:
            outcome = self._waiting.pop()
            with replacing(self._folder / f"{self._numbers[outcome.cell]}.npz") as draft:
                np.savez(draft, curves=outcome.curves, scores=outcome.scores)
        self._flushed = time.monotonic()

    def discard(self) -> None:
        """Delete the stored partial results. Call this after the final results are saved."""
        shutil.rmtree(self._folder, ignore_errors=True)
        with contextlib.suppress(OSError):
            self._folder.parent.rmdir()

    def _note_imports(self) -> None:
        """Record the checksums of the user's files that agents have imported while running.

        A file that has been edited since the start gets a mark that matches no checksum.
        """
        for file in set(files_behind(self._classes).values()) - set(self._code):
            is_as_imported = os.path.exists(file) and os.path.getmtime(file) <= self._began
            self._code[file] = checksum(file) if is_as_imported else "edited"

    def _keep_if_current(self) -> None:
        with contextlib.suppress(OSError, ValueError, AttributeError):
            earlier = json.loads((self._folder / _CODE).read_text("utf-8"))
            now = {file: self._code.get(file) or checksum(file) for file in earlier}
            if now == earlier:
                self._code |= earlier
                return
        shutil.rmtree(self._folder, ignore_errors=True)
