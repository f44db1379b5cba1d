"""The plots of an experiment, by name.

To add a plot, write a function that returns its `Figure`, and give it an entry in `PLOTS`. The
window, the exports, the Python API and the lessons all read the entries.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from workbench.base.data_table import Table
from workbench.features.plots import (
    arms,
    ensemble,
    episodes,
    history,
    inside,
    spread,
    stopping,
    study,
)
from workbench.features.plots.multiples import per_testbed
from workbench.features.policy_map.figures import confusion, policy
from workbench.features.stage.staged_run import agents_traced
from workbench.figures.figure import Figure
from workbench.figures.scale import Axis
from workbench.figures.subject import Subject
from workbench.results.watch import Watch
from workbench.testbeds import Problem

STEPS = "steps"  # plots over the steps zoom together, and a click goes to that step
ARMS = "arms"  # a click on a plot over the arms chooses the arm of the plot "One arm"


@dataclass(frozen=True)
class PlotEntry:
    """Everything that the program knows about one plot.

    Args:
        title: its name in the window.
        placeholder: the text that says what will appear, while there is nothing to draw.
        draw: returns the figure, or None if there is nothing to draw yet.
        across: `STEPS` or `ARMS`, if the horizontal axis counts those.
        is_of_one_run: whether it shows the watched run, which must then be traced.
        needs_context: whether it is only for testbeds with a context.
        compares_agents: whether it draws the other agents in the watched run too.
        is_for_curves: whether it is for arms on a curve too, although they have no context.
        needs_states: whether it is only for testbeds with states.
        is_in_every_frame: whether the window redraws it in every frame, however busy it is.
        reads_scores: whether it shows the runs' scores, which a moving run has only now and then.
        tabulate: returns data for an export that is too slow to work out for every frame.
    """

    title: str
    placeholder: str
    draw: Callable[[Subject], Figure | None]
    across: str = ""
    is_of_one_run: bool = False
    needs_context: bool = False
    compares_agents: bool = False
    is_for_curves: bool = False
    needs_states: bool = False
    is_in_every_frame: bool = False
    reads_scores: bool = False
    tabulate: Callable[[Subject], Sequence[Table]] | None = None

    @property
    def is_over_steps(self) -> bool:
        return self.across == STEPS

    @property
    def is_over_arms(self) -> bool:
        return self.across == ARMS

    def figure(self, subject: Subject | None) -> Figure:
        """Return the plot's figure, or an empty one with the placeholder."""
        if subject and (drawn := self.draw(subject)):
            return drawn
        is_study = subject and subject.study and subject.experiment in (None, subject.swept)
        hint = "\nClick a point of the study to watch it." if is_study else ""
        return Figure(self.title, Axis(), Axis(), empty=self.placeholder + hint)

    def figure_for_file(self, subject: Subject) -> Figure:
        """Return the figure for an export, with any data that is too slow to compute live."""
        figure = self.figure(subject)
        if self.tabulate and not figure.empty:
            return replace(figure, tables=self.tabulate(subject))
        return figure


def of_all_runs(
    title: str,
    placeholder: str,
    draw: Callable[[Subject], Figure],
    across: str = "",
    reads_scores: bool = False,
) -> PlotEntry:
    """Return the `PlotEntry` for a plot over all runs. `draw` is called for each testbed."""

    def draw_results(subject: Subject) -> Figure | None:
        return per_testbed(subject, draw) if subject.outcomes else None

    return PlotEntry(title, placeholder, draw_results, across, reads_scores=reads_scores)


def of_one_run(
    title: str,
    placeholder: str,
    draw: Callable[[Subject, Watch], Figure | None],
    across: str = "",
    needs_context: bool = False,
    compares_agents: bool = False,
) -> PlotEntry:
    """Return the `PlotEntry` for a plot of the single run that is being watched."""

    def draw_watched(subject: Subject) -> Figure | None:
        return draw(subject, subject.watch) if subject.watch else None

    return PlotEntry(
        title,
        placeholder,
        draw_watched,
        across,
        is_of_one_run=True,
        needs_context=needs_context,
        compares_agents=compares_agents,
    )


PLOTS = {
    "reward": of_all_runs(
        "Average reward",
        "Press Run, or the space bar.\nEach agent's average reward will grow here.",
        ensemble.reward,
        STEPS,
    ),
    "optimal": of_all_runs(
        "Optimal action",
        "How often each agent pulls a best arm will appear here.",
        ensemble.optimal,
        STEPS,
    ),
    "regret": of_all_runs(
        "Regret",
        "What each agent loses by not always pulling a best arm will add up here.",
        ensemble.regret,
        STEPS,
    ),
    "spread": of_all_runs(
        "Spread",
        "How the regret differs from run to run will appear here.",
        spread.final_regret,
        reads_scores=True,
    ),
    "decisions": of_all_runs(
        "Decisions",
        "The share of runs that have stopped, rightly or wrongly, will grow here.",
        stopping.decisions,
        STEPS,
        reads_scores=True,
    ),
    "evidence": of_one_run(
        "Evidence",
        "The watched agent's evidence will walk towards its stopping boundary here.",
        stopping.evidence,
        STEPS,
    ),
    "estimates": of_one_run(
        "Q estimates",
        "The watched agent's estimate of each arm will move towards the truth here.",
        history.estimates,
        STEPS,
    ),
    "returns": PlotEntry(
        "Returns",
        "With states: what each episode has paid will appear here.",
        episodes.returns,
        STEPS,
        is_of_one_run=True,
        compares_agents=True,
        needs_states=True,
    ),
    "pulls": of_one_run(
        "Pulls",
        "How the watched agent shares its pulls among the arms will appear here.",
        history.pulls,
        STEPS,
    ),
    "probabilities": of_one_run(
        "Probabilities",
        "The watched agent's chance of pulling each arm will appear here.",
        inside.probabilities,
        ARMS,
    ),
    "intervals": of_one_run(
        "UCB intervals",
        "The watched agent's estimate and bounds for each arm will appear here.",
        inside.intervals,
        ARMS,
    ),
    "beliefs": of_one_run(
        "Beliefs",
        "Where the watched agent believes each arm's mean to lie will appear here.",
        inside.beliefs,
    ),
    "one-arm": of_one_run(
        "One arm",
        "Each agent's estimate of the same arm will appear here.",
        history.one_arm,
        STEPS,
        compares_agents=True,
    ),
    "held": of_one_run(
        "Preferences, chances, ε, τ",
        "What the watched agent holds besides its estimates will appear here.",
        history.held,
        STEPS,
        compares_agents=True,
    ),
    "arms": of_one_run(
        "Arms",
        "Each arm's rewards around its true mean will appear here.",
        arms.watched_arms,
        ARMS,
    ),
    "map": PlotEntry(
        "Policy map",
        "With a context: the arm that the watched agent would pull for each will appear here.",
        policy.policy_map,
        is_of_one_run=True,
        needs_context=True,
        is_for_curves=True,
        is_in_every_frame=True,
        tabulate=policy.map_table,
    ),
    "confusion": of_one_run(
        "Confusion",
        "With a context: which arm was pulled, against which was best.",
        confusion.confusion,
        needs_context=True,
    ),
    "study": PlotEntry(
        "Study",
        "Choose Sweep… from the ▾ of any number, then Run.\n"
        "The score for each value will appear here.",
        lambda subject: study.study(subject) if subject.swept and subject.study else None,
        reads_scores=True,
        tabulate=study.summary,
    ),
}


def shows_one_run(name: str) -> bool:
    """Tell whether this is the name of a plot of the watched run."""
    return name in PLOTS and PLOTS[name].is_of_one_run


def agents_to_trace(names: Iterable[str]) -> int:
    """Return how many agents must have every step recorded, to show these plots or panes."""
    return agents_traced(any(name in PLOTS and PLOTS[name].compares_agents for name in names))


def lacks_context(name: str, problem: Problem | None) -> bool:
    """Tell whether the named plot needs context features that this problem does not have."""
    if problem is None or not needs_context(name):
        return needs_context(name)
    return not (problem.has_map if PLOTS[name].is_for_curves else problem.features)


def lacks_states(name: str, problem: Problem | None) -> bool:
    """Tell whether this is the name of a plot that needs states, which the problem lacks."""
    return name in PLOTS and PLOTS[name].needs_states and not (problem and problem.has_states)


def needs_context(name: str) -> bool:
    """Tell whether this is the name of a plot that is only for testbeds with a context."""
    return name in PLOTS and PLOTS[name].needs_context
