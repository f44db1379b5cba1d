"""Remakes the reference page, the gallery's pictures and the screenshots: python -m tests.docs"""

import os
import tempfile

from tests.docs.pages import DOCS


def main():
    from tests.docs import figures, reference, screenshots, thumbnails

    (DOCS / "reference.md").write_text(reference.text(), encoding="utf-8")
    thumbnails.remake()
    screenshots.remake(DOCS / "images")
    figures.save_stage(DOCS / "images" / "stage.gif")
    figures.save_paper(DOCS / "images" / "paper.png")


with tempfile.TemporaryDirectory() as home:
    os.environ |= {"BANDIT_WORKBENCH_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
    main()
os._exit(0)
