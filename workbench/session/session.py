"""Runs the simulation that the window asks for, a few milliseconds at a time."""

from collections.abc import Callable
from dataclasses import replace

from workbench.base.background import CancelledError, Supervisor, supervised_by
from workbench.experiment import Experiment
from workbench.session.live import LiveRun
from workbench.session.messages import SessionRequest, SessionSnapshot
from workbench.session.runner import ActivityRunner, is_edit
from workbench.session.study import Study

# After a Reset or an edit, a child process that has not answered for this long is killed.
_RESET_SECONDS = 0.2  # a new process would take longer than this to start
_EDIT_SECONDS = 2.0  # killing the child loses the runs of the agents that were not edited


class Session(Supervisor):
    """Runs the live experiment or the parameter sweep that the window asks for.

    It cancels its own work if a newer request makes that work useless. Another thread may read
    `notice`, which says what the session is waiting for, or is empty.

    Args:
        latest: Returns the window's newest request, or None when the window closes. It is called
            during long work.
    """

    how_to_cancel = "Reset ends it."

    def __init__(self, latest: Callable[[], SessionRequest | None] | None = None) -> None:
        self.request = SessionRequest()
        self.notice = ""
        self._latest = latest or (lambda: self.request)
        self._live = ActivityRunner(LiveRun)
        self._study = ActivityRunner(Study)
        self._error: Exception | None = None
        self._is_interrupted = False  # there is nothing to do or report until the next request

    def follow(self, request: SessionRequest) -> None:
        """Take a new request. The work that it asks for is left for `work` to do."""
        old, self.request = self.request, request
        self._is_interrupted = False
        is_reset = request.epoch != old.epoch
        if is_reset or request.experiment is None:
            self._live.restart(old)
        if request.swept is None or (is_reset and request.experiment is None):
            self._study.restart(old)
        is_started = request.playing and not old.playing
        if is_reset or is_started or _edits(old, request):
            self._error = None

    def work(self) -> bool:
        """Simulate for a few milliseconds. Return True if there is more to do right away."""
        return self._attempt(lambda runner, experiment: runner.work(self.request, experiment))

    def snapshot(self) -> SessionSnapshot:
        """Return the results so far.

        After a failure, the snapshot has the last good results and the error.
        """
        self._attempt(lambda runner, experiment: runner.report(self.request))
        study = self._study.shown
        shown = self._live.shown if self.request.experiment else study
        return replace(
            shown, request=self.request, swept=study.swept, study=study.study, error=self._error
        )

    def close(self) -> None:
        """End the session's child processes."""
        self._live.close()
        self._study.close()

    def _attempt(self, step: Callable[[ActivityRunner, Experiment], bool | None]) -> bool:
        experiment = self.request.experiment or self.request.swept
        if experiment is None or self._error or self._is_interrupted:
            return False
        runner = self._live if self.request.experiment else self._study
        try:
            with supervised_by(self):
                return bool(step(runner, experiment))
        except CancelledError:
            self._is_interrupted = True
            runner.discard()
            return False
        except Exception as error:
            self._error = error
            runner.discard()
            return False

    def show_notice(self, notice: str) -> None:
        self.notice = notice

    def is_cancelled(self) -> bool:
        latest = self._latest()
        return latest is None or latest.epoch != self.request.epoch

    def should_kill(self, silent_seconds: float) -> bool:
        latest = self._latest()
        if latest is None:
            return True
        if latest.epoch != self.request.epoch:
            return silent_seconds > _RESET_SECONDS
        return _edits(self.request, latest) and silent_seconds > _EDIT_SECONDS


def _edits(old: SessionRequest, new: SessionRequest) -> bool:
    return is_edit(old.experiment, new.experiment) or is_edit(old.swept, new.swept)
