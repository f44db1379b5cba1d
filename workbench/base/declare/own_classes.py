"""Adjusts a user's agent or testbed class when it is defined, so that it needs no boilerplate."""

import dataclasses
import functools
import inspect
from collections.abc import Mapping
from types import FunctionType
from typing import Any, ClassVar

from workbench.base.declare.origin import is_built_in
from workbench.base.declare.param import Param, param, plain_declaration

_NEVER_CALLED = ("learner",)  # methods that only users call, so a parameter may hide them


def check_hides_nothing(kind: type) -> None:
    """Raise `TypeError` if a value or a parameter hides a built-in method, or an agent's traits."""
    for name, value in vars(kind).items():
        owner = next((base for base in kind.__mro__[1:] if name in vars(base)), None)
        if name.startswith("_") or name in _NEVER_CALLED or not (owner and is_built_in(owner)):
            continue
        hidden = getattr(owner, name)
        is_method = callable(value) or isinstance(value, classmethod | functools.partialmethod)
        if inspect.isroutine(hidden) and not is_method:
            raise TypeError(
                f"{kind.__name__}.{name} hides the method {owner.__name__}.{name}: give it "
                "another name, or write it as a method"
            )
        if name == "traits" and not isinstance(value, type(hidden)):
            raise TypeError(f"{kind.__name__}.traits must be a Traits: give yours another name")


def declare_plain_defaults(kind: type, inherited: Mapping[str, Param]) -> None:
    """Turn `c: float = 0.5` into a parameter, or into a new default for an inherited one."""
    hints = inspect.get_annotations(kind)
    for name, default in list(vars(kind).items()):
        if name.startswith("_") or isinstance(default, dataclasses.Field):
            continue
        if name in inherited and _means_something_else(default, inherited[name]):
            if (declaration := plain_declaration(hints.get(name))) is None:
                hints[name] = ClassVar
            else:
                setattr(kind, name, _own_param(kind, default, declaration))
        elif name in inherited:
            setattr(kind, name, param(default, **vars(inherited[name])))
            hints.setdefault(name, Any)
        elif any(_is_class_value(base, name) for base in kind.__bases__):
            hints.pop(name, None)  # as in `kind: str = "mine"`, which is no parameter
        elif (declaration := plain_declaration(hints.get(name))) is not None:
            setattr(kind, name, _own_param(kind, default, declaration))
    kind.__annotations__ = hints


def _is_class_value(base: type, name: str) -> bool:
    """Tell whether a base has a value of this name. A method, such as `learner`, is not one."""
    return hasattr(base, name) and not inspect.isroutine(getattr(base, name))


def _own_param(kind: type, default: Any, declaration: Mapping[str, Any]) -> Any:
    return param(default, f"A parameter of {kind.__name__}.", **declaration)


def _means_something_else(value: Any, declared: Param) -> bool:
    """Tell whether a user's attribute only happens to share an inherited parameter's name.

    An example is `stop: int = 100`, since the inherited `stop` takes only a stopping rule.
    """
    if declared.gives_way:
        return True
    if declared.forms == "flag" and declared.unset and declared.advanced:
        return value is not None  # a switch such as `per_segment` is never on by default
    if declared.kinds is None or declared.forms or value is None or value in declared.words:
        return False
    return not isinstance(value, Mapping | declared.kinds.base)


def make_rules_static(kind: type) -> None:
    """Make each method that overrides a compiled rule static. Raise if its signature is wrong."""
    for name, function in list(vars(kind).items()):
        replaced = (inspect.getattr_static(base, name, None) for base in kind.__bases__)
        rule = next((one for one in replaced if isinstance(one, staticmethod)), None)
        if isinstance(function, staticmethod):
            function = function.__func__
        if rule is None or not isinstance(function, FunctionType):
            continue
        arguments = list(inspect.signature(rule.__func__).parameters)
        usual = f"write def {name}({', '.join(arguments)})"
        if function.__code__.co_varnames[:1] == ("self",):
            raise TypeError(f"a compiled rule has no self: {usual}, and read a parameter as s.name")
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError:
            raise TypeError(f"{kind.__name__}.{name} has the wrong arguments: {usual}") from None
        setattr(kind, name, staticmethod(function))


def inherit_fields(kind: type) -> None:
    """Add the base classes' `run_fields` and `arm_fields` to a class, for its inherited rules."""
    for attribute in ("run_fields", "arm_fields"):
        names: list[str] = []
        for base in reversed(kind.__mro__):
            named = vars(base).get(attribute, ())
            names += [named] if isinstance(named, str) else named  # ("q") lacks its comma
        if names:
            setattr(kind, attribute, tuple(dict.fromkeys(names)))
