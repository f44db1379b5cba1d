"""Pickles the messages between the window and its child process."""

import io
import marshal
import pickle
from collections.abc import Iterable
from types import CodeType
from typing import Any

import cloudpickle

from workbench.agents.plugins import classes_of, origin_of

_REPEATABLE_FORMAT = 2  # in later ones, the same code does not always give the same bytes


class Wire:
    """One end of the connection between two processes.

    An object that both ends already hold is sent as a reference, so it keeps its identity.
    """

    def __init__(self) -> None:
        self._held: dict[str, list[Any]] = {}
        self._places: dict[str, dict[int, int]] = {}

    def hold(self, group: str, objects: Iterable[Any]) -> None:
        """Send these objects as references from now on, in place of the group's earlier ones.

        Both ends must call this between the same two messages, with matching objects in the same
        order.
        """
        self._held[group] = list(objects)
        self._places[group] = {id(one): at for at, one in enumerate(self._held[group])}

    def pack(self, message: Any) -> bytes:
        """Return the message as bytes."""
        buffer = io.BytesIO()
        _Pickler(buffer, self._places).dump(message)
        return buffer.getvalue()

    def unpack(self, packed: bytes) -> Any:
        """Return the message that the other end packed."""
        return _Unpickler(io.BytesIO(packed), self._held).load()


class CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps the file of each function, which cloudpickle drops, so that errors can name it."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value, _REPEATABLE_FORMAT),)
        return super().reducer_override(value)


class _Pickler(CodePickler):
    def __init__(self, file: io.BytesIO, places: dict[str, dict[int, int]]) -> None:
        super().__init__(file)
        self._places = places

    def persistent_id(self, value: Any) -> tuple[str, int] | None:
        for group, places in self._places.items():
            if id(value) in places:
                return group, places[id(value)]
        return None

    def reducer_override(self, value: Any) -> Any:
        """Pickle a plug-in's class as its source file, since the file's globals may not pickle."""
        if isinstance(value, type) and (plugin := origin_of(value)):
            return _class_from, (plugin, vars(value)["kind"], value.__qualname__)
        return super().reducer_override(value)


def _class_from(plugin: Any, kind: str, name: str) -> type:
    classes = classes_of(plugin)
    return next(one for one in classes if (vars(one)["kind"], one.__qualname__) == (kind, name))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, held: dict[str, list[Any]]) -> None:
        super().__init__(file)
        self._held = held

    def persistent_load(self, reference: tuple[str, int]) -> Any:
        group, at = reference
        return self._held[group][at]
