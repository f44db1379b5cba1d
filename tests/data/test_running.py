"""Experiments on data files: simulating, saving, moving and exporting."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.data.reading import LOG, lines, written
from workbench import Data, Experiment, InputError, Oracle, RoundRobin
from workbench.results.saving.folder import NOTES

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "resources" / "examples"
PATCHY = "arm,reward\na,1\na,\nb,NA\nb,3\nb,inf\n"
PATCHY_NOTE = "3 rows have no usable reward and are left out: row 3 (empty), 4"


def experiment(path, agent=None, runs=2, steps=4, **settings):
    testbed = Data(file=str(path), **settings)
    return Experiment(testbed=testbed, agents=[agent or RoundRobin()], runs=runs, steps=steps)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_resampling_draws_evenly_from_the_pulled_arms_own_rewards(tmp_path):
    path = written(tmp_path, "arm,reward\nb,10\na,1\nb,20\na,2\nb,60\n")
    results = workbench.simulate(experiment(path, runs=3000, steps=2, **LOG))
    totals, counts = np.unique(2 * np.array(results.runs["reward"]), return_counts=True)
    assert totals.tolist() == [11, 12, 21, 22, 61, 62]
    assert counts == pytest.approx([500] * 6, abs=80)
    assert list(results.curves["regret"]) == [28.5, 28.5]


def test_replay_pays_row_t_at_step_t(tmp_path):
    path = written(tmp_path, lines([("a", "b"), *((t % 7, 100 + t) for t in range(1, 301))]))
    results = workbench.simulate(experiment(path, steps=300, mode="replay", columns="all"))
    assert list(results.curves["reward"]) == [t % 7 if t % 2 else 100 + t for t in range(1, 301)]


def test_the_best_arm_has_the_best_mean_in_the_file(tmp_path):
    path = written(tmp_path, "a,b\n5,0\n5,20\n")
    results = workbench.simulate(experiment(path, Oracle(), steps=2, mode="replay"))
    assert list(results.curves["reward"]) == [0, 20]
    assert list(results.summary["regret"]) == [0]
    assert f"the best single column of {path.name}" in results.notes[0]


def test_a_replayed_tables_regret_ranks_agents_as_their_rewards_do(tmp_path):
    path = written(tmp_path, "a,b\n" + "1,0\n" * 60 + "0,1\n" * 40)
    agents = [Oracle(), workbench.Greedy(initial=0.5, step_size=1), RoundRobin()]
    results = workbench.simulate(experiment(path, steps=100, mode="replay").replace(agents=agents))
    earned = 100 * np.array(results.summary["reward"])
    assert earned[1] > 95
    assert list(results.summary["regret"]) == pytest.approx(60 - earned)


def test_regret_follows_the_column_that_is_best_so_far(tmp_path):
    path = written(tmp_path, "a,b\n3,0\n0,1\n0,5\n")
    results = workbench.simulate(experiment(path, Oracle(), steps=3, mode="replay"))
    assert list(results.curves["regret"]) == [3, 2, 0]


def test_replay_refuses_more_steps_than_usable_rows(tmp_path):
    path = written(tmp_path, "a,b\n1,0\n1,NA\n0,1\n")
    with pytest.raises(InputError, match="only 2 usable rows for 3 steps"):
        experiment(path, steps=3, mode="replay")


def test_what_agents_are_told(tmp_path):
    signs = Data(file=str(written(tmp_path, "a,b\n-1,1\n1,1\n"))).problem(10)
    assert (signs.arms, signs.bounds, signs.noise_sd) == (2, (-1, 1), 1)
    spread = Data(file=str(written(tmp_path, "a,b\n0,1\n6,2\n"))).problem(10)
    assert (spread.bounds, spread.noise_sd) == (None, 3)


def test_outlines(tmp_path):
    rows = [(int(n % 4 == 0), n / 10) for n in range(100)]
    testbed = Data(file=str(written(tmp_path, lines([("a", "b"), *rows]))), columns="all")
    values, shares, discrete = testbed.outline(0, 0.25)
    assert (values.tolist(), shares.tolist(), discrete) == ([0, 1], [0.75, 0.25], True)
    edges, heights, discrete = testbed.outline(1, 4.95)
    assert (edges[0], edges[-1], len(heights), discrete) == (0, 9.9, len(edges), False)


def test_python_warns_of_rows_left_out(tmp_path):
    with pytest.warns(UserWarning, match=re.escape(PATCHY_NOTE)):
        results = workbench.simulate(experiment(written(tmp_path, PATCHY), **LOG))
    assert list(results.curves["reward"]) == [1, 3, 1, 3]


def test_an_export_names_rows_left_out_and_reruns_after_a_move(tmp_path):
    def run(source, out):
        command = [sys.executable, "-m", "workbench", "run", source, "--out", out, "--trace", "1"]
        return subprocess.run(command, capture_output=True, check=True, cwd=tmp_path).stdout

    path = written(tmp_path, PATCHY + "a,0\n")
    workbench.save(experiment(path, **LOG), tmp_path / "test.toml")
    assert PATCHY_NOTE.encode() in run("test.toml", "out")
    assert PATCHY_NOTE in (tmp_path / "out" / NOTES).read_text(encoding="utf-8")
    path.unlink()
    (tmp_path / "out").rename(tmp_path / "moved")
    run("moved/experiment.toml", "again")
    again, moved = files(tmp_path / "again"), files(tmp_path / "moved")
    assert again.keys() == moved.keys()
    # The export's data has no unusable rows, so the notes differ.
    assert all(again[name] == moved[name] for name in again if name.suffix in (".csv", ".toml"))


@pytest.fixture
def project(tmp_path):
    """A saved experiment, moved together with its data file."""
    (tmp_path / "before/logs").mkdir(parents=True)
    (tmp_path / "before/logs/pulls.csv").write_text("a,b\n1,2\n")
    workbench.save(experiment(tmp_path / "before/logs/pulls.csv"), tmp_path / "before/test.toml")
    return shutil.move(tmp_path / "before", tmp_path / "after")


def test_a_saved_experiment_moves_with_its_data(project):
    testbed = workbench.load(project / "test.toml").testbed
    assert (testbed.first_means(), testbed.cautions()) == ((1, 2), [])


def test_a_missing_data_file_is_named(project):
    (project / "logs/pulls.csv").unlink()
    with pytest.raises(InputError, match=r"the data file is missing: .*pulls\.csv"):
        workbench.load(project / "test.toml")


def test_a_changed_data_file_is_read_again_and_pointed_out(project):
    assert workbench.load(project / "test.toml").testbed.first_means() == (1, 2)
    (project / "logs/pulls.csv").write_text("a,b\n1,20\n")
    with pytest.warns(UserWarning, match=r"pulls\.csv has changed"):
        results = workbench.simulate(workbench.load(project / "test.toml"))
    assert list(results.curves["reward"]) == [1, 20, 1, 20]


@pytest.mark.parametrize(
    ("name", "arms", "rewards"), [("synthetic-ab-log", 3, 3000), ("synthetic-ad-clicks", 6, 6000)]
)
def test_examples(name, arms, rewards):
    example = workbench.load(EXAMPLES / f"{name}.toml", runs=20)
    assert "synthetic" in example.title
    assert "synthetic" in example.description
    observed = example.testbed.observed()
    assert (len(observed.labels), sum(observed.counts)) == (arms, rewards)
    yardstick, *learners = workbench.simulate(example).summary["regret"]
    assert len(learners) == 2
    assert max(learners) < yardstick


def test_the_manuals_experiments_load(monkeypatch):
    page = (ROOT / "docs" / "own-data.md").read_text(encoding="utf-8")
    monkeypatch.chdir(EXAMPLES)
    blocks = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    loaded = [Experiment.from_data(tomllib.loads(block)) for block in blocks]
    assert [one.testbed.arm_count() for one in loaded] == [3, 3]


def test_a_billion_impressions_pay_at_their_rates(tmp_path):
    path = written(tmp_path, "arm,n,reward\na,600000000,150000000\nb,400000000,300000000\n")
    results = workbench.simulate(experiment(path, runs=20_000, steps=2, trials="n", **LOG))
    assert list(results.curves["reward"]) == pytest.approx([0.25, 0.75], abs=0.012)


def test_weighted_rewards_are_drawn_by_their_weights(tmp_path):
    rows = [
        ("a", 1, 1),
        ("a", 2, 0),
        ("a", 3, 2),
        ("a", 4, 3),
        ("a", 5, 1),
        ("a", 6, 3),
        ("b", 0, 1),
    ]
    path = written(tmp_path, lines([("arm", "reward", "n"), *rows]))
    results = workbench.simulate(experiment(path, runs=20_000, steps=2, weight="n", **LOG))
    totals, counts = np.unique(2 * np.array(results.runs["reward"]), return_counts=True)
    assert totals.tolist() == [1, 3, 4, 5, 6]
    assert counts / 20_000 == pytest.approx([0.1, 0.2, 0.3, 0.1, 0.3], abs=0.012)


def test_an_experiment_in_doubt_loads_and_saves_but_does_not_run(tmp_path):
    path = written(tmp_path, "arm,visitors,reward\na,9000,360\nb,1000,60\n")
    workbench.save(experiment(path, **LOG), tmp_path / "test.toml")
    loaded = workbench.load(tmp_path / "test.toml", runs=3)
    assert (loaded.testbed.arm, loaded.runs) == ("arm", 3)
    with pytest.raises(InputError, match='trials = "visitors"'):
        workbench.simulate(loaded)
    command = [sys.executable, "-m", "workbench", "run", "test.toml", "--out", "out"]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (ended.returncode, ended.stderr.count("testbed.trials")) == (2, 1)
    assert not (tmp_path / "out").exists()


def test_pulls_keep_the_files_order_rows_and_periods(tmp_path):
    path = written(tmp_path, "week,arm,n,reward\n2,b,10,4\n\n2,a,5,0\n10,a,3,3\n")
    pulls = Data(file=path, trials="n", **LOG).observed().log
    entries = zip(
        pulls.row, pulls.arms.codes, pulls.reward, pulls.weight, pulls.period.codes, strict=True
    )
    assert list(entries) == [(2, 1, 1, 4, 0), (2, 1, 0, 6, 0), (4, 0, 0, 5, 0), (5, 0, 1, 3, 1)]
