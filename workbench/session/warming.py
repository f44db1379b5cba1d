"""Compiles the built-in agents and testbeds in advance, so that adding one takes no time."""

import contextlib
import sys
from collections.abc import Iterator

from workbench.agents import Agent
from workbench.agents.catalogue import catalogue
from workbench.base.declare import InputError
from workbench.engine.child_process.child import Child
from workbench.engine.driver import drive
from workbench.engine.lineup import Lineup
from workbench.engine.sums import merge
from workbench.experiment import Experiment, load, presets
from workbench.kernels import cache, processors
from workbench.kernels.compiler import compile_in_other_process
from workbench.testbeds import TESTBEDS
from workbench.version import __version__

_DONE = f"the catalogue of {__version__}"
_LOWEST_PRIORITY = 19
_USUAL_PLAN = {"rates": "4%,5%", "per_day": 500}


def _experiments() -> Iterator[Experiment]:
    """Yield experiments that together need all the common compiled kernels, most used first.

    A kernel's code does not depend on the parameters' values, so the defaults are used.
    """
    agents: list[type[Agent]] = catalogue()
    for testbed in ("gaussian", "bernoulli", "linear"):
        for agent in agents:
            with contextlib.suppress(InputError):  # it does not fit this testbed
                yield Experiment.from_data({"testbed": {"kind": testbed}, "agents": [agent()]})
    for kind in TESTBEDS.members:
        with contextlib.suppress(InputError):  # it needs a file
            yield Experiment.from_data({"testbed": {"kind": kind}, "agents": [{"kind": "random"}]})
    for name in presets():
        yield load(name)


def _compile_planner() -> None:
    """Compile the planner's kernels. Its modules are imported late, to keep the launch short."""
    from workbench.features.abtest.planning.brief import Brief
    from workbench.features.abtest.planning.forecast import forecasts

    next(forecasts(Brief.typed(_USUAL_PLAN), in_stages=True))


def compile_catalogue() -> None:
    """Compile the built-in agents, testbeds and presets, and store the code in the disk cache."""
    for experiment in _experiments():
        for cell in experiment.cells:
            lineup = Lineup.of_cell(experiment, cell)
            for part in (lineup.testbed, lineup.agents[0], lineup.agents[0].stop):
                if part:
                    part.kernel()
    _compile_planner()
    cache.write(cache.symbol_for(_DONE), dict.fromkeys(processors.targets(), b"done"))


def _compile_first_agents() -> None:
    """Compile the default experiment's agents, from the last. The window starts with the first."""
    experiment = load()
    for cell in reversed(experiment.cells):
        Lineup.of_cell(experiment, cell).agents[0].kernel()


def start_first_kernels() -> None:
    """Have a second process work on the default experiment's kernels while the window opens."""
    compile_in_other_process(drive, merge, then=_compile_first_agents)


def _compile_when_idle() -> None:
    import psutil

    priority = psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else _LOWEST_PRIORITY
    psutil.Process().nice(priority)
    compile_catalogue()


def is_warm() -> bool:
    """Tell whether the built-in agents are already compiled, or there is no cache to store them."""
    return not cache.lacks(cache.symbol_for(_DONE))


def warm_cache() -> None:
    """Compile the built-in agents and testbeds in a child process, once per version and machine.

    If this fails, each kernel is compiled when it is first needed.
    """
    if not is_warm():
        with Child("the compiler") as child:
            child.call(_compile_when_idle)
