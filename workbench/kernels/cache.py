"""Kernels' machine code, kept in the user's cache folder.

numba's own cache misses edits to a callee in another file and needs numba imported, which alone
takes most of a second. This one is keyed on a rule's fingerprint and on the toolchain.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import sys
from pathlib import Path

import numpy as np

from workbench.base import folders
from workbench.base.files import replacing
from workbench.kernels import machine

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def symbol_for(digest: str) -> str:
    """The name of a rule's code, in the cache and in this process."""
    key = hashlib.sha256(f"{toolchain()} {digest}".encode())
    return f"kernel_{key.hexdigest()[:32]}"


def lacks(symbol: str) -> bool:
    """Whether the code is missing, and could be stored."""
    try:
        folders.cache().mkdir(parents=True, exist_ok=True)
        return os.access(folders.cache(), os.W_OK) and read(symbol) is None
    except OSError:
        return False


def read(symbol: str) -> bytes | None:
    """None if the code is missing or damaged. A built app has the code for its own processor."""
    return _read(_path(symbol)) or _read(folders.RESOURCES / "kernels" / _path(symbol).name)


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write(symbol: str, code: bytes) -> None:
    with contextlib.suppress(OSError):  # without a writable cache, each launch compiles again
        folders.cache().mkdir(parents=True, exist_ok=True)
        with replacing(_path(symbol)) as draft:
            draft.write_bytes(hashlib.sha256(code).digest() + code)


def _path(symbol: str) -> Path:
    return folders.cache() / f"{symbol}.o"


@functools.cache
def toolchain() -> str:
    """All that turns a rule into machine code: this folder, the libraries and the processor."""
    import llvmlite

    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    facts = (
        hashlib.sha256(sources).hexdigest(),
        importlib.metadata.version("numba"),
        llvmlite.__version__,
        np.__version__,
        sys.version,
        machine.processor(),
        os.environ.get("NUMBA_BOUNDSCHECK"),
    )
    return repr(facts)
