"""Figures of one run over time: what its agents held, beside the truth."""

from collections.abc import Sequence

import numpy as np

from workbench.analysis.watch import Watch
from workbench.kernels.layout import Floats
from workbench.plots.figure import Figure
from workbench.plots.inside import main_arms, who
from workbench.plots.marks import Layer, Line, Mark
from workbench.plots.readout import Phrase, Readout
from workbench.plots.scale import Axis
from workbench.plots.scene import Scene
from workbench.plots.theme import arm_colours
from workbench.plots.words import sentences

ESTIMATE = Axis("Estimate Q")
SHARE = Axis("Share of pulls so far", (0, 1), percent=True)


def _most_pulled(watch: Watch) -> int:
    return int(watch.history.counts[-1].argmax())


def _colours(scene: Scene, watch: Watch, arms: Sequence[int]) -> dict[int, str]:
    """The most pulled arm wears its agent's colour."""
    quiet = arm_colours(watch.cell.testbed.arm_names(), arms, scene.theme)
    colours = dict(zip(arms, quiet, strict=True))
    return colours | {_most_pulled(watch): scene.colour(watch.cell)}


def _arm_lines(scene: Scene, watch: Watch, symbol: str, values: Floats) -> dict[int, Line]:
    """A line for each main arm. The bold one is last, so that it lies on top."""
    arms, _ = main_arms(watch)
    names, steps = watch.cell.testbed.arm_names(), watch.history.step.astype(float)
    colours, bold = _colours(scene, watch, arms), _most_pulled(watch)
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
        for arm in sorted(arms, key=lambda arm: arm == bold)
    }


def _truth(watch: Watch, arm: int, name: str, colour: str, keyed: bool = False) -> Line:
    x, y = watch.history.step.astype(float), watch.history.truth[:, arm]
    if (y == y[0]).all():
        x, y = x[[0, -1]], y[[0, 0]]
        return Line(name=name, keyed=keyed, colour=colour, x=x, y=y, width=1, dashed=True)
    # Dashes would break a wandering line into specks.
    width = 3 if keyed or arm == _most_pulled(watch) else 1
    return Line(name=name, keyed=keyed, colour=colour, x=x, y=y, width=width)


def estimates(scene: Scene, watch: Watch) -> Figure:
    history, names = watch.history, watch.cell.testbed.arm_names()
    lines = _arm_lines(scene, watch, "Q", history.estimates)
    phrases = [Phrase("Step {}", [history.step])]
    truths: list[Line] = []
    for arm, line in sorted(lines.items()):
        if np.isfinite(watch.record.truth[arm]):
            colour = scene.theme.faded(line.colour, 0.5 if arm == _most_pulled(watch) else 0.62)
            truths.append(_truth(watch, arm, f"truth {names[arm]}", colour))
            columns = (line.name, line.y, history.truth[:, arm])
            phrases.append(Phrase("{}: {}, truth {}", columns, line))
        else:
            phrases.append(Phrase("{}: {}", (line.name, line.y), line))
    key = f"{'Dashed' if truths[0].dashed else 'Pale'}: the truth." if truths else ""
    return Figure(
        scene.titled("Q estimates"),
        scene.step_axis(),
        ESTIMATE,
        [*truths, *lines.values(), *scene.step_marks(watch.cell.testbed)],
        sentences(f"{who(watch)}.", key, main_arms(watch)[1]),
        "Bold: the most pulled arm.",
        readout=Readout(phrases, history.step.astype(float)),
    )


def pulls(scene: Scene, watch: Watch) -> Figure:
    (arms, note), history, testbed = main_arms(watch), watch.history, watch.cell.testbed
    names, steps = testbed.arm_names(), history.step.astype(float)
    totals = np.maximum(history.counts.sum(axis=1), 1)
    base = np.zeros(len(steps))
    layers: list[Mark] = []
    for arm, colour in _colours(scene, watch, arms).items():
        share = history.counts[:, arm] / totals
        colour = scene.theme.faded(colour, 0.3 if scene.theme.dark else 0.42)
        layers.append(
            Layer(name=names[arm], keyed=False, colour=colour, x=steps, y=share, base=base)
        )
        base = base + share
    if note:
        rest, colour = history.counts.any(axis=1) - base, scene.theme.border
        layers.append(Layer(name="others", keyed=False, colour=colour, x=steps, y=rest, base=base))
    captions = [f"{who(watch)}."]
    if np.isfinite(watch.record.truth).all():
        captions.append(f"Best arm: {names[watch.record.truth.argmax()]}.")
    if (testbed.batch, testbed.delay) != (1, 0):
        captions.append("Counted as their rewards arrive.")
    return Figure(
        scene.titled("Pulls per arm"),
        scene.step_axis(),
        SHARE,
        [*layers, *scene.step_marks(testbed)],
        sentences(*captions, note),
    )


def one_arm(scene: Scene, watch: Watch) -> Figure:
    """Each traced agent's estimate of one arm. They share the run, and so the truth."""
    names, truth = watch.cell.testbed.arm_names(), watch.record.truth
    is_known = bool(np.isfinite(truth).all())
    if scene.options.arm is not None and scene.options.arm < len(names):
        arm, why = scene.options.arm, ""
    elif is_known:
        arm, why = int(watch.history.truth[0].argmax()), ", the best"
        if truth[arm] < truth.max():
            why = ", the best at first"
    else:
        arm, why = _most_pulled(watch), ", the most pulled"
    marks: list[Mark] = []
    if is_known:
        marks.append(_truth(watch, arm, "truth", scene.theme.faded(scene.theme.muted, 0.3), True))
    marks += [
        Line(
            name=one.cell.label,
            colour=scene.colour(one.cell),
            shape=one.cell.agent_index,
            x=one.history.step.astype(float),
            y=one.history.estimates[:, arm],
        )
        for one in scene.watches or [watch]
    ]
    return Figure(
        scene.titled(f"Estimates of arm {names[arm]}"),
        scene.step_axis(),
        ESTIMATE,
        [*marks, *scene.step_marks(watch.cell.testbed)],
        f"Arm {names[arm]}{why}, in run {watch.run + 1:,}.",
    )
