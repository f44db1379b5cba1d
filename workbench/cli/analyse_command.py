"""The `analyse` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import options
from workbench.cli.errors import plain_errors
from workbench.cli.options import (
    asked_as_options,
    flag,
    how_to_answer,
    listed,
    refuse_to_replace,
    row_numbers,
)
from workbench.cli.options import text_option as _text
from workbench.cli.tables import print_table

_MOST_PRINTED = 50
_MOST_POLICY_ARMS = 10


def analyse(
    file: Annotated[Path, typer.Argument(help="A log or a table: CSV, a workbook or Parquet.")],
    arm: Annotated[str | None, _text("The column that names the variant.")] = None,
    reward: Annotated[str | None, _text("The column of conversions or revenue.")] = None,
    out: Annotated[Path | None, _text("Write the tables and report.html here.", "DIR")] = None,
    better: Annotated[str | None, _text("Which is better, of the reward.", "more|less")] = None,
    control: Annotated[str | None, _text("The variant that you have today.", "ARM")] = None,
    split: Annotated[
        str | None, _text("The planned shares, or scheduled, or adaptive.", "90,10")
    ] = None,
    period: Annotated[str | None, _text("The column of time, or none.")] = None,
    unit: Annotated[str | None, _text("Who was assigned, such as a user's id, or none.")] = None,
    keep: Annotated[list[str] | None, _text("The variants to keep.", "A,B")] = None,
    cumulative: Annotated[
        str | None, _text("Whether the counts are running totals.", "true|false")
    ] = None,
    alpha: Annotated[float | None, _text("The p-value that a winner needs.", "0.05")] = None,
    plan: Annotated[
        Path | None, _text("Take the facts and the limit from it.", "plan.toml")
    ] = None,
    look: Annotated[int | None, _text("Which of the plan's looks this is.", "N")] = None,
    min_share: Annotated[float | None, _text("The least next share of a variant.", "0.05")] = None,
    propensity: Annotated[str | None, _text("The logged arm's chance, or shares.")] = None,
    context: Annotated[list[str] | None, _text("What was known of the visitor.")] = None,
    target: Annotated[str | None, _text("Your policy's chance of the logged arm.")] = None,
    trials: Annotated[str | None, _text("Visitors a row; reward counts successes.")] = None,
    rate: Annotated[str | None, _text("With --trials: the share of successes.")] = None,
    percent: Annotated[str | None, _text("Whether a rate of 0.4 is 0.4%.", "true|false")] = None,
    failures: Annotated[str | None, _text("In place of --trials: those that failed.")] = None,
    weight: Annotated[str | None, _text("How many equal visitors a row stands for.")] = None,
    mean: Annotated[str | None, _text("With --trials: the mean of an amount.")] = None,
    sd: Annotated[str | None, _text("With --mean: its standard deviation.")] = None,
    variance: Annotated[str | None, _text("In place of --sd.")] = None,
    success: options.Success = None,
    columns: Annotated[list[str] | None, _text("A table's arms, or all.", "A,B")] = None,
    missing: Annotated[list[str] | None, _text("Values that mean no reward.", "99,-1")] = None,
    gaps: options.Gaps = None,
    skip_rows: options.SkipRows = None,
    sheet: options.Sheet = None,
    hidden_rows: options.HiddenRows = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.DecimalMark = None,
    header: options.Header = None,
    transpose: options.Transpose = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier analysis.")] = False,
) -> None:
    """Say who won a finished test and how surely, and write its report."""
    keys = {
        "arm": arm,
        "reward": reward,
        "better": better,
        "control": control,
        "keep": listed(keep),
        "cumulative": flag(cumulative),
        "plan": plan,
        "look": look,
        "min_share": min_share,
        "mean": mean,
        "sd": sd,
        "variance": variance,
        "success": success,
        "split": split,
        "period": period,
        "alpha": alpha,
        "propensity": propensity,
        "context": listed(context),
        "target": target,
        "trials": trials,
        "rate": rate,
        "weight": weight,
        "unit": unit,
        "columns": listed(columns, "all"),
        "missing": listed(missing),
        "skip_rows": row_numbers(listed(skip_rows, "none")),
        "gaps": gaps,
        "sheet": sheet,
        "hidden_rows": hidden_rows,
        "encoding": encoding,
        "separator": separator,
        "decimal": decimal,
        "header": flag(header),
        "transpose": flag(transpose),
        "percent": flag(percent),
        "failures": failures,
    }
    with plain_errors():
        _run(file, {key: value for key, value in keys.items() if value is not None}, out, force)


def _run(file: Path, keys: dict[str, Any], out: Path | None, force: bool) -> None:
    from workbench.features.abtest.analysis import analyse
    from workbench.features.abtest.finished import views

    with asked_as_options():
        analysis = analyse(file, **keys)
    if out and not force:
        refuse_to_replace(out, analysis.earlier_in(out))
    written = analysis.save(out, force=True) if out else []
    found = analysis.findings
    print(analysis.subject)
    print_table(views.readable_table(found, views.arms_to_show(found, _MOST_PRINTED)))
    advice = analysis.advice + how_to_answer(found.flaw.answers if found.flaw else ())
    print(analysis.verdict, advice, *analysis.cautions, " ".join(analysis.facts), sep="\n")
    if log := analysis.log:
        if log.evaluation:
            print_table(log.policy_table(_MOST_POLICY_ARMS))
        print(*log.answer, sep=". ")
        if log.segments:
            print_table(log.segment_table())
            print(log.segment_verdict)
    if written:
        print(f"Wrote {', '.join(written)} to {out}")
