"""The policy map, in the form that suits the testbed's context."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.base.data_table import Table
from workbench.experiment import Cell
from workbench.features.policy_map.figures import parts
from workbench.features.policy_map.figures.confusion import confusion
from workbench.features.policy_map.figures.curve import bare_curve, curve, curve_table
from workbench.features.policy_map.figures.grid import MOST_ROWS, bare_grid, grid, grid_table
from workbench.features.policy_map.figures.lines import lines, lines_table
from workbench.features.policy_map.figures.plane import bare_plane, plane, plane_table
from workbench.features.policy_map.slices import chosen_axes
from workbench.figures.figure import Figure
from workbench.figures.subject import Options, Subject


def map_axes(cell: Cell, options: Options) -> tuple[int, ...]:
    """Return the indices of the features on the policy map's axes, or () if it is a table."""
    segments = cell.problem.segments
    if cell.agent.has_copies() or 0 < segments <= MOST_ROWS:
        return ()
    axes = chosen_axes(cell.testbed, options.x_feature, options.y_feature)
    is_all = len(axes) == cell.problem.features
    return axes if is_all or not segments else ()


def policy_map(subject: Subject) -> Figure | None:
    """Return the figure of which arm the agent favours in each context, or None if it has none.

    Depending on the testbed, this is a plane, lines, a table, a curve or a confusion matrix.
    """
    watch, theme = subject.watch, subject.theme
    if watch is None:
        return _before_the_run(subject)
    if watch.cell.problem.curve_scale:
        return curve(subject, watch)
    if not watch.cell.problem.features:
        return None
    axes = map_axes(watch.cell, subject.options)
    if axes:
        figure = plane(watch, axes, theme) if len(axes) == 2 else lines(watch, axes, theme)
    elif watch.cell.problem.segments:
        figure = grid(watch, theme)
    elif watch.cell.problem.has_truth:
        return confusion(subject, watch)
    else:
        return Figure(empty="The context has no numbers to map, and too many segments to list.")
    return replace(figure, title=subject.titled(parts.TITLE))


def _before_the_run(subject: Subject) -> Figure | None:
    if subject.opening is None or not subject.opening.cell.problem.has_map:
        return None
    cell = subject.opening.cell
    if cell.problem.curve_scale:
        return bare_curve(subject, subject.opening)
    axes = map_axes(cell, subject.options)
    if len(axes) == 2:
        return bare_plane(cell.testbed, subject.opening.record.drawn, axes, subject.theme)
    if not axes and cell.problem.segments:
        return bare_grid(cell.testbed, subject.theme)
    return None


def map_table(subject: Subject) -> Sequence[Table]:
    """Return the data of the figure that `policy_map` draws, for an export."""
    watch = subject.watch
    if watch is None:
        return ()
    if watch.cell.problem.curve_scale:
        return curve_table(watch)
    axes = map_axes(watch.cell, subject.options)
    if axes:
        return plane_table(watch, axes) if len(axes) == 2 else lines_table(watch, axes)
    if watch.cell.problem.segments:
        return grid_table(watch)
    figure = confusion(subject, watch)
    return figure.data() if figure else ()
