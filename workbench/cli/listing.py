"""The `list` command."""

import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from workbench.agents.base import Agent
from workbench.agents.catalogue import catalogue
from workbench.agents.contextual.features import BASES
from workbench.agents.plugins import load_installed, load_plugin
from workbench.agents.schedules import STEP_SIZES
from workbench.agents.stopping import STOP_RULES
from workbench.base.declare import Spec
from workbench.base.declare.spec import plain
from workbench.experiment.storage import presets, read
from workbench.experiment.text import toml_value
from workbench.testbeds import TESTBEDS
from workbench.testbeds.draws import MEANS
from workbench.testbeds.drifts import DRIFTS


def sections() -> dict[str, Iterable[type[Spec]]]:
    """Return the classes that the `list` command shows, by heading, such as "Agents"."""
    return {
        "Agents": catalogue(),
        "Stopping rules": STOP_RULES.members.values(),
        "Testbeds": TESTBEDS.members.values(),
        "Draws": MEANS.members.values(),
        "Drifts": DRIFTS.members.values(),
        "Schedules": STEP_SIZES.members.values(),
        "Bases": BASES.members.values(),
    }


def parameters(spec: type[Spec]) -> Iterable[tuple[str, str, str, str]]:
    """Yield each parameter's name, default, help and allowed values, all as text."""
    for name, declared in (spec.settings() if issubclass(spec, Agent) else spec.params()).items():
        default = plain(spec.default(name))
        shown = f"({declared.unset})" if default is None else toml_value(default)
        yield name, shown, declared.help, declared.expected


def _wrapped(text: str, indent: int) -> None:
    print(
        textwrap.fill(text, 100, initial_indent=" " * indent, subsequent_indent=" " * (indent + 4))
    )


def print_catalogue(plugins: Sequence[Path]) -> None:
    """Print the presets and every kind of agent and testbed, including those of the plugins."""
    for plugin in plugins:
        load_plugin(plugin)
    for failure in load_installed():
        print(failure, file=sys.stderr)
    print("Presets")
    for name, path in presets().items():
        _wrapped(f"{name}: {read(path).get('description', '')}", 2)
    for heading, specs in sections().items():
        print(f"\n{heading}")
        for spec in specs:
            _wrapped(f"{spec.kind}: {spec.title or spec.__name__}. {spec.advice()}", 2)
            for name, default, help, _ in parameters(spec):
                _wrapped(f"{name} = {default}: {help}", 6)
