"""Splits a lesson's Markdown at its headings and its includes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from workbench.base.declare import InputError
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.includes import Include, includes_in
from workbench.features.lessons.prose import line_of, markdown
from workbench.features.lessons.settings import Settings

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

LONGEST_TITLE = 200
# A line that is meant as a heading, even if Markdown takes it for text.
_HEADING = re.compile(r"[\s\u200b\ufeff]*#{2,3}(?!#)")
# Other Markdown makes a heading of the text above such a line.
_UNDERLINE = re.compile(r"\s*(-{2,}|={2,})\s*")


def is_toml(node: "Node") -> bool:
    """Tell whether a node is a block that opens with exactly ```toml, and so holds settings."""
    return node.type == "fence" and node.info.strip() == "toml"


def _sets_any(block: "Node", keys: Sequence[str]) -> bool:
    """Tell whether a line of a code block sets one of these TOML keys."""
    return bool(re.search(rf"(?m)^\s*\[*(?:{'|'.join(keys)})\s*[=.\]]", block.content))


def _language(block: "Node") -> str:
    """Return the language of a code block, such as "toml" for ```TOML or {.toml}, or else ""."""
    return next(iter(re.findall(r"\w+", block.info.lower())), "")


@dataclass
class HeadedSection:
    """A heading or an include line, with the Markdown that follows it up to the next heading."""

    level: int
    title: str
    line: int
    nodes: list["Node"] = field(default_factory=list)
    include: Include | None = None
    # Text that was probably meant as a heading or as settings. It may also be meant as it stands,
    # so the lesson still opens.
    warnings: list[LessonError] = field(default_factory=list)

    def take_settings(self, keys: Sequence[str]) -> Settings:
        """Remove the block of settings from the section's nodes, and return it parsed.

        If no block opens with exactly ```toml, another spelling such as ```TOML counts too, but
        only if the block sets one of `keys`. Otherwise it is code for the student to read.
        """
        likely = [one for one in self.nodes if one.type == "fence" and _sets_any(one, keys)]
        blocks = list(filter(is_toml, self.nodes))
        blocks = blocks or [one for one in likely if _language(one) == "toml"][:1]
        if len(blocks) > 1:
            raise LessonError(line_of(blocks[1]), "one block of settings is enough: join them")
        if not blocks:
            reason = "this looks like settings: open the block with ```toml, or with ```text"
            self.warnings += [
                LessonError(line_of(one), reason) for one in likely if not _language(one)
            ]
            return Settings(lines={(): self.line})
        self.nodes.remove(blocks[0])
        return Settings.parse(blocks[0].content, line_of(blocks[0]) + 1)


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
            sections[-1].warnings += _hidden_headings(node, lines)
        else:
            break
    if not sections or sections[0].level != 1:
        raise LessonError(line_of(nodes[0]) if nodes else 1, "a lesson starts with # and its title")
    return sections


def _hidden_headings(node: "Node", lines: Sequence[str]) -> Iterator[LessonError]:
    """Yield a warning for a malformed heading, or an unclosed code block that hides headings."""
    first, end = node.map or (0, 0)
    if node.type == "fence":
        is_closed = lines[end - 1].strip().startswith(node.markup)
        if not is_closed and any(map(_HEADING.match, lines[first:end])):
            yield LessonError(first + 1, f"this block opens with {node.markup} but never closes")
    elif node.type not in ("heading", "math_block"):
        fences = (one.map for one in node.walk() if one.type == "fence" and one.map)
        fenced = {at for span in fences for at in range(*span)}
        for at in range(first, end):
            if at not in fenced and _HEADING.match(lines[at]):
                reason = "a heading starts its line, and has an ordinary space after its # signs"
                yield LessonError(at + 1, reason)
            elif node.type == "paragraph" and at > first and _UNDERLINE.fullmatch(lines[at]):
                yield LessonError(at + 1, "underlining makes no heading: start it with # signs")
