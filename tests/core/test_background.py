"""How long work is cancelled, says why it waits, and gives way to the window."""

import threading

import pytest

import workbench as wb
from workbench.base import background
from workbench.base.background import CancelledError, Supervisor, checkpoint, supervised_by, waiting
from workbench.engine.child_process.child import Child, TimeLimitError


class Listener(Supervisor):
    """Cancels once it has heard a notice that starts with `cancel_at`."""

    def __init__(self, cancel_at="never"):
        self.notices = []
        self.cancel_at = cancel_at

    def show_notice(self, notice):
        self.notices.append(notice)

    def is_cancelled(self):
        return any(notice.startswith(self.cancel_at) for notice in self.notices)


def test_a_paused_thread_goes_on_when_it_is_resumed(monkeypatch):
    monkeypatch.setattr(background, "_LONGEST_PAUSE_SECONDS", 60)
    thread = threading.Thread(target=checkpoint)
    background.pause_threads()
    try:
        thread.start()
        thread.join(0.05)
        checkpoint()  # the window's own thread never waits
        assert thread.is_alive()
    finally:
        background.resume_threads()
    thread.join(30)
    assert not thread.is_alive()


def test_the_outer_notice_returns_after_an_inner_one():
    listener = Listener()
    with supervised_by(listener), waiting("table"), waiting("compiler"):
        pass
    assert listener.notices == ["table", "compiler", "table", ""]


def test_a_cancelled_simulation_ends_and_harms_no_later_one():
    experiment = wb.load().replace(runs=8, steps=20)
    expected = wb.simulate(experiment).runs["regret"]
    with supervised_by(Listener("stop")), waiting("stop"), pytest.raises(CancelledError):
        wb.simulate(experiment)
    assert list(wb.simulate(experiment).runs["regret"]) == list(expected)


def test_a_childs_notice_reaches_the_supervisor_which_can_have_it_killed():
    def endless():
        with waiting("endless"):
            threading.Event().wait()

    listener = Listener("endless")
    with supervised_by(listener), Child('"mine"') as child:
        with pytest.raises(CancelledError, match='"mine" was stopped'):
            child.call(endless)
        assert child.has_ended
    assert listener.notices[-2:] == ["endless", ""]


def test_a_child_that_passes_its_time_limit_is_killed():
    with Child('"mine"') as child:
        with pytest.raises(TimeLimitError, match='"mine" has not answered'):
            child.call(lambda: threading.Event().wait(), limit_seconds=0.1)
        assert child.has_ended
