"""Keeps the machine code of kernels in the user's cache folder.

numba has a cache too, but it misses edits to a function in another file. It also needs numba to be
imported, which takes most of a second. Here the key is a rule's fingerprint and the toolchain.

Several processes and versions may share the folder without a lock. A file appears whole, is read
whole and has a checksum, so the worst that another process can cause is one more compile.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from workbench.base import folders
from workbench.base.files import can_write_in, keep_newest, write_whole
from workbench.kernels import processors
from workbench.kernels.processors import Processor

MOST_BYTES = 50_000_000  # about 2,000 kernels, which is many times what one version has
_FILES = "kernel_*.o"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def symbol_for(digest: str) -> str:
    """Return the symbol name for the compiled code of a rule whose hash is `digest`."""
    key = hashlib.sha256(f"{toolchain()} {digest}".encode())
    return f"kernel_{key.hexdigest()[:32]}"


def file_name(symbol: str, processor: Processor) -> str:
    """Return the name of the file that holds a symbol's code for one processor."""
    features = hashlib.sha256(processor.features.encode()).hexdigest()[:8]
    return f"{symbol}.{processor.name}.{features}.o"


def is_empty() -> bool:
    """Tell whether no code is stored at all, as after `pip install`. This is quick to find out."""
    return not any(any(folder.glob(_FILES)) for folder in (folders.cache(), _shipped()))


def _shipped() -> Path:
    return folders.RESOURCES / "kernels"


def lacks(symbol: str) -> bool:
    """Tell whether this code is not yet in the cache, and the cache folder is writable."""
    if read(symbol):
        return False
    with contextlib.suppress(OSError):
        folders.cache().mkdir(parents=True, exist_ok=True)
    return can_write_in(folders.cache())


def read(symbol: str) -> bytes | None:
    """Return the fastest stored code that suits this processor, or None if there is none.

    The user's cache comes first, and then the code that an installer brought.
    """
    names = [file_name(symbol, processor) for processor in processors.usable()]
    for path in (folders.cache() / name for name in names):
        if code := _read(path):
            with contextlib.suppress(OSError):
                os.utime(path)  # what is still in use is the last to be deleted
            return code
    shipped = (_read(_shipped() / name) for name in names)
    return next(filter(None, shipped), None)


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write(symbol: str, codes: Mapping[Processor, bytes]) -> None:
    """Store the code for each processor, and make room by deleting what was used longest ago."""
    folder = folders.cache()
    with contextlib.suppress(OSError):  # without a writable cache, each launch compiles again
        folder.mkdir(parents=True, exist_ok=True)
        for processor, code in codes.items():
            write_whole(folder / file_name(symbol, processor), hashlib.sha256(code).digest() + code)
        keep_newest(folder.glob(_FILES), MOST_BYTES)


@functools.cache
def toolchain() -> str:
    """Return a text that identifies the compiler: this folder's source, libraries and system."""
    import llvmlite

    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    facts = (
        hashlib.sha256(sources).hexdigest(),
        importlib.metadata.version("numba"),
        llvmlite.__version__,
        np.__version__,
        sys.version,
        processors.system(),
        os.environ.get("NUMBA_BOUNDSCHECK"),
    )
    return repr(facts)
