"""Describes what the window shows, for a new scene of a lesson."""

from collections.abc import Sequence

from workbench.features.lessons.authoring import WindowView
from workbench.features.plots.catalogue import PLOTS
from workbench.features.stage.still import STAGE
from workbench.gui.running.display import Display


def view_of(display: Display, panes: Sequence[str]) -> WindowView:
    """Describe the experiment, plots, options and watched step on show, for a lesson scene.

    `panes` has the names of the visible panes.
    """
    transport = display.transport
    experiment = transport.document.experiment()
    plots = [name for name in panes if name in PLOTS]
    subject = display.subject()
    if subject and subject.outcomes:  # a plot that is empty even now would make a faulty scene
        plots = [name for name in plots if not PLOTS[name].figure(subject).empty]
    if STAGE in panes:
        plots.insert(0, STAGE)
    names = experiment.names()
    agent = names[min(transport.request.agent, len(names) - 1)]
    step = min(transport.position, experiment.steps) or experiment.steps
    return WindowView(
        experiment, plots or ["reward"], display.options, agent, transport.snapshot.run + 1, step
    )
