"""Lets Ctrl-C end a command even if a user's compiled rule never returns.

Python acts on Ctrl-C only between its own instructions, and machine code cannot be stopped from
outside. So a thread listens for the signal, and ends the whole process if the code is stuck.
"""

import contextlib
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator

from workbench.base.exiting import exit_at_once
from workbench.cli.errors import INTERRUPTED
from workbench.engine.jobs import calls_in_machine_code

_PATIENCE_SECONDS = 1.0  # a call that is not stuck returns in a twentieth of this


def _listen(signals: socket.socket, save: Callable[[], None]) -> None:
    with signals:
        while arrived := signals.recv(16):
            if signal.SIGINT not in arrived:
                continue
            calls = calls_in_machine_code()
            time.sleep(_PATIENCE_SECONDS)
            if calls & calls_in_machine_code():
                try:
                    save()
                    print("bandit-workbench: interrupted", file=sys.stderr, flush=True)
                    sys.stdout.flush()
                finally:
                    exit_at_once(INTERRUPTED)


@contextlib.contextmanager
def ending_if_stuck(save: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Within the block, let Ctrl-C end the process even if compiled code never returns.

    Use it on the main thread. `save` is called before the process is ended.
    """
    signals, sender = socket.socketpair()
    sender.setblocking(False)
    threading.Thread(target=_listen, args=(signals, save), name="ctrl-c", daemon=True).start()
    usual = signal.set_wakeup_fd(sender.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(usual)
        sender.close()
