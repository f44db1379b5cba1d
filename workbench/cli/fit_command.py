"""The `fit` command."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import options
from workbench.cli.errors import plain_errors
from workbench.cli.options import asked_as_options, flag, listed, row_numbers
from workbench.cli.options import text_option as _text
from workbench.cli.tables import print_table

_MOST_PRINTED = 50  # rows of the whole table
_AGENT_HELP = (
    'An agent to fit, such as "softmax temperature=0.01..10". May be repeated. By default, seven '
    "simple ones."
)


def fit(
    file: Annotated[Path, typer.Argument(help="Choices in the order of play: CSV or a workbook.")],
    arm: Annotated[str, _text("The column of choices.")] = "arm",
    reward: Annotated[str, _text("The column of rewards.")] = "reward",
    subject: Annotated[str | None, _text("The column that says who chose.")] = None,
    block: Annotated[str | None, _text("At its changes, the agent starts afresh.")] = None,
    agent: Annotated[list[str] | None, _text(_AGENT_HELP, "AGENT")] = None,
    lapse: Annotated[str | None, _text("The share of random choices, or a range.", "0..1")] = None,
    bounds: Annotated[str | None, _text("The lowest and the highest reward.", "0,1")] = None,
    noise_sd: Annotated[str | None, _text("The rewards' standard deviation.", "SD")] = None,
    out: Annotated[Path | None, _text("Write the whole table here.", "FILE.csv")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that file.")] = False,
    plugin: Annotated[list[Path] | None, _text("Load your own agents.", "FILE.py")] = None,
    missing: Annotated[list[str] | None, _text("Values for a missed trial.", "-1,miss")] = None,
    gaps: options.Gaps = None,
    success: options.Success = None,
    skip_rows: options.SkipRows = None,
    sheet: options.Sheet = None,
    hidden_rows: options.HiddenRows = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.DecimalMark = None,
    header: options.Header = None,
    transpose: options.Transpose = None,
) -> None:
    """Say which agent, with which parameters, best explains recorded choices."""
    with plain_errors():
        from workbench.agents.plugins import load_installed, load_plugin
        from workbench.base.declare.typed_numbers import numbers

        load_installed()
        for path in plugin or []:
            load_plugin(path)
        keys = {
            "agents": [_agent(text) for text in agent] if agent else None,
            "arm": arm,
            "reward": reward,
            "subject": subject,
            "block": block,
            "lapse": lapse and _value(lapse),
            "bounds": bounds and numbers(bounds.replace("..", " "), fewest=2),
            "noise_sd": noise_sd and _value(noise_sd),
            "missing": listed(missing, "none"),
            "gaps": gaps,
            "success": success,
            "skip_rows": row_numbers(listed(skip_rows, "none")),
            "sheet": sheet,
            "hidden_rows": hidden_rows,
            "encoding": encoding,
            "separator": separator,
            "decimal": decimal,
            "header": flag(header),
            "transpose": flag(transpose),
        }
        _run(file, {key: value for key, value in keys.items() if value is not None}, out, force)


def _value(text: str) -> Any:
    """Read a number, a range such as 0.01..10, a list in brackets, true or false, or a word."""
    from workbench.base.declare.typed_numbers import number, numbers

    if ".." in text:
        return {"sweep": [number(end) for end in text.split("..")]}
    if text.startswith("["):
        return numbers(text, fewest=2)
    value = number(text)
    return flag(text) if isinstance(value, str) else value


def _agent(text: str) -> dict[str, Any]:
    """Read a kind that is followed by settings, such as `ucb c=0..4`."""
    from workbench.base.declare import InputError
    from workbench.base.declare.errors import quoted

    try:
        kind, *settings = shlex.split(text)
        pairs = dict(setting.split("=", 1) for setting in settings)
    except ValueError:
        example = '"softmax temperature=0.01..10 step_size=0.3"'
        raise InputError(f"--agent {quoted(text)} must look like {example}") from None
    return {"kind": kind} | {key: _value(value) for key, value in pairs.items()}


def _run(file: Path, keys: dict[str, Any], out: Path | None, force: bool) -> None:
    from workbench.base.data_table import save_csv
    from workbench.base.declare import InputError
    from workbench.base.text_table import TextTable
    from workbench.features.fitting import fits

    if out and out.suffix.lower() != ".csv":
        raise InputError(f"--out {out} must end in .csv")
    if out and out.exists() and file.exists() and out.samefile(file):
        raise InputError(f"--out {out} is the file of choices itself; choose another name")
    if out and out.exists() and not force:
        raise InputError(f"{out} exists already; choose another name, or add --force")
    with asked_as_options():
        found = fits.fit(file, **keys)
    if out:
        save_csv(out, [found.table])
    is_short = len(found.table["bic"]) <= _MOST_PRINTED
    if is_short:
        shown = dict(found.table)
        pairs = zip(shown["best"], shown.pop("clear"), strict=True)
        marks = ["yes" if clear else "not clearly" if best else "" for best, clear in pairs]
        print_table(TextTable.of(shown | {"best": marks}))
    print_table(found.summary())
    for note in found.notes:
        print(note)
    if out:
        print(f"Wrote {out}")
    elif not is_short:
        print("For each subject's parameters, add --out fits.csv")
