"""LIFT, UCL's ancestor for multi-label data, and the plain-feature model that it is measured against."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.clustering import Subset, cluster_by_kmeans
from ucl._numerics.inputs import as_indicator
from ucl._numerics.sampling import ceil_share
from ucl._parameters import (
    LIFT_RATIO,
)
from ucl._runtime.context import checkpoint
from ucl._runtime.threads import single_threaded_blas
from ucl.models.constraints import POSITIVE, POSITIVE_FRACTION, as_seed, check_parameters
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.stages.features import label_specific_features
from ucl.stages.prototypes import ClassPrototypes, Prototypes
from ucl.stages.regions import Region


class BinaryRelevance(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """One linear SVM per label, with Platt's probabilities."""

    def __init__(self, *, C: float = 1.0, random_state: Any = 0) -> None:
        self.C = C
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Fit on X (n, d) and y, an (n, L) indicator of each row's true labels."""
        check_parameters(self, {"C": POSITIVE})
        features = validate_data(self, X, dtype=np.float64)
        if np.ndim(y) != 2 or np.shape(y)[0] != len(features):
            raise ValueError(
                f"y must be a 0/1 matrix with {len(features)} rows and a column per label; got {np.shape(y)}."
            )
        label_sets, seed = as_indicator(y), as_seed(self.random_state)
        self.classes_ = np.arange(label_sets.shape[1])
        with single_threaded_blas():
            self._features = self._fit_features(features, label_sets, seed)
            self._models = []
            for label, marks in enumerate(label_sets.T):
                checkpoint("classifier", label / len(self.classes_))
                self._models.append(_LabelModel(self._features.of_class(label, features), marks, self.C, seed))
        return self

    def _fit_features(self, X: FloatArray, label_sets: BoolArray, seed: int) -> FeatureMap:
        return PlainFeatures()

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """(n, L), each label's own probability."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return np.column_stack(
            [model.probability(self._features.of_class(j, rows)) for j, model in enumerate(self._models)]
        )

    def predict(self, X: ArrayLike) -> np.ndarray:
        """An (n, L) indicator. A row may get no label."""
        return (self.predict_proba(X) > 0.5).astype(int)


class LIFT(BinaryRelevance):
    """Multi-label learning with label-specific features (Zhang and Wu, TPAMI 2015). Scale features to [0, 1] first.

    Parameters
    ----------
    ratio : each side of a label gets ⌈ratio · min(positives, negatives)⌉ k-means prototypes.
    C : the linear SVMs' cost.
    random_state : seeds the clustering and the calibration folds.

    Attributes
    ----------
    prototypes_ : one array per label, the positive prototypes first.
    """

    def __init__(self, *, ratio: float = LIFT_RATIO.default, C: float = 1.0, random_state: Any = 0) -> None:
        self.ratio = ratio
        self.C = C
        self.random_state = random_state

    def _fit_features(self, X: FloatArray, label_sets: BoolArray, seed: int) -> FeatureMap:
        check_parameters(self, {"ratio": POSITIVE_FRACTION})
        features = label_specific_features(
            Prototypes([label_prototypes(X, marks, self.ratio, seed) for marks in label_sets.T])
        )
        self.prototypes_ = features.centres
        return features


def label_prototypes(X: FloatArray, marks: BoolArray, ratio: float, seed: int) -> ClassPrototypes:
    sides = {Region.POSITIVE: np.flatnonzero(marks), Region.NEGATIVE: np.flatnonzero(~marks)}
    smaller = min(sides.values(), key=len)
    count = max(min(ceil_share(ratio, len(smaller)), len(np.unique(X[smaller], axis=0))), 1)
    return ClassPrototypes(
        {region: cluster_by_kmeans(X, Subset(rows, count), seed=seed) for region, rows in sides.items() if len(rows)}
    )


class _LabelModel:
    def __init__(self, features: FloatArray, marks: BoolArray, cost: float, seed: int) -> None:
        self._centre, self._prior = features.mean(axis=0), float(marks.mean())
        self._n_folds = min(5, marks.sum(), (~marks).sum())
        self._svm = SVC(kernel="linear", C=cost)
        if self._n_folds > 1:
            folds = StratifiedKFold(self._n_folds, shuffle=True, random_state=seed)
            self._svm = CalibratedClassifierCV(self._svm, cv=folds, ensemble=False)
        if self._n_folds:
            self._svm.fit(features - self._centre, marks)

    def probability(self, features: FloatArray) -> FloatArray:
        if self._n_folds > 1:
            return self._svm.predict_proba(features - self._centre)[:, 1]
        if self._n_folds:
            return expit(self._svm.decision_function(features - self._centre))
        return np.full(len(features), self._prior)
