"""What the commands' options have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer


def text_option(help: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(help=help, metavar=metavar)


def option_name(key: str | int) -> str:
    return f"--{str(key).replace('_', '-')}"


def refuse_to_replace(out: Path, earlier: Sequence[str]) -> None:
    """`earlier` are the files in `out` that only `--force` may replace."""
    from workbench.base.declare import InputError

    if earlier:
        raise InputError(f"{out} already holds {earlier[0]}; choose another folder, or add --force")
