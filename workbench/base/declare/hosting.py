"""Makes a `Spec` for a user's plain Python class, so that files, forms and sweeps work with it."""

import inspect
import typing
from collections.abc import Collection
from typing import Any, TypeVar

from workbench.base.declare.param import param, plain_declaration

T = TypeVar("T")


def description_of(python_class: Any, base: type[T], taken: Collection[str], rule: str) -> type[T]:
    """Return a `Spec` class that has the parameters of a plain Python agent or testbed.

    Args:
        python_class: the user's class.
        base: the class that the new class extends.
        taken: names that no parameter may have.
        rule: the name of the method that is shown to users as the class's rule.
    """
    title = python_class.__name__
    if "__init__" in vars(python_class):
        raise TypeError(f"{title} must set itself up in start(), not in __init__()")
    fields = {}
    for name, hint in typing.get_type_hints(python_class).items():
        declaration = plain_declaration(hint)
        is_private = name == "kind" or name.startswith("_")
        if declaration is None or is_private or not hasattr(python_class, name):
            continue
        if name in taken:
            raise TypeError(f'{title} cannot have a parameter named "{name}"')
        default = getattr(python_class, name)
        if hasattr(default, "metadata"):
            declared = {**vars(default.metadata["param"]), **declaration}
            fields[name] = param(default.default, **declared)
        else:
            fields[name] = param(default, f"A parameter of {title}.", **declaration)
    namespace = {
        "__doc__": inspect.cleandoc(python_class.__doc__ or "Written in Python."),
        "__module__": python_class.__module__,
        "__qualname__": f"{python_class.__qualname__}.description",
        "__annotations__": dict.fromkeys(fields, Any),
        "kind": python_class.kind,
        "title": title,
        "short_name": python_class.kind,
        "rule_text": f"{title}.{rule}, in Python",
        "python_class": python_class,
    }
    return type(title, (base,), namespace | fields)
