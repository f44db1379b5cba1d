"""The default arrangements of the panes, in the form in which pyqtgraph saves a dock area."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Layout = Any  # (kind, a pane's name or a list of layouts, settings)


def tabs(names: str) -> Layout:
    """Return a layout in which panes share one place as tabs. Spaces separate their names."""
    return "tab", [("dock", name, {}) for name in names.split()], {"index": 0}


def _split(way: str, parts: tuple[tuple[Layout, int], ...]) -> Layout:
    sizes = [100 * share for _, share in parts]
    return way, [part for part, _ in parts], {"sizes": sizes}


def across(*parts: tuple[Layout, int]) -> Layout:
    """Return a row of layouts. Each comes with its percentage of the width."""
    return _split("horizontal", parts)


def down(*parts: tuple[Layout, int]) -> Layout:
    """Return a column of layouts. Each comes with its percentage of the height."""
    return _split("vertical", parts)


def side_by_side(*places: str) -> Layout:
    """Return a row of equally wide tab groups. Each string has pane names, as for `tabs`."""
    return across(*((tabs(names), 100 // len(places)) for names in places))


def grid(names: Sequence[str]) -> Layout:
    """Return a layout with equal places for these panes, in two rows if there are over three."""
    half = (len(names) + 1) // 2
    if len(names) <= 3:
        return side_by_side(*names)
    return down((side_by_side(*names[:half]), 50), (side_by_side(*names[half:]), 50))


def names_in(layout: Layout) -> Iterator[str]:
    """Yield the name of each pane in a layout."""
    kind, contents, _ = layout
    if kind == "dock":
        yield contents
    else:
        for part in contents:
            yield from names_in(part)


def swapped(layout: Layout, one: str, other: str) -> Layout:
    """Return the layout with each of these two panes in the place of the other."""
    kind, contents, settings = layout
    if kind == "dock":
        return kind, {one: other, other: one}.get(contents, contents), settings
    return kind, [swapped(part, one, other) for part in contents], settings


def with_stops(layout: Layout, last: str) -> Layout:
    """Return the layout with "decisions" replacing "optimal", and "evidence" replacing `last`."""
    return swapped(swapped(layout, "optimal", "decisions"), last, "evidence")


LIVE_PLOTS = "reward", "optimal", "estimates", "intervals"
_TABLES_AND_SPREAD = across((tabs("leaderboard differences"), 72), (tabs("spread"), 28))
_BOTH_TABLES = down((tabs("leaderboard"), 56), (tabs("differences"), 44))
USUAL = {
    "watch": down(
        (across((tabs("stage"), 66), (tabs("intervals why"), 33)), 53),
        (side_by_side("reward", "optimal", "estimates"), 47),
    ),
    "compare": down(
        (side_by_side("reward", "optimal", "regret"), 56),
        (_TABLES_AND_SPREAD, 44),
    ),
    "study": down(
        (across((tabs("study"), 72), (tabs("regret reward"), 28)), 62),
        (_TABLES_AND_SPREAD, 38),
    ),
    "testbeds": down(
        (tabs("regret reward optimal study spread"), 64), (tabs("leaderboard differences"), 36)
    ),
}
USUAL |= {
    "large testbeds": USUAL["testbeds"],
    "large watch": down(
        (across((tabs("stage"), 75), (tabs("why"), 25)), 62),
        (side_by_side(*LIVE_PLOTS), 38),
    ),
    "large compare": down(
        (side_by_side("reward", "optimal", "regret"), 52),
        (across((_BOTH_TABLES, 67), (tabs("spread"), 33)), 48),
    ),
    "large study": USUAL["study"],
}
# If an agent has a stopping rule, the rule's two plots replace the two least useful ones.
USUAL |= {
    f"{size}{name} with stops": with_stops(USUAL[size + name], last)
    for size in ("", "large ")
    for name, last in (("watch", "intervals"), ("compare", "reward"))
}
# Settings of one agent are easiest to compare by their estimates of the same arm.
USUAL |= {
    f"{size}watch settings": swapped(USUAL[f"{size}watch"], "stage", "one-arm")
    for size in ("", "large ")
}
# Where the testbed has a context, the policy map comes first.
USUAL |= {
    "watch with a context": across(
        (down((tabs("map"), 68), (tabs("reward confusion"), 32)), 50),
        (down((tabs("stage"), 54), (tabs("why regret estimates"), 46)), 50),
    ),
    "large watch with a context": down(
        (across((tabs("map"), 41), (tabs("stage"), 35), (tabs("why"), 24)), 73),
        (side_by_side("reward", "regret", "confusion", "estimates"), 27),
    ),
}
# When the arms lie on a curve, the map shows all of them, and the stage only a few.
USUAL |= {
    "watch on a curve": down(
        (across((tabs("map stage"), 67), (tabs("why"), 33)), 68),
        (side_by_side("reward", "regret", "probabilities"), 32),
    ),
}
USUAL["large watch on a curve"] = USUAL["watch on a curve"]
# With states, the stage also shows the environment, and the returns are the most useful plot.
_WORLD = across((tabs("stage"), 72), (tabs("why intervals"), 28))
_WITH_STATES = {
    "watch with states": side_by_side("returns reward", "optimal", "estimates"),
    "watch with states on a log": side_by_side("returns", "reward", "estimates"),
    "large watch with states": side_by_side("returns", "reward", "optimal", "estimates"),
}
USUAL |= {name: down((_WORLD, 60), (plots, 40)) for name, plots in _WITH_STATES.items()}
# A replayed log has no regret and no optimal arm.
_ON_A_LOG = {
    "watch": swapped(USUAL["watch"], "optimal", "pulls"),
    "watch with a context": across(
        (down((tabs("map"), 62), (tabs("reward"), 38)), 50),
        (down((tabs("stage"), 46), (tabs("why pulls estimates"), 54)), 50),
    ),
    "compare": down((tabs("reward"), 56), (_TABLES_AND_SPREAD, 44)),
    "study": down(
        (across((tabs("study"), 72), (tabs("reward"), 28)), 62), (_TABLES_AND_SPREAD, 38)
    ),
}
USUAL |= {f"{name} on a log": layout for name, layout in _ON_A_LOG.items()}


class LayoutNeeds(NamedTuple):
    """The facts about the shown experiment that decide which layout suits it."""

    is_study: bool = False
    sweeps_only_testbeds: bool = False
    plays_settings: bool = False
    has_stops: bool = False
    has_context: bool = False
    has_truth: bool = True
    is_curve: bool = False
    has_states: bool = False


def layout_name(workspace: str, needs: LayoutNeeds, is_large: bool) -> str:
    """Return the key in `USUAL` of the layout for the workspace "watch" or "compare"."""
    if workspace == "compare" and needs.is_study:
        name = "testbeds" if needs.sweeps_only_testbeds else "study"
    elif workspace == "watch" and needs.has_context:
        name = "watch with a context"
    elif workspace == "watch" and needs.has_states:
        name = "watch with states"
    elif workspace == "watch" and needs.plays_settings:
        name = "watch settings"
    elif workspace == "watch" and needs.is_curve:
        name = "watch on a curve"
    elif needs.has_stops:
        name = f"{workspace} with stops"
    else:
        name = workspace
    if not needs.has_truth and f"{name} on a log" in USUAL:
        return f"{name} on a log"
    return f"large {name}" if is_large else name
