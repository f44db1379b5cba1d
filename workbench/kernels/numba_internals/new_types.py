"""What it takes, beyond `numba.extending`, to teach numba a new type and its operations."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, imputils
from numba.core.typeconv import Conversion
from numba.core.typing import templates

SAFE_CONVERSION = Conversion.safe

signature = templates.signature
declare_function = cgutils.get_or_insert_function


def type_calls(function: Any, typer: Callable[[tuple[Any, ...]], Any]) -> None:
    """Register `typer` with numba to type calls of `function`.

    It takes the argument types, and returns a `signature`, or None if they do not fit.
    """

    class Template(templates.AbstractTemplate):
        def generic(self, given: tuple[Any, ...], _: Any) -> Any:
            return typer(given)

    templates.infer_global(function)(Template)


def type_attributes(kind: type, typer: Callable[[Any, str], Any]) -> None:
    """Register `typer` with numba to type the attributes of values of the type `kind`.

    It returns None for an attribute that does not exist.
    """

    class Template(templates.AttributeTemplate):
        key = kind

        def generic_resolve(self, owner: Any, name: str) -> Any:
            return typer(owner, name)

    templates.infer_getattr(Template)


def lower_as_placeholder(kind: type) -> None:
    """Compile constants of the numba type `kind` to a dummy, since the type holds their data."""
    imputils.lower_constant(kind)(lambda context, *_: context.get_dummy_value())
