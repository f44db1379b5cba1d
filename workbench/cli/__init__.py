"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.base.files import open_missing_streams
from workbench.base.garbage import collection_paused
from workbench.cli.analyse_command import analyse
from workbench.cli.errors import plain_errors
from workbench.cli.fit_command import fit
from workbench.cli.plan_command import plan
from workbench.version import __version__

app = typer.Typer(
    help="Multi-armed bandits: build, watch, explain, compare, export.\n\n"
    "With no command, or just an EXPERIMENT, it opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Source = Annotated[
    str, typer.Argument(metavar="[EXPERIMENT]", help="A file, or the name of a preset.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option(
        "--plugin", metavar="FILE.py", help="Load your own agents and testbeds. May be repeated."
    ),
]


def _whole(text: str) -> int:
    """Read an option's whole number. As in the window, 1e6 and 10,000 are allowed."""
    from workbench.base.declare.typed_numbers import advice, number

    value = number(str(text), whole=True)
    if isinstance(value, str) or value != int(value):
        raise typer.BadParameter(f"{text} is not a whole number{advice(text)}")
    return int(value)


def _number(help: str, metavar: str = "N") -> object:
    return typer.Option(help=help, metavar=metavar, parser=_whole)


@app.command("open")
def open_window(
    experiment: Source = "",
    play: Annotated[bool, typer.Option("--play", help="Start the run at once.")] = False,
    plugin: Plugins = None,
    desktop: Annotated[bool, typer.Option("--desktop", hidden=True)] = False,
) -> None:
    """Open the window. The word "open" may be left out."""
    with plain_errors():
        from workbench.gui.app import launch

        if desktop and experiment:  # there is no terminal, so the window must report any fault
            status = launch("", play, plugin or [], dropped=Path(experiment))
        else:
            status = launch(experiment, play, plugin or [])
    raise typer.Exit(status)


@app.command()
def run(
    experiment: Source = "ten-armed",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the results here.")] = None,
    png: Annotated[bool, typer.Option("--png", help="Also write the plots.")] = False,
    trace: Annotated[int | None, _number("Also write every step of this run.", "RUN")] = None,
    runs: Annotated[int | None, _number("In place of the experiment's runs.")] = None,
    steps: Annotated[int | None, _number("In place of its steps.")] = None,
    seed: Annotated[int | None, _number("In place of its seed.")] = None,
    threads: Annotated[int | None, _number("By default, one per core.")] = None,
    plugin: Plugins = None,
    agent: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="KIND", help="Add this agent. May be repeated."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace earlier results in DIR.")] = False,
    read_outside: Annotated[
        bool, typer.Option("--read-outside", help="Let a PNG read data outside its folder.")
    ] = False,
    every_step: Annotated[
        bool, typer.Option("--every-step", help="Do not bin the curves of a large study.")
    ] = False,
    bare: Annotated[
        bool, typer.Option("--bare", help="Leave the experiment out of the PNG files.")
    ] = False,
) -> None:
    """Simulate with no display, print the summary and write the results."""
    with plain_errors():
        with collection_paused():
            from workbench.cli.run_command import RunCommand

            gc.freeze()  # what has been imported stays, so no collection needs to look at it

        given = {"runs": runs, "steps": steps, "seed": seed}
        changes = {key: value for key, value in given.items() if value is not None}
        command = RunCommand(
            experiment,
            changes,
            plugin or [],
            out,
            png,
            trace,
            force,
            read_outside,
            agent or [],
            every_step,
            bare,
        )
        command.run(threads, scheduler)


@app.command()
def lesson(
    lesson: Annotated[
        str, typer.Argument(metavar="[LESSON]", help="A file, or a built-in lesson's name.")
    ] = "",
    check: Annotated[
        bool, typer.Option("--check", help="Run every scene, with no window.")
    ] = False,
    present: Annotated[
        bool, typer.Option("--present", help="Show it full screen, for a projector.")
    ] = False,
    seeds: Annotated[int | None, _number("How many seeds --check tries. By default 20.")] = None,
    plugin: Plugins = None,
) -> None:
    """Open, present or check a lesson. With no LESSON, list the built-in ones."""
    with plain_errors():
        from workbench.cli.lesson_command import run_lesson_command

        status = run_lesson_command(lesson, check, present, seeds, plugin or [])
    raise typer.Exit(status)


@app.command()
def mark(
    lesson: Annotated[
        str, typer.Argument(metavar="LESSON", help="A file, or a built-in lesson's name.")
    ],
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The hand-ins, in a folder or a ZIP file.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the marks here.")],
    force: Annotated[bool, typer.Option("--force", help="Replace earlier marks in DIR.")] = False,
    plugin: Plugins = None,
) -> None:
    """Mark a lesson's hand-ins, and draw what the class thought."""
    with plain_errors():
        from workbench.cli.mark_command import run_mark_command

        run_mark_command(lesson, folder, out, force, plugin or [])


app.command()(plan)
app.command()(analyse)
app.command()(fit)


@app.command("list")
def list_kinds(plugin: Plugins = None) -> None:
    """Show the presets, agents and testbeds, with their parameters."""
    with plain_errors():
        from workbench.cli.listing import print_catalogue

        print_catalogue(plugin or [])


def main() -> None:
    """Run the command that the arguments name. With no command, open the window."""
    arguments = sys.argv[1:]
    open_missing_streams()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Names may hold ε. Windows would write to a pipe or a file in a code page without it.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")
    if arguments == ["--version"]:
        print(f"Bandit Workbench {__version__}")
        return
    commands = [
        one.name or one.callback.__name__ for one in app.registered_commands if one.callback
    ]
    if not arguments or arguments[0] not in (*commands, "--help", "-h"):
        arguments = ["open", *arguments]
    app(arguments, prog_name="bandit-workbench")
