"""Estimates an agent's choice probabilities by repeating one choice many times."""

import io
import pickle
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from workbench.base.background import checkpoint
from workbench.engine.addresses import VECTOR_BYTES
from workbench.engine.contract import CHOOSE, TESTBED
from workbench.engine.jobs import PreparedJob
from workbench.engine.solo import SoloRun
from workbench.engine.strip import Strip
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats

_MOST_BLOCKS = 512
_PYTHON_BLOCKS = 8
_MOST_BYTES = 4_000_000
_STANDARD_ERRORS = 4.5  # an estimate is further off than this once in 150,000 times


def redrawn_chances(run: SoloRun, margin: float) -> Floats:
    """Estimate each arm's probability of being chosen next, to within `margin`.

    The run is unchanged. The random numbers are seeded, so one state always gives the same result.
    """
    lineup, arms = run.lineup, run.problem.arms
    places, is_python = lineup.places[0], lineup.hosts_python
    blocks = int(np.clip(_MOST_BYTES // (lineup.block_vectors * VECTOR_BYTES), 1, _MOST_BLOCKS))
    blocks = min(blocks, _PYTHON_BLOCKS) if is_python else blocks
    strip = Strip(range(blocks * WIDTH))
    prepared = PreparedJob(lineup, strip, last=0)
    memory = prepared.memory
    block = run.memory[0, :, :1] if is_python else run.memory[0]
    memory[:] = block
    # Restoring a built-in agent's plain fields undoes its choice, as on a replayed log.
    needs = lineup.needs[0]
    changed = slice(places.own, places.own + (needs.plain if _is_built_in(run) else needs.own))
    rng = np.random.default_rng(run.turns.step)
    new_objects = _copier(run, rng) if is_python else None
    counts = np.zeros(arms)
    while not _is_enough(counts, margin):
        checkpoint()
        keys = rng.integers(2**64, size=(blocks, WIDTH), dtype=np.uint64)
        memory[:, TESTBED.start_of("key", arms)] = keys.view(np.float64)
        memory[:, changed] = block[changed]
        untouched = rng.bit_generator.state
        if new_objects:
            strip.objects[0].clear()
            strip.objects[0].update(new_objects(len(strip.runs)))
        prepared.call_agent(CHOOSE, run.turns.step + 1)
        prepared.check()
        counts += np.bincount(memory[:, places.queue].astype(np.int64).ravel(), minlength=arms)
        if is_python and np.count_nonzero(counts) == 1 and rng.bit_generator.state == untouched:
            break  # the agent used no random numbers, so it always chooses this arm
    return np.asarray(counts / counts.sum())


def _is_built_in(run: SoloRun) -> bool:
    return not (run.agent.is_users_own() or run.agent.has_copies())


def _is_enough(counts: Floats, margin: float) -> bool:
    """Tell whether there are enough draws to know every arm's probability to within `margin`."""
    draws = counts.sum()
    nearest_half = np.abs(counts / max(draws, 1) - 0.5).min()
    variance = 0.25 - max(nearest_half - margin, 0) ** 2
    return bool(draws * margin**2 >= _STANDARD_ERRORS**2 * variance)


def _copier(run: SoloRun, rng: np.random.Generator) -> Callable[[int], dict[int, Any]]:
    """Return a function that makes a given number of copies of the run's Python agent.

    All copies draw from `rng`, so that their choices differ. Pickling is the quickest way to copy.
    """
    copies = run.problem.segments if run.agent.has_copies() else 1
    segment = int(run.record().choosing.segment) if copies > 1 else 0
    own = run.state().objects.get(segment)
    shared: list[Any] = [rng]

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            if isinstance(value, type | FunctionType | ModuleType):
                shared.append(value)
                return len(shared) - 1
            return 0 if isinstance(value, np.random.Generator) else None

    class Unpickler(pickle.Unpickler):
        persistent_load = staticmethod(shared.__getitem__)

    stream = io.BytesIO()
    Pickler(stream).dump(own)
    pickled = stream.getvalue()
    # In a segment that is new, `own` is None, and the host then makes each run's object.
    return lambda runs: {
        at * copies + segment: Unpickler(io.BytesIO(pickled)).load() for at in range(runs)
    }
