"""Shows one scene again and again as its sliders move, simulating only what they change."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from typing import TypeVar

from workbench.base.declare import InputError
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.child import run_isolated
from workbench.experiment import Experiment
from workbench.features.lessons.expression import Value
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent
from workbench.figures.theme import Theme

T = TypeVar("T")


class _NotYetRun(SceneRun):
    """A `SceneRun` that raises `InputError` for any result, instead of simulating."""

    def result(self, function: str, arguments: list[Value]) -> Value:
        raise InputError("this comes from the run")


class SceneRunner:
    """Runs a scene, reusing the last run when a slider moves. It is for one thread at a time."""

    def __init__(self, scene: Scene, seed: int | None) -> None:
        self.scene = scene
        self.seed = seed
        self._latest: SceneRun | None = None

    def experiment(self, sliders: Mapping[str, float]) -> Experiment | None:
        """Return the scene's experiment with the sliders at these values, if it has one."""
        if not self.scene.has_experiment:
            return None
        return SceneRun(self.scene, self.seed, sliders).experiment

    def numbers_before_run(self, sliders: Mapping[str, float]) -> Numbers:
        """Return the live numbers without simulating. One that needs the run is shown as "…"."""
        run = _NotYetRun(self.scene, self.seed, sliders)
        numbers = {live.key: "…" for live in self.scene.live_numbers()}
        for live in self.scene.live_numbers():
            with contextlib.suppress(InputError):
                numbers[live.key] = live.text(run)
        return numbers

    def show(self, sliders: Mapping[str, float], theme: Theme) -> SceneContent:
        """Work out what the scene shows with its sliders at these values."""
        return self.work_out(sliders, functools.partial(SceneContent.of, theme=theme))

    def work_out(self, sliders: Mapping[str, float], function: Callable[[SceneRun], T]) -> T:
        """Call a function with the scene's run. Users' code runs in a child process."""
        experiment = self.experiment(sliders)
        if experiment and users_classes(experiment):
            run = SceneRun(self.scene, self.seed, sliders)
            run.experiment = experiment  # it brings its classes, which the child has not loaded
            return run_isolated(experiment, functools.partial(function, run))
        run = self._latest = SceneRun(self.scene, self.seed, sliders, previous=self._latest)
        return function(run)
