"""The testbed's form, and a picture of its arms."""

import math
from collections import defaultdict
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.base.declare.origin import is_built_in
from workbench.features.plots.arms import arms
from workbench.figures.figure import Figure
from workbench.figures.watched import arm_at
from workbench.gui.forms.field import NAME_LETTERS, ParamForm, entries_of
from workbench.gui.panels.testbed_list import TestbedList, add_button
from workbench.gui.running.pacing import ReadingPace
from workbench.gui.running.transport import Transport, first_cell_of
from workbench.testbeds import TESTBEDS, Testbed
from workbench.testbeds.arm_features import Featured
from workbench.testbeds.contextual import Contextual
from workbench.testbeds.from_file import FromFile
from workbench.testbeds.worlds.base import World
from workbench.widgets.look import letters, look
from workbench.widgets.widgets import Dropdown, ThemedPlot, button, column, label, row, tip

_OWN = "Your own"
# A testbed stands under the first of these classes that it extends.
_GROUPS = {
    FromFile: "From a file",
    World: "With states",
    Contextual: "With a context",
    Featured: "With similar arms",
    Testbed: "Plain arms",
}


def _kinds_by_group(current: str) -> dict[str, list[tuple[str, str]]]:
    """Return each kind of testbed with its title. `current` is listed even if it is not loaded."""
    groups = defaultdict(list)
    for kind, spec in TESTBEDS.members.items():
        heading = next(title for base, title in _GROUPS.items() if issubclass(spec, base))
        groups[heading if is_built_in(spec) else _OWN].append((kind, spec.title or kind))
    if current not in TESTBEDS.members:
        groups[_OWN].append((current, current))
    return groups


class TestbedPanel(QWidget):
    """The part of the side panel in which the testbed is chosen and edited."""

    data_requested = Signal()

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self._document = transport.document
        self.kind = Dropdown("Kind of testbed")
        self.kind.activated.connect(self._on_kind_chosen)
        self.columns = button("File and columns…", self.data_requested.emit)
        self.form: ParamForm | None = None
        self._form_key: object = None
        self._drags = 0
        self._stage_in_view = False
        self._has_room = True
        self._drawn: tuple[Any, ...] = ()
        self.preview = ThemedPlot("The arms' rewards", zoomable=False)
        self.preview.setFixedHeight(round(100 * look().text_size))
        self.preview.dragged.connect(self._on_dragged)
        self._heading = label("Testbed", "heading", wrap=False)
        self._kind_name = label("Kind", wrap=False)
        for name in (self._heading, self._kind_name):
            name.setMinimumWidth(letters(NAME_LETTERS))
        self.list = TestbedList(self._document)
        self.add = add_button(self._document)
        heading = row(self._heading, self._kind_name, (self.kind, 1), self.add, gap=4)
        self._rows = column(self.list, heading, self.columns, self.preview, gap=4)
        self._rows.setContentsMargins(12, 10, 12, 8)
        self.setLayout(self._rows)
        self._document.replaced.connect(self._on_replaced)
        self._document.changed.connect(self._refresh)
        self._document.testbed_chosen.connect(self._refresh)
        look().changed.connect(self._refresh)
        ReadingPace(self, transport, self._draw)

    def set_stage_in_view(self, in_view: bool) -> None:
        """Record whether the stage, which also draws the arms, is visible.

        While it is, this panel shows its picture of the arms only if the means are given as a list.
        """
        self._stage_in_view = in_view
        self._draw()

    def offer_room(self, spare: int) -> None:
        """Show or hide the picture of the arms, given `spare` pixels of unused height.

        The picture is always shown if the means are given as a list, since the user can drag them.
        """
        picture = self.preview.height() + self._rows.spacing()
        has_room = spare >= (picture if self.preview.isHidden() else 0)
        if has_room != self._has_room:
            self._has_room = has_room
            self._draw()

    def _on_replaced(self) -> None:
        self._form_key = None
        self._drawn = ()

    def _on_kind_chosen(self) -> None:
        kind = self.kind.value()
        if issubclass(TESTBEDS.members.get(kind, Testbed), FromFile):
            self._refresh()
            self.data_requested.emit()
        elif kind != self._document.testbed["kind"]:
            self._document.set_testbed_kind(kind)

    def _refresh(self) -> None:
        document = self._document
        if not document.testbed:  # nothing is open yet
            return
        kind = document.testbed["kind"]
        spec = TESTBEDS.members.get(kind)  # None if it is in a user's file that is not loaded
        path = document.testbed_path
        self.list.refresh()
        self._heading.setVisible(not document.lists_testbeds)
        self.add.setVisible(not document.lists_testbeds)
        self._kind_name.setVisible(document.lists_testbeds)
        self.kind.offer_groups(_kinds_by_group(kind), kind)
        self.kind.setToolTip(tip(f"{spec.advice()}\n{spec.rule_text}") if spec else "")
        self.columns.setVisible(document.reads_file)
        if (spec, path) != self._form_key or self.form is None:
            if self.form:
                self.form.discard()
            self._form_key = spec, path
            self.form = self._new_form(spec) if spec else None
        if self.form:
            self.form.refresh()
        else:
            self.preview.hide()
        self._draw()

    def _new_form(self, spec: type[Testbed]) -> ParamForm:
        names = [name for name in spec.params() if name not in ("name", "checksum")]
        if self._document.lists_testbeds:
            names.insert(0, "name")
        form = ParamForm(self._document, self._document.testbed_path, entries_of(spec, names))
        self._rows.insertWidget(3, form)
        form.follow_in_tab_order(self.columns)
        return form

    def _draw(self) -> None:
        transport = self._transport
        theme = look().theme
        snapshot = transport.snapshot
        watched = transport.watched
        if watched is None or self._document.value is None:
            return
        listed = self._document.value.all_testbeds[self._document.testbed_at]
        testbed = watched.testbed
        means: Any = testbed.listed()
        is_listed = isinstance(self._document.testbed.get("means"), list)
        drifted = snapshot.watch if testbed.motion() and snapshot.position > 1 else None
        self.preview.draggable = is_listed and not listed.sweeps() and not drifted
        # With a context, an arm has no single mean to draw.
        has_means = not watched.problem.has_context
        is_useful = is_listed or (self._has_room and not self._stage_in_view)
        self.preview.setVisible(has_means and is_useful)
        if self.preview.isHidden():
            return
        caption = "Drag an arm to move its mean." if self.preview.draggable else ""
        answered = snapshot.experiment or snapshot.swept
        simulated = answered and first_cell_of(answered, snapshot.request.agent)
        if drifted and drifted.cell.testbed == testbed:
            means = drifted.record.truth
            caption = f"Run {drifted.run + 1:,}, step {drifted.step:,}."
        elif not means and simulated and simulated.testbed == testbed:
            means = snapshot.means
            caption = f"Run {snapshot.run + 1:,}; each run draws its own."
        elif not means and self._drawn and not self._document.lists_testbeds:
            return  # the means will arrive with the worker's next snapshot
        state = (testbed, tuple(means), theme, caption)
        if state == self._drawn:
            return
        self._drawn = state
        chart = self.preview.chart
        span = (chart.y.low, chart.y.high) if chart and self.preview.is_dragging else None
        waiting = Figure(empty="Each run draws its own means.")
        self.preview.show_figure(
            arms(testbed, means, theme, caption, span) if len(means) else waiting
        )

    def _on_dragged(self, x: float, y: float, begins: bool) -> None:
        if begins:
            self._drags += 1
        means = list(self._document.testbed["means"])
        chart = self.preview.chart
        assert chart is not None
        low, high = TESTBEDS.find(self._document.testbed["kind"]).mean_range
        digits = 2 - math.floor(math.log10(chart.y.high - chart.y.low))
        means[arm_at(x, means)] = round(float(min(max(y, low), high)), digits)
        path = (*self._document.testbed_path, "means")
        self._document.set(path, means, "drag an arm", ("arm", self._drags))
