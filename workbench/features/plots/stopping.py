"""Figures of stopping rules: when all runs stop, and one run's evidence."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.cohort import Outcome
from workbench.figures.figure import Figure
from workbench.figures.marks import DIAMOND, Layer, Line, Mark, Points
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.figures.text import sentences
from workbench.figures.watched import who
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch

DECIDED = Axis("Runs stopped", (0, 1), percent=True)
EVIDENCE = Axis("Evidence")
NO_RULE = "Give an agent a stopping rule: Stop, under More in its form."
_MOST_DOTS = 30  # a boundary with more planned looks at the data is a line, not dots
_POINTS = 2000


def _has_equal_arms(outcome: Outcome) -> bool:
    testbed = outcome.cell.testbed
    return len(testbed.listed()) > 1 and len(set(testbed.listed())) == 1 and not testbed.motion()


def _stopped_shares(outcome: Outcome) -> tuple[Floats, Floats, Floats]:
    """Return steps, and the fractions of runs that had stopped rightly and wrongly by then."""
    stopped, at = outcome.score("stopped") == 1, outcome.score("stop_step")
    wrong = stopped if _has_equal_arms(outcome) else outcome.score("wrong") == 1
    steps = np.unique(np.linspace(1, outcome.step, _POINTS + 1).round())

    def share(runs: Floats) -> Floats:
        return np.searchsorted(np.sort(runs), steps, "right") / len(at)

    return steps, share(at[stopped & ~wrong]), share(at[wrong])


def _stack(subject: Subject, outcome: Outcome, colour: str) -> list[Mark]:
    steps, right, wrong = _stopped_shares(outcome)
    theme = subject.theme
    equal = _has_equal_arms(outcome)
    is_judged = np.isfinite(outcome.score("wrong")).all()
    layers = {
        "rightly" if is_judged else "stopped": (right, theme.faded(colour, 0.45)),
        "false wins" if equal else "wrongly": (wrong, theme.faded(theme.danger, 0.45)),
        "not yet": (1 - right - wrong, theme.faded(theme.border, 0.5)),
    }
    base = np.zeros(len(steps))
    marks: list[Mark] = []
    for name, (share, shade) in layers.items():
        if share.any():
            marks.append(Layer(name=name, colour=shade, x=steps, y=share, base=base))
        base = base + share
    return marks


def _curves(subject: Subject, outcome: Outcome, colour: str, shape: int) -> list[Mark]:
    steps, right, wrong = _stopped_shares(outcome)
    label = subject.label(outcome.cell)
    line = Line(name=label, colour=colour, shape=shape, x=steps, y=right, cumulative=True)
    if _has_equal_arms(outcome):
        return [replace(line, y=wrong)]
    marks: list[Mark] = [line]
    if wrong.any():
        name = f"{label}, wrongly"
        marks.append(
            replace(line, name=name, keyed=False, shape=None, y=wrong, width=1, dashed=True)
        )
    return marks


def decisions(subject: Subject) -> Figure:
    """Return a figure of the fraction of runs that have stopped by each step.

    One agent is drawn as stacked areas, and several as curves.
    """
    shown = [one for one in subject.shown if one[0].cell.agent.stop_rule()]
    if not shown:
        return Figure("Decisions", subject.step_axis(), DECIDED, empty=NO_RULE)
    first, colour, _ = shown[0]
    axis = DECIDED
    if len(shown) == 1:
        marks = _stack(subject, first, colour)
        key = f"{subject.label(first.cell)}."
    else:
        marks = [mark for one in shown for mark in _curves(subject, *one)]
        has_dashed = len(marks) > len(shown)
        key = "Solid: rightly. Dashed: wrongly." if has_dashed else "No run has stopped wrongly."
        if not np.isfinite(first.score("wrong")).all():
            key = ""
        elif _has_equal_arms(first):
            axis = Axis("False wins", percent=True)
            key = "The arms are equal, so every stop is a false win."
    marks += subject.step_marks()
    return Figure(
        subject.titled("Decisions"), subject.step_axis(), axis, marks, key, subject.size_note
    )


def _boundary(subject: Subject, steps: Floats, values: Floats, as_dots: bool) -> Mark:
    """Return the line or dots for a stopping boundary.

    The line is never averaged, so that the evidence is seen to meet it.
    """
    shared: dict[str, Any] = {"name": "boundary", "keyed": False, "colour": subject.theme.muted}
    if as_dots:
        return Points(**shared, x=steps, y=values, shape=DIAMOND, size=7)
    return Line(**shared, x=steps, y=values, width=1.2, dashed=True, cumulative=True)


def _reach(evidence: Floats, boundary: Floats) -> float:
    """Return the top of the y axis: room for all the evidence and the lowest boundary value."""
    known = boundary[np.isfinite(boundary)]
    nearest = float(known.min()) if len(known) else 0.0
    return max(1.1 * np.nanmax(np.abs(evidence), initial=0.0), 1.6 * nearest) or 1.0


def evidence(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of the watched run's evidence and its stopping boundary."""
    rule, history = watch.cell.agent.stop_rule(), watch.history
    if rule is None:
        return Figure("Evidence", subject.step_axis(), EVIDENCE, empty=NO_RULE)
    stopped_at = float(watch.record.learned.stopped_at)
    # The rule's state is frozen once it stops the run, so the next row has its final values.
    rows = slice(np.searchsorted(history.step, stopped_at) + 1 if stopped_at else None)
    steps = np.minimum(history.step[rows], stopped_at or np.inf)
    values, bounds = (history.stop[name][rows] for name in ("evidence", "boundary"))
    values = np.where(np.isfinite(values), values, np.nan)
    planned = rule.planned_looks(watch.cell.problem)
    looks, bounds = planned or (steps, np.where(np.isfinite(bounds), bounds, np.nan))
    as_dots = planned is not None and len(looks) <= _MOST_DOTS
    marks = [_boundary(subject, looks, bounds, as_dots)]
    if rule.is_two_sided:
        marks.append(_boundary(subject, looks, -bounds, as_dots))
        reach = _reach(values, bounds)
        axis = Axis(rule.evidence_name, (-reach, reach))
    elif rule.evidence_is_share:
        axis = Axis(rule.evidence_name, (0, 1), percent=True)
    elif rule.evidence_falls:
        values = np.maximum(values, bounds / 100)
        span = bounds[-1] / 3, 1.5 * np.nanmax(values, initial=bounds[-1])
        axis = Axis(rule.evidence_name, span, log=True)
    else:
        axis = Axis(rule.evidence_name, (0, _reach(values, bounds[-1:])))
    colour = subject.colour(watch.cell)
    marks.append(
        Line(name="evidence", keyed=False, colour=colour, x=steps, y=values, cumulative=True)
    )
    told = f"{'Diamonds' if as_dots else 'Dashed'}: the boundary."
    along = subject.step_axis()
    if stopped_at:
        named = watch.cell.testbed.arm_names()[int(watch.record.learned.named)]
        told = f"It named arm {named} at step {stopped_at:,.0f}. {told}"
        if planned is None:  # an early stop would otherwise squeeze the line into a corner
            along = replace(along, span=(1.0, max(2.0, min(1.2 * stopped_at, subject.horizon))))
        marks.append(Points(colour=colour, x=steps[-1:], y=values[-1:], size=10))
    marks += subject.step_marks(watch.cell.testbed)
    caption = sentences(f"{who(watch)}.", told)
    return Figure(subject.titled("Evidence"), along, axis, marks, caption)
