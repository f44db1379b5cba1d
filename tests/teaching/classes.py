"""Made-up students who hand in their homework, for tests and benchmarks."""

from pathlib import Path

import numpy as np

from workbench.features.lessons.answers import GradedAnswer, LessonAnswers, StudentAnswer
from workbench.features.lessons.painting.hand_in import save_hand_in
from workbench.features.lessons.questions import Goal

HOMEWORK = Path(__file__).parents[1] / "formats" / "hand-ins" / "1" / "homework.md"


def hand_in(lesson, student, path, number="", graded=None, **by_scene):
    """Store a student's answers and hand them in, as the window does.

    `graded` holds a text or the sliders' values by the question's title. `scene_1` and so on hold
    the other fields of a scene's answer. A scene with neither is not run.
    """
    answers = LessonAnswers(lesson, student)
    for at, scene in enumerate(lesson.scenes, 1):
        given = {
            one.title: GradedAnswer(
                one.source,
                answers.seed,
                **{"sliders" if isinstance(one, Goal) else "typed": graded[one.title]},
            )
            for one in scene.graded
            if one.title in (graded or {})
        }
        if given or f"scene_{at}" in by_scene:
            answer = StudentAnswer(has_run=True, graded=given, **by_scene.get(f"scene_{at}", {}))
            answers.change(scene, answers[scene], answer)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_hand_in(answers, number, path)
    return path


def sketch_of(curve, low, high):
    x = np.linspace(low, high, 61)
    return np.column_stack([x, np.broadcast_to(curve(x), x.shape)]).tolist()
