"""Keeps the machine code of kernels in the user's cache folder.

numba has a cache too, but it misses edits to a function in another file. It also needs numba to be
imported, which takes most of a second. Here the key is a rule's fingerprint and the toolchain.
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
    """Return the name of the code with this fingerprint, in the cache and in this process."""
    key = hashlib.sha256(f"{toolchain()} {digest}".encode())
    return f"kernel_{key.hexdigest()[:32]}"


def lacks(symbol: str) -> bool:
    """Tell whether the code is missing from a cache that could store it."""
    try:
        folders.cache().mkdir(parents=True, exist_ok=True)
        return os.access(folders.cache(), os.W_OK) and read(symbol) is None
    except OSError:
        return False


def read(symbol: str) -> bytes | None:
    """Return the stored code, or None if it is missing or damaged.

    A built app brings code for the processor that it was built on, so that is looked at too.
    """
    return _read(_path(symbol)) or _read(folders.RESOURCES / "kernels" / _path(symbol).name)


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write(symbol: str, code: bytes) -> None:
    """Store the code after its checksum, if the cache can be written."""
    with contextlib.suppress(OSError):  # without a writable cache, each launch compiles again
        folders.cache().mkdir(parents=True, exist_ok=True)
        with replacing(_path(symbol)) as draft:
            draft.write_bytes(hashlib.sha256(code).digest() + code)


def _path(symbol: str) -> Path:
    return folders.cache() / f"{symbol}.o"


@functools.cache
def toolchain() -> str:
    """Describe what turns a rule into machine code: this folder, libraries and processor."""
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
