"""Repeats a plot in a grid of panels, one for each testbed and each of its settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.experiment.sweeps import STEPS
from workbench.figures.figure import Figure
from workbench.figures.subject import Subject
from workbench.figures.text import sentences

MOST_PANELS = 24


def per_testbed(subject: Subject, draw: Callable[[Subject], Figure]) -> Figure:
    """Call `draw` for each testbed's results, and combine the figures as panels of one.

    With a single testbed, the figure has no panels.
    """
    parts = subject.parts()
    if not parts[0].is_part:
        return draw(subject)
    if len(parts) == 1 and not subject.experiment.testbeds:
        figure = draw(parts[0])
        if parts[0].outcomes[0].cell.shared.keys() != {STEPS}:
            figure = replace(
                figure, caption=sentences(f"{parts[0].testbed_label}.", figure.caption)
            )
    else:
        figure = side_by_side([(part.testbed_label, draw(part)) for part in parts[:MOST_PANELS]])
    captions = [figure.caption]
    if subject.experiment.horizons and not figure.empty:
        captions.append("At the longest horizon.")
    if len(parts) > MOST_PANELS:
        captions.append(f"The first {MOST_PANELS} of {len(parts):,} testbeds and their settings.")
    return replace(figure, caption=sentences(*captions))


def side_by_side(titled: Sequence[tuple[str, Figure]]) -> Figure:
    """Return one figure with these titled panels. A caption that all share is shown once."""
    figures = [figure for _, figure in titled]
    drawn = [figure for figure in figures if not figure.empty]
    if not drawn:
        return figures[0]
    panels = [replace(figure, title=title, caption="", footnote="") for title, figure in titled]
    captions = list(dict.fromkeys(figure.caption for figure in drawn))
    if len(captions) > 1:
        pairs = zip(panels, figures, strict=True)
        panels = [replace(panel, caption=figure.caption) for panel, figure in pairs]
        captions = []
    footnotes = dict.fromkeys(figure.footnote for figure in drawn)
    return Figure(
        drawn[0].title,
        caption=sentences(*captions),
        footnote=_without_repeats(*footnotes),
        panels=panels,
    )


def _without_repeats(*texts: str) -> str:
    parts = (part.rstrip(".") for text in texts for part in text.split(". "))
    return sentences(*(f"{part}." for part in dict.fromkeys(parts) if part))
