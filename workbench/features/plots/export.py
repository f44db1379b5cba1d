"""Pictures of finished results, for the command line and for Python."""

import tomllib
from pathlib import Path
from typing import Unpack

from workbench.experiment import Experiment
from workbench.experiment.pictures import pointer_to
from workbench.features.plots.carried import carried_text, text_for_folder
from workbench.features.plots.catalogue import PLOTS
from workbench.features.plots.finished import (
    PlotOptions,
    edits_among,
    figures_for,
    staged_run_of,
    subject_of,
    watched_cell,
)
from workbench.features.stage.still import is_film
from workbench.figures.edits import Edits
from workbench.figures.page import Page
from workbench.figures.painting.picture import encoded, save_figures
from workbench.figures.subject import Subject
from workbench.results.report import Report
from workbench.results.saving.folder import PICTURES


def subject_pictures(
    subject: Subject, experiment: Experiment, bare: bool, toml: str
) -> dict[str, bytes]:
    """Return the bytes of the standard PNG files for a results folder, by plot name.

    Args:
        subject: what the plots show.
        experiment: the experiment to store in the pictures, without what they do not show.
        bare: whether to store no experiment in them.
        toml: the folder's experiment file. A picture opens as that file while it lies beside it.
    """
    shown = carried_text(experiment, tomllib.loads(toml), Edits())
    carried = "" if bare else pointer_to(toml) + shown
    figures = {name: PLOTS[name].figure(subject) for name in PICTURES}
    return {
        name: encoded([one], "png", Page(), carried)
        for name, one in figures.items()
        if not one.empty
    }


def standard_pictures(report: Report, run: int, bare: bool, toml: str) -> dict[str, bytes]:
    """Return the standard PNG files for a report, by plot name.

    Plots of a single run show the default agent in `run`. See `subject_pictures` for the rest.
    """
    subject = subject_of(report, watched_cell(report, None), run)
    return subject_pictures(subject, report.as_run, bare, toml)


def save_plot(
    report: Report, plot: str, path: Path, page: Page, bare: bool, **options: Unpack[PlotOptions]
) -> None:
    """Write one plot to a file, in the format of its suffix. A `bare` PNG holds no experiment."""
    if is_film(plot, path):
        from workbench.features.stage.film import save_film

        watched = watched_cell(report, options.get("agent"))
        save_film(staged_run_of(report, watched, options.get("run", 1)).film(), path, page)
        return
    figures = figures_for(report, plot, page.theme, **options)
    text = "" if bare else text_for_folder(report.as_run, path.parent, edits_among(options))
    save_figures(figures, path, page, text)
