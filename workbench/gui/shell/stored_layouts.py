"""Keeps the layouts as the user has left them, between workspaces and between launches."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.gui.shell.docks import Docks
from workbench.gui.shell.layouts import (
    LIVE_PLOTS,
    USUAL,
    Layout,
    across,
    down,
    names_in,
    side_by_side,
    swapped,
    tabs,
    with_stops,
)
from workbench.widgets import preferences

# Release 2.1.0 stored every layout, also those that its user had never touched.
_OLD_WATCH = down(
    (across((tabs("stage"), 72), (tabs("why"), 28)), 68), (side_by_side(*LIVE_PLOTS), 32)
)
_OLD_LARGE_WATCH = down(
    (across((tabs("stage"), 78), (down((tabs("why"), 66), (tabs("pulls"), 34)), 22)), 72),
    (side_by_side(*LIVE_PLOTS), 28),
)
_OLD = {"watch": _OLD_WATCH, "large watch": _OLD_LARGE_WATCH}
_OLD |= {f"{name} with stops": with_stops(old, "intervals") for name, old in _OLD.items()}
_OLD["watch on a log"] = swapped(_OLD_WATCH, "optimal", "pulls")
_OLD["watch with a context"] = across(
    (down((tabs("map"), 73), (side_by_side("reward", "confusion"), 27)), 50),
    (down((tabs("stage"), 46), (tabs("why regret estimates"), 54)), 50),
)
_SAME_SHARE = 0.04  # a pane's minimum size can move a divider by this fraction


def _are_alike(one: Layout, other: Layout) -> bool:
    """Tell whether two layouts have the same panes in the same places, at about the same sizes."""
    (kind, parts, settings), (other_kind, other_parts, other_settings) = one, other
    if kind != other_kind or kind == "dock" or len(parts) != len(other_parts):
        return bool((kind, parts) == (other_kind, other_parts))
    sizes = (np.array(each.get("sizes", [1])) for each in (settings, other_settings))
    shares, other_shares = (each / max(each.sum(), 1) for each in sizes)
    is_divided_alike = np.allclose(shares, other_shares, rtol=0, atol=_SAME_SHARE)
    return is_divided_alike and all(map(_are_alike, parts, other_parts))


def _users_own(layouts: Mapping[str, Layout]) -> dict[str, Layout]:
    """Return only the layouts that differ from both the current and the old defaults."""
    own = {}
    for name, layout in layouts.items():
        defaults = [known[name] for known in (USUAL, _OLD) if name in known]
        with contextlib.suppress(TypeError, ValueError, AttributeError):  # it is damaged
            if not any(_are_alike(layout, default) for default in defaults):
                own[name] = layout
    return own


class StoredLayouts:
    """Switches the docks between named layouts, and remembers the user's changes to each."""

    def __init__(self, docks: Docks) -> None:
        self._docks = docks
        self._layouts = USUAL | _users_own(preferences.recall("layouts", dict[str, Any]()))
        self._name = ""  # of the one in use

    def use(self, name: str) -> None:
        """Arrange the docks in the named layout, or in its default if the saved one is damaged."""
        if name == self._name:
            return
        self._keep()
        self._name = name
        try:
            panes = list(names_in(self._layouts[name]))
            if not panes or len(set(panes)) < len(panes):
                raise ValueError("a layout shows each of its panes once")
            self._docks.arrange(self._layouts[name])
        except Exception:  # pyqtgraph raises plain exceptions for a state that it cannot use
            self._docks.arrange(USUAL[name])

    def reset(self) -> None:
        """Forget the user's changes. The next `use` arranges the docks again."""
        self._layouts = dict(USUAL)
        self._name = ""

    def remember(self) -> None:
        """Save the layouts for the next launch."""
        self._keep()
        preferences.remember(layouts=_users_own(self._layouts))

    def _keep(self) -> None:
        if self._name:
            self._layouts[self._name] = self._docks.state()
