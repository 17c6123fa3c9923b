"""The one place where the five stages are chained. Each is computed on first use, through the cache if there is one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.distances import mean_distance
from ucl._numerics.neighbours import Neighbours, find_neighbours
from ucl._numerics.sampling import sample_rows
from ucl._numerics.spectral import AffinityFactor, factor_affinity
from ucl._runtime.cache import Key, digest
from ucl._runtime.context import cached, is_cached
from ucl._runtime.lazy import lazy
from ucl._runtime.threads import map_threads, single_threaded_blas
from ucl.stages.features import PrototypeFeatures, prototype_features
from ucl.stages.graph import edge_weights
from ucl.stages.partition import Region, partition
from ucl.stages.propagation import Propagation, propagate
from ucl.stages.prototypes import ClassPrototypes, Clusters, cluster_counts, cluster_region, factor_size

# One search serves every position of the k slider.
_SEARCHED_NEIGHBOURS = 50
_BANDWIDTH_ROWS = 2000
_LARGE_ROWS = 5000
# Below this size threads only take turns at the interpreter lock.
_THREADED_ROWS = 500


@dataclass(frozen=True)
class StageParameters:
    n_neighbors: int
    sigma: float
    beta: float
    tau_high: float
    tau_low: float
    alpha: float
    rho: float
    partition: str
    clustering: str
    exact: bool
    seed: int


class _RegionTask(NamedTuple):
    label: int
    region: Region
    rows: IntArray
    n_clusters: int
    key: Key


class Stages:
    """UCL's stages on one training set. `revise` may replace the confidences that get partitioned."""

    def __init__(
        self,
        X: FloatArray,
        candidates: BoolArray,
        parameters: StageParameters,
        revise: Callable[["Stages"], FloatArray] | None = None,
    ) -> None:
        self.X, self.candidates, self.parameters = X, candidates, parameters
        self.data_key = digest(X)
        self._revise = revise
        self._factors: dict[int, AffinityFactor] = {}
        self._samples_bandwidth = not parameters.exact and len(X) > _BANDWIDTH_ROWS
        self._cap = len(X) if parameters.exact else 500 if len(X) <= _LARGE_ROWS else 200

    @lazy
    def neighbours(self) -> Neighbours:
        k = max(self.parameters.n_neighbors, _SEARCHED_NEIGHBOURS)
        searched = cached(("neighbours", self.data_key, k), lambda: find_neighbours(self.X, k))
        return searched.nearest(self.parameters.n_neighbors)

    @lazy
    def bandwidth(self) -> float:
        rows = sample_rows(len(self.X), _BANDWIDTH_ROWS if self._samples_bandwidth else len(self.X), 0)
        with single_threaded_blas():
            mean = cached(("bandwidth", self.data_key, len(rows)), lambda: mean_distance(self.X[rows]))
        return self.parameters.sigma * mean

    @lazy
    def _graph_key(self) -> Key:
        return (self.data_key, self.parameters.n_neighbors, self.bandwidth)

    @lazy
    def weights(self) -> FloatArray:
        return cached(("graph", *self._graph_key), lambda: edge_weights(self.neighbours, self.bandwidth))

    @lazy
    def propagation(self) -> Propagation:
        beta = self.parameters.beta
        key = ("propagation", *self._graph_key, digest(self.candidates), beta)
        return cached(key, lambda: propagate(self.neighbours, self.weights, self.candidates, beta=beta))

    @lazy
    def confidence(self) -> FloatArray:
        return self.propagation.confidence if self._revise is None else self._revise(self)

    @lazy
    def regions(self) -> IntArray:
        p = self.parameters
        return partition(self.confidence, tau_low=p.tau_low, tau_high=p.tau_high, strategy=p.partition)

    @lazy
    def region_sizes(self) -> IntArray:
        """(L, 4), the columns indexed by `Region`."""
        return np.stack([(self.regions == region).sum(axis=0) for region in Region], axis=1)

    def wanted_counts(self, label: int) -> dict[Region, int]:
        """The clusters that Eq. 5 asks for, before any cap."""
        return cluster_counts(self.region_sizes[label].tolist(), self.parameters.rho)

    @lazy
    def _wanted_counts(self) -> list[dict[Region, int]]:
        n_distinct = 1 if self.parameters.partition == "none" else self.candidates.shape[1]
        return [self.wanted_counts(label) for label in range(n_distinct)]

    @lazy
    def prototypes(self) -> list[ClassPrototypes]:
        """One entry per class. A region that a move left alone keeps its clusters."""
        tasks = [
            self._task(label, region, min(count, self._cap))
            for label, counts in enumerate(self._wanted_counts)
            for region, count in counts.items()
        ]
        missing = [task for task in tasks if not is_cached(task.key)]
        with single_threaded_blas():
            for task in missing:
                self._factor(task)  # before the threads start, or each would compute it
            parallel = len(missing) > 1 and len(self.X) >= _THREADED_ROWS
            results = map_threads(self._clusters, tasks, stage="prototypes", parallel=parallel)
        by_class = [ClassPrototypes({}) for _ in self._wanted_counts]
        for task, clusters in zip(tasks, results, strict=True):
            by_class[task.label].clusters[task.region] = clusters
        return by_class * (self.candidates.shape[1] // len(by_class))

    @lazy
    def features(self) -> PrototypeFeatures:
        return prototype_features(self.prototypes, alpha=self.parameters.alpha)

    @property
    def notes(self) -> list[str]:
        """Every way in which these stages departed from the paper's."""
        notes = sorted({part.note for own in self.prototypes for part in own.clusters.values()} - {""})
        if not self.parameters.exact:
            notes.append("k-means takes one short start instead of the best of five.")
        if self._samples_bandwidth:
            notes.append(f"The bandwidth comes from a sample of {_BANDWIDTH_ROWS:,} rows.")
        wanted = max(max(counts.values()) for counts in self._wanted_counts)
        if wanted > self._cap:
            notes.append(f"Prototypes are capped at {self._cap} a region; ρ asks for up to {wanted:,}.")
        return notes

    def _task(self, label: int, region: Region, n_clusters: int) -> _RegionTask:
        p = self.parameters
        rows = np.flatnonzero(self.regions[:, label] == region)
        method = (p.clustering, self.bandwidth if p.clustering == "spectral" else None, p.exact, p.seed)
        return _RegionTask(
            label, region, rows, n_clusters, ("clusters", self.data_key, digest(rows), n_clusters, *method)
        )

    def _factor(self, task: _RegionTask) -> AffinityFactor | None:
        p = self.parameters
        size = 0 if p.exact or p.clustering != "spectral" else factor_size(len(task.rows), task.n_clusters)
        if size and size not in self._factors:
            compute = partial(factor_affinity, self.X, self.bandwidth, size, p.seed)
            self._factors[size] = cached(("factor", self.data_key, self.bandwidth, size, p.seed), compute)
        return self._factors.get(size)

    def _clusters(self, task: _RegionTask) -> Clusters:
        p = self.parameters
        return cached(
            task.key,
            lambda: cluster_region(
                self.X,
                task.rows,
                task.n_clusters,
                clustering=p.clustering,
                bandwidth=self.bandwidth,
                factor=self._factor(task),
                exact=p.exact,
                seed=p.seed + len(task.rows),
            ),
        )
