"""Follows the latest request, one slice at a time."""

from dataclasses import replace

from workbench.session.live import Live
from workbench.session.messages import Request, Snapshot
from workbench.session.study import Study


class Session:
    def __init__(self) -> None:
        self.request = Request()
        self._live, self._study = Live(), Study()
        self._snapshot = Snapshot(self.request)
        self._error: Exception | None = None

    def follow(self, request: Request) -> None:
        old, self.request = self.request, request
        if request.epoch != old.epoch or request.experiment is None:
            self._live = Live()
            self._snapshot = Snapshot(
                request, swept=self._snapshot.swept, study=self._snapshot.study
            )
        if request.swept is None or (request.epoch != old.epoch and request.experiment is None):
            self._study = Study()
            self._snapshot = replace(self._snapshot, swept=None, study=())
        self._live.follow(old, request)
        self._study.follow(old, request)
        changed = request.experiment is not old.experiment or request.swept is not old.swept
        if changed or request.epoch != old.epoch or request.playing > old.playing:
            self._error = None

    @property
    def _activity(self) -> Live | Study:
        return self._live if self.request.experiment else self._study

    def work(self) -> bool:
        """One slice. Returns whether there is more to do at once."""
        experiment = self.request.experiment or self.request.swept
        if experiment and not self._error:
            try:
                return self._activity.work(self.request, experiment)
            except Exception as error:
                self._fail(error)
        return False

    def _fail(self, error: Exception) -> None:
        self._error = error
        self._activity.discard()

    def snapshot(self) -> Snapshot:
        """After a failure, the last good results with the error."""
        if (self.request.experiment or self.request.swept) and not self._error:
            try:
                self._snapshot = self._activity.report(
                    replace(self._snapshot, request=self.request)
                )
            except Exception as error:
                self._fail(error)
        return replace(self._snapshot, request=self.request, error=self._error)
