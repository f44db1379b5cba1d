"""Figures of the watched agent at one step: its intervals, probabilities and beliefs."""

from dataclasses import replace

import numpy as np

from workbench.agents.beliefs import Belief, BetaBelief
from workbench.base.numerals import chance_label
from workbench.figures.figure import Figure
from workbench.figures.marks import DIAMOND, Area, Bars, Guides, Mark, Points
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.figures.text import sentences
from workbench.figures.theme import arm_colours
from workbench.figures.watched import arm_axis, main_arms, who_and_when
from workbench.kernels.layout import Floats
from workbench.results.context_words import context_words
from workbench.results.watch import Watch, best_on_offer

PROBABILITY = Axis("Probability", (0, 1), percent=True)
BELIEF_AXES = Axis("Mean reward"), Axis("Density", include=(0,))


def at_context(watch: Watch) -> str:
    """Return a sentence that names the step's context, or an empty text if there is none."""
    if not watch.cell.problem.has_context:
        return "For this step's features." if watch.cell.problem.has_fresh_features else ""
    return f"For {context_words(watch.cell.testbed, watch.record.choosing)}."


def _chosen(subject: Subject, watch: Watch) -> Mark:
    colour = subject.colour(watch.cell)
    return Guides(name="chosen", colour=colour, x=[watch.arm + 1], column=True, width=1.2)


def intervals(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of each arm's estimate and interval at the watched step."""
    agent, moment, theme = watch.cell.agent, watch.record.choosing, subject.theme
    names, truth = watch.cell.testbed.arm_names(), watch.record.truth
    colour = subject.colour(watch.cell)
    with np.errstate(all="ignore"):
        lower, upper, name = watch.intervals()
        low, high = (np.where(np.isfinite(end), end, np.nan) for end in (lower, upper))
        values, counts = agent.estimates(moment), agent.counts(moment)
    x = np.arange(1.0, len(names) + 1)
    chosen = [watch.arm]
    pale = theme.faded(colour, 0.55)
    size = 1.0 if len(names) <= 40 else 0.55
    bars = Bars(name="interval", keyed=False, colour=pale, x=x, low=low, high=high, widest=4)
    estimates = Points(name="estimate", colour=colour, x=x, y=values, size=9 * size)
    # One regression for all arms knows about those that it has not tried, too.
    is_shared = agent.traits.fits_regressions and watch.cell.problem.arm_features > 0
    is_untried = (counts == 0) & moment.available & (not is_shared)
    marks: list[Mark] = [
        _chosen(subject, watch),
        Guides(colour=theme.border, x=x[is_untried], word="untried"),
        Guides(colour=theme.border, x=x[~moment.available], word="away"),
        bars,
        Bars(colour=colour, x=x[chosen], low=low[chosen], high=high[chosen], widest=4),
        estimates,
    ]
    phrases = [
        Phrase("Arm {}, N = {}", (names, counts)),
        Phrase("interval: {} to {}", (low, high), bars),
        Phrase("estimate: {}", [values], estimates),
    ]
    if np.isfinite(truth).any():
        marks.append(
            Points(name="truth", colour=theme.ink, x=x, y=truth, shape=DIAMOND, size=5.5 * size)
        )
        phrases.append(Phrase("truth: {}", [truth], marks[-1]))
    return Figure(
        subject.titled("Intervals"),
        arm_axis(names),
        Axis("Reward"),
        marks,
        sentences(f"{who_and_when(watch)}: {name}.", at_context(watch)),
        readout=Readout(phrases, x),
    )


def probabilities(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of each arm's probability of being pulled at the watched step."""
    names, chances = watch.cell.testbed.arm_names(), watch.chances
    x = np.arange(1.0, len(names) + 1)
    best = best_on_offer(watch.record)
    chosen = [watch.arm]
    colour = subject.colour(watch.cell)
    are_few = len(names) <= 20
    bars = Bars(
        name="probability",
        keyed=False,
        colour=subject.theme.faded(colour, 0.5),
        x=x,
        low=0 * x,
        high=chances,
        from_zero=True,
        words=[chance_label(chance) if chance else "" for chance in chances] if are_few else (),
    )
    marks: list[Mark] = [
        _chosen(subject, watch),
        bars,
        Bars(colour=colour, x=x[chosen], low=np.zeros(1), high=chances[chosen]),
    ]
    if best.any():
        ink = subject.theme.ink
        marks.append(Points(name="best arm", colour=ink, x=x[best], y=chances[best], shape=DIAMOND))
    return Figure(
        subject.titled("Action probabilities"),
        arm_axis(names),
        PROBABILITY if are_few else replace(PROBABILITY, span=None),
        marks,
        sentences(f"{who_and_when(watch)}: {watch.chances_name}.", at_context(watch)),
        readout=Readout([Phrase("Arm {}: {}%", (names, (100 * chances).round(1)), bars)], x),
    )


def _support(belief: Belief) -> tuple[float, float]:
    if isinstance(belief, BetaBelief):
        return belief.low, belief.low + belief.span
    return -np.inf, np.inf


def _density(belief: Belief, arm: int, low: float, high: float) -> tuple[Floats, Floats]:
    """Return x and y of a closed outline of the density of the belief about an arm's mean.

    It reaches somewhat beyond the interval from `low` to `high`.
    """
    margin = 0.4 * (high - low)
    first, last = np.clip([low - margin, high + margin], *_support(belief))
    x = np.linspace(first, last, 61)
    return np.concatenate(([first], x, [last])), np.concatenate(([0], belief.density(arm, x), [0]))


def beliefs(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of the agent's distribution for each arm's mean."""
    agent, theme = watch.cell.agent, subject.theme
    arms, note = main_arms(watch)
    names, truth = watch.cell.testbed.arm_names(), watch.record.truth
    colours = dict(zip(arms, arm_colours(names, arms, theme), strict=True))
    colours[watch.arm] = subject.colour(watch.cell)
    areas: list[Mark] = []
    truths: list[Mark] = []
    with np.errstate(all="ignore"):
        belief = agent.belief(watch.record.choosing)
        low, high = belief.interval()
        for arm in sorted(colours, key=lambda arm: arm == watch.arm):
            if not low[arm] < high[arm]:
                continue
            x, y = _density(belief, arm, low[arm], high[arm])
            opacity, edge = (0.22, 2.0) if arm == watch.arm else (0.07, 1.0)
            colour = colours[arm]
            areas.append(
                Area(
                    name=names[arm],
                    keyed=False,
                    colour=colour,
                    x=x,
                    y=y,
                    opacity=opacity,
                    edge=edge,
                    word=names[arm],
                )
            )
            truths.append(Points(colour=colour, x=truth[[arm]], y=np.zeros(1), shape=DIAMOND))
    if not areas:
        return Figure("", *BELIEF_AXES, empty="No arm has paid yet, so every belief is still flat.")
    captions = [f"{who_and_when(watch)}: {agent.belief_name()}.", at_context(watch)]
    if np.isfinite(truth).any():
        captions.append("◆\u00a0truth.")
    if len(areas) < len(colours):
        captions.append(f"{len(colours) - len(areas)} still flat.")
    caption = sentences(*captions, note)
    return Figure(
        subject.titled("Beliefs"), *BELIEF_AXES, [*areas, *truths], caption, "Bold: chosen."
    )
