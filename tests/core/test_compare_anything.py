"""Several testbeds, swept horizons and sweeps of any value: their numbers, tables and files."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, det
from workbench.api import complete
from workbench.engine import cohort
from workbench.results.saving import resume

PAGE = """
steps = { sweep = [100, 1000, 300] }
runs = 12

[[testbeds]]
name = "easy"  # two coins
kind = "bernoulli"
means = [0.4, 0.8]

[[testbeds]]
name = "many"
kind = "bernoulli"
arms = 100
means = { draw = "spaced", low = 0, high = 0.99 }

[[agents]]
kind = "epsilon-greedy"
epsilon = "1/t"
step_size = { sweep = [0.01, 0.1, "average"] }

[[agents]]
kind = "moss"
"""


@pytest.fixture
def page(tmp_path):
    (tmp_path / "page.toml").write_text(PAGE, encoding="utf-8")
    return tmp_path / "page.toml"


def assert_each_is_as_alone(results):
    for outcome in results.outcomes:
        cell = outcome.cell
        alone = results.experiment.replace(
            testbed=cell.testbed, agents=[cell.agent], steps=cell.steps
        )
        assert_same([outcome], wb.simulate(alone).outcomes)


def test_each_cell_gives_the_numbers_that_it_gives_alone(page):
    results = wb.simulate(wb.load(page))
    assert len(results.outcomes) == 2 * 3 * 4
    assert_each_is_as_alone(results)


def test_horizons_hold_with_drift_late_rewards_and_binned_steps():
    testbed = ber(0.3, 0.6, drift=wb.RandomWalk(), batch=7, delay=3)
    steps = wb.Sweep([5, 100_050, 100_400])
    agents = [wb.Ucb1(), wb.EpsilonGreedy(epsilon="min(1, 10 * k / horizon)")]
    assert_each_is_as_alone(
        wb.simulate(wb.Experiment(testbed=testbed, agents=agents, steps=steps, runs=3))
    )


@pytest.mark.parametrize(("agent", "simulated"), [(wb.Ucb1(), 400), (wb.Moss(), 700)])
def test_a_horizon_that_is_not_used_is_taken_on_the_way(monkeypatch, agent, simulated):
    advanced, accept = [], cohort.Cohort._accept

    def counting(self, progress, last):
        advanced.append(last - self.step)
        accept(self, progress, last)

    monkeypatch.setattr(cohort.Cohort, "_accept", counting)
    steps = wb.Sweep([100, 200, 400])
    experiment = wb.Experiment(testbed=ber(0.4, 0.6), agents=[agent], steps=steps, runs=4)
    reported = []
    complete(experiment, [], None, None, reported.append)
    assert sum(advanced) == simulated
    assert sum(reported) == experiment.pulls == 4 * 700


def test_every_table_names_its_testbed_and_horizon(page, tmp_path):
    results = wb.simulate(wb.load(page))
    results.save(tmp_path / "out", trace=1)
    for name in ("summary", "runs", "curves", "comparisons", "trace"):
        table = pd.read_csv(tmp_path / "out" / f"{name}.csv", dtype={"step_size": str})
        assert set(table["testbed"]) == {"easy", "many"}
        assert set(table["steps"]) == {100, 300, 1000}
        assert set(table["step_size"].dropna()) == {"0.01", "0.1", "average"}
    pairs = pd.DataFrame(results.comparisons)
    assert len(pairs) == 6 * 6
    assert (pairs["testbed"] == pairs["other_testbed"]).all()
    assert (pairs["steps"] == pairs["other_steps"]).all()
    book = pd.read_excel(tmp_path / "out" / "summary.xlsx", None, engine="openpyxl")
    assert book["summary"].iloc[2, 1:4].tolist() == ["easy", 100, "average"]
    assert len(book["ranks"]) == 24
    assert wb.load(tmp_path / "out" / "experiment.toml") == results.experiment
    assert results.notes == []


def test_a_course_grid_is_one_file_one_run_and_one_table(tmp_path):
    horizons = [3200 * 2**doubling for doubling in range(7)]
    experiment = wb.Experiment(
        testbeds=[ber(0.4, 0.8), ber(0.4, 0.3, 0.5, 0.2, 0.1), ber(0.5, 0.45, 0.4)],
        agents=[wb.EpsilonGreedy(), wb.Ucb1(), wb.Greedy(), wb.Ucb(), wb.RoundRobin()],
        steps=wb.Sweep(horizons),
        runs=50,
    )
    wb.save(experiment, tmp_path / "grid.toml")
    runs = pd.DataFrame(wb.simulate(wb.load(tmp_path / "grid.toml")).runs)
    assert len(runs) == 5 * 3 * 7 * 50
    in_turn = runs[(runs["testbed"] == "Bernoulli") & (runs["agent"] == runs["agent"].iloc[-1])]
    assert horizons[-1] == 204_800
    np.testing.assert_allclose(in_turn["regret"], 0.2 * in_turn["steps"])


def test_lists_words_schedules_and_drifts_can_be_swept(qapp, tmp_path):
    testbed = wb.Bernoulli(
        means=wb.Sweep([[0.1, 0.9], [0.2, 0.4, 0.6], wb.UniformDraw()]),
        drift=wb.Sweep(["none", wb.RandomWalk()]),
    )
    agents = [
        wb.EpsilonGreedy(epsilon=wb.Sweep([0.1, "1/t", wb.PowerSchedule(power=0.5)])),
        wb.KlUcb(model=wb.Sweep(["bernoulli", "gaussian"])),
    ]
    experiment = wb.Experiment(testbed=testbed, agents=agents, runs=4, steps=30)
    results = wb.simulate(experiment)
    assert_each_is_as_alone(results)
    assert len({outcome.cell.label for outcome in results.outcomes}) == 30
    assert results.outcomes[2].cell.label == (
        "ε-greedy, means = [0.1, 0.9], drift = none, ε = power(power = 0.5)"
    )
    results.save(tmp_path, png=True)
    assert (tmp_path / "study.png").exists()
    assert wb.load(tmp_path / "experiment.toml") == experiment


def test_long_lists_in_a_sweep_are_told_apart():
    lists = [[0.5] * 50 + [last] for last in (0.6, 0.7)]
    experiment = wb.Experiment(testbed=wb.Bernoulli(means=wb.Sweep(lists)), agents=[wb.Greedy()])
    assert [cell.label[-3:] for cell in experiment.cells] == ["(1)", "(2)"]


def test_spaced_means_include_both_ends():
    testbed = wb.Bernoulli(arms=5, means=wb.Spaced(low=0.1, high=0.9))
    np.testing.assert_allclose(testbed.listed(), [0.1, 0.3, 0.5, 0.7, 0.9])


def test_an_interrupted_study_resumes_each_horizon(page, tmp_path):
    experiment = wb.load(page)
    whole, journal = wb.simulate(experiment), resume.Journal(tmp_path, experiment)
    for outcome in whole.outcomes[::2]:
        journal.add(outcome)
    journal.flush()
    finished = resume.Journal(tmp_path, experiment).finished()
    assert len(finished) == 12
    resumed = complete(experiment, finished, None, None)
    assert_same(whole.outcomes, resumed.outcomes)
    np.testing.assert_array_equal(whole.summary["steps"], resumed.summary["steps"])


def test_saving_keeps_comments_as_testbeds_come_and_go(page, tmp_path):
    experiment = wb.load(page)
    wb.save(experiment.replace(testbeds=experiment.testbeds[::-1]), page)
    text = page.read_text(encoding="utf-8")
    assert text.index('"many"') < text.index('name = "easy"  # two coins')
    lone = tmp_path / "lone.toml"
    lone.write_text('[testbed]\nkind = "gaussian"  # mine\n\n[[agents]]\nkind = "ucb"\n')
    listed = wb.load(lone).replace(testbeds=[wb.Gaussian(), wb.Bernoulli()])
    wb.save(listed, lone)
    assert '[[testbeds]]\nkind = "gaussian"  # mine' in lone.read_text(encoding="utf-8")
    assert wb.load(lone) == listed
    wb.save(listed.replace(testbed=wb.Gaussian()), lone)
    assert wb.load(lone).testbeds == ()


def test_data_testbeds_save_and_export_each_with_its_own_values(tmp_path):
    for folder, reward in (("a", 1), ("b", 5)):
        (tmp_path / folder).mkdir()
        rows = "".join(f"x,{reward + at % 2}\ny,{at % 3}\n" for at in range(30))
        (tmp_path / folder / "log.csv").write_text(f"arm,reward\n{rows}")
    frame = pd.DataFrame(
        {"arm": ["x", "y"] * 20, "low": [0, 1, 1, 2] * 10, "high": [7, 2, 9, 3] * 10}
    )
    testbeds = [
        *(wb.Data(file=tmp_path / one / "log.csv", arm="arm", reward="reward") for one in "ab"),
        *(wb.Data(table=frame, arm="arm", reward=column) for column in ("low", "high")),
        det(0, 1),
    ]
    experiment = wb.Experiment(testbeds=testbeds, agents=[wb.Ucb()], runs=4, steps=20)
    results = wb.simulate(experiment)
    wb.save(experiment, tmp_path / "saved.toml")
    assert 'file = "b/log.csv"' in (tmp_path / "saved.toml").read_text(encoding="utf-8")
    results.save(tmp_path / "out")
    for file in (tmp_path / "saved.toml", tmp_path / "out" / "experiment.toml"):
        again = wb.simulate(wb.load(file))
        assert_same(results.outcomes, again.outcomes)
        assert list(again.summary["testbed"]) == list(results.summary["testbed"])
    again.save(tmp_path / "out", force=True)
    assert len(list((tmp_path / "out" / "data").iterdir())) == 4
    with pytest.raises(wb.InputError, match="data file"):
        wb.save(experiment, tmp_path / "b" / "log.csv")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"testbeds": [{"kind": "gaussian"}], "testbed": {"kind": "beta"}}, "only one of the two"),
        ({"testbeds": {"kind": "gaussian"}}, r"write \[\[testbeds\]\]"),
        ({"testbeds": [ber(0.1, name="a"), ber(0.2, name="a")]}, "another testbed is named"),
        ({"testbeds": [ber(0.1), {"kind": "beta", "means": [2]}]}, r"testbeds\[2\].means"),
        ({"testbeds": [ber(0.1), det(0, name="b")], "agents": [wb.Exp3()]}, 'on "b", exp3 needs'),
        ({"steps": {"sweep": [10, 100]}, "score_from": 50}, r"after the last step \(10\)"),
        ({"runs": {"sweep": [1, 2]}}, "cannot be swept"),
        ({"agents": [{"kind": "ucb", "c": [1, 2]}]}, "write { sweep"),
        ({"agents": [{"kind": "ucb", "name": {"sweep": ["a", "b"]}}]}, "cannot be swept"),
        ({"testbed": {"kind": "beta", "means": {"sweep": [[{"sweep": [0.1]}]]}}}, "hold another"),
        ({"testbed": {"kind": "data", "file": {"sweep": ["a", "b"]}}}, "list a testbed for each"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(wb.InputError, match=message):
        wb.load().replace(**changes)


def test_equal_means_share_a_rank():
    agents = [wb.Oracle(), wb.RoundRobin(name="a"), wb.RoundRobin(name="b")]
    testbeds = [det(0, 1, name="wide"), det(1, 1, name="level")]
    results = wb.simulate(wb.Experiment(testbeds=testbeds, agents=agents, runs=20, steps=10))
    table = results.ranks()
    assert table.rows == [
        ["wide", "0 [1]", "5 [2]", "5 [2]"],
        ["level", "0 [1]", "0 [1]", "0 [1]"],
        ["Mean rank", "1.0", "1.5", "1.5"],
    ]
    assert table.bold == {(0, 1), (1, 1), (1, 2), (1, 3)}
    assert list(results.ranks("reward").numbers["rank"]) == [1, 2, 2, 1, 1, 1]


def test_the_benchmark_takes_any_agent_and_says_where_one_does_not_fit():
    results = wb.simulate(wb.benchmark(wb.Exp3, "thompson", runs=8, steps=50))
    table = results.ranks()
    assert len(table.rows) == 12 + 1
    assert table.headings[1:3] == results.experiment.names()[:2]
    assert len(table.headings) == 1 + 6
    assert [row[0] for row in table.rows if row[1] == "–"] == ["ten-armed", "heavy tails"]
    assert "left out on ten-armed, heavy tails" in table.note
    assert "over the 10 rows" in table.note


def test_a_verdict_names_its_testbed_once():
    testbeds = [wb.Bernoulli(name=name, means=[0, 1]) for name in ("left", "right")]
    agents = [wb.Oracle(name="seer"), wb.Random()]
    results = wb.simulate(wb.Experiment(testbeds=testbeds, agents=agents, runs=200, steps=40))
    assert results.verdicts == [f"{name}: seer has the least regret." for name in ("left", "right")]
