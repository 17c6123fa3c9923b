"""Where each row is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.sampling import sample_rows
from ucl._runtime.environment import digest


class LayoutKind(Enum):
    DATA = auto()
    UMAP = auto()
    PCA = auto()
    GIVEN = auto()


@dataclass(frozen=True)
class Layout:
    points: FloatArray
    kind: LayoutKind
    key: str
    """Changes whenever the points do."""
    is_pending: bool = False

    @property
    def title(self) -> str:
        return {LayoutKind.DATA: "2-D data", LayoutKind.GIVEN: "your layout"}.get(self.kind, self.kind.name)


def layout_key(raw: FloatArray, preprocessing: str) -> str:
    """From the raw features, whose bits are the same on every machine."""
    return f"v1-{digest(raw)}-{preprocessing}"


def principal_plane(X: FloatArray) -> FloatArray:
    from sklearn.utils.extmath import randomized_svd

    centred = X - X.mean(axis=0)
    axes = randomized_svd(centred[sample_rows(len(X), 5000, 0)], 2, random_state=0)[2]
    return np.pad(centred @ axes.T, ((0, 0), (0, 2 - len(axes))))


def places_of_groups(points: FloatArray, groups: Sequence[IntArray]) -> IntArray:
    """For each group, the member nearest to the group's median on the map. A mean could fall between islands."""
    sizes, rows = np.array(list(map(len, groups))), np.concatenate(groups)
    starts, group_of = sizes.cumsum() - sizes, np.repeat(np.arange(len(groups)), sizes)
    gaps = np.zeros(len(rows))
    for values in points[rows].T:
        ordered = values[np.lexsort((values, group_of))]
        medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
        gaps += np.abs(values - medians[group_of])
    return rows[np.lexsort((gaps, group_of))[starts]]


def middles_of_classes(points: FloatArray, marks: BoolArray) -> dict[int, int]:
    """Return, for each class that some row is marked with, a row in the part of the map where it is commonest."""
    from scipy.spatial import KDTree

    rows = sample_rows(len(points), 3000, 0)
    points, marks = points[rows], marks[rows]
    nearest = KDTree(points).query(points, list(range(1, min(len(rows), 15) + 1)))[1]
    shares = np.where(marks, marks[nearest].mean(axis=1), 0)
    labels = np.flatnonzero(marks.any(axis=0))
    hearts = [np.flatnonzero(shares[:, label] >= 0.8 * shares[:, label].max()) for label in labels]
    return dict(zip(labels.tolist(), rows[places_of_groups(points, hearts)].tolist(), strict=True)) if hearts else {}
