"""The policy map for a context with discrete segments: a table of segments by arms."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.data_table import Table
from workbench.base.numerals import numeral
from workbench.features.policy_map.figures import parts
from workbench.features.policy_map.segments import segments_view
from workbench.figures.figure import Figure
from workbench.figures.map_marks import Cells, Dots, Frames
from workbench.figures.marks import Guides, Mark
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis
from workbench.figures.text import sentences
from workbench.figures.theme import Theme, hue, wash
from workbench.figures.watched import arm_axis, who_and_when
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import TIE, Arms, ContextUse, View, context_use, empty_view
from workbench.results.watch import Watch
from workbench.testbeds import Testbed

MOST_ROWS = 24
_MOST_CELLS = 400
_SHADES = 12  # shades are rounded to this many, so that few colours are computed


@dataclass(frozen=True)
class _Places:
    """Positions the cells of the segment-by-arm table.

    A few segments are drawn as rows. Many are drawn as columns, sorted by their best arm.
    """

    names: tuple[str, ...]
    arms: tuple[str, ...]
    truth: Floats

    @classmethod
    def of(cls, testbed: Testbed) -> "_Places":
        return cls(testbed.segment_names(), testbed.arm_names(), testbed.segment_means())

    @property
    def are_rows(self) -> bool:
        return len(self.names) <= MOST_ROWS

    @property
    def has_truth(self) -> bool:
        return bool(np.isfinite(self.truth).any())

    @functools.cached_property
    def of_segments(self) -> Floats:
        if self.are_rows:
            return np.arange(len(self.names), 0.0, -1)
        ranked = np.sort(self.truth, axis=1)
        leads = ranked[:, -1] - ranked[:, max(len(self.arms) - 2, 0)]
        order = np.lexsort((-leads, self.truth.argmax(axis=1)))
        return np.asarray(np.argsort(order) + 1, float)

    def of_cells(self, segments: Arms, arms: Arms) -> tuple[Floats, Floats]:
        along = self.of_segments[segments]
        places: Floats = arms.astype(float)
        return (places + 1, along) if self.are_rows else (along, len(self.arms) - places)

    def axes(self) -> tuple[Axis, Axis]:
        segments = Axis("Segments", (0.5, len(self.names) + 0.5), names={}, grid=False)
        if self.are_rows:
            ticks = dict(zip(self.of_segments.tolist(), self.names, strict=True))
            label = "Segment" if self.names[0].isdecimal() else ""
            return arm_axis(self.arms), replace(segments, label=label, names=ticks)
        if self.has_truth:
            segments = replace(segments, label="Segments, by their best arm and its lead")
        ticks = {len(self.arms) - 1.0 * at: name for at, name in enumerate(self.arms)}
        return segments, replace(arm_axis(self.arms), names=ticks)


def _cells(places: _Places, view: View, theme: Theme) -> Cells:
    favoured = view.favoured
    plain = parts.blank(theme)
    is_whole = places.are_rows and view.estimates.size <= _MOST_CELLS
    if is_whole:
        segments, arms = (grid.ravel() for grid in np.indices(view.estimates.shape))
    else:
        segments = np.flatnonzero(favoured != TIE)
        arms = favoured[segments]
    paleness = (1 - parts.PALEST) * np.round((1 - view.sureness) * _SHADES) / _SHADES
    rows = zip(arms.tolist(), favoured[segments].tolist(), paleness[segments].tolist(), strict=True)
    colours = [
        theme.faded(wash(arm, theme), pale) if arm == own else plain for arm, own, pale in rows
    ]
    x, y = places.of_cells(segments, arms)
    cells = Cells(colour=plain, x=x, y=y, colours=colours)
    if not is_whole:
        return cells
    notes = [f"true {numeral(mean)}" for mean in places.truth.ravel()] if places.has_truth else []
    return replace(cells, texts=[numeral(one) for one in view.estimates.ravel()], notes=notes)


def _best(places: _Places, theme: Theme) -> list[Mark]:
    if not places.has_truth:
        return []
    boxes = []
    if places.are_rows:
        x, y = places.of_cells(*np.nonzero(places.truth == places.truth.max(1, keepdims=True)))
        boxes = list(zip(x, x, y, y, strict=True))
    else:
        best = places.truth.argmax(axis=1)
        for arm in np.unique(best):
            x, y = places.of_cells(np.flatnonzero(best == arm), np.array([arm]))
            boxes.append((x.min(), x.max(), y[0], y[0]))
    return [Frames(name="best arm", colour=theme.ink, boxes=boxes)]


def _now(places: _Places, watch: Watch, theme: Theme) -> Sequence[Mark]:
    x, y = places.of_cells(np.array([int(watch.record.choosing.segment)]), np.array([watch.arm]))
    now = Dots(name="now", colour=hue(watch.arm), rim=theme.ink, x=x, y=y, size=10, rim_width=1.6)
    if places.are_rows:
        return [replace(now, x=x - 0.38)]
    return [Guides(colour=theme.muted, x=x, dashed=False), now]


def bare_grid(testbed: Testbed, theme: Theme) -> Figure:
    """Return the figure of the segment-by-arm table before any pull, with only the truth."""
    places = _Places.of(testbed)
    cells = _cells(places, empty_view(*places.truth.shape), theme)
    caption = "Press Run, and the agent colours the arm that it favours in each segment."
    return Figure(parts.TITLE, *places.axes(), [cells, *_best(places, theme)], caption)


def grid(watch: Watch, theme: Theme) -> Figure:
    """Return a figure that marks the arm that the watched agent favours in each segment."""
    places = _Places.of(watch.cell.testbed)
    view = segments_view(watch)
    use = context_use(watch.cell)
    cells = _cells(places, view, theme)
    meaning = [parts.colour_text(watch, use), "Numbers: its estimates." if cells.texts else ""]
    if use is ContextUse.HIDDEN:
        meaning = ["Colour: the most pulled arm.", "Numbers: mean rewards." if cells.texts else ""]
        if len(watch.pulls.arm) < watch.step:
            meaning.append(f"Of the first {len(watch.pulls.arm):,} steps.")
    if places.has_truth and not places.are_rows:
        is_best = places.truth[np.arange(len(places.names)), view.favoured] == places.truth.max(1)
        right = np.count_nonzero(is_best & (view.favoured != TIE))
        meaning.append(f"That is a best arm in {right:,} of {len(places.names):,} segments.")
    phrases = [Phrase("Segment: {}", [places.names]), *parts.arm_phrases(watch, view, places.truth)]
    along = places.of_segments
    return Figure(
        parts.TITLE,
        *places.axes(),
        [cells, *_best(places, theme), *_now(places, watch, theme)],
        sentences(f"{who_and_when(watch)}.", *meaning),
        readout=Readout(phrases, y=along) if places.are_rows else Readout(phrases, along),
    )


def grid_table(watch: Watch) -> list[Table]:
    """Return the data of the figure that `grid` draws, with a row for each segment."""
    testbed = watch.cell.testbed
    places = {"segment": testbed.segment_names()}
    view = segments_view(watch)
    return parts.view_table(testbed.arm_names(), places, view, testbed.segment_means())
