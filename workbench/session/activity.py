"""What a session can be doing: watching an experiment, or working through a study."""

from typing import Protocol

from workbench.experiment import Experiment
from workbench.session.messages import SessionRequest, SessionSnapshot


class Activity(Protocol):
    """It reads its experiment from `adopt` alone, never from a request."""

    def inherit(self, shown: SessionSnapshot) -> None:
        """Before all else: go on from what an activity in another process last showed."""

    def adopt(self, experiment: Experiment) -> None:
        """After an edit. The work is left to `work`."""

    def follow(self, old: SessionRequest, request: SessionRequest) -> None: ...

    def work(self, request: SessionRequest) -> bool:
        """One slice. Returns whether there is more to do at once."""

    def report(self, request: SessionRequest) -> SessionSnapshot: ...

    def discard(self) -> None:
        """After a failure, which may have left a step half done."""
