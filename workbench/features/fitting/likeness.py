"""Says which simple agent a person's game was most like, if the pulls can tell."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.base.numerals import formatted
from workbench.base.text_table import TextTable
from workbench.engine.outside import outside_problem
from workbench.engine.pulls import Pulls
from workbench.features.fitting.fits import CLEAR, fitted
from workbench.features.fitting.model import Model, usual_agents
from workbench.features.fitting.plays import Plays
from workbench.testbeds import Problem


@dataclass(frozen=True)
class Likeness:
    """How far each agent's BIC lies behind the best one's, by name, the best first."""

    gaps: dict[str, float]
    pulls: int

    @classmethod
    def of(
        cls, problem: Problem, blocks: Sequence[Pulls], batch: int = 1, delay: int = 0
    ) -> "Likeness":
        """Fit the usual agents to one person's pulls on a testbed. Each block starts afresh."""
        noise_sd = problem.noise_sd if problem.noise_sd > 0 else None
        span = problem.likely[1] - problem.likely[0]
        told = outside_problem(problem.arms, problem.horizon, problem.bounds, noise_sd or span / 6)
        plays = Plays(told, [blocks], batch, delay)
        bics = {}
        for agent, lapse in usual_agents(problem.bounds or problem.likely, bool(problem.bounds)):
            model = Model.of(str(agent.name), agent, lapse)
            bics[model.name] = float(fitted(model, plays).bic[0])
        ranked = sorted(bics, key=bics.__getitem__)
        return cls({name: bics[name] - bics[ranked[0]] for name in ranked}, int(plays.choices[0]))

    @property
    def alike(self) -> list[str]:
        """The agents that these pulls do not clearly rule out, the likeliest first."""
        return [name for name, gap in self.gaps.items() if gap < CLEAR]

    @property
    def verdict(self) -> str:
        """A sentence that names one agent only if it is clearly the likeliest."""
        *others, last = self.alike
        if not others:
            return f"Of seven simple agents, you played most like {last}."
        pulls = "This one pull" if self.pulls == 1 else f"These {self.pulls:,} pulls"
        if len(self.alike) == len(self.gaps):
            return f"{pulls} cannot tell which of seven simple agents you played like."
        return f"{pulls} cannot tell whether you played more like {', '.join(others)} or {last}."

    def table(self) -> TextTable:
        """Return the numbers behind the verdict. The agents that it names are in bold."""
        helps = {
            "Agent": "Each was fitted to your pulls.",
            "BIC gap": f"How far its BIC is behind the best. {CLEAR:g} or more is clear.",
        }
        rows = [(name, formatted(gap, ",.1f")) for name, gap in self.gaps.items()]
        bold = {(down, across) for down in range(len(self.alike)) for across in (0, 1)}
        return TextTable(list(helps), rows, bold=bold, helps=helps)
