"""Slips in users' code that would give wrong numbers with no sign of it."""

import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES, build, det, run
from tests.core.test_own_testbeds import NOISY, PAY, define
from workbench.agents.choosing import Reason
from workbench.engine.tracer import Tracer

CHOOSE = "def choose(s, t, luck):\n    "
AGENTS = wb.RoundRobin(), wb.EpsilonGreedy()


def python_testbed(tmp_path, declared, pay):
    start = "def start(self, rng):\n    return [0.2, 0.8]\n"
    return define(tmp_path, f"{declared}\n{start}def pay(self, arm, t, rng):\n    return {pay}")()


@pytest.mark.parametrize("declared", ["bounds = (0, 1)", "noise_sd = 0.5"])
def test_rewards_that_disprove_the_means_stop_the_run(tmp_path, declared):
    swapped = python_testbed(tmp_path, declared, "rng.random() < [0.8, 0.2][arm]")
    with pytest.raises(wb.InputError, match=r"not have the declared means .*mine.py, line 8"):
        run(swapped, *AGENTS, runs=10, steps=200)


def test_there_is_no_verdict_on_regret_that_the_rewards_contradict(tmp_path):
    swapped = python_testbed(tmp_path, "", "rng.random() < [0.8, 0.2][arm]")
    results = run(swapped, *AGENTS, runs=10, steps=200)
    assert results.verdicts[0].startswith("There is no verdict on regret")
    assert results.notes == results.verdicts
    assert list(results.comparisons["verdict"]) == [""]
    assert "[" not in "".join(results.ranks().rows[0])
    assert results.ranks("reward").rows[0][1].endswith("[2]")
    honest = python_testbed(tmp_path, "", "rng.random() < [0.2, 0.8][arm]")
    assert "no verdict" not in run(honest, *AGENTS, runs=10, steps=200).verdicts[0]


def test_a_compiled_pay_that_is_slightly_off_stops_the_run(tmp_path):
    mine = define(tmp_path, PAY + "lanes(uniform(luck) < mean - 0.01)", "wb.Bernoulli")
    with pytest.raises(wb.InputError, match=r"earned 0\.[45]\d+ a pull .* average 0\.5\. "):
        run(mine(means=[0.5]), wb.Greedy(), runs=2000, steps=300)


def test_honest_rewards_run_however_rare_or_heavy_tailed(tmp_path):
    body = """\
    declares: int = 0
    def pay(s, arm, mean, t, luck):
        return 1e5 * lanes(uniform(luck) < mean / 1e5)
    def bounds(self):
        return (0, 1e5) if self.declares == 1 else None
    def noise(self, mean):
        return (1e5 * mean) ** 0.5 if self.declares == 2 else float("nan")
    """
    lottery = define(tmp_path, body, "Family")(means=[0.2, 0.8], declares=wb.Sweep([0, 1, 2]))
    (pareto,) = wb.load_plugin(EXAMPLES / "pareto_testbed.py")
    exact = python_testbed(tmp_path, "noise_sd = 0", "[0.2, 0.8][arm]")
    for testbed, runs, steps in (
        (lottery, 3, 250_000),
        (pareto(shape=2.01), 4, 500),
        (exact, 3, 999),
    ):
        outcomes = run(testbed, *AGENTS, runs=runs, steps=steps).outcomes
        assert {outcome.step for outcome in outcomes} == {steps}


@pytest.mark.parametrize("mean", ["-INF", "INF", "INF - INF"])
def test_a_mean_that_is_not_finite_is_an_error(tmp_path, mean):
    move = f"def move(s, t, luck):\n    s.means[0] = where(t < 4, 0.5, {mean})\n"
    mine = define(tmp_path, move + PAY + "lanes(uniform(luck) < mean)", "Family")
    with pytest.raises(wb.InputError, match=r"step 4, an arm's mean is not a finite .* line 5"):
        run(mine(means=[0.5, 0.6]), wb.Greedy())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "coin = uniform(luck) < 0.1\n    return where(coin, one_of(luck, s.arms), 0.0)",
            "line 7: one_of draws from the same luck as uniform on line 6",
        ),
        (
            "for a in range(s.arms):\n        s.score[a] = normal(fork(luck, 0))\n"
            "    return pick_largest(s, s.score, luck)",
            "line 7: normal draws from the same luck as normal on line 7",
        ),
        (
            "if t > 500:\n        return uniform(luck) * uniform(luck)\n    return lanes(0.0)",
            "line 7: uniform draws",
        ),
    ],
    ids=["two samplers", "in a loop", "late in the run"],
)
def test_two_draws_from_one_luck_are_refused(tmp_path, body, message):
    with pytest.raises(wb.InputError, match=f"mine.py, {message}"):
        run(det(0, 1), define(tmp_path, CHOOSE + body, "Agent")())


def test_a_testbed_cannot_draw_twice_from_one_luck_either(tmp_path):
    mine = define(tmp_path, PAY + "mean + normal(luck) * exponential(luck)", "Family")
    with pytest.raises(wb.InputError, match="line 6: exponential draws from the same luck"):
        run(mine(), wb.Greedy())


def reasons(agent, steps):
    experiment = build(det(0, 1), agent, steps=steps)
    records = map(Tracer(experiment, experiment.cells[0], 0).record, range(1, steps + 1))
    return [agent.reason_for(record.choosing, int(record.arm)) for record in records]


def test_a_rule_that_gives_no_reason_has_decided_by_itself(tmp_path):
    assert reasons(define(tmp_path, CHOOSE + "return lanes(0.0)", "Agent")(), 2) == [Reason.OWN] * 2
    overruling = """\
    score_name = "Rank"
    def choose(s, t, luck):
        s.score[1] = 1.0
        return where(t == 2, 0.0, pick_largest(s, s.score, luck))
    """
    agent = define(tmp_path, overruling, "Agent")()
    assert reasons(agent, 3) == [Reason.LARGEST, Reason.OWN, Reason.LARGEST]


def test_a_generator_without_a_seed_is_noticed(tmp_path):
    class Unseeded(wb.PythonAgent):
        kind = "unseeded"

        def choose(self, t):
            return np.random.default_rng().integers(10)

    with pytest.warns(UserWarning, match="unseeded cannot be repeated"):
        assert "a generator of your own" in run(wb.Gaussian(), Unseeded(), runs=2).notes[0]
    kept = np.random.default_rng()

    def draw():
        return kept.integers(10)

    class Sharing(wb.PythonAgent):
        kind = "sharing"

        def choose(self, t):
            return draw()

    with pytest.warns(UserWarning, match="sharing cannot be repeated"):
        run(wb.Gaussian(), Sharing(), runs=2)
    # The pulls, and so the regret, are the same each time. Only the rewards differ.
    stray = NOISY.replace("rng.normal()", "__import__('numpy').random.default_rng().normal()")
    with pytest.warns(UserWarning, match="cannot be repeated"):
        run(define(tmp_path, stray)(), wb.RoundRobin(), runs=2)


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot send Ctrl-C to one process")
def test_ctrl_c_ends_an_endless_compiled_loop(tmp_path):
    loop = "while t > s.limit:\n        s.score[0] += 1.0\n    return lanes(0.0)"
    mine = define(tmp_path, f"limit: int = 5\n{CHOOSE}{loop}", "Agent")
    run(det(0, 1), mine(), steps=5)  # which compiles it, so that the command finds it ready
    wb.save(build(det(0, 1), mine(), runs=100), tmp_path / "endless.toml")
    command = [sys.executable, "-m", "workbench", "run", "endless.toml", "--plugin", "mine.py"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and psutil.Process(process.pid).cpu_times().user < 3:
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1] == "bandit-workbench: interrupted\n"
            assert process.returncode == 130
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("base", "name", "value", "cause"),
    [
        (wb.Bernoulli, "is_rate", True, "Mine.is_rate hides the method .* another name"),
        (wb.Gaussian, "largest_sd", wb.param(2.0, "A limit."), "hides the method Testbed.largest"),
        (wb.Gaussian, "bounds", (0, 1), "write it as a method"),
        (wb.Ucb, "predicted_regret", 0.5, "hides the method Agent.predicted_regret"),
        (wb.Ucb, "traits", 3, "Mine.traits must be a Traits"),
    ],
)
def test_a_value_that_hides_what_the_engine_needs_is_refused_at_once(base, name, value, cause):
    with pytest.raises(TypeError, match=cause):
        type("Mine", (base,), {name: value, "__annotations__": {name: type(value)}})
