"""Small multiples: the same plot for each setting of the testbed."""

from collections.abc import Callable
from dataclasses import replace

from workbench.plots.figure import Figure
from workbench.plots.scene import Scene
from workbench.plots.words import sentences

MOST_PANELS = 24


def per_testbed(scene: Scene, draw: Callable[[Scene], Figure]) -> Figure:
    """One figure if the results are of one testbed, or else a panel for each."""
    parts = scene.parts()
    if len(parts) == 1:
        return draw(scene)
    figures = [draw(part) for part in parts[:MOST_PANELS]]
    drawn = [figure for figure in figures if not figure.empty]
    if not drawn:
        return figures[0]
    panels = [
        replace(figure, title=part.testbed_label, caption="", footnote="")
        for part, figure in zip(parts, figures, strict=False)
    ]
    captions = list(dict.fromkeys(figure.caption for figure in drawn))
    if len(captions) > 1:
        pairs = zip(panels, figures, strict=True)
        panels = [replace(panel, caption=figure.caption) for panel, figure in pairs]
        captions = []
    if len(parts) > MOST_PANELS:
        captions.append(f"The first {MOST_PANELS} of {len(parts):,} settings of the testbed.")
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
