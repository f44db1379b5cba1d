"""Figures of one run over time: the agents' estimates and pulls, and the true means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.agents.base import RESTARTS
from workbench.features.plots.inside import at_context
from workbench.figures.figure import Figure
from workbench.figures.marks import Guides, Layer, Line, Mark
from workbench.figures.readout import Phrase, Readout
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.figures.text import sentences
from workbench.figures.theme import arm_colours, hue
from workbench.figures.watched import main_arms, who
from workbench.kernels.layout import Floats
from workbench.results.contexts.past import at_this_context
from workbench.results.contexts.views import ContextUse, context_use
from workbench.results.watch import Watch
from workbench.testbeds.tie_game import COLOURS as TIE_COLOURS

ESTIMATE = Axis("Estimate Q")
HELD = Axis("Value")
SHARE = Axis("Share of pulls so far", (0, 1), percent=True)
_MOST_RESTARTS = 60  # more would hide the plot


def _most_pulled(watch: Watch) -> int:
    return int(watch.history.counts[-1].argmax())


def _bold(watch: Watch) -> int:
    """Return the arm to draw in bold: the most pulled, or with a context the latest pulled."""
    return watch.arm if watch.cell.problem.has_context else _most_pulled(watch)


def _colours(subject: Subject, watch: Watch, arms: Sequence[int]) -> dict[int, str]:
    """Return a colour for each arm. Without a context, the most pulled gets the agent's."""
    if watch.cell.problem.has_context:
        return {arm: hue(arm) for arm in arms}
    quiet = arm_colours(watch.cell.testbed.arm_names(), arms, subject.theme)
    colours = dict(zip(arms, quiet, strict=True))
    if watch.cell.testbed.arm_names() == TIE_COLOURS:
        return colours  # in the tie game, each arm is itself a colour
    return colours | {_most_pulled(watch): subject.colour(watch.cell)}


def _arm_lines(
    watch: Watch, symbol: str, values: Floats, colours: Mapping[int, str]
) -> dict[int, Line]:
    """Return a line of `values` over time for each arm in `colours`, with the bold one last."""
    names, steps = watch.cell.testbed.arm_names(), watch.history.step.astype(float)
    bold = _bold(watch)
    return {
        arm: Line(
            name=f"{symbol} {names[arm]}",
            keyed=False,
            colour=colours[arm],
            x=steps,
            y=values[:, arm],
            width=2.2 if arm == bold else 1.0,
            end_label=names[arm],
        )
        for arm in sorted(colours, key=lambda arm: arm == bold)
    }


def _restarts(watch: Watch, colours: Mapping[int, str]) -> list[Mark]:
    """Return vertical lines at the steps where the agent reset one of the arms in `colours`."""
    history, names = watch.history, watch.cell.testbed.arm_names()
    if RESTARTS not in history.held:
        return []
    marks: list[Mark] = []
    for arm, colour in colours.items():
        latest = history.held[RESTARTS][:, arm]
        steps = np.unique(latest[latest > 0])[-_MOST_RESTARTS:]
        if len(steps):
            name = f"arm {names[arm]} restarts"
            marks.append(Guides(name=name, colour=colour, x=steps, dashed=False, width=1.4))
    return marks


def _truth(watch: Watch, x: Floats, arm: int, name: str, colour: str, keyed: bool = False) -> Line:
    """Return the line of an arm's true mean over the steps `x`.

    Pass the same `x` array as the other lines use, so that it is divided into bins only once.
    """
    y = watch.history.truth[:, arm]
    if (y == y[0]).all():
        x, y = x[[0, -1]], y[[0, 0]]
        return Line(name=name, keyed=keyed, colour=colour, x=x, y=y, width=1, dashed=True)
    # A mean that changes is drawn solid, since dashes would break it into specks.
    width = 3 if arm == _most_pulled(watch) else 1
    return Line(name=name, keyed=keyed, colour=colour, x=x, y=y, width=width)


def estimates(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of the watched agent's estimates over time, with the true means."""
    watch = at_this_context(watch)
    history, names = watch.history, watch.cell.testbed.arm_names()
    arms, note = main_arms(watch)
    colours = _colours(subject, watch, arms)
    lines = _arm_lines(watch, "Q", history.estimates, colours)
    phrases = [Phrase("Step {}", [history.step])]
    truths: list[Line] = []
    for arm, line in sorted(lines.items()):
        if np.isfinite(watch.record.truth[arm]):
            colour = subject.theme.faded(line.colour, 0.5 if arm == _bold(watch) else 0.62)
            truths.append(_truth(watch, line.x, arm, f"truth {names[arm]}", colour))
            columns = (line.name, line.y, history.truth[:, arm])
            phrases.append(Phrase("{}: {}, truth {}", columns, line))
        else:
            phrases.append(Phrase("{}: {}", (line.name, line.y), line))
    key = f"{'Dashed' if truths[0].dashed else 'Pale'}: the truth." if truths else ""
    restarts = _restarts(watch, colours)
    if restarts:
        key = sentences(key, "Solid upright: a restart.")
    return Figure(
        subject.titled("Q estimates"),
        subject.step_axis(watch.step),
        ESTIMATE,
        [*truths, *lines.values(), *restarts, *subject.step_marks(watch.cell.testbed)],
        sentences(f"{who(watch)}.", at_context(watch), key, note),
        f"Bold: the {'chosen' if watch.cell.problem.has_context else 'most pulled'} arm.",
        readout=Readout(phrases, history.step.astype(float)),
    )


def pulls(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of each arm's share of the watched agent's pulls so far."""
    if watch.cell.agent.has_copies():
        watch = at_this_context(watch)
    history, testbed = watch.history, watch.cell.testbed
    arms, note = main_arms(watch)
    colours = _colours(subject, watch, arms)
    names, steps = testbed.arm_names(), history.step.astype(float)
    totals = np.maximum(history.counts.sum(axis=1), 1)
    base = np.zeros(len(steps))
    layers: list[Mark] = []
    for arm, colour in colours.items():
        share = history.counts[:, arm] / totals
        colour = subject.theme.faded(colour, 0.3 if subject.theme.dark else 0.42)
        layers.append(
            Layer(name=names[arm], keyed=False, colour=colour, x=steps, y=share, base=base)
        )
        base = base + share
    if note:
        rest = history.counts.any(axis=1) - base
        colour = subject.theme.border
        layers.append(Layer(name="others", keyed=False, colour=colour, x=steps, y=rest, base=base))
    captions = [f"{who(watch)}."]
    if watch.cell.problem.has_context:
        captions.append(
            at_context(watch) if watch.cell.agent.has_copies() else "Over all contexts."
        )
    elif np.isfinite(watch.record.truth).all() and not watch.cell.problem.best_arm_varies:
        captions.append(f"Best arm: {names[watch.record.truth.argmax()]}.")
    if (testbed.batch, testbed.delay) != (1, 0):
        captions.append("Counted as their rewards arrive.")
    return Figure(
        subject.titled("Pulls per arm"),
        subject.step_axis(watch.step),
        SHARE,
        [*layers, *_restarts(watch, colours), *subject.step_marks(testbed)],
        sentences(*captions, note),
    )


def held(subject: Subject, watch: Watch) -> Figure:
    """Return the figure of an agent's other values over time, such as its preferences or ε.

    They come from `Agent.held`. If the watched agent has none, another agent in the run is shown.
    """
    holder = next((one for one in (watch, *subject.watches) if one.history.held), None)
    if holder is None:
        words = f"{watch.cell.label} has no preferences, chances, ε or τ to show."
        return Figure("", subject.step_axis(watch.step), HELD, empty=words)
    context = ""
    if holder.cell.agent.has_copies():
        holder = at_this_context(holder)
        context = at_context(holder)
    elif context_use(holder.cell) is not ContextUse.BLIND:
        context = "At each step's own context."
    arms, note = main_arms(holder)
    colours = _colours(subject, holder, arms)
    names = [name for name in holder.history.held if name != RESTARTS]
    panels = [_held_panel(subject, holder, name, colours) for name in names]
    caption = sentences(f"{who(holder)}.", context, note)
    if len(panels) > 1:
        return Figure(subject.titled("What the agent holds"), caption=caption, panels=panels)
    (only,) = panels
    if holder.history.held[only.title].ndim == 1:  # its lines are agents
        caption = f"Run {holder.run + 1:,}."
    return replace(
        only, title=subject.titled(only.title), y=replace(only.y, label=only.title), caption=caption
    )


def _held_panel(subject: Subject, watch: Watch, name: str, colours: Mapping[int, str]) -> Figure:
    """Return a plot over time of the agent's internal value `name`, such as ε.

    It has a line for each arm if the value is per arm, and otherwise a line for each agent.
    """
    values = watch.history.held[name]
    axis = Axis()
    lines: list[Mark]
    if values.ndim > 1:
        lines = list(_arm_lines(watch, name.split()[-1], values, colours).values())
        if values.min() >= 0 and np.allclose(values[-1].sum(), 1):
            axis = Axis(span=(0, 1), percent=True)
    else:
        holders = [one for one in subject.watches or [watch] if name in one.history.held]
        lines = [_agent_line(subject, one, one.history.held[name]) for one in holders]
        axis = Axis(include=(0,))
    marks = [*lines, *_restarts(watch, colours), *subject.step_marks(watch.cell.testbed)]
    return Figure(name, subject.step_axis(watch.step), axis, marks)


def _agent_line(subject: Subject, watch: Watch, values: Floats) -> Line:
    cell, steps = watch.cell, watch.history.step.astype(float)
    colour, shape = subject.setting_colour(cell), subject.shape(cell)
    return Line(name=cell.label, colour=colour, shape=shape, x=steps, y=values)


def one_arm(subject: Subject, watch: Watch) -> Figure:
    """Return a figure that compares the agents' estimates of one arm, in the same run."""
    watch = at_this_context(watch)
    names, truth = watch.cell.testbed.arm_names(), watch.record.truth
    is_known = bool(np.isfinite(truth).all())
    if subject.options.arm is not None and 0 <= subject.options.arm < len(names):
        arm, why = subject.options.arm, ""
    elif is_known:
        arm, why = int(watch.history.truth[0].argmax()), ", the best"
        if truth[arm] < truth.max():
            why = ", the best at first"
    else:
        arm, why = _most_pulled(watch), ", the most pulled"
    traced = [at_this_context(one) for one in subject.watches] or [watch]
    # The roughest curve is drawn first, or it would cover the others.
    traced.sort(key=lambda one: -np.nansum(np.abs(np.diff(one.history.estimates[:, arm]))))
    marks: list[Mark] = []
    for one in traced:
        marks.append(_agent_line(subject, one, one.history.estimates[:, arm]))
        marks += _restarts(one, {arm: subject.setting_colour(one.cell)})
    if is_known:
        steps = watch.history.step.astype(float)
        truth_line = _truth(watch, steps, arm, "truth", subject.theme.ink, keyed=True)
        marks.append(replace(truth_line, width=1.4))
    return Figure(
        subject.titled(f"Estimates of arm {names[arm]}"),
        subject.step_axis(watch.step),
        ESTIMATE,
        [*marks, *subject.step_marks(watch.cell.testbed)],
        sentences(f"Arm {names[arm]}{why}, in run {watch.run + 1:,}.", at_context(watch)),
    )
