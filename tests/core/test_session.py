"""The window's session, with no window: its states, and users' code in a child process."""

import os
import threading
from dataclasses import replace

import numpy as np
import psutil
import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, build, det
from workbench.engine.child_process.checks import try_plugin
from workbench.engine.child_process.child import run_isolated
from workbench.session import session as sessions
from workbench.session.messages import SessionRequest
from workbench.session.session import Session
from workbench.session.tracing import IsolatedReport

AGENT = """\
import ctypes, os, threading, workbench

LOCK = threading.Lock()  # cannot be pickled

class Mine(workbench.PythonAgent):
    kind = "mine"
    trouble: str = "none"
    arm: int = 1

    def choose(self, t):
        if t == 5 and self.trouble == "exit":
            os._exit(3)
        if t == 5 and self.trouble == "crash":
            ctypes.memset(ctypes.cast(ctypes.pythonapi.Py_IncRef, ctypes.c_void_p), 0, 1)
        while t == 5 and self.trouble == "hang": pass
        return self.arm
"""


class Window:
    """Asks as the transport does, and works as the worker does."""

    def __init__(self):
        self.latest = SessionRequest()
        self.session = Session(lambda: self.latest)

    def ask(self, **changes):
        self.latest = replace(self.latest, **changes)
        return self.settle()

    def settle(self):
        self.session.follow(self.latest)
        while self.session.work():
            pass
        return self.session.snapshot()

    def seek(self, step, **changes):
        return self.ask(seek=step, seeks=self.latest.seeks + 1, playing=False, **changes)

    def finish(self, **changes):
        snapshot = self.ask(playing=True, **changes)
        while not (snapshot.finished or snapshot.error):
            snapshot = self.settle()
        return self.ask(playing=False)


@pytest.fixture
def window():
    made = Window()
    yield made
    made.session.close()
    assert not children()


_EARLIER = set()


@pytest.fixture(autouse=True)
def _earlier_children():
    """Those of other tests are not the session's."""
    _EARLIER.update(psutil.Process().children())


def children():
    found = [one for one in psutil.Process().children() if one not in _EARLIER]
    return [one for one in found if one.status() != "zombie" and "spawn_main" in str(one.cmdline())]


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(AGENT)
    return wb.load_plugin(tmp_path / "mine.py")[0]


def plain(*agents, **more):
    return build(ber(0.2, 0.8), wb.Ucb(), *agents, runs=8, steps=20, **more)


def test_it_rests_until_asked_and_answers_the_request_that_it_followed(window):
    ready = window.ask(experiment=plain())
    assert (ready.request, ready.position, ready.outcomes) == (window.latest, 0, ())
    assert ready.request != replace(ready.request)
    assert not children()  # built-in agents run in this process


def test_a_seek_happens_once_and_going_back_keeps_the_results(window):
    assert window.seek(12, experiment=plain()).watch.step == 12
    back = window.seek(4)
    assert (back.position, back.furthest, back.finished) == (4, 12, False)
    assert window.finish().position == 20


def test_an_edit_is_caught_up_with_unless_the_run_is_held(window):
    window.seek(12, experiment=plain())
    held = window.ask(experiment=plain(wb.Greedy()), held=True)
    assert held.done < 1
    assert [one.step for one in window.ask(held=False).outcomes] == [12, 12]


def test_a_new_epoch_starts_afresh(window):
    window.finish(experiment=plain())
    fresh = window.ask(epoch=1)
    assert (fresh.position, fresh.outcomes, fresh.finished) == (0, (), False)


def test_an_error_stays_with_the_last_good_results_until_an_edit(window):
    spoilt = build(det(-1), wb.Formula(index="sqrt(4 - t)", constants={}))
    window.seek(1, experiment=spoilt)
    failed = window.seek(9)
    assert "NaN" in str(failed.error)
    assert failed.position == 1
    assert window.ask(agent=0).error is failed.error
    assert window.ask(experiment=plain()).error is None


def test_a_study_runs_only_while_playing_and_outlives_a_look_at_one_cell(window):
    swept = plain(wb.EpsilonGreedy(epsilon=wb.Sweep([0.1, 0.2])))
    assert window.ask(swept=swept).study == ()
    done = window.finish()
    assert_same(done.study, wb.simulate(swept).outcomes)
    assert window.ask(experiment=swept.only(swept.cells[:1]), epoch=1).study == done.study


def test_users_code_runs_in_a_child_and_gives_the_same_numbers(window, mine):
    window.seek(12, experiment=plain())
    joined = plain(mine())
    caught_up = window.ask(experiment=joined, agent=1)
    assert len(children()) == 1
    assert caught_up.experiment is joined
    assert (caught_up.watch.cell, caught_up.watch.step) == (joined.cells[1], 12)
    assert_same(window.finish().outcomes, wb.simulate(joined).outcomes)

    (child,) = children()
    assert window.ask(epoch=1).position == 0
    assert window.seek(3, experiment=plain(mine(arm=0))).watch.arm == 0
    assert children() == [child]
    assert window.ask(experiment=plain()).position == 3
    assert not children()


def test_a_study_keeps_its_finished_cells_when_it_moves_to_a_child(window, mine):
    first = window.finish(swept=plain(wb.Greedy(initial=wb.Sweep([0, 1]))))
    more = plain(wb.Greedy(initial=wb.Sweep([0, 1])), mine(arm=wb.Sweep([0, 1])))
    assert_same(window.ask(swept=more).study, first.study)
    done = window.finish()
    assert_same(done.study, wb.simulate(more).outcomes)
    assert window.settle().study == done.study  # the same objects: they crossed only once


@pytest.mark.parametrize(
    ("trouble", "told"), [("exit", "ended its process (exit status 3)"), ("crash", "crashed")]
)
def test_an_agent_that_takes_its_process_down_is_named(window, mine, trouble, told):
    window.seek(2, experiment=plain(mine(), mine(trouble=trouble, name="rogue")))
    failed = window.finish(speed=1e9)  # flat out, the other is traced meanwhile, and named too
    assert isinstance(failed.error, wb.InputError)
    # Windows turns a crash inside ctypes into an exception, which has a line.
    assert str(failed.error).startswith(f'"rogue" {told}') or "line 14: OSError" in str(
        failed.error
    )
    assert failed.furthest >= 2
    assert window.finish(experiment=plain()).finished


@pytest.mark.parametrize("way_out", ["reset", "edit", "close"])
def test_an_agent_that_hangs_is_named_and_can_be_ended(window, mine, monkeypatch, way_out):
    monkeypatch.setattr("workbench.engine.child_process.child.SILENT_SECONDS", 0)
    monkeypatch.setattr(sessions, "_EDIT_SECONDS", 0)
    hanging = plain(mine(trouble="hang", name="mine"))
    worker = threading.Thread(target=window.seek, args=[9], kwargs={"experiment": hanging})
    worker.start()
    while "(mine.py, line 15). Reset ends it" not in (notice := window.session.notice):
        worker.join(0.01)
        assert worker.is_alive()
    assert notice.startswith('"mine" has not answered')
    window.latest = {
        "reset": replace(window.latest, epoch=1, seek=0, seeks=2),
        "edit": replace(window.latest, experiment=plain()),
        "close": None,
    }[way_out]
    worker.join(60)
    assert not children()
    if window.latest:
        assert window.finish(experiment=plain()).finished


SPINNING = """\
from workbench.compiled import *

class Spinning(Agent):
    kind = "spinning"
    run_fields = ("turns",)
    until: float = 0.0

    def choose(s, t, luck):
        while any_lane(s.turns != s.until):
            s.turns = maximum(s.turns - 1.0, 0.0)
        return lanes(0.0)
"""


def test_a_compiled_rule_that_hangs_is_told_from_one_that_does_not(window, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.child_process.child.SILENT_SECONDS", 0)
    (tmp_path / "spinning.py").write_text(SPINNING)
    (kind,) = wb.load_plugin(tmp_path / "spinning.py")
    experiment = plain(kind(name="sound"), kind(until=-1, name="stuck"))
    worker = threading.Thread(target=window.seek, args=[3], kwargs={"experiment": experiment})
    worker.start()
    while not window.session.notice.startswith('"stuck" has not answered'):
        worker.join(0.01)
        assert worker.is_alive()
    window.latest = None
    worker.join(60)


def test_a_watched_run_that_is_not_the_scored_one_is_flagged(window, mine, tmp_path):
    assert window.finish(experiment=plain(mine(), score_from=5)).caution == ""
    (tmp_path / "mine.py").write_text(AGENT.replace("self.arm", "os.urandom(1)[0] % 9"))
    (wild,) = wb.load_plugin(tmp_path / "mine.py")
    experiment = build(wb.Gaussian(), wild(), runs=8, steps=20)
    assert "mine cannot be repeated" in window.finish(experiment=experiment).caution


def test_the_child_runs_the_file_as_it_was_loaded(window, mine, tmp_path):
    (tmp_path / "mine.py").write_text(AGENT.replace("return self.arm", "return 0"))
    assert window.seek(1, experiment=plain(mine()), agent=1).watch.arm == 1
    (reloaded,) = wb.load_plugin(tmp_path / "mine.py")
    assert window.ask(experiment=plain(reloaded())).watch.arm == 0


def test_a_job_runs_apart_only_with_users_code(mine):
    assert run_isolated(plain(), os.getpid) == os.getpid()
    own = plain(mine())
    pid, regret = run_isolated(own, lambda: (os.getpid(), wb.simulate(own).runs["regret"]))
    assert pid != os.getpid()
    np.testing.assert_array_equal(regret, wb.simulate(own).runs["regret"])


def test_a_trace_for_export_is_made_in_a_child(mine):
    results = wb.simulate(plain(mine()))
    apart = IsolatedReport(results).trace(2)
    for column, expected in results.trace(2).items():
        np.testing.assert_array_equal(apart[column], expected)

    crashing = plain(mine(trouble="exit"))
    outcomes = [replace(one, cell=crashing.cells[at]) for at, one in enumerate(results.outcomes)]
    with pytest.raises(wb.InputError, match="ended its process"):
        IsolatedReport(wb.Results(crashing, outcomes)).trace(1)
    assert not children()


def test_a_file_that_exits_as_it_loads_is_tried_in_a_child(tmp_path):
    (tmp_path / "rude.py").write_text("import os\nos._exit(0)")
    with pytest.raises(wb.InputError, match=r'"rude.py" ended its process'):
        try_plugin(tmp_path / "rude.py")
