"""The figure for arms that lie along a curve: the agent's estimates, with a band."""

import math
from typing import cast

import numpy as np

from workbench.agents.contextual.base import LinearAgent
from workbench.agents.moments import Moment
from workbench.base.data_table import Table, table
from workbench.base.numerals import numeral
from workbench.figures.figure import Figure
from workbench.figures.map_marks import Dots
from workbench.figures.marks import DIAMOND, Area, Guides, Line, Mark, Points
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis, Span
from workbench.figures.subject import Subject
from workbench.figures.text import sentences
from workbench.figures.theme import Theme
from workbench.figures.watched import who_and_when
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch, best_on_offer

TITLE = "Belief along the curve"
_X = Axis("x", (-0.02, 1.02), grid=False)
_MOST_DOTS = 300
_LAYERS = (1.0, 2 / 3, 1 / 3)  # shares of the band's width; they add up to a darker middle


def _places(watch: Watch) -> Floats:
    return watch.record.arm_features[:, 0]


def _belief(watch: Watch, m: Moment) -> tuple[Floats, Floats, Floats]:
    """Return the arms' estimates and their lower and upper bounds, with NaN where unknown."""
    agent = watch.cell.agent
    with np.errstate(all="ignore"):
        parts = agent.estimates(m), *agent.intervals(m)
    is_known = agent.traits.fits_regressions | (m.n > 0)
    estimates, low, high = (np.where(is_known & np.isfinite(one), one, np.nan) for one in parts)
    return estimates, low, high


def _reward_span(watch: Watch) -> Span:
    """Return a range for the reward axis that is fixed, so the band is seen to shrink."""
    truth, problem = watch.record.truth, watch.cell.problem
    if watch.cell.testbed.motion():
        return problem.likely
    margin = 0.35 * float(np.ptp(truth)) + 2.5 * problem.noise_sd or 1.0
    low, high = float(truth.min()) - margin, float(truth.max()) + margin
    agent = cast(LinearAgent, watch.cell.agent)
    if not agent.traits.fits_regressions:
        return low, high
    # The top of the first band decides the first pulls, so it must show, unless it is far off.
    first = 1.2 * agent.band_width(watch.record.choosing) / math.sqrt(agent.ridge)
    room = (high - low) / 3
    return max(min(low, -first / 2), low - room), min(max(high, first), high + room)


def _area(x: Floats, low: Floats, high: Floats, colour: str, opacity: float) -> Area:
    outline = np.append(x, x[::-1]), np.append(low, high[::-1])
    return Area(colour=colour, x=outline[0], y=outline[1], opacity=opacity, edge=0)


def _band(watch: Watch, m: Moment, colour: str, theme: Theme) -> list[Mark]:
    x, (estimates, low, high) = _places(watch), _belief(watch, m)
    below, above = estimates - low, high - estimates
    opacity = 0.15 if theme.dark else 0.12
    marks: list[Mark] = [
        _area(x, estimates - share * below, estimates + share * above, colour, opacity)
        for share in _LAYERS
    ]
    return [*marks, _line(x, estimates, colour, 2.4, name="estimate")]


def _line(
    x: Floats, y: Floats, colour: str, width: float, name: str = "", dashed: bool = False
) -> Line:
    return Line(name=name, colour=colour, x=x, y=y, width=width, dashed=dashed, cumulative=True)


def _before_the_pull(watch: Watch, colour: str, theme: Theme) -> list[Mark]:
    """Return lines for the band before this pull, and for any curve that the agent sampled."""
    agent, m, x = watch.cell.agent, watch.record.choosing, _places(watch)
    _, low, high = _belief(watch, m)
    pale = theme.faded(colour, 0.55)
    marks: list[Mark] = [_line(x, high, pale, 1.0, "band before"), _line(x, low, pale, 1.0)]
    if agent.traits.keeps_posterior:
        marks.append(_line(x, agent.scores(m), theme.faded(theme.ink, 0.45), 1.2, "its draw"))
    return marks


def _single_arms(watch: Watch, colour: str) -> list[Mark]:
    """Return a point with its interval for each arm that has been tried."""
    estimates, low, high = _belief(watch, watch.record.learned)
    known = np.isfinite(estimates)
    error = np.nan_to_num([estimates - low, high - estimates])[:, known]
    x, y = _places(watch)[known], estimates[known]
    return [Points(name="estimate", colour=colour, x=x, y=y, error=error, size=5)]


def _truth(watch: Watch, theme: Theme) -> list[Mark]:
    x, truth = _places(watch), watch.record.truth
    best = best_on_offer(watch.record)
    return [
        _line(x, truth, theme.ink, 1.3, "truth", dashed=True),
        Points(name="best arm", colour=theme.ink, x=x[best], y=truth[best], shape=DIAMOND, size=8),
    ]


def _rewards(watch: Watch, colour: str, theme: Theme) -> list[Mark]:
    pulls = watch.pulls if len(watch.pulls.arm) == watch.step else watch.history
    x, y = _places(watch)[pulls.arm[-_MOST_DOTS:]], pulls.reward[-_MOST_DOTS:]
    size = 7 if len(x) <= 40 else 5
    return [
        Dots(colour=theme.lettering(colour), rim=theme.paper, x=x[:-1], y=y[:-1], size=size),
        Dots(colour=colour, rim=theme.ink, x=x[-1:], y=y[-1:], size=11, rim_width=1.6),
    ]


def _figure(subject: Subject, watch: Watch, m: Moment, marks: list[Mark], caption: str) -> Figure:
    x, (estimates, low, high) = _places(watch), _belief(watch, m)
    phrases = [
        Phrase("Arm {}, x = {}, N = {}", (watch.cell.testbed.arm_names(), x, m.n)),
        Phrase("estimate: {}", [estimates]),
        Phrase("interval: {} to {}", (low, high)),
        Phrase("truth: {}", [watch.record.truth]),
    ]
    return Figure(
        subject.titled(TITLE),
        _X,
        Axis("Reward", _reward_span(watch)),
        marks,
        caption,
        readout=Readout(phrases, x),
        labels="legend",
        tells_averaging=False,
    )


def curve(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of the agent's belief about all arms, after this step's reward.

    It also shows the true means and the recent rewards.
    """
    agent, theme, record = watch.cell.agent, subject.theme, watch.record
    colour, x = subject.colour(watch.cell), _places(watch)
    if agent.traits.fits_regressions:
        belief = _before_the_pull(watch, colour, theme) + _band(
            watch, record.learned, colour, theme
        )
        meaning = f"Band: {agent.interval_name()}."
    else:
        belief = _single_arms(watch, colour)
        meaning = "It learns each arm by itself."
    marks = [Guides(colour=theme.border, x=x[[watch.arm]], dashed=False), *belief]
    marks += _truth(watch, theme) + _rewards(watch, colour, theme)
    if not record.available.all():
        away = ~record.available
        x_away, y_away = x[away], record.truth[away]
        marks.append(
            Dots(colour=theme.ink, rim=theme.paper, x=x_away, y=y_away, size=7, crossed=True)
        )
    caption = sentences(
        f"{who_and_when(watch)}: it pulled x = {numeral(x[watch.arm])}.",
        meaning,
        "Dots: rewards." if watch.step <= _MOST_DOTS else "Dots: recent rewards.",
        "" if record.available.all() else "×\u00a0away.",
    )
    return _figure(subject, watch, record.learned, marks, caption)


def bare_curve(subject: Subject, opening: Watch) -> Figure:
    """Return the figure for before the first pull: the true means and the agent's prior band."""
    m, theme = opening.record.choosing, subject.theme
    marks = _truth(opening, theme)
    if opening.cell.agent.traits.fits_regressions:
        marks = _band(opening, m, subject.colour(opening.cell), theme) + marks
    caption = "Press Step or Run, and see what each pull says about the arms beside it."
    return _figure(subject, opening, m, marks, caption)


def curve_table(watch: Watch) -> list[Table]:
    """Return the data of the figure that `curve` draws, with a row for each arm."""
    record = watch.record
    estimates, low, high = _belief(watch, record.learned)
    columns = {
        "arm": np.arange(1, len(estimates) + 1),
        "x": _places(watch),
        "pulls": record.learned.n.astype(np.int64),
        "estimate": estimates,
        "low": low,
        "high": high,
        "truth": record.truth,
    }
    return [table(len(estimates), columns)]
