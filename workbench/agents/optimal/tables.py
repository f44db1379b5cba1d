"""Computes the optimal agents' lookup tables when first needed, and caches them on disk."""

import contextlib
import functools
import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from workbench.agents.base import Agent
from workbench.base import folders
from workbench.base.background import waiting
from workbench.base.declare.own_files import package_checksum
from workbench.base.files import write_whole
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem

MOST_FILES = 200  # a slider asks for a table at every value that it passes


class Tabled(Agent):
    """The base class of agents whose compiled rules read a precomputed lookup table, `s.table`."""

    handles_offers = False

    def table(self, problem: Problem) -> Floats:
        """Return the lookup table. It may depend only on the results of `values` and `rules`.

        This is called when a run starts, and never just to validate an experiment.
        """
        raise NotImplementedError


@functools.lru_cache(maxsize=4)
def cached_table(make: Callable[..., Floats], *arguments: float) -> Floats:
    """Return the table `make(*arguments)`, from the disk cache if it has been computed before."""
    recipe = repr((package_checksum(), make.__name__, arguments))
    path = _folder() / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.table"
    with contextlib.suppress(OSError, zlib.error):  # zlib's checksum detects a damaged file
        return np.frombuffer(zlib.decompress(path.read_bytes()))
    with waiting("Working out a table of the best play. Each setting needs this only once…"):
        table = make(*arguments)
    with contextlib.suppress(OSError):  # without a writable cache, each launch works it out again
        _store(path, table)
    return table


def _folder() -> Path:
    return folders.cache() / "tables"


def _store(path: Path, table: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, zlib.compress(table.tobytes(), 1))
    by_age = sorted(path.parent.glob("[!.]*.table"), key=lambda one: one.stat().st_mtime)
    for old in by_age[:-MOST_FILES]:
        old.unlink()
