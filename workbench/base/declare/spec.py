"""`Spec`, the base class of descriptions that check their values and convert to plain data."""

import dataclasses
import functools
import inspect
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self, dataclass_transform, get_origin

from workbench.base.declare.errors import Fault, InputError, KeyPath, quoted
from workbench.base.declare.keywords import check_keys, unknown_key
from workbench.base.declare.kinds import plain_key
from workbench.base.declare.origin import DEFINED_IN, file_name, is_built_in
from workbench.base.declare.own_classes import (
    declare_plain_defaults,
    inherit_fields,
    make_rules_static,
)
from workbench.base.declare.param import Param, Sweep
from workbench.base.numerals import short


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Spec:
    """An immutable description of something, such as an agent, a testbed or an experiment.

    A subclass declares its fields with `param`, and becomes a frozen dataclass. Making an instance
    raises `InputError` if a value does not fit its declaration.
    """

    tag: ClassVar[str] = "kind"  # the key under which a file names the subclass
    kind: ClassVar[str] = ""  # the subclass's name in a file
    title: ClassVar[str] = ""  # its name in the window
    defined_in: ClassVar[str] = ""  # the file of a user's class

    def __init_subclass__(cls) -> None:
        if not is_built_in(cls):
            cls.defined_in = file_name(cls)
            bases = [b for b in reversed(cls.__bases__) if issubclass(b, Spec) and b is not Spec]
            inherited = {name: one for base in bases for name, one in base.params().items()}
            declare_plain_defaults(cls, inherited)
            make_rules_static(cls)
            inherit_fields(cls)
        elif _only_inherits_fields(cls):
            return  # it inherits the dataclass's methods too, which saves time at the launch
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)
        if is_built_in(cls):
            _pickle_params_by_reference(cls)

    def __new__(cls, *_: Any, **values: Any) -> Self:
        check_keys(values, cls._keywords())
        return super().__new__(cls)

    @classmethod
    @functools.cache
    def _keywords(cls) -> tuple[str, ...]:
        fields = dataclasses.fields(cls)  # type: ignore[arg-type]
        return tuple(field.name for field in fields if field.init)

    def __post_init__(self) -> None:
        faults: list[Fault] = []
        for name, declared in self.params().items():
            try:
                object.__setattr__(self, name, declared.parse(getattr(self, name)))
            except InputError as error:
                faults += error.under(name)
        if faults:
            raise InputError(*faults)
        if not self.sweeps():  # each setting of a sweep is checked when the sweep is expanded
            self.check()

    def check(self) -> None:
        """Refuse values that are valid one by one but not together."""

    @classmethod
    @functools.cache
    def params(cls) -> dict[str, Param]:
        """Return the declarations by name. A class's own come before those that it inherits."""
        fields = cls.__dataclass_fields__  # type: ignore[attr-defined]
        names = (name for base in cls.__mro__ for name in inspect.get_annotations(base))
        ordered = (fields[name] for name in (*names, *fields) if name in fields)
        return {one.name: one.metadata["param"] for one in ordered if "param" in one.metadata}

    @classmethod
    def default(cls, name: str) -> Any:
        """Return the default value of a parameter."""
        declared = cls.__dataclass_fields__[name]  # type: ignore[attr-defined]
        # `dataclasses.MISSING` does not keep its identity when a user's class is pickled.
        is_made = callable(declared.default_factory)
        return declared.default_factory() if is_made else declared.default

    @classmethod
    def advice(cls) -> str:
        """Return the class's own docstring, which tells users when to use it."""
        text = " ".join((cls.__doc__ or "").split())
        return "" if text.startswith(f"{cls.__name__}(") else text  # a dataclass makes one up

    @classmethod
    def known_keys(cls, data: Mapping[str, Any], *others: str) -> dict[str, Any]:
        """Return the data with each key spelt as it is declared, and refuse any unknown key.

        `others` are more keys to allow, besides the parameters.
        """
        known = {plain_key(name): name for name in (*cls.params(), *others)}
        values: dict[str, Any] = {}
        for written, value in data.items():
            if written == DEFINED_IN:
                continue
            if plain_key(written) not in known:
                raise unknown_key(written, known.values())
            if known[plain_key(written)] in values:
                raise InputError(f"the key {quoted(written)} is given twice")
            values[known[plain_key(written)]] = value
        return values

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """Make an instance from plain data, such as a table of a TOML file."""
        return cls(**cls.known_keys(data))

    def to_data(self) -> dict[str, Any]:
        """Return the description as plain data, with every default filled in."""
        values = {name: getattr(self, name) for name in self.params()}
        head = {self.tag: self.kind} if self.kind else {}
        if self.kind and not is_built_in(type(self)):
            if "kind" not in vars(type(self)):
                raise InputError(
                    f"{type(self).__name__} cannot be saved: it would come back as "
                    f'{quoted(self.kind)}. Give it a kind of its own, as kind = "my-own"'
                )
            if self.defined_in:
                head[DEFINED_IN] = self.defined_in
        return head | {name: plain(value) for name, value in values.items() if value is not None}

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some values changed. The copy is checked like any new instance."""
        return dataclasses.replace(self, **changes)  # type: ignore[type-var]

    def sweeps(self) -> dict[KeyPath, tuple[Any, ...]]:
        """Return the values of each sweep, at any depth, by the path of keys that leads to it."""
        return dict(_sweeps_in({name: getattr(self, name) for name in self.params()}, ()))

    def at(self, setting: Mapping[KeyPath, Any]) -> Self:
        """Return a copy in which the value at each of these paths is replaced."""
        values = {name: getattr(self, name) for name in self.params()}
        return self.replace(**_replaced(values, setting)) if setting else self

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(describe(getattr(self, n)) for n in self.params())})"


def _param_of(kind: Any, name: str) -> Any:
    return kind.params()[name]


def _pickle_params_by_reference(kind: Any) -> None:
    for field in dataclasses.fields(kind):
        if declared := field.metadata.get("param"):
            declared.found_by(_param_of, kind, field.name)
            if declared.kinds:
                declared.kinds.found_by(getattr, declared, "kinds")


def plain(value: Any) -> Any:
    """Turn a parameter's value into the dictionaries, lists and numbers that a file holds."""
    if isinstance(value, Spec):
        return value.to_data()
    if isinstance(value, Sweep):
        return {"sweep": [plain(item) for item in value.values]}
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def describe(value: Any) -> str:
    """Write a value in a few characters, for a default name."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return short(value)
    if isinstance(value, tuple):
        shown = [describe(item) for item in value[:4]]
        if len(value) > 4:
            shown.append("…")
        return f"[{', '.join(shown)}]"
    return "swept" if isinstance(value, Sweep) else str(value)


def _sweeps_in(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, tuple[Any, ...]]]:
    if isinstance(value, Sweep):
        yield path, tuple(value.values)
    elif isinstance(value, Spec):
        yield from ((path + inner, values) for inner, values in value.sweeps().items())
    elif isinstance(value, dict | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if not isinstance(item, float | int | str):
                yield from _sweeps_in(item, (*path, key))


def _replaced(value: Any, setting: Mapping[KeyPath, Any]) -> Any:
    if () in setting:
        return setting[()]
    if isinstance(value, Spec):
        return Spec.at(value, setting)  # a switch has a parameter named `at`
    items = dict(value) if isinstance(value, dict) else dict(enumerate(value))
    for key in {path[0] for path in setting}:
        inner = {path[1:]: new for path, new in setting.items() if path[0] == key}
        try:
            items[key] = _replaced(items[key], inner)
        except InputError as error:
            raise InputError(*error.under(key)) from None
    return items if isinstance(value, dict) else tuple(items.values())


def _only_inherits_fields(kind: type) -> bool:
    """Tell whether a class has one base, which is a dataclass, and adds no field to it."""
    origins: list[object] = [get_origin(one) for one in inspect.get_annotations(kind).values()]
    declares = any(origin is not ClassVar for origin in origins)
    return not declares and len(kind.__bases__) == 1 and dataclasses.is_dataclass(kind)
