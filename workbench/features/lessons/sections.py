"""Splits a lesson's Markdown at its headings and its includes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from workbench.base.declare import InputError
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.includes import Include, includes_in
from workbench.features.lessons.prose import line_of, markdown
from workbench.features.lessons.scene_settings import SCENE_KEYS
from workbench.features.lessons.settings import Settings

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

LONGEST_TITLE = 200
# A line that is meant as a heading, even if Markdown takes it for text.
_HEADING = re.compile(r"[\s\u200b\ufeff]*#{2,3}(?!#)")
_SETTING = re.compile(rf"\s*\[?(?:{'|'.join(SCENE_KEYS)})\s*[=.\]]")


def holds_settings(node: "Node") -> bool:
    """Tell whether a node is a block of TOML."""
    return node.type == "fence" and re.findall(r"\w+", node.info.lower())[:1] == ["toml"]


@dataclass
class HeadedSection:
    """A heading or an include, and what follows it up to the next."""

    level: int
    title: str
    line: int
    nodes: list["Node"] = field(default_factory=list)
    include: Include | None = None

    def take_settings(self) -> Settings:
        """Remove the block of settings from the section's nodes, and return it parsed."""
        blocks = [one for one in self.nodes if holds_settings(one)]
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


def sections_of(text: str) -> list[HeadedSection]:
    """Return a lesson's sections in order. The first is that of its title."""
    from markdown_it.tree import SyntaxTreeNode

    sections: list[HeadedSection] = []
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
            sections.append(HeadedSection(int(node.tag[1]), title, line_of(node)))
        elif sections and (includes := includes_in(node)):
            sections += [HeadedSection(2, "", one.line, include=one) for one in includes]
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
