"""UMAP layouts: shipped, saved, or made by a job. PCA stands in until one is ready."""

import io
import logging
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from ucl._formats.files import write_atomically
from ucl._numerics.arrays import FloatArray
from ucl._runtime.environment import Work, cached, offload
from ucl._runtime.jobs import Job, JobBoard, State
from ucl._runtime.worker import WorkerFailed
from ucl.embedding.layouts import Layout, LayoutKind, principal_plane
from ucl.embedding.umap_layout import umap_layout

SHIPPED = Path(__file__).with_name("shipped.npz")
_KEPT_LAYOUTS = 64
_MOST_WAITING = 4
_MOST_ATTEMPTS = 3
_FEWEST_ROWS, _MOST_VALUES = 10, 20_000_000
_USUAL_SECONDS, _MOST_SECONDS = 60, 600
_log = logging.getLogger(__name__)


@cache
def _shipped() -> dict[str, FloatArray]:
    with np.load(SHIPPED) as archive:
        return dict(archive)


def known_layout(raw: FloatArray, key: str) -> Layout | None:
    """Return the layout that needs no computing, if the data has one: its own two features, or a shipped UMAP."""
    if raw.shape[1] == 2:
        return Layout(np.where(np.isnan(raw), np.nanmean(raw, axis=0), raw), LayoutKind.DATA, key)
    return Layout(_shipped()[key], LayoutKind.UMAP, key) if key in _shipped() else None


class Layouts:
    """One for each server. Layouts of public data are saved in `directory`; those of uploads stay in memory."""

    def __init__(self, directory: Path, jobs: JobBoard) -> None:
        self._directory, self._jobs = directory, jobs
        self._owners: OrderedDict[str, set[Hashable]] = OrderedDict()
        """For each job's key, oldest first, the visitors whose own data it lays out."""
        self._lock = threading.Lock()

    def get(self, raw: FloatArray, X: FloatArray, key: str, owner: Hashable = None) -> Layout:
        """`X` is `raw` after preprocessing, and `key` their `layout_key`. Data with an `owner` is private."""
        if known := known_layout(raw, key):
            return known
        with self._lock:
            job = self._jobs.named(key) or self._start(key, X, is_private=owner is not None)
            if job is not None and owner is not None:
                self._owners[key].add(owner)
        is_pending = self.is_pending(key)
        if job is not None and job.results:
            return Layout(job.results[0], LayoutKind.UMAP, key)
        return Layout(cached(("pca", key), lambda: principal_plane(X)), LayoutKind.PCA, f"{key}-pca", is_pending)

    def is_pending(self, key: str) -> bool:
        job = self._jobs.named(key)
        return job is not None and job.state is State.RUNNING

    def forget(self, owner: Hashable) -> None:
        with self._lock:
            for key, owners in list(self._owners.items()):
                if owners == {owner}:
                    self._drop(key)
                owners.discard(owner)

    def _drop(self, key: str) -> None:
        del self._owners[key]
        self._jobs.forget(key)

    def _start(self, key: str, X: FloatArray, is_private: bool) -> Job[FloatArray] | None:
        """With too many layouts waiting, the data stays on PCA until a later call finds room."""
        saved, is_full = self._load(key, len(X)), sum(map(self.is_pending, self._owners)) >= _MOST_WAITING
        if saved is None and (len(X) < _FEWEST_ROWS or X.size > _MOST_VALUES or is_full):
            return None
        self._owners[key] = set()
        if len(self._owners) > _KEPT_LAYOUTS:
            self._drop(next(iter(self._owners)))
        source = self._lay_out(key, X, is_private) if saved is None else iter([saved])
        return self._jobs.ensure(Job(key, None, source, 1), is_instant=saved is not None)

    def _lay_out(self, key: str, X: FloatArray, is_private: bool) -> Iterator[FloatArray]:
        work = Work(umap_layout, X, (), _USUAL_SECONDS, 4 * X.nbytes, library="umap", most_seconds=_MOST_SECONDS)
        for _ in range(_MOST_ATTEMPTS):
            try:
                points = offload(work)
            except WorkerFailed as error:
                _log.warning("UMAP's worker ended early: %s", error)
                continue
            except (TimeoutError, ValueError) as error:
                _log.warning("UMAP failed on this data, so its map stays PCA: %s", error)
                return
            if np.isfinite(points).all():
                if not is_private:
                    self._save(key, points)
                yield points
            return

    def _load(self, key: str, n_rows: int) -> FloatArray | None:
        try:
            points = np.load(self._directory / f"{key}.npy", mmap_mode="r")
        except FileNotFoundError:
            return None
        except Exception as error:  # a damaged file can raise almost anything
            _log.warning("A saved UMAP layout can't be read, so it will be made again: %s", error)
            return None
        is_usable = isinstance(points, np.ndarray) and points.shape == (n_rows, 2) and points.dtype.kind == "f"
        return np.array(points) if is_usable and np.isfinite(points).all() else None

    def _save(self, key: str, points: FloatArray) -> None:
        np.save(content := io.BytesIO(), points)
        try:
            self._directory.mkdir(parents=True, exist_ok=True)
            write_atomically(self._directory / f"{key}.npy", content.getvalue())
        except OSError as error:
            _log.warning("A UMAP layout could not be saved, so it will be made again after a restart: %s", error)
