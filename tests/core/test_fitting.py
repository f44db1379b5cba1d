"""Fitting agents to recorded choices."""

import numpy as np
import pytest
from scipy.optimize import minimize
from typer.testing import CliRunner

import workbench as wb
from tests.core.catalogue import BUILT_IN, fitted
from tests.core.helpers import ber, build, record_of
from workbench.base.declare import Question
from workbench.cli import app
from workbench.engine.likelihood import chance_formula
from workbench.engine.pulls import Pulls
from workbench.features.fitting import search
from workbench.features.fitting.likeness import Likeness

approx = pytest.approx
SHARE = wb.Sweep([0.01, 1])
SOFTMAX = wb.Softmax(temperature=wb.Sweep([0.01, 10]), step_size=SHARE)


def choices(agents, steps, testbed=None):
    """A table with one subject for each agent."""
    experiment = build(testbed or ber(0.3, 0.7, 0.5), *agents, runs=len(agents), steps=steps)
    records = [record_of(experiment, at, at) for at in range(len(agents))]
    return {
        "id": np.repeat(np.arange(len(agents)), steps),
        "arm": np.concatenate([record.arm for record in records]),
        "reward": np.concatenate([record.reward for record in records]),
    }


def softmax_likelihood(arms, rewards, temperature, step_size):
    q, total = np.zeros(3), 0.0
    for arm, reward in zip(arms, rewards, strict=True):
        total += q[arm] / temperature - np.logaddexp.reduce(q / temperature)
        q[arm] += step_size * (reward - q[arm])
    return total


def test_a_fit_agrees_with_scipy():
    data = choices([wb.Softmax(temperature=0.3, step_size=0.2), wb.Ucb(c=1), wb.Random()], 80)
    table = wb.fit(data, [SOFTMAX], subject="id").table
    assert list(table) == [
        *("subject", "agent", "temperature", "step_size"),
        *("choices", "log_likelihood", "bic", "best", "clear"),
    ]
    for at in range(3):
        own = data["arm"][data["id"] == at], data["reward"][data["id"] == at]
        ends = np.log([(0.01, 10), (0.01, 1)])
        tries = (
            minimize(lambda x, own=own: -softmax_likelihood(*own, *np.exp(x)), start, bounds=ends)
            for start in np.log([(0.05, 0.03), (2, 0.7)])
        )
        best = min(tries, key=lambda one: one.fun)
        found = table["temperature"][at], table["step_size"][at]
        assert table["log_likelihood"][at] == approx(-best.fun, abs=1e-4)
        assert table["log_likelihood"][at] == approx(softmax_likelihood(*own, *found))
        assert table["bic"][at] == approx(2 * np.log(80) + 2 * best.fun, abs=1e-3)


def test_kinds_and_parameters_are_recovered():
    players = [
        wb.Softmax(temperature=0.2, step_size=0.3),
        wb.EpsilonGreedy(epsilon=0.2, step_size=0.15),
        wb.Ucb(c=0.8),
        wb.Random(),
    ]
    models = [SOFTMAX, wb.EpsilonGreedy(epsilon=SHARE, step_size=SHARE), wb.Ucb(c=wb.Sweep([0, 4]))]
    table = wb.fit(choices(players, 1000), [*models, wb.Random()], subject="id").table
    assert np.flatnonzero(table["best"]).tolist() == [0, 5, 10, 15]
    assert (table["temperature"][0], table["step_size"][0]) == approx((0.2, 0.3), rel=0.25)
    assert (table["epsilon"][5], table["step_size"][5]) == approx((0.2, 0.15), rel=0.2)
    assert table["c"][10] == approx(0.8, rel=0.02)
    assert table["log_likelihood"][15] == approx(1000 * np.log(1 / 3))


@pytest.mark.parametrize("most_held", [10**9, 10**5])
def test_the_narrow_peak_of_two_parameters_that_cause_jumps_is_found(monkeypatch, most_held):
    """Only the values very near a player's own explain every one of its choices."""
    monkeypatch.setattr(search, "_MOST_HELD", most_held)
    values = np.random.default_rng(1).uniform([0.1, 0.05], [1.5, 0.6], (12, 2))
    players = [wb.Ucb(c=c, step_size=step_size) for c, step_size in values.tolist()]
    data, lapse = choices(players, 200), wb.Sweep([0, 1])
    model = wb.Ucb(c=wb.Sweep([0, 4]), step_size=SHARE)
    found = wb.fit(data, model, subject="id", lapse=lapse).table["log_likelihood"]
    true = wb.fit(data, players, subject="id").table["log_likelihood"].reshape(12, 12).diagonal()
    assert found == approx(true)


def test_the_kernels_chances_are_the_learners_for_every_agent_that_it_knows():
    testbed = ber(0.3, 0.7)
    data = choices([wb.Random()], 12, testbed)
    agents = [agent for kind in BUILT_IN if (agent := fitted(kind, testbed)) and kind != "oracle"]
    agents = [agent for agent in agents if chance_formula(agent)] + [wb.Thompson()]
    found = wb.fit(data, agents, lapse=0.1).table["log_likelihood"]
    for agent, log_likelihood in zip(agents, found, strict=True):
        learner, total = agent.learner(2, bounds=(0, 1), steps=12, seed=1), 0
        for arm, reward in zip(data["arm"], data["reward"], strict=True):
            total += np.log(0.9 * learner.chances()[arm] + 0.05)
            learner.learn(arm, reward)
        assert log_likelihood == approx(total), agent.kind


def test_a_lapse_is_fitted_and_blocks_start_afresh():
    """Greedy has ½ for each block's first choice. Of the other five, four follow its rule."""
    data = {"arm": list("aaabbba"), "reward": [1, 1, 1, 1, 1, 1, 0], "part": [1, 1, 1, 2, 2, 2, 2]}
    assert wb.fit(data, wb.Greedy(), block="part").table["bic"] == [np.inf]
    table = wb.fit(data, wb.Greedy(), block="part", lapse=wb.Sweep([0, 1])).table
    assert table["lapse"] == approx([0.4])
    assert table["log_likelihood"] == approx([np.log(0.25 * 0.8**4 * 0.2)])
    assert table["bic"] == approx(np.log(7) - 2 * table["log_likelihood"])


def test_subjects_of_any_length_and_order_get_the_fits_that_they_get_alone():
    players = [wb.Softmax(temperature=0.5, step_size=0.2, name=str(n)) for n in range(10)]
    data = choices(players, 30, ber(0.4, 0.6))
    rows = np.argsort(np.tile(np.arange(30), 10), kind="stable")  # the subjects take turns
    rows = rows[rows % 30 >= 2 * data["id"][rows] % 7]
    data = {key: column[rows] for key, column in (data | {"part": np.arange(300) // 13}).items()}
    together = wb.fit(data, SOFTMAX, subject="id", block="part").table
    for name in ("3", "9"):
        own = {key: column[data["id"] == int(name)] for key, column in data.items()}
        alone = wb.fit(own, SOFTMAX, block="part").table["log_likelihood"]
        assert together["log_likelihood"][together["subject"] == name] == approx(alone)


def test_a_python_agent_is_fitted_by_its_own_chances():
    class Sticky(wb.PythonAgent):
        kind = "stays"
        traits = wb.Traits(keeps_chances=True)
        stay: float = 0.5
        last = 0

        def chances(self):
            return [self.stay, 1 - self.stay][:: 1 - 2 * self.last]

        def choose(self, t):
            return self.last

        def learn(self, arm, reward):
            self.last = arm

    data = {"arm": [0, 0, 0, 1, 1], "reward": [0] * 5}
    assert wb.fit(data, Sticky(stay=wb.Sweep([0.1, 0.9]))).table["stay"] == approx([0.8], abs=0.03)


def test_a_parameter_that_is_no_plain_constant_is_fitted_too():
    data = choices([wb.BayesUcb(prior_sd=0.5)], 15, wb.Gaussian(arms=3))
    model = wb.BayesUcb(prior_sd=wb.Sweep([0.1, 5]))
    (found,) = wb.fit(data, model, noise_sd=1).table["prior_sd"]
    assert found == approx(0.5, rel=0.3)


CLEAN = "id,arm,reward\n007,left,1\n007,right,0\n007,left,1\n=1+1,right,0\n=1+1,left,1\n"


def read(tmp_path, text, **keys):
    (tmp_path / "choices.csv").write_text(text, encoding="utf-8")
    return wb.fit(tmp_path / "choices.csv", wb.Softmax(), subject="id", **keys)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (CLEAN.replace(",", ";"), {}),
        (CLEAN + "007,,\n007,NA,0\n", {}),
        (CLEAN + "007,-1,0\n", {"missing": [-1]}),
        (CLEAN + "007,0,0\n", {"missing": [0]}),  # rewards of 0 stay
        (CLEAN + "007,left,-999\n", {"missing": [-999], "gaps": "skip"}),
        (CLEAN.replace(",0", ","), {"gaps": "zero"}),
        (CLEAN.replace(",1\n", ",banana\n").replace(",0", ",stone"), {"success": "banana"}),
    ],
)
def test_other_ways_to_write_the_choices_give_the_same_fit(tmp_path, text, keys):
    found = read(tmp_path, text, **keys)
    assert (found.arms, list(found.table["subject"])) == (("left", "right"), ["007", "=1+1"])
    assert found.table["log_likelihood"] == approx(np.log(0.5 / (1 + np.exp([5, 0]))), abs=0.01)


@pytest.mark.parametrize(
    ("text", "keys", "error", "cause"),
    [
        (CLEAN + "007,-1,0\n", {}, Question, "may stand for a missed trial"),
        (CLEAN + "007,x,\n", {}, Question, "may stand for a missed trial"),
        (CLEAN + "007,left,\n", {}, Question, "no reward in row 7"),
        (CLEAN + "007,Left,1\n", {}, wb.InputError, "spellings of the same arm"),
        (CLEAN + ",left,1\n", {}, wb.InputError, "subject: is not given in row 7"),
        (CLEAN.replace("right", "left"), {}, wb.InputError, "at least two arms"),
        (CLEAN, {"bounds": (0, 0.5)}, wb.InputError, "do not hold all rewards"),
        (CLEAN, {"block": "id"}, wb.InputError, "same column"),
        (CLEAN, {"lapse": 2}, wb.InputError, "lapse: must be from 0 to 1"),
        (CLEAN, {"blok": "id"}, wb.InputError, 'did you mean "block"'),
    ],
)
def test_doubtful_choices_are_not_guessed(tmp_path, text, keys, error, cause):
    with pytest.raises(error, match=cause):
        read(tmp_path, text, **keys)


def test_missing_bounds_are_asked_for_under_the_key_of_the_fit():
    with pytest.raises(wb.InputError, match=r"^bounds: exp3 needs"):
        wb.fit({"arm": [1, 2], "reward": [3, 4]}, wb.Exp3())


def test_a_small_lead_names_no_winner(tmp_path):
    # Win-stay lose-shift gives each choice after the first the chance 1, and random gives it ½.
    rows = "short,0,1\nshort,0,0\nshort,1,1\n" + "long,0,1\n" * 10
    (tmp_path / "choices.csv").write_text(f"id,arm,reward\n{rows}")
    fits = wb.fit(tmp_path / "choices.csv", [wb.WinStayLoseShift(), wb.Random()], subject="id")
    assert fits.table["best"].tolist() == [True, False, True, False]
    assert fits.table["clear"].tolist() == [False, False, True, False]
    assert "The choices of 1 subject cannot tell" in fits.notes[-1]
    words = ["fit", str(tmp_path / "choices.csv"), "--subject", "id"]
    agents = ["--agent", "win-stay-lose-shift", "--agent", "random"]
    lines = CliRunner().invoke(app, [*words, *agents]).output.splitlines()
    assert [line.split()[0] for line in lines if line.rstrip().endswith("yes")] == ["long"]
    assert [line.split()[0] for line in lines if "not clearly" in line] == ["short"]


def test_the_command_writes_the_table_with_names_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "choices.csv").write_text(CLEAN)
    words = ["fit", "choices.csv", "--subject", "id", "--agent", "softmax temperature=0.1..2"]
    done = CliRunner().invoke(app, [*words, "--agent", "random", "--out", "fits.csv"])
    assert 'The arms are "left", "right".' in done.output
    lines = (tmp_path / "fits.csv").read_text(encoding="utf-8").splitlines()
    assert lines[0] == "subject,agent,temperature,choices,log_likelihood,bic,best,clear"
    assert [line.split(",")[0] for line in lines[1:]] == ["007", "007", "'=1+1", "'=1+1"]
    for out in (["fits.csv"], ["choices.csv", "--force"]):
        assert CliRunner().invoke(app, [*words, "--out", *out]).exit_code == 2
    assert (tmp_path / "choices.csv").read_text() == CLEAN


def test_a_game_names_an_agent_only_when_that_is_clear():
    testbed = ber(0.3, 0.7, batch=2)

    def likeness(steps):
        record = record_of(build(testbed, wb.WinStayLoseShift(), steps=steps))
        return Likeness.of(testbed.problem(steps), [Pulls(record.arm, record.reward)], batch=2)

    assert likeness(60).verdict.endswith("you played most like win-stay lose-shift.")
    assert likeness(2).verdict.startswith("These 2 pulls cannot tell")
