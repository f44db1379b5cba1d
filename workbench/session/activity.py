"""The interface shared by a session's two kinds of work: a live run, and a parameter sweep."""

from typing import Protocol

from workbench.experiment import Experiment
from workbench.session.messages import SessionRequest, SessionSnapshot


class Activity(Protocol):
    """A simulation that advances in short slices of time, so that it can react to the window.

    An activity gets its experiment only through `adopt`, and never from a request.
    """

    def inherit(self, shown: SessionSnapshot) -> None:
        """Take over the position and results of the activity that this one replaces."""

    def adopt(self, experiment: Experiment) -> None:
        """Take a new or edited experiment. Anything slow is left for `work` to do."""

    def follow(self, old: SessionRequest, request: SessionRequest) -> None:
        """React to what has changed between two requests, such as the speed or the step."""

    def work(self, request: SessionRequest) -> bool:
        """Simulate for a few milliseconds. Return True if there is more to do right away."""

    def report(self, request: SessionRequest) -> SessionSnapshot:
        """Return the results so far."""

    def discard(self) -> None:
        """Drop the work in progress, since a failure may have left a step half done."""
