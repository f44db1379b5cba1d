"""The figure of how the regret, or else the reward, differs from run to run."""

import numpy as np

from workbench.base.data_table import table
from workbench.experiment.scores import REGRET, REWARD
from workbench.figures.figure import Figure
from workbench.figures.marks import Area, Bars, Mark, Points
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis, Span
from workbench.figures.subject import Subject
from workbench.kernels.layout import Floats

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
AXES = Axis("Regret"), Axis(names={})
_BARS = 50


def _span(quantiles: Floats) -> Span:
    """Return an axis range that holds 0 and the quantiles, but not the longest tails."""
    low, high = min(quantiles.min(), 0.0), max(quantiles.max(), 0.0)
    return (1.25 * low, 1.25 * high) if low < high else (0.0, 1.0)


def _close_span(quantiles: Floats) -> Span:
    low, high = float(quantiles.min()), float(quantiles.max())
    margin = (high - low) / 6 or 0.5
    return low - margin, high + margin


def _when(subject: Subject) -> str:
    """Say which step the scores are of. An agent that was edited may be behind the others."""
    steps = [outcome.step for outcome, _, _ in subject.shown]
    first, last = min(steps), max(steps)
    if first < last:
        return f"At steps {first:,} to {last:,}"
    return f"At the furthest step, {last:,}" if subject.cursor else f"At step {last:,}"


def final_regret(subject: Subject) -> Figure:
    """Return a figure of how the runs' regrets are spread, or their rewards if it is unknown.

    Each agent has a row with a histogram, above a bar that marks the quantiles.
    """
    shown = subject.shown
    step = min(outcome.step for outcome in subject.outcomes)
    if not shown:
        return Figure("", *AXES, empty="Every agent is hidden.")
    if step < subject.experiment.score_from:
        return Figure("", *AXES, empty=f"Scores count from step {subject.experiment.score_from:,}.")
    score = REGRET if subject.knows("regret") else REWARD
    scores = [outcome.score(score.name) for outcome, _, _ in shown]
    labels = [subject.label(outcome.cell) for outcome, _, _ in shown]
    quantiles = np.quantile(scores, QUANTILES, axis=1).T
    levels = len(shown) - np.arange(len(shown), dtype=np.float64) - 0.85
    span = _span(quantiles) if score is REGRET else _close_span(quantiles)
    marks: list[Mark] = []
    for at, (_, colour, shape) in enumerate(shown):
        row, level = quantiles[at], levels[at : at + 1]
        counts, edges = np.histogram(scores[at], _BARS, span)
        heights = np.pad(np.repeat(counts / max(counts.max(), 1), 2), 1)
        x, y = np.repeat(edges, 2), level + 0.1 + 0.66 * heights
        marks += [
            Area(colour=colour, x=x, y=y, opacity=0.45, edge=0),
            Bars(colour=colour, x=level, low=row[:1], high=row[4:], widest=1.2, lying=True),
            Bars(colour=colour, x=level, low=row[1:2], high=row[3:4], widest=4, lying=True),
            Points(
                name=labels[at],
                keyed=subject.is_part,
                colour=colour,
                x=row[2:3],
                y=level,
                shape=shape,
                size=9,
            ),
        ]
    phrases = [Phrase("{}", [labels])]
    for share, column in zip(QUANTILES, quantiles.T, strict=True):
        phrases.append(Phrase("{} of runs are below {}", (f"{share:.0%}", column)))
    # Panels share one legend, since they have no room to name each row.
    names = {} if subject.is_part else dict(zip(levels + 0.2, labels, strict=True))
    return Figure(
        subject.titled(f"{score.heading} of each run"),
        Axis(score.heading, span),
        Axis(span=(0, len(shown)), names=names, grid=False),
        marks,
        f"{_when(subject)}. Median, middle 50% and 90% of runs.",
        subject.size_note,
        readout=Readout(phrases, y=levels + 0.35),
        tables=[
            table(len(row), {"agent": label, "quantile": QUANTILES, score.name: row})
            for label, row in zip(labels, quantiles, strict=True)
        ],
    )
