"""The `plan` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.errors import plain_errors
from workbench.cli.options import option_name, refuse_to_replace
from workbench.cli.options import text_option as _text
from workbench.cli.tables import print_table


def plan(
    per_day: Annotated[str, _text("Visitors a day, over all variants.", "N")],
    rates: Annotated[str | None, _text("Conversion rates, the control's first.", "4%,5%")] = None,
    means: Annotated[str | None, _text("Or else mean revenues per visitor.", "20,21")] = None,
    sd: Annotated[str | None, _text("With --means: the sd of a visitor's revenue.", "35")] = None,
    alpha: Annotated[str, _text("The allowed chance of a false win.", "SHARE")] = "5%",
    power: Annotated[str, _text("How often the best must beat the control.", "SHARE")] = "80%",
    names: Annotated[str | None, _text("Of the variants.", "A,B")] = None,
    delay: Annotated[str, _text("Until a visitor's result is known.", "DAYS")] = "0",
    weekend: Annotated[str, _text("How results differ at weekends, as -30%.", "SHARE")] = "0%",
    split: Annotated[str | None, _text("The variants' shares, if not even.", "90,10")] = None,
    better: Annotated[
        str, _text("Which is better, of the rate or the mean.", "more|less")
    ] = "more",
    out: Annotated[
        Path | None, _text("Write plan.csv, plan.html and plan.toml here.", "DIR")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier plan.")] = False,
) -> None:
    """Say how long a test takes, when to look and what it costs, and write its report."""
    keys = {"rates": rates, "means": means, "sd": sd, "names": names, "per_day": per_day}
    keys |= {"alpha": alpha, "power": power, "delay": delay, "weekend": weekend}
    keys |= {"split": split, "better": better}
    with plain_errors():
        _run(keys, out, force)


def _run(keys: dict[str, Any], out: Path | None, force: bool) -> None:
    from workbench.base.declare import InputError
    from workbench.features.abtest.planning import explaining, planned

    try:
        test = planned.plan(**keys)
    except InputError as error:
        fault = error.faults[0]
        if not fault.path:
            raise
        raise InputError(f"{option_name(fault.path[0])}: {fault.reason}") from None
    if out and not force:
        refuse_to_replace(out, test.earlier_in(out))
    written = test.save(out, force=True) if out else []
    forecast = test.forecast
    print(explaining.subject(forecast.brief))
    print(f"{explaining.fixed_size(forecast.brief, test.visitors_each)}.")
    print_table(explaining.comparison(forecast))
    print(test.recommendation, *explaining.cautions(forecast), sep="\n")
    print_table(explaining.schedule(forecast))
    print(explaining.method(forecast))
    if written:
        print(f"Wrote {', '.join(written)} to {out}")
