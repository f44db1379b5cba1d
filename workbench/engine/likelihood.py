"""The kernel that works out how likely an agent was to make recorded choices.

The agent chooses at each step, and is then made to take the recorded pull. Each lane holds another
player. Parameters are the same in all lanes, so a *trial* is one setting of them on eight players.
"""

from collections.abc import Callable
from ctypes import Structure
from typing import Any, NamedTuple

from workbench.agents import Agent
from workbench.agents.action_values import EpsilonGreedy, Greedy
from workbench.agents.choosing import top
from workbench.agents.divergences import Imed
from workbench.agents.formula import Formula
from workbench.agents.leader import FollowTheLeader
from workbench.agents.mixins import Optimistic
from workbench.agents.optimal.bayes_optimal import BayesOptimal
from workbench.agents.optimal.gittins import Gittins
from workbench.agents.python import Hosted
from workbench.agents.sampling import BayesUcb
from workbench.agents.schedules import scheduled
from workbench.engine.addresses import VECTOR_BYTES, current_player, slot_at, tile_of, vectors, view
from workbench.engine.contract import ACCEPT_FORCED, CHOOSE, LEARN, PULL, TESTBED, Job
from workbench.engine.driver import arrived_by
from workbench.engine.outside import start_agent
from workbench.kernels.lanes import Lanes, Row, any_lane, first_lane, lanes, minimum, where
from workbench.kernels.layout import Layout
from workbench.kernels.maths import NAN, log
from workbench.kernels.memory import call, row, struct, struct_at

REPLAY, WEIGH = range(2)  # the operations; `WEIGH` takes the chances as they are given
# The vectors of one recorded step. `COUNTS` is 0 where a lane's player has no more pulls.
STEP, ARM, REWARD, COUNTS, STEP_VECTORS = range(5)
# The vectors of one trial's result. From `LEADS` on, they hold two bits for each step: whether the
# recorded arm had the largest score, and whether it alone had.
LOG_LIKELIHOOD, LAPSE, LEADS = range(3)
LEADS_IN_VECTOR = 26  # steps, whose bits a double holds exactly
COIN = Layout(lists=("epsilon",))  # two numbers that say where ε is among an agent's constants
_MOST_ROUNDS = 60
_LAPSE_TOLERANCE = 1e-9


class ChanceFormula(NamedTuple):
    """How compiled code computes the choice probabilities that `Agent.chances` would return."""

    field: str  # the arm field that decides
    is_drawn: bool = False  # it holds the chances; otherwise the largest values share them
    has_coin: bool = False  # a share ε of the choices is random


_LARGEST_SCORE = (Optimistic, Formula, Imed, BayesUcb, Gittins, BayesOptimal, FollowTheLeader)
_FORMULAS: dict[Callable[..., Any], ChanceFormula] = {
    Greedy.chances: ChanceFormula("q"),
    EpsilonGreedy.chances: ChanceFormula("q", has_coin=True),
    **{kind.chances: ChanceFormula("score") for kind in _LARGEST_SCORE},
}


def chance_formula(agent: Agent) -> ChanceFormula | None:
    """Return how compiled code computes an agent's choice probabilities, or None if it cannot."""
    method = type(agent).chances
    if isinstance(agent, Hosted) or (isinstance(agent, Formula) and agent.expression().is_random):
        return None
    if method is Agent.chances and agent.traits.keeps_chances:
        return ChanceFormula("score", is_drawn=True)
    return _FORMULAS.get(method)


@struct
class Trial(Structure):
    """One set of parameter values, to be tested on the recorded choices of up to eight players."""

    constants: int  # the address of the agent's constants
    coin: int  # the address of the constants of `COIN`, or 0
    steps: int  # the address of the recorded steps
    count: int  # how many there are


@struct
class Replay(Structure):
    """The input and output of `weigh_trials`: the trials, and where their probabilities are."""

    job: int
    trials: int
    trial_count: int
    results: int
    result_vectors: int  # for each trial
    chances: int  # room for a vector for each step
    arms: int
    own_vectors: int
    field_at: int
    is_drawn: int
    least_lapse: float
    most_lapse: float


def _share_of_largest(values: Row, arm: Lanes) -> Lanes:
    best, ties = top(values), lanes(0.0)
    for a in range(len(values)):
        ties += lanes(values[a] == best)
    return where(values[arm] == best, 1.0 / ties, 0.0)


def _replay(replay: Replay, trial: Trial, steps: Row, chances: Row, results: Row) -> bool:
    """Fill in each recorded choice's probability and its leads. Return False after an error."""
    job = struct_at(Job, replay.job, 0)
    player, tile = current_player(job), tile_of(job, trial.coin)
    player.constants = trial.constants
    own = vectors(tile, 0, player.own_at, replay.own_vectors)
    values = vectors(tile, 0, replay.field_at, job.arms)
    for at in range(trial.count):
        t, arm = int(first_lane(steps[at * STEP_VECTORS + STEP])), steps[at * STEP_VECTORS + ARM]
        view(TESTBED, tile, 0, 0).live = steps[at * STEP_VECTORS + COUNTS]
        if t == 1:
            for index in range(len(own)):
                own[index] = 0.0
            job.due = 0
            start_agent(job)
        job.step, job.arrived, job.due = t, job.due, arrived_by(t, job.batch, job.delay)
        call(player.kernel, replay.job, CHOOSE)
        chance = values[arm] if replay.is_drawn else _share_of_largest(values, arm)
        if not replay.is_drawn:
            leads = LEADS + at // LEADS_IN_VECTOR
            bits = where(chance == 1.0, 3.0, lanes(chance > 0.0))
            results[leads] = 4.0 * results[leads] + bits * steps[at * STEP_VECTORS + COUNTS]
        if trial.coin:
            epsilon = minimum(scheduled(view(COIN, tile, 0, 0).epsilon, t), 1.0)
            chance += epsilon * (1.0 / job.arms - chance)
        chances[at] = chance
        pull = view(PULL, tile, 0, slot_at(job, player, t))
        pull.arm, pull.reward = arm, steps[at * STEP_VECTORS + REWARD]
        call(player.kernel, replay.job, ACCEPT_FORCED)
        call(player.kernel, replay.job, LEARN)
        if job.fault:
            return False
    return True


def _slope(steps: Row, chances: Row, even: float, lapse: Lanes) -> tuple[Lanes, Lanes]:
    """Return the log-likelihood's first derivative in the lapse rate, and minus its second."""
    slope, bend = lanes(0.0), lanes(0.0)
    for at in range(len(chances)):
        gap = even - chances[at]
        term = where(
            steps[at * STEP_VECTORS + COUNTS] > 0.0, gap / (chances[at] + lapse * gap), 0.0
        )
        slope += term
        bend += term * term
    return slope, bend


def _best_lapse(replay: Replay, steps: Row, chances: Row) -> Lanes:
    """Find the maximum-likelihood lapse rate, the share of choices that are made at random.

    Newton's method works, because the log-likelihood is concave in this rate.
    """
    even, low, high = 1.0 / replay.arms, lanes(replay.least_lapse), lanes(replay.most_lapse)
    if replay.least_lapse == replay.most_lapse:
        return low
    high = where(_slope(steps, chances, even, low)[0] > 0.0, high, low)
    low = where(_slope(steps, chances, even, high)[0] < 0.0, low, high)
    # The search starts where it would end if every chance were 0, even or 1.
    against, telling = lanes(0.0), lanes(0.0)
    for at in range(len(chances)):
        against += where(chances[at] < even, steps[at * STEP_VECTORS + COUNTS], 0.0)
        telling += where(chances[at] != even, steps[at * STEP_VECTORS + COUNTS], 0.0)
    lapse, is_open = against / telling / (1.0 - even), low < high
    lapse = where((lapse > low) & (lapse < high), lapse, 0.5 * (low + high))
    for _ in range(_MOST_ROUNDS):
        if not any_lane(is_open):
            break
        slope, bend = _slope(steps, chances, even, lapse)
        low, high = where(slope > 0.0, lapse, low), where(slope > 0.0, high, lapse)
        guess = lapse + slope / bend
        guess = where((guess >= low) & (guess <= high), guess, 0.5 * (low + high))
        lapse, is_open = (
            where(is_open, guess, lapse),
            is_open & (abs(guess - lapse) > _LAPSE_TOLERANCE),
        )
    return lapse


def weigh_trials(address: int, operation: int) -> int:
    """Compute each trial's log-likelihood, at the best lapse rate (share of random choices).

    A choice of probability 0 makes the rate NaN. It lowers the log-likelihood by about 709 and not
    by ∞, so that a search can still move towards fewer such choices.
    """
    replay = struct_at(Replay, address, 0)
    for index in range(replay.trial_count):
        trial = struct_at(Trial, replay.trials, index)
        steps = row(trial.steps, trial.count * STEP_VECTORS)
        chances = row(replay.chances, trial.count)
        size = replay.result_vectors
        results = row(replay.results + index * size * VECTOR_BYTES, size)
        if operation == REPLAY and not _replay(replay, trial, steps, chances, results):
            break
        lapse, total, least = _best_lapse(replay, steps, chances), lanes(0.0), lanes(1.0)
        for at in range(trial.count):
            chance = chances[at] + lapse * (1.0 / replay.arms - chances[at])
            chance = where(steps[at * STEP_VECTORS + COUNTS] > 0.0, chance, 1.0)
            total += log(chance)
            least = minimum(least, chance)
        results[LOG_LIKELIHOOD], results[LAPSE] = total, where(least > 0.0, lapse, NAN)
    return 0
