"""UMAP layouts: shipped, saved, or made in the background. Asking never waits; PCA stands in until one is ready."""

import io
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ucl._formats.files import write_atomically
from ucl._numerics.arrays import FloatArray
from ucl._runtime.environment import Cancelled, cached
from ucl._runtime.worker import Worker, WorkerFailed
from ucl.embedding.layouts import Layout, LayoutKind, principal_plane
from ucl.embedding.umap_layout import umap_layout

SHIPPED = Path(__file__).with_name("shipped.npz")
_KEPT_LAYOUTS = 64
_MOST_WAITING = 4
_MOST_ATTEMPTS = 3
_FEWEST_ROWS, _MOST_VALUES = 10, 20_000_000
_TIME_LIMIT = 600


@cache
def _shipped() -> dict[str, FloatArray]:
    with np.load(SHIPPED) as archive:
        return dict(archive)


@dataclass(eq=False)
class _Entry:
    X: FloatArray | None
    """Kept only until the layout is made or given up."""
    owners: set[Hashable]
    """The visitors whose own data it is; empty for public data."""
    points: FloatArray | None = None
    attempts: int = 0


class Layouts:
    """One per server. Layouts of public data are kept in `directory`; those of uploads only in memory."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._changed = threading.Condition()
        self._worker: Worker | None = None
        self._is_closed = False
        threading.Thread(target=self._serve, daemon=True, name="layouts").start()

    def get(self, raw: FloatArray, X: FloatArray, key: str, owner: Hashable = None) -> Layout:
        """`X` is `raw` after preprocessing, and `key` their `layout_key`. Data with an `owner` is private."""
        if raw.shape[1] == 2:
            return Layout(np.where(np.isnan(raw), np.nanmean(raw, axis=0), raw), LayoutKind.DATA, key)
        if key in _shipped():
            return Layout(_shipped()[key], LayoutKind.UMAP, key)
        with self._changed:
            entry = self._entries.get(key) or self._request(key, X)
            entry.owners.update(() if owner is None else [owner])
            points, is_pending = entry.points, entry.X is not None
        if points is not None:
            return Layout(points, LayoutKind.UMAP, key)
        return Layout(cached(("pca", key), lambda: principal_plane(X)), LayoutKind.PCA, f"{key}-pca", is_pending)

    def is_pending(self, key: str) -> bool:
        entry = self._entries.get(key)
        return entry is not None and entry.X is not None

    def forget(self, owner: Hashable) -> None:
        with self._changed:
            for key, entry in list(self._entries.items()):
                if entry.owners == {owner}:
                    del self._entries[key]
                else:
                    entry.owners.discard(owner)

    def close(self) -> None:
        self._is_closed = True
        if self._worker is not None:
            self._worker.kill()

    def _request(self, key: str, X: FloatArray) -> _Entry:
        """With the queue full, the data stays on PCA until a later drawing finds room."""
        points = self._load(key, len(X))
        if points is None and (len(X) < _FEWEST_ROWS or X.size > _MOST_VALUES or len(self._waiting()) >= _MOST_WAITING):
            return _Entry(None, set())
        entry = self._entries[key] = _Entry(X if points is None else None, set(), points)
        while len(self._entries) > _KEPT_LAYOUTS:
            self._entries.popitem(last=False)
        self._changed.notify()
        return entry

    def _waiting(self) -> list[str]:
        return [key for key, entry in self._entries.items() if entry.X is not None]

    def _load(self, key: str, n_rows: int) -> FloatArray | None:
        with suppress(Exception):  # a damaged file can raise almost anything, and is simply made again
            points = np.load(self._directory / f"{key}.npy", mmap_mode="r")
            if points.shape == (n_rows, 2) and points.dtype.kind == "f" and np.isfinite(points).all():
                return np.array(points)
        return None

    def _save(self, key: str, points: FloatArray) -> None:
        np.save(content := io.BytesIO(), points)
        with suppress(OSError):
            self._directory.mkdir(parents=True, exist_ok=True)
            write_atomically(self._directory / f"{key}.npy", content.getvalue())

    def _serve(self) -> None:
        while not self._is_closed:
            self._lay_out_newest()

    def _lay_out_newest(self) -> None:
        with self._changed:
            key = self._changed.wait_for(self._waiting)[-1]
            entry = self._entries[key]
        entry.attempts += 1
        try:
            points = self._ask_worker(key, entry)
        except Cancelled:
            return
        except Exception as error:
            if self._is_closed or (isinstance(error, WorkerFailed) and entry.attempts < _MOST_ATTEMPTS):
                return
            logging.getLogger(__name__).warning("UMAP failed on this data, so its map stays PCA: %s", error)
        else:
            if np.isfinite(points).all():
                entry.points = points
                if not entry.owners:
                    self._save(key, points)
        entry.X = None

    def _ask_worker(self, key: str, entry: _Entry) -> FloatArray:
        if self._worker is None or not self._worker.is_alive:
            self._worker = Worker("umap", umap_layout.__module__, niceness=19)
        deadline = time.monotonic() + _TIME_LIMIT

        def watch() -> None:
            if self._entries.get(key) is not entry:
                raise Cancelled
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {_TIME_LIMIT} s.")

        return self._worker.call(umap_layout, entry.X, watch=watch)
