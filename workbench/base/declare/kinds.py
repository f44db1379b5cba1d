"""The classes that one place in a file may name."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from workbench.base.declare.errors import InputError, nearest, quoted, refuse
from workbench.base.declare.origin import DEFINED_IN, is_built_in
from workbench.base.declare.pickling import Declaration


def plain_key(written: Any) -> str:
    """A key as it is declared, whatever its letter case, hyphens and spaces."""
    return str(written).strip().lower().replace("-", "_").replace(" ", "_")


class Named(Protocol):
    tag: ClassVar[str]
    kind: ClassVar[str]

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self: ...


S = TypeVar("S", bound=Named)


class Kinds(Declaration, Generic[S]):
    def __init__(
        self,
        base: type[S],
        noun: str,
        *members: type[S],
        check_formula: Callable[[str], object] | None = None,
    ) -> None:
        """With `check_formula`, which refuses a bad one, a formula may stand in for a member."""
        self.check_formula = check_formula
        self.base: Any = base
        self.noun = noun
        self.members = {member.kind: member for member in members}

    @property
    def expected(self) -> str:
        formula = ", or a formula" if self.check_formula else ""
        return f"a {self.noun} ({', '.join(self.members)}{formula})"

    def add(self, *members: type[S]) -> None:
        """A user's class replaces an earlier one of its kind, but never a built-in one."""
        for member in members:
            kind = member.kind
            if kind in self.members and is_built_in(self.members[kind]) and not is_built_in(member):
                raise TypeError(
                    f'the kind "{kind}" belongs to a built-in {self.noun}; choose another'
                )
            if not all(c.islower() or c.isdigit() or c == "-" for c in kind):
                raise TypeError(f'the kind "{kind}" must be lower-case words joined by hyphens')
            self.members[kind] = member

    def find(self, kind: Any, defined_in: Any = None) -> type[S]:
        """`defined_in` is the file of a user's class, if the experiment names one."""
        name = plain_key(kind).replace("_", "-") if isinstance(kind, str) else ""
        if name in self.members:
            return self.members[name]
        hint = nearest(name, self.members)
        if defined_in:
            hint = (
                f"it is defined in {quoted(defined_in)}. Load that file first, with --plugin, "
                "Load Agent File or workbench.load_plugin"
            )
        elif self.noun in ("agent", "testbed"):
            hint += " (For one of your own, load its file with --plugin.)"
        raise refuse(self.base.tag, f"unknown {self.noun} {quoted(kind)}; {hint}")

    def parse(self, value: Any) -> S:
        if isinstance(value, self.base):
            self._check_class(type(value))
            return value  # type: ignore[no-any-return]
        if not isinstance(value, Mapping):
            raise InputError(f"must be a table with a {self.base.tag}, not {quoted(value)}")
        kinds = [value[key] for key in value if plain_key(key) == self.base.tag]
        if len(kinds) != 1:
            seen = f" (its keys are {quoted(', '.join(map(str, value)))})" if value else ""
            raise InputError(f'needs one "{self.base.tag}"{seen}; {nearest("", self.members)}')
        rest = {key: item for key, item in value.items() if plain_key(key) != self.base.tag}
        return self.find(kinds[0], value.get(DEFINED_IN)).from_data(rest)

    def _check_class(self, given: type[S]) -> None:
        tag = self.base.tag
        if not given.kind:
            raise InputError(f'{given.__name__} needs a {tag} of its own, as kind = "my-own"')
        known = self.find(given.kind)
        if "kind" in vars(given) and is_built_in(known) and not is_built_in(given):
            raise refuse(tag, f"{quoted(given.kind)} belongs to a built-in {self.noun}")
