"""Gives each agent one colour for the whole of a lesson, whichever others share its scene."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from workbench.features.lessons.lesson import Scene
from workbench.figures.theme import AGENT_COLOURS


def _agents(scene: Scene) -> list[Any]:
    listed = scene.template.data.get("agents") if scene.template else None
    return listed if isinstance(listed, list) else []


def _identity(agent: Any) -> str:
    """Return a key that identifies an agent across scenes: its name, or else all its settings."""
    return repr(agent.get("name") or agent if isinstance(agent, dict) else agent)


def with_steady_colours(scenes: Sequence[Scene]) -> tuple[Scene, ...]:
    """Return the scenes with one colour for each agent. Agents that share a scene differ."""
    casts = [[_identity(agent) for agent in _agents(scene)] for scene in scenes]
    colours = {
        _identity(agent): agent["colour"].lower()
        for scene in scenes
        for agent in _agents(scene)
        if isinstance(agent, dict) and isinstance(agent.get("colour"), str)
    }
    for name in (name for cast in casts for name in cast):
        taken = {colours.get(other) for cast in casts if name in cast for other in cast}
        if free := [colour for colour in AGENT_COLOURS if colour not in taken]:
            colours.setdefault(name, free[0])
    coloured = []
    for scene, cast in zip(scenes, casts, strict=True):
        chosen = [colours.get(name) for name in cast]
        if len(set(chosen)) < len(chosen):  # identical agents, or equal colours set in the file
            chosen = []
        template = scene.template and replace(scene.template, colours=tuple(chosen))
        coloured.append(replace(scene, template=template))
    return tuple(coloured)
