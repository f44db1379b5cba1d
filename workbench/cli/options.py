"""What the commands' options have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer


def text_option(help: str, metavar: str = "COLUMN") -> Any:
    """Declare an option that takes a value. `metavar` stands for the value in `--help`."""
    return typer.Option(help=help, metavar=metavar)


def option_name(key: str | int) -> str:
    """Return the option for a key, such as `--per-day` for `per_day`."""
    return f"--{str(key).replace('_', '-')}"


def refuse_to_replace(out: Path, earlier: Sequence[str]) -> None:
    """Raise `InputError`, suggesting `--force`, if `earlier` lists any old results in `out`."""
    from workbench.base.declare import InputError

    if earlier:
        raise InputError(f"{out} already holds {earlier[0]}; choose another folder, or add --force")
