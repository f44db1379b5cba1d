"""Simulating an experiment and saving its results. The command line is built on this too."""

import functools
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from workbench.analysis import repeatable
from workbench.analysis.ranks import rank_table
from workbench.analysis.report import Report
from workbench.analysis.saving.folder import ResultsFolder
from workbench.analysis.score_table import score_table
from workbench.analysis.text_table import TextTable
from workbench.declare import InputError
from workbench.engine.cohort import Outcome
from workbench.engine.pools import open_pool
from workbench.engine.simulation import study
from workbench.experiment import Experiment
from workbench.notebook import progress_bar, results_html

if TYPE_CHECKING:
    from workbench.plots.finished import PlotOptions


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
        width: int | None = None,
        height: int | None = None,
        size: str | tuple[float, float] | None = None,
        font_size: float | None = None,
        dpi: int | None = None,
        dark: bool = False,
        **options: Unpack["PlotOptions"],
    ) -> None:
        """Save one plot, or "all", as PNG, SVG or PDF, or its data as CSV: the suffix decides.

        The plot "stage" can also be a GIF, which plays the first 20 steps of the run.

        Args:
            plot: its name, such as "regret".
            path: the file to write.
            width: in pixels; 1,600 by default.
            height: in pixels; 5/8 of the width by default.
            size: in place of those two: "column", "two-columns", "slide", or a width and a
                height in centimetres.
            font_size: in points. Without it or a `size`, text grows with the picture.
            dpi: pixels to an inch; 200, or 300 with a `size`.
            dark: whether the background is.
            options: what to show, and how: `agent`, `run`, `step`, `arm`, `score`, `band`,
                `smoothing`, `theory`, `title`, `caption`, `x_label`, `y_label`, `x_range`,
                `y_range`, `log_x`, `log_y`, `labels`, `names` and `panels`.
        """
        from workbench.plots.export import save_plot
        from workbench.plots.page import Page

        page = Page.asked_for(width, height, size, font_size, dpi, dark)
        save_plot(self, plot, Path(path), page, **options)

    def plot(self, plot: str = "regret", ax: Any = None, **options: Unpack["PlotOptions"]) -> Any:
        """Draw a plot with matplotlib, and return the axes.

        Args:
            plot: its name.
            ax: the axes to draw on, or one for each panel; new ones by default.
            options: those of `save_plot`.
        """
        from workbench.plots import on_matplotlib
        from workbench.plots.finished import ALL, figures_for
        from workbench.plots.theme import LIGHT

        if plot == ALL:
            raise InputError("matplotlib's axes hold one plot; name one")
        return on_matplotlib.plot(figures_for(self, plot, LIGHT, **options)[0], ax)

    def table(self, *scores: str, sd: bool = False) -> TextTable:
        """The agents' scores, to print or to save as CSV, Markdown or LaTeX.

        Args:
            scores: the columns; "regret", "reward" and "optimal" by default.
            sd: whether ± is the standard deviation of the runs, in place of a 95% interval.
        """
        return score_table(self, scores, sd)

    def ranks(self, score: str | None = None, sd: bool = False) -> TextTable:
        """A row for each testbed and horizon, and a column for each agent: its score and rank.

        Args:
            score: "regret" by default, or "reward" where the true means are unknown.
            sd: whether ± is the standard deviation of the runs, in place of a 95% interval.
        """
        return rank_table(self, score, sd)

    def _repr_html_(self) -> str:
        return results_html(self)


def simulate(
    experiment: Experiment,
    *,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Results:
    """Run on this machine's cores, or on the Dask cluster whose scheduler has that address.

    `progress` shows a bar once the work has taken a second; by default, only in a notebook.
    """
    if not isinstance(experiment, Experiment):
        raise TypeError("simulate takes an Experiment; workbench.load reads one from a file")
    for caution in dict.fromkeys(
        text for one in experiment.all_testbeds for text in one.cautions()
    ):
        warnings.warn(caution, stacklevel=2)
    with progress_bar(experiment.pulls, progress) as advance:
        results = complete(experiment, [], threads, scheduler, advance)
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
