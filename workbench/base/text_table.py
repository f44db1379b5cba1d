"""A table of formatted text, which the window, the terminal, reports and notebooks can show."""

import csv
import html
import io
import itertools
import math
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from workbench.base.data_table import Table
from workbench.base.declare import InputError
from workbench.base.declare.keywords import checks_keys
from workbench.base.files import as_text, write_whole
from workbench.base.numerals import numeral

FORMATS = {".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX"}
MOST_CELLS = 1_000_000
# pylatexenc writes each Cyrillic letter as a command such as {\cyra} or {\`\CYRE}.
_CYRILLIC_WORD = re.compile(r"(\{[^{}]*\\(cyr|CYR)\w+\})+")
_NUMBER = re.compile(r"[−-]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[−+-]?\d+)?")


@dataclass(frozen=True)
class TextTable:
    """A table of plain text, which can be written as CSV, Markdown, LaTeX or HTML.

    Each format escapes the text in its own way, so a name is never taken for markup.

    Args:
        headings: the text above each column.
        rows: the text of each cell, a row at a time.
        names: how many of the first columns hold names. Those are aligned left, the others right.
        bold: the cells to emphasise, each as its row and column, counted from 0.
        note: what a reader must know to read the table.
        numbers: the values behind the text, with all their digits. CSV holds these if given.
        helps: a tooltip for some of the headings, by heading.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    bold: Collection[tuple[int, int]] = frozenset()
    note: str = ""
    numbers: Table | None = None
    helps: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def with_help(
        cls, helps: Mapping[str, str], rows: Sequence[Sequence[str]], names: int = 1
    ) -> Self:
        """Make a table with tooltips. `helps` maps each column's heading to its tooltip."""
        return cls(list(helps), rows, names, helps=helps)

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> Self:
        """Make a table from a dict that maps headings to columns, such as `results.summary`."""
        if (cells := sum(map(len, columns.values()))) > MOST_CELLS:
            raise InputError(
                f"this table has {cells:,} cells, past the limit of {MOST_CELLS:,} for a table "
                "to read; save() writes it as CSV"
            )
        rows = [[_readable(value) for value in row] for row in zip(*columns.values(), strict=True)]
        first_row = (next(iter(column), None) for column in columns.values())
        names = len(list(itertools.takewhile(lambda value: isinstance(value, str), first_row)))
        return cls(list(columns), rows, names, numbers=dict(columns))

    def only(self, rows: Sequence[int]) -> Self:
        """Return a copy with only these rows, which are counted from 0. It has no `numbers`."""
        places = {old: new for new, old in enumerate(rows)}
        bold = {(places[down], across) for down, across in self.bold if down in places}
        return replace(self, rows=[self.rows[down] for down in rows], bold=bold, numbers=None)

    def csv(self, delimiter: str = ",") -> str:
        """Return the table as CSV, with `delimiter` between the cells.

        A name that a spreadsheet would run as a formula gets an apostrophe in front.
        """
        if self.numbers:
            headings = list(self.numbers)
            rows = [list(map(_exact, row)) for row in zip(*self.numbers.values(), strict=True)]
        else:
            headings = list(self.headings)
            rows = [list(map(_pasteable, row)) for row in self.rows]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        writer.writerows([map(as_text, headings), *rows])
        return text.getvalue()

    def markdown(self) -> str:
        """Return a Markdown table, with the note beneath it."""
        lines = self._aligned(_markdown, "**{}**")
        widths = [len(cell) for cell in lines[0]]
        rules = [
            ":".ljust(width, "-") if at < self.names else ":".rjust(width, "-")
            for at, width in enumerate(widths)
        ]
        lines.insert(1, rules)
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{table}\n{_markdown(self.note)}\n" if self.note else table

    def latex(self) -> str:
        r"""Return a LaTeX `tabular`. The note follows as a comment, to be used in a caption.

        It needs `\usepackage[T2A,T1]{fontenc}` and `\usepackage{booktabs,amsmath,amssymb}`.
        """
        head, *body = (
            f"{' & '.join(line)} \\\\" for line in self._aligned(_latex, r"\textbf{{{}}}")
        )
        sides = "".join("l" if at < self.names else "r" for at in range(len(self.headings)))
        lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
        lines += [r"\bottomrule", r"\end{tabular}"]
        if self.note:
            lines.append(f"% {_latex(self.note)}")
        return "\n".join(lines) + "\n"

    def html(self) -> str:
        """Return an HTML `<table>`, with the note in a paragraph beneath it."""
        headings, *rows = self._marked(_html, "<b>{}</b>")
        sides = ["left" if at < self.names else "right" for at in range(len(headings))]
        styles = [f' style="text-align:{side}"' for side in sides]
        tips = [html.escape(self.helps.get(heading, "")) for heading in self.headings]
        titles = [f' title="{tip}"' if tip else "" for tip in tips]
        head = "".join(map("<th{}{}>{}</th>".format, styles, titles, headings))
        lines = ("".join(map("<td{}>{}</td>".format, styles, row)) for row in rows)
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        note = f"<p>{_html(self.note)}</p>" if self.note else ""
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{note}"

    def text_for(self, suffix: str) -> str:
        """Return the table in the format of this file suffix, which is one of `FORMATS`."""
        if suffix == ".csv":
            return self.csv()
        return self.markdown() if suffix == ".md" else self.latex()

    @checks_keys
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table to a file, whose suffix chooses the format: `.csv`, `.md` or `.tex`."""
        file = Path(path)
        if file.suffix.lower() not in FORMATS:
            raise InputError(f"{file.name} must end in {', '.join(FORMATS)}")
        write_whole(file, self.text_for(file.suffix.lower()).encode())

    def _marked(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        """Return the headings and the rows, escaped, with the template `bold` around bold cells."""
        lines = [[escape(text) for text in row] for row in (self.headings, *self.rows)]
        for down, across in self.bold:
            lines[down + 1][across] = bold.format(lines[down + 1][across])
        return lines

    def _aligned(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        """Return the escaped headings and rows, padded with spaces so that the columns line up."""
        lines = self._marked(escape, bold)
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        return [
            [
                text.ljust(width) if at < self.names else text.rjust(width)
                for at, (text, width) in enumerate(zip(line, widths, strict=True))
            ]
            for line in lines
        ]

    def _repr_html_(self) -> str:
        return self.html()

    def __str__(self) -> str:
        return self.markdown()


def _readable(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else numeral(value)


def _exact(value: Any) -> str:
    if isinstance(value, str):
        return as_text(value)
    return "" if math.isnan(value) else str(value)


def _pasteable(text: str) -> str:
    """Return a cell's text for a spreadsheet: "−1,200" becomes "-1200", and text stays text."""
    return text.replace("−", "-").replace(",", "") if _NUMBER.fullmatch(text) else as_text(text)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~$&])", r"\\\1", _one_line(text))


def _html(text: str) -> str:
    """Escape text for HTML. Each $ gets its own <span>, or a notebook would read $…$ as TeX."""
    return html.escape(text).replace("$", "<span>$</span>")


def _latex(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    # Letters that pylatexenc does not know, such as Chinese, are left for XeLaTeX or LuaLaTeX.
    escaped: str = unicode_to_latex(_one_line(text), unknown_char_warning=False)
    escaped = re.sub(r"\\ensuremath\{(\\?\w+|[-<>])\}", r"$\1$", escaped)
    # No one font encoding of pdfLaTeX has both the Latin and the Cyrillic letters.
    escaped = _CYRILLIC_WORD.sub(r"{\\fontencoding{T2A}\\selectfont\g<0>}", escaped)
    escaped = escaped.replace("|", r"\textbar{}")
    # LaTeX would read a leading [ or * as an option of the \\ that ends the previous row.
    return f"{{}}{escaped}" if escaped[:1] in ("[", "*") else escaped
