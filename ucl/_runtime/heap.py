"""How the dashboard's own processes hold their memory. The library leaves its host's allocator alone."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED_BYTES = 32 * 2**20


def tune_heap() -> None:
    """Make glibc use one heap for all threads, and keep a little freed memory for the next fit.

    With a thread for every page and job, separate heaps only ever grow. And if a fit's arrays go back to the system
    each time, page faults take up to a third of a small prediction.
    """
    if platform.libc_ver()[0] == "glibc":
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_ARENA_MAX, 1)
        set_option(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        set_option(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED_BYTES)
