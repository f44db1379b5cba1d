"""Runs a scene with one seed and one position of its sliders, and gives the numbers from it."""

import functools
from collections.abc import Mapping

import numpy as np

from workbench.base.background import checkpoint
from workbench.base.data_table import Table
from workbench.base.declare import InputError, nearest
from workbench.base.declare.errors import quoted
from workbench.base.numerals import counted
from workbench.engine.cohort import Outcome
from workbench.engine.simulation import Simulation
from workbench.experiment import Experiment
from workbench.features.lessons.expression import Value, single
from workbench.features.lessons.faults import LessonError, on_line
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.prose import Numbers, Passage
from workbench.results.report import Report
from workbench.results.watch import run_by_rank

_SLICE_SECONDS = 0.05
_MOST_TRACED = 3_000_000  # steps × arms


class SceneRun:
    """One run of a scene, which is also the `Scope` of its expressions.

    It simulates only when a result is first needed, so never for a scene that has only formulas.

    Args:
        scene: what to run.
        seed: the student's seed, or None for the file's.
        sliders: the values of the sliders that have moved.
        previous: an earlier run. Its agents are not simulated again if no slider changed them.
    """

    def __init__(
        self,
        scene: Scene,
        seed: int | None = None,
        sliders: Mapping[str, float] | None = None,
        *,
        previous: "SceneRun | None" = None,
    ) -> None:
        self.scene = scene
        self.sliders = scene.starts | dict(sliders or {})
        self._seed = None if scene.same_luck else seed
        self._simulation: Simulation | None = previous._simulation if previous else None
        self._named: dict[str, Value] = {}
        self._tables: dict[tuple[str, str], Table] = {}

    @functools.cached_property
    def experiment(self) -> Experiment:
        """The scene's experiment, with the sliders' values and the student's seed."""
        if self.scene.template is None:
            raise InputError("this needs an [experiment], and the scene has none")
        return self.scene.template.experiment(self, self._seed)

    @functools.cached_property
    def outcomes(self) -> list[Outcome]:
        """The outcome of each cell. The first use of this runs the simulation."""
        experiment = self.experiment
        with on_line(self.scene.lines["experiment"]):
            self._simulation = Simulation(experiment, self._simulation)
            while self._simulation.step < experiment.steps:
                checkpoint()
                self._simulation.advance(experiment.steps, _SLICE_SECONDS)
        return self._simulation.outcomes()

    def _outcomes_of(self, agent: str) -> list[Outcome]:
        """Return an agent's outcomes, of which a sweep has several. "" means the only agent."""
        names = self.experiment.names()
        if not agent and len(names) > 1:
            raise InputError(f"name the agent; {nearest('', names)}")
        found = [one for one in self.outcomes if agent in ("", one.cell.name, one.cell.label)]
        if not found:
            raise InputError(f"no agent is named {quoted(agent)}; {nearest(agent, names)}")
        return found

    @functools.cached_property
    def watched(self) -> Outcome:
        """The outcome of the agent that the plots of one run show."""
        with on_line(self.scene.lines["watch"]):
            return self._outcomes_of(self.scene.watch)[0] if self.scene.watch else self.outcomes[0]

    @functools.cached_property
    def watched_run(self) -> int:
        """The run that the stage and the plots of one run show, counted from 0."""
        if isinstance(self.scene.run, str):
            return run_by_rank(self.watched, self.scene.run)
        if self.scene.run > self.experiment.runs:
            reason = f"run: the experiment has only {counted(self.experiment.runs, 'run')}"
            raise LessonError(self.scene.lines["run"], reason)
        return self.scene.run - 1

    @functools.cached_property
    def watched_step(self) -> int:
        """The step that the stage and the plots of one run show, counted from 1."""
        last = self.experiment.steps
        step = self.scene.step.number(self) if self.scene.step else last
        if not 1 <= step <= last:
            raise LessonError(self.scene.lines["step"], f"step: must be from 1 to {last:,}")
        return int(step)

    def named(self, name: str) -> Value:
        if name in self.sliders:
            return np.asarray(self.sliders[name], float)
        if name not in self.scene.values:
            return np.asarray(getattr(self.experiment, name), float)
        if name not in self._named:
            self._named[name] = self.scene.values[name].value(self)
        return self._named[name]

    def _table(self, function: str, agent: str) -> Table:
        """Return the table that `score`, `each`, `curve` or `trace` reads, as it is exported."""
        outcomes = self._outcomes_of(agent)
        report = Report(self.experiment, outcomes)
        if function == "score":
            return report.summary
        if len(outcomes) > 1:
            label = quoted(outcomes[0].cell.label)
            raise InputError(f"{function}() needs one setting of a sweep, such as {label}")
        if function == "trace":
            if self.experiment.steps * outcomes[0].cell.problem.arms > _MOST_TRACED:
                raise InputError(f"trace() needs steps × arms of at most {_MOST_TRACED:,}")
            return report.trace(self.watched_run + 1)
        return report.runs if function == "each" else report.curves

    def result(self, function: str, arguments: list[Value]) -> Value:
        """Work out `score`, `each`, `curve` or `trace`.

        The arguments are a column's name, perhaps an agent, and perhaps a first and a last step.
        """
        words = [one for one in arguments[:2] if isinstance(one, str)]
        steps = [single(one) for one in arguments[len(words) :]]
        if not words or len(steps) > (2 if function in ("curve", "trace") else 0):
            raise InputError(f'write it like {function}("reward", "the agent\'s name")')
        column = words[0]
        agent = words[1] if len(words) > 1 else ""
        if (function, agent) not in self._tables:
            self._tables[function, agent] = self._table(function, agent)
        table = self._tables[function, agent]
        columns = [name for name in table if np.asarray(table[name]).dtype.kind in "fiub"]
        if column not in columns:
            raise InputError(f"{function}() has no {quoted(column)}; {nearest(column, columns)}")
        values = np.asarray(table[column], float)
        if not steps:
            return values.squeeze()
        if not 1 <= steps[0] <= steps[-1] <= len(values):
            raise InputError(f"{function}() needs steps from 1 to {len(values):,}, in order")
        return np.asarray(values[int(steps[0]) - 1 : int(steps[-1])].mean())

    def numbers(self, passages: list[Passage]) -> Numbers:
        """Return the text of every live number in these passages."""
        return {
            live.key: live.text(self) for passage in passages for live in passage.live_numbers()
        }

    def right_choices(self) -> list[bool]:
        """Tell for each choice whether it is right in this run."""
        return [
            choice.condition.holds(self) if choice.condition else choice.is_marked
            for choice in self.scene.choices
        ]
