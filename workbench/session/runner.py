"""Runs an activity in this process, or in a child process if its experiment has users' code."""

from collections.abc import Callable

from workbench.agents.plugins import origin_of
from workbench.base.declare.origin import users_classes
from workbench.experiment import Experiment
from workbench.session.activity import Activity
from workbench.session.messages import SessionRequest, SessionSnapshot
from workbench.session.remote import RemoteActivity
from workbench.stats.runs import critical


def is_edit(old: Experiment | None, new: Experiment | None) -> bool:
    """Tell whether the experiment has been edited.

    Each edit makes a new object. An equal object counts too, since its data file may have changed.
    """
    return new is not old


class ActivityRunner:
    """Runs an `Activity` in this process, or in a child process while it involves a user's code.

    Args:
        kind: The class of the activity.
    """

    def __init__(self, kind: Callable[[], Activity]) -> None:
        self._kind = kind
        self._remote: RemoteActivity | None = None
        self._loaded: set[type] = set()  # users' classes that the child has seen
        self._adopted: Experiment | None = None
        self._followed = SessionRequest()
        self._activity = kind()
        self.shown = SessionSnapshot(SessionRequest())  # the last good results

    def restart(self, after: SessionRequest) -> None:
        """Start a new activity at step 0. The request `after` counts as already handled."""
        self._adopted = None
        self._followed = after
        self.shown = SessionSnapshot(after)
        if self._remote:
            self._remote.restart(self._kind)
        else:
            self._activity.discard()
            self._activity = self._kind()

    def work(self, request: SessionRequest, experiment: Experiment) -> bool:
        """Simulate for a few milliseconds. Return True if there is more to do right away."""
        self._adopt(experiment)
        if request != self._followed:
            self._activity.follow(self._followed, request)
            self._followed = request
        return self._activity.work(request)

    def report(self, request: SessionRequest) -> None:
        """Put the activity's latest results in `shown`."""
        if not self._has_died:
            self.shown = self._activity.report(request)

    def discard(self) -> None:
        """Drop the work in progress, after a failure."""
        self._activity.discard()

    @property
    def _has_died(self) -> bool:
        return self._remote is not None and self._remote.has_ended

    def _adopt(self, experiment: Experiment) -> None:
        if not self._has_died and not is_edit(self._adopted, experiment):
            return
        own = users_classes(experiment)
        if self._has_died or bool(own) != bool(self._remote) or self._is_reloaded(own):
            self._move(in_child=bool(own), experiment=experiment)
        self._loaded.update(own)
        self._activity.adopt(experiment)
        self._adopted = experiment
        critical(experiment.runs)  # if this needs SciPy, it loads here and not on the GUI thread

    def close(self) -> None:
        """End the child process, or any work that is going on in this one."""
        if self._remote:
            self._remote.end()
        else:
            self._activity.discard()
        self._remote, self._loaded = None, set()

    def _is_reloaded(self, own: list[type]) -> bool:
        """Tell whether a user's file has been loaded again since the child first ran it.

        The new code then needs a new child, since the old one keeps the modules that it imported.
        """
        files = {plugin.file for kind in self._loaded if (plugin := origin_of(kind))}
        fresh = (origin_of(kind) for kind in own if kind not in self._loaded)
        return any(plugin and plugin.file in files for plugin in fresh)

    def _move(self, in_child: bool, experiment: Experiment) -> None:
        self.close()
        if in_child:
            self._activity = self._remote = RemoteActivity(self._kind)
        else:
            self._activity = self._kind()
        self._activity.inherit(self.shown.carried_over_to(experiment))
