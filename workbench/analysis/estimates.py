"""Means over runs, with intervals that stay sound when the runs show no spread."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.agents.sampling import Thompson
from workbench.agents.yardsticks import FixedMix, Oracle, Random, RoundRobin
from workbench.analysis.shared_log import score_and_error
from workbench.analysis.statistics import critical, decimals_for, gaffke_bound, plus_minus
from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell
from workbench.experiment.scores import OPTIMAL, REGRET, REWARD, SCORES
from workbench.intervals import share_interval
from workbench.kernels.layout import Floats
from workbench.testbeds.draws import Draw
from workbench.testbeds.families import Bernoulli

_HARDLY = 0.02
_ENOUGH_SEEN = 5  # runs that stayed on a wrong arm; then their own spread tells of the rest
_NOISE_FREE_RUNS = 10  # with no noise, only the breaking of a tie is left to chance


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval, whose ends are NaN for a single run."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """To the farther end."""
        return max(self.high - self.mean, self.mean - self.low)

    @property
    def _is_lopsided(self) -> bool:
        nearer = min(self.high - self.mean, self.mean - self.low)
        return self.margin > 1.5 * nearer and self.margin > 1e-10 * abs(self.mean)

    @property
    def text(self) -> str:
        """Such as "12.0 ± 0.4", or "8 (8 to 79)" where the doubt lies to one side."""
        if not self._is_lopsided:
            return plus_minus(self.mean, self.margin)
        digits = decimals_for(self.margin)
        mean, low, high = (f"{end:,.{digits}f}" for end in (self.mean, self.low, self.high))
        return f"{mean} ({low} to {high})".replace("-", "−")

    @property
    def percent(self) -> str:
        """For a share: "61.0% ± 2.1", or "100.0% (92.9 to 100.0)"."""
        if math.isnan(self.mean):
            return "–"
        if self._is_lopsided:
            return f"{self.mean:.1%} ({100 * self.low:.1f} to {100 * self.high:.1f})"
        if self.margin >= 0.0005:
            return f"{self.mean:.1%} ± {100 * self.margin:.1f}"
        return f"{self.mean:.1%}"


def estimate(outcome: Outcome, score: str) -> Estimate:
    """One score's mean over the runs, with its interval."""
    values = outcome.score(score)
    runs = len(values)
    mean, error = score_and_error(outcome, score)
    if math.isnan(error):
        return Estimate(mean, math.nan, math.nan)
    is_share = SCORES[score].is_share
    replays_one_log = outcome.cell.testbed.support() is not None
    if is_share and not replays_one_log and ((values == 0) | (values == 1)).all():
        low, high = share_interval(mean, runs)
        return Estimate(mean, float(low), float(high))
    low_end = mean - critical(runs) * error
    high_end = mean + critical(runs) * error
    if score in (REGRET.name, REWARD.name, OPTIMAL.name) and (worst := unseen_regret(outcome)):
        if score == REGRET.name:
            high_end = max(high_end, upper_bound(values, worst))
        else:
            lowest = 0.0 if score == OPTIMAL.name else mean - worst / outcome.scored_steps
            low_end = min(low_end, -upper_bound(-values, -lowest))
    if is_share:
        return Estimate(mean, max(low_end, 0.0), min(high_end, 1.0))
    return Estimate(mean, low_end, high_end)


def upper_bound(values: Floats, worst: float = -math.inf, comparisons: int = 1) -> float:
    """The top of a 95% interval for a mean, had one more run given `worst` or the largest value.

    This is Gaffke's bound, a quantile of the mean under random weights, taken from its first
    three moments. Unlike Student's, it holds when a few rare runs make most of the mean.
    """
    top = max(worst, float(values.max()))
    extended = np.append(values, top)
    centre = float(extended.mean())
    extended -= centre
    scale = float(np.abs(extended).max())
    if not scale:
        return top
    extended /= scale
    squares = extended * extended
    moments = float(squares.sum()), float(squares @ extended)
    reach = gaffke_bound(len(extended), 0.0, *moments, tail=0.025 / comparisons)
    return min(top, centre + reach * scale)


def unseen_regret(outcome: Outcome) -> float:
    """The regret of a run that stays on the worst arm, if such runs may have been missed; else 0.

    An agent that explores little, or stops, is sometimes left on a wrong arm. Until a few such
    runs have turned up, its regrets look far surer than they are.
    """
    regrets = outcome.score(REGRET.name)
    if _ignores_rewards(outcome.cell) or not np.isfinite(regrets).all():
        return 0.0
    alike = regrets.std() <= _HARDLY * abs(regrets.mean())
    if alike and outcome.cell.problem.noise_sd == 0 and len(regrets) >= _NOISE_FREE_RUNS:
        return 0.0
    if not alike and _recovers(outcome.cell):
        return 0.0
    if alike or _has_committed(outcome) or _explores_little(outcome):
        return worst_regret(outcome)
    return 0.0


def worst_regret(outcome: Outcome) -> float:
    """About the most regret that one run can have in the scored steps."""
    testbed = outcome.cell.testbed
    low, high = outcome.cell.problem.likely
    if not has_fixed_means(outcome.cell):
        return (high - low) * outcome.scored_steps
    means = testbed.first_means()
    if isinstance(means, Draw):
        return min(high - low, 4 * means.moments()[1]) * outcome.scored_steps
    return (max(means) - min(means)) * outcome.scored_steps


def has_fixed_means(cell: Cell) -> bool:
    return cell.problem.has_truth and not cell.problem.features and cell.testbed.motion() is None


def _ignores_rewards(cell: Cell) -> bool:
    """Such an agent cannot be misled. A stopping rule does read the rewards."""
    is_yardstick = isinstance(cell.agent, Oracle | Random | RoundRobin | FixedMix)
    return is_yardstick and not cell.agent.to_data().get("stop")


def _recovers(cell: Cell) -> bool:
    """Plain Thompson sampling on coins: bad luck never keeps it off the best arm for long."""
    if type(cell.agent) is not Thompson or type(cell.testbed) is not Bernoulli:
        return False
    keys = ("prior", "model", "range", "stop")
    return all(getattr(cell.agent, key) == Thompson.default(key) for key in keys)


def _explores_little(outcome: Outcome) -> bool:
    """Whether the typical run pulls the worse arms too seldom to know them for worse.

    To see a gap Δ at z standard errors costs a regret of z²σ²/Δ. A run that pays for less than
    about z = 2 was lucky. Among few runs the typical one may be lucky too, so more is asked.
    """
    if not has_fixed_means(outcome.cell) or not outcome.cell.testbed.listed():
        return False
    means = np.array(outcome.cell.testbed.listed())
    regrets = outcome.score(REGRET.name)
    if np.count_nonzero(regrets > worst_regret(outcome) / 2) >= _ENOUGH_SEEN:
        return False
    gaps = means.max() - means[means < means.max()]
    pulls = (3.5 + 30 / len(regrets)) * (outcome.cell.problem.noise_sd / gaps) ** 2
    return bool(np.median(regrets) < gaps @ np.fmin(pulls, outcome.scored_steps / len(means)))


def _has_committed(outcome: Outcome) -> bool:
    """Whether the runs hardly explore in their second half, and nearly all hold a best arm."""
    optimal = outcome.curve(OPTIMAL.name)
    late = optimal[row_steps(outcome.step) > outcome.step / 2]
    runs = outcome.scores.shape[1]
    exploring = (late.max() - late.mean()) / 2
    on_wrong_arm = (1 - late.max()) * runs
    return bool(exploring <= _HARDLY * (1 - optimal.mean()) and on_wrong_arm < _ENOUGH_SEEN)
