"""Planning an A/B test: an even split against two adaptive ones, in the analyst's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.agents.sampling import Thompson, TopTwoThompson
from workbench.agents.yardsticks import RoundRobin
from workbench.analysis.statistics import critical, mean_and_error
from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.testbeds.families import Bernoulli

_BUDGET = 10**8  # visitors over all runs of one strategy


def plan_test(
    names: Sequence[str], rates: Sequence[float], visitors: int, batch: int
) -> Experiment:
    return Experiment(
        title="A/B test plan",
        testbed=Bernoulli(means=tuple(rates), labels=tuple(names), batch=batch),
        agents=[
            RoundRobin(name="Even split"),
            Thompson(name="Thompson"),
            TopTwoThompson(name="Top-two Thompson"),
        ],
        steps=visitors,
        runs=max(200, min(2000, _BUDGET // max(visitors, 1))),
    )


@dataclass(frozen=True)
class Answer:
    strategy: str
    conversions: float
    lost: float  # against showing every visitor the best variant
    lost_margin: float
    right: float  # the chance that the variant which ends ahead is the true winner
    right_margin: float

    @classmethod
    def of(cls, outcome: Outcome) -> "Answer":
        reach = critical(len(outcome.score("regret")))
        lost, lost_error = mean_and_error(outcome.score("regret"))
        right, right_error = mean_and_error(outcome.score("correct"))
        conversions = float(outcome.score("reward").mean()) * outcome.step
        name = outcome.cell.name
        return cls(name, conversions, lost, reach * lost_error, right, reach * right_error)


def in_words(answers: Sequence[Answer]) -> str:
    even, *adaptive = answers
    if even.lost == 0:
        return "The variants convert equally, so no strategy loses anything and none is the winner."
    lines = [
        f"An even split loses about {even.lost:,.0f} conversions and picks the true winner "
        f"{even.right:.0%} of the time."
    ]
    for one in adaptive:
        saved = even.lost - one.lost
        clear = abs(saved) > max(0.5, one.lost_margin + even.lost_margin)
        cost = f"{abs(saved):,.0f} {'fewer' if saved > 0 else 'more'}" if clear else "about as many"
        lines.append(f"{one.strategy} loses {cost} and is right {one.right:.0%} of the time.")
    if max(one.right for one in answers) < 0.8:
        lines.append("None is right four times in five: the test needs more visitors.")
    return " ".join(lines)
