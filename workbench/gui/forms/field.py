"""A field that edits one parameter, and a form of such fields.

Each can contain the other: a parameter whose value has its own parameters gets a nested form.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QMenu, QWidget

from workbench.base.declare import Fault, KeyPath, Param, Spec
from workbench.base.declare.spec import plain
from workbench.gui.forms.entry import EntryBox
from workbench.gui.forms.notes import about_schedule, summary
from workbench.gui.forms.options import MenuOption, MenuOptions
from workbench.gui.forms.slider_scale import POSITIONS, position_of, value_at
from workbench.gui.forms.sweep import SweepDialog
from workbench.gui.forms.typed import SWEEP, fix_text, is_sweep, read, shown
from workbench.widgets.editing.draft import Draft
from workbench.widgets.look import letters
from workbench.widgets.widgets import (
    STRETCH,
    JumpSlider,
    button,
    column,
    label,
    link,
    mark_faulty,
    row,
    say,
    sentence,
    tip,
)

_INDENT = 12
NAME_LETTERS = 16
_NUMBER_LETTERS = 13
_LETTERS_BESIDE, _LETTERS_BELOW = 19, 36  # the letters that fit beside or below a name
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
_TYPING_PAUSE = 350  # milliseconds before a formula is checked

Entries = Mapping[str, tuple[Param, Any]]  # each parameter's declaration and default


def entries_of(spec: type[Spec], names: Iterable[str] | None = None) -> Entries:
    """Return the declaration and default of each named parameter, or of all of them."""
    chosen = spec.params() if names is None else names
    return {name: (spec.params()[name], plain(spec.default(name))) for name in chosen}


class ParamField(QWidget):
    """Edits one parameter with a text box, a check box or a slider, and shows its errors.

    Args:
        draft: The data that is edited.
        path: The keys that lead to the parameter in that data.
        declared: The parameter's declaration.
        default: The value to show while the data has none.
        depth: The number of fields that this one is nested in.
        tight: Whether it stands in a bar, where there is no room for messages.
    """

    def __init__(
        self,
        draft: Draft,
        path: KeyPath,
        declared: Param,
        default: Any,
        depth: int = 0,
        *,
        tight: bool = False,
    ) -> None:
        super().__init__()
        self.draft = draft
        self.path = path
        self.declared = declared
        self.default = default
        self._depth = depth
        self._drags = 0
        self._is_tight = tight
        self._is_index = path[-1] == "index"  # a long formula, which is checked as it is typed
        self.nested: ParamForm | None = None
        self._nested_key: object = None
        self.owner: ParamField | None = None  # the field that this one is nested in, if any
        self._fault: Fault | None = None
        self.title = declared.label or str(path[-1]).replace("_", " ").capitalize()
        self.name = label(self.title, wrap=False)
        self.entry = self._entry()
        self.box = QCheckBox()
        self.slider = JumpSlider(self.title, POSITIONS, self.entry.text)
        is_flag = declared.forms == "flag" and not declared.words
        self.editor: QWidget = self.box if is_flag else self.entry
        spare = self.entry if is_flag else self.box
        spare.setParent(self)  # so that it is deleted with the field
        spare.hide()
        self.editor.setAccessibleName(self.title)
        self.name.setBuddy(self.editor)
        help = declared.help, about_schedule(declared, default), f"{path[-1]}: {declared.expected}"
        for widget in (self.name, self.editor, self.slider):
            widget.setToolTip(tip("\n".join(filter(None, help))))
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.clicked.connect(self._set)
        self.slider.valueChanged.connect(self._on_slid)
        self.slider.sliderPressed.connect(self._on_pressed)
        self.note = label(role="muted")
        self._message = label(role="fault")
        self._fix = button("", self._on_fix)
        self._line = row(self.name, (self.editor, 1), (self.slider, 1), gap=4)
        self._rows = column(self._line, self._message, self._fix, self.note, gap=3)
        self.setLayout(self._rows)

    def put_name_above(self) -> None:
        """Show the name above the box instead of beside it."""
        self._line.setDirection(_DOWN)
        self._line.setSpacing(2)
        self.name.setProperty("role", "muted")

    def _entry(self) -> EntryBox:
        declared = self.declared
        sweepable = declared.sweepable and declared.takes("number")
        has_menu = sweepable or declared.words or declared.kinds
        entry = EntryBox(self._fill_menu if has_menu else None)
        entry.setReadOnly(not declared.forms)
        entry.setPlaceholderText(declared.unset)
        entry.committed.connect(self._on_committed)
        if self._is_index:
            pause = QTimer(entry, singleShot=True, interval=_TYPING_PAUSE)
            pause.timeout.connect(entry.commit)
            entry.textEdited.connect(lambda: pause.start())
        return entry

    @property
    def value(self) -> Any:
        """The parameter's value in the draft, or else its default."""
        if self.owner:
            return self.owner.value.get(self.path[-1], self.default)
        return self.draft.get(self.path, self.default)

    def _changes(self, value: Any) -> dict[KeyPath, Any]:
        """Return the changes to the draft that give the parameter this value."""
        if self.owner:  # the owner's value may be a default that is not in the draft yet
            table = self.owner.value | {self.path[-1]: value}
            if value is not None:
                table.pop(self.declared.instead_of, None)
            return self.owner._changes(table)
        is_of_testbed = self.path[0] in ("testbed", "testbeds")
        if is_of_testbed and self.path[-1] == "means" and _lists_means(value):
            # the list's length gives the number of arms
            return {self.path: value, (*self.path[:-1], "arms"): None}
        return {self.path: value}

    def _set(self, value: Any, gesture: object = None) -> None:
        if value != self.value:
            self.draft.update(self._changes(value), f"change {self.title}", gesture)

    def _on_committed(self, text: str) -> None:
        if self.declared.takes("table") and not text.startswith(f"{SWEEP} {{"):
            names = text.replace(",", " ").split()
            self._set({name: self.value.get(name, 1.0) for name in names})
        else:
            value = read(text, self.declared)
            typing = self.path if self._is_index else None
            self._set(self.default if value is None else value, typing)
        self.entry.show_text(self._text())

    def _on_pressed(self) -> None:
        self._drags += 1

    def _on_slid(self, position: int) -> None:
        assert self.declared.slider is not None
        value = value_at(self.declared.slider, position, self.declared.whole)
        self._set(value, (self.path, self._drags))

    def _fill_menu(self, menu: QMenu) -> None:
        def offer(option: MenuOption) -> None:
            action = menu.addAction(option.text)
            action.setToolTip(tip(option.help))
            action.triggered.connect(lambda: self._set(option.value))

        arms = self.draft.get((*self.path[:-1], "arms"))
        options = MenuOptions(self.declared, self.value, self.default, arms)
        for option in options.forms():
            offer(option)
        menu.addSeparator()
        if self.declared.sweepable and self.declared.takes("number"):
            menu.addAction("Sweep…").triggered.connect(self._on_sweep_chosen)
        for option in options.sweeps():
            offer(option)

    def _on_sweep_chosen(self) -> None:
        dialog = SweepDialog(self.window(), self.title, self.declared, self.value)
        dialog.chosen.connect(self._set)
        dialog.open()

    def _on_fix(self) -> None:
        if self._fault:
            self.draft.fix(self._fault)

    def _kind(self) -> type[Spec] | None:
        kinds = self.declared.kinds
        if kinds and isinstance(self.value, dict):
            return kinds.members.get(self.value.get(kinds.base.tag, ""))
        return None

    def _text(self) -> str:
        kind = self._kind()
        return kind.title if kind else shown(self.value, self.declared)

    def refresh(self) -> None:
        """Show the parameter's current value, and its validation error if it has one."""
        value = self.value
        self.box.setChecked(value is True)
        if is_sweep(value) and self.editor is self.box:
            self.box.setCheckState(Qt.CheckState.PartiallyChecked)
        else:
            self.box.setTristate(False)
        self.entry.show_text(self._text(), from_end=self.path[-1] == "file")
        slider = self.declared.slider if type(value) in (int, float) else None
        self.slider.setVisible(slider is not None)
        if slider:
            self.slider.show_value(position_of(slider, value))
        text_width = self.entry.fontMetrics().horizontalAdvance(self._text() or self.declared.unset)
        self._lay_out(text_width, has_slider=slider is not None)
        self._refresh_nested()
        is_cut_off = text_width > letters(_LETTERS_BELOW)
        note = summary(value) if is_cut_off else about_schedule(self.declared, value)
        say(self.note, note if value != self.default else "")  # the default's is in the tooltip
        inner = [field.path for field in self.nested.fields.values()] if self.nested else []
        mine = (fault for fault in self.faults() if fault.path[: len(self.path) + 1] not in inner)
        self._show_fault(next(mine, None))

    def _lay_out(self, text_width: float, has_slider: bool) -> None:
        self.entry.setMaximumWidth(letters(_NUMBER_LETTERS) if has_slider else 10_000)
        if self._is_tight:
            return
        usual = letters(NAME_LETTERS) - _INDENT * self._depth
        needed = self.name.fontMetrics().horizontalAdvance(self.title) + 3
        self.name.setFixedWidth(max(usual, needed))
        is_long = self._is_index or (text_width > letters(_LETTERS_BESIDE) and not has_slider)
        self._line.setDirection(_DOWN if is_long else _ACROSS)

    def faults(self) -> list[Fault]:
        """Return the validation errors of this parameter and of those nested in it."""
        return [fault for fault in self.draft.faults if fault.path[: len(self.path)] == self.path]

    def _show_fault(self, fault: Fault | None) -> None:
        self._fault = fault
        mark_faulty(self.entry, fault is not None)
        rest = fault.path[len(self.path) :] if fault else ()
        place = "".join(f"value {key + 1} " for key in rest if isinstance(key, int))
        roomy = not self._is_tight  # in a tight row, the banner gives the reason
        say(self._message, sentence(place + fault.reason) if fault and roomy else "")
        self._fix.setVisible(bool(fault and fault.fix and roomy))
        self._fix.setText(fix_text(fault) if fault and fault.fix else "")

    def _refresh_nested(self) -> None:
        entries: Entries = {}
        if kind := self._kind():
            entries = entries_of(kind)
        elif self.declared.takes("table") and not is_sweep(self.value):
            number = dataclasses.replace(self.declared, forms="number")
            entries = {name: (dataclasses.replace(number, label=name), 1.0) for name in self.value}
        if (kind, list(entries)) != self._nested_key:
            self._nested_key = kind, list(entries)
            if self.nested:
                self.nested.discard()
            self.nested = (
                ParamForm(self.draft, self.path, entries, self._depth + 1) if entries else None
            )
            if self.nested:
                for field in self.nested.fields.values():
                    field.owner = self
                self._rows.insertWidget(3, self.nested)
                self.nested.follow_in_tab_order(self.slider)
        if self.nested:
            self.nested.refresh()


def _lists_means(value: Any) -> bool:
    return isinstance(value, list) or (is_sweep(value) and any(map(_lists_means, value[SWEEP])))


class ParamForm(QWidget):
    """A column of fields, one for each parameter.

    Advanced fields are hidden behind "More settings" until they are changed or invalid.
    """

    def __init__(self, draft: Draft, path: KeyPath, entries: Entries, depth: int = 0) -> None:
        super().__init__()
        self._depth = depth
        self.fields: dict[str, ParamField] = {}
        for name in sorted(entries, key=lambda name: entries[name][0].advanced):
            declared, default = entries[name]
            self.fields[name] = ParamField(draft, (*path, name), declared, default, depth)
        self._revealed: set[str] = set()
        self.unused: tuple[str, ...] = ()  # parameters with no effect now, which are hidden too
        self.more = link()
        self.more.toggled.connect(self._on_more_toggled)
        layout = column(*self.fields.values(), row(self.more, STRETCH), gap=3)
        layout.setContentsMargins(_INDENT if depth > 0 else 0, 0, 0, 0)
        self.setLayout(layout)

    def show_everything(self) -> None:
        """Show the advanced fields too."""
        self._revealed.update(self.fields)
        self.refresh()

    def _on_more_toggled(self) -> None:
        self._revealed.clear()
        self.refresh()

    def refresh(self) -> None:
        """Show the draft's present values, and hide the fields that are not needed."""
        rest: list[str] = []
        for name, field in self.fields.items():
            if field.value != field.default or field.faults():
                self._revealed.add(name)
            tucked = (field.declared.advanced or name in self.unused) and name not in self._revealed
            if tucked:
                rest.append(field.title)
            field.setVisible(not tucked or self.more.isChecked())
            field.refresh()
            # the nested fields of a default value are hidden too
            if field.nested and not self._depth:
                if name not in self._revealed:
                    rest += [inner.title for inner in field.nested.fields.values()]
                field.nested.setVisible(name in self._revealed or self.more.isChecked())
        self.more.setVisible(bool(rest))
        self.more.setText("Fewer settings" if self.more.isChecked() else "More settings")
        self.more.setToolTip(tip(", ".join(rest)))

    def follow_in_tab_order(self, widget: QWidget) -> None:
        """Make Tab go from `widget` to this form. By default the newest form comes last."""
        for child in self.findChildren(QWidget):
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.window() is widget.window():
                QWidget.setTabOrder(widget, child)
                widget = child

    def discard(self) -> None:
        """Delete the form without committing any text that is being typed."""
        for entry in self.findChildren(EntryBox):
            entry.blockSignals(True)  # losing the focus must not write to a path that is gone
        self.hide()
        self.deleteLater()
