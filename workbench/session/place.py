"""Where an activity runs: in this process, or in a child if its experiment has users' code."""

from collections.abc import Callable

from workbench.agents.plugins import origin_of
from workbench.base.declare.origin import users_classes
from workbench.experiment import Experiment
from workbench.session.activity import Activity
from workbench.session.messages import Request, Snapshot
from workbench.session.remote import Remote
from workbench.stats.runs import critical


def is_edit(old: Experiment | None, new: Experiment | None) -> bool:
    """Each edit makes a new object. An equal one counts too: its data file may have changed."""
    return new is not old


class Place:
    def __init__(self, kind: Callable[[], Activity]) -> None:
        self._kind = kind
        self._remote: Remote | None = None
        self._loaded: set[type] = set()  # users' classes that the child has seen
        self._adopted: Experiment | None = None
        self._followed = Request()
        self._activity = kind()
        self.shown = Snapshot(Request())  # the last good results

    def restart(self, after: Request) -> None:
        """Start afresh. What `after`, the previous request, asked for is not done again."""
        self._adopted = None
        self._followed = after
        self.shown = Snapshot(after)
        if self._remote:
            self._remote.restart(self._kind)
        else:
            self._activity = self._kind()

    def work(self, request: Request, experiment: Experiment) -> bool:
        self._adopt(experiment)
        if request != self._followed:
            self._activity.follow(self._followed, request)
            self._followed = request
        return self._activity.work(request)

    def report(self, request: Request) -> None:
        if not self._has_died:
            self.shown = self._activity.report(request)

    def discard(self) -> None:
        self._activity.discard()

    @property
    def _has_died(self) -> bool:
        return self._remote is not None and self._remote.has_ended

    def _adopt(self, experiment: Experiment) -> None:
        if not self._has_died and not is_edit(self._adopted, experiment):
            return
        own = users_classes(experiment)
        if self._has_died or bool(own) != bool(self._remote) or self._is_reloaded(own):
            self._move(apart=bool(own), experiment=experiment)
        self._loaded.update(own)
        self._activity.adopt(experiment)
        self._adopted = experiment
        critical(experiment.runs)  # loads SciPy here, before the GUI thread needs it

    def close(self) -> None:
        if self._remote:
            self._remote.end()
        self._remote, self._loaded = None, set()

    def _is_reloaded(self, own: list[type]) -> bool:
        """A child may keep modules that the old code imported, so new code gets a new child."""
        files = {plugin.file for kind in self._loaded if (plugin := origin_of(kind))}
        fresh = (origin_of(kind) for kind in own if kind not in self._loaded)
        return any(plugin and plugin.file in files for plugin in fresh)

    def _move(self, apart: bool, experiment: Experiment) -> None:
        self.close()
        if apart:
            self._activity = self._remote = Remote(self._kind)
        else:
            self._activity = self._kind()
        self._activity.inherit(self.shown.carried_over_to(experiment))
