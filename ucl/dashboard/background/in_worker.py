"""What each worker process keeps: a cache of its own, and the datasets that it has been sent."""

import pickle
import sys
from collections.abc import Collection
from importlib import import_module
from typing import Any

from ucl._runtime.environment import StageCache, working_with
from ucl._runtime.threads import thread_pools

_CACHE = StageCache(96 * 2**20)
_held: dict[str, Any] = {}

# On Windows, a compiled library can't be loaded once calls are being read. Elsewhere that would only delay the start.
_LIBRARIES = ("h5py", "pyarrow.parquet", "pymatreader", "python_calamine", "scipy.io")
for _module in ("ucl.trials.trial", *(_LIBRARIES if sys.platform == "win32" else ())):
    import_module(_module)


def run(call: bytes, data_key: str, sent: list[Any], kept_keys: Collection[str], n_threads: int) -> Any:
    """`sent` holds the data, unless this process has it already."""
    data = sent[0] if sent else _held[data_key]
    _held[data_key] = data
    for key in set(_held) - set(kept_keys):
        del _held[key]
    function, arguments = pickle.loads(call)
    with working_with(cache=_CACHE), thread_pools().limit(limits=n_threads):
        return function(data, *arguments)
