"""The processors that machine code is made for: this one, or the common levels of its family.

A *level* is a set of instructions that many processors share. The installers bring code for each
level, so that their users need not wait for the compiler.
"""

import functools
import os
import re
from typing import NamedTuple

# The build of an installer sets this variable, to have code made for every level.
PORTABLE = "BANDIT_WORKBENCH_PORTABLE"


class Processor(NamedTuple):
    """A processor or a level, as LLVM describes it."""

    name: str
    features: str  # such as "+avx2,-avx512f", for those that it has and those that it lacks


_V2 = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
_V3 = f"{_V2},+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
_V4 = f"{_V3},+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"
# The levels for each start of a target triple, with the fastest first.
_LEVELS = {
    "x86_64-": (
        Processor("x86-64-v4", _V4),
        Processor("x86-64-v3", _V3),
        # A fused multiply-add rounds differently, so a processor that has one never gets this.
        Processor("x86-64-v2", f"{_V2},-fma,-fma4"),
    ),
    "arm64-apple-": (Processor("apple-m1", ""),),
}


def system() -> str:
    """Return this process's target triple, without the release that macOS adds to it."""
    import llvmlite.binding as llvm

    return re.sub(r"[\d.]+$", "", llvm.get_process_triple())


@functools.cache
def host() -> Processor:
    """Return the processor that this process runs on."""
    import llvmlite.binding as llvm

    return Processor(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


def levels() -> tuple[Processor, ...]:
    """Return the standard instruction sets of this processor's family, with the fastest first."""
    return next((found for start, found in _LEVELS.items() if system().startswith(start)), ())


def usable() -> list[Processor]:
    """Return the processors whose code runs here with the same results, with the fastest first."""
    features = {"", *host().features.split(",")}
    return [host(), *(one for one in levels() if features.issuperset(one.features.split(",")))]


def targets() -> tuple[Processor, ...]:
    """Return the processors to compile for. It is just this one, unless an installer is built."""
    return levels() if os.environ.get(PORTABLE) else (host(),)
