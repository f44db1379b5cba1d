"""The policy map over the plane of two features."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.base.data_table import Table
from workbench.features.policy_map.figures import parts
from workbench.features.policy_map.figures.contours import blurred, leads_of, rings_above_zero
from workbench.features.policy_map.figures.parts import axis_of
from workbench.features.policy_map.figures.truth import Outlines, Run, means_over, outlines_over
from workbench.features.policy_map.slices import Slice, view_over
from workbench.figures.figure import Figure
from workbench.figures.map_marks import Borders, Dots, Region, Tag, Veil
from workbench.figures.marks import Mark
from workbench.figures.readout import Phrase, Readout
from workbench.figures.text import sentences
from workbench.figures.theme import Theme, blend, hue, wash
from workbench.figures.watched import who_and_when
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import View, context_use
from workbench.results.watch import Watch
from workbench.testbeds import Testbed

MOST_DOTS = 300
_SIDE, _MOST_VALUES = 81, 100_000
_LANDING = (9.5, 8.0, 6.8, 5.8)  # the sizes of the latest dots, newest first
_MOST_KEYS = 12


def plane_of(testbed: Testbed, axes: tuple[int, ...]) -> Slice:
    """Return the grid over two features. It is coarser if there are many arms."""
    side = max(min(math.isqrt(_MOST_VALUES // testbed.arm_count()), _SIDE), 9)
    return Slice(testbed.context_features(), axes, side)


def _regions(view: View, where: Slice, theme: Theme) -> list[Mark]:
    ticks = where.ticks()
    marks: list[Mark] = [
        Region(colour=wash(arm, theme), rings=rings_above_zero(ticks, lead))
        for arm, lead in leads_of(view.index, where.side)
    ]
    if not marks:
        return []
    opacity = (1 - parts.PALEST) * (1 - blurred(view.sureness.reshape(where.side, where.side)))
    x, y = ((float(one[0]), float(one[-1])) for one in ticks)
    return [*marks, Veil(colour=theme.paper, x=x, y=y, opacity=opacity)]


def _borders(outlines: Outlines, where: Slice, theme: Theme, name: str) -> list[Mark]:
    (left, right), (bottom, top) = (one[[0, -1]] for one in where.ticks())
    whole = np.array([(left, bottom), (left, top), (right, top), (right, bottom), (left, bottom)])
    marks: list[Mark] = []
    if outlines.edges:
        wider = whole + 0.1 * (whole - whole[:-1].mean(axis=0))
        marks.append(Region(colour=theme.paper, rings=[wider, *outlines.edges]))
    rim = theme.faded(theme.muted, 0.5)
    marks.append(Borders(colour=rim, paths=outlines.edges or [whole], width=1))
    if outlines.borders:
        marks.append(Borders(name=name, colour=theme.ink, paths=outlines.borders))
    return marks


def _tags(outlines: Outlines, names: tuple[str, ...]) -> list[Mark]:
    homes = outlines.homes if len(outlines.homes) <= _MOST_KEYS else {}
    return [Tag(colour=hue(arm), x=x, y=y, text=names[arm]) for arm, (x, y) in homes.items()]


def _dots(watch: Watch, where: Slice, theme: Theme) -> list[Mark]:
    """Return a dot for each recent pull at its context, in the colour of the arm.

    If the data has class labels, the colour is the label's, and a wrong guess is a cross.
    """
    history, recent = watch.history, slice(-MOST_DOTS, None)
    x, y = (
        where.features[at].unscaled(history.context["features"][recent, at]) for at in where.axes
    )
    arms = history.arm[recent]
    is_wrong = np.zeros(len(arms), bool)
    if watch.cell.testbed.has_labels:
        labels = history.truth[recent].argmax(axis=1)
        is_wrong = arms != labels
        arms = labels

    def dots(rows: NDArray[np.intp], size: float = 5.0) -> Dots:
        arm, crossed = int(arms[rows][0]), bool(is_wrong[rows][0])
        colour = blend(hue(arm), "#ffffff", 0.4) if theme.dark else blend(hue(arm), "#000000", 0.2)
        return Dots(
            colour=colour, rim=theme.paper, x=x[rows], y=y[rows], size=size, crossed=crossed
        )

    settled = np.arange(max(len(arms) - len(_LANDING), 0))
    kinds = (arms + is_wrong * watch.cell.problem.arms)[settled]
    marks = [dots(settled[kinds == kind]) for kind in np.unique(kinds)]
    for age in reversed(range(len(arms) - len(settled))):
        marks.append(dots(np.array([-1 - age]), _LANDING[age]))
    ring = Dots(colour=theme.paper, rim=theme.ink, x=x[-1:], y=y[-1:], size=14, rim_width=1.6)
    return [*marks[:-1], replace(ring, name="now"), marks[-1]]


def _keys(names: tuple[str, ...]) -> list[Mark]:
    if len(names) > _MOST_KEYS:
        return []
    return [Region(name=name, colour=hue(arm), rings=()) for arm, name in enumerate(names)]


def _figure(where: Slice, marks: list[Mark]) -> Figure:
    x, y = map(axis_of, where.free)
    return Figure(parts.TITLE, x, y, marks, is_square=True, labels="legend")


def _truth_marks(run: Run, where: Slice, theme: Theme) -> tuple[list[Mark], list[Mark]]:
    """Return the marks for the true borders between best arms, and for those arms' labels."""
    outlines = outlines_over(run, where)
    name = "border of the labels" if run.testbed.has_labels else "true border"
    return _borders(outlines, where, theme, name), _tags(outlines, run.testbed.arm_names())


def bare_plane(
    testbed: Testbed, drawn: Mapping[str, Floats], axes: tuple[int, ...], theme: Theme
) -> Figure:
    """Return the map before the first pull, which shows only the truth."""
    where = plane_of(testbed, axes)
    borders, tags = _truth_marks(Run.of(testbed, drawn), where, theme)
    figure = _figure(where, [*_keys(testbed.arm_names()), *borders, *tags])
    caption = sentences(
        "Each tag names the arm that is best around it." if tags else "",
        "Press Run, and the agent paints the arm that it would pull at each context.",
        parts.held_text(where),
    )
    return replace(figure, caption=caption)


def _seen(watch: Watch, axes: tuple[int, ...]) -> tuple[Slice, View, Floats]:
    where = plane_of(watch.cell.testbed, axes)
    truth = means_over(Run.of(watch.cell.testbed, watch.record.drawn), where)
    return where, view_over(watch, where, truth), truth


def plane(watch: Watch, axes: tuple[int, ...], theme: Theme) -> Figure:
    """Return the map of the arm that the watched agent favours, over the two features in `axes`."""
    testbed = watch.cell.testbed
    where, view, truth = _seen(watch, axes)
    borders, tags = _truth_marks(Run.of(testbed, watch.record.drawn), where, theme)
    marks = [*_keys(testbed.arm_names()), *_regions(view, where, theme), *borders]
    x, y = where.places()
    heading = Phrase("{} = {}, {} = {}", (where.free[0].name, x, where.free[1].name, y))
    meaning = "rows, by label; ×\u00a0guessed wrongly" if testbed.has_labels else "pulls"
    caption = sentences(
        f"{who_and_when(watch)}.",
        parts.colour_text(watch, context_use(watch.cell)),
        "Tags: the best arm." if tags and not testbed.has_labels else "",
        f"Dots: recent {meaning}.",
        parts.held_text(where),
    )
    return replace(
        _figure(where, [*marks, *_dots(watch, where, theme), *tags]),
        caption=caption,
        footnote="Dots keep their own values of the others." if parts.held_text(where) else "",
        readout=Readout([heading, *parts.arm_phrases(watch, view, truth)], x, y),
    )


def plane_table(watch: Watch, axes: tuple[int, ...]) -> list[Table]:
    """Return the data of the figure that `plane` draws, with a row for each grid point."""
    where, view, truth = _seen(watch, axes)
    places = dict(zip("xy", where.places(), strict=True))
    return parts.view_table(watch.cell.testbed.arm_names(), places, view, truth)
