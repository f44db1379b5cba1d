"""Fits several agents to each subject's choices, and compares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.agents import AGENTS, Agent
from workbench.agents.python import PythonAgent, described
from workbench.base.data_table import Table, table
from workbench.base.declare import InputError, KeyPath, Sweep, refuse
from workbench.base.declare.errors import inside, quoted
from workbench.base.numerals import counted, formatted, numeral
from workbench.base.text_table import TextTable
from workbench.data.tables.table import listed
from workbench.engine.likelihood import LEADS
from workbench.engine.outside import outside_problem
from workbench.experiment.description import MOST_AGENTS, distinct_names
from workbench.experiment.sweeps import column_names
from workbench.features.fitting.model import LAPSE, Model, Range, usual_agents
from workbench.features.fitting.plays import Plays
from workbench.features.fitting.reading import Recorded, read_choices
from workbench.features.fitting.search import likeliest
from workbench.features.fitting.surface import REDRAW_MARGIN, surface_of
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem
from workbench.testbeds.problem import Interval

CLEAR = 6.0  # a lead in BIC that Kass and Raftery (1995) call strong evidence
_OWN_COLUMNS = ("subject", "lapse", "choices", "log_likelihood", "bic", "best", "clear")


@dataclass(frozen=True)
class Fitted:
    """One model's best fit to each subject. Values are NaN where the likelihood is always 0."""

    model: Model
    values: dict[KeyPath, Floats]
    lapse: Floats
    log_likelihood: Floats
    bic: Floats
    is_estimated: bool  # whether the likelihood rests on repeated choices, and not on a formula


def fitted(model: Model, plays: Plays) -> Fitted:
    """Return the parameters under which each subject's choices were likeliest."""
    surface = surface_of(model, plays)
    points = likeliest(surface)
    log_likelihood, lapse = surface.at(points, np.arange(len(points)))[:LEADS]
    log_likelihood[np.isnan(lapse)] = -np.inf
    unknown = 0 * lapse
    values = dict(zip(model.ranges, model.values_at(points).T + unknown, strict=True))
    bic = model.parameters * np.log(plays.choices) - 2 * log_likelihood
    return Fitted(model, values, lapse, log_likelihood, bic, surface.is_estimated)


class Fits:
    """How well each agent explains each subject's choices.

    `table` is a dictionary of columns, which `pandas.DataFrame` accepts. `arms` names the arms,
    and `notes` says what a reader must know, such as which rows were left out.
    """

    def __init__(self, recorded: Recorded, plays: Plays, found: Sequence[Fitted]) -> None:
        self.arms = recorded.arms
        named = f"The arms are {listed([quoted(arm) for arm in self.arms])}."
        self.notes = [named, *recorded.notes, *(note for one in found for note in _cautions(one))]
        self._names = [one.model.name for one in found]
        self._bic = np.column_stack([one.bic for one in found])  # [subject, agent]
        self._best = np.isfinite(self._bic) & (
            np.arange(len(found)) == self._bic.argmin(1)[:, None]
        )
        ranked = np.sort(np.column_stack([self._bic, np.full(len(self._bic), np.inf)]), axis=1)
        self._clear = self._best & (ranked[:, 1] >= ranked[:, 0] + CLEAR)[:, None]
        if close := np.count_nonzero(self._best & ~self._clear):
            whose = counted(int(close), "subject")
            self.notes.append(
                f"The choices of {whose} cannot tell the agent with the lowest BIC from "
                f"the next: it leads by less than {CLEAR:g}."
            )
        empty = np.full(len(plays.subjects), np.nan)
        columns: dict[str, Any] = {}
        for path, name in column_names([], [one.model.agent for one in found]).items():
            key = f"agent.{name}" if name in _OWN_COLUMNS else name
            columns[key] = [one.values.get(path, empty) for one in found]
        if any(one.model.lapse.is_open for one in found):
            columns["lapse"] = [one.lapse if one.model.lapse.is_open else empty for one in found]
        columns["choices"] = [plays.choices] * len(found)
        columns["log_likelihood"] = [one.log_likelihood for one in found]
        self.table: Table = table(
            self._bic.size,
            {
                "subject": [name for name in recorded.plays for _ in found],
                "agent": self._names * len(recorded.plays),
                **{name: np.column_stack(by_agent).ravel() for name, by_agent in columns.items()},
                "bic": self._bic.ravel(),
                "best": self._best.ravel(),
                "clear": self._clear.ravel(),
            },
        )

    def summary(self) -> TextTable:
        """Return a table with a row for each agent, the best over all subjects first."""
        totals = self._bic.sum(axis=0)
        helps = {
            "Agent": "",
            "Total BIC": "The sum over all subjects. Lower is better.",
            "Lowest for": "For how many subjects it has the lowest BIC.",
            "Clearly best for": f"For how many of them its BIC leads by at least {CLEAR:g}.",
        }
        rows = [
            [
                self._names[at],
                formatted(totals[at], ",.1f") if np.isfinite(totals[at]) else "∞",
                numeral(self._best[:, at].sum()),
                numeral(self._clear[:, at].sum()),
            ]
            for at in np.argsort(totals, kind="stable")
        ]
        return TextTable.with_help(helps, rows)

    def __str__(self) -> str:
        return "\n".join([str(self.summary()), *self.notes])

    def _repr_html_(self) -> str:
        shown = self.summary()
        return TextTable(shown.headings, shown.rows, note=" ".join(self.notes)).html()


def _cautions(one: Fitted) -> list[str]:
    name, notes = one.model.name, []
    if count := np.count_nonzero(~np.isfinite(one.log_likelihood)):
        whose = counted(int(count), "subject")
        notes.append(f"{name} rules out a choice of {whose}; a lapse would allow for that.")
    if one.is_estimated:
        notes.append(
            f"{name} has no formula for its chances. They were estimated to within "
            f"{REDRAW_MARGIN}, so its likelihood is approximate."
        )
    return notes


def fit(
    source: Any,
    agents: Sequence[Agent | PythonAgent] | Agent | PythonAgent | None = None,
    *,
    arm: str = "arm",
    reward: str = "reward",
    subject: str | None = None,
    block: str | None = None,
    lapse: float | Sweep | None = None,
    bounds: Interval | None = None,
    noise_sd: float | None = None,
    **keys: Any,
) -> Fits:
    """Find which agents, with which parameters, best explain recorded choices.

    Args:
        source: the path of a data file, or a data frame, with its rows in the order of play.
        agents: the agents to fit. A `Sweep` is the range in which a parameter is sought. By
            default they are the seven that the window fits after a game.
        arm: the column of choices. Its values over the whole file are the arms.
        reward: the column of rewards.
        subject: the column that says who chose. Each subject gets a fit of their own.
        block: a column at whose changes the agent starts afresh.
        lapse: the share of choices that are made at random, or a `Sweep` to fit it. It is 0 by
            default, except for those of the seven usual agents that need one.
        bounds: the lowest and the highest possible reward. Rewards of 0 and 1 need none.
        noise_sd: the standard deviation of the rewards, for agents that assume one.
        keys: how to read the file, as for the `data` testbed, such as missing=["-1"].
    """
    lapses = None if lapse is None else _lapse(lapse)
    given = None if agents is None else _agents(agents)
    columns = {"arm": arm, "reward": reward, "subject": subject, "block": block}
    recorded = read_choices(source, columns, keys)
    problem = _problem(recorded, bounds, noise_sd)
    if given is None:
        seen = float(recorded.rewards.min()), float(recorded.rewards.max())
        pairs = usual_agents(problem.bounds or seen, bool(problem.bounds))
    else:
        pairs = [(agent, _lapse(0)) for agent in given]
    plays = Plays(problem, list(recorded.plays.values()))
    models = []
    for at, name in enumerate(distinct_names([agent for agent, _ in pairs], "agent")):
        try:
            models.append(Model.of(name, pairs[at][0], lapses or pairs[at][1]))
            surface_of(models[-1], plays)  # so that every refusal comes before the first wait
        except InputError as error:
            is_agents_key = given and error.faults[0].path != ("bounds",)
            with inside(*(("agents", at) if is_agents_key else ())):
                raise
    return Fits(recorded, plays, [fitted(model, plays) for model in models])


def _lapse(given: float | Sweep) -> Range:
    lapse = LAPSE.checked("lapse", given)
    return Range.of(tuple(lapse.values) if isinstance(lapse, Sweep) else [lapse], ("lapse",))


def _agents(given: Any) -> list[Agent]:
    listing = given if isinstance(given, list | tuple) else [given]
    if not 0 < len(listing) <= MOST_AGENTS:
        raise refuse("agents", f"needs 1 to {MOST_AGENTS} agents, not {len(listing):,}")
    agents = []
    for at, one in enumerate(listing):
        with inside("agents", at):
            agents.append(AGENTS.parse(described(one)))
    return agents


def _problem(recorded: Recorded, bounds: Interval | None, noise_sd: float | None) -> Problem:
    """Return what the agents are told. Their horizon is the length of the longest block."""
    rewards = recorded.rewards
    if bounds is None and noise_sd is None and np.isin(rewards, (0, 1)).all():
        bounds = (0, 1)
    horizon = max(len(block.arm) for play in recorded.plays.values() for block in play)
    problem = outside_problem(len(recorded.arms), horizon, bounds, noise_sd)
    low, high = problem.likely
    if len(outside := np.unique(rewards[(rewards < low) | (rewards > high)])):
        strays = listed([numeral(one) for one in outside[:3]], len(outside))
        raise refuse("bounds", f"do not hold all rewards; the file has {strays}")
    return problem
