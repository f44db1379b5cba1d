"""How much memory this process may still take."""

import contextlib
import sys
from pathlib import Path


def available() -> int:
    """Return how many more bytes this process can use, within every limit that it is under."""
    import psutil

    limits = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    with contextlib.suppress(OSError, ValueError):  # a container's limit
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    if sys.platform != "win32":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            limits.append(cap - used.vms)
    return int(min(limits))
