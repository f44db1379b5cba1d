"""What the commands' options have in common."""

import contextlib
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from workbench.base.declare import Answer

_FLAG_WORDS = {"true": True, "false": False}


def text_option(help: str, metavar: str = "COLUMN") -> Any:
    """Declare an option that takes a value. `metavar` stands for the value in `--help`."""
    return typer.Option(help=help, metavar=metavar)


# How a data file is read.
Gaps = Annotated[str | None, text_option("What an empty reward means.", "zero|skip")]
Success = Annotated[str | None, text_option("The word for 1 among two words.", "WORD")]
SkipRows = Annotated[list[str] | None, text_option("Rows to leave out, or none.", "2,7")]
Sheet = Annotated[str | None, text_option("A workbook's sheet.", "NAME")]
HiddenRows = Annotated[str | None, text_option("A workbook's hidden rows.", "skip|keep")]
Encoding = Annotated[str | None, text_option("Such as windows-1250.", "NAME")]
Separator = Annotated[str | None, text_option("Between a row's fields.", "MARK")]
DecimalMark = Annotated[str | None, text_option("The decimal mark.", "MARK")]
Header = Annotated[str | None, text_option("Whether a row names the columns.", "true|false")]
Transpose = Annotated[str | None, text_option("Swap rows and columns.", "true|false")]


def option_name(key: str | int) -> str:
    """Return the option for a key, such as `--per-day` for `per_day`."""
    return f"--{str(key).replace('_', '-')}"


def refuse_to_replace(out: Path, earlier: Sequence[str]) -> None:
    """Raise `InputError`, suggesting `--force`, if `earlier` lists any old results in `out`."""
    from workbench.base.declare import InputError

    if earlier:
        raise InputError(f"{out} already holds {earlier[0]}; choose another folder, or add --force")


def flag(given: str | None) -> bool | str | None:
    """Read "true" or "false". Other text is returned unchanged, for the command to refuse."""
    return _FLAG_WORDS.get(given.lower(), given) if given else None


def listed(given: list[str] | None, word: str | None = None) -> list[str] | str | None:
    """Return an option's values as a list, or its special `word` (such as "all"), or None.

    An option that is given once is split at its commas. A repeated option is not, so that names may
    contain commas.
    """
    if not given or len(given) > 1:
        return given or None
    return word if given[0] == word else [part.strip() for part in given[0].split(",")]


def row_numbers(rows: list[str] | str | None) -> object:
    """Read the numbers of rows. Other text is returned unchanged, for the command to refuse."""
    if isinstance(rows, list):
        return [int(row) if row.isdecimal() else row for row in rows]
    return rows


def _options(values: Mapping[str, Any]) -> str:
    """Format settings as command-line options: `{"skip_rows": [2, 7]}` gives `--skip-rows 2,7`."""
    parts = []
    for key, value in values.items():
        if value is None:
            continue
        text = str(value).lower() if isinstance(value, bool) else str(value)
        items = list(map(str, value)) if isinstance(value, list | tuple) else [text]
        if not any("," in item for item in items):
            items = [",".join(items)]
        parts += [f"{option_name(key)} {shlex.quote(item)}" for item in items]
    parts += [f"without {option_name(key)}" for key, value in values.items() if value is None]
    return " ".join(parts)


def how_to_answer(answers: Sequence["Answer"]) -> str:
    """Return a sentence that gives the options for each answer to a question."""
    ways = (f"{_options(answer.values)} ({answer.text})" for answer in answers)
    return f" Answer with {'; or '.join(ways)}" if answers else ""


@contextlib.contextmanager
def asked_as_options() -> Iterator[None]:
    """Turn a `Question` that the block raises into an error that says which options answer it."""
    from workbench.base.declare import InputError, Question

    try:
        yield
    except Question as question:
        asked = (fault.reason + how_to_answer(fault.answers) for fault in question.faults)
        raise InputError(". Also, ".join(asked)) from None
