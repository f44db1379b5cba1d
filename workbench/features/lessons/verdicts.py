"""Judges a student's prediction."""

from dataclasses import dataclass

from workbench.features.lessons.answers import StudentAnswer
from workbench.features.lessons.lesson import AnswerChoice, Scene
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.shapes import BEND, CLOSE, NEAR, Outline
from workbench.features.lessons.sketch import Sketch, is_enough
from workbench.figures.figure import Figure
from workbench.figures.theme import Theme


@dataclass(frozen=True)
class PredictionVerdict:
    """Whether a prediction was right, with a sentence that says so."""

    words: str
    is_right: bool


def right_colour(theme: Theme) -> str:
    """Return the green that marks a right answer or a finished scene."""
    return "#5fd0a0" if theme.dark else "#0b7a53"


def chosen(scene: Scene, answer: StudentAnswer) -> AnswerChoice | None:
    """Return the choice that the student picked, or None."""
    return next((choice for choice in scene.choices if choice.source == answer.choice), None)


def verdict(scene: Scene, answer: StudentAnswer, content: SceneContent) -> PredictionVerdict | None:
    """Judge the prediction, or return None if there is none to judge.

    `content` must have been worked out with the sliders at their starting values.
    """
    if choice := chosen(scene, answer):
        is_right = content.right[scene.choices.index(choice)]
        return PredictionVerdict(scene.wording.right if is_right else scene.wording.wrong, is_right)
    if scene.sketch and is_enough(answer.sketch):
        return _sketch_verdict(scene, answer.sketch, content.figures[0])
    return None


def _sketch_verdict(scene: Scene, sketch: Sketch, figure: Figure) -> PredictionVerdict | None:
    """Judge a sketch by its shape. Return None if the real curve has no clear shape."""
    real, drawn = Outline.of_curve(figure, scene.sketch), Outline.of_sketch(figure, sketch)
    if real is None or drawn is None or not real.is_clear:
        return None
    moves = real.directions()
    if drawn.directions() != moves or (len(moves) == 1 and abs(drawn.bend() - real.bend()) > BEND):
        return PredictionVerdict(scene.wording.wrong_shape, False)
    if len(moves) == 2 and abs(drawn.turn() - real.turn()) > NEAR:
        return PredictionVerdict(scene.wording.wrong_turn, False)
    if drawn.gap_to(real) > CLOSE:
        return PredictionVerdict(scene.wording.wrong_height, False)
    return PredictionVerdict(scene.wording.right_shape, True)
