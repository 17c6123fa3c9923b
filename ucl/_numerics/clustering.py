"""Clustering many subsets of the same rows, by spectral clustering or k-means."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, IntArray, Rows
from ucl._numerics.kmeans import Problem, cluster_means, kmeans
from ucl._numerics.spectral import (
    AffinityFactor,
    columns_needed,
    dense_embedding,
    factor_affinity,
    landmarks_needed,
    rows_to_sample,
    sampled_embedding,
)
from ucl._runtime.environment import Key, cached, is_cached, key_part
from ucl._runtime.threads import map_threads, row_blocks, single_threaded_blas

_SMALL_SUBSET = 96
# With fewer rows, threads would only take turns at the interpreter lock.
_THREADED_ROWS = 2000
_BATCH_CELLS, _MOST_IN_A_BATCH = 2**24, 48


class Subset(NamedTuple):
    rows: IntArray
    n_clusters: int


@dataclass(frozen=True)
class Clusters:
    """The clusters of one subset."""

    centres: Rows
    rows: IntArray
    labels: IntArray
    """For each of `rows`, its cluster."""
    note: str = ""
    """How the clustering departed from the paper's, if it did."""

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.labels)

    def among(self, is_kept: BoolArray, X: Rows) -> "Clusters":
        """Return these clusters with only the kept rows of X, of which they must have at least one."""
        within = is_kept[self.rows]
        return _clusters(X, Subset(self.rows[within], len(self.sizes)), self.labels[within])


def cluster_by_kmeans(X: Rows, subset: Subset, *, seed: int) -> Clusters:
    labels = _obvious_labels(subset)
    if labels is None:
        [labels] = kmeans([Problem.of(X[subset.rows], subset.n_clusters)], seed=seed, exact=False)
    return _clusters(X, subset, labels)


def is_clusterer(value: Any) -> bool:
    return hasattr(value, "fit_predict") and hasattr(value, "get_params") and not isinstance(value, type)


def cluster_by_estimator(X: Rows, subset: Subset, clusterer: Any, seed: int) -> Clusters:
    """Fit a copy of a scikit-learn clusterer, which is asked for the subset's number of clusters if it takes one."""
    if (labels := _obvious_labels(subset)) is not None:
        return _clusters(X, subset, labels)
    fresh, name, note = clone(clusterer), type(clusterer).__name__, ""
    arguments = fresh.get_params()
    if count := next((each for each in ("n_clusters", "n_components") if each in arguments), None):
        fresh.set_params(**{count: subset.n_clusters})
    else:
        note = f"{name} chooses its own number of prototypes, in place of the number that ρ gives."
    if arguments.get("random_state", seed) is None:
        fresh.set_params(random_state=seed)
    labels = np.asarray(fresh.fit_predict(X[subset.rows]))
    is_clustered = labels >= 0  # scikit-learn marks noise with negative labels
    if not is_clustered.any():
        note = f"{name} called all of a region's rows noise, so their mean is its one prototype."
        return _clusters(X, Subset(subset.rows, 1), np.zeros(len(labels), dtype=int), note)
    return _clusters(X, Subset(subset.rows[is_clustered], int(labels.max()) + 1), labels[is_clustered], note)


class Clusterer:
    """Clusters subsets of X, each through the cache, so that a subset seen before keeps its clusters.

    With a `bandwidth` it clusters spectrally, and with None by k-means.
    """

    def __init__(self, X: Rows, bandwidth: float | None, *, exact: bool, seed: int) -> None:
        self._X, self._bandwidth, self._exact, self._seed = X, bandwidth, exact, seed
        self._data_key = key_part(X)
        self._factors: dict[int, AffinityFactor] = {}

    def cluster_all(self, subsets: Sequence[Subset]) -> list[Clusters]:
        keys = list(map(self._key, subsets))
        missing = [index for index, key in enumerate(keys) if not is_cached(key)]
        with single_threaded_blas():
            found = dict(zip(missing, self._cluster([subsets[index] for index in missing]), strict=True))

            def clusters(index: int) -> Clusters:
                # Another visitor's work can push a subset out of the cache in the meantime.
                return cached(keys[index], lambda: found.get(index) or self._cluster([subsets[index]])[0])

            return list(map(clusters, range(len(subsets))))

    def _key(self, subset: Subset) -> Key:
        method = (self._bandwidth, self._exact, self._seed)
        return ("clusters", self._data_key, key_part(subset.rows), subset.n_clusters, *method)

    def _cluster(self, subsets: list[Subset]) -> list[Clusters]:
        """Small subsets go in batches, which save calls. Large ones go singly, on threads."""
        for subset in subsets:
            self._factor_for(subset)  # before the threads start, or each would compute it
        n_rows, n_columns = self._X.shape
        is_large = n_rows >= _THREADED_ROWS
        size = 1 if is_large or self._exact else max(_BATCH_CELLS // (n_rows * n_columns), 1)
        batches = [subsets[batch] for batch in row_blocks(len(subsets), min(size, _MOST_IN_A_BATCH))]
        found = map_threads(self._cluster_batch, batches, stage="prototypes", parallel=is_large)
        return [clusters for batch in found for clusters in batch]

    def _cluster_batch(self, subsets: list[Subset]) -> list[Clusters]:
        obvious = list(map(_obvious_labels, subsets))
        posed = [self._problem(subset) for subset, labels in zip(subsets, obvious, strict=True) if labels is None]
        found = kmeans([problem for problem, _ in posed], seed=self._seed, exact=self._exact)
        solved = zip(found, [note for _, note in posed], strict=True)
        return [
            _clusters(self._X, subset, *(next(solved) if labels is None else (labels, "")))
            for subset, labels in zip(subsets, obvious, strict=True)
        ]

    def _problem(self, subset: Subset) -> tuple[Problem, str]:
        """Return what k-means is to cluster for this subset, and a note on any shortcut or fallback."""
        problem, note = None, ""
        if self._bandwidth is not None:
            try:
                problem, note = self._embed(subset, self._bandwidth)
            except np.linalg.LinAlgError:  # LAPACK can fail where many eigenvalues are all but equal
                note = "At this σ a region's eigenvectors can't be found, so it is clustered by k-means."
        return problem or Problem.of(self._X[subset.rows], subset.n_clusters), note

    def _embed(self, subset: Subset, bandwidth: float) -> tuple[Problem | None, str]:
        """The spectral embedding, or None where it can't be had; and a note on any shortcut."""
        rows, n_clusters = subset
        factor = self._factor_for(subset)
        if factor is not None and factor.is_faithful:
            note = "Large regions are embedded with a low-rank factor of the affinity."
            return factor.embedding(rows, n_clusters), note
        if factor is not None and len(rows) > 1.25 * rows_to_sample(n_clusters):
            embedding = sampled_embedding(self._X[rows], n_clusters, bandwidth, self._seed)
            note = "At this σ the affinity is not low-rank, so large regions are embedded through a sample."
        else:
            embedding, note = dense_embedding(self._X[rows], n_clusters, bandwidth, self._exact), ""
        if embedding is None:
            return None, "At this σ some rows have no affinity to any other, so their regions are clustered by k-means."
        return Problem.of(embedding, n_clusters), note

    def _factor_for(self, subset: Subset) -> AffinityFactor | None:
        """The shared low-rank factor of the affinity, or None where a dense embedding costs no more."""
        is_small = len(subset.rows) <= max(_SMALL_SUBSET, 1.5 * columns_needed(subset.n_clusters))
        if self._bandwidth is None or self._exact or is_small or subset.n_clusters == 1:
            return None
        size = landmarks_needed(subset.n_clusters)
        if size not in self._factors:
            compute = partial(factor_affinity, self._X, self._bandwidth, size, self._seed)
            self._factors[size] = cached(("factor", self._data_key, self._bandwidth, size, self._seed), compute)
        return self._factors[size]


def _obvious_labels(subset: Subset) -> IntArray | None:
    """One cluster holds every row, and as many clusters as rows hold one each."""
    if subset.n_clusters == 1:
        return np.zeros(len(subset.rows), dtype=int)
    return np.arange(len(subset.rows)) if subset.n_clusters >= len(subset.rows) else None


def _clusters(X: Rows, subset: Subset, labels: IntArray, note: str = "") -> Clusters:
    # Renumbering drops empty clusters.
    new_numbers = (np.bincount(labels) > 0).cumsum() - 1
    labels = new_numbers.astype(np.min_scalar_type(subset.n_clusters))[labels]
    return Clusters(cluster_means(X, labels, subset.rows), subset.rows.astype(np.int32), labels, note)
