"""The random exploration of ε-greedy agents. They need the schedule `epsilon` and field `coin`."""

import numpy as np

from workbench.agents.choosing import COIN, COIN_LUCK, nth_on_offer, offer_count
from workbench.agents.moments import Moment, any_arm, largest_on_offer
from workbench.agents.schedules import SCHEDULES, Schedule, scheduled, values_over
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, floor, minimum, where
from workbench.kernels.layout import Floats
from workbench.kernels.streams import fork, uniform


def epsilon_param() -> float | Schedule:
    """Declare the parameter `epsilon`."""
    declared: float = param(
        0.1,
        "Chance of pulling any arm at random instead of the best-looking one.",
        label="Exploration ε",
        symbol="ε",
        kinds=SCHEDULES,
        low=0,
        high=1,
        slider=Slider(0, 1),
    )
    return declared


def explore_or_exploit(s: State, best: Lanes, t: int, luck: Bits) -> Lanes:
    """Return a random arm with probability ε, and otherwise the arm `best`."""
    s.coin = uniform(fork(luck, COIN_LUCK))
    epsilon = minimum(scheduled(s.epsilon, t), 1.0)
    explore = s.coin < epsilon
    s.reason = where(explore, COIN, s.reason)
    # A draw that is below ε is uniform from 0 to ε, so it can pick the arm too.
    count = offer_count(s)
    rank = minimum(floor(s.coin * (count / epsilon)), count - 1.0)
    return where(explore, nth_on_offer(s, rank), best)


def epsilon_chances(m: Moment, estimates: Floats) -> Floats:
    """Return each arm's probability of being pulled by ε-greedy with these estimates."""
    epsilon = np.minimum(scheduled(m.epsilon, float(m.t)), 1)
    return np.asarray(epsilon * any_arm(m) + (1 - epsilon) * largest_on_offer(m, estimates))


def held_epsilon(m: Moment) -> dict[str, Floats]:
    """Return ε at each step, under its label, for plotting over time."""
    return {"Exploration ε": np.minimum(values_over(m.epsilon, m.t.astype(float)), 1)}


def coin_text(m: Moment, estimate: float) -> str:
    """Explain an ε-greedy choice, as in "coin 0.03 < ε = 0.1: any arm".

    `estimate` is that of the pulled arm.
    """
    coin, epsilon = numeral(m.coin), numeral(scheduled(m.epsilon, float(m.t)))
    if m.reason == COIN:
        return f"coin {coin} < ε = {epsilon}: any arm"
    return f"coin {coin} ≥ ε = {epsilon}: largest Q = {numeral(estimate)}"
