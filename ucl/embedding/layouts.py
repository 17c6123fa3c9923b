"""Where each row is drawn."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.sampling import sample_rows
from ucl._runtime.cache import digest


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
    sizes, rows = np.array(list(map(len, groups))), np.concatenate(groups)
    starts, group_of = sizes.cumsum() - sizes, np.repeat(np.arange(len(groups)), sizes)
    gaps = np.zeros(len(rows))
    for values in points[rows].T:
        ordered = values[np.lexsort((values, group_of))]
        medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
        gaps += np.abs(values - medians[group_of])
    return rows[np.lexsort((gaps, group_of))[starts]]
