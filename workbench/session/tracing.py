"""Exports a run's trace from the window, without running a user's code in the window's process."""

import functools
from collections.abc import Iterator

from workbench.base.data_table import Table
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process import serving
from workbench.engine.child_process.child import Child, suspects_in
from workbench.results.report import Report


class IsolatedReport(Report):
    """A `Report` that replays runs in a child process if the experiment has a user's code."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.experiment, report.outcomes)
        self._plain = report

    def trace_pieces(self, run: int) -> Iterator[Table]:
        if not users_classes(self.experiment):
            yield from super().trace_pieces(run)
            return
        with Child(suspects_in(self.experiment)) as child:
            child.call(functools.partial(_begin, self._plain, run))
            while piece := child.call(_next_piece):
                yield piece


def _begin(report: Report, run: int) -> None:
    serving.kept["pieces"] = report.trace_pieces(run)


def _next_piece() -> Table | None:
    return next(serving.kept["pieces"], None)
