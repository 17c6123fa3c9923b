"""What the dashboard's own processes set up for themselves: how they hold their memory, and when they end."""

import ctypes
import os
import platform
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_LOOKS = 0.3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED_BYTES = 32 * 2**20


def end_with(owner_id: int, before_exit: Callable[[], None] = lambda: None) -> None:
    def watch() -> None:
        with suppress(psutil.Error):
            owner = psutil.Process(owner_id)
            while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        before_exit()
        os._exit(0)

    threading.Thread(target=watch, daemon=True, name="watching the owner").start()


def tune_heap() -> None:
    """Make glibc use one heap for all threads, and keep a little freed memory for the next fit.

    With a thread for every page and job, separate heaps only ever grow. And if a fit's arrays go back to the system
    each time, page faults take up to a third of a small prediction.

    Only the dashboard's own processes call this. The library leaves its host's allocator alone.
    """
    if platform.libc_ver()[0] == "glibc":
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_ARENA_MAX, 1)
        set_option(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        set_option(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED_BYTES)
