"""The `mark` command."""

from collections.abc import Sequence
from pathlib import Path

from workbench.agents.plugins import load_plugin
from workbench.cli.options import refuse_to_replace
from workbench.features.lessons.homework.marks import WORKBOOK, Marks, earlier_marks
from workbench.features.lessons.lessons import find_lesson

_MOST_LISTED = 30


def run_mark_command(
    source: str, folder: Path, out: Path, force: bool, plugins: Sequence[Path]
) -> None:
    """Mark the hand-ins for a lesson, write the marks into `out`, and say what was left out."""
    for plugin in plugins:
        load_plugin(plugin)
    lesson = find_lesson(source)
    refuse_to_replace(out, [] if force else earlier_marks(lesson, out))
    marks = Marks(lesson, folder)
    names = marks.save(out, force=force)
    print(marks)
    for name, reason in marks.unmarked[:_MOST_LISTED]:
        print(f"  {name} {reason}")
    if len(marks.unmarked) > _MOST_LISTED:
        print(f"  The rest are listed in {WORKBOOK}.")
    print(f"Wrote {', '.join(names)} to {out}")
