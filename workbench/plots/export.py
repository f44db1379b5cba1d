"""Pictures of finished results, for the command line and for Python."""

from pathlib import Path
from typing import Unpack

from workbench.analysis.report import Report
from workbench.analysis.saving.folder import PICTURES
from workbench.plots.catalogue import PLOTS
from workbench.plots.finished import PlotOptions, director_of, figures_for, subject_of, watched_cell
from workbench.plots.page import Page
from workbench.plots.painting.picture import encoded, save_figures
from workbench.plots.stage.still import is_film
from workbench.plots.subject import Subject


def subject_pictures(subject: Subject, page: Page, toml: str) -> dict[str, bytes]:
    """The PNG files of a results folder, each carrying the experiment's text."""
    figures = {name: PLOTS[name].figure(subject) for name in PICTURES}
    return {
        name: encoded([one], "png", page, toml) for name, one in figures.items() if not one.empty
    }


def standard_pictures(report: Report, run: int, toml: str) -> dict[str, bytes]:
    return subject_pictures(subject_of(report, watched_cell(report, None), run), Page(), toml)


def save_plot(
    report: Report, plot: str, path: Path, page: Page, **options: Unpack[PlotOptions]
) -> None:
    if is_film(plot, path):
        from workbench.plots.stage.film import save_film

        watched = watched_cell(report, options.get("agent"))
        save_film(director_of(report, watched, options.get("run", 1)).film(), path, page)
        return
    save_figures(figures_for(report, plot, page.theme, **options), path, page, report.as_run)
