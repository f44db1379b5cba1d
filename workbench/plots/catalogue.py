"""The plots of an experiment, by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from workbench.analysis.csvfile import Table
from workbench.analysis.watch import Watch
from workbench.plots import ensemble, inside, study
from workbench.plots.figure import Figure
from workbench.plots.scene import Scene


@dataclass(frozen=True)
class Plot:
    title: str
    promise: str  # what will appear in it
    draw: Callable[[Scene], Figure | None]
    tabulate: Callable[[Scene], Sequence[Table]] | None = None  # data too dear for every frame

    def figure(self, scene: Scene | None) -> Figure:
        hint = "\nClick a point of the study to watch it." * bool(scene and scene.study)
        return (self.draw(scene) if scene else None) or Figure(
            self.title, empty=self.promise + hint
        )

    def figure_for_file(self, scene: Scene) -> Figure:
        figure = self.figure(scene)
        if self.tabulate and not figure.empty:
            return replace(figure, tables=self.tabulate(scene))
        return figure


def _of_runs(draw: Callable[[Scene], Figure]) -> Callable[[Scene], Figure | None]:
    return lambda scene: draw(scene) if scene.outcomes else None


def _of_watch(draw: Callable[[Scene, Watch], Figure]) -> Callable[[Scene], Figure | None]:
    return lambda scene: draw(scene, scene.watch) if scene.watch else None


PLOTS = {
    "reward": Plot(
        "Average reward",
        "Press Run, or the space bar.\nEach agent's average reward will grow here.",
        _of_runs(ensemble.reward),
    ),
    "optimal": Plot(
        "Optimal action",
        "How often each agent pulls a best arm will appear here.",
        _of_runs(ensemble.optimal),
    ),
    "regret": Plot(
        "Regret",
        "What each agent loses by not always pulling a best arm will add up here.",
        _of_runs(ensemble.regret),
    ),
    "spread": Plot(
        "Spread",
        "How the regret differs from run to run will appear here.",
        _of_runs(ensemble.final_regret),
    ),
    "estimates": Plot(
        "Q estimates",
        "The watched agent's estimate of each arm will move towards the truth here.",
        _of_watch(inside.estimates),
    ),
    "pulls": Plot(
        "Pulls",
        "How the watched agent shares its pulls among the arms will appear here.",
        _of_watch(inside.pulls),
    ),
    "probabilities": Plot(
        "Probabilities",
        "The watched agent's chance of pulling each arm will appear here.",
        _of_watch(inside.probabilities),
    ),
    "intervals": Plot(
        "UCB intervals",
        "The watched agent's estimate and bounds for each arm will appear here.",
        _of_watch(inside.intervals),
    ),
    "beliefs": Plot(
        "Beliefs",
        "Where the watched agent believes each arm's mean to lie will appear here.",
        _of_watch(inside.beliefs),
    ),
    "study": Plot(
        "Study",
        "Choose Sweep… from the ▾ of any number, then Run.\n"
        "The score for each value will appear here.",
        lambda scene: study.study(scene) if scene.swept and scene.study else None,
        study.summary,
    ),
}
WATCHED = ("estimates", "pulls", "probabilities", "intervals", "beliefs")
