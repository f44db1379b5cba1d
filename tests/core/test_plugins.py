"""Users' files: what they import, reading them again, saving their agents, and resuming."""

import os
import py_compile
import subprocess
import sys
from pathlib import Path

import pytest

import workbench as wb
from tests.core.helpers import ber, build, det, run
from workbench.agents import AGENTS
from workbench.base.declare.origin import users_classes
from workbench.results.saving.resume import Journal

AT_THE_TOP = """\
import util, workbench

class Mine(workbench.PythonAgent):
    kind = "mine"

    def choose(self, t):
        return util.arm()
"""
IN_A_METHOD = AT_THE_TOP.replace("util, ", "").replace("return", "import util; return")
COMPILED = """\
import util
from workbench import compiled

class Mine(compiled.Agent):
    kind = "mine"

    @staticmethod
    def choose(s, t, luck):
        return compiled.lanes(util.arm())
"""
IMPORTS = {"at the top": AT_THE_TOP, "in a method": IN_A_METHOD, "compiled": COMPILED}


def load(folder, source, arm):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(source)
    helper, text = folder / "util.py", f"def arm(): return {arm}"
    if not helper.exists() or helper.read_text() != text:
        helper.write_text(text)
    return wb.load_plugin(folder / "mine.py")[0]()


def regret_of(agent):
    return run(det(0, 1), agent).summary["regret"][0]


@pytest.mark.parametrize("source", IMPORTS.values(), ids=IMPORTS)
def test_a_file_beside_the_plugin_is_found_and_its_edits_are_seen(tmp_path, source):
    assert [regret_of(load(tmp_path, source, arm)) for arm in (0, 1)] == [100, 0]


@pytest.mark.parametrize("source", IMPORTS.values(), ids=IMPORTS)
@pytest.mark.parametrize("helper", ["util.py", "util/__init__.py"])
def test_stored_bytecode_never_hides_an_edit(tmp_path, monkeypatch, source, helper):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    (tmp_path / "mine.py").write_text(source)
    file = tmp_path / helper
    file.parent.mkdir(exist_ok=True)
    for arm, regret in ((0, 100), (1, 0)):
        file.write_text(f"def arm(): return {arm}")
        os.utime(file, (1e9, 1e9))  # the same size and the same second
        if arm == 0:
            py_compile.compile(file, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
        assert regret_of(wb.load_plugin(tmp_path / "mine.py")[0]()) == regret


def test_a_plugin_is_a_module_with_a_spec_and_a_loader(tmp_path):
    scope = load(tmp_path, AT_THE_TOP, 0).python_class.choose.__globals__
    spec = scope["__spec__"]
    assert (spec.name, spec.loader) == (scope["__name__"], scope["__loader__"])
    assert spec.loader.get_source(spec.name) == AT_THE_TOP


def test_two_plugins_may_each_have_a_helper_of_the_same_name(tmp_path):
    first = load(tmp_path / "a", AT_THE_TOP, 0)
    second = load(tmp_path / "b", AT_THE_TOP.replace('"mine"', '"other"'), 1)
    assert (regret_of(first), regret_of(second)) == (100, 0)


def test_a_mistake_in_a_helper_is_placed_there(tmp_path):
    with pytest.raises(wb.InputError, match=r"util.py, line 1: ZeroDivisionError"):
        regret_of(load(tmp_path, AT_THE_TOP, "1 // 0"))


@pytest.mark.parametrize("source", IMPORTS.values(), ids=IMPORTS)
def test_finished_cells_are_resumed_until_a_helper_is_edited(tmp_path, source):
    def resumed(arm):
        experiment = build(det(0, 1), load(tmp_path, source, arm))
        journal = Journal(tmp_path / "out", experiment)
        found = journal.finished()
        if not found:
            journal.add(wb.simulate(experiment).outcomes[0])
            journal.flush()
        return [outcome.score("regret")[0] for outcome in found]

    assert [resumed(arm) for arm in (0, 0, 1, 1)] == [[], [100], [], [0]]


def test_an_export_says_which_file_its_agent_needs(tmp_path):
    run(det(0, 1), load(tmp_path, AT_THE_TOP, 1)).save(tmp_path / "out")
    saved = tmp_path / "out" / "experiment.toml"
    assert tmp_path.name not in saved.read_text("utf-8")
    del AGENTS.members["mine"]
    with pytest.raises(wb.InputError, match=r'defined in "mine.py".*--plugin') as refusal:
        wb.load(saved)
    assert "did you mean" not in str(refusal.value)
    wb.load_plugin(tmp_path / "mine.py")
    assert wb.simulate(wb.load(saved)).summary["regret"] == 0


def test_a_subclass_with_no_kind_is_never_saved_as_its_parent(tmp_path):
    class Bold(wb.Ucb):
        c = 7.0

    class Narrow(wb.Gaussian):
        sd: float = 0.1

    for experiment in (build(det(0, 1), Bold()), build(Narrow(), wb.Ucb())):
        assert users_classes(experiment) in ([Bold], [Narrow])
        with pytest.raises(wb.InputError, match=r"would come back as .* kind of its own"):
            wb.save(experiment, tmp_path / "saved.toml")
    assert not list(tmp_path.iterdir())
    assert Bold().c == 7
    assert users_classes(build(det(0, 1), wb.Ucb(), wb.Formula())) == []


@pytest.mark.parametrize("example", ["sticky_agent.py", "compiled_agent.py"])
def test_the_example_agents_of_the_first_release_run_unchanged(example):
    (kind,) = wb.load_plugin(Path(__file__).with_name("agents_1_0_0") / example)
    results = run(ber(0.2, 0.8, 0.3), kind(), wb.Random(), runs=150, steps=150)
    assert results.comparisons["verdict"] == ["better"]


@pytest.mark.parametrize("draw", ["random.randrange(10)", "numpy.random.randint(10)"])
def test_an_agent_that_draws_from_a_shared_generator_is_reported(tmp_path, draw):
    source = "import numpy, random\n" + AT_THE_TOP.replace("util.arm()", draw)
    with pytest.warns(UserWarning, match="mine cannot be repeated.*Draw only from the rng"):
        results = run(wb.Gaussian(), load(tmp_path, source, 0), wb.Ucb(), runs=4)
    assert len(results.notes) == 1
    with pytest.raises(wb.InputError, match="run 2 is not the run that was scored"):
        results.trace(2)


def test_an_agent_that_seeds_a_shared_generator_itself_is_left_in_peace(tmp_path):
    source = "import random\n" + AT_THE_TOP.replace(
        "return util.arm()", "random.seed(t); return random.randrange(10)"
    )
    results = run(wb.Gaussian(), load(tmp_path, source, 0), runs=4, score_from=30)
    assert (results.notes, len(results.trace(2)["step"])) == ([], 100)


def test_redirected_output_is_utf_8_whatever_the_systems_code_page():
    command = [sys.executable, "-m", "workbench", "run", "ten-armed", "--runs", "2"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "ε-greedy" in printed.decode("utf-8")
