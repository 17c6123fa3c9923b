"""How much memory the server may give to its cache, to work in progress, and to visitors' files."""

import os

import psutil

GIB = 2**30


def _total() -> int:
    chosen = os.environ.get("UCL_MEMORY_GB", "")
    if not chosen:
        return min(psutil.virtual_memory().total * 2 // 3, 8 * GIB)
    if not chosen.replace(".", "", 1).isdecimal() or float(chosen) < 1:
        raise ValueError(f"UCL_MEMORY_GB must be a number of at least 1; got {chosen!r}.")
    return int(float(chosen) * GIB)


TOTAL_BYTES = _total()
WORK_BYTES = TOTAL_BYTES * 5 // 8
UPLOAD_BYTES = TOTAL_BYTES // 4
CACHE_BYTES = min(TOTAL_BYTES // 8, GIB // 2)


def describe_bytes(n_bytes: float) -> str:
    return f"{n_bytes / GIB:.1f} GB"
