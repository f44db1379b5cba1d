"""Makes a small experiment from a seed, in which features meet that no other test combines."""

import os
import random

import numpy as np

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS
from workbench.compiled import Family, floor, fork, normal, uniform

FIRST = int(os.environ.get("RANDOM_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("RANDOM_CASES", "4")))
DRIFTS = [
    {"kind": "random-walk", "sd": 0.05},
    {"kind": "switch", "every": 7},
    {"kind": "sine", "amplitude": 0.2, "period": 9},
    {"kind": "cycle", "factors": [1, 0.5], "every": 4},
]
STOPS = ["z-test", "msprt", "posterior", "expected-loss", "chernoff", "settled"]
WORLDS = [
    {"kind": "corridor"},
    {"kind": "corridor", "length": 2, "small": 1},
    {"kind": "tic-tac-toe", "skill": 0.5},
    {"kind": "tic-tac-toe", "opponent": "self"},
    {"kind": "pendulum"},
]
# Values for whichever agents have these keys.
SETTINGS = {
    "step_size": [0.3, 1, {"sweep": [0.1, 0.5]}],
    "initial": [2, -1],
    "lookahead": [0, 0.9, 1],
    "epsilon": [0, 1, "1 / t"],
    "min_share": [0.05],
    "window": [1, 5],
    "link": ["logistic"],
    "basis": [{"kind": "fourier", "size": 6}],
    "index": ["q + normal() / sqrt(n)"],
}


def own_kinds(rng):
    """Define users' classes. The testbeds show a random choice of context, offers and features."""

    class Shop(wb.PythonTestbed):
        bounds = (0, 1)

        def start(self, rng):
            self.means = rng.uniform(size=3)
            return self.means

        def move(self, t, rng):
            self.means = np.roll(self.means, t % 5 == 0)
            return self.means

        def pay(self, arm, t, rng):
            return rng.random() < self.means[arm]

    class Market(Family):
        @staticmethod
        def pay(s, arm, mean, t, luck):
            return mean + normal(luck)

        def noise(self, mean):
            return 1

    def set_context(s, t, luck):
        s.context[0] = uniform(luck)

    def set_features(s, t, luck):
        for a in range(s.arms):
            s.arm_features[a][0] = uniform(fork(luck, a))

    shown = rng.choice([None, "numbers", "segments"]), *rng.choices([None, "offers"], k=1)
    shown += (rng.choice([None, "features"]),)
    in_python = {
        "numbers": {"context": lambda self, t, rng: rng.normal(size=2)},
        "segments": {"segments": ("a", "b"), "context": lambda self, t, rng: rng.integers(2)},
        "offers": {"available": lambda self, t, rng: rng.choice(3, 1 + t % 3, replace=False)},
        "features": {"features": lambda self, t, rng: rng.normal(size=(3, 2))},
    }
    compiled = {
        "numbers": {"context_size": 1, "context": set_context},
        "segments": {"segments": 2, "context": lambda s, t, luck: floor(2 * uniform(luck))},
        "offers": {"available": lambda s, a, t, luck: (a == 0) | (uniform(luck) < 0.5)},
        "features": {"feature_size": 1, "features": set_features},
    }
    for base, members in ((Shop, in_python), (Market, compiled)):
        chosen = {name: one for part in shown for name, one in members.get(part, {}).items()}
        type(
            base.__name__, (base,), {"kind": base.__name__.lower(), "__module__": __name__} | chosen
        )

    class Curious(wb.PythonAgent):
        kind = "curious"
        epsilon: float = 0.3

        def start(self, arms, horizon, rng):
            self.rng, self.liked = rng, np.zeros(arms)

        def choose(self, t, available, context=None, features=None):
            if self.rng.random() < self.epsilon:
                return self.rng.choice(available)
            return max(available, key=lambda arm: self.liked[arm])

        def learn(self, arm, reward, context=None, features=None):
            seen = 0 if context is None else context[0]
            self.liked[arm] += reward + seen + (0 if features is None else features[arm][0])


def random_testbed(rng):
    arms = rng.choice([1, 2, 2, 3, 3, 5, 9])
    means = [rng.choice([0, 0.2, 0.5, 0.5, 0.9, 1]) for _ in range(arms)]
    rewards = rng.choice(["gaussian", "bernoulli"])
    featured = {"kind": "arm-features", "arms": arms, "features": rng.choice([1, 3, 10])}
    testbed = rng.choice(
        [
            {"kind": rewards, "means": means},
            {"kind": rewards, "arms": arms},
            {"kind": rng.choice(["beta", "poisson", "exponential", "student-t"]), "arms": arms},
            {"kind": "segments", "means": [means, means[::-1]]},
            {"kind": rng.choice(["linear", "logistic"]), "arms": arms, "features": 2},
            featured | {"rewards": rewards},
            featured | {"fresh": True},
            {"kind": "curve", "arms": arms} | rng.choice([{}, {"formula": "x * (1 - x)"}]),
            *[dict(one) for one in rng.sample(WORLDS, 2)],
            {"kind": "shop"},
            {"kind": "market", "arms": arms},
            rng.choice(list(TESTBEDS.values())).to_data(),
        ]
    )
    more = {
        "delay": rng.choice([1, 4, 100, {"sweep": [0, 2]}]),
        "batch": rng.choice([2, 7]),
        "drift": rng.choice(DRIFTS),
        "awake": rng.choice([0.1, 0.7, [rng.choice([0.5, 1]) for _ in means], {"sweep": [0.5, 1]}]),
        "joins": [1, *(rng.choice([1, 2, 9, 500]) for _ in means[1:])],
        "leaves": [*(rng.choice([0, 1, 12]) for _ in means[1:]), 0],
    }
    return testbed, {key: value for key, value in more.items() if rng.random() < 0.25}


def random_agent(rng):
    kind = rng.choice([*BUILT_IN, *["curious"] * 5, *["lin-ucb", "lin-thompson", "ucb"] * 2])
    keys = BUILT_IN[kind].params() if kind in BUILT_IN else ()
    more = {key: rng.choice(values) for key, values in SETTINGS.items() if key in keys}
    more = {"per_segment": True, "stop": {"kind": rng.choice(STOPS)}} | more
    return {"kind": kind}, {key: value for key, value in more.items() if rng.random() < 0.4}


def accepted(data, refusals):
    """Return the experiment, or None after a refusal, which must be one line with a key."""
    try:
        return wb.Experiment.from_data(data).ready()
    except wb.InputError as refusal:
        message, fault = str(refusal), refusal.faults[0]
    assert message.isprintable()
    assert fault.path, message
    refusals.append(fault)
    return None


def random_experiment(seed, in_python=False):
    """Return an experiment that was built up key by key, and the refusals of other keys.

    With `in_python`, its first agent is a Python class.
    """
    rng, refusals = random.Random(seed), []
    own_kinds(rng)
    data = {
        "runs": rng.choice([1, 3, 11, 20]),
        "steps": rng.choice([1, 2, 17, 40, 40, 40, 40, {"sweep": [9, 20]}]),
        "seed": seed,
        "discount": rng.choice([1, 0.9]),
        "agents": [{"kind": "random"}],
    }

    def built_up(plain, more, placed):
        """Add each of `more` that is not refused. A refusal's own fix is tried too."""
        found = None
        for change in ({}, *({key: value} for key, value in more.items())):
            tried = (found or plain) | change
            if not accepted(placed(tried), refusals):
                tried = {k: v for k, v in (tried | refusals[-1].fix).items() if v is not None}
                if "kind" in refusals[-1].fix or not accepted(placed(tried), refusals):
                    continue
            found = tried
        return found

    testbeds, agents = [], []
    while len(testbeds) < 1 + (seed % 7 == 0):
        testbed, more = random_testbed(rng)
        testbed["name"] = f"testbed {len(testbeds)}"
        testbeds += filter(None, [built_up(testbed, more, lambda one: data | {"testbed": one})])
    data |= {"testbeds": testbeds} if testbeds[1:] else {"testbed": testbeds[0]}
    while len(agents) < 1 + seed % 3:
        agent, more = random_agent(rng)
        if in_python and not agents:
            agent = {"kind": "curious"}
        agent["name"] = f"agent {len(agents)}"
        agents += filter(None, [built_up(agent, more, lambda one: data | {"agents": [one]})])
    return wb.Experiment.from_data(data | {"agents": agents}), refusals
