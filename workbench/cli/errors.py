"""How a command ends when it fails."""

import contextlib
import sys
from collections.abc import Iterator

import typer

INTERRUPTED = 130  # the usual exit status after Ctrl-C


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Turn bad input, file errors and Ctrl-C into a short message and an exit status."""
    from workbench.base.declare.errors import InputError, plain_message

    try:
        yield
    except BrokenPipeError:
        raise
    except (InputError, OSError, MemoryError) as error:
        message = plain_message(error)
        status = 2
    except KeyboardInterrupt:
        message = "interrupted"
        status = INTERRUPTED
    else:
        return
    print(f"bandit-workbench: {message}", file=sys.stderr)
    raise typer.Exit(status)
