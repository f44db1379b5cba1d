"""The tables of an experiment's results."""

import contextlib
import functools
import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from workbench.agents.base import stopping_caution
from workbench.base.data_table import Table, joined, table
from workbench.base.declare import InputError
from workbench.base.declare.keywords import checks_keys
from workbench.engine.bins import row_steps
from workbench.engine.cohort import SCORE_COLUMNS, Outcome
from workbench.engine.parts import AgentPart
from workbench.engine.records import Record
from workbench.engine.sums import CURVE_COLUMNS
from workbench.experiment import Cell, Experiment
from workbench.results import shared_log
from workbench.results.repeatable import scored_records
from workbench.results.statistics import SETTLING_LEVEL, by_testbed, settles_at
from workbench.results.verdicts import Standing, differences, standings
from workbench.testbeds import Testbed

MOST_TRACE_VALUES = 10**9


def _leaves_context_unread(cell: Cell) -> bool:
    shows_both = cell.problem.features > 0 and cell.problem.arm_features > 0
    return shows_both and cell.agent.traits.fits_regressions


def check_trace(experiment: Experiment, run: int, steps: int) -> None:
    """Raise `InputError` if run number `run` (from 1) does not exist, or is too large to trace."""
    if not 1 <= run <= experiment.runs:
        raise InputError(f"cannot trace run {run}: the runs go from 1 to {experiment.runs:,}")
    values = sum(min(steps, cell.steps) * (6 + 3 * cell.problem.arms) for cell in experiment.cells)
    if values > MOST_TRACE_VALUES:
        raise InputError(
            f"the trace would hold {values:.2g} values, past the limit of "
            f"{MOST_TRACE_VALUES:.0e}; lower steps, arms or the number of agents"
        )


def _agent_keys(experiment: Experiment) -> list[Hashable]:
    return [AgentPart.of(cell).key for cell in experiment.cells]


class Report:
    """An experiment's results as tables. Each is a dict of NumPy columns, which pandas accepts."""

    def __init__(self, experiment: Experiment, outcomes: Sequence[Outcome]) -> None:
        self.experiment = experiment
        order = {cell: at for at, cell in enumerate(experiment.cells)}
        self.outcomes = sorted(outcomes, key=lambda outcome: order[outcome.cell])
        paused = [outcome.step for outcome in outcomes if outcome.step < outcome.cell.steps]
        self.step = min(paused, default=experiment.steps)
        self._swept = experiment.swept

    def _identity(self, cell: Cell) -> dict[str, Any]:
        return {"agent": cell.name} | {key: self._value(cell, key) for key in self._swept}

    @functools.cached_property
    def _text_columns(self) -> set[str]:
        settings = (cell.setting for cell in self.experiment.cells)
        return {key for one in settings for key, value in one.items() if isinstance(value, str)}

    def _value(self, cell: Cell, column: str) -> float | str:
        """Return a cell's value of a swept parameter. A missing one is NaN, or "" among texts."""
        if column not in self._text_columns:
            return cell.setting.get(column, math.nan)
        value = cell.setting.get(column, "")
        return value if isinstance(value, str) else repr(value).removesuffix(".0")

    @functools.cached_property
    def summary(self) -> Table:
        """A row for each agent and setting, with each score's mean and standard error."""
        rows = []
        for outcome in self.outcomes:
            row = self._identity(outcome.cell)
            row |= {"runs": self.experiment.runs, "steps": outcome.step}
            for name in SCORE_COLUMNS:
                row[name], row[f"{name}_se"] = shared_log.score_and_error(outcome, name)
            rows.append(row | {"settles_at": settles_at(outcome)})
        return table(len(rows), {name: [row[name] for row in rows] for name in rows[0]})

    @functools.cached_property
    def curves(self) -> Table:
        """The learning curves, with a row for each agent, setting and step."""
        return joined(self.curve_pieces())

    @functools.cached_property
    def runs(self) -> Table:
        """A row for each agent, setting and run, with that run's scores."""
        return joined(self.run_pieces())

    @functools.cached_property
    def comparisons(self) -> Table:
        """A row for each pair of agents on a testbed, with their gap in regret and a verdict."""
        found = list(differences(self.outcomes))
        columns: dict[str, Any] = {}
        for side, prefix in (("agent", ""), ("other", "other_")):
            cells = [getattr(one, side).cell for one in found]
            columns[side] = [cell.name for cell in cells]
            for key in self._swept:
                columns[prefix + key] = [self._value(cell, key) for cell in cells]
        columns["regret_difference"] = [one.comparison.mean for one in found]
        columns["low"] = [one.interval.low for one in found]
        columns["high"] = [one.interval.high for one in found]
        columns["verdict"] = [one.comparison.verdict for one in found]
        columns["runs_to_settle"] = [one.comparison.runs_to_settle for one in found]
        return table(len(found), columns)

    @functools.cached_property
    def standings(self) -> list[Standing]:
        """How the other agents compare with the best agent, for each testbed and horizon."""
        return standings(self.outcomes)

    @property
    def verdicts(self) -> list[str]:
        """For each testbed and horizon, a sentence on which agent leads and how sure that is."""
        return [one.sentence for one in self.standings]

    def settles_at(self, level: float = SETTLING_LEVEL) -> list[float]:
        """Return the step at which each row of `summary` settles, or NaN if it never does.

        From that step on, the share of runs that pull a best arm stays at or above `level`.
        """
        return [settles_at(outcome, level) for outcome in self.outcomes]

    @checks_keys
    def trace(self, run: int = 1) -> Table:
        """Return a table of every step of one `run`, counted from 1."""
        return joined(self.trace_pieces(run))

    def curve_pieces(self) -> Iterator[Table]:
        """Yield the rows of the `curves` table, for one agent and setting at a time."""
        for outcome in self.outcomes:
            steps = row_steps(outcome.step)
            curves = {name: shared_log.curve(outcome, name) for name in CURVE_COLUMNS}
            yield table(len(steps), self._identity(outcome.cell) | {"step": steps} | curves)

    def run_pieces(self) -> Iterator[Table]:
        """Yield the rows of the `runs` table, for one agent and setting at a time."""
        numbers = np.arange(1, self.experiment.runs + 1)
        for outcome in self.outcomes:
            scores = {name: outcome.score(name) for name in SCORE_COLUMNS}
            yield table(len(numbers), self._identity(outcome.cell) | {"run": numbers} | scores)

    def trace_pieces(self, run: int) -> Iterator[Table]:
        """Yield the rows of the `trace` table for a run (from 1) in chunks, to limit memory."""
        check_trace(self.experiment, run, self.step)
        most_arms = max(outcome.cell.problem.arms for outcome in self.outcomes)
        for outcome in self.outcomes:
            cell = outcome.cell
            for record in scored_records(self.experiment, outcome, run - 1):
                columns = self._identity(cell) | {"run": run, "step": record.step}
                columns |= {"arm": record.arm + 1, "reward": record.reward, "regret": record.regret}
                with np.errstate(all="ignore"):
                    views = {
                        "truth": record.truth,
                        "score": cell.agent.scores(record.choosing),
                        "estimate": cell.agent.estimates(record.learned),
                    }
                for name, view in views.items():
                    for arm in range(most_arms):
                        exists = arm < cell.problem.arms
                        columns[f"{name}_{arm + 1}"] = view[:, arm] if exists else math.nan
                columns |= self._context_columns(cell, record) | self._arm_columns(cell, record)
                yield table(len(record.step), columns)

    def _arm_columns(self, cell: Cell, record: Record) -> dict[str, Any]:
        """Return the offers, the carry and the pulled arm's features, if any testbed has them."""
        problems = [outcome.cell.problem for outcome in self.outcomes]
        columns: dict[str, Any] = {}
        if any(problem.has_offers for problem in problems):
            for arm in range(max(problem.arms for problem in problems)):
                offered = record.available[:, arm] if arm < cell.problem.arms else False
                columns[f"available_{arm + 1}"] = np.zeros_like(record.arm) + offered
        if any(problem.has_states for problem in problems):
            columns["carry"] = record.carry if cell.problem.has_states else math.nan
        pulled = record.arm_features[np.arange(len(record.arm)), record.arm]
        for at in range(max(problem.arm_features for problem in problems)):
            columns[f"feature_{at + 1}"] = pulled[:, at] if at < pulled.shape[1] else math.nan
        return columns

    def _context_columns(self, cell: Cell, record: Record) -> dict[str, Any]:
        """Return the trace's `segment` and `context_N` columns for the steps in `record`.

        Every cell gets the same columns, with blanks where it has no value. A one-hot context is
        given by its segment alone.
        """
        problems = [outcome.cell.problem for outcome in self.outcomes]
        columns: dict[str, Any] = {}
        if any(problem.segments for problem in problems):
            names = np.array(cell.testbed.segment_names() or ("",), object)
            columns["segment"] = names[record.choosing.segment.astype(int)]
        own = 0 if cell.problem.is_one_hot else cell.problem.features
        for at in range(max(0 if one.is_one_hot else one.features for one in problems)):
            columns[f"context_{at + 1}"] = record.choosing.context[:, at] if at < own else math.nan
        return columns

    @functools.cached_property
    def as_run(self) -> Experiment:
        """The experiment that reproduces these results. After a pause, it has fewer steps.

        It keeps its full length if fewer steps would change how an agent behaves.
        """
        if self.step < self.experiment.steps:
            with contextlib.suppress(InputError):
                shorter = self.experiment.replace(steps=self.step)
                if _agent_keys(shorter) == _agent_keys(self.experiment):
                    return shorter
        return self.experiment

    def _testbeds(self) -> list[Testbed]:
        return [rivals[0].cell.testbed for rivals in by_testbed(self.outcomes)]

    @property
    def notes(self) -> list[str]:
        """Warnings and remarks to show with the results, such as that the run was paused."""
        cells = len(self.experiment.cells)
        notes = list(dict.fromkeys(doubt for one in self._testbeds() if (doubt := one.doubt())))
        if any(one.own_rules() for one in self._testbeds()):
            notes = list(dict.fromkeys(one.doubt for one in self.standings if one.doubt))
        notes += dict.fromkeys(note for one in self._testbeds() for note in one.notes())
        cautions = (stopping_caution(cell.agent) for cell in self.experiment.cells)
        notes += filter(None, dict.fromkeys(cautions))
        if any(map(_leaves_context_unread, self.experiment.cells)):
            notes.append("Agents with a regression read the arms' features, and not the context.")
        notes += self.experiment.left_out
        if self.step < self.as_run.steps:
            notes.append(f"The run was paused at step {self.step:,} of {self.as_run.steps:,}.")
        if len(self.outcomes) < cells:
            notes.append(f"Only {len(self.outcomes):,} of the study's {cells:,} settings finished.")
        return notes
