"""A model's log-likelihood for each subject, at any values of its parameters."""

import ctypes
import math
from collections.abc import Hashable, Iterator

import numpy as np

from workbench.agents.optimal.tables import Tabled
from workbench.base.background import checkpoint
from workbench.base.declare import InputError
from workbench.engine.addresses import VECTOR_BYTES
from workbench.engine.driver import arrived_by
from workbench.engine.likelihood import (
    LEADS,
    LEADS_IN_VECTOR,
    REPLAY,
    WEIGH,
    ChanceFormula,
    Replay,
    chance_formula,
    weigh_trials,
)
from workbench.engine.outside import OutsideJob, check_plays_outside, outside_lineup, outside_part
from workbench.engine.parts import AgentPart
from workbench.engine.pulls import Pulls, Whole
from workbench.engine.redrawing import redrawn_chances
from workbench.engine.solo import Observation, SoloRun
from workbench.engine.strip import Strip, aligned
from workbench.features.fitting.model import Model
from workbench.features.fitting.plays import Plays, side_by_side
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats

_SEED = 1  # for the few agents whose learning draws something
_STEPS_AT_ONCE = 1_000_000  # between checkpoints, and so between chances for Ctrl-C
_POINTS_AT_ONCE = 128  # since even the lanes without a subject need room for their results
REDRAW_MARGIN = 0.03  # of chances that no formula gives
_LEAST_REDRAWN = 1e-4  # an arm that was never drawn may only be unlikely


class Surface:
    """The likelihood of a model. This base class asks the agent itself for each step's chances."""

    is_quick = False  # whether thousands of trials are affordable
    is_smooth = True  # if not, the likelihood jumps where a parameter changes which arm leads

    def __init__(self, model: Model, plays: Plays) -> None:
        self.model, self.plays = model, plays
        self.is_estimated = False  # whether some chances came from repeating a choice
        self._chances = aligned(max(map(len, plays.groups)), 1)
        self._replay = Replay(
            chances=self._chances.ctypes.data,
            result_vectors=LEADS,
            arms=plays.problem.arms,
            least_lapse=model.lapse.low,
            most_lapse=model.lapse.high,
        )

    @property
    def result_count(self) -> int:
        """How many numbers a subject's results at one point are."""
        return self._replay.result_vectors

    def at(self, points: Floats, subjects: Whole) -> Floats:
        """Return the results of `weigh_trials` for a subject at each point, as [result, point].

        `points` are in the unit cube, as [point, parameter].
        """
        pairs = zip(self.model.values_at(points), subjects, strict=True)
        return np.column_stack([self._asked(values, subject) for values, subject in pairs])

    def for_everyone(self, points: Floats) -> Floats:
        """Return every subject's results at these points, as [result, subject, point]."""
        subjects = range(len(self.plays.subjects))
        return np.stack([self.at(points, np.full(len(points), one)) for one in subjects], 1)

    def _asked(self, values: Floats, subject: int) -> Floats:
        play = self.plays.subjects[subject]
        run = SoloRun(self.model.agent_at(values), self.plays.problem, _SEED, Observation())
        run.never_stop()
        chances: list[float] = []
        for block in play:
            with run.trying():
                chances += self._chances_in(run, block)
        self._chances[: len(chances), 0] = np.array(chances)[:, None]
        steps = side_by_side([play])
        return self._weighed(np.array([[0, 0, steps.ctypes.data, len(steps)]]), WEIGH)[0, :, 0]

    def _chances_in(self, run: SoloRun, block: Pulls) -> Iterator[float]:
        arms, rewards = block.arm.tolist(), block.reward.tolist()
        for t, arm in enumerate(arms, 1):
            checkpoint()
            yield self._choose(run)[arm]
            for at in range(run.turns.rewards, arrived_by(t, self.plays.batch, self.plays.delay)):
                run.learn(arms[at], rewards[at])

    def _choose(self, run: SoloRun) -> Floats:
        """Have the agent make its next choice, and return the chances that it had."""
        if not run.lineup.hosts_python or run.agent.traits.keeps_chances:
            before = run.state()
            run.choose()
            if (exact := run.exact_chances()) is not None:
                return exact
            run.take_up(before)
        chances = redrawn_chances(run, REDRAW_MARGIN)
        run.choose()
        if chances.max() == 1:
            return chances
        self.is_estimated = True
        return np.maximum(chances, _LEAST_REDRAWN)

    def _weighed(self, trials: Whole, operation: int) -> Floats:
        """Return the results of some rows of `Trial`, as [trial, result, lane]."""
        replay, results = self._replay, aligned(len(trials), self.result_count)
        results[:] = 0.0
        trials = np.ascontiguousarray(trials, np.int64)
        replay.trials, replay.trial_count = trials.ctypes.data, len(trials)
        replay.results = results.ctypes.data
        compiled(weigh_trials).run(ctypes.addressof(replay), operation)
        return results


class CompiledSurface(Surface):
    """The likelihood of a model whose chances the kernel works out, eight subjects at a time."""

    def __init__(self, model: Model, plays: Plays, formula: ChanceFormula) -> None:
        super().__init__(model, plays)
        self._formula = formula
        self.is_quick = not isinstance(model.agent, Tabled)  # each setting has a table of its own
        self.is_smooth = formula.is_drawn
        if not self.is_smooth:
            self._replay.result_vectors += math.ceil(len(self._chances) / LEADS_IN_VECTOR)
        self._groups = np.array([[steps.ctypes.data, len(steps)] for steps in plays.groups])
        self._jobs: dict[Hashable, OutsideJob] = {}
        self._middle = self._part(model.values_at(np.full((1, len(model.ranges)), 0.5))[0])
        self._slots = self._find_slots() if self.is_quick else None

    def _part(self, values: Floats) -> AgentPart:
        return outside_part(self.model.agent_at(values), self.plays.problem)

    def _find_slots(self) -> list[Whole] | None:
        """Return where each parameter is among the constants, or None if they are not plain copies.

        Writing the values there is a hundred times as fast as making an agent for each setting.
        """
        middle, count = self._middle, len(self.model.ranges)
        one_moved = self.model.values_at(0.5 + 0.37 * np.eye(count))
        others = self.model.values_at(np.outer([0, 0.21, 1], np.ones(count)))
        probes = np.concatenate([one_moved, others])
        parts = [self._part(values) for values in probes]
        if any(_shape(part) != _shape(middle) for part in parts):
            return None
        slots = [np.flatnonzero(part.constants != middle.constants) for part in parts[:count]]
        expected = _filled(middle.constants, slots, probes)
        return slots if np.array_equal(expected, [part.constants for part in parts]) else None

    def at(self, points: Floats, subjects: Whole) -> Floats:
        group, lane = np.divmod(self.plays.places[subjects], WIDTH)
        return self._tried(points, group[:, None])[np.arange(len(points)), 0, :, lane].T

    def for_everyone(self, points: Floats) -> Floats:
        group, lane = np.divmod(self.plays.places, WIDTH)
        results = np.empty((self.result_count, len(group), len(points)))
        for first in range(0, len(points), _POINTS_AT_ONCE):
            some = slice(first, first + _POINTS_AT_ONCE)
            groups = np.tile(np.arange(len(self._groups)), (len(points[some]), 1))
            tried = self._tried(points[some], groups)
            results[..., some] = tried[:, group, :, lane].transpose(2, 0, 1)
        return results

    def _tried(self, points: Floats, groups: Whole) -> Floats:
        """Try each point on its row of `groups`. Return [point, group, result, lane]."""
        values = self.model.values_at(points)
        if self._slots is not None:
            constants = _filled(self._middle.constants, self._slots, values)
            return self._replayed(self._middle, constants, groups)
        parts = map(self._part, values)
        pairs = zip(parts, groups[:, None], strict=True)
        return np.concatenate([self._replayed(one, one.constants[None], its) for one, its in pairs])

    def _replayed(self, part: AgentPart, constants: Floats, groups: Whole) -> Floats:
        prepared = self._job_for(part)
        trials = np.zeros((*groups.shape, 4), np.int64)
        if self._formula.has_coin:  # the constants of `COIN` stand before the agent's own
            entry = part.layout.entry("epsilon")
            constants = np.column_stack([constants[:, entry : entry + 2] + [2, 0], constants])
        starts = constants.ctypes.data + constants.strides[0] * np.arange(len(constants))[:, None]
        trials[..., 0] = starts + 16 * self._formula.has_coin
        trials[..., 1] = starts * self._formula.has_coin
        trials[..., 2:] = self._groups[groups]
        trials = trials.reshape(-1, 4)
        size = max(_STEPS_AT_ONCE // len(self._chances), 1)
        results = []
        for first in range(0, len(trials), size):
            checkpoint()
            results.append(self._weighed(trials[first : first + size], REPLAY))
            prepared.check()
        return np.concatenate(results).reshape(*groups.shape, -1, WIDTH)

    def _job_for(self, part: AgentPart) -> OutsideJob:
        """Point the replay at a job that has this agent's kernel and room for its state."""
        if _shape(part) not in self._jobs:
            lineup = outside_lineup(part, weigh_trials, _SEED, self.plays.batch, self.plays.delay)
            self._jobs[_shape(part)] = OutsideJob(lineup, Strip(range(WIDTH)))
        prepared, replay, formula = self._jobs[_shape(part)], self._replay, self._formula
        replay.job, replay.own_vectors = ctypes.addressof(prepared.job), part.vectors
        start = part.layout.start_of(formula.field, part.problem.arms)
        replay.field_at = prepared.players[0].own_at + start * VECTOR_BYTES
        replay.is_drawn = formula.is_drawn
        return prepared


def _shape(part: AgentPart) -> Hashable:
    return part.rules, part.layout, part.vectors, len(part.packed)


def _filled(constants: Floats, slots: list[Whole], values: Floats) -> Floats:
    """Return a copy of the constants for each row of `values`, with those in their slots."""
    rows = np.tile(constants, (len(values), 1))
    for column, places in zip(values.T, slots, strict=True):
        rows[:, places] = column[:, None]
    return rows


def surface_of(model: Model, plays: Plays) -> Surface:
    """Return a model's likelihood. Raise `InputError` if its agent cannot play these arms."""
    ends = model.values_at(np.outer([0.0, 1.0], np.ones(len(model.ranges))))
    for values in ends:
        agent = model.agent_at(values)
        if agent.needs_context() or agent.has_copies():
            raise InputError(f"{agent.kind} needs a context, and a fit reads none")
        check_plays_outside(agent, plays.problem)
    formula = chance_formula(agent)
    return CompiledSurface(model, plays, formula) if formula else Surface(model, plays)
