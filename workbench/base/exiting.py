"""Ends the process while other threads may still be at work."""

import ctypes
import os
import sys
from typing import NoReturn

_THIS_PROCESS = ctypes.c_void_p(-1)


def exit_at_once(status: int) -> NoReturn:
    """End the process with no clean-up. The caller flushes whatever must be kept."""
    if sys.platform == "win32":
        # There `os._exit` kills the other threads and then runs each library's clean-up, which
        # may wait for ever on a lock that one of them held.
        ctypes.windll.kernel32.TerminateProcess(_THIS_PROCESS, status)
    os._exit(status)
