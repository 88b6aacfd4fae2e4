"""Ties a worker process to the run that started it.

It stands apart from `runner`, so that a worker gets here before it loads any library of weight.
"""

import os
import signal
import threading
import time

_POLL_SECONDS = 0.25


def exit_with_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, which stops its workers, and end if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os._exit(1)
