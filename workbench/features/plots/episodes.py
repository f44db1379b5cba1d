"""The figure of the episodes' returns, on a testbed with states."""

import numpy as np

from workbench.engine.episodes import Episodes
from workbench.figures.figure import Figure
from workbench.figures.marks import Line, Mark, Points
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.figures.text import sentences
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch
from workbench.testbeds.worlds.pendulum import Pendulum

RETURN = Axis("Return of an episode", include=(0,))
_MOST_POINTS = 400
_AVERAGED_SHARE = 0.15  # the line averages the episodes in this last fraction of the steps so far
_MOST_AVERAGED = 500


def _running_mean(episodes: Episodes) -> tuple[Floats, Floats]:
    """Return x and y for a moving average of the episodes' returns.

    x is the step at which an episode ends. The later the step, the more episodes are averaged.
    """
    last = len(episodes.end) - 1
    spaced = np.append(np.linspace(1, last, _MOST_POINTS), np.geomspace(1, last, _MOST_POINTS // 4))
    ends = np.unique(spaced.round().astype(int))
    # The window is measured in steps, since a few long episodes can fill most of a run.
    recent = np.searchsorted(episodes.end, (1 - _AVERAGED_SHARE) * episodes.end[ends])
    starts = np.clip(recent, ends - _MOST_AVERAGED, ends - 1)
    means = (episodes.total[ends] - episodes.total[starts]) / (ends - starts) / episodes.stride
    return episodes.end[ends].astype(float), means


def _still_standing(subject: Subject, watch: Watch) -> Line:
    """Return the line of the pendulum's unfinished episode, which may be its best by far."""
    steps = np.array([watch.episodes.end[-1], watch.step], float)
    colour = subject.colour(watch.cell)
    return Line(name="so far", keyed=False, colour=colour, x=steps, y=steps - steps[0], dashed=True)


def returns(subject: Subject) -> Figure | None:
    """Return the figure of each traced agent's returns, at the steps where its episodes end."""
    if (watch := subject.watch) is None:
        return None
    if not watch.cell.problem.has_states:
        words = f"The {watch.cell.testbed.kind} testbed has no states, and so no episodes."
        return Figure("", subject.step_axis(watch.step), RETURN, empty=words)
    marks: list[Mark] = []
    episodes, note = watch.episodes, ""
    if 0 < len(episodes.end) - 1 <= 10 * _MOST_POINTS and episodes.stride == 1:
        each = episodes.returns(len(episodes.end))
        # many dots on so few values would look like lines
        if len(each) <= _MOST_POINTS or len(np.unique(each)) > 3:
            pale = subject.theme.faded(subject.colour(watch.cell), 0.55)
            marks.append(Points(colour=pale, x=episodes.end[1:].astype(float), y=each, size=3.5))
            note = "Dots: single episodes."
    for one in subject.watches or [watch]:
        if len(one.episodes.end) > 1:
            cell, (x, y) = one.cell, _running_mean(one.episodes)
            colour = subject.colour(cell)
            marks.append(Line(name=cell.label, colour=colour, shape=cell.agent_index, x=x, y=y))
    if isinstance(watch.cell.testbed, Pendulum) and episodes.stride == 1:
        marks.append(_still_standing(subject, watch))
        note = sentences(note, "Dashed: the pole is still up.")
    if not marks:
        return None
    whose = " for the first player" if episodes.passes_turns else ""
    return Figure(
        subject.titled("Returns"),
        subject.step_axis(watch.step),
        RETURN,
        [*marks, *subject.step_marks(watch.cell.testbed)],
        sentences(f"Run {watch.run + 1:,}: the mean of recent episodes{whose}.", note),
        "A return is the sum of an episode's rewards.",
    )
