"""Work beside the GUI thread."""

import threading

import shiboken6
from PySide6.QtCore import QObject

from tests.gui.driving import pump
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
