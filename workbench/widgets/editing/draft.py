"""Holds values while they are edited, as plain data that may be invalid."""

import copy
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from workbench.base.declare import Fault, InputError, KeyPath, Spec

Data = dict[str, Any]


def _with(data: Any, path: KeyPath, value: Any) -> Any:
    """Return a copy of nested `data` with `value` at `path`. A value of None removes the key.

    Only the containers along the path are copied.
    """
    if not path:
        return value
    changed = copy.copy(data)
    key = path[0]
    if value is None and len(path) == 1 and isinstance(changed, dict):
        changed.pop(key, None)
    else:
        changed[key] = _with(data[key] if path[1:] else None, path[1:], value)
    return changed


class _Edit(QUndoCommand):
    def __init__(self, draft: "Draft", data: Data, text: str, gesture: object) -> None:
        super().__init__(text)
        self._draft = draft
        self._before = draft.data
        self._after = data
        self._gesture = gesture

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._gesture != self._gesture:
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._draft.take(self._after)

    def undo(self) -> None:
        self._draft.take(self._before)


class Draft(QObject):
    """Plain data that is checked against a class after each edit, with an undo history.

    If the data is valid, `value` is the object made from it. If not, `faults` says what is wrong.
    """

    changed = Signal()

    def __init__(self, spec: type[Spec], parent: QObject | None) -> None:
        super().__init__(parent)
        self.spec = spec
        self.data: Data = {}
        self.value: Any = None  # the object made from the data, or None if the data is invalid
        self.faults: tuple[Fault, ...] = ()
        self.history = QUndoStack(self)

    def get(self, path: KeyPath, default: Any = None) -> Any:
        """Return the value at a path such as `("agents", 0, "kind")`, or else `default`."""
        value: Any = self.data
        try:
            for key in path:
                value = value[key]
        except (KeyError, IndexError, TypeError):
            return default
        return value

    def set(self, path: KeyPath, value: Any, text: str, gesture: object = None) -> None:
        """Change one value, as an edit that can be undone.

        Args:
            path: The keys that lead to the value.
            value: The new value. None removes the key.
            text: The edit's name in the Undo command.
            gesture: Edits in a row with the same gesture, such as one drag, are undone together.
        """
        self.update({path: value}, text, gesture)

    def update(self, values: Mapping[KeyPath, Any], text: str, gesture: object = None) -> None:
        """Change several values as one edit. `set` explains the arguments."""
        data = self.data
        for path, value in values.items():
            data = _with(data, path, value)
        if data != self.data:
            self.history.push(_Edit(self, data, text, gesture))

    def fix(self, fault: Fault) -> None:
        """Apply the correction that a validation error suggests, as an edit that can be undone."""
        self.answer(fault, fault.fix, "fix")

    def answer(self, fault: Fault, values: Mapping[str, Any], text: str = "answer") -> None:
        """Set `values` in the dictionary that holds the invalid parameter, as one edit."""
        place = fault.path[:-1]
        self.update({(*place, key): value for key, value in values.items()}, text)

    def take(self, data: Data) -> None:
        """Replace the data and check it, without adding to the history."""
        self.data = data
        self.check()

    def check(self) -> None:
        """Validate the data, set `value` and `faults`, and emit `changed`."""
        try:
            self._accept(self.spec.from_data(self.data))
        except InputError as error:
            self._refuse(error)

    def _accept(self, value: Spec) -> None:
        self.value = value
        self.faults = ()
        self.changed.emit()

    def _refuse(self, error: InputError) -> None:
        self.value = None
        self.faults = error.faults
        self.changed.emit()
