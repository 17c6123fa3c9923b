"""Where each row is drawn. Asking never waits for UMAP: PCA stands in until the worker has finished."""

import contextlib
import logging
import subprocess
import sys
import threading
from collections import OrderedDict
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path
from queue import LifoQueue

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.sampling import sample_rows
from ucl._runtime.cache import digest
from ucl._runtime.context import cached
from ucl.embedding.umap_worker import receive, send

SHIPPED = Path(__file__).with_name("shipped.npz")
_KEPT_LAYOUTS = 64
_FEWEST_UMAP_ROWS = 10


class LayoutKind(Enum):
    DATA = auto()
    UMAP = auto()
    PCA = auto()


@dataclass(frozen=True)
class Layout:
    points: FloatArray
    kind: LayoutKind
    key: str
    """Changes whenever the points do."""
    is_pending: bool = False

    @property
    def title(self) -> str:
        return "2-D data, as it is" if self.kind is LayoutKind.DATA else self.kind.name


def layout_key(raw: FloatArray, preprocessing: str) -> str:
    """From the raw features, whose bits are the same on every machine."""
    return f"v1-{digest(raw)}-{preprocessing}"


def principal_plane(X: FloatArray) -> FloatArray:
    from sklearn.utils.extmath import randomized_svd

    centred = X - X.mean(axis=0)
    axes = randomized_svd(centred[sample_rows(len(X), 5000, 0)], 2, random_state=0)[2]
    return np.pad(centred @ axes.T, ((0, 0), (0, 2 - len(axes))))


def places_of_groups(points: FloatArray, groups: list[IntArray]) -> IntArray:
    """For each group, the member nearest to the group's median on the map. A mean could fall between islands."""
    return np.array(
        [rows[np.abs(points[rows] - np.median(points[rows], axis=0)).sum(axis=1).argmin()] for rows in groups]
    )


@cache
def _shipped() -> dict[str, FloatArray]:
    with np.load(SHIPPED) as archive:
        return dict(archive)


class Layouts:
    """One per server. Layouts of public data are kept in `directory`; those of uploads only in memory."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._finished: OrderedDict[str, FloatArray | None] = OrderedDict()
        self._pending: set[str] = set()
        self._requests: LifoQueue[tuple[str, FloatArray, bool]] = LifoQueue()
        self._lock = threading.Lock()
        self._worker: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._serve, daemon=True, name="layouts").start()

    def get(self, raw: FloatArray, X: FloatArray, key: str, is_private: bool) -> Layout:
        """`X` is `raw` after preprocessing, and `key` their `layout_key`."""
        if raw.shape[1] == 2:
            return Layout(np.where(np.isnan(raw), np.nanmean(raw, axis=0), raw), LayoutKind.DATA, key)
        with self._lock:
            points = self._lookup(key)
            if (
                points is None
                and key not in self._finished
                and key not in self._pending
                and len(X) >= _FEWEST_UMAP_ROWS
            ):
                self._pending.add(key)
                self._requests.put((key, X, is_private))
            is_pending = key in self._pending
        if points is not None:
            return Layout(points, LayoutKind.UMAP, key)
        return Layout(cached(("pca", key), lambda: principal_plane(X)), LayoutKind.PCA, f"{key}-pca", is_pending)

    def is_pending(self, key: str) -> bool:
        return key in self._pending

    def _lookup(self, key: str) -> FloatArray | None:
        if key in _shipped():
            return _shipped()[key]
        if key not in self._finished:
            with contextlib.suppress(OSError, ValueError, EOFError):
                self._keep(key, np.load(self._directory / f"{key}.npy"))
        return self._finished.get(key)

    def _keep(self, key: str, points: FloatArray | None) -> None:
        self._finished[key] = points
        while len(self._finished) > _KEPT_LAYOUTS:
            self._finished.popitem(last=False)

    def _serve(self) -> None:
        while True:
            key, X, is_private = self._requests.get()
            points = self._ask_worker(X)
            if points is not None and not is_private:
                # A torn file fails to load, and is simply made again.
                with contextlib.suppress(OSError):
                    self._directory.mkdir(parents=True, exist_ok=True)
                    np.save(self._directory / f"{key}.npy", points)
            with self._lock:
                self._keep(key, points)
                self._pending.discard(key)

    def _ask_worker(self, X: FloatArray) -> FloatArray | None:
        try:
            if self._worker is None:
                command = [sys.executable, "-m", "ucl.embedding.umap_worker"]
                root = Path(__file__).parents[2]
                self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root)
            assert self._worker.stdin and self._worker.stdout
            send(self._worker.stdin, X)
            points = receive(self._worker.stdout)
        except (OSError, EOFError, ValueError):
            logging.getLogger(__name__).warning("UMAP failed on this data, so its map stays PCA.")
            self._worker = None
            return None
        return points if np.isfinite(points).all() else None
