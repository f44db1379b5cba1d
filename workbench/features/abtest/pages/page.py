"""A one-page report, as a single HTML file that loads nothing else. All text is escaped."""

from collections.abc import Iterable
from html import escape

from workbench.base.text_table import TextTable
from workbench.figures.canvas import Size
from workbench.figures.figure import Figure
from workbench.figures.svg import svg_of
from workbench.version import __version__

_STYLE = """
body { font: 15px/1.5 Inter, system-ui, "Segoe UI", sans-serif; color: #1d2430; background: #fff;
  max-width: 820px; margin: 40px auto; padding: 0 20px; overflow-wrap: break-word; }
h1 { font-size: 30px; line-height: 1.2; margin: 2px 0 10px; }
h2 { font-size: 15px; margin: 22px 0 4px; }
p { margin: 6px 0; }
svg { width: 100%; height: auto; margin-top: 16px; }
table { border-collapse: collapse; width: 100%; font-size: 13px; margin: 14px 0;
  font-variant-numeric: tabular-nums; }
th, td { padding: 5px 0 5px 10px; border-bottom: 1px solid #e3e7ed; white-space: nowrap; }
th { color: #5d6878; font-weight: 500; white-space: normal; vertical-align: bottom; }
th:first-child, td:first-child { padding-left: 0; white-space: normal; }
ul { margin: 4px 0; padding-left: 18px; }
.lead { font-size: 17px; }
.advice { border-left: 3px solid #1766c2; padding: 2px 12px; margin: 14px 0; font-weight: 600; }
.caution { color: #8a5a00; }
.muted, footer { color: #5d6878; font-size: 13px; }
footer { margin-top: 24px; }
@page { margin: 14mm; }
@media print {
  body { margin: 0 auto; padding: 0; font-size: 12px; }
  table, .muted, footer { font-size: 11px; }
  th, td { padding-top: 2px; padding-bottom: 2px; }
  .lead { font-size: 15px; }
}
"""
_WIDTH = 820  # of the page, as in the style
_LOADS_NOTHING = "default-src 'none'; style-src 'unsafe-inline'"


class ReportPage:
    """A report that is put together part by part, from the top down.

    Args:
        subject: the small line above the title, such as a file's name.
        title: the answer, in a few words.
    """

    def __init__(self, subject: str, title: str) -> None:
        self._title = f"{subject}: {title}"
        self._parts: list[str] = []
        self.paragraph(subject, "muted")
        self._parts.append(f"<h1>{escape(title)}</h1>")

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def paragraph(self, text: str, role: str = "") -> None:
        """Add a paragraph. `role` sets its style: "lead", "advice", "caution" or "muted"."""
        self._parts.append(f'<p class="{role}">{escape(text)}</p>')

    def points(self, texts: Iterable[str], role: str = "") -> None:
        """Add a bulleted list. `role` is as in `paragraph`."""
        items = "".join(f"<li>{escape(text)}</li>" for text in texts)
        self._parts.append(f'<ul class="{role}">{items}</ul>')

    def table(self, table: TextTable) -> None:
        self._parts.append(table.html())

    def figure(self, figure: Figure, height: int) -> None:
        """Add a figure that is as wide as the page. `height` is in pixels."""
        self._parts.append(svg_of(figure, Size(_WIDTH, height)))

    def html(self) -> str:
        """Return the whole file's text."""
        lines = [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_LOADS_NOTHING}">',
            f"<title>{escape(self._title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
            *self._parts,
            f"<footer>Written by Bandit Workbench {__version__}.</footer>\n</body>\n</html>\n",
        ]
        return "\n".join(lines)
