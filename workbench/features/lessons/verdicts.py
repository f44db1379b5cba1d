"""How a prediction fared, in words."""

from dataclasses import dataclass

from workbench.features.lessons.answers import Answer
from workbench.features.lessons.lesson import Choice, Scene
from workbench.features.lessons.showing import Showing
from workbench.features.lessons.sketch import distance

_CLOSE = 0.08  # of the plot's height


@dataclass(frozen=True)
class Verdict:
    words: str
    is_right: bool


def chosen(scene: Scene, answer: Answer) -> Choice | None:
    return next((choice for choice in scene.choices if choice.source == answer.choice), None)


def verdict(scene: Scene, answer: Answer, showing: Showing) -> Verdict | None:
    """None if nothing was predicted. `showing` has the sliders where they start."""
    if choice := chosen(scene, answer):
        is_right = showing.right[scene.choices.index(choice)]
        return Verdict("As you predicted." if is_right else "Not what you predicted.", is_right)
    gap = distance(answer.sketch, showing.figures[0], scene.sketch) if scene.sketch else None
    if gap is None:
        return None
    opening = "A close sketch: off" if gap < _CLOSE else "Your sketch is off"
    return Verdict(f"{opening} by {gap:.0%} of the plot's height.", gap < _CLOSE)
