"""Results whose trace is safe to export from the window."""

import functools
from collections.abc import Iterator

from workbench.base.data_table import Table
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.child import Child, GiveUp, suspects_in
from workbench.engine.child_process.serving import Room
from workbench.results.report import Report


class TracedApart(Report):
    """A trace runs the agents again, so with users' code it is made in a child, piece by piece."""

    def __init__(self, report: Report, give_up: GiveUp) -> None:
        super().__init__(report.experiment, report.outcomes)
        self._plain = report
        self._give_up = give_up

    def trace_pieces(self, run: int) -> Iterator[Table]:
        if not users_classes(self.experiment):
            yield from super().trace_pieces(run)
            return
        child = Child(suspects_in(self.experiment))
        try:
            child.call(functools.partial(_begin, self._plain, run), self._give_up)
            while piece := child.call(_next_piece, self._give_up):
                yield piece
        finally:
            child.end()


def _begin(report: Report, run: int, room: Room) -> None:
    room.activity = report.trace_pieces(run)


def _next_piece(room: Room) -> Table | None:
    return next(room.activity, None)
