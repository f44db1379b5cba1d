"""Simulating an experiment and saving its results. The command line is built on this too."""

import functools
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.analysis import repeatable
from workbench.analysis.folder import ResultsFolder
from workbench.analysis.report import Report
from workbench.engine.cohort import Outcome
from workbench.engine.pools import open_pool
from workbench.engine.simulation import study
from workbench.experiment import Experiment


class Results(Report):
    """`summary`, `curves`, `runs` and `comparisons` are tables that `pandas.DataFrame` takes."""

    cautions: Sequence[str] = ()  # about users' code

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *self.cautions]

    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        png: bool = False,
        trace: int | None = None,
        force: bool = False,
    ) -> list[str]:
        """Write the CSV files and `experiment.toml`. Other results are replaced only by `force`."""
        return self.save_into(
            ResultsFolder(Path(folder), self.experiment, png, trace), replace=force
        )

    def save_into(self, folder: ResultsFolder, replace: bool) -> list[str]:
        """`save`, into a folder that was checked beforehand."""
        if not folder.png:
            return folder.save(self, replace=replace)
        from workbench.plots.export import standard_pictures

        draw = functools.partial(standard_pictures, self, folder.trace or 1)
        return folder.save(self, draw, replace)

    def save_plot(
        self,
        plot: str,
        path: str | os.PathLike[str],
        *,
        width: int = 1600,
        height: int | None = None,
        dpi: int = 200,
        dark: bool = False,
        agent: str | None = None,
        run: int = 1,
    ) -> None:
        """Save one plot, or "all", as PNG, SVG or PDF, or its data as CSV: the suffix decides.

        The plot "stage" can also be a GIF, which plays the first 20 steps of the run.
        """
        from workbench.plots.export import Page, save_plot

        page = Page(width, height or width * 5 // 8, dpi, dark)
        save_plot(self, plot, Path(path), page, agent, run)


def simulate(
    experiment: Experiment, *, threads: int | None = None, scheduler: str | None = None
) -> Results:
    """Run on this machine's cores, or on the Dask cluster whose scheduler has that address."""
    if not isinstance(experiment, Experiment):
        raise TypeError("simulate takes an Experiment; workbench.load reads one from a file")
    for caution in experiment.testbed.cautions():
        warnings.warn(caution, stacklevel=2)
    results = complete(experiment, [], threads, scheduler)
    for caution in results.cautions:
        warnings.warn(caution, stacklevel=2)
    return results


def complete(
    experiment: Experiment,
    finished: Sequence[Outcome],
    threads: int | None,
    scheduler: str | None,
    on_progress: Callable[[int], None] | None = None,
    on_chunk: Callable[[Outcome | None], None] | None = None,
) -> Results:
    """Simulate the cells that are not finished yet."""
    outcomes, done = list(finished), {outcome.cell for outcome in finished}
    cells = [cell for cell in experiment.cells if cell not in done]
    generators = repeatable.shared_generators()
    with open_pool(threads, scheduler) as pool:
        for outcome in study(experiment, cells, pool, on_progress):
            outcomes += [outcome] if outcome else []
            if on_chunk:
                on_chunk(outcome)
    results = Results(experiment, outcomes)
    if generators != repeatable.shared_generators():
        results.cautions = repeatable.cautions(experiment, outcomes)
    return results
