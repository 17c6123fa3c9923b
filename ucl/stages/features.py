"""Step 5: a class's label-specific features are the distances to its prototypes (Eq. 6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ucl._numerics.arrays import FloatArray, Rows
from ucl._numerics.distances import Measurable, Points, Ruler, distances
from ucl._parameters import ALPHA
from ucl.stages.prototypes import Prototypes
from ucl.stages.regions import Region


@dataclass(frozen=True)
class LabelSpecificFeatures:
    """The maps φ, which describe any row afresh for each class.

    Attributes
    ----------
    centres : list of ndarray of shape (n_prototypes, n_features)
        Each class's prototypes.
    weights : list of ndarray of shape (n_prototypes,)
        What the distance to each is multiplied by: α for an uncertain prototype, otherwise 1.
    is_shared : bool
        Whether all classes have the same map.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 6.

    Examples
    --------
    >>> import numpy as np
    >>> from ucl.stages import LabelSpecificFeatures
    >>> features = LabelSpecificFeatures(centres=[np.array([[0.0], [4.0]])], weights=[np.array([1.0, 0.5])])
    >>> features.of_class(0, np.array([[1.0]])).tolist()
    [[1.0, 1.5]]
    """

    centres: Sequence[Rows]
    weights: Sequence[FloatArray]
    is_shared: bool = False

    def of_class(self, label: int, X: Any, dtype: type | None = None) -> FloatArray:
        """Compute one class's features, so that those of all classes are never in memory together.

        Parameters
        ----------
        label : int
            The class's column.
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Rows, scaled as the training rows were.
        dtype : type, default=None
            None is np.float64. With np.float32 they come sooner, and less exactly.

        Returns
        -------
        ndarray of shape (n_samples, n_prototypes)
            The weighted distances to the class's prototypes.
        """
        dtype = dtype or np.float64
        features = distances(
            X if isinstance(X, Points) or sparse.issparse(X) else np.asarray(X), self.centres[label], dtype
        )
        features *= self.weights[label].astype(dtype)
        return features

    def _as_points(self, X: Rows, dtype: type) -> Measurable:
        # The ruler comes from the prototypes, so that a row's features don't depend on the rows that come with it.
        centres = max(self.centres, key=lambda own: own.shape[0])
        is_dense = isinstance(X, np.ndarray) and isinstance(centres, np.ndarray)
        return Points.of(X, dtype, Ruler.around(centres)) if is_dense else X


def label_specific_features(prototypes: Prototypes, *, alpha: float = ALPHA.default) -> LabelSpecificFeatures:
    """Turn prototypes into features: the distances to them, with less weight on the uncertain ones.

    Parameters
    ----------
    prototypes : Prototypes
        From `find_prototypes`.
    alpha : float, default=0.5
        α, the weight of distances to uncertain prototypes.

    Returns
    -------
    LabelSpecificFeatures
        Its `of_class(label, X)` is φ_label(X).

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 6.

    Examples
    --------
    >>> from ucl.stages import Region, find_prototypes, label_specific_features
    >>> regions = [[Region.POSITIVE], [Region.NEGATIVE], [Region.UNCERTAIN]]
    >>> prototypes = find_prototypes([[0], [8], [4]], regions, bandwidth=5)
    >>> label_specific_features(prototypes, alpha=0.5).of_class(0, [[2]]).tolist()
    [[2.0, 6.0, 1.0]]
    """
    return LabelSpecificFeatures(
        centres=[of_class.centres for of_class in prototypes.by_class],
        weights=[np.where(of_class.regions == Region.UNCERTAIN, alpha, 1.0) for of_class in prototypes.by_class],
        is_shared=prototypes.is_shared,
    )
