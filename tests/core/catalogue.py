"""Every built-in agent, and testbeds that cover every family, draw, drift and kind of feedback."""

from pathlib import Path

import workbench as wb
from workbench.agents import AGENTS

BUILT_IN = {
    kind: agent
    for kind, agent in AGENTS.members.items()
    if agent.__module__.startswith("workbench.agents.")
}


def _as_saved(testbed):
    return testbed.replace(checksum=testbed.source().checksum)


_SHOP = _as_saved(wb.load("shop").testbed)
_RING = Path(_SHOP.file).with_name("synthetic-ring.csv")
TESTBEDS = {
    "gaussian": wb.Gaussian(arms=5),
    "gaussian, sd per arm, delayed": wb.Gaussian(means=[0, 1, 0.5], sd=[0, 2, 1], delay=4),
    "gaussian, random walk": wb.Gaussian(arms=3, drift=wb.RandomWalk(sd=0.2)),
    "gaussian, no noise": wb.Gaussian(means=[-1, 0, 0], sd=0),
    "gaussian, largest": wb.Gaussian(means=[-1e11, 1e11], sd=1e11),
    "gaussian, smallest": wb.Gaussian(means=[0, 5e-324, 1e-200], sd=1e-200),
    "one arm": wb.Gaussian(means=[1]),
    "more arms than steps": wb.Gaussian(arms=90),
    "bernoulli": wb.Bernoulli(means=[0, 0.4, 0.5, 1]),
    "bernoulli, one arm": wb.Bernoulli(means=[0.5]),
    "bernoulli, batched and delayed": wb.Bernoulli(means=[0.3, 0.6, 0.5], batch=7, delay=3),
    "bernoulli, no feedback": wb.Bernoulli(means=[0.3, 0.6], batch=1000),
    "bernoulli, sine": wb.Bernoulli(means=[0.1, 0.9], drift=wb.Sine(period=30)),
    "bernoulli, cycle": wb.Bernoulli(means=[0.2, 0.9], drift=wb.Cycle(factors=[1, 2, 0], every=4)),
    "beta, switch": wb.Beta(means=wb.BetaDraw(a=0.5, b=0.5), arms=4, drift=wb.Switch(every=25)),
    "exponential": wb.Exponential(means=[0, 1, 2]),
    "poisson": wb.Poisson(means=[0, 3, 30]),
    "student-t": wb.StudentT(means=[0, 1], df=0.5),
    "tie-game": wb.TieGame(batch=2),
    "segments, late": wb.Segments(
        means=[[0.1, 0.2, 0], [0.9, 0.8, 1], [0.5, 0.5, 0.5]], shares=[0.5, 0.3, 0.2], delay=2
    ),
    "linear": wb.Linear(arms=3, features=9),
    "logistic, late": wb.Logistic(weights=[[0, 1], [0, -40]], batch=3, delay=2),
    "wheel": wb.Wheel(),
    "arm features, fresh, late": wb.ArmFeatures(arms=5, features=3, fresh=True, batch=3, delay=1),
    "curve": wb.Curve(arms=7, formula="x * (1 - x)"),
    "data": wb.load(Path(__file__).parents[1] / "formats/1/data-log.toml").testbed,
    "data, segments": _SHOP.replace(mode="resample"),
    "data, replayed log, late": _SHOP.replace(batch=2, delay=1),
    "classification": _as_saved(wb.Classification(file=_RING, label="label")),
}


def fitted(kind, testbed):
    """The agent with its defaults and the fix that it offers; None if only another kind fits."""
    agent = BUILT_IN[kind]()
    try:
        agent.check_fit(testbed.problem(100))
    except wb.InputError as refusal:
        fix = refusal.faults[0].fix
        return None if "kind" in fix else agent.replace(**fix)
    return agent


def stoppers(testbed):
    """An agent for each stopping rule, set so that some runs stop within a short test."""
    agents = [
        wb.Greedy(stop=wb.Posterior(confidence=0.8)),
        wb.RoundRobin(stop=wb.ExpectedLoss(loss=0.02, every=3)),
        wb.Ucb(stop=wb.Chernoff(delta=0.5, after=5)),
        wb.Pursuit(beta=0.2, stop=wb.Settled()),
    ]
    if testbed.arm_count() > 1:
        agents += [wb.RoundRobin(stop=rule) for rule in (wb.ZTest(looks=3), wb.Msprt(alpha=0.5))]
    return agents


def context_readers(testbed):
    """What the defaults leave out: a basis, the other link, and copies for the segments."""
    agents = [wb.LinUcb(basis=wb.FourierBasis(size=12))]
    if testbed.bounds():
        agents += [wb.LinThompson(link="logistic"), wb.SquareCb(link="logistic")]
    if testbed.segment_names():
        agents += [wb.Thompson(per_segment=True), wb.SlidingWindowUcb(window=9, per_segment=True)]
    return agents


def everyone(testbed, **more):
    agents = list(filter(None, (fitted(kind, testbed) for kind in BUILT_IN)))
    if testbed.feature_count():
        agents += context_readers(testbed)
    elif not testbed.problem(100).best_arm_varies:
        agents += stoppers(testbed)
    return wb.Experiment(testbed=testbed, agents=agents, **{"runs": 19, "steps": 60, **more})
