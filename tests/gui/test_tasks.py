"""Work beside the GUI thread."""

import functools
import threading
import weakref

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QObject

from tests.gui.driving import pump, until
from workbench.base.background import checkpoint
from workbench.widgets.tasks import Task


def test_a_task_may_be_deleted_just_as_its_job_ends(qapp):
    delivered = []
    for _ in range(2000):
        owner, ending = QObject(), threading.Event()
        task = Task(owner)
        task.done.connect(delivered.append)
        task.start(ending.set)
        ending.wait()
        shiboken6.delete(owner)
    Task.end_all(10)
    pump()
    assert not delivered


@pytest.mark.parametrize("cancels", [False, True])
def test_a_task_that_is_deleted_before_its_function_ends_lets_go_of_its_data(qapp, cancels):
    owner, may_end, data = QObject(), threading.Event(), np.zeros(3)
    task, still_held = Task(owner), weakref.ref(data)

    def work(data):
        may_end.wait()
        checkpoint()
        return data

    task.start(functools.partial(work, data))
    del data
    if cancels:
        task.cancel()
    shiboken6.delete(owner)
    may_end.set()
    until(lambda: still_held() is None, seconds=10)


def endless():
    while True:
        checkpoint()


def test_a_newer_function_cancels_the_one_that_is_running(qapp):
    task, delivered = Task(None), []
    task.done.connect(delivered.append)
    task.start(endless)
    task.start(lambda: "skipped")
    task.start(lambda: "newest")
    until(lambda: not task.is_busy)
    assert delivered == ["newest"]


@pytest.mark.parametrize(("cancels", "expected"), [(False, ["old", "new"]), (True, ["new"])])
def test_a_stale_result_that_is_kept_arrives_unless_it_was_cancelled(qapp, cancels, expected):
    task, delivered, may_end = Task(None, keep_stale=True), [], threading.Event()
    task.done.connect(delivered.append)

    def old():
        may_end.wait()
        checkpoint()
        return "old"

    task.start(old)
    if cancels:
        task.cancel()
    task.start(lambda: "new")
    may_end.set()
    until(lambda: not task.is_busy)
    assert delivered == expected
