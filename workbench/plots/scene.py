"""Everything that the figures of an experiment are made from."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.analysis.watch import Watch
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.plots.marks import Mark, Rules
from workbench.plots.scale import Axis
from workbench.plots.theme import LIGHT, Theme, agent_colours, blend
from workbench.testbeds import Testbed

BANDS = {"interval": "95% interval of the mean", "spread": "±1 sd of the runs", "none": ""}
SCORES = {
    "reward": "Average reward",
    "regret": "Regret",
    "optimal": "Optimal action",
    "correct": "Names a best arm",
    "discounted_return": "Discounted return",
    "bias": "Bias of the named arm",
}
_MOST_CURVES, _MOST_SWITCHES = 12, 60


@dataclass(frozen=True)
class Options:
    """How results are drawn. None of it changes a number."""

    log_steps: bool = False
    log_regret: bool = False
    smoothing: int = 1
    band: str = "interval"
    theory: bool = False
    score: str = "reward"
    heat_agent: int | None = None  # whose heat map the study shows; −1 for lines, None to suit


@dataclass(frozen=True, eq=False)
class Scene:
    experiment: Experiment  # what the curves are of
    outcomes: Sequence[Outcome] = ()
    watch: Watch | None = None
    swept: Experiment | None = None
    study: Sequence[Outcome] = ()  # the finished cells of `swept`
    ghosts: Sequence[tuple[Outcome, str]] = ()  # each with its colour
    cursor: int | None = None
    options: Options = field(default_factory=Options)
    theme: Theme = LIGHT

    @functools.cached_property
    def _colours(self) -> list[str]:
        return agent_colours([agent.colour for agent in self.experiment.agents])

    def colour(self, cell: Cell) -> str:
        return self.theme.legible(self._colours[cell.agent_index % len(self._colours)])

    @functools.cached_property
    def best_only(self) -> bool:
        return len(self.outcomes) > max(_MOST_CURVES, len(self.experiment.agents))

    @functools.cached_property
    def shown(self) -> list[tuple[Outcome, str, int]]:
        """The outcomes to draw, each with its colour and marker."""
        visible = [one for one in self.outcomes if not one.cell.agent.hidden]
        if self.best_only:
            first = self.outcomes[0].cell.testbed_index  # regrets compare only on one testbed
            rivals = (one for one in visible if one.cell.testbed_index == first)
            ranked = sorted(rivals, key=lambda one: -one.score("regret").mean())
            best = {one.cell.agent_index: one for one in ranked}
            visible = [best[index] for index in sorted(best)]
        elif self.experiment.swept:
            return [(one, self._shade(one.cell), shape) for shape, one in enumerate(visible)]
        return [(one, self.colour(one.cell), one.cell.agent_index) for one in visible]

    def _shade(self, cell: Cell) -> str:
        """An agent's settings go from a dark to a pale shade of its colour."""
        own = [one for one in self.experiment.cells if one.agent_index == cell.agent_index]
        place = (own.index(cell) + 0.5) / len(own) - 0.5
        return blend(self.colour(cell), "#ffffff" if place > 0 else "#000000", 1.2 * abs(place))

    @functools.cached_property
    def testbeds(self) -> list[Testbed]:
        """Each setting of the testbed that is on show."""
        cells = [outcome.cell for outcome, _, _ in self.shown] or self.experiment.cells
        return list({cell.testbed_index: cell.testbed for cell in cells}.values())

    def titled(self, name: str) -> str:
        title = self.experiment.title
        return f"{name} · {title}" if title else name

    @property
    def size_note(self) -> str:
        runs = self.experiment.runs
        size = f"{runs:,} run{'s' * (runs > 1)}, seed {self.experiment.seed}."
        notes = dict.fromkeys(note for testbed in self.testbeds for note in testbed.notes())
        return " ".join([size, *notes])

    def step_axis(self) -> Axis:
        """The first steps of a run would be a sliver, so the axis grows tenfold as it must."""
        last, reached = self.experiment.steps, max((one.step for one in self.outcomes), default=0)
        while 0 < reached * 10 <= last >= 100:
            last = -(-last // 10)
        span = (1.0, float(max(last, 2)))
        return Axis("Step", span, log=self.options.log_steps, whole=True)

    def step_marks(self) -> list[Mark]:
        """Where the means switch, and the step that is being looked at."""
        theme = self.theme
        drifts = filter(None, (testbed.motion() for testbed in self.testbeds))
        steps = self.experiment.steps
        switches = sorted(
            {at for one in drifts for at in one.switches(steps)[: _MOST_SWITCHES + 1]}
        )
        marks: list[Mark] = []
        if 0 < len(switches) <= _MOST_SWITCHES:
            at = [step + 0.5 for step in switches]
            marks.append(Rules(name="switch", colour=theme.faded(theme.muted, 0.3), x=at))
        if self.cursor:
            marks.append(Rules(colour=theme.ink, x=[self.cursor], dashed=False))
        return marks
