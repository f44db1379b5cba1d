"""What stopping rules add to a run, and how soon a plan has figures."""

import math
import time

import workbench as wb
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.forecast import forecasts

# Strict enough that no run stops, which would make it cheaper.
RULES = {
    "z-test": wb.ZTest(looks=100, alpha=1e-9),
    "msprt": wb.Msprt(alpha=1e-9),
    "chernoff": wb.Chernoff(delta=1e-9),
    "posterior": wb.Posterior(confidence=0.999999),
    "expected-loss": wb.ExpectedLoss(loss=1e-12),
}
PLANS = [
    {"rates": "4%,5%", "per_day": 500},
    {"rates": "4%,5%,4.5%,3%,4%", "per_day": 3000, "delay": 3, "weekend": "-30%"},
    {"rates": "0.5%,0.52%", "per_day": 200_000},
    {"means": "20,21", "sd": 35, "per_day": 2000},
]


def seconds(testbed, agents, clock):
    """Each one's best of five. They take turns, so that all meet the same machine."""
    experiments = [
        wb.Experiment(testbed=testbed, agents=[agent], runs=400, steps=10_000) for agent in agents
    ]
    best = [math.inf] * len(agents)
    for _ in range(5):
        for at, experiment in enumerate(experiments):
            began = clock()
            wb.simulate(experiment, threads=1)
            best[at] = min(best[at], clock() - began)
    return best


def rules(clock=time.perf_counter):
    print("Time with a rule over time without. Target: 1.2 for the first three, in batches of 100.")
    print(f"\n| Agent | Arms | Batch | {' | '.join(RULES)} |\n|---|---|--:|{'--:|' * len(RULES)}")
    for agent in (wb.RoundRobin(), wb.Thompson()):
        for family, arms, batch in (
            (wb.Bernoulli, 2, 100),
            (wb.Gaussian, 2, 100),
            (wb.Gaussian, 10, 100),
            (wb.Bernoulli, 2, 1),
            (wb.Bernoulli, 10, 1),
        ):
            testbed = family(means=[0.2] * arms, batch=batch)
            with_rules = [agent.replace(stop=rule) for rule in RULES.values()]
            plain, *ruled = seconds(testbed, [agent, *with_rules], clock)
            ratios = " | ".join(f"{one / plain:.2f}" for one in ruled)
            print(f"| {agent.kind} | {arms} {family.kind} | {batch} | {ratios} |")


def plans(clock=time.perf_counter):
    print("| Plan | First figures, s (target: 1) | 4,000 runs, s |\n|---|--:|--:|")
    for keys in PLANS:
        brief = Brief.typed(keys)
        next(forecasts(brief, in_stages=True))  # compiles
        began = clock()
        times = [clock() - began for _ in forecasts(brief, in_stages=True)]
        name = ", ".join(f"{key} {value}" for key, value in keys.items())
        print(f"| {name} | {times[0]:.2f} | {times[-1]:.1f} |")
