"""An agent by itself beside River's, how long a fit takes, and how often it names a wrong kind."""

import collections
import itertools
import math
import statistics
import time

import numpy as np

import workbench as wb
from tests.core.helpers import played
from workbench.engine.pulls import Pulls
from workbench.features.fitting.likeness import Likeness

ARMS, STEPS = 10, 20_000


def _rivers():
    from river import bandit, proba

    return {
        "ε-greedy": (wb.EpsilonGreedy(), lambda: bandit.EpsilonGreedy(epsilon=0.1, seed=1)),
        "UCB": (wb.Ucb(c=1), lambda: bandit.UCB(delta=1, seed=1)),
        "Thompson": (wb.Thompson(), lambda: bandit.ThompsonSampling(proba.Beta(), seed=1)),
    }


def _ours(agent, rows, clock):
    learner = agent.learner(arms=ARMS, bounds=(0, 1), seed=1)
    began = clock()
    for rewards in rows:
        arm = learner.choose()
        learner.learn(arm, rewards[arm])
    return clock() - began


def _theirs(make, rows, clock):
    policy, arms = make(), list(range(ARMS))
    began = clock()
    for rewards in rows:
        arm = policy.pull(arms)
        policy.update(arm, rewards[arm])
    return clock() - began


def against_river(clock=time.perf_counter):
    """Each one's best of five. They take turns, so that both meet the same machine."""
    wins = np.random.default_rng(1).random((STEPS, ARMS)) < np.linspace(0.1, 0.6, ARMS)
    rows, ratios = wins.astype(int).tolist(), []
    print("| A choice and its reward | Workbench, µs | River, µs | Ratio |\n|---|--:|--:|--:|")
    for name, (agent, make) in _rivers().items():
        pairs = [(_ours(agent, rows, clock), _theirs(make, rows, clock)) for _ in range(5)]
        ours, theirs = np.min(pairs, axis=0) / STEPS * 1e6
        ratios.append(theirs / ours)
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ratios[-1]:.1f} |")
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f} times as fast. Target: 2.")


def choices_of(agent, testbed, subjects, steps):
    """A table in which each of a simulation's runs is a subject."""
    results = wb.simulate(
        wb.Experiment(testbed=testbed, agents=[agent], runs=subjects, steps=steps)
    )
    traces = [results.trace(run=run + 1) for run in range(subjects)]
    return {key: np.concatenate([one[key] for one in traces]) for key in ("run", "arm", "reward")}


def fitting(clock=time.perf_counter):
    share = wb.Sweep([0.01, 1])
    softmax = wb.Softmax(temperature=wb.Sweep([0.01, 10]), step_size=share)
    cases = {
        "softmax: τ and α": (softmax, 0),
        "softmax: τ and the lapse": (softmax.replace(step_size=0.3), wb.Sweep([0, 1])),
        "ε-greedy: ε and α": (wb.EpsilonGreedy(epsilon=share, step_size=share), 0),
        "UCB: c and the lapse": (wb.Ucb(c=wb.Sweep([0, 4])), wb.Sweep([0, 1])),
        "UCB: c, α and the lapse": (wb.Ucb(c=wb.Sweep([0, 4]), step_size=share), wb.Sweep([0, 1])),
        "Thompson: the lapse": (wb.Thompson(), wb.Sweep([0, 1])),
    }
    player = wb.Softmax(temperature=0.2, step_size=0.3)
    data = choices_of(player, wb.Bernoulli(means=[0.3, 0.7]), 100, 200)
    print("| 100 subjects × 200 choices | Seconds (target: 2, for two parameters) |\n|---|--:|")
    for name, (agent, lapse) in cases.items():
        best = math.inf
        for _ in range(2):  # the first may compile
            began = clock()
            wb.fit(data, [agent], subject="run", lapse=lapse)
            best = min(best, clock() - began)
        print(f"| {name} | {best:.2f} |")


def _players(problem, rng):
    """One of each of the seven kinds, by the name that the window gives it."""
    scale, unit = ({}, 1) if problem.bounds else ({"range": problem.likely}, 2)
    return {
        "ε-greedy": wb.EpsilonGreedy(epsilon=rng.uniform(0.05, 0.3)),
        "softmax": wb.Softmax(temperature=unit * rng.uniform(0.1, 0.4)),
        "UCB": wb.Ucb(c=unit * rng.uniform(0.3, 1.5)),
        "Thompson sampling": wb.Thompson(),
        "win-stay lose-shift": wb.WinStayLoseShift(**scale),
        "probability matching": wb.ProbabilityMatching(**scale),
        "random": wb.Random(),
    }


def verdicts(rounds=12):
    """How often the sentence after a game names the kind of agent that really played it."""
    rng, counts = np.random.default_rng(0), collections.Counter()
    testbeds = wb.TieGame(), wb.Bernoulli(means=[0.2, 0.5, 0.7]), wb.Gaussian(arms=10)
    for testbed, steps, _ in itertools.product(testbeds, (20, 50, 200), range(rounds)):
        problem = testbed.problem(200)
        for name, agent in _players(problem, rng).items():
            record = played(testbed, agent, steps, seed=int(rng.integers(1e6)))
            alike = Likeness.of(problem, [Pulls(record.arm, record.reward)]).alike
            counts["one" if len(alike) == 1 else "several", name in alike] += 1
    print("| It names | The player is among them | Games |\n|---|---|--:|")
    for (named, is_right), games in sorted(counts.items()):
        print(f"| {named} | {'yes' if is_right else 'no'} | {games} |")
