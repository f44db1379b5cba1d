"""The `lesson` command."""

from collections.abc import Sequence
from pathlib import Path

from workbench.agents.plugins import load_plugin
from workbench.base.declare import InputError
from workbench.base.numerals import counted
from workbench.features.lessons import MOST_SEEDS, USUAL_SEEDS
from workbench.features.lessons.includes import is_lesson_file
from workbench.features.lessons.lessons import find_lesson, lectures, lessons


def run_lesson_command(
    source: str, check: bool, present: bool, seeds: int | None, plugins: Sequence[Path]
) -> int:
    """Open, present, check or list lessons. Return the exit status: 1 if a check failed."""
    if seeds is not None and not (check and 1 <= seeds <= MOST_SEEDS):
        raise InputError(f"--seeds goes with --check, and takes a number from 1 to {MOST_SEEDS:,}")
    if present and (check or not source):
        raise InputError("--present needs the name or the file of a lesson, and no --check")
    if check:
        for plugin in plugins:
            load_plugin(plugin)
        return _check(source, seeds)
    if source:
        from workbench.gui.app import launch

        path = source if is_lesson_file(source) else find_lesson(source).path
        return launch(str(path), False, plugins, present=present)
    for lesson in (*lessons(), *lectures()):
        print(f"{lesson.name:<16}{lesson.title}. {lesson.summary}")
    return 0


def _check(source: str, seeds: int | None) -> int:
    from workbench.cli.stuck import ending_if_stuck
    from workbench.features.lessons.checking import lesson_faults

    seeds = seeds or USUAL_SEEDS
    status = 0
    for lesson in [find_lesson(source)] if source else (*lessons(), *lectures()):
        with ending_if_stuck():
            faults = lesson_faults(lesson, seeds)
        for fault in faults:
            print(f"{lesson.path}: {fault}")
            status = 1
        if not faults:
            tried = counted(seeds, "seed")
            print(f"{lesson.title}: every scene works, and its checks hold for {tried}")
    return status
