"""A hand-in's pages are laid out off the GUI thread. Any warning from Qt fails a test."""

from functools import partial

from tests.gui.driving import until
from workbench.features.lessons.painting.pages import paged
from workbench.widgets.tasks import Task


def test_long_pages_are_laid_out_with_no_warning_about_timers(qapp):
    text = "<h2>A heading</h2><p>Some words.</p>" * 200
    task, made = Task(None), []
    task.done.connect(made.append)
    task.start(partial(paged, text, title="", owner="", page_words="", attachments={}))
    until(lambda: made)
    assert made[0].startswith(b"%PDF")
