"""Remakes the reference page, the gallery's pictures and the screenshots: python -m tests.docs"""

import os
import tempfile
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def main():
    from tests.docs import film, reference, screenshots, thumbnails

    (DOCS / "reference.md").write_text(reference.text(), encoding="utf-8")
    thumbnails.remake()
    screenshots.remake(DOCS / "images")
    film.save(DOCS / "images" / "stage.gif")


with tempfile.TemporaryDirectory() as home:
    os.environ |= {"BANDIT_WORKBENCH_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
    main()
os._exit(0)
