"""The pages of the docs, and the examples on them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def _prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def links(page):
    """Each link and picture within the repository, as its path and its anchor or ""."""
    for target in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', _prose(page)):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        yield path.resolve(), anchor


def anchors(page):
    """Those of its headings, as GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", _prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
