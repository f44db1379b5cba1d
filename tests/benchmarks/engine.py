"""The engine through the Python API. Rates are million pulls a second, the best of three."""

import contextlib
import re
import statistics
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import workbench
from tests.benchmarks import batch_numpy
from tests.benchmarks.versions import VERSIONS, python
from workbench.agents import AGENTS
from workbench.agents.optimal.bayes_optimal import break_even_table
from workbench.agents.optimal.gittins_tables import beta_table, normal_table
from workbench.base.data_table import save_csv
from workbench.base.declare import InputError
from workbench.engine.parts import AgentPart
from workbench.kernels.compiler import assembly

TEXTBOOK = (2000, 1000, 10)  # runs, steps, arms
SHAPES = (TEXTBOOK, (100, 20_000, 10), (200, 2000, 100), (1, 50_000, 10), (50, 2000, 1000))
LIGHT = ((2000, 1000, 2), (20_000, 100, 10))  # where a pull is least work, and JAX at its best
OTHERS = ((500, 3000, 5), (300, 1500, 30), (12, 20_000, 20))
TEXTBOOK_AGENTS = ("epsilon-greedy", "ucb", "thompson", "gradient")
WALK = {"kind": "random-walk", "sd": 0.01}


def seconds(work, repeat=3):
    """The best of so many, or of fewer if they have taken a second: long times vary little."""
    times = []
    while len(times) < repeat and sum(times) < 1:
        times.append(timeit.timeit(work, number=1))
    return min(times)


def experiment(agent, runs, steps, arms, **testbed):
    testbed = {"kind": "gaussian", "arms": arms} | testbed
    if testbed["kind"] == "tie-game":
        del testbed["arms"]
    agents = [agent if isinstance(agent, dict) else {"kind": agent}]
    return workbench.Experiment(testbed=testbed, agents=agents, runs=runs, steps=steps)


def rate(described):
    workbench.simulate(described.replace(runs=1))  # compiles
    return described.pulls / seconds(lambda: workbench.simulate(described).summary) / 1e6


def against_baselines():
    from tests.benchmarks import batch_jax

    ratios = []
    print("| Runs × steps × arms | Agent | NumPy | JAX | Workbench | Ratio |")
    for shape in (*SHAPES, *LIGHT):
        for agent in TEXTBOOK_AGENTS:
            batch_jax.simulate(agent, *shape)  # compiles
            times = [
                seconds(partial(one.simulate, agent, *shape)) for one in (batch_numpy, batch_jax)
            ]
            numpy, jax = (shape[0] * shape[1] / time / 1e6 for time in times)
            ours = rate(experiment(agent, *shape))
            ratios.append(ours / max(numpy, jax))
            size = " × ".join(f"{n:,}" for n in shape)
            print(f"| {size} | {agent} | {numpy:.2g} | {jax:.2g} | {ours:.3g} | {ratios[-1]:.1f} |")
    usual, light = ratios[: 4 * len(SHAPES)], ratios[4 * len(SHAPES) :]
    mean = statistics.geometric_mean(usual)
    print(f"the first five sizes: geometric mean {mean:.1f} (target: 20)")
    print(f"the worst of them: {min(usual):.1f} (target: 7)")
    print(f"the lightest two: worst {min(light):.1f} (target: 5)")


def against_release(rounds=5):
    """The versions take turns. Each ratio is the median over the rounds."""
    if len(VERSIONS) == 1:
        print("no release to compare with")
        return
    cases = [(agent, *shape) for shape in (*SHAPES, *LIGHT, *OTHERS) for agent in TEXTBOOK_AGENTS]
    code = (
        "from tests.benchmarks.engine import *; "
        f"print(*(max(rate(experiment(*case)) for _ in range(3)) for case in {cases}))"
    )
    taken = [[python(version, "-c", code).split() for version in VERSIONS] for _ in range(rounds)]
    now, release = np.array(taken, float).transpose(1, 0, 2)
    ratios = np.median(now / release, axis=0)
    print(f"| Runs × steps × arms | {' | '.join(TEXTBOOK_AGENTS)} |")
    for case, row in zip(cases[::4], ratios.reshape(-1, 4), strict=True):
        size = " × ".join(f"{n:,}" for n in case[1:])
        print(f"| {size} | {' | '.join(f'{one:.2f}' for one in row)} |")
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.2f} (target: 1.15), worst {ratios.min():.2f} (target: 0.95)")


def bernoulli():
    print(f"| Bernoulli, 2,000 × 1,000 × 10 | {' | '.join(VERSIONS)} | Ratio | Target |")
    for agent, target in (("thompson", 2), ("kl-ucb", 3), ("bayes-ucb", 3)):
        code = (
            "from tests.benchmarks.engine import *; "
            f"print(rate(experiment({agent!r}, *TEXTBOOK, kind='bernoulli')))"
        )
        rates = [float(python(version, "-c", code)) for version in VERSIONS]
        ratio = f"{rates[0] / rates[1]:.1f}" if len(rates) > 1 else "no release to compare with"
        print(f"| {agent} | {' | '.join(f'{one:.3g}' for one in rates)} | {ratio} | {target} |")


def hard_cases():
    for agent in ("thompson", "kl-ucb", "bayes-ucb", "epsilon-greedy", "ucb"):
        drifts = agent in ("epsilon-greedy", "ucb")
        runs = 20 if agent == "bayes-ucb" else 500  # the baseline's rate hardly depends on this
        peer = partial(batch_numpy.simulate, agent, runs, 1000, 10, not drifts, 0.01 * drifts)
        numpy = runs / seconds(peer, 1) / 1e3
        ours = rate(
            experiment(agent, *TEXTBOOK, **({"drift": WALK} if drifts else {"kind": "bernoulli"}))
        )
        case = "random walk" if drifts else "Bernoulli"
        print(f"| {agent}, {case} | {numpy:.2g} | {ours:.3g} | {ours / numpy:.0f} |")


def _cases():
    for kind, agent in AGENTS.members.items():
        if kind == "bayes-optimal":  # it plays none of these shapes; see `tables`
            continue
        own = {"kind": kind} | ({"range": [-5, 5]} if "range" in agent.params() else {})
        yield kind, own, {"kind": "tie-game"} if kind == "majority" else {}
        if "model" in agent.params():
            yield f"{kind}, Bernoulli", kind, {"kind": "bernoulli"}
    testbeds = {
        **{
            kind: {"kind": kind}
            for kind in ("bernoulli", "beta", "exponential", "poisson", "student-t")
        },
        "tie-game": {"kind": "tie-game"},
        "random walk": {"drift": WALK},
        "switch": {"drift": {"kind": "switch", "every": 100}},
        "sine": {"drift": {"kind": "sine"}},
        "batch 50": {"batch": 50},
        "delay 200": {"delay": 200},
    }
    for name, testbed in testbeds.items():
        yield f"epsilon-greedy, {name}", "epsilon-greedy", testbed


def _rates_at(shape):
    """A case that does not fit its testbed, such as an agent that needs a context, is left out."""
    for name, agent, testbed in _cases():
        with contextlib.suppress(InputError):
            yield name, rate(experiment(agent, *shape, **testbed))


def catalogue(shape=TEXTBOOK):
    rates = dict(sorted(_rates_at(shape), key=lambda case: case[1]))
    size = " × ".join(f"{n:,}" for n in shape)
    print(f"{len(rates)} cases at {size}: median {statistics.median(rates.values()):.3g}")
    print("; ".join(f"{name} {one:.3g}" for name, one in rates.items()))


def catalogue_at_every_shape():
    for shape in SHAPES:
        catalogue(shape)


def tables():
    """The seconds that each table takes once, and the rate of play with the largest."""
    beta_table(0.5)  # compiles
    for discount in (0.9, 0.99, 0.999):
        beta = seconds(partial(beta_table, discount), 1)
        normal = seconds(partial(normal_table, discount, 0.0), 1)
        print(f"| gittins, γ = {discount} | Bernoulli {beta:.2g} s | Gaussian {normal:.2g} s |")
    for steps in (100, 200, 300):
        table = seconds(partial(break_even_table, steps, 1.0, 1.0), 1)
        playing = rate(experiment("bayes-optimal", 20_000, steps, 2, kind="bernoulli"))
        print(f"| bayes-optimal, {steps} steps | {table:.2g} s | {playing:.3g} |")


def scaling():
    for agent in ("ucb", "thompson"):
        base = 1 / rate(experiment(agent, *TEXTBOOK))
        for at, name in enumerate(("runs", "steps", "arms")):
            shape = [n * 10 if place == at else n for place, n in enumerate(TEXTBOOK)]
            ratio = (1 if name == "arms" else 10) / rate(experiment(agent, *shape)) / base
            print(f"{agent}: ten times the {name} take {ratio:.1f} times as long")
    ratio = rate(experiment("ucb", 2000, 5000, 10)) / rate(experiment("formula", 2000, 5000, 10))
    print(f"the UCB formula takes {ratio:.2f} times as long as the built-in agent")
    study = workbench.load("figure-2-6")
    print(f"figure 2.6: {study.pulls / rate(study) / 1e6:.2f} s")


def files():
    with tempfile.TemporaryDirectory() as folder:
        results = workbench.simulate(experiment("ucb", 10**6, 10, 10))
        path = Path(folder, "runs.csv")
        print(
            f"a million rows written: {seconds(lambda: save_csv(path, results.run_pieces())):.2f} s"
        )


def vectorisation():
    """On x86, packed instructions end in pd and scalar ones in sd."""
    for agent in TEXTBOOK_AGENTS:
        code = assembly(AgentPart.of(experiment(agent, *TEXTBOOK).cells[0]).rule())
        kinds = re.findall(r"v(?:add|sub|mul|div|sqrt|max|min|fn?m\w+)([ps])d\s", code)
        print(f"{agent}: {kinds.count('p')} vector and {kinds.count('s')} scalar operations")
