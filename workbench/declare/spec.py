"""Frozen, validated descriptions, and their round trip through plain data."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar, dataclass_transform

from workbench.declare.errors import Fault, InputError, KeyPath, nearest, quoted, refuse
from workbench.declare.param import Param, Sweep, short


def _key(written: Any) -> str:
    return str(written).strip().lower().replace("-", "_").replace(" ", "_")


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Spec:
    """Subclasses declare their fields with `param` and become frozen dataclasses."""

    tag: ClassVar[str] = "kind"  # the key under which a file names the subclass
    kind: ClassVar[str] = ""
    title: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)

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
        """A class's own parameters come before those that it inherits."""
        fields = cls.__dataclass_fields__  # type: ignore[attr-defined]
        names = (name for base in cls.__mro__ for name in vars(base).get("__annotations__", ()))
        ordered = (fields[name] for name in (*names, *fields) if name in fields)
        return {one.name: one.metadata["param"] for one in ordered if "param" in one.metadata}

    @classmethod
    def default(cls, name: str) -> Any:
        declared = cls.__dataclass_fields__[name]  # type: ignore[attr-defined]
        missing = declared.default is dataclasses.MISSING
        return declared.default_factory() if missing else declared.default

    @classmethod
    def advice(cls) -> str:
        """The class's own docstring, which says when to use it."""
        text = " ".join((cls.__doc__ or "").split())
        return "" if text.startswith(f"{cls.__name__}(") else text  # a dataclass makes one up

    @classmethod
    def known_keys(cls, data: Mapping[str, Any], *others: str) -> dict[str, Any]:
        """The data under its declared keys, whatever their letter case."""
        known = {_key(name): name for name in (*cls.params(), *others)}
        values: dict[str, Any] = {}
        for written, value in data.items():
            if _key(written) not in known:
                hint = nearest(_key(written), known.values())
                raise InputError(f"unknown key {quoted(written)}; {hint}")
            if known[_key(written)] in values:
                raise InputError(f"the key {quoted(written)} is given twice")
            values[known[_key(written)]] = value
        return values

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**cls.known_keys(data))

    def to_data(self) -> dict[str, Any]:
        """Plain data with every default filled in."""
        values = {name: getattr(self, name) for name in self.params()}
        head = {self.tag: self.kind} if self.kind else {}
        return head | {name: plain(value) for name, value in values.items() if value is not None}

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)  # type: ignore[type-var]

    def sweeps(self) -> dict[KeyPath, tuple[float, ...]]:
        return dict(_sweeps_in({name: getattr(self, name) for name in self.params()}, ()))

    def at(self, setting: Mapping[KeyPath, Any]) -> Self:
        """A copy with the values at these paths replaced."""
        values = {name: getattr(self, name) for name in self.params()}
        return self.replace(**_replaced(values, setting)) if setting else self

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(describe(getattr(self, n)) for n in self.params())})"


S = TypeVar("S", bound=Spec)


class Kinds(Generic[S]):
    """The subclasses that one place in a file may name."""

    def __init__(self, base: type[S], noun: str, *members: type[S]) -> None:
        self.base: Any = base
        self.noun = noun
        self.members = {member.kind: member for member in members}

    @property
    def expected(self) -> str:
        return f"a {self.noun} ({', '.join(self.members)})"

    def find(self, kind: Any) -> type[S]:
        name = _key(kind).replace("_", "-") if isinstance(kind, str) else ""
        if name not in self.members:
            hint = nearest(name, self.members)
            raise refuse(self.base.tag, f"unknown {self.noun} {quoted(kind)}; {hint}")
        return self.members[name]

    def parse(self, value: Any) -> S:
        if isinstance(value, self.base):
            self.find(value.kind)
            return value  # type: ignore[no-any-return]
        if not isinstance(value, Mapping):
            raise InputError(f"must be a table with a {self.base.tag}, not {quoted(value)}")
        kinds = [value[key] for key in value if _key(key) == self.base.tag]
        if len(kinds) != 1:
            seen = f" (its keys are {quoted(', '.join(map(str, value)))})" if value else ""
            raise InputError(f'needs one "{self.base.tag}"{seen}; {nearest("", self.members)}')
        rest = {key: item for key, item in value.items() if _key(key) != self.base.tag}
        return self.find(kinds[0]).from_data(rest)


def plain(value: Any) -> Any:
    if isinstance(value, Spec):
        return value.to_data()
    if isinstance(value, Sweep):
        return {"sweep": list(value.values)}
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def describe(value: Any) -> str:
    """A value in few words, for a default name."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return short(value)
    if isinstance(value, tuple):
        shown = [describe(item) for item in value[:4]] + ["…"] * (len(value) > 4)
        return f"[{', '.join(shown)}]"
    return "swept" if isinstance(value, Sweep) else str(value)


def _sweeps_in(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, tuple[float, ...]]]:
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
