"""A lesson's text: Markdown, with formulas, live numbers and sliders in it."""

import functools
import html
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workbench.base.declare.errors import quoted
from workbench.base.declare.notation import Maths
from workbench.base.numerals import formatted, numeral
from workbench.base.spoken_maths import spoken
from workbench.features.lessons.expression import LessonExpression, Scope
from workbench.features.lessons.faults import LessonError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.tree import SyntaxTreeNode

Numbers = Mapping[str, str]  # the text of each live number, by its key
LONGEST_MATHS = 1000
DEEPEST_MATHS = 6
LIVE = re.compile(r"\{\{([^{}]{1,600})\}\}")
_STYLED = re.compile(r"(?s)(.*):\s*\.(\d)([f%])\s*")
_MACRO = re.compile(
    r"\\(?:[a-z]?def|let|(?:re)?new(?:command|environment)|Declare[A-Za-z]+)(?![A-Za-z])"
)
_BRACKET = re.compile(r"(\{|\\left\b|\\begin\b)|\}|\\right\b|\\end\b")
_PLACED = re.compile(r"\s*slider(\s|$)")
_INCLUDE = re.compile(r"(?i)\s*include\b")
_COMMAND = re.compile(r"\\(?!frac|sqrt)[A-Za-z]+")
_TAG = re.compile(r"<[^>]*>")
_LINE_END = re.compile(r"</(?:p|li|tr|pre)>|<br>")
_BETWEEN_CELLS = re.compile(r"</t[dh]>(?=<t[dh])")
_SLIDER = re.compile(r"\{\{\s*slider\s+(\S+?)\s*\}\}")


@dataclass(frozen=True, eq=False)
class LiveNumber:
    """A number or a word that is worked out as the scene runs."""

    expression: LessonExpression
    style: str  # such as ".1%"; with none, a few significant digits

    @property
    def key(self) -> str:
        """The key of this number's text in a `Numbers` mapping."""
        return f"{self.expression.text}:{self.style}"

    def text(self, scope: Scope) -> str:
        """Evaluate the expression, and format the result in `style`."""
        if isinstance(word := self.expression.value(scope), str):
            return word
        number = self.expression.number(scope)
        return formatted(number, f",{self.style}") if self.style else numeral(number)


@dataclass(frozen=True, eq=False)
class LatexFormula:
    """A formula, which may hold live numbers."""

    pieces: tuple[str | LiveNumber, ...]  # LaTeX
    display: bool  # on a line of its own
    line: int

    def latex(self, numbers: Numbers) -> str:
        """Return the formula's LaTeX, with the live numbers filled in."""
        return "".join(
            piece if isinstance(piece, str) else _as_latex(numbers[piece.key])
            for piece in self.pieces
        )


def _as_latex(number: str) -> str:
    return r"\text{" + number + "}"  # as maths, a sign or a comma would get space around it


def _in_signs(latex: str) -> str:
    """Convert LaTeX to plain text with Unicode symbols, such as ε for \\varepsilon."""
    from pylatexenc.latex2text import LatexNodes2Text  # slow to import

    def sign(command: re.Match[str]) -> str:
        found: str = LatexNodes2Text().latex_to_text(command[0])
        return found if len(found) == 1 else command[0]

    return str(Maths(_COMMAND.sub(sign, latex.replace(r"\dfrac", r"\frac"))))


@dataclass(frozen=True, eq=False)
class Passage:
    """A stretch of text with no slider in it."""

    pieces: tuple[str | LiveNumber | LatexFormula, ...]  # the strings are safe HTML

    def maths(self) -> list[LatexFormula]:
        """Return the passage's formulas."""
        return [piece for piece in self.pieces if isinstance(piece, LatexFormula)]

    def live_numbers(self) -> Iterator[LiveNumber]:
        """Yield the passage's live numbers, including those inside formulas."""
        for piece in self.pieces:
            inner = piece.pieces if isinstance(piece, LatexFormula) else [piece]
            yield from (one for one in inner if isinstance(one, LiveNumber))

    def html(self, numbers: Numbers, typeset: Callable[[str, bool], str]) -> str:
        """Return the passage as HTML. `typeset(latex, display)` gives each formula's HTML."""
        parts = []
        for piece in self.pieces:
            if isinstance(piece, LiveNumber):
                parts.append(f'<span class="live">{html.escape(numbers[piece.key])}</span>')
            elif isinstance(piece, LatexFormula):
                parts.append(typeset(piece.latex(numbers), piece.display))
            else:
                parts.append(piece)
        return "".join(parts)

    def spoken(self, numbers: Numbers) -> str:
        """Return the passage as plain text for a screen reader, with its formulas in words."""
        return self._plain(numbers, spoken)

    def written(self, numbers: Numbers) -> str:
        """Return the passage as one line of plain text, with symbols such as ε in formulas."""
        return " ".join(self._plain(numbers, _in_signs).split())

    def _plain(self, numbers: Numbers, write_formula: Callable[[str], str]) -> str:
        def formula(latex: str, display: bool) -> str:
            return html.escape(write_formula(latex)) + ("\n" if display else "")

        text = _BETWEEN_CELLS.sub(", ", self.html(numbers, formula))
        return html.unescape(_TAG.sub("", _LINE_END.sub("\n", text))).strip()


@dataclass(frozen=True)
class SliderPlace:
    """The place in the text at which a slider stands."""

    name: str
    line: int


Prose = tuple[Passage | SliderPlace, ...]


def passages(prose: Prose) -> list[Passage]:
    """Return the passages of some prose, without its sliders."""
    return [block for block in prose if isinstance(block, Passage)]


def _live_rule(state: "StateInline", silent: bool) -> bool:
    """Read {{…}} as one token, so that its stars and underscores are not taken for emphasis."""
    if not state.src.startswith("{{", state.pos):
        return False
    found = LIVE.match(state.src, state.pos, state.posMax)
    if not silent:
        state.push("live" if found else "unclosed", "", 0).content = found[1] if found else ""
    state.pos = found.end() if found else state.pos + 2
    return True


@functools.cache
def markdown() -> "MarkdownIt":
    """Return the parser. It reads no HTML, links or pictures, so text can load nothing."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["link", "image", "autolink", "reference", "lheading", "code", "hr"])
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    parser.use(front_matter_plugin)
    parser.inline.ruler.before("emphasis", "live", _live_rule)
    return parser


def line_of(node: "SyntaxTreeNode") -> int:
    """Return the line on which a node starts, from 1."""
    return node.map[0] + 1 if node.map else 1


class ProseReader:
    """Turns Markdown's nodes into passages. `known` are the names that live numbers may use."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._line = 1

    def prose(self, nodes: Sequence["SyntaxTreeNode"]) -> Prose:
        """Read blocks of text, between which sliders may stand."""
        blocks: list[Passage | SliderPlace] = []
        waiting: list[SyntaxTreeNode] = []
        for node in nodes:
            lines = node.children[0].content.split("\n") if node.type == "paragraph" else []
            sliders = [found for line in lines if (found := _SLIDER.fullmatch(line.strip()))]
            if not sliders or len(sliders) < len(lines):
                waiting.append(node)
                continue
            if waiting:
                blocks.append(self.passage(waiting))
            waiting = []
            blocks += [SliderPlace(one[1], line_of(node) + at) for at, one in enumerate(sliders)]
        if waiting:
            blocks.append(self.passage(waiting))
        return tuple(blocks)

    def passage(self, nodes: Sequence["SyntaxTreeNode"]) -> Passage:
        """Read blocks of text that have no slider."""
        return Passage(tuple(piece for node in nodes for piece in self._pieces(node)))

    def phrase(self, text: str, line: int) -> Passage:
        """Read a few words that are not a paragraph, such as a choice."""
        from markdown_it.tree import SyntaxTreeNode

        self._line = line
        return self.passage(SyntaxTreeNode(markdown().parseInline(text)).children[0].children)

    def _pieces(self, node: "SyntaxTreeNode") -> Iterator[str | LiveNumber | LatexFormula]:
        if node.map:
            self._line = line_of(node)
        match node.type:
            case "text":
                yield html.escape(node.content)
            case "softbreak" | "hardbreak":
                self._line += 1
                yield " " if node.type == "softbreak" else "<br>"
            case "unclosed":
                raise LessonError(self._line, "a live number opens with {{ but has no }}")
            case "live":
                yield self._live(node.content)
            case "math_inline" | "math_block":
                yield self._maths(node.content, display=node.type == "math_block")
            case "code_inline":
                yield f"<code>{html.escape(node.content)}</code>"
            case "fence":
                yield f"<pre>{html.escape(node.content.rstrip())}</pre>"
            case _:
                yield from self._element(node)

    def _element(self, node: "SyntaxTreeNode") -> Iterator[Any]:
        is_shown = node.type != "inline" and not node.hidden
        if is_shown:
            # The only attributes are the parser's own: a column's alignment, a list's start.
            attributes = "".join(f' {key}="{value}"' for key, value in node.attrs.items())
            attributes = attributes.replace('style="text-align:', 'align="')
            yield f"<{node.tag}{attributes}>"
        for child in node.children:
            yield from self._pieces(child)
        if is_shown:
            yield f"</{node.tag}>"

    def _live(self, text: str) -> LiveNumber:
        if _PLACED.match(text):
            reason = f"{quoted('{{' + text + '}}')} must stand alone, between empty lines"
            raise LessonError(self._line, reason)
        if _INCLUDE.match(text) and text.strip()[: len("include")] not in self._known:
            example = "{{include greedy}} or {{include week1.md: A scene}}"
            reason = f"an include must stand alone, between empty lines, and look like {example}"
            raise LessonError(self._line, reason)
        style = ""
        if found := _STYLED.fullmatch(text):
            text = found[1]
            style = f".{found[2]}{found[3]}"
        return LiveNumber(LessonExpression(text, self._line, self._known), style)

    def _maths(self, latex: str, display: bool) -> LatexFormula:
        if len(latex) > LONGEST_MATHS:
            reason = f"a formula may have at most {LONGEST_MATHS:,} characters"
            raise LessonError(self._line, reason)
        if macro := _MACRO.search(latex):  # macros can expand without end
            raise LessonError(self._line, f"a formula cannot define commands, as {macro[0]} does")
        brackets = _BRACKET.findall(LIVE.sub("", latex))
        depths = itertools.accumulate(1 if opens else -1 for opens in brackets)
        if max(depths, default=0) > DEEPEST_MATHS:  # each level doubles the time to typeset
            raise LessonError(self._line, f"a formula may be nested at most {DEEPEST_MATHS} deep")
        parts = LIVE.split(" ".join(latex.split()))
        pieces = (self._live(part) if at % 2 else part for at, part in enumerate(parts))
        return LatexFormula(tuple(pieces), display, self._line)
