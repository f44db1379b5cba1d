"""The roles that a column can have, and how choosing one changes the testbed's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Settings = dict[str, Any]


@dataclass(frozen=True)
class Role:
    """What a column can be used for, as the menu of a heading offers it."""

    key: str  # the testbed's setting that names the column
    title: str
    meaning: str
    many: bool = False  # whether several columns can have this role
    excludes: tuple[str, ...] = ()  # keys that cannot be given with it


_SUMMARY = ("mean", "sd", "variance")
_LOG = ("arm", "reward", "rate", "trials", "failures", "weight", "unit", "propensity", *_SUMMARY)
_NO_LOG = ("columns", "label")
_COUNTING = (*_NO_LOG, "trials", "failures", "weight")  # a log has one of these at most
_PAYING = (*_NO_LOG, "reward", "rate", "success", *_SUMMARY)
OWN_ARM = Role(
    "columns",
    "An arm",
    "the column holds one arm's rewards",
    True,
    (*_LOG, "success", "context", "label"),
)
_LABEL = Role("label", "Label", "a right answer to guess", excludes=(*_LOG, "columns", "mode"))
# To add a role, add its line. Each group is a section of the menu.
GROUPS = (
    (
        Role("arm", "Arm", "which arm the row is about", excludes=(*_NO_LOG, "mode")),
        Role("reward", "Reward", "what it paid, or its successes", excludes=_PAYING),
    ),
    (
        Role("trials", "Trials", "visitors or impressions", excludes=_COUNTING),
        Role("failures", "Failures", "the trials that did not succeed", excludes=_COUNTING),
        Role("rate", "Rate", "the share of trials that succeeded", excludes=_PAYING),
        Role("weight", "Weight", "how often it occurred", excludes=_COUNTING),
        Role("unit", "Unit", "a user, who counts once", excludes=_NO_LOG),
    ),
    (
        Role(
            "mean", "Mean", "of an amount, over the trials", excludes=(*_NO_LOG, "reward", "rate")
        ),
        Role("sd", "Sd", "its standard deviation", excludes=(*_NO_LOG, "variance")),
        Role("variance", "Variance", "in place of the sd", excludes=(*_NO_LOG, "sd")),
    ),
    (
        Role(
            "context", "Context", "known before the choice, such as the device", True, ("columns",)
        ),
        Role("propensity", "Propensity", "the chance that this arm had", excludes=_NO_LOG),
    ),
    (OWN_ARM, _LABEL),
)
ROLES = {role.key: role for group in GROUPS for role in group}


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Return the settings with these values set.

    A value of None removes its key. A role that is given removes the keys that it excludes.
    """
    given = [ROLES[key] for key in values if key in ROLES and values[key] not in (None, "none")]
    cleared = dict.fromkeys(key for role in given for key in role.excludes)
    changed = {**settings, **cleared, **values}
    return {key: value for key, value in changed.items() if value is not None}


def with_role(
    settings: Settings, roles: Mapping[str, Role], column: str, role: Role | None
) -> Settings:
    """Return the settings with `column` given `role`, or with no role if that is None.

    `roles` maps each column that has a role now to that role.
    """
    values: Settings = {}
    if old := roles.get(column):
        others = [name for name, one in roles.items() if one == old and name != column]
        values[old.key] = others or None
    if role and role.many:
        values[role.key] = [name for name, one in roles.items() if one == role and name != column]
        values[role.key].append(column)
    elif role:
        values[role.key] = column
    return with_values(settings, values)
