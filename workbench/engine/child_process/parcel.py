"""Pickles users' Python classes for a worker, with the present value of everything that they read.

Nothing of the user's is imported there. So no top level runs again, and a global or a class
attribute that a script has changed arrives as it is now.
"""

import collections
import contextlib
import dis
import functools
import io
import pickle
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from workbench.base.declare import Spec
from workbench.base.declare.own_files import files_behind
from workbench.engine.child_process.wire import CodePickler
from workbench.engine.lineup import Lineup
from workbench.kernels import reach

_MOST_BYTES = 20_000_000  # a worker reads them all after each chunk, to see that none has changed
# These only calculate. Any other library may keep something that a worker's copy of it would lack.
_LIBRARIES = {"cloudpickle", "numba", "numpy", "pandas", "scipy", "sklearn", "workbench"}
_TIED_MODULES = {"atexit", "gc", "importlib", "inspect", "logging", "multiprocessing", "threading"}
_PORTABLE = _LIBRARIES | (sys.stdlib_module_names - _TIED_MODULES)
_NAMES_BY_TEXT = {"__import__", "eval", "exec", "globals"}
_TIED_NAMES = (("sys", "modules"), ("os", "read"), ("os", "write"))
_CONTAINERS = (list, dict, set, collections.deque)
_CACHED = type(functools.cache(len))
_registry_lock = threading.Lock()


class TiedError(Exception):
    """A user's class cannot run in another process. The message says why."""


class Parcel(NamedTuple):
    """Users' Python classes, pickled whole."""

    packed: bytes
    libraries: frozenset[str]  # the modules that unpacking imports


def pack_classes(classes: Sequence[type]) -> Parcel:
    """Pickle the classes for a worker. Raise `TiedError`, or pickle's error, if that fails."""
    pieces: list[bytes] = []
    pickler = _Screening(_Sink(pieces.append))
    with _by_value(classes):
        pickler.dump(classes)
    return Parcel(b"".join(pieces), frozenset(pickler.libraries))


def pack_lineup(lineup: Lineup) -> bytes:
    """Pickle a lineup without its Python classes, which the worker already has."""
    buffer = io.BytesIO()
    with _by_value(lineup.python_classes):
        _WithoutClasses(buffer, lineup.python_classes).dump(lineup)
    return buffer.getvalue()


def unpack_lineup(packed: bytes, classes: Sequence[type]) -> Lineup:
    """Return the lineup that `pack_lineup` packed, with this process's copies of its classes."""

    class Unpickler(pickle.Unpickler):
        persistent_load = staticmethod(_with_descriptions(classes).__getitem__)

    lineup: Lineup = Unpickler(io.BytesIO(packed)).load()
    return lineup


def shared_state(classes: Sequence[type]) -> int:
    """Return a checksum of the state that all runs share: the classes' attributes and globals."""
    checksum = 0

    def add(piece: bytes) -> None:
        nonlocal checksum
        checksum = zlib.crc32(piece, checksum)

    _Checking(_Sink(add)).dump(classes)
    return checksum


def _with_descriptions(classes: Sequence[Any]) -> list[type]:
    return [*classes, *(kind.description for kind in classes)]


@contextlib.contextmanager
def _by_value(classes: Sequence[type]) -> Iterator[None]:
    """Have cloudpickle treat the user's own modules as it treats `__main__`."""
    with _registry_lock, contextlib.ExitStack() as undo:
        for name in files_behind(classes).keys() - cloudpickle.list_registry_pickle_by_value():
            if (module := sys.modules[name]).__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


class _Sink:
    """A file object that passes what is written to `take`, and raises if that is too much."""

    def __init__(self, take: Callable[[bytes], None]) -> None:
        self._take = take
        self._size = 0

    def write(self, piece: Any) -> None:
        view = pickle.PickleBuffer(piece).raw()
        self._size += len(view)
        if self._size > _MOST_BYTES:
            raise TiedError(f"it holds more than {_MOST_BYTES // 10**6} MB")
        self._take(bytes(view))


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Copying(CodePickler):
    """A pickler whose classes become new objects each time that they are unpickled.

    cloudpickle would refill a class that it has seen before, under the runs that are using it.
    """

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED):
            return _cached, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if not (isinstance(value, type) and _is_whole(reduced)):
            return reduced
        make, (*definition, _identity, extra), state, *rest = reduced
        state[0].pop("__slotnames__", None)  # Python notes this when an object is first copied
        return make, (*definition, None, extra), state, *rest


def _is_whole(reduced: Any) -> bool:
    """Tell whether cloudpickle sends a class or a function with its contents, and not by name."""
    return isinstance(reduced, tuple) and len(reduced) > 2


class _WithoutClasses(_Copying):
    def __init__(self, file: io.BytesIO, classes: Sequence[type]) -> None:
        super().__init__(file)
        self._places = {id(kind): at for at, kind in enumerate(_with_descriptions(classes))}

    def persistent_id(self, value: Any) -> int | None:
        return self._places.get(id(value))


class _Checking(_Copying):
    """A pickler for checksums. It skips `Spec` classes, which are frozen and slow to pickle."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and issubclass(value, Spec):
            return str, ()
        return super().reducer_override(value)


class _Screening(_Copying):
    """A pickler that raises `TiedError` if the code may not work in another process."""

    def __init__(self, file: _Sink) -> None:
        super().__init__(file)
        self.libraries: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, io.IOBase):
            raise TiedError("it holds an open file")
        reduced = super().reducer_override(value)
        if isinstance(value, ModuleType):
            if sys.modules.get(value.__name__) is value and not _is_registered(value.__name__):
                self._needs(value.__name__)
        elif not isinstance(value, type | FunctionType):
            if callable(value) and not isinstance(value, _CACHED):
                self._needs_home_of(value)
        elif not _is_whole(reduced):
            self._needs(value.__module__)
        elif isinstance(value, FunctionType):
            # Functions such as those that `dataclass` writes are sent whole too.
            if value.__globals__.get("__name__", "").partition(".")[0] not in _PORTABLE:
                self._screen_function(value)
        elif not issubclass(value, Spec):
            _refuse_empty(vars(value))
        return reduced

    def _needs_home_of(self, value: Any) -> None:
        """Note the module of a function that is not written in Python, such as SciPy's."""
        home = getattr(value, "__module__", None)
        if isinstance(home, str) and home.partition(".")[0] in _LIBRARIES:
            self.libraries.add(home)

    def _needs(self, module: str) -> None:
        if module.partition(".")[0] not in _PORTABLE:
            raise TiedError(f"it uses {module}")
        self.libraries.add(module)

    def _screen_function(self, function: FunctionType) -> None:
        names = reach.names_in(function.__code__)
        if found := _NAMES_BY_TEXT.intersection(names.globals):
            raise TiedError(f"it uses {min(found)}")
        for module, name in _TIED_NAMES:
            if module in names.globals and name in names.attributes:
                raise TiedError(f"it uses {module}.{name}")
        for step in _instructions(function):
            if step.opname == "STORE_GLOBAL":
                raise TiedError(f"it changes the global {step.argval}")
            if step.opname == "IMPORT_NAME":
                self._needs(step.argval)
        _refuse_empty(reach.outside_values(function))


def _is_registered(module: str) -> bool:
    return module in cloudpickle.list_registry_pickle_by_value()


def _instructions(function: FunctionType) -> Iterable[dis.Instruction]:
    return (step for code in reach.codes(function.__code__) for step in dis.get_instructions(code))


def _refuse_empty(values: Mapping[str, Any]) -> None:
    """Raise `TiedError` for an empty container that all runs share, since they may fill it.

    A worker would notice that too, but perhaps only at the last step, when its work is wasted.
    """
    for name, value in values.items():
        if isinstance(value, _CONTAINERS) and not value and not name.startswith("_"):
            raise TiedError(f"its runs share {name}, to record something")
