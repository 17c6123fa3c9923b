"""The user's own Python files, as opposed to installed libraries."""

import pickle
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

import cloudpickle

from ucl.paths import PACKAGE_ROOT

_LIBRARY_FOLDERS = (PACKAGE_ROOT, Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("purelib")))


def is_local(path: Path) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (is_installed or any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS))


def local_modules() -> dict[Path, ModuleType]:
    """Those that are loaded, by their files. A package with compiled parts counts as a library wherever it lies."""
    files = [
        (name, module, getattr(module, "__dict__", {}).get("__file__")) for name, module in list(sys.modules.items())
    ]
    local = [
        (name, module, Path(file)) for name, module, file in files if isinstance(file, str) and is_local(Path(file))
    ]
    compiled = {name.partition(".")[0] for name, _, path in local if path.suffix != ".py"}
    return {
        path: module
        for name, module, path in local
        if name == module.__name__ != "__main__" and name.partition(".")[0] not in compiled
    }


def pickle_with_source(value: object) -> bytes:
    """Pickle a value with any local code that it needs, for a worker that can't import the user's files."""
    with suppress(Exception), _by_value(list(local_modules().values())):
        return cloudpickle.dumps(value)
    # A module may hold something that can't travel, such as a lock. Workers on this machine can still import it.
    try:
        return cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise ValueError(
            f"Your code can't be sent to another process ({error}). Remove what can't be pickled, or run an "
            "experiment in one process, with --jobs 1 or n_jobs=1."
        ) from error


@contextmanager
def _by_value(modules: list[ModuleType]) -> Iterator[None]:
    added = [module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def describe_error(error: BaseException) -> str:
    """Its type and message, and the last line of the user's code that it passed through."""
    frames = getattr(error, "frames", None) or traceback.extract_tb(error.__traceback__)  # a worker's, or ours
    local = [frame for frame in frames if frame.filename.endswith(".py") and is_local(Path(frame.filename))]
    place = f" ({Path(local[-1].filename).name}, line {local[-1].lineno})" if local else ""
    return f"{type(error).__name__}: {error}{place}"
