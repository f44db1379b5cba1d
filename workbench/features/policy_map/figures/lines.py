"""The policy map along one feature: each arm's fitted line and band, against the truth."""

import numpy as np

from workbench.base.data_table import Table
from workbench.features.policy_map.figures import parts
from workbench.features.policy_map.figures.plane import MOST_DOTS
from workbench.features.policy_map.figures.truth import Run, means_over
from workbench.features.policy_map.slices import Slice, view_over
from workbench.figures.figure import Figure
from workbench.figures.map_marks import Dots
from workbench.figures.marks import Area, Guides, Line, Mark
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis, padded
from workbench.figures.text import sentences
from workbench.figures.theme import Theme, hue
from workbench.figures.watched import main_arms, who_and_when
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import ContextUse, View, context_use
from workbench.results.watch import Watch

_PLACES = 161


def _seen(watch: Watch, axes: tuple[int, ...]) -> tuple[Slice, View, Floats]:
    where = Slice(watch.cell.testbed.context_features(), axes, _PLACES)
    truth = means_over(Run.of(watch.cell.testbed, watch.record.drawn), where)
    return where, view_over(watch, where, truth), truth


def _reward_axis(watch: Watch, truth: Floats) -> Axis:
    """Return a reward axis that stays fixed during a run, so that the lines are seen to move."""
    problem = watch.cell.problem
    span = problem.bounds or problem.likely
    if not problem.bounds and np.isfinite(truth).all() and np.isfinite(problem.noise_sd):
        span = float(truth.min() - 2 * problem.noise_sd), float(truth.max() + 2 * problem.noise_sd)
    low, high = padded(span, False, 0.04)
    return Axis("Reward", (min(low, span[0] - (high - span[1])), high))


def lines(watch: Watch, axes: tuple[int, ...], theme: Theme) -> Figure:
    """Return a figure of each arm's estimated and true reward against the feature in `axes`."""
    where, view, truth = _seen(watch, axes)
    (x,) = where.places()
    (feature,) = where.free
    arms, note = main_arms(watch)
    names, history = watch.cell.testbed.arm_names(), watch.history
    recent = slice(-MOST_DOTS, None)
    favoured = view.favoured
    seen = feature.unscaled(history.context["features"][recent, axes[0]])
    pulled, rewards = history.arm[recent], history.reward[recent]
    under: list[Mark] = []
    over: list[Mark] = []
    for arm in arms:
        colour = hue(arm)
        own = pulled == arm
        estimates = view.estimates[:, arm]
        band = np.append(view.low[:, arm], view.high[::-1, arm])
        if np.isfinite(band).all():
            opacity = 1.3 * theme.band_opacity(len(arms))
            outline = np.append(x, x[::-1])
            under.append(Area(colour=colour, x=outline, y=band, opacity=opacity, edge=0))
        pale = theme.faded(colour, 0.35)
        under.append(Dots(colour=pale, rim=theme.paper, x=seen[own], y=rewards[own], size=4))
        bold = np.where(favoured == arm, estimates, np.nan)
        over += [
            Line(colour=theme.lettering(colour), x=x, y=truth[:, arm], width=1.1, dashed=True),
            Line(name=names[arm], colour=colour, x=x, y=estimates, cumulative=True),
            Line(colour=colour, x=x, y=bold, width=4, cumulative=True),
        ]
    now = Dots(
        name="now",
        colour=hue(watch.arm),
        rim=theme.ink,
        x=seen[-1:],
        y=rewards[-1:],
        size=9,
        rim_width=1.6,
    )
    use = context_use(watch.cell)
    verb = "would pull" if watch.cell.agent.traits.adds_bonus else "thinks best"
    words = {ContextUse.BLIND: parts.BLIND, ContextUse.HIDDEN: parts.HIDDEN}
    caption = sentences(
        f"{who_and_when(watch)}.",
        words.get(use, f"Each arm's estimate and band; bold: the arm it {verb}."),
        "Dashed: the truth." if np.isfinite(truth).any() else "",
        "Dots: recent rewards.",
        parts.held_text(where),
        note,
    )
    heading = Phrase("{} = {}", (feature.name, x))
    return Figure(
        parts.TITLE,
        parts.axis_of(feature),
        _reward_axis(watch, truth),
        [*under, Guides(colour=theme.border, x=seen[-1:], dashed=False), *over, now],
        caption,
        readout=Readout([heading, *parts.arm_phrases(watch, view, truth)], x),
        labels="legend",
        tells_averaging=False,
    )


def lines_table(watch: Watch, axes: tuple[int, ...]) -> list[Table]:
    """Return the data of the figure that `lines` draws, with a row for each value of x."""
    where, view, truth = _seen(watch, axes)
    return parts.view_table(watch.cell.testbed.arm_names(), {"x": where.places()[0]}, view, truth)
