"""Users' testbeds, in Python and compiled."""

import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES, assert_near, assert_same, build, finish, played, run
from workbench.engine.child_process.child import run_isolated
from workbench.engine.lineup import cell_keys
from workbench.engine.simulation import Simulation


def define(tmp_path, body, base="wb.PythonTestbed"):
    """The class's body begins at line 5 of its file."""
    head = "import workbench as wb\nfrom workbench.compiled import *\n"
    text = f'{head}class Mine({base}):\n    kind = "mine"\n'
    (tmp_path / "mine.py").write_text(text + textwrap.indent(textwrap.dedent(body), "    "))
    return wb.load_plugin(tmp_path / "mine.py")[0]


PAY = "def pay(s, arm, mean, t, luck):\n    return "
NOISY = """\
sd: float = 1.0
def start(self, rng):
    self.means = rng.normal(size=3)
    return self.means
def pay(self, arm, t, rng):
    return self.means[arm] + self.sd * rng.normal()
"""


def test_rewards_and_regret_are_as_the_class_says():
    (pareto,) = wb.load_plugin(EXAMPLES / "pareto_testbed.py")
    results = run(pareto(), wb.RoundRobin(), runs=200, steps=50)
    means = np.array(pareto().listed())
    np.testing.assert_allclose(results.summary["regret"], 50 * (means.max() - means.mean()))
    assert_near(results, "reward", means.mean())


def test_agents_share_their_luck_and_runs_do_not(tmp_path):
    mine = define(tmp_path, NOISY)()
    noises = []
    for agent, number in ((wb.Random(), 0), (wb.Greedy(), 0), (wb.Greedy(), 1)):
        record = played(mine, agent, run=number)
        noises.append(record.reward - record.truth[np.arange(100), record.arm])
    np.testing.assert_allclose(noises[0], noises[1], atol=1e-12)
    assert abs(np.corrcoef(noises[0], noises[2])[0, 1]) < 0.4
    assert len(set(noises[0])) == 100


def test_pauses_company_a_trace_and_a_child_process_change_no_number(tmp_path):
    mine = define(tmp_path, NOISY)(batch=3)
    experiment = build(mine, wb.Ucb(), wb.Greedy(), runs=20, steps=40)
    results = wb.simulate(experiment)
    assert_same(results.outcomes, finish(Simulation(experiment), 7, 22))
    fewer = run(mine, wb.Ucb(), runs=9, steps=40)
    np.testing.assert_array_equal(fewer.runs["regret"], results.runs["regret"][:9])
    assert results.trace(19)["regret"][39] == pytest.approx(results.runs["regret"][18])
    apart = run_isolated(experiment, lambda: wb.simulate(experiment).runs)
    np.testing.assert_array_equal(apart["regret"], results.runs["regret"])


def test_each_agent_has_its_own_copy_of_a_testbed_that_remembers(tmp_path):
    wearing = """\
    def start(self, rng):
        self.means = [1.0, 0.5]
        return self.means
    def move(self, t, rng):
        return self.means
    def pay(self, arm, t, rng):
        self.means[arm] /= 4
        return 4 * self.means[arm]
    """
    results = run(define(tmp_path, wearing)(), wb.Oracle(), wb.Oracle(), runs=2, steps=4)
    np.testing.assert_allclose(results.curves["reward"], [1, 0.5, 0.25, 0.125] * 2)
    assert (results.summary["regret"] == 0).all()


def test_it_is_swept_saved_and_plotted(qapp, tmp_path):
    mine = define(tmp_path, NOISY)
    experiment = build(mine(sd=wb.Sweep([0, 2])), wb.Ucb(), runs=4, steps=20)
    assert len(set(cell_keys(experiment).values())) == 2
    results = wb.simulate(experiment)
    results.save(tmp_path / "out", png=True, trace=1)
    for plot in ("all", "stage"):
        results.save_plot(plot, tmp_path / f"{plot}.png")
    command = [sys.executable, "-m", "workbench", "run", tmp_path / "out" / "experiment.toml"]
    refused = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    assert refused.returncode == 2
    assert 'defined in "mine.py"' in refused.stderr
    subprocess.run([*command, "--plugin", tmp_path / "mine.py", "--out", tmp_path / "again"])
    again = pd.read_csv(tmp_path / "again" / "summary.csv")
    np.testing.assert_allclose(again["regret"], results.summary["regret"])


def test_an_edit_of_its_file_keeps_no_old_result(tmp_path):
    first = Simulation(build(define(tmp_path, NOISY)(), wb.Oracle(), runs=2, steps=5))
    before = finish(first)[0].score("reward")
    edited = define(tmp_path, NOISY.replace("return self.means[", "return 10 + self.means["))
    after = finish(Simulation(first.experiment.replace(testbed=edited()), first))[0]
    np.testing.assert_allclose(after.score("reward"), before + 10)


def test_what_is_not_declared_is_not_guessed(tmp_path):
    mine = define(tmp_path, NOISY)()
    for agent in (wb.Thompson(), wb.Ucb1(), wb.KlUcb()):
        with pytest.raises(wb.InputError, match=r"noise_sd: .* does not declare"):
            build(mine, agent)
    with pytest.raises(wb.InputError, match="range: exp3 needs"):
        build(mine, wb.Exp3())
    told = run(mine, wb.Thompson(noise_sd=2), runs=3).outcomes
    declared = define(tmp_path, NOISY + "noise_sd = property(lambda self: 2 * self.sd)")()
    assert_same(told, run(declared, wb.Thompson(), runs=3).outcomes)


@pytest.mark.parametrize(
    ("start", "pay", "message"),
    [
        ("[0, 1]", "1 / (t - 70)", r"step 70 of run 1: .*mine.py, line 9: ZeroDivisionError"),
        ("[0, 1]", "None", r"mine.py, line 8: pay returned None, not a number"),
        ("[0, 1]", "float('nan') if t > 60 else 0", r"step 61 .*line 8: pay returned nan"),
        ("[0, 1]", "t", r"line 8: pay returned 100, outside its bounds, -99 to 99"),
        ("None", "0", r"mine.py, line 6: start returned None"),
        ("[0] * rng.integers(1, 99)", "0", r"line 6: start returned .* means where there are"),
        ("missing", "0", r"mine.py, line 7: NameError"),
    ],
)
def test_a_slip_names_its_file_and_line(tmp_path, start, pay, message):
    body = "bounds = (-99, 99)\ndef start(self, rng):\n    return {}\n"
    body += "def pay(self, arm, t, rng):\n    return {}\n"
    with pytest.raises(wb.InputError, match=message):
        run(define(tmp_path, body.format(start, pay))(), wb.Greedy())


def test_luck_from_elsewhere_is_noticed(tmp_path):
    stray = NOISY.replace("rng.normal()", "__import__('random').gauss(0, 3)")
    with pytest.warns(UserWarning, match="cannot be repeated"):
        run(define(tmp_path, stray)(), wb.Greedy(), wb.Ucb(), runs=3)


def test_a_built_in_kind_cannot_be_taken():
    with pytest.raises(TypeError, match="belongs to a built-in testbed"):
        type("Mine", (wb.PythonTestbed,), {"kind": "gaussian"})


def test_a_compiled_testbed_reads_its_parameters_and_moves(qapp, tmp_path):
    body = """\
    trials: int = 10
    def move(s, t, luck):
        s.means[0] = 1.0 / t
    def pay(s, arm, mean, t, luck):
        return binomial(luck, s.trials, mean) / s.trials
    """
    mine = define(tmp_path, body, "Family")(means=[1, 0.5], trials=4)
    record = played(mine, wb.FixedMix(probabilities=[1, 0]), steps=4)
    np.testing.assert_allclose(record.regret, np.cumsum([0, 0, 1 / 6, 1 / 4]))
    results = run(mine, wb.FixedMix(probabilities=[0, 1]), runs=4000, steps=1)
    assert np.var(results.runs["reward"]) == pytest.approx(0.25 / 4, rel=0.1)
    results.save_plot("all", tmp_path / "all.png")
    with pytest.raises(wb.InputError, match="does not declare"):
        build(mine, wb.Thompson())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (PAY + "s.means[t]", r"the testbed mine, at step 2: .*mine.py, line 6"),
        (PAY + "sqrt(mean + 2.5 - t)", r"at step [34], .* not a finite number .*mine.py, line 5"),
        ("pass", "Mine needs a rule pay"),
    ],
)
def test_a_compiled_slip_names_the_testbed_and_its_line(tmp_path, body, message):
    with pytest.raises(wb.InputError, match=message):
        run(define(tmp_path, body, "Family")(means=[0, 1]), wb.Greedy())


def test_the_benchmark_takes_in_what_a_file_defines():
    files = [f"--plugin={EXAMPLES / name}" for name in ("pareto_testbed.py", "sticky_agent.py")]
    command = [sys.executable, "-m", "workbench", "run", "benchmark", "--runs=2", "--steps=9"]
    done = subprocess.run([*command, *files], capture_output=True, text=True, encoding="utf-8")
    lines = [line.split() for line in done.stdout.splitlines() if line.strip()]
    assert lines[1][1].startswith("sticky")
    assert lines[3][0] == "Pareto"


@pytest.mark.parametrize("base", [wb.Linear, wb.Logistic, wb.Segments, wb.Wheel])
def test_a_pay_that_would_never_run_is_refused(base):
    class Doubled(base):
        @staticmethod
        def pay(s, arm, mean, t, luck):
            return 2.0 * mean

    with pytest.raises(wb.InputError, match=r"`pay` in .*line \d+ would never run"):
        Doubled()
