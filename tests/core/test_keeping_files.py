"""Nothing of the user's is lost, and nothing leaks."""

import errno
import os
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import workbench as wb
from tests.core.helpers import build
from tests.core.test_command_line import STUDY, command, contents  # noqa: F401
from workbench.base.declare.errors import plain_message

# ruff: noqa: F811 (the imported fixture)
OLDER_EXPORT = Path(__file__).parents[1] / "formats" / "export-1"
ON_DATA = """runs = 5
steps = 9
[testbed]
kind = "data"
file = "{}"
arm = "variant"
reward = "paid"
[[agents]]
kind = "oracle"
[[agents]]
kind = "random"
"""


def write_log(path, a=1, b=2):
    Path(path).parent.mkdir(exist_ok=True)
    rows = (
        f"secret{n}@x.example,{arm},{paid}"
        for n in range(9)
        for arm, paid in zip("AB", (a, b), strict=True)
    )
    Path(path).write_text("\n".join(["email,variant,paid", *rows]))


def write_picture(path, toml):
    body = b"tEXtbandit-workbench\0" + toml.encode()
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + chunk)


def test_force_spares_its_input_and_the_users_own_files(command):
    os.rename("study.toml", "experiment.toml")
    for name in ("study.png", "trace.csv", "summary-notes.txt"):
        Path(name).write_text("mine")
    before = contents(".")
    for runs in (10, 11):
        assert command(f"run experiment.toml --out . --runs {runs} --force")[0] == 0
        assert contents(".").items() >= before.items()
        assert wb.load("experiment-as-run.toml").runs == runs


def test_an_export_that_is_rerun_in_place_keeps_its_input(command):
    command("run study.toml --out out")
    before = contents("out")
    assert command("run out/experiment.toml --out out --force")[0] == 0
    assert contents("out") == before
    assert command("run out/experiment.toml --out out --runs 3 --force")[0] == 0
    assert contents("out")["experiment.toml"] == before["experiment.toml"]


@pytest.mark.parametrize(
    ("name", "why"), [("runs.csv", "changed"), ("trace.csv", "was not written")]
)
def test_a_file_of_the_users_that_is_in_the_way_is_refused(command, name, why):
    command("run study.toml --out out")
    with open(f"out/{name}", "a") as file:
        file.write("my remark")
    before = contents("out")
    status, _, errors = command("run study.toml --out out --trace 1 --force")
    assert (status, name in errors, why in errors, contents("out")) == (2, True, True, before)


def test_a_folder_with_no_list_of_its_files_is_the_users(command):
    shutil.copytree(OLDER_EXPORT, "out", copy_function=shutil.copyfile)
    before = contents("out"), contents("out/data")
    status, _, errors = command("run study.toml --out out --force")
    assert (status, "summary.csv was not written by" in errors) == (2, True)
    assert (contents("out"), contents("out/data")) == before


def test_an_export_of_release_1_0_0_still_runs(command):
    assert command("run", OLDER_EXPORT / "experiment.toml")[0] == 0
    assert command("run", OLDER_EXPORT / "study.png")[0] == 0


def test_an_export_holds_the_values_used_and_follows_an_updated_file(command):
    Path("e.toml").write_text(ON_DATA.format("log.csv"))
    for paid in (2, 30):
        write_log("log.csv", b=paid)
        assert command("run e.toml --out out --force")[0] == 0
        assert wb.load("out/experiment.toml").testbed.listed() == (1, paid)
    assert len(contents("out/data")) == 1
    assert not any(b"secret" in one.read_bytes() for one in Path("out").rglob("*.*"))
    assert command("run out/experiment.toml --out out --force")[0] == 0
    assert len(contents("out/data")) == 1


def test_data_that_lies_where_the_copy_would_go_is_untouched(command):
    write_log("data/log.csv")
    Path("e.toml").write_text(ON_DATA.format("data/log.csv"))
    before = contents("data")
    for _ in range(2):
        assert command("run e.toml --out . --force")[0] == 0
    assert command("run study.toml --out . --force")[0] == 0
    assert contents("data") == before


def test_results_are_exported_with_the_data_that_gave_them(command):
    write_log("log.csv")
    Path("e.toml").write_text(ON_DATA.format("log.csv"))
    results = wb.simulate(wb.load("e.toml"))
    write_log("log.csv", b=700)
    results.save("out")
    assert wb.load("out/experiment.toml").testbed.listed() == (1, 2)


@pytest.mark.parametrize("file", ["../private/payroll.csv", "data/../../private/payroll.csv"])
def test_a_picture_asks_before_reading_outside_its_folder(command, file):
    write_log("private/payroll.csv")
    write_picture("inbox/plot.png", ON_DATA.format(file).replace("file", "FILE"))
    status, _, errors = command("run inbox/plot.png --out out")
    assert (status, "payroll.csv" in errors, "--read-outside" in errors) == (2, True, True)
    assert not Path("out").exists()
    assert command("run inbox/plot.png --read-outside")[0] == 0
    write_picture("plot.png", ON_DATA.format("private/payroll.csv"))
    assert command("run plot.png")[0] == 0


def test_the_next_export_clears_the_drafts_of_a_killed_one(command):
    killed = (
        "import os, workbench\nresults = workbench.simulate(workbench.load('study.toml'))\n"
        "os.fsync = lambda _: os._exit(9)\nresults.save('out')"
    )
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert list(Path("out").glob(".draft-*"))
    kept = {".draft-notes.txt", f".draft-0a1b2c3d-{os.getpid()}.csv"}
    for name in kept:
        Path("out", name).touch()
    assert command("run study.toml --out out")[0] == 0
    assert {one.name for one in Path("out").glob(".draft-*")} == kept


def deny(monkeypatch, is_denied):
    """As Windows does, where `os.access` sees neither a lock nor an access list."""
    opens = Path.open

    def guarded(path, mode="r", *rest, **more):
        if mode not in ("r", "rb") and is_denied(path):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return opens(path, mode, *rest, **more)

    monkeypatch.setattr(Path, "open", guarded)
    monkeypatch.setattr("workbench.api.study", None)  # it must refuse before it simulates


def test_an_unwritable_folder_is_refused_at_once(command, monkeypatch):
    deny(monkeypatch, lambda path: path.parent.name == "out")
    status, _, errors = command("run study.toml --out out")
    assert (status, errors) == (2, "bandit-workbench: cannot write to out: Permission denied\n")


@pytest.mark.parametrize("name", ["runs.csv", "trace.csv"])
def test_a_file_that_is_open_in_excel_says_to_close_it(command, monkeypatch, name):
    command("run study.toml --out out --trace 1")
    deny(monkeypatch, lambda path: path.name == name)
    status, _, errors = command("run study.toml --out out --force")
    assert (status, name in errors, "open in another program" in errors) == (2, True, True)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError("Timed out reaching the scheduler"), "Timed out reaching the scheduler"),
        (
            ConnectionRefusedError(111, "Connection refused"),
            "connection failed: Connection refused",
        ),
        (OSError(errno.EFBIG, "File too large", "a.csv"), "a.csv: File too large"),
    ],
)
def test_a_failure_of_the_system_names_what_failed(error, message):
    assert plain_message(error).endswith(message)


TYPED = """\
# For week 3

steps = 1e3  # enough to see it settle
description = '''
[[agents]] # not a comment'''

# The arms
[Testbed]
means = [
  0.1,  # control
  0.2,  # new button
]
kind = "bernoulli"

# From the paper
[[agents]]
c = 1 # their value
kind = "ucb"

# The baseline
[[agents]]
kind = "epsilon-greedy"
# epsilon = 0.2

# A second bound
[[agents]]
kind = "ucb"
c = 3
"""


@pytest.fixture
def resaved(tmp_path):
    def resaved(edit, text=TYPED):
        file = tmp_path / "typed.toml"
        file.write_bytes(text.encode())
        edited = edit(wb.load(file))
        wb.save(edited, file)
        assert wb.load(file) == edited
        return file.read_bytes().decode()

    return resaved


@pytest.mark.parametrize("text", [TYPED, TYPED.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_saving_with_no_edit_changes_nothing(resaved, text):
    assert resaved(lambda same: same, text) == text


def test_saving_changes_only_what_was_edited(resaved):
    def edit(old):
        agents = [old.agents[0].replace(c=2.5), old.agents[1].replace(initial=5.5), old.agents[2]]
        return old.replace(runs=7, agents=agents, testbed=old.testbed.replace(means=[0.1, 0.3]))

    expected = TYPED.replace("c = 1", "c = 2.5").replace("0.2,", "0.3,")
    expected = expected.replace('greedy"\n', 'greedy"\ninitial = 5.5\n')
    assert resaved(edit) == expected.replace("comment'''\n", "comment'''\nruns = 7\n")


def test_comments_move_and_go_with_their_agents(resaved):
    text = resaved(lambda old: old.replace(agents=[old.agents[2], wb.Oracle(), old.agents[0]]))
    agents = text.split("\n\n")[3:]
    assert agents[0] == '# A second bound\n[[agents]]\nkind = "ucb"\nc = 3'
    assert agents[1].startswith('[[agents]]\nkind = "oracle"')
    assert agents[2:] == ['# From the paper\n[[agents]]\nc = 1 # their value\nkind = "ucb"\n']


@pytest.mark.parametrize(
    "text",
    [
        'agents = [\n  {kind = "ucb"}, # one\n]\ntestbed = {kind = "gaussian"} # two\n',
        '[[agents]] # one\nkind = "ucb"\n[testbed]\nkind = "gaussian"\n[testbed.drift] # two\n'
        'kind = "random-walk"\n',
        '[testbed] # one\nkind = "gaussian"\n[[agents]]\nkind = "ucb"\n[testbed.means] # two\n'
        'draw = "normal"\n',
    ],
    ids=["inline", "nested", "scattered"],
)
def test_no_layout_loses_a_comment(resaved, text):
    def edit(old):
        return old.replace(seed=4, agents=[wb.Ucb(c=wb.Sweep([1, 2])), wb.Greedy()])

    saved = resaved(edit, text)
    assert ("# one" in saved, "# two" in saved) == (True, True)


def test_any_preset_can_be_saved_over_any_other(resaved):
    # Saving adds a data file's checksum, so such a preset does not come back equal.
    files = [file for file in wb.presets().values() if not wb.load(file).testbed.source()]
    for file, other in zip(files, files[1:] + files[:1], strict=True):
        resaved(lambda _, other=other: wb.load(other), file.read_text(encoding="utf-8"))


def test_saving_never_replaces_the_data_file(command):
    write_log("log.csv")
    experiment = build(wb.Data(file="log.csv", arm="variant", reward="paid"), wb.Oracle())
    with pytest.raises(wb.InputError, match="is the experiment's data file"):
        wb.save(experiment, "log.csv")
