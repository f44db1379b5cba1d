"""A game, in which a person plays one run by hand with the same rewards as the agents."""

from dataclasses import dataclass, field

import numpy as np

from workbench.agents.yardsticks import Random
from workbench.base.data_table import Table, table
from workbench.base.declare import InputError
from workbench.engine.driver import arrived_by
from workbench.engine.pulls import Pulls, Whole
from workbench.engine.records import Record
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.kernels.layout import Floats
from workbench.results.context_words import segment_words
from workbench.results.theory import tie_game_reward
from workbench.testbeds import Testbed

MOST_ARMS = 40
MOST_PULLS = 1000
YOU = "You"


@dataclass(frozen=True)
class Rival:
    """One agent's pulls and regret for a whole game against the user, computed in advance."""

    agent_index: int
    pulls: Pulls
    regret: Floats  # after each step


@dataclass
class Game:
    """One game: every reward that could be drawn, the agents' play, and the person's pulls."""

    experiment: Experiment  # cut to the length of the game
    run: int  # from 0
    rewards: Floats  # [step, arm]
    truth: Floats  # [step, arm]
    segments: Whole  # of each step; all 0 without a context
    rivals: dict[str, Rival]
    pulls: list[int] = field(default_factory=list)

    @classmethod
    def deal(cls, experiment: Experiment, run: int, steps: int) -> "Game":
        """Simulate a run, counted from 0, and return it as a new game of at most `steps` pulls.

        If the experiment has several testbeds or settings, the first is played.
        """
        experiment = experiment.replace(testbed=experiment.cells[0].testbed)
        arms = experiment.testbed.arm_count()
        if arms > MOST_ARMS:
            raise InputError(f"{arms:,} arms are too many to play by hand; use {MOST_ARMS} at most")
        problem = experiment.cells[0].problem
        if problem.has_states:
            raise InputError("of the testbeds with states, you can play only tic-tac-toe yourself")
        if not problem.has_truth:
            raise InputError("a replayed log has no truth to play against; set Mode to resample")
        if problem.has_offers:
            raise InputError("the game needs a testbed with every arm on offer")
        if problem.has_fresh_features:
            raise InputError("the game does not show the arms' features, which change at each step")
        if problem.features and not problem.segments:
            raise InputError(
                "no context comes twice on this testbed, so a player would have nothing to go by; "
                "the game needs segments, or a testbed without a context"
            )
        short = experiment.replace(steps=min(steps, experiment.steps, MOST_PULLS), score_from=1)
        (anyone,) = short.replace(agents=[Random()]).cells

        def played(cell: Cell, forced: list[int] | None = None) -> Record:
            return next(Tracer(short, cell, run, forced).records(short.steps))

        by_arm = [played(anyone, forced=[arm]) for arm in range(arms)]
        rewards = np.stack([record.reward for record in by_arm], axis=1)
        rivals = {}
        for cell in short.cells:
            record = played(cell)
            pulls = Pulls(record.arm, np.array(record.reward))
            rivals[cell.label] = Rival(cell.agent_index, pulls, np.array(record.regret))
        segments = by_arm[0].choosing.segment.astype(np.int64)
        return cls(short, run, rewards, by_arm[0].truth, segments, rivals)

    @property
    def testbed(self) -> Testbed:
        return self.experiment.testbed

    @property
    def is_over(self) -> bool:
        return len(self.pulls) == len(self.rewards)

    def context(self, step: int) -> str:
        """Describe the context at `step` (from 1) in words, or return "" if there is none."""
        has_segments = bool(self.testbed.segment_names())
        return segment_words(self.testbed, self.segments[step - 1]) if has_segments else ""

    def pull(self, arm: int) -> None:
        if not self.is_over:
            self.pulls.append(arm)

    def own_pulls(self) -> Pulls:
        return Pulls(np.array(self.pulls, np.int64), self.earned())

    def earned(self) -> Floats:
        """Return the reward of each of the person's pulls, whether it has arrived or not."""
        return np.asarray(self.rewards[np.arange(len(self.pulls)), np.array(self.pulls, int)])

    def seen(self) -> Floats:
        """Return the rewards that have arrived. The person waits for them as the agents do."""
        return self.earned()[: arrived_by(len(self.pulls), self.testbed.batch, self.testbed.delay)]

    def ties(self) -> list[int]:
        """Return the actual colour of each day's necktie in the tie game, as far as it is known."""
        return [int(arm) for arm in self.rewards[: len(self.seen())].argmax(axis=1)]

    def regret(self) -> Floats:
        """Return the person's total regret after each pull."""
        truth = self.truth[: len(self.pulls)]
        return np.cumsum(
            truth.max(axis=1) - truth[np.arange(len(truth)), np.array(self.pulls, int)]
        )

    def ranking(self) -> list[tuple[str, float]]:
        """Return each player's name and regret so far, the best first."""
        scores = [
            (name, float(one.regret[len(self.pulls) - 1])) for name, one in self.rivals.items()
        ]
        return sorted([(YOU, float(self.regret()[-1])), *scores], key=lambda entry: entry[1])

    def tie_verdict(self) -> str:
        """Return sentences that judge the person's strategy in the tie game, and give its cost.

        Maximising is always guessing the likelier colour. Matching is guessing it as often as it
        comes.
        """
        truth = self.truth[: len(self.pulls)]
        p = float(truth.max(axis=1).mean())
        if p == 0.5:
            return "Both colours were equally likely, so every way of guessing does as well."
        share = float(np.mean(truth.argmax(axis=1) == self.pulls))
        style = "maximised" if share > (1 + p) / 2 else "matched"
        if share < (0.5 + p) / 2:
            style = "neither matched nor maximised"
        return (
            f"You {style}: you named the likelier colour on {share:.0%} of days, and it comes on "
            f"{p:.0%}. Always naming it is right {p:.0%} of the time, matching the odds "
            f"{tie_game_reward(p, p):.0%}. Your way cost {self.regret()[-1]:.1f} right guesses "
            f"in {len(self.pulls)}, on average."
        )

    def table(self) -> Table:
        """Return the person's pulls, with the true means, for a CSV file."""
        steps = len(self.pulls)
        names = self.testbed.arm_names()
        columns = {"agent": YOU, "run": self.run + 1, "step": np.arange(1, steps + 1)}
        if segments := self.testbed.segment_names():
            columns["segment"] = [segments[at] for at in self.segments[:steps]]
        columns |= {"arm": np.array(self.pulls) + 1, "arm_name": [names[a] for a in self.pulls]}
        columns |= {"reward": self.earned(), "regret": self.regret()}
        truths = {f"truth_{arm + 1}": truth for arm, truth in enumerate(self.truth[:steps].T)}
        return table(steps, columns | truths)
