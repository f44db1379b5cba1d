"""Registries that map the `kind` names in a file to classes, such as all the kinds of agent."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from workbench.base.declare.errors import InputError, nearest, quoted, refuse
from workbench.base.declare.origin import DEFINED_IN, is_built_in
from workbench.base.declare.pickling import Declaration


def plain_key(written: Any) -> str:
    """Normalise a key to lower case with underscores, so that "Score-From" becomes "score_from"."""
    return str(written).strip().lower().replace("-", "_").replace(" ", "_")


class Named(Protocol):
    """A class that a file selects by name, as in `kind = "ucb"`.

    `tag` is the key in the file ("kind"), and `kind` is the name of this class ("ucb").
    """

    tag: ClassVar[str]
    kind: ClassVar[str]

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self: ...


S = TypeVar("S", bound=Named)
HOW_TO_LOAD = "with --plugin or workbench.load_plugin"  # the window names its own way instead


def _gives_way(member: type) -> bool:
    """Tell whether a built-in class is so new that users may have classes of its kind."""
    return is_built_in(member) and bool(vars(member).get("kind_gives_way"))


def _is_reserved(member: type | None) -> bool:
    return member is not None and is_built_in(member) and not _gives_way(member)


class Kinds(Declaration, Generic[S]):
    """A registry of the subclasses of one base class, by their `kind` names.

    Args:
        base: the class that they all extend.
        noun: what messages call one of them, such as "agent".
        members: the first subclasses. `add` registers more.
        check_formula: a function that refuses a bad formula. If it is given, a formula may take the
            place of a member.
    """

    def __init__(
        self,
        base: type[S],
        noun: str,
        *members: type[S],
        check_formula: Callable[[str], object] | None = None,
    ) -> None:
        self.check_formula = check_formula
        self.base: Any = base
        self.noun = noun
        self.members = {member.kind: member for member in members}

    @property
    def expected(self) -> str:
        """The values that are allowed, in words."""
        formula = ", or a formula" if self.check_formula else ""
        return f"a {self.noun} ({', '.join(self.members)}{formula})"

    def add(self, *members: type[S]) -> None:
        """Register classes by their `kind`. A user's may replace a built-in that gives way."""
        for member in members:
            kind = member.kind
            if _is_reserved(self.members.get(kind)) and not is_built_in(member):
                raise TypeError(
                    f'the kind "{kind}" belongs to a built-in {self.noun}; choose another'
                )
            if not all(c.islower() or c.isdigit() or c == "-" for c in kind):
                raise TypeError(f'the kind "{kind}" must be lower-case words joined by hyphens')
            self.members[kind] = member

    def find(self, kind: Any, defined_in: Any = None) -> type[S]:
        """Return the class of this kind, or raise `InputError`.

        `defined_in` is the file of a user's class, if the experiment names one. The error then says
        to load it.
        """
        name = plain_key(kind).replace("_", "-") if isinstance(kind, str) else ""
        if name in self.members and not (defined_in and _gives_way(self.members[name])):
            return self.members[name]
        hint = nearest(name, self.members)
        if defined_in:
            hint = f"it is defined in {quoted(defined_in)}. Load that file first, {HOW_TO_LOAD}"
        elif self.noun in ("agent", "testbed"):
            hint += f" (For one of your own, load its file {HOW_TO_LOAD}.)"
        raise refuse(self.base.tag, f"unknown {self.noun} {quoted(kind)}; {hint}")

    def parse(self, value: Any) -> S:
        """Build an instance from a dict such as `{"kind": "ucb"}`, or check a given instance."""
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
        if "kind" in vars(given) and _is_reserved(known) and not is_built_in(given):
            raise refuse(tag, f"{quoted(given.kind)} belongs to a built-in {self.noun}")
