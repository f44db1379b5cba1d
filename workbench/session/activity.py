"""The interface of the two things that a session can do: a live run, or a study."""

from typing import Protocol

from workbench.experiment import Experiment
from workbench.session.messages import SessionRequest, SessionSnapshot


class Activity(Protocol):
    """Work on an experiment that is done one slice at a time.

    An activity gets its experiment only through `adopt`, and never from a request.
    """

    def inherit(self, shown: SessionSnapshot) -> None:
        """Go on from what an activity in another process last showed. This is called first."""

    def adopt(self, experiment: Experiment) -> None:
        """Take a new or edited experiment. Anything slow is left for `work` to do."""

    def follow(self, old: SessionRequest, request: SessionRequest) -> None:
        """React to what has changed between two requests, such as the speed or the step."""

    def work(self, request: SessionRequest) -> bool:
        """Do one slice of work, and tell whether there is more to do at once."""

    def report(self, request: SessionRequest) -> SessionSnapshot:
        """Return the results so far."""

    def discard(self) -> None:
        """Drop the work in progress, since a failure may have left a step half done."""
