"""The plots of an experiment, by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from workbench.base.data_table import Table
from workbench.features.plots import arms, ensemble, history, inside, spread, stopping, study
from workbench.features.plots.multiples import per_testbed
from workbench.features.policy_map.figures import confusion, policy
from workbench.figures.figure import Figure
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.figures.watched import arm_axis
from workbench.results.watch import Watch

Axes = Callable[[Subject | None], tuple[Axis, Axis]]


@dataclass(frozen=True)
class Plot:
    title: str
    promise: str  # what will appear in it
    draw: Callable[[Subject], Figure | None]
    axes: Axes  # to show until then
    tabulate: Callable[[Subject], Sequence[Table]] | None = None  # data too dear for every frame

    def figure(self, subject: Subject | None) -> Figure:
        if subject and (drawn := self.draw(subject)):
            return drawn
        is_study = subject and subject.study and subject.experiment in (None, subject.swept)
        hint = "\nClick a point of the study to watch it." if is_study else ""
        return Figure(self.title, *self.axes(subject), empty=self.promise + hint)

    def figure_for_file(self, subject: Subject) -> Figure:
        figure = self.figure(subject)
        if self.tabulate and not figure.empty:
            return replace(figure, tables=self.tabulate(subject))
        return figure


def _of_runs(draw: Callable[[Subject], Figure]) -> Callable[[Subject], Figure | None]:
    return lambda subject: per_testbed(subject, draw) if subject.outcomes else None


def _of_watch(
    draw: Callable[[Subject, Watch], Figure | None],
) -> Callable[[Subject], Figure | None]:
    return lambda subject: draw(subject, subject.watch) if subject.watch else None


def _over_steps(y: Axis) -> Axes:
    return lambda subject: (subject.step_axis() if subject else Axis("Step"), y)


def _over_arms(y: Axis) -> Axes:
    def axes(subject: Subject | None) -> tuple[Axis, Axis]:
        names = {testbed.arm_names() for testbed in subject.testbeds} if subject else set()
        return arm_axis(names.pop()) if len(names) == 1 else Axis("Arm"), y

    return axes


PLOTS = {
    "reward": Plot(
        "Average reward",
        "Press Run, or the space bar.\nEach agent's average reward will grow here.",
        _of_runs(ensemble.reward),
        _over_steps(ensemble.REWARD),
    ),
    "optimal": Plot(
        "Optimal action",
        "How often each agent pulls a best arm will appear here.",
        _of_runs(ensemble.optimal),
        _over_steps(ensemble.OPTIMAL),
    ),
    "regret": Plot(
        "Regret",
        "What each agent loses by not always pulling a best arm will add up here.",
        _of_runs(ensemble.regret),
        _over_steps(ensemble.REGRET),
    ),
    "spread": Plot(
        "Spread",
        "How the regret differs from run to run will appear here.",
        _of_runs(spread.final_regret),
        lambda subject: spread.AXES,
    ),
    "decisions": Plot(
        "Decisions",
        "The share of runs that have stopped, rightly or wrongly, will grow here.",
        _of_runs(stopping.decisions),
        _over_steps(stopping.DECIDED),
    ),
    "evidence": Plot(
        "Evidence",
        "The watched agent's evidence will walk towards its stopping boundary here.",
        _of_watch(stopping.evidence),
        _over_steps(stopping.EVIDENCE),
    ),
    "estimates": Plot(
        "Q estimates",
        "The watched agent's estimate of each arm will move towards the truth here.",
        _of_watch(history.estimates),
        _over_steps(history.ESTIMATE),
    ),
    "pulls": Plot(
        "Pulls",
        "How the watched agent shares its pulls among the arms will appear here.",
        _of_watch(history.pulls),
        _over_steps(history.SHARE),
    ),
    "probabilities": Plot(
        "Probabilities",
        "The watched agent's chance of pulling each arm will appear here.",
        _of_watch(inside.probabilities),
        _over_arms(inside.PROBABILITY),
    ),
    "intervals": Plot(
        "UCB intervals",
        "The watched agent's estimate and bounds for each arm will appear here.",
        _of_watch(inside.intervals),
        _over_arms(Axis("Reward")),
    ),
    "beliefs": Plot(
        "Beliefs",
        "Where the watched agent believes each arm's mean to lie will appear here.",
        _of_watch(inside.beliefs),
        lambda subject: inside.BELIEF_AXES,
    ),
    "one-arm": Plot(
        "One arm",
        "Each agent's estimate of the same arm will appear here.",
        _of_watch(history.one_arm),
        _over_steps(history.ESTIMATE),
    ),
    "held": Plot(
        "Preferences, chances, ε, τ",
        "What the watched agent holds besides its estimates will appear here.",
        _of_watch(history.held),
        _over_steps(history.HELD),
    ),
    "arms": Plot(
        "Arms",
        "Each arm's rewards around its true mean will appear here.",
        _of_watch(arms.watched_arms),
        _over_arms(Axis("Reward")),
    ),
    "map": Plot(
        "Policy map",
        "With a context: the arm that the watched agent would pull for each will appear here.",
        policy.policy_map,
        lambda subject: (Axis(), Axis()),
        policy.map_table,
    ),
    "confusion": Plot(
        "Confusion",
        "With a context: which arm was pulled, against which was best.",
        _of_watch(confusion.confusion),
        lambda subject: (Axis(), Axis()),
    ),
    "study": Plot(
        "Study",
        "Choose Sweep… from the ▾ of any number, then Run.\n"
        "The score for each value will appear here.",
        lambda subject: study.study(subject) if subject.swept and subject.study else None,
        lambda subject: (Axis("Parameter"), Axis("Score")),
        study.summary,
    ),
}
WATCHED = (
    "evidence",
    "estimates",
    "pulls",
    "probabilities",
    "intervals",
    "beliefs",
    "one-arm",
    "held",
    "arms",
    "map",
    "confusion",
)
NEED_CONTEXT = ("map", "confusion")
OVER_STEPS = (
    "decisions",
    "evidence",
    "reward",
    "optimal",
    "regret",
    "estimates",
    "pulls",
    "one-arm",
    "held",
)
