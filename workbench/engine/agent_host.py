"""Runs a plain Python agent: one object for each run, or for each segment of each run."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from workbench.agents.python import Hosted, PythonAgent, shown_fields
from workbench.agents.unknown_horizon import UnknownHorizon
from workbench.base.declare import InputError
from workbench.base.declare.errors import quoted
from workbench.base.declare.own_files import blame
from workbench.engine.addresses import (
    LEDGER_VECTORS,
    PULL_VECTORS,
    context_of_pull,
    current_player,
    shown_places,
    slot_at,
)
from workbench.engine.contract import CHOOSE, LEARN, LEDGER, PULL, START, TESTBED, Job
from workbench.engine.hosts import Host
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip, agent_field
from workbench.kernels.lanes import WIDTH

_WHOLE = (int, np.integer, np.bool_)


class AgentHost(Host):
    """Takes the place of an agent's kernel, and calls the user's objects."""

    def __init__(self, lineup: Lineup, index: int, kernel: int, job: Job, strip: Strip) -> None:
        part = lineup.agents[index]
        super().__init__(part, kernel, job, strip, strip.allocate(lineup))
        assert isinstance(part.agent, Hosted)
        self._agent = part.agent
        self._problem = part.problem
        self._may_stop = part.stop is not None
        self._is_on_log = lineup.testbed.is_log and not lineup.forced
        self._objects: dict[int, PythonAgent] = strip.objects.setdefault(index, {})
        self._copies = part.problem.segments if part.agent.has_copies() else 1
        self._given = {
            name: part.agent.given_arguments(name, part.problem) for name in ("choose", "learn")
        }
        self._shown = shown_places(part.problem)
        self._picks = agent_field(lineup, self.memory, index, "pick")
        self._field = functools.partial(agent_field, lineup, self.memory, index)

    def serve(self, operation: int) -> None:
        if operation == START:
            self._start()
        elif operation == CHOOSE:
            self._choose()
        elif operation == LEARN:
            self._learn()

    def follow_up(self, operation: int) -> None:
        """Copy the Python agents' probabilities and posteriors into the engine's state.

        Traces and stopping rules read them there. This must run after the kernel, which loads the
        current segment's values into the same fields.
        """
        traits = self._agent.traits
        is_read = self._may_stop or len(self.strip.runs) == 1  # a traced run is simulated alone
        if operation == START or not (is_read and (traits.keeps_chances or traits.keeps_posterior)):
            return
        runs = self._among(self._running()).tolist()
        for self.run in runs:
            place = divmod(self.run, WIDTH)
            copy = int(self._field("plain_segment")[place]) if self._copies > 1 else 0
            own = self._objects.get(self.run * self._copies + copy)
            if own is not None:
                for name, values in shown_fields(own, traits, self._problem.arms).items():
                    self._field(name)[place] = values

    def _start(self) -> None:
        if self._copies == 1:
            runs = self.tile_runs
            for self.run in runs:
                self._new_object(0)

    def _new_object(self, copy: int) -> PythonAgent:
        entropy = [self.job.seed, self.strip.runs[self.run]]
        if self._copies > 1:
            entropy.append(copy + 1)
        rng = np.random.default_rng(entropy)
        made = self._objects[self.run * self._copies + copy] = self._agent.new_object(rng)
        horizon: Any = self._problem.horizon if self._problem.has_horizon else UnknownHorizon()
        made.start(self._problem.arms, horizon, rng)
        return made

    def _methods(self, name: str, served: np.ndarray, context_at: int) -> Iterator[Any]:
        """Yield the method `name` of each `served` run's agent, with optional arguments bound."""
        runs = self._among(served).tolist()
        copies = [0] * len(runs)
        if self._copies > 1:
            copies = self.read(context_at, 1)[served, 0].astype(int).tolist()
        given = {one: self._argument(one, served, context_at) for one in self._given[name]}
        for at, self.run in enumerate(runs):
            own = self._objects.get(self.run * self._copies + copies[at])
            method = getattr(self._new_object(copies[at]) if own is None else own, name)
            if given:
                method = functools.partial(method, **{key: one[at] for key, one in given.items()})
            yield method

    def _argument(self, name: str, served: np.ndarray, context_at: int) -> Any:
        """Return `context`, `available` or `features` for each `served` run."""
        problem = self._problem
        if name == "available" and not problem.has_offers:
            return [list(range(problem.arms)) for _ in np.flatnonzero(served)]
        place, count = self._shown[name]
        values = self.read(context_at + place, count)[served]
        if name == "available":
            return [np.flatnonzero(offers).tolist() for offers in values]
        return (
            values.reshape(-1, problem.arms, problem.arm_features) if name == "features" else values
        )

    def _among(self, chosen: np.ndarray) -> np.ndarray:
        """Return those of the tile's runs for which `chosen` is true."""
        return chosen.nonzero()[0] + self.job.first_block * WIDTH

    def _running(self) -> np.ndarray:
        """Return a mask of the tile's runs that a stopping rule has not ended yet."""
        if not self._may_stop:
            return np.ones(len(self.tile_runs), bool)
        ledger = self.read(current_player(self.job).ledger_at, LEDGER_VECTORS)
        return np.asarray(LEDGER.field("stopped_at", ledger, 0) == 0)

    def _choose(self) -> None:
        asked = self._running()
        if self._is_on_log:
            asked &= TESTBED.field("waiting", self.read(0, len(TESTBED.run_fields)), 0) > 0
        runs = self._among(asked)
        t = self.job.step
        arms = self._problem.arms
        picks = []
        context_at = self.job.context_at
        # Read the offers separately, since `choose` may change the list that it is given.
        offers = self._argument("available", asked, context_at) if self._problem.has_offers else []
        for at, choose in enumerate(self._methods("choose", asked, context_at)):
            pick = choose(t)
            if not isinstance(pick, _WHOLE) or not 0 <= pick < arms:
                raise self._wrong_choice(pick, f"not an arm from 0 to {arms - 1}")
            if offers and pick not in offers[at]:
                raise self._wrong_choice(pick, f"but the arms on offer are {quoted(offers[at])}")
            picks.append(pick)
        self._picks.flat[runs] = picks

    def _wrong_choice(self, pick: Any, reason: str) -> InputError:
        code = self._agent.python_class.choose.__code__
        place = f"{code.co_filename}, line {code.co_firstlineno}"
        return InputError(f"{place}: choose returned {quoted(pick)}, {reason}")

    def _learn(self) -> None:
        job = self.job
        running = self._running()
        player = current_player(job)
        for pulled_at in range(job.arrived + 1, job.due + 1):
            slot = slot_at(job, player, pulled_at)
            pulls = self.read(slot, PULL_VECTORS)[running]
            arms = PULL.field("arm", pulls, 0).astype(int).tolist()
            rewards = PULL.field("reward", pulls, 0).tolist()
            methods = self._methods("learn", running, context_of_pull(job, player, slot))
            for learn, arm, reward in zip(methods, arms, rewards, strict=True):
                learn(arm, reward)

    def blame(self, error: BaseException) -> str:
        python_class = self._agent.python_class
        files = [
            getattr(python_class, name).__code__.co_filename
            for name in ("choose", "learn", "start")
        ]
        inherited = PythonAgent.start.__code__.co_filename
        return blame(error, next((file for file in files if file != inherited), files[0]))
