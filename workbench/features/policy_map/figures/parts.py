"""Helpers for every form of the policy map: colours, captions, hover text and tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench.base.data_table import Table, table
from workbench.features.policy_map.slices import Slice
from workbench.figures.marks import Mark
from workbench.figures.readout import Phrase
from workbench.figures.scale import Axis
from workbench.figures.theme import Theme, blend, hue
from workbench.figures.watched import main_arms
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import ContextUse, View
from workbench.results.watch import Watch
from workbench.testbeds.problem import Feature

TITLE = "Policy map"
PALEST = 0.3  # the strength of an arm's colour where the agent has no confidence in it
BLIND = "It ignores the context, so it would pull the same arm everywhere."
HIDDEN = "What your code would pull elsewhere is unknown."


def blank(theme: Theme) -> str:
    """Return the background colour for an uncoloured cell of a table."""
    return blend(theme.paper, theme.ink, 0.045)


def axis_of(feature: Feature) -> Axis:
    """Return the axis for a feature, in the user's units."""
    low, high = feature.unscaled(np.array([feature.low, feature.high])).tolist()
    margin = 0.004 * (high - low)  # so that a round number just outside the data still gets a tick
    return Axis(feature.name, (low - margin, high + margin), grid=False)


def held_text(where: Slice) -> str:
    """Return a caption about the features that the map holds fixed, or "" if there are none."""
    others = [one for at, one in enumerate(where.features) if at not in where.axes]
    if not others:
        return ""
    if any(one.is_text for one in others):
        return "Other numbers are held at their means, and text at its commonest value."
    if len(others) == 1:
        return f"{others[0].name} is held at its mean."
    return f"The other {len(others):,} features are held at their means."


def colour_text(watch: Watch, use: ContextUse) -> str:
    """Return a sentence on what the map's colours mean for this agent."""
    if use is ContextUse.BLIND:
        return BLIND
    if use is ContextUse.HIDDEN:
        return HIDDEN
    if use is ContextUse.ORACLE:
        return "Colour: the arm it would pull."
    if use is ContextUse.REGRESSION and watch.cell.agent.traits.adds_bonus:
        return "Colour: the arm it would pull; fainter where it doubts."
    return "Colour: the arm it thinks best; fainter where it doubts."


def arm_phrases(watch: Watch, view: View, truth: Floats) -> list[Phrase]:
    """Return the hover text: a line per arm with its estimate, uncertainty and true mean."""
    names = watch.cell.testbed.arm_names()
    phrases = []
    has_estimates, has_truth = np.isfinite(view.estimates).any(), np.isfinite(truth).any()
    for arm in main_arms(watch)[0]:
        parts: dict[str, Floats] = {}
        if has_estimates:
            parts["estimate {}"] = view.estimates[:, arm]
        if view.bonuses is not None:
            parts["bonus {}"] = view.bonuses[:, arm]
        elif has_estimates and view.high is not view.low:
            parts["doubt ±{}"] = (view.high[:, arm] - view.low[:, arm]) / 2
        if has_truth:
            parts["truth {}"] = truth[:, arm]
        if parts:
            key = Mark(colour=hue(arm))
            phrases.append(Phrase("{}: " + ", ".join(parts), (names[arm], *parts.values()), key))
    return phrases


def view_table(
    names: Sequence[str], places: Mapping[str, Any], view: View, truth: Floats
) -> list[Table]:
    """Return a table of the agent's estimates and the true means, with a row per context.

    `places` has the columns that identify each context. Where arms tie, `favoured_arm` is 0.
    """
    favoured = view.favoured
    columns = dict(places)
    columns["favoured_arm"] = favoured + 1
    columns["favoured_arm_name"] = np.array([*names, ""], object)[favoured]
    columns["sureness"] = view.sureness
    groups = {"estimate": view.estimates, "low": view.low, "high": view.high}
    if view.bonuses is not None:
        groups["bonus"] = view.bonuses
    for name, values in (groups | {"truth": truth}).items():
        columns |= {f"{name}_{arm + 1}": column for arm, column in enumerate(values.T)}
    return [table(len(favoured), columns)]
