"""Support for notebooks: experiments and results as HTML, a progress bar, and `show`."""

import base64
import contextlib
import html
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.agents.yardsticks import Random
from workbench.base.declare import InputError
from workbench.base.declare.keywords import checks_keys
from workbench.base.declare.spec import describe
from workbench.base.qt import require_qt
from workbench.base.text_table import TextTable
from workbench.engine.tracer import Tracer
from workbench.experiment import Experiment
from workbench.experiment.description import as_html
from workbench.results.ranks import rank_table, suits_ranks
from workbench.results.report import Report
from workbench.results.score_table import score_table
from workbench.results.watch import Watch

if TYPE_CHECKING:
    from workbench.figures.figure import Figure

_MOST_ROWS = 40
_SECONDS_BEFORE_BAR = 1.0


@contextlib.contextmanager
def progress_bar(pulls: int, is_shown: bool | None) -> Iterator[Callable[[int], None] | None]:
    """Show a progress bar, and yield the function that advances it, or None if there is no bar.

    Args:
        pulls: how many pulls the whole simulation makes.
        is_shown: whether to show the bar. With None, it is shown only in a notebook.
    """
    if not (is_shown or (is_shown is None and "ipykernel" in sys.modules)):
        yield None
        return
    from tqdm import tqdm

    # A notebook shows standard error in red, so the bar goes to standard output.
    with tqdm(
        total=pulls, unit=" pulls", unit_scale=True, delay=_SECONDS_BEFORE_BAR, file=sys.stdout
    ) as bar:
        yield bar.update


def results_html(report: Report) -> str:
    """Return what a notebook shows for results: a table of scores and one plot."""
    from workbench.features.plots.catalogue import PLOTS
    from workbench.features.plots.finished import subject_of

    subject = subject_of(report)
    if subject.best_only and len(subject.parts()) == 1:
        plot = "study"
    else:
        plot = "regret" if subject.knows("regret") else "reward"
    table = rank_table(report) if suits_ranks(report.outcomes) else score_table(report)
    return _table_html(table) + _picture_html(PLOTS[plot].figure(subject))


@as_html.register
def _experiment_html(experiment: Experiment) -> str:
    """Return HTML with an experiment's settings and a plot of its arms, without simulating it."""
    from workbench.features.plots.catalogue import PLOTS
    from workbench.figures.subject import Subject

    testbeds = zip(experiment.testbed_names() or ["Testbed"], experiment.all_testbeds, strict=True)
    rows = [_described(name, one.replace(name=None).to_data()) for name, one in testbeds]
    for name, agent in zip(experiment.names(), experiment.agents, strict=True):
        rows.append(_described(name, agent.essence().to_data()))
    size = f"{experiment.runs:,} runs of {experiment.steps:,} steps, seed {experiment.seed}."
    table = TextTable([experiment.title or "Experiment", "Kind", "Settings"], rows, 3, note=size)
    try:
        experiment.ready()
    except InputError as question:
        return f"{_table_html(table)}<p>{html.escape(str(question))}</p>"
    testbed = experiment.cells[0].testbed
    bare = experiment.replace(testbed=testbed, agents=[Random()], steps=experiment.steps, title="")
    (cell,) = bare.cells
    watch = Watch.of(Tracer(bare, cell, 0), cell, 1, redraw=False)
    figure = PLOTS["map"].figure(Subject(bare, opening=watch))
    if figure.empty:
        figure = PLOTS["arms"].figure(Subject(bare, watch=watch))
    else:
        figure = replace(figure, title="The best arms in run 1", caption="")
    return _table_html(table) + _picture_html(figure, 560)


def _described(name: str, data: dict[str, Any]) -> list[str]:
    """Return the table's row for a testbed or an agent: its name, kind and settings."""
    if "file" in data:  # notebooks are published, and a path can name a person or a client
        data = data | {"file": os.path.basename(data["file"])}
    settings = (f"{key} = {_in_words(value)}" for key, value in data.items() if key != "kind")
    return [name, data["kind"], ", ".join(settings)]


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return f"({', '.join(f'{key} = {_in_words(one)}' for key, one in value.items())})"
    return describe(tuple(value) if isinstance(value, list) else value)


def _table_html(table: TextTable) -> str:
    if len(table.rows) > _MOST_ROWS:
        note = f"The first {_MOST_ROWS} of {len(table.rows):,} rows. {table.note}"
        table = replace(table.only(range(_MOST_ROWS)), note=note)
    return table.html()


def _picture_html(figure: "Figure", height: int = 800) -> str:
    if figure.empty:
        return ""
    try:
        require_qt(display=False)
    except InputError as error:
        return f"<p>No plot: {html.escape(str(error))}</p>"
    from workbench.figures.page import Page
    from workbench.figures.painting.picture import encoded

    png = base64.b64encode(encoded([figure], "png", Page(1280, height))).decode()
    return f'<img src="data:image/png;base64,{png}" width="640" alt="{html.escape(figure.title)}">'


@checks_keys
def show(experiment: Experiment | Report) -> subprocess.Popen[bytes]:
    """Open an experiment in the app's window, and return at once.

    The window runs in a process of its own, so the notebook can still be used. Agents and testbeds
    that the notebook defines work there too.

    Args:
        experiment: an `Experiment`, or `Results` whose experiment is to be opened.

    Returns:
        The window's process. Call its `wait()` to wait until the window closes.
    """
    from workbench.engine.child_process.wire import Wire

    if isinstance(experiment, Report):
        experiment = experiment.experiment
    if not isinstance(experiment, Experiment):
        raise TypeError("show takes an Experiment; workbench.load reads one from a file")
    require_qt(display=True)
    packed = Wire().pack(experiment)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-m", "workbench.gui.handed"]
    # Without a new session, interrupting the notebook would also close the window.
    window = subprocess.Popen(
        command, stdin=subprocess.PIPE, env=environment, start_new_session=True
    )
    assert window.stdin is not None
    with window.stdin:
        window.stdin.write(packed)
    return window
