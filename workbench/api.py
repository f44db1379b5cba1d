"""Simulating an experiment, saving its results, and checking or marking a lesson, from Python."""

import functools
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from workbench.base.declare import InputError, value_of
from workbench.base.declare.keywords import checks_keys
from workbench.base.text_table import TextTable
from workbench.engine.cohort import Outcome
from workbench.engine.hosts import shared_generators
from workbench.engine.pools import Scheduler, open_pool
from workbench.engine.simulation import study
from workbench.experiment import Experiment
from workbench.features.lessons import MOST_SEEDS, USUAL_SEEDS
from workbench.notebook import progress_bar, results_html
from workbench.results import repeatable
from workbench.results.ranks import rank_table
from workbench.results.report import Report
from workbench.results.saving.folder import ResultsFolder
from workbench.results.score_table import score_table

if TYPE_CHECKING:
    from workbench.features.lessons.homework.marks import Marks
    from workbench.features.plots.finished import PlotOptions


class Results(Report):
    """The outcome of a simulation, with ways to save it, plot it and show it as a table.

    `summary`, `curves`, `runs` and `comparisons` are dictionaries of columns, which
    `pandas.DataFrame` accepts.
    """

    cautions: Sequence[str] = ()  # warnings about the user's own agents and testbeds

    @property
    def notes(self) -> list[str]:
        """Warnings and remarks to show with the results, including those about the user's code."""
        return [*super().notes, *self.cautions]

    @checks_keys
    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        png: bool = False,
        trace: int | None = None,
        force: bool = False,
        every_step: bool = False,
        bare: bool = False,
    ) -> list[str]:
        """Write the CSV files and `experiment.toml`, and return the files' names.

        Args:
            folder: the folder to write into. It is made if it does not exist.
            png: whether to add the standard plots as pictures.
            trace: the number of a run, from 1. Each of its pulls goes into `trace.csv`.
            force: whether to replace other results that are in the folder.
            every_step: whether `curves.csv` has every step, even if that is over a million rows.
            bare: whether to leave the experiment out of the PNG files.
        """
        into = ResultsFolder(
            Path(folder), self.experiment, png, trace, every_step=every_step, bare=bare
        )
        return self.save_into(into, replace=force)

    def save_into(self, folder: ResultsFolder, replace: bool) -> list[str]:
        """Save the results into a folder that was checked before the simulation began.

        Args:
            folder: the folder, with the choice of what to write.
            replace: whether to replace other results that are in it.
        """
        if not folder.png:
            return folder.save(self, replace=replace)
        from workbench.features.plots.export import standard_pictures

        draw = functools.partial(standard_pictures, self, folder.trace or 1, folder.bare)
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
        bare: bool = False,
        **options: Unpack["PlotOptions"],
    ) -> None:
        """Save a plot as PNG, SVG or PDF, or its data as CSV. The file's suffix chooses which.

        The plot "stage" can also be a GIF, which plays the first 20 steps of the run.

        Args:
            plot: the plot's name, such as "regret", or "all" for every plot in one picture.
            path: the file to write.
            width: the width in pixels; 1,600 by default.
            height: the height in pixels; 5/8 of the width by default.
            size: the size in print, in place of `width` and `height`. It is "column",
                "two-columns", "slide", or a width and a height in centimetres.
            font_size: the size of text in points. With neither this nor a `size`, the text grows
                with the picture.
            dpi: the pixels in an inch; by default 200, or 300 with a `size`.
            dark: whether the background is dark.
            bare: whether to leave the experiment out of a PNG. By default the file holds the part
                of the experiment that it shows, so that it can be opened and run again.
            options: what to show, and how: `agent`, `run`, `step`, `arm`, `score`, `across`,
                `band`, `smoothing`, `theory`, `title`, `caption`, `x_label`, `y_label`, `x_range`,
                `y_range`, `log_x`, `log_y`, `labels`, `names` and `panels`.
        """
        from workbench.features.plots.export import save_plot
        from workbench.figures.page import Page

        page = Page.asked_for(width, height, size, font_size, dpi, dark)
        save_plot(self, plot, Path(path), page, bare, **options)

    def plot(self, plot: str = "regret", ax: Any = None, **options: Unpack["PlotOptions"]) -> Any:
        """Draw a plot with matplotlib, and return the axes.

        Args:
            plot: the plot's name, such as "regret".
            ax: the axes to draw on, or one for each panel; new ones by default.
            options: what to show and how, as for `save_plot`.
        """
        from workbench.features.plots.finished import ALL, figures_for
        from workbench.figures import on_matplotlib
        from workbench.figures.theme import LIGHT

        if plot == ALL:
            raise InputError("matplotlib's axes hold one plot; name one")
        return on_matplotlib.plot(figures_for(self, plot, LIGHT, **options)[0], ax)

    @checks_keys
    def table(self, *scores: str, sd: bool = False) -> TextTable:
        """Return a table of the agents' scores, to print or to save as CSV, Markdown or LaTeX.

        Args:
            scores: the names of the scores to show; "regret", "reward" and "optimal" by default.
            sd: whether ± is the standard deviation of the runs, in place of a 95% interval.
        """
        return score_table(self, scores, sd)

    @checks_keys
    def ranks(self, score: str | None = None, sd: bool = False) -> TextTable:
        """Return a table of each agent's score and rank, with a row for each testbed and horizon.

        Args:
            score: the score to rank by. By default it is "regret", or "reward" where the true
                means are unknown.
            sd: whether ± is the standard deviation of the runs, in place of a 95% interval.
        """
        return rank_table(self, score, sd)

    def _repr_html_(self) -> str:
        return results_html(self)


@checks_keys
def simulate(
    experiment: Experiment,
    *,
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Results:
    """Simulate every run of an experiment, and return the results.

    The numbers are the same on any number of threads, and on a cluster.

    Args:
        experiment: what to simulate.
        threads: how many of this machine's cores to use; all by default. With 1, agents and
            testbeds in plain Python stay in this process, however long they take.
        scheduler: a Dask cluster to run on instead: its scheduler's address, or a `Client`.
        progress: whether to show a progress bar once the work has taken a second. By default it
            is shown only in a notebook.
    """
    if not isinstance(experiment, Experiment):
        raise TypeError("simulate takes an Experiment; workbench.load reads one from a file")
    cautions = [text for testbed in experiment.all_testbeds for text in testbed.cautions()]
    for caution in dict.fromkeys(cautions):
        warnings.warn(caution, stacklevel=3)
    with progress_bar(experiment.pulls, progress) as advance:
        results = complete(experiment, [], threads, scheduler, advance)
    for caution in results.cautions:
        warnings.warn(caution, stacklevel=3)
    return results


def complete(
    experiment: Experiment,
    finished: Sequence[Outcome],
    threads: int | None,
    scheduler: Scheduler,
    on_progress: Callable[[int], None] | None = None,
    on_chunk: Callable[[Outcome | None], None] | None = None,
) -> Results:
    """Simulate each agent and setting that is not in `finished`, and return all the results.

    Args:
        experiment: what to simulate.
        finished: the outcomes of an earlier attempt, which are kept.
        threads: how many of this machine's cores to use, or None for all.
        scheduler: a Dask cluster to run on, or None.
        on_progress: a function that is called with the number of pulls made since its last call.
        on_chunk: a function that is called after each chunk of work, with the outcome of a cell
            that has just finished, or else with None.
    """
    outcomes = list(finished)
    done = {outcome.cell for outcome in finished}
    cells = [cell for cell in experiment.cells if cell not in done]
    has_python = any(repeatable.python_classes(cell) for cell in experiment.cells)
    generators = shared_generators() if has_python else None
    with open_pool(threads, scheduler) as pool:
        for outcome in study(experiment, cells, pool, on_progress):
            if outcome:
                outcomes.append(outcome)
            if on_chunk:
                on_chunk(outcome)
    results = Results(experiment, outcomes)
    if has_python:
        # A user's code must not draw from a global generator. On a cluster that cannot be seen.
        suspects_all = scheduler is not None or generators != shared_generators()
        results.cautions = repeatable.cautions(experiment, outcomes, suspects_all)
    return results


@checks_keys
def check_lesson(source: str | os.PathLike[str], seeds: int = USUAL_SEEDS) -> list[str]:
    """Run every scene of a lesson, and return what fails: an empty list if all is well.

    A file that cannot be read raises `InputError`.

    Args:
        source: a Markdown file, or a built-in lesson's name.
        seeds: how many random seeds to try. Each student gets a different one, so the lesson's
            checks should hold for all.
    """
    from workbench.features.lessons.checking import lesson_faults
    from workbench.features.lessons.lessons import find_lesson

    seeds = value_of(whole=True, low=1, high=MOST_SEEDS).checked("seeds", seeds)
    return lesson_faults(find_lesson(source), seeds)


@checks_keys
def mark_homework(lesson: str | os.PathLike[str], folder: str | os.PathLike[str]) -> "Marks":
    """Mark a lesson's hand-ins. The result has a `table`, the `unmarked` files, and `save`.

    Args:
        lesson: a Markdown file, or a built-in lesson's name.
        folder: the folder or the ZIP file that holds the hand-ins, at any depth.
    """
    from workbench.features.lessons.homework.marks import Marks
    from workbench.features.lessons.lessons import find_lesson

    return Marks(find_lesson(lesson), Path(folder))
