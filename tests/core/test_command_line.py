"""The `run` and `list` commands, and the folder of results."""

import csv
import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.core.catalogue import BUILT_IN
from tests.core.helpers import EXAMPLES, build, det
from workbench import api, cli
from workbench.base import data_table
from workbench.results.saving import binning, folder
from workbench.results.saving.output import RECORD

FILES = {
    "summary.csv",
    "summary.xlsx",
    "runs.csv",
    "curves.csv",
    "comparisons.csv",
    "experiment.toml",
    RECORD,
}
STUDY = build(wb.Gaussian(arms=3), wb.Ucb(c=wb.Sweep([1, 2, 3])), wb.Greedy(), runs=20, steps=30)
POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs in a folder that holds study.toml; gives the exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    wb.save(STUDY, "study.toml")

    def command(line, *more):
        monkeypatch.setattr(sys, "argv", ["bandit-workbench", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return command


def contents(out):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(out).iterdir()}


def read(path):
    """With Python's own parser for fractions, since pandas may be off in the last digit."""
    fractions = pd.read_csv(path).select_dtypes(float).columns
    return pd.read_csv(path, converters=dict.fromkeys(fractions, lambda text: float(text or "nan")))


def test_of_a_very_large_study_only_the_best_settings_are_printed(command, monkeypatch):
    monkeypatch.setattr("workbench.cli.run_command._MOST_ROWS", 3)
    monkeypatch.setattr("workbench.cli.run_command._BEST_ROWS", 1)
    chances = wb.Sweep([1, 0.5, 0, 0.75])
    wb.save(build(det(0, 1), wb.EpsilonGreedy(epsilon=chances, initial=5), steps=200), "big.toml")
    _, out, _ = command("run big.toml")
    rows = [line for line in out.splitlines() if "%" in line and "ε-greedy" in line]
    assert len(rows) == 1
    assert "ε = 0 " in rows[0]
    assert "1 of 4 settings" in out


def test_run_writes_the_apis_tables_at_full_precision(command):
    status, printed, errors = command("run study.toml --out out")
    assert (status, errors) == (0, "")
    assert "UCB, c = 3" in printed
    assert set(contents("out")) == FILES
    results = wb.simulate(STUDY)
    for name in ("summary", "runs", "curves", "comparisons"):
        expected = pd.DataFrame(getattr(results, name))
        pd.testing.assert_frame_equal(read(f"out/{name}.csv"), expected, check_exact=True)
    results.save("from-python")
    assert contents("from-python") == contents("out")


def test_the_promised_columns(command):
    command("run study.toml --out out --trace 1")
    scores = "reward reward_se optimal optimal_se regret regret_se"
    promised = {
        "summary": f"agent c runs steps {scores} discounted_return correct",
        "runs": "agent c run reward optimal regret discounted_return correct",
        "curves": f"agent c step {scores}",
        "comparisons": "agent other regret_difference low high",
        "trace": "agent c run step arm reward regret truth_1 estimate_3",
    }
    for name, columns in promised.items():
        assert set(columns.split()) <= set(read(f"out/{name}.csv").columns), name


def test_one_run_of_one_agent_leaves_errors_and_comparisons_empty(tmp_path):
    wb.simulate(build(det(1), wb.Greedy())).save(tmp_path)
    (row,) = csv.DictReader((tmp_path / "summary.csv").read_text().splitlines())
    assert (row["reward"], row["reward_se"]) == ("1.0", "")
    assert len((tmp_path / "comparisons.csv").read_text().splitlines()) == 1


def test_the_exported_experiment_gives_the_same_files(command):
    command("run study.toml --out first --runs 1e1 --steps 12 --seed 5 --threads 1")
    assert command("run first/experiment.toml --out second")[0] == 0
    assert contents("first") == contents("second")
    assert wb.load("second/experiment.toml") == STUDY.replace(runs=10, steps=12, seed=5)


def test_the_trace_is_the_run_that_was_scored(command):
    command("run study.toml --out out --trace 20")
    trace, runs = read("out/trace.csv"), read("out/runs.csv")
    assert list(trace.regret[trace.step == 30]) == list(runs.regret[runs.run == 20])
    truth = trace[["truth_1", "truth_2", "truth_3"]].to_numpy()
    gaps = truth.max(axis=1) - truth[trace.index, trace.arm - 1]
    np.testing.assert_allclose(gaps.reshape(4, 30).cumsum(axis=1).ravel(), trace.regret)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run missing.toml --out out", "no such file"),
        ("run study.toml --out out --runs 0", "runs: must be from 1"),
        ("run study.toml --out out --seed -1", "seed: must be from 0"),
        ("run study.toml --out out --threads 0", "threads must be from 1"),
        ("run study.toml --out out --trace 21", "the runs go from 1 to 20"),
        ("run study.toml --out out --trace 1 --runs 1 --steps 1e9", "the trace would hold"),
        ("run study.toml --trace 1", "need --out"),
        ("run study.toml --out study.toml", "it is a file, not a folder"),
        ("run study.toml --out study.toml/out", "cannot write to"),
        ("run study.toml --plugin missing.py", "cannot read the agent file"),
        ("run study.toml --plugin study.toml", "study.toml, line"),
    ],
)
def test_bad_input_is_one_plain_message_and_leaves_nothing(command, line, message):
    status, printed, errors = command(line)
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert os.listdir() == ["study.toml"]


@pytest.mark.parametrize("line", ["run --runs many", "run --rums 3", "run --steps inf"])
def test_a_bad_option_is_status_2(command, line):
    status, _, errors = command(line)
    assert status == 2
    assert line.split()[1] in errors


def test_only_force_replaces_results_and_it_touches_nothing_else(command):
    command("run study.toml --out out --trace 1")
    for own in ("notes.txt", "mine.csv"):
        Path("out", own).write_text("mine")
    before = contents("out")
    status, _, errors = command("run study.toml --out out --seed 2")
    assert (status, "--force" in errors, contents("out")) == (2, True, before)

    assert command("run study.toml --out out --seed 2 --force")[0] == 0
    after = contents("out")
    assert set(after) == FILES | {"notes.txt", "mine.csv"}  # the old trace would mislead
    assert after["notes.txt"] == after["mine.csv"] == b"mine"
    assert after["summary.csv"] != before["summary.csv"]


def test_python_needs_force_only_to_replace_other_results(tmp_path):
    results = wb.simulate(STUDY)
    results.save(tmp_path, trace=1)
    before = contents(tmp_path)
    results.save(tmp_path)
    with pytest.raises(wb.InputError, match="force=True"):
        wb.simulate(STUDY.replace(seed=2)).save(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name", ["=1+1", "@x", "-1", "+1", " =1", "<b>x", "[red]x", "[/]", ":smile:", "a,\"b'", "ε<c"]
)
def test_a_name_stays_text(command, name):
    wb.save(build(det(0, 1), wb.Oracle(name=name), wb.Random(), runs=9, title=name), "named.toml")
    _, printed, _ = command("run named.toml --out out --trace 1")
    assert printed.count(name) == 3  # the title, the row and the verdict
    for table in ("summary", "runs", "curves", "comparisons", "trace"):
        with open(f"out/{table}.csv", encoding="utf-8", newline="") as file:
            assert next(csv.DictReader(file))["agent"] == "'" * (name.strip()[0] in "=@-+") + name


def test_a_failed_write_keeps_every_old_file_and_names_the_new_one(command, monkeypatch):
    command("run study.toml --out out")
    before, write, written = contents("out"), folder.write_csv, []

    def fill_the_disk(path, pieces):
        write(path, pieces)
        written.append(path)
        if len(written) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folder, "write_csv", fill_the_disk)
    status, _, errors = command("run study.toml --out out --seed 2 --force")
    assert (status, contents("out")) == (2, before)
    assert errors.endswith("curves.csv: No space left on device\n")


def test_a_disk_that_fills_only_on_flushing_keeps_every_old_file(command, monkeypatch):
    command("run study.toml --out out")
    before, flushed = contents("out"), []

    def fill_the_disk(descriptor):
        flushed.append(descriptor)
        if len(flushed) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert command("run study.toml --out out --seed 2 --force")[0] == 2
    assert contents("out") == before


@POSIX_ONLY
def test_a_write_that_the_system_cuts_short(command):
    import resource

    command("run study.toml --out out")
    before, limits = contents("out"), resource.getrlimit(resource.RLIMIT_FSIZE)
    results, long_named = wb.simulate(STUDY.replace(seed=2)), STUDY.replace(title="ε" * 1000)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"File too large: .*runs.csv"):
            results.save("out", force=True)
        with pytest.raises(OSError, match=r"File too large: .*study.toml"):
            wb.save(long_named, "study.toml")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents("out") == before
    assert set(contents(".")) == {"out", "study.toml"}
    assert wb.load("study.toml") == STUDY


@pytest.mark.parametrize(("damaged", "kept"), [(False, 2), (True, 1)])
def test_an_interrupted_study_resumes_from_its_finished_cells(command, monkeypatch, damaged, kept):
    command("run study.toml --out whole")
    study, asked = api.study, []

    def interrupted_once(experiment, cells, *rest):
        asked.append(len(cells))
        for at, outcome in enumerate(filter(None, study(experiment, cells, *rest))):
            if at == 2 and len(asked) == 1:
                raise KeyboardInterrupt
            yield outcome

    monkeypatch.setattr(api, "study", interrupted_once)
    assert command("run study.toml --out out") == (130, "", "bandit-workbench: interrupted\n")
    assert not FILES & set(contents("out"))
    if damaged:
        cell = next(Path("out").rglob("*.npz"))
        cell.write_bytes(cell.read_bytes()[:500])
    assert f"Resuming: {kept} of 4" in command("run study.toml --out out")[1]
    assert asked == [4, 4 - kept]
    assert contents("out") == contents("whole")


def test_ctrl_c_while_writing_keeps_the_finished_cells(command, monkeypatch):
    def interrupted(*_):
        raise RuntimeError("Query interrupted")  # as DuckDB reports it

    with monkeypatch.context() as patch:
        patch.setattr(data_table, "_copy", interrupted)
        assert command("run study.toml --out out") == (130, "", "bandit-workbench: interrupted\n")
    assert "Resuming: 4 of 4" in command("run study.toml --out out")[1]


@POSIX_ONLY
def test_ctrl_c_stops_a_run_of_hours(tmp_path):
    (tmp_path / "announce.py").write_text(ANNOUNCE)
    wb.save(build(wb.Gaussian(), wb.Ucb(), runs=2000, steps=10**9), tmp_path / "long.toml")
    with subprocess.Popen(
        [sys.executable, "announce.py", "run", "long.toml", "--out", "out"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stdout.readline() == "under way\n"
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, "bandit-workbench: interrupted\n")


ANNOUNCE = """\
import signal
from workbench import cli
from workbench.results.saving.resume import Journal

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
Journal.add = lambda *_: print("under way", flush=True)
cli.main()
"""


def test_a_plugin_is_run_and_listed(command):
    plugin = EXAMPLES / "sticky_agent.py"
    Path("own.toml").write_text('[testbed]\nkind = "tie-game"\n[[agents]]\nkind = "sticky"')
    assert 'unknown agent "sticky"' in command("run own.toml")[2]
    assert command("run own.toml --runs 3 --plugin", plugin)[0] == 0
    status, printed, _ = command("list --plugin", plugin)
    assert status == 0
    for name in (*BUILT_IN, *wb.presets(), "sticky", "tie-game", "random-walk", "patience = 3"):
        assert f"  {name}:" in printed


def test_python_and_the_run_command_import_no_qt(tmp_path):
    script = (
        "import sys, workbench, workbench.cli.run_command\n"
        "workbench.simulate(workbench.load(runs=2, steps=2)).save('out')\n"
        "print([name for name in sys.modules if 'PySide' in name or 'pyqtgraph' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"[]"


def test_the_default_run_imports_no_slow_library():
    script = (
        "import sys, workbench.cli\n"
        "workbench.cli.run()\n"
        "print(*sys.modules.keys() & {'chardet', 'duckdb', 'numba', 'pandas', 'scipy'}, end='.')"
    )
    command = [sys.executable, "-X", "utf8", "-c", script]
    # The first try may have to fill the cache.
    assert any(subprocess.check_output(command).endswith(b"\n.") for _ in range(2))


def test_a_large_studys_curves_are_binned_unless_every_step_is_asked_for(command, monkeypatch):
    monkeypatch.setattr(binning, "MOST_ROWS", 40)
    command("run study.toml --out binned")
    command("run study.toml --out whole --every-step")
    binned, whole = read("binned/curves.csv"), read("whole/curves.csv")
    assert (len(binned) <= 40, len(whole)) == (True, 4 * 30)
    assert "--every-step" in Path("binned/summary-notes.txt").read_text(encoding="utf-8")
    binned, whole = binned[binned.c == 2], whole[whole.c == 2].set_index("step")
    assert list(binned.step.iloc[[0, 1, -1]]) == [1, 2, 30]
    for before, row in zip([0, *binned.step], binned.itertuples(), strict=False):
        steps = whole.loc[before + 1 : row.step]
        assert (row.reward, row.optimal) == pytest.approx(
            (steps.reward.mean(), steps.optimal.mean())
        )
        assert (row.regret, row.regret_se) == (steps.regret.iloc[-1], steps.regret_se.iloc[-1])


def test_a_study_to_204_800_steps_has_at_most_a_million_rows_of_curves():
    agent = wb.Ucb(c=wb.Sweep(range(1, 7)))
    results = wb.simulate(build(det(0, 1), agent, runs=1, steps=wb.Sweep([102_400, 204_800])))
    assert binning.is_too_long(results.experiment)
    pieces = list(binning.binned(results.curve_pieces(), results.experiment))
    assert sum(len(piece["step"]) for piece in pieces) <= 1_000_000
    for piece, reward in zip(pieces, results.summary["reward"], strict=True):
        widths = np.diff(piece["step"], prepend=0)
        assert np.average(piece["reward"], weights=widths) == pytest.approx(reward, rel=1e-12)
