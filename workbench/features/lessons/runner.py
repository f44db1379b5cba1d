"""Shows one scene again and again as its sliders move, simulating only what they change."""

import functools
from collections.abc import Mapping

from workbench.base.declare.errors import UnwantedError
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.child import run_apart
from workbench.experiment import Experiment
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.showing import Showing
from workbench.figures.theme import Theme


class Runner:
    """For one thread at a time, except that any may abandon it."""

    def __init__(self, scene: Scene, seed: int | None) -> None:
        self.scene = scene
        self._seed = seed
        self._latest: SceneRun | None = None
        self._is_abandoned = False

    def experiment(self, sliders: Mapping[str, float]) -> Experiment | None:
        if not self.scene.has_experiment:
            return None
        return SceneRun(self.scene, self._seed, sliders).experiment

    def abandon(self) -> None:
        """Stop simulating, and free the runs that were kept for the sliders."""
        self._is_abandoned = True
        self._latest = None

    def show(self, sliders: Mapping[str, float], theme: Theme) -> Showing | None:
        """None if it was abandoned meanwhile."""
        experiment = self.experiment(sliders)
        if experiment and users_classes(experiment):
            run = SceneRun(self.scene, self._seed, sliders)
            run.experiment = experiment  # it brings its classes, which the child has not loaded
            job = functools.partial(Showing.of, run, theme)
            return run_apart(experiment, job, lambda _: self._is_abandoned)
        run = self._latest = SceneRun(
            self.scene,
            self._seed,
            sliders,
            previous=self._latest,
            is_unwanted=lambda: self._is_abandoned,
        )
        try:
            return Showing.of(run, theme)
        except UnwantedError:
            return None
        finally:
            if self._is_abandoned:  # perhaps before this run was kept
                self._latest = None
