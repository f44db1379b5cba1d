"""Loading users' agents. Only an explicit request runs code; an experiment file never does."""

import functools
import sys
import traceback
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from workbench.agents.base import AGENTS, Agent
from workbench.declare import InputError

GROUP = "bandit_workbench.agents"


def blame(error: BaseException, file: str) -> str:
    """An exception, with the last line of the user's file that it passed through."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"{file}, line {error.lineno}: SyntaxError: {error.msg}"
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
    ]
    place = f"{file}, line {frames[-1].lineno}" if frames else file
    return f"{place}: {type(error).__name__}: {error}"


def load_plugin(path: str | Path) -> list[type[Agent]]:
    """Run a Python file and return the agents that it defines. Loading it again replaces them."""
    file = Path(path).resolve()
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the agent file {path}: {error.strerror}") from None
    module = ModuleType(f"bandit_plugin_{file.stem}")
    module.__file__ = str(file)
    before = dict(AGENTS.members)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, str(file), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        AGENTS.members.clear()
        AGENTS.members.update(before)
        raise InputError(blame(error, str(file))) from error
    finally:
        # Unlisted, its classes are pickled whole, so cluster workers need no copy of the file.
        del sys.modules[module.__name__]
    added = [agent for kind, agent in AGENTS.members.items() if before.get(kind) is not agent]
    if not added:
        raise InputError(
            f"{path} defines no agent: subclass workbench.PythonAgent and set its kind"
        )
    return added


@functools.cache
def load_installed() -> tuple[str, ...]:
    """Load the agents of installed packages; return a message for each that fails."""
    failures = []
    for entry in entry_points(group=GROUP):
        try:
            entry.load()
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            failures.append(
                f'the installed agent "{entry.name}" failed: {blame(error, frames[-1].filename)}'
            )
    return tuple(failures)
