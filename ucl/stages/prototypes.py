"""Stage 4: every region is clustered, and a cluster's mean is a prototype (Eq. 5)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.kmeans import cluster_means, kmeans
from ucl._numerics.sampling import ceil_share
from ucl._numerics.spectral import AffinityFactor, columns_needed, dense_embedding, landmarks_needed
from ucl.stages.partition import Region

_LONE_REGION_CLUSTERS = 50
_SMALL_REGION = 96
_LARGEST_DENSE_REGION = 2000


@dataclass(frozen=True)
class Clusters:
    """One region's prototypes."""

    centres: FloatArray
    rows: IntArray
    labels: IntArray
    """For each of `rows`, its prototype."""
    note: str = ""
    """How the clustering departed from the paper's, if it did."""

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.labels)


@dataclass(frozen=True)
class ClassPrototypes:
    """One class's prototypes, by region in the order P, N, U."""

    clusters: dict[Region, Clusters]

    @property
    def centres(self) -> FloatArray:
        return np.vstack([part.centres for part in self.clusters.values()])

    @property
    def regions(self) -> IntArray:
        return np.repeat(list(self.clusters), [len(part.centres) for part in self.clusters.values()])

    @property
    def members(self) -> list[IntArray]:
        parts = self.clusters.values()
        return [part.rows[part.labels == label] for part in parts for label in range(len(part.centres))]


def cluster_counts(sizes: Sequence[int], rho: float) -> dict[Region, int]:
    """How many clusters each non-empty region gets (Eq. 5), given the sizes indexed by `Region`."""
    paired = ceil_share(rho, min(sizes[Region.POSITIVE], sizes[Region.NEGATIVE]))

    def count(region: Region) -> int:
        if region in (Region.POSITIVE, Region.NEGATIVE):
            return paired or min(_LONE_REGION_CLUSTERS, sizes[region])
        return ceil_share(rho, sizes[region])

    return {region: count(region) for region in Region if sizes[region]}


def factor_size(n_rows: int, n_clusters: int) -> int:
    """How many landmarks the shared factor needs for this region, or 0 where a dense embedding is no dearer."""
    is_small = n_rows <= max(_SMALL_REGION, 1.5 * columns_needed(n_clusters))
    return 0 if is_small or n_clusters == 1 else landmarks_needed(n_clusters)


def cluster_region(
    X: FloatArray,
    rows: IntArray,
    n_clusters: int,
    *,
    clustering: str,
    bandwidth: float,
    factor: AffinityFactor | None,
    exact: bool,
    seed: int,
) -> Clusters:
    note = ""
    if n_clusters == 1:
        labels: IntArray = np.zeros(len(rows), dtype=int)
    elif n_clusters >= len(rows):
        labels = np.arange(len(rows))
    else:
        points = None
        if clustering == "spectral":
            points, note = _embed(X, rows, n_clusters, bandwidth, factor)
        labels = kmeans(X[rows] if points is None else points, n_clusters, seed=seed, exact=exact)
    # Renumbering drops empty clusters.
    labels = ((np.bincount(labels) > 0).cumsum() - 1).astype(np.min_scalar_type(n_clusters))[labels]
    return Clusters(cluster_means(X, labels, rows), rows.astype(np.int32), labels, note)


def _embed(
    X: FloatArray, rows: IntArray, n_clusters: int, bandwidth: float, factor: AffinityFactor | None
) -> tuple[FloatArray | None, str]:
    if factor is not None and factor.is_faithful:
        return factor.embedding(rows, n_clusters), "Large regions are embedded with a low-rank factor of the affinity."
    if factor is not None and len(rows) > _LARGEST_DENSE_REGION:
        return None, "At this σ the affinity is not low-rank, so the largest regions are clustered by k-means."
    points = dense_embedding(X[rows], n_clusters, bandwidth)
    if points is None:
        return None, "At this σ some rows have no affinity to any other, so their regions are clustered by k-means."
    return points, ""
