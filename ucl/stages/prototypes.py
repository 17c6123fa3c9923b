"""Step 4: every region is clustered, and a cluster's mean is a prototype (Eq. 5)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ucl._numerics.arrays import IntArray, Rows
from ucl._numerics.clustering import Clusterer, Clusters, Subset, cluster_by_estimator, is_clusterer
from ucl._numerics.inputs import as_features
from ucl._numerics.sampling import ceil_share
from ucl._parameters import CLUSTERING, RHO, SOLVER
from ucl._runtime.threads import map_threads
from ucl.stages.regions import Region, as_regions, is_unpartitioned, region_sizes

_LONE_REGION_CLUSTERS = 50
_LARGE_ROWS = 5000


@dataclass(frozen=True)
class ClassPrototypes:
    """One class's prototypes, by region in the order P, N, U."""

    clusters: dict[Region, Clusters]

    def __len__(self) -> int:
        return sum(len(part.sizes) for part in self.clusters.values())

    @property
    def centres(self) -> Rows:
        parts = [part.centres for part in self.clusters.values()]
        return np.vstack(parts) if isinstance(parts[0], np.ndarray) else sparse.vstack(parts, format="csr")

    @property
    def regions(self) -> IntArray:
        return np.repeat(list(self.clusters), [len(part.sizes) for part in self.clusters.values()])

    @property
    def members(self) -> list[IntArray]:
        parts = self.clusters.values()
        return [part.rows[part.labels == cluster] for part in parts for cluster in range(len(part.sizes))]


@dataclass(frozen=True)
class Prototypes:
    """The prototypes of every class.

    Attributes
    ----------
    by_class : list of length n_classes
        Each class's prototypes, the positive ones first, then the negative and the uncertain. An entry has `centres`
        of shape (n_prototypes, n_features), their `regions` of shape (n_prototypes,), and `members`, a list with the
        row numbers in each one's cluster.
    is_shared : bool
        Whether all classes have the same ones, as they do with no partition.
    notes : tuple of str
        A sentence on each shortcut, cap and fallback.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 5.

    Examples
    --------
    >>> from ucl.stages import find_prototypes
    >>> prototypes = find_prototypes([[0], [2], [9]], [[0, 1], [0, 1], [1, 0]], bandwidth=5)
    >>> [rows.tolist() for rows in prototypes.by_class[0].members]
    [[0, 1], [2]]
    """

    by_class: list[ClassPrototypes]
    is_shared: bool = False
    notes: tuple[str, ...] = ()


def find_prototypes(
    X: ArrayLike,
    regions: ArrayLike,
    bandwidth: float,
    *,
    rho: float = RHO.default,
    clustering: Any = CLUSTERING.default,
    solver: str = SOLVER.default,
    seed: int = 0,
    n_prototypes: int | Sequence[int] | None = None,
) -> Prototypes:
    """Summarise each region of each class by the means of its clusters.

    P and N each get ``⌈ρ·min(|P|, |N|)⌉`` clusters, and U gets ``⌈ρ·|U|⌉``. If P or N is empty, the other gets up to
    50.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, already scaled.
    regions : array-like of shape (n_samples, n_classes)
        Values of `Region`, from `partition`.
    bandwidth : float
        The width of spectral clustering's Gaussian affinity. UCL uses the graph's.
    rho : float, default=0.2
        ρ, prototypes per row of a region.
    clustering : {"spectral", "kmeans"} or clusterer, default="spectral"
        Shi and Malik's spectral clustering, k-means on X, or any scikit-learn clusterer. Each region gets a copy of
        that, whose `n_clusters` or `n_components` is set.
    solver : {"auto", "exact"}, default="auto"
        "auto" takes shortcuts by size, and lists them in the result's `notes`.
    seed : int, default=0
        Seeds the clustering.
    n_prototypes : int or list of int, default=None
        If given, each class gets this many, shared among its regions in the proportions of Eq. 5.

    Returns
    -------
    Prototypes
        Each class's prototypes, with their members.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 5.

    Examples
    --------
    >>> from ucl.stages import Region, find_prototypes
    >>> P, N = Region.POSITIVE, Region.NEGATIVE
    >>> prototypes = find_prototypes([[0], [2], [9]], [[P, N], [P, N], [N, P]], bandwidth=5)
    >>> prototypes.by_class[0].centres.tolist()
    [[1.0], [9.0]]
    """
    features, exact = as_features(X), SOLVER.checked(solver) == "exact"
    n_rows, n_classes = features.shape[0], np.shape(regions)[-1]
    distinct = as_regions(regions, (n_rows, n_classes), "regions has")
    is_shared = is_unpartitioned(distinct)
    if is_shared:
        distinct = distinct[:, :1]

    wanted = [cluster_counts(sizes, rho) for sizes in region_sizes(distinct).tolist()]
    if n_prototypes is not None:
        wanted = _with_totals(wanted, region_sizes(distinct), _totals(n_prototypes, n_classes, is_shared))
    cap = n_rows if exact else _most_prototypes(n_rows)
    subsets = [
        Subset(np.flatnonzero(distinct[:, label] == region), min(count, cap))
        for label, counts in enumerate(wanted)
        for region, count in counts.items()
    ]
    if is_clusterer(clustering):
        cluster = partial(cluster_by_estimator, features, clusterer=clustering, seed=seed)
        found = map_threads(cluster, subsets, stage="prototypes", parallel=False)
    else:
        is_spectral = CLUSTERING.checked(clustering) == "spectral"
        found = Clusterer(features, bandwidth if is_spectral else None, exact=exact, seed=seed).cluster_all(subsets)

    in_order = iter(found)
    by_class = [ClassPrototypes({region: next(in_order) for region in counts}) for counts in wanted]
    most_wanted = max(max(counts.values()) for counts in wanted)
    return Prototypes(
        by_class * n_classes if is_shared else by_class,
        is_shared,
        _notes(found, exact or is_clusterer(clustering), cap, most_wanted),
    )


def without_rows(prototypes: Prototypes, rows: IntArray, X: Rows) -> Prototypes:
    """Return the prototypes as the means of their other members. A class that has no others keeps its own."""
    is_kept = np.ones(X.shape[0], dtype=bool)
    is_kept[rows] = False

    def of_class(whole: ClassPrototypes) -> ClassPrototypes:
        parts = {region: part.among(is_kept, X) for region, part in whole.clusters.items() if is_kept[part.rows].any()}
        return ClassPrototypes(parts) if parts else whole

    return replace(prototypes, by_class=list(map(of_class, prototypes.by_class)))


def cluster_counts(sizes: Sequence[int], rho: float) -> dict[Region, int]:
    """How many clusters each non-empty region gets (Eq. 5), given the sizes indexed by `Region`."""
    paired = ceil_share(rho, min(sizes[Region.POSITIVE], sizes[Region.NEGATIVE]))

    def count(region: Region) -> int:
        if region in (Region.POSITIVE, Region.NEGATIVE):
            return paired or min(_LONE_REGION_CLUSTERS, sizes[region])
        return ceil_share(rho, sizes[region])

    return {region: count(region) for region in Region if sizes[region] and region != Region.DROPPED}


def _totals(n_prototypes: int | Sequence[int], n_classes: int, is_shared: bool) -> list[int]:
    totals = np.asarray(n_prototypes)
    if totals.shape not in ((), (n_classes,)) or totals.dtype.kind not in "iu" or totals.min() < 1:
        raise ValueError(
            f"n_prototypes must be a whole number of at least 1, or {n_classes} of them; got {n_prototypes!r}."
        )
    return [round(totals.mean())] if is_shared else np.broadcast_to(totals, n_classes).tolist()


def _with_totals(wanted: list[dict[Region, int]], sizes: IntArray, totals: list[int]) -> list[dict[Region, int]]:
    """Every region gets one prototype. Each further one goes to the region that is furthest below its share."""
    shared_out = []
    for shares, rows, total in zip(wanted, sizes, totals, strict=True):
        counts = dict.fromkeys(shares, 1)
        for _ in range(min(total, rows[list(shares)].sum()) - len(shares)):
            needs = {region: shares[region] / (count + 0.5) for region, count in counts.items() if count < rows[region]}
            counts[max(needs, key=needs.__getitem__)] += 1
        shared_out.append(counts)
    return shared_out


def _most_prototypes(n_rows: int) -> int:
    return 500 if n_rows <= _LARGE_ROWS else 200


def _notes(found: list[Clusters], has_full_starts: bool, cap: int, most_wanted: int) -> tuple[str, ...]:
    notes = sorted({clusters.note for clusters in found if clusters.note})
    if not has_full_starts:
        notes.append("k-means takes one short start instead of the best of five.")
    if most_wanted > cap:
        notes.append(f"Prototypes are capped at {cap} a region; ρ asks for up to {most_wanted:,}.")
    return tuple(notes)
