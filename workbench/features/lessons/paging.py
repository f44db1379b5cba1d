"""Breaks a scene's text into pages that fit a projector's screen, so that none needs scrolling."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.features.lessons.prose import LatexFormula, Passage, Prose, SliderPlace

Block = Passage | SliderPlace
# What it costs to start a page between two blocks. One more page costs 1.
FREE, AWKWARD, BAD, WORST = 0.0, 0.9, 2.0, 10.0
# What a full page costs. Any such cost spreads the text evenly; the larger one also splits a page
# that is nearly full.
DENSE, AIRY = 1.0, 3.2
_OVERLAP = 0.2  # the share of a page that is shown again, where one block needs several
_TAG = re.compile(r'<(/?)(?!br>)(\w+)(?: start="(\d+)")?[^<>]*>')


@dataclass(frozen=True)
class TextPage:
    """The blocks on one page. A block that is taller than a page is moved up by `offset`."""

    blocks: tuple[int, ...]
    offset: int = 0


def blocks_of(prose: Prose) -> list[Block]:
    """Split prose into its paragraphs, formulas, tables, list entries and sliders."""
    blocks: list[Block] = []
    for part in prose:
        if isinstance(part, SliderPlace):
            blocks.append(part)
        else:
            blocks += [entry for block in _outermost(part) for entry in _entries(block)]
    return blocks


def _outermost(passage: Passage) -> Iterator[Passage]:
    """Split a passage into its top-level HTML elements. Each tag is a separate piece in it."""
    depth = first = 0
    for end, piece in enumerate(passage.pieces, 1):
        if isinstance(piece, str) and (tag := _TAG.fullmatch(piece)):
            depth += -1 if tag[1] else 1
        if depth == 0:
            yield Passage(passage.pieces[first:end])
            first = end


def _entries(block: Passage) -> Iterator[Passage]:
    """Yield each entry of a list as a list of one, and any other block as it is."""
    tag = _TAG.fullmatch(_opening(block))
    if not tag or tag[2] not in ("ul", "ol"):
        yield block
        return
    for number, entry in enumerate(_outermost(Passage(block.pieces[1:-1])), int(tag[3] or 1)):
        opening = f'<ol start="{number}">' if tag[2] == "ol" else "<ul>"
        yield Passage((opening, *entry.pieces, block.pieces[-1]))


def _opening(block: Block) -> str:
    first = block.pieces[0] if isinstance(block, Passage) else ""
    return first if isinstance(first, str) else ""


def _is_entry(block: Block) -> bool:
    return _opening(block).startswith(("<ul", "<ol"))


def break_costs(blocks: Sequence[Block]) -> list[float]:
    """Return the penalty for a page break before each block. `paged` minimises their sum."""
    costs = [FREE] if blocks else []
    for before, block in itertools.pairwise(blocks):
        if isinstance(before, SliderPlace):
            costs.append(BAD)  # a slider belongs with the numbers that it changes
        elif isinstance(block, SliderPlace):
            costs.append(BAD if _introduces(before) else AWKWARD)
        elif _is_entry(block):
            costs.append(AWKWARD if _is_entry(before) else BAD)
        else:
            costs.append(BAD if _continues(block) else FREE)
    live = [at for at, block in enumerate(blocks) if _has_live_numbers(block)]
    sliders = [at for at, block in enumerate(blocks) if isinstance(block, SliderPlace)]
    if live and sliders:  # here the numbers come before the last slider, not after it
        for at in range(live[-1] + 1, sliders[-1] + 1):
            costs[at] = BAD
    return costs


def _has_live_numbers(block: Block) -> bool:
    return isinstance(block, Passage) and any(block.live_numbers())


def is_formula(block: Block) -> bool:
    """Tell whether a block is a formula on a line of its own."""
    return isinstance(block, Passage) and isinstance(block.pieces[0], LatexFormula)


def _introduces(block: Passage) -> bool:
    return any(isinstance(piece, str) and piece.endswith(":") for piece in block.pieces[-2:])


def _continues(block: Passage) -> bool:
    """Tell whether a block continues the one before, as a formula, table or half sentence does."""
    first, *rest = block.pieces
    if is_formula(block) or first == "<table>":
        return True
    return bool(rest) and isinstance(rest[0], str) and rest[0][:1].islower()


def paged(
    heights: Sequence[int], costs: Sequence[float], room: int, gap: int, full: float
) -> list[TextPage]:
    """Split blocks into pages, so that the total penalty for breaks and full pages is least.

    Args:
        heights: the height of each block.
        costs: what it costs to start a page with each.
        room: the height of a page.
        gap: the space between two blocks.
        full: what a full page costs, which is `DENSE` or `AIRY`.
    """
    best: list[tuple[float, list[range]]] = [(0.0, [])]  # for the first so many blocks
    for end in range(1, len(heights) + 1):
        options: list[tuple[float, list[range]]] = []
        for first in reversed(range(end)):
            height = sum(heights[first:end]) + gap * (end - first - 1)
            if height > room and options:
                break
            cost = best[first][0] + costs[first] + 1 + full * (height / room) ** 2
            options.append((cost, [*best[first][1], range(first, end)]))
        best.append(min(options, key=lambda option: option[0]))
    pages = []
    for blocks in best[-1][1]:
        excess = max(heights[blocks[0]] - room, 0)
        turns = math.ceil(excess / ((1 - _OVERLAP) * room))
        offsets = (excess * turn // max(turns, 1) for turn in range(turns + 1))
        pages += [TextPage(tuple(blocks), offset) for offset in offsets]
    return pages
