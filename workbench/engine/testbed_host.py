"""Runs a plain Python testbed: one object for each run."""

from typing import Any

import numpy as np

from workbench.engine.addresses import (
    PULL_VECTORS,
    VECTOR_BYTES,
    current_player,
    shown_places,
    slot_at,
)
from workbench.engine.contract import MOVE, PAY, PULL, START, Job
from workbench.engine.hosts import Host
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats
from workbench.testbeds.python import PythonTestbed
from workbench.testbeds.returned import Returned

_OBJECTS = -1  # the testbed's key in `Strip.objects`; the other keys are agents' indexes
_STARTING, _MOVING, _PAYING = range(3)
_SHOWING = {"context": 3, "available": 4, "features": 5}  # each has its own random stream


class TestbedHost(Host):
    """Takes the place of a testbed's kernel, and calls the user's objects."""

    def __init__(self, lineup: Lineup, job: Job, strip: Strip) -> None:
        part = lineup.testbed
        super().__init__(part, job.testbed_kernel, job, strip, strip.allocate(lineup))
        assert part.hosted is not None
        self._testbed = part.hosted
        self._problem = part.problem
        self._returned = Returned(part.hosted.python_class)
        self._showing = part.hosted.showing_methods()
        self._bounds = part.hosted.bounds()
        self._objects: dict[int, PythonTestbed] = strip.objects.setdefault(_OBJECTS, {})
        self._means_at = part.layout.start_of("means", part.arms) * VECTOR_BYTES
        self._paid_at = part.layout.start_of("loss", part.arms) * VECTOR_BYTES
        self._shown = shown_places(part.problem)
        self._rng = np.random.Generator(np.random.Philox(0))
        self._state = dict(self._rng.bit_generator.state)

    def serve(self, operation: int) -> None:
        if operation == START:
            self._start()
        elif operation == MOVE:
            self._move()
        elif operation == PAY:
            self._pay()

    def _luck(self, purpose: int) -> dict[str, object]:
        """Return the random generator's state for the current run and step, and this `purpose`.

        Philox hashes a counter, so setting its state is much faster than seeding a new generator.
        """
        key = self.job.seed, self.strip.runs[self.run]
        return self._state | {"state": {"key": key, "counter": (0, 0, self.job.step, purpose)}}

    def _write(self, place: int, values: Floats) -> None:
        """Write `values` into the current run's memory, at the byte offset `place`."""
        block, lane = divmod(self.run - self.tile_runs.start, WIDTH)
        self.vectors(place, len(values))[block, :, lane] = values

    def _show(self, method: str, given: Any) -> None:
        """Check the result of `context`, `available` or `features`, and store it for the agents."""
        problem, returned = self._problem, self._returned
        if method == "features":
            values = returned.features(given, problem.arms, problem.arm_features).ravel()
        elif method == "available":
            values = np.zeros(problem.arms)
            values[returned.available(given, problem.arms)] = 1.0
        elif problem.segments:
            segment = returned.segment(given, problem.segments)
            self._write(self.job.context_at + self._shown["segment"][0], np.full(1, float(segment)))
            values = np.eye(1, problem.segments, segment).ravel()
        else:
            values = returned.context(given, problem.features)
        self._write(self.job.context_at + self._shown[method][0], values)

    def _start(self) -> None:
        runs = self.tile_runs
        for self.run in runs:
            rng = np.random.Generator(np.random.Philox(0))  # a new one, since `start` may keep it
            rng.bit_generator.state = self._luck(_STARTING)
            self._objects[self.run] = self._testbed.new_object()
            means = self._objects[self.run].start(rng)
            self._write(self._means_at, self._returned.means("start", means, self.job.arms))

    def _move(self) -> None:
        runs = self.tile_runs
        for self.run in runs:
            for name, method in self._showing.items():
                self._rng.bit_generator.state = self._luck(_SHOWING[name])
                given = method(self._objects[self.run], self.job.step, self._rng)
                self._show(name, given)
            self._rng.bit_generator.state = self._luck(_MOVING)
            means = self._objects[self.run].move(self.job.step, self._rng)
            if means is not None:
                self._write(self._means_at, self._returned.means("move", means, self.job.arms))

    def _pay(self) -> None:
        job = self.job
        t = self.job.step
        pulls = self.read(slot_at(job, current_player(job), t), PULL_VECTORS)
        arms = PULL.field("arm", pulls, 0).astype(int).tolist()
        rewards = []
        runs = self.tile_runs
        for self.run, arm in zip(runs, arms, strict=True):
            self._rng.bit_generator.state = self._luck(_PAYING)
            reward = self._objects[self.run].pay(arm, t, self._rng)
            rewards.append(self._returned.reward(reward, self._bounds))
        self.vectors(self._paid_at, 1).flat[: len(rewards)] = rewards

    def blame(self, error: BaseException) -> str:
        return self._testbed.blame(error)
