"""Everything that the figures of an experiment are made from."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.base.declare import Spec, option
from workbench.engine.cohort import Curves, Outcome
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import REGRET, REWARD, SCORES
from workbench.experiment.sweeps import STEPS, Setting
from workbench.figures.figure import Figure
from workbench.figures.marks import Guides, Mark
from workbench.figures.scale import Axis
from workbench.figures.theme import LIGHT, Theme, agent_colours, setting_colours
from workbench.results.statistics import by_testbed
from workbench.results.watch import Watch
from workbench.testbeds import Testbed

BANDS = {"interval": "95% interval of the mean", "spread": "±1 sd of the runs", "none": ""}
NO_TRUTH = "{} is unknown: nothing here says what the other arms are worth."
_MOST_CURVES = 12
_MOST_SWITCHES = 60
_FEWEST_STEPS = 10  # the least length of an axis of steps while it grows


def _place(help: str) -> Any:
    return option(None, help, whole=True, low=-1, unset="whichever suits")


class Options(Spec):
    """The settings for drawing results. None of them changes a number."""

    log_steps: bool = option(False, "Whether the axis of steps is logarithmic.", forms="flag")
    log_regret: bool = option(False, "Whether the axis of regret is logarithmic.", forms="flag")
    smoothing: int = option(1, "The steps in a moving average.", whole=True, low=0)
    band: str = option("interval", "What a curve's band shows.", forms="", words=tuple(BANDS))
    theory: bool = option(False, "Whether bounds and exact results are drawn.", forms="flag")
    score: str = option(REWARD.name, "What the study shows.", forms="", words=tuple(SCORES))
    across: str | None = option(
        None, "The swept quantity on the study's x axis.", forms="text", unset="whichever suits"
    )
    heat_agent: int | None = _place("The agent of the study's heat map, from 0; −1 for lines.")
    arm: int | None = _place("The arm on which the agents' estimates are compared, from 0.")
    x_feature: int | None = _place("The feature on the policy map's x axis, from 0.")
    y_feature: int | None = _place("The feature on the policy map's y axis, from 0.")


@dataclass(frozen=True, eq=False)
class Subject:
    """The results, the watched run and the settings from which each plot makes its figure."""

    experiment: Experiment  # the one that the curves come from
    outcomes: Sequence[Outcome] = ()
    watch: Watch | None = None
    swept: Experiment | None = None  # the experiment with its sweeps, for the study
    study: Sequence[Outcome] = ()  # the results of the sweep's finished combinations
    # earlier results kept for comparison, with their colours
    ghosts: Sequence[tuple[Outcome, str]] = ()
    cursor: int | None = None  # the step to mark with a line
    options: Options = field(default_factory=Options)
    theme: Theme = LIGHT
    watches: Sequence[Watch] = ()  # the agents that are traced together, `watch` among them
    stage: Callable[[], Figure] | None = None  # makes the figure of the stage
    opening: Watch | None = None  # step 1 before it is played, to show its true means
    is_part: bool = False  # whether it is for one panel, whose title names the testbed
    newer: Sequence[Curves] = ()  # a moving run's curves, which may be ahead of its `outcomes`

    @functools.cached_property
    def _newer_by_cell(self) -> dict[Cell, Curves]:
        return {one.cell: one for one in self.newer}

    def latest(self, outcome: Outcome) -> Curves:
        """Return an outcome's curves as far as they are known, which may be past its step."""
        return self._newer_by_cell.get(outcome.cell, outcome)

    @functools.cached_property
    def _colours(self) -> list[str]:
        return agent_colours([agent.colour for agent in self.experiment.agents])

    def colour(self, cell: Cell) -> str:
        return self.theme.legible(self._colours[cell.agent_index % len(self._colours)])

    @functools.cached_property
    def _setting_colours(self) -> dict[Cell, str]:
        found: dict[Cell, str] = {}
        for group in by_testbed(self.outcomes):
            if len(group) <= _MOST_CURVES:
                cells = [outcome.cell for outcome in group]
                owners = [cell.agent_index for cell in cells]
                found |= zip(cells, setting_colours(self._colours, owners), strict=True)
        return found

    def setting_colour(self, cell: Cell) -> str:
        """Return the curve colour of one agent and setting. Each swept setting has its own."""
        own = self._setting_colours.get(cell)
        return self.theme.legible(own) if own else self.colour(cell)

    def shape(self, cell: Cell) -> int:
        """Return the number of the marker shape for the curve of one agent and setting."""
        return next((shape for one, _, shape in self.shown if one.cell == cell), cell.agent_index)

    def label(self, cell: Cell) -> str:
        return cell.own_label if self.is_part else cell.label

    @property
    def testbed_label(self) -> str:
        """A label for the testbed setting that these results share, for a panel's title."""
        cell = self.outcomes[0].cell
        return ", ".join(cell.phrases(_without_steps(cell))) or cell.testbed_label

    def parts(self) -> list["Subject"]:
        """Split the results into one `Subject` per testbed setting, each for its own panel.

        If the number of steps is swept, only the longest horizon with results is kept.
        """
        groups = by_testbed(self.outcomes)
        if len(groups) == 1 and not groups[0][0].cell.shared:
            return [self]
        longest: dict[Hashable, list[Outcome]] = {}
        for group in groups:
            cell = group[0].cell
            key = tuple(_without_steps(cell).items())
            if key not in longest or cell.steps > longest[key][0].cell.steps:
                longest[key] = group
        return [replace(self, outcomes=one, ghosts=(), is_part=True) for one in longest.values()]

    def knows(self, column: str) -> bool:
        """Tell whether any result has values for this curve.

        Regret, for example, has none if the true means of the arms are unknown.
        """
        return any(np.isfinite(outcome.curve(column)[[0, -1]]).any() for outcome in self.outcomes)

    @functools.cached_property
    def best_only(self) -> bool:
        """Whether there are so many settings that only each agent's best one is drawn."""
        return len(self.outcomes) > max(_MOST_CURVES, len(self.experiment.agents))

    @functools.cached_property
    def shown(self) -> list[tuple[Outcome, str, int]]:
        """The outcomes to draw, each with its colour and marker."""
        visible = [one for one in self.outcomes if not one.cell.agent.hidden]
        if self.best_only:
            best = {one.cell.agent_index: one for one in sorted(visible, key=_merit)}
            visible = [best[index] for index in sorted(best)]
        elif len({one.cell.agent_index for one in visible}) < len(visible):
            return [(one, self.setting_colour(one.cell), at) for at, one in enumerate(visible)]
        return [(one, self.colour(one.cell), one.cell.agent_index) for one in visible]

    @functools.cached_property
    def testbeds(self) -> list[Testbed]:
        """The settings of the testbed that have results, or all of them if none has yet."""
        cells = [outcome.cell for outcome in self.outcomes] or self.experiment.cells
        return list({cell.testbed_index: cell.testbed for cell in cells}.values())

    @property
    def horizon(self) -> int:
        horizons = (outcome.cell.problem.horizon for outcome in self.outcomes)
        return max(horizons, default=self.experiment.steps)

    def titled(self, name: str) -> str:
        """Return a plot's name followed by the experiment's title."""
        title = self.experiment.title
        return f"{name} · {title}" if title else name

    @property
    def size_note(self) -> str:
        """A footnote with the number of runs, the seed and the testbeds' notes."""
        runs = self.experiment.runs
        size = f"{runs:,} {'run' if runs == 1 else 'runs'}, seed {self.experiment.seed}."
        notes = dict.fromkeys(note for testbed in self.testbeds for note in testbed.notes())
        return " ".join([size, *notes])

    def step_axis(self, reached: int | None = None) -> Axis:
        """Return the x axis for steps. During a run it grows in stages, to stay well filled.

        `reached` is the last step to be drawn. By default it is the last step of the results.
        """
        last = self.horizon
        if reached is None:
            reached = max((one.step for one in self.newer or self.outcomes), default=0)
        for factor in itertools.cycle((2, 2.5, 2)):
            if not (reached and max(reached, _FEWEST_STEPS) * factor <= last):
                break
            last = math.ceil(last / factor)
        span = (1.0, float(max(last, 2)))
        return Axis("Step", span, log=self.options.log_steps, whole=True)

    def step_marks(self, testbed: Testbed | None = None) -> list[Mark]:
        """Return vertical lines where the means switch or the arms change, and at the cursor.

        The switches are those of `testbed`, or by default those of the results' testbeds.
        """
        testbeds = [testbed] if testbed else self.testbeds
        drifts = (one.motion() for one in testbeds)
        jumps = (drift.switches(self.horizon)[: _MOST_SWITCHES + 1] for drift in drifts if drift)
        switches = sorted({step + 0.5 for steps in jumps for step in steps})
        changes = {step for one in testbeds for step in one.changes_of_arms()}
        comings = sorted(step + 0.5 for step in changes if step < self.horizon)
        colour = self.theme.faded(self.theme.muted, 0.45)
        marks: list[Mark] = [
            Guides(name=name, colour=colour, x=steps)
            for name, steps in (("switch", switches), ("arms change", comings))
            if 0 < len(steps) <= _MOST_SWITCHES
        ]
        if self.cursor:
            marks.append(Guides(colour=self.theme.muted, x=[self.cursor], dashed=False))
        return marks


def _without_steps(cell: Cell) -> Setting:
    return {key: value for key, value in cell.shared.items() if key != STEPS}


def _merit(outcome: Outcome) -> float:
    regret = float(outcome.score(REGRET.name).mean())
    return float(outcome.score(REWARD.name).mean()) if math.isnan(regret) else -regret
