"""The changes that a user makes to a figure before saving it. None of them changes a number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.base.declare import InputError, nearest, refuse, value_of
from workbench.figures.figure import LABELS, Figure
from workbench.figures.marks import Line, Mark
from workbench.figures.scale import Axis, covering
from workbench.figures.text import WithMaths

Range = tuple[float | None, float | None]  # None at either end means: fit that end to the data
_END = value_of(low=-1e100, high=1e100, unset="follows the marks")
_LABELS = value_of(forms="", words=LABELS, unset="as they are")
_LOG = value_of(forms="flag", unset="as it is")


@dataclass(frozen=True)
class Edits:
    """A user's changes to the text and the axes of a figure that is to be saved.

    A field that is None changes nothing. In a text, "" removes it, and `$…$` is TeX.
    """

    title: str | None = None
    caption: str | None = None  # replaces both the caption and the footnote
    x_label: str | None = None
    y_label: str | None = None
    x_range: Range | None = None
    y_range: Range | None = None
    log_x: bool | None = None
    log_y: bool | None = None
    labels: str | None = None  # one of LABELS
    names: Mapping[str, str] = field(default_factory=dict)  # maps a curve's old name to its new one
    panels: Sequence[str] = ()  # the titles of the small multiples to keep; by default all

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", _LABELS.checked("labels", self.labels))
        _LOG.checked("log_x", self.log_x)
        _LOG.checked("log_y", self.log_y)
        _check_range("x_range", self.x_range)
        _check_range("y_range", self.y_range)

    def applied(self, figures: Sequence[Figure]) -> list[Figure]:
        """Return edited copies of the figures. Raise `InputError` for an unknown curve or panel."""
        figures = [self._with_chosen_panels(figure) for figure in figures]
        known = [mark.name for one in figures for mark in _all_marks(one) if mark.name]
        for name in self.names:
            if name not in known:
                raise InputError(f'no curve is named "{name}"; {nearest(name, known)}')
        return [self._whole(figure) for figure in figures]

    def _with_chosen_panels(self, figure: Figure) -> Figure:
        if not (self.panels and figure.panels):
            return figure
        by_title = {panel.title: panel for panel in figure.panels}
        titles = [self.panels] if isinstance(self.panels, str) else self.panels
        for title in titles:
            if title not in by_title:
                raise InputError(f'no panel is named "{title}"; {nearest(str(title), by_title)}')
        return replace(figure, panels=[by_title[title] for title in titles])

    def _whole(self, figure: Figure) -> Figure:
        figure = replace(
            self._plot(figure),
            title=_words(self.title, figure.title),
            labels=self.labels or figure.labels,
            panels=[self._plot(panel) for panel in figure.panels],
        )
        if self.caption is None:
            return figure
        return replace(figure, caption=_words(self.caption, ""), footnote="")

    def _plot(self, figure: Figure) -> Figure:
        if figure.panels or figure.drawing or figure.empty:
            return figure
        places = [mark.reach(None)[0] for mark in figure.marks]
        x = _scaled(figure.x, "x", self.log_x, self.x_range, places)
        values = [mark.reach(x.span)[1] for mark in figure.marks]
        y = _scaled(figure.y, "y", self.log_y, self.y_range, values)
        if y.names:  # rows may be named after curves
            y = replace(y, names={at: self._name(name) for at, name in y.names.items()})
        return replace(
            figure,
            x=replace(x, label=_words(self.x_label, x.label)),
            y=replace(y, label=_words(self.y_label, y.label)),
            marks=[self._renamed(mark) for mark in figure.marks],
            labels=self.labels or figure.labels,
            tells_averaging=figure.tells_averaging and self.x_label != "",
        )

    def _name(self, name: str) -> str:
        return _words(self.names.get(name), name)

    def _renamed(self, mark: Mark) -> Mark:
        if mark.name not in self.names:
            return mark
        if isinstance(mark, Line) and mark.end_label:
            return replace(mark, name=self._name(mark.name), end_label=self._name(mark.name))
        return replace(mark, name=self._name(mark.name))


def _all_marks(figure: Figure) -> list[Mark]:
    return [mark for one in (figure, *figure.panels) for mark in one.marks]


def _words(typed: str | None, otherwise: str) -> str:
    """Return the user's text with its spaces tidied, or `otherwise` if `typed` is None."""
    if typed is None:
        return otherwise
    text = " ".join(str(typed).split())
    return WithMaths(text) if "$" in text else text


def _check_range(key: str, ends: Range | None) -> None:
    if ends is None:
        return
    if not (isinstance(ends, tuple | list) and len(ends) == 2):
        raise refuse(key, "must be two numbers; either may be None")
    for end in ends:
        _END.checked(key, end)


def _scaled(
    axis: Axis, name: str, log: bool | None, ends: Range | None, values: Sequence[object]
) -> Axis:
    """Return the axis with the user's choice of log scale and range. None keeps the old one."""
    if log and not axis.log:
        if axis.names is not None:
            raise InputError(f"the {name} axis of this plot has names, so it cannot be logarithmic")
        axis = replace(axis, span=axis.span if axis.span and axis.span[0] > 0 else None)
    if log is not None:
        axis = replace(axis, log=log)
    if ends is None:
        return axis
    usual = covering(axis, values)
    low = usual[0] if ends[0] is None else float(ends[0])
    high = usual[1] if ends[1] is None else float(ends[1])
    if not high - low > 1e-12 * abs(high):
        raise InputError(f"the {name} range must rise, but it goes from {low:g} to {high:g}")
    if axis.log and low <= 0:
        raise InputError(f"a logarithmic {name} axis must start above 0")
    return replace(axis, span=(low, high))
