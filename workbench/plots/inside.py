"""Figures of the watched agent in one run: what it holds, beside the truth."""

from collections.abc import Sized

import numpy as np
from numpy.typing import NDArray

from workbench.agents.beliefs import Belief, BetaBelief
from workbench.analysis.watch import Watch
from workbench.plots.figure import Figure
from workbench.plots.marks import DIAMOND, Area, Bars, Layer, Line, Mark, Points, Rules
from workbench.plots.readout import Phrase, Readout
from workbench.plots.scale import Axis
from workbench.plots.scene import Scene
from workbench.plots.theme import arm_colours

_MOST_ARMS = 12


def arm_axis(names: tuple[str, ...], label: str = "Arm") -> Axis:
    numbered = len(names) > 20 and names[-1] == str(len(names))
    ticks = None if numbered else {at + 1.0: name for at, name in enumerate(names)}
    return Axis(label, (0.5, len(names) + 0.5), whole=True, names=ticks, grid=False)


def _main_arms(watch: Watch) -> tuple[NDArray[np.intp], str]:
    """Few enough to tell apart, with a note if that is not all."""
    counts, truth = watch.history.counts[-1], watch.record.truth
    if len(counts) <= _MOST_ARMS:
        return np.arange(len(counts)), ""
    merit = counts + np.where(np.arange(len(counts)) == truth.argmax(), np.inf, 0)
    arms = np.sort(np.argsort(-merit, kind="stable")[:8])
    return arms, f" The best and the most pulled of {len(counts):,} arms."


def _who(watch: Watch, at_step: bool) -> str:
    return f"{watch.cell.label}, run {watch.run + 1:,}{f', step {watch.step:,}' * at_step}"


def estimates(scene: Scene, watch: Watch) -> Figure:
    (arms, note), history, theme = _main_arms(watch), watch.history, scene.theme
    names, steps = watch.cell.testbed.arm_names(), history.step.astype(float)
    moves = watch.cell.testbed.motion() is not None
    ends = np.array(scene.step_axis().span)
    truths: list[Mark] = []
    lines: list[Mark] = []
    for arm, colour in zip(arms, arm_colours(names, list(arms), theme), strict=True):
        x, y, name = steps, history.truth[:, arm], names[arm]
        if not moves:
            x, y = ends, y[[0, 0]]
        truths.append(
            Line(
                name=f"truth {name}",
                keyed=False,
                colour=theme.faded(colour, 0.62 if moves else 0.35),
                x=x,
                y=y,
                width=3 if moves else 1,  # dashes would break a wandering line into specks
                dashed=not moves,
                resolution=3,
            )
        )
        y = history.estimates[:, arm]
        lines.append(
            Line(
                name=f"Q {name}",
                keyed=False,
                colour=colour,
                x=steps,
                y=y,
                width=1.3,
                end_label=name,
            )
        )

    phrases = [Phrase("Step {}", [steps])]
    for arm, line in zip(arms, lines, strict=True):
        columns = (line.name, history.estimates[:, arm], history.truth[:, arm])
        phrases.append(Phrase("{}: {}, truth {}", columns, line))
    readout = Readout(phrases, steps)
    return Figure(
        scene.titled("Q estimates"),
        scene.step_axis(),
        Axis("Estimate Q"),
        [*truths, *lines, *scene.step_marks()],
        f"{_who(watch, False)}. {'Pale' if moves else 'Dashed'}: the true means.{note}",
        readout=readout,
    )


def pulls(scene: Scene, watch: Watch) -> Figure:
    (arms, note), history = _main_arms(watch), watch.history
    names, steps = watch.cell.testbed.arm_names(), history.step.astype(float)
    totals = np.maximum(history.counts.sum(axis=1), 1)
    base, layers = np.zeros(len(steps)), list[Mark]()
    for arm, colour in zip(arms, arm_colours(names, list(arms), scene.theme), strict=True):
        share = history.counts[:, arm] / totals
        colour = scene.theme.faded(colour, 0.1 if scene.theme.dark else 0.25)
        layers.append(Layer(name=names[arm], colour=colour, x=steps, y=share, base=base))
        base = base + share
    if note:
        rest = history.counts.any(axis=1) - base
        layers.append(Layer(name="others", colour="#b8bfca", x=steps, y=rest, base=base))
    testbed = watch.cell.testbed
    waits = " Counted as their rewards arrive." * ((testbed.batch, testbed.delay) != (1, 0))
    return Figure(
        scene.titled("Pulls per arm"),
        scene.step_axis(),
        Axis("Share of pulls so far", (0, 1), percent=True),
        [*layers, *scene.step_marks()],
        f"{_who(watch, False)}. Best arm: {names[watch.record.truth.argmax()]}.{note}{waits}",
    )


def _lit(scene: Scene, watch: Watch) -> Mark:
    return Rules(name="chosen", colour=scene.theme.lit, x=[watch.arm + 1], column=True)


def arm_at(x: float, arms: Sized) -> int:
    """From 0, for a place on an `arm_axis`."""
    return min(max(round(x), 1), len(arms)) - 1


def intervals(scene: Scene, watch: Watch) -> Figure:
    agent, m, theme = watch.cell.agent, watch.record.choosing, scene.theme
    names, colour, truth = (
        watch.cell.testbed.arm_names(),
        scene.colour(watch.cell),
        watch.record.truth,
    )
    with np.errstate(all="ignore"):
        low, high = (np.where(np.isfinite(end), end, np.nan) for end in agent.intervals(m))
        values, counts = agent.estimates(m), agent.counts(m)
    x = np.arange(1.0, len(names) + 1)
    marks: list[Mark] = [
        _lit(scene, watch),
        Rules(colour=theme.faded(theme.muted), x=x[counts == 0], word="untried"),
        Bars(name="interval", colour=theme.faded(colour, 0.55), x=x, low=low, high=high, widest=9),
        Points(name="estimate", colour=colour, x=x, y=values, size=9),
        Points(name="truth", colour=theme.ink, x=x, y=truth, shape=DIAMOND, size=6),
    ]
    phrases = [
        Phrase("Arm {}, N = {}", (names, counts)),
        Phrase("interval: {} to {}", (low, high), marks[2]),
        Phrase("estimate: {}", [values], marks[3]),
        Phrase("truth: {}", [truth], marks[4]),
    ]
    readout = Readout(phrases, x)
    return Figure(
        scene.titled("Intervals"),
        arm_axis(names),
        Axis("Reward"),
        marks,
        f"{_who(watch, True)}: {agent.interval_name()}.",
        readout=readout,
    )


def probabilities(scene: Scene, watch: Watch) -> Figure:
    names, chances, truth = watch.cell.testbed.arm_names(), watch.chances, watch.record.truth
    x, best = np.arange(1.0, len(names) + 1), truth == truth.max()
    bars = Bars(
        name="probability",
        colour=scene.colour(watch.cell),
        x=x,
        low=0 * x,
        high=chances,
        from_zero=True,
    )
    stars = Points(
        name="best arm", colour=scene.theme.ink, x=x[best], y=chances[best], shape=DIAMOND
    )
    readout = Readout([Phrase("Arm {}: {}%", (names, (100 * chances).round(1)), bars)], x)
    return Figure(
        scene.titled("Action probabilities"),
        arm_axis(names),
        Axis("Probability", (0, 1) if len(names) <= 20 else None, percent=True),
        [_lit(scene, watch), bars, stars],
        f"{_who(watch, True)}: {watch.chances_name}.",
        readout=readout,
    )


def _support(belief: Belief) -> tuple[float, float]:
    if isinstance(belief, BetaBelief):
        return belief.low, belief.low + belief.span
    return -np.inf, np.inf


def beliefs(scene: Scene, watch: Watch) -> Figure:
    (arms, note), agent, theme = _main_arms(watch), watch.cell.agent, scene.theme
    names, truth = watch.cell.testbed.arm_names(), watch.record.truth
    marks: list[Mark] = []
    unknown = []
    with np.errstate(all="ignore"):
        belief = agent.belief(watch.record.choosing)
        low, high = belief.interval()
        for arm, colour in zip(arms, arm_colours(names, list(arms), theme), strict=True):
            if not low[arm] < high[arm]:
                unknown.append(arm)
                continue
            margin = 0.4 * (high[arm] - low[arm])
            ends = np.clip([low[arm] - margin, high[arm] + margin], *_support(belief))
            x = np.linspace(ends[0], ends[1], 61)
            x, y = np.pad(x, 1, "edge"), np.pad(belief.density(arm, x), 1)
            chosen = arm == watch.arm
            opacity, edge = (0.45, 2.0) if chosen else (0.1, 1.0)
            marks.append(Area(name=names[arm], colour=colour, x=x, y=y, opacity=opacity, edge=edge))
            marks.append(Points(colour=colour, x=truth[[arm]], y=np.zeros(1), shape=DIAMOND))
    if not marks:
        return Figure(empty="No arm has paid yet, so every belief is still flat.")
    flat = f" {len(unknown)} still flat." * bool(unknown)
    return Figure(
        scene.titled("Beliefs"),
        Axis("Mean reward"),
        Axis("Density", include=(0,)),
        marks,
        f"{_who(watch, True)}: {agent.belief_name()}. Bold: chosen. ◆\u00a0truth.{flat}{note}",
    )
