"""Reads a lesson's file into a `Lesson`: its headings, its settings and its questions."""

import functools
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.declare import InputError, nearest
from workbench.base.declare.errors import quoted
from workbench.base.files import decoded
from workbench.features.lessons.colouring import with_steady_colours
from workbench.features.lessons.covers import cover
from workbench.features.lessons.drawing import LessonDrawing
from workbench.features.lessons.expression import LessonExpression
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.includes import Include, Includer, includes_in
from workbench.features.lessons.lesson import AnswerChoice, Lesson, Scene
from workbench.features.lessons.prose import ProseReader, SliderPlace, line_of, markdown
from workbench.features.lessons.questions import (
    MOST_QUESTIONS,
    Question,
    QuestionText,
    read_question,
    refuse_shown_answers,
)
from workbench.features.lessons.scene_settings import SCENE_KEYS, SceneSettings
from workbench.features.lessons.settings import NUMBER, TEXT, Settings
from workbench.features.lessons.wording import Wording
from workbench.figures.theme import LIGHT

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

FORMAT = 1
LARGEST_FILE = 300_000
MOST_SCENES = 60
MOST_CHOICES = 8
LONGEST_TITLE = 200
MOST_INSERTS = 200
PARTS = ("Predict", "Reveal", "Question", "Explain")
_CHOICE = re.compile(r"(?si)\[([\sx])\]\s(.*?)(?:\{\{\s*if\s([^{}]+)\}\})?")
# A line that is meant as a heading, even if Markdown takes it for text.
_HEADING = re.compile(r"[\s\u200b\ufeff]*#{2,3}(?!#)")
_SETTING = re.compile(rf"\s*\[?(?:{'|'.join(SCENE_KEYS)})\s*[=.\]]")


def _source(block: "Node") -> str:
    """Return a block's text as it is written, without the marks around it."""
    parts = (node for node in block.walk() if node.type in ("inline", "math_block", "fence"))
    return "\n".join(node.content for node in parts)


def _holds_settings(node: "Node") -> bool:
    return node.type == "fence" and re.findall(r"\w+", node.info.lower())[:1] == ["toml"]


@dataclass
class _HeadedSection:
    """A heading or an include, and what follows it up to the next."""

    level: int
    title: str
    line: int
    nodes: list["Node"] = field(default_factory=list)
    include: Include | None = None

    def take_settings(self) -> Settings:
        """Remove the block of settings from the section's nodes, and return it parsed."""
        blocks = [one for one in self.nodes if _holds_settings(one)]
        if len(blocks) > 1:
            raise LessonError(line_of(blocks[1]), "one block of settings is enough: join them")
        if not blocks:
            self._refuse_unmarked_settings()
            return Settings(lines={(): self.line})
        self.nodes.remove(blocks[0])
        return Settings.parse(blocks[0].content, line_of(blocks[0]) + 1)

    def _refuse_unmarked_settings(self) -> None:
        """Refuse settings that lack ```toml. They would be shown as text and have no effect."""
        for node in self.nodes:
            if node.type == "fence" and not node.info.strip() and _SETTING.match(node.content):
                reason = "this looks like settings: open the block with ```toml, or with ```text"
                raise LessonError(line_of(node), reason)


def read_lesson(path: Path, includer: Includer | None = None) -> Lesson:
    """Read a lesson's file. An error names the file and the line."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        return parse_lesson(lesson_text(content), path, includer)
    except InputError as error:
        error.source = str(path)
        raise


@functools.cache
def read_built_in(path: Path) -> Lesson:
    """Read a built-in lesson's file, which never changes."""
    return read_lesson(path)


def lesson_text(content: bytes) -> str:
    """Decode a lesson's file, with plain line ends."""
    if len(content) > LARGEST_FILE:
        raise InputError(f"is larger than the limit of {LARGEST_FILE // 1000} kB for a lesson")
    text = decoded(content)
    if text is None or "\0" in text:
        raise InputError("is not a text file, so not a lesson")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_lesson(text: str, path: Path, includer: Includer | None = None) -> Lesson:
    """Read a lesson's text. `path` is its file, from whose folder it may read data files."""
    head, *rest = _sections(text)
    shared = head.take_settings()
    _check_format(shared)
    shared.allow("format", "chapter", "experiment", "cover", "words")
    groups: list[list[_HeadedSection]] = []
    for section in rest:
        if section.level == 2:
            groups.append([section])
        elif section.level == 3 and groups:
            groups[-1].append(section)
        else:
            reason = "after the title, headings are ## for a scene and ### for a part of one"
            raise LessonError(section.line, reason)
    if not groups:
        raise LessonError(head.line, "the lesson has no scene: start one with ## and its title")
    if len(head.nodes) > 1 or any(node.type != "paragraph" for node in head.nodes):
        reason = "before the first scene there is room for one paragraph, the summary"
        raise LessonError(line_of(head.nodes[-1]), reason)
    includer = includer or Includer(read_lesson, read_built_in, (Path(os.path.realpath(path)),))
    scenes, files = _scenes(groups, shared, path.absolute().parent, includer)
    lesson = Lesson(
        path=path,
        title=head.title,
        summary=" ".join(head.nodes[0].children[0].content.split()) if head.nodes else "",
        chapter=shared.value("chapter", TEXT),
        cover=LessonDrawing.read(shared.table("cover"), ()) if "cover" in shared.data else None,
        scenes=with_steady_colours(scenes),
        files=tuple(dict.fromkeys(files)),
        wording=Wording.read(shared.table("words")),
    )
    cover(lesson, LIGHT)  # so that a faulty one is refused here, and not in a gallery
    return lesson


def _scenes(
    groups: Sequence[Sequence[_HeadedSection]], shared: Settings, folder: Path, includer: Includer
) -> tuple[list[Scene], list[Path]]:
    """Return a lesson's own and included scenes, and the files in its folder that they need."""
    scenes: list[Scene] = []
    files: list[Path] = []
    for head, *parts in groups:
        if head.include is None:
            added = [_scene([head, *parts], shared, folder)]
            files += added[0].files
        elif head.nodes or parts:
            line = line_of(head.nodes[0]) if head.nodes else parts[0].line
            raise LessonError(line, "this follows an include, so it needs a ## scene of its own")
        else:
            added, needed = includer.take(head.include, folder)
            files += needed
        for scene in added:
            if any(scene.title == earlier.title for earlier in scenes):
                raise LessonError(head.line, f"another scene is called {quoted(scene.title)}")
            scenes.append(scene)
        if len(scenes) > MOST_SCENES:
            raise LessonError(head.line, f"a lesson may have at most {MOST_SCENES} scenes")
    return scenes, files


def _sections(text: str) -> list[_HeadedSection]:
    from markdown_it.tree import SyntaxTreeNode

    sections: list[_HeadedSection] = []
    lines = text.split("\n")
    try:
        nodes = SyntaxTreeNode(markdown().parse(text)).children
    except RecursionError:
        raise InputError("has emphasis nested too deeply to read") from None
    nodes = [node for node in nodes if node.type != "front_matter"]
    for node in nodes:
        _check_block(node, lines)
        if node.type == "heading":
            title = " ".join(node.children[0].content.split())
            if not 0 < len(title) <= LONGEST_TITLE:
                reason = f"a heading needs a title of at most {LONGEST_TITLE} characters"
                raise LessonError(line_of(node), reason)
            sections.append(_HeadedSection(int(node.tag[1]), title, line_of(node)))
        elif sections and (includes := includes_in(node)):
            sections += [_HeadedSection(2, "", one.line, include=one) for one in includes]
        elif sections:
            sections[-1].nodes.append(node)
        else:
            break
    if not sections or sections[0].level != 1:
        raise LessonError(line_of(nodes[0]) if nodes else 1, "a lesson starts with # and its title")
    return sections


def _check_block(node: "Node", lines: Sequence[str]) -> None:
    """Refuse a slip that would hide a scene, or show its Reveal before the run."""
    first, end = node.map or (0, 0)
    if node.type == "fence":
        is_closed = lines[end - 1].strip().startswith(node.markup)
        if not is_closed and any(map(_HEADING.match, lines[first:end])):
            raise LessonError(first + 1, f"this block opens with {node.markup} but never closes")
    elif node.type not in ("heading", "math_block"):
        fences = (one.map for one in node.walk() if one.type == "fence" and one.map)
        fenced = {at for span in fences for at in range(*span)}
        for at in range(first, end):
            if at not in fenced and _HEADING.match(lines[at]):
                reason = "a heading starts its line, and has an ordinary space after its # signs"
                raise LessonError(at + 1, reason)


def _check_format(shared: Settings) -> None:
    version = shared.value("format", NUMBER, FORMAT)
    if version != FORMAT:
        newer = "is from a newer Bandit Workbench; update to open it"
        reason = newer if version > FORMAT else "is unknown"
        raise shared.fault("format", f"{version:g} {reason} (this one reads format {FORMAT})")


def _part_name(section: _HeadedSection) -> str:
    """Return which part a section is. A question's own title follows a colon."""
    name = section.title.partition(":")[0].strip().capitalize()
    return name if name == "Question" else section.title.capitalize()


def _parts(sections: Sequence[_HeadedSection]) -> dict[str, _HeadedSection]:
    """Return a scene's Predict, Reveal and Explain sections by name, and check all parts' order."""
    parts: dict[str, _HeadedSection] = {}
    for section in sections:
        name = _part_name(section)
        if name not in PARTS:
            raise LessonError(section.line, f"unknown part {quoted(name)}; {nearest(name, PARTS)}")
        is_repeated = name in parts and name != "Question"
        if is_repeated or any(PARTS.index(earlier) > PARTS.index(name) for earlier in parts):
            raise LessonError(section.line, f"the parts come once, in the order {', '.join(PARTS)}")
        if not section.nodes:
            raise LessonError(section.line, f"{name} has no text")
        for node in section.nodes:
            if _holds_settings(node) and name != "Question":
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


def _written(part: _HeadedSection | None, choices: Sequence[AnswerChoice] = ()) -> str:
    """Return a part's words, however its lines are broken and its choices are ordered."""
    texts = map(_source, part.nodes if part else ())
    return " ".join(" ".join([*texts, *sorted(choice.source for choice in choices)]).split())


def _graded(sections: Sequence[_HeadedSection], settings: SceneSettings) -> tuple[Question, ...]:
    """Read the questions that earn points."""
    questions: list[Question] = []
    stops = {name: slider.stops() for name, slider in settings.sliders.items()}
    for section in (one for one in sections if _part_name(one) == "Question"):
        title = section.title.partition(":")[2].strip()
        if not title or title in (*PARTS, *(earlier.title for earlier in questions)):
            reason = "a question needs a title of its own, as in ### Question: The best ε"
            raise LessonError(section.line, reason)
        if len(questions) == MOST_QUESTIONS:
            raise LessonError(section.line, f"a scene may have at most {MOST_QUESTIONS} questions")
        table = section.take_settings()
        if not section.nodes:
            raise LessonError(section.line, "this question has no text")
        words = ProseReader(settings.known).passage(section.nodes)
        text = QuestionText(title, section.line, words, _written(section))
        questions.append(read_question(text, table, settings.known, stops))
    return tuple(questions)


def _scene(sections: Sequence[_HeadedSection], shared: Settings, folder: Path) -> Scene:
    head = sections[0]
    parts = _parts(sections[1:])
    settings = SceneSettings(head.take_settings(), shared, folder)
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
        wording=Wording.read(shared.table("words")),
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
    """Refuse a slider that is unknown, or that is not placed once and at a fit place."""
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
