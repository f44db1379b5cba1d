"""Judges a student's prediction."""

from dataclasses import dataclass

from workbench.features.lessons.answers import StudentAnswer
from workbench.features.lessons.lesson import AnswerChoice, Scene
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.sketch import distance

_CLOSE = 0.08  # a sketch is close if it is off by less than this share of the plot's height


@dataclass(frozen=True)
class PredictionVerdict:
    """Whether a prediction was right, with a sentence that says so."""

    words: str
    is_right: bool


def chosen(scene: Scene, answer: StudentAnswer) -> AnswerChoice | None:
    """Return the choice that the student picked, or None."""
    return next((choice for choice in scene.choices if choice.source == answer.choice), None)


def verdict(scene: Scene, answer: StudentAnswer, content: SceneContent) -> PredictionVerdict | None:
    """Judge the prediction, or return None if there is none.

    `content` must have been worked out with the sliders at their first values.
    """
    if choice := chosen(scene, answer):
        is_right = content.right[scene.choices.index(choice)]
        return PredictionVerdict(
            "As you predicted." if is_right else "Not what you predicted.", is_right
        )
    gap = distance(answer.sketch, content.figures[0], scene.sketch) if scene.sketch else None
    if gap is None:
        return None
    opening = "A close sketch: off" if gap < _CLOSE else "Your sketch is off"
    return PredictionVerdict(f"{opening} by {gap:.0%} of the plot's height.", gap < _CLOSE)
