"""Reads one scene: its opening, and its Predict, Reveal, Question and Explain parts."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.declare import nearest
from workbench.base.declare.errors import quoted
from workbench.features.lessons.expression import LessonExpression
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.lesson import AnswerChoice, Scene
from workbench.features.lessons.prose import ProseReader, SliderPlace, line_of
from workbench.features.lessons.questions import (
    MOST_QUESTIONS,
    QUESTION_KEYS,
    Question,
    QuestionText,
    read_question,
    refuse_shown_answers,
)
from workbench.features.lessons.scene_settings import SCENE_KEYS, SceneSettings
from workbench.features.lessons.sections import HeadedSection, is_toml
from workbench.features.lessons.settings import Settings

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

MOST_CHOICES = 8
MOST_INSERTS = 200
PARTS = ("Predict", "Reveal", "Question", "Explain")
_QUESTION = "### Question: The best ε"
_CHOICE = re.compile(r"(?si)\[([\sx])\]\s(.*?)(?:\{\{\s*if\s([^{}]+)\}\})?")


def _source(block: "Node") -> str:
    """Return a block's text as written, without Markdown's list markers and fences."""
    parts = (node for node in block.walk() if node.type in ("inline", "math_block", "fence"))
    return "\n".join(node.content for node in parts)


def _part_name(section: HeadedSection) -> str:
    """Return a part's name, such as "Reveal". For "Question: The best ε" that is "Question"."""
    name = section.title.capitalize()
    return "Question" if name.startswith("Question") else name


def _parts(sections: Sequence[HeadedSection]) -> dict[str, HeadedSection]:
    """Return a scene's Predict, Reveal and Explain sections by name, and check all parts' order."""
    parts: dict[str, HeadedSection] = {}
    for section in sections:
        name = _part_name(section)
        if name not in PARTS:
            reason = f"unknown part {quoted(section.title)}; {nearest(name, PARTS)}"
            raise LessonError(section.line, reason)
        is_repeated = name in parts and name != "Question"
        if is_repeated or any(PARTS.index(earlier) > PARTS.index(name) for earlier in parts):
            raise LessonError(section.line, f"the parts come once, in the order {', '.join(PARTS)}")
        if not section.nodes:
            raise LessonError(section.line, f"{name} has no text")
        for node in section.nodes:
            if is_toml(node) and name != "Question":
                raise LessonError(line_of(node), "a scene's settings go before its first ###")
        parts[name] = section
    if "Predict" in parts and "Reveal" not in parts:
        raise LessonError(parts["Predict"].line, "a prediction needs a ### Reveal after it")
    return parts


def _choices(listed: "Node", known: Collection[str]) -> tuple[AnswerChoice, ...]:
    choices: list[AnswerChoice] = []
    reader = ProseReader(known)
    for item in listed.children:
        line = line_of(item)
        is_text = bool(item.children) and item.children[0].type == "paragraph"
        found = _CHOICE.fullmatch(item.children[0].children[0].content) if is_text else None
        if not found:
            raise LessonError(line, "a choice starts with - [ ], or with - [x] if it is right")
        condition = LessonExpression(found[3], line, known) if found[3] else None
        source = found[2].strip()
        if not source or source in [choice.source for choice in choices]:
            raise LessonError(line, "each choice needs words of its own")
        words = reader.phrase(source, line)
        reply = reader.passage(item.children[1:])
        choices.append(AnswerChoice(source, words, found[1] in "xX", condition, reply))
    if not 2 <= len(choices) <= MOST_CHOICES:
        raise LessonError(line_of(listed), f"a question has from 2 to {MOST_CHOICES} choices")
    if not any(choice.is_marked for choice in choices):
        raise LessonError(line_of(listed), "mark the right choice with [x]")
    return tuple(choices)


def _written(part: HeadedSection | None, choices: Sequence[AnswerChoice] = ()) -> str:
    """Return a part's text in a form that ignores line breaks and the order of its choices."""
    texts = map(_source, part.nodes if part else ())
    return " ".join(" ".join([*texts, *sorted(choice.source for choice in choices)]).split())


def _graded(sections: Sequence[HeadedSection], settings: SceneSettings) -> tuple[Question, ...]:
    """Read the questions that earn points."""
    questions: list[Question] = []
    stops = {name: slider.stops() for name, slider in settings.sliders.items()}
    for section in (one for one in sections if _part_name(one) == "Question"):
        word, _, title = (part.strip() for part in section.title.partition(":"))
        if (
            word.capitalize() != "Question"
            or not title
            or title in (*PARTS, *(earlier.title for earlier in questions))
        ):
            reason = f"a question needs a title of its own after a colon, as in {_QUESTION}"
            raise LessonError(section.line, reason)
        if len(questions) == MOST_QUESTIONS:
            raise LessonError(section.line, f"a scene may have at most {MOST_QUESTIONS} questions")
        table = section.take_settings(QUESTION_KEYS)
        if not section.nodes:
            raise LessonError(section.line, "this question has no text")
        words = ProseReader(settings.known).passage(section.nodes)
        text = QuestionText(title, section.line, words, _written(section))
        questions.append(read_question(text, table, settings.known, stops))
    return tuple(questions)


def read_scene(sections: Sequence[HeadedSection], shared: Settings, folder: Path) -> Scene:
    """Read a scene from its sections. `shared` are the settings of the lesson in `folder`."""
    head = sections[0]
    parts = _parts(sections[1:])
    table = head.take_settings(SCENE_KEYS)
    for key in table.data:
        if key in QUESTION_KEYS and key not in SCENE_KEYS:
            raise table.fault(key, f"belongs in a block under a heading such as {_QUESTION}")
    settings = SceneSettings(table, shared, folder)
    reader = ProseReader(settings.known)
    sketch = settings.keys.sketch
    question = None
    choices: tuple[AnswerChoice, ...] = ()
    if predict := parts.get("Predict"):
        if predict.nodes[-1].type == "bullet_list":
            choices = _choices(predict.nodes.pop(), settings.known)
        if bool(choices) == bool(sketch):
            reason = "a prediction either ends with a list of choices, or its scene sets sketch"
            raise LessonError(predict.line, reason)
        question = reader.passage(predict.nodes)
    elif sketch:
        raise settings.table.fault("sketch", "needs a ### Predict that asks for it")
    scene = settings.scene(
        title=head.title,
        line=head.line,
        opening=reader.prose(head.nodes),
        question=question,
        choices=choices,
        reveal=reader.prose(parts["Reveal"].nodes) if "Reveal" in parts else (),
        reflection=reader.passage(parts["Explain"].nodes) if "Explain" in parts else None,
        questions=(_written(predict, choices), _written(parts.get("Explain"))),
        graded=_graded(sections[1:], settings),
        warnings=tuple(str(one) for section in sections for one in section.warnings),
    )
    refuse_shown_answers(scene.graded, scene.live_numbers(), scene.values, scene.starts)
    _check_sliders(scene, settings.table)
    formulas = sum(len(passage.maths()) for passage in scene.all_passages())
    if formulas + len(scene.live_numbers()) > MOST_INSERTS:
        reason = f"a scene may have at most {MOST_INSERTS} formulas and live numbers; split it"
        raise LessonError(scene.line, reason)
    for passage in scene.passages_before():
        for live in passage.live_numbers():
            if scene.waits and settings.needs_run(live.expression):
                reason = "this number comes from the run, so it belongs in the Reveal"
                raise LessonError(live.expression.line, reason)
    return scene


def _check_sliders(scene: Scene, table: Settings) -> None:
    """Raise `LessonError` if a slider is unknown, missing, repeated, or placed before a Reveal."""
    placed = []
    for block in (*scene.opening, *scene.reveal):
        if not isinstance(block, SliderPlace):
            continue
        if block.name not in scene.sliders:
            hint = nearest(block.name, scene.sliders)
            raise LessonError(block.line, f"unknown slider {quoted(block.name)}; {hint}")
        if block.name in placed:
            raise LessonError(block.line, f"the slider {block.name} is in the text already")
        if scene.waits and block in scene.opening:
            reason = "this slider would change the question: put it in the Reveal"
            raise LessonError(block.line, reason)
        placed.append(block.name)
    for name in scene.sliders:
        if name not in placed:
            raise table.fault(("sliders", name), f"put {{{{slider {name}}}}} in the text")
