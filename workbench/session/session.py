"""Follows the latest request, one slice at a time."""

from collections.abc import Callable
from dataclasses import replace

from workbench.base.background import CancelledError, Supervisor, supervised_by
from workbench.experiment import Experiment
from workbench.session.live import Live
from workbench.session.messages import Request, Snapshot
from workbench.session.place import Place, is_edit
from workbench.session.study import Study

_RESET_SECONDS = 0.2  # that a slice may still take after Reset, since a new process takes longer
_EDIT_SECONDS = 2.0  # and after an edit, since ending the process loses the other agents' runs


class Session(Supervisor):
    """`notice` says why it waits, for another thread to read; it is empty if it does not."""

    how_to_cancel = "Reset ends it."

    def __init__(self, latest: Callable[[], Request | None] | None = None) -> None:
        """`latest` gives the newest request, or None to stop; it is asked during long waits."""
        self.request = Request()
        self.notice = ""
        self._latest = latest or (lambda: self.request)
        self._live = Place(Live)
        self._study = Place(Study)
        self._error: Exception | None = None
        self._is_interrupted = False  # there is nothing to do or report until the next request

    def follow(self, request: Request) -> None:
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
        """One slice. Returns whether there is more to do at once."""
        return self._attempt(lambda place, experiment: place.work(self.request, experiment))

    def snapshot(self) -> Snapshot:
        """After a failure, the last good results with the error."""
        self._attempt(lambda place, experiment: place.report(self.request))
        study = self._study.shown
        shown = self._live.shown if self.request.experiment else study
        return replace(
            shown, request=self.request, swept=study.swept, study=study.study, error=self._error
        )

    def close(self) -> None:
        """End its child processes."""
        self._live.close()
        self._study.close()

    def _attempt(self, step: Callable[[Place, Experiment], bool | None]) -> bool:
        experiment = self.request.experiment or self.request.swept
        if experiment is None or self._error or self._is_interrupted:
            return False
        place = self._live if self.request.experiment else self._study
        try:
            with supervised_by(self):
                return bool(step(place, experiment))
        except CancelledError:
            self._is_interrupted = True
            place.discard()
            return False
        except Exception as error:
            self._error = error
            place.discard()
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


def _edits(old: Request, new: Request) -> bool:
    return is_edit(old.experiment, new.experiment) or is_edit(old.swept, new.swept)
