"""What a session can be doing: watching an experiment, or working through a study."""

from typing import Protocol

from workbench.experiment import Experiment
from workbench.session.messages import Request, Snapshot


class Activity(Protocol):
    """It reads its experiment from `adopt` alone, never from a request."""

    def inherit(self, shown: Snapshot) -> None:
        """Before all else: go on from what an activity in another process last showed."""

    def adopt(self, experiment: Experiment) -> None:
        """After an edit. The work is left to `work`."""

    def follow(self, old: Request, request: Request) -> None: ...

    def work(self, request: Request) -> bool:
        """One slice. Returns whether there is more to do at once."""

    def report(self, request: Request) -> Snapshot: ...

    def discard(self) -> None:
        """After a failure, which may have left a step half done."""
