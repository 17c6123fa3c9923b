"""What all partial-label estimators share: their targets, `predict` and `score`."""

from contextlib import AbstractContextManager
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.inputs import as_indicator, check_candidates
from ucl._runtime.threads import fitting_threads
from ucl.models.constraints import Constraint, check_parameters
from ucl.models.feature_maps import FeatureMap, PlainFeatures


def _is_matrix(y: Any) -> bool:
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    return len(shape) == 2 and shape[1] > 1


class PartialLabelEstimator(BaseEstimator):
    _constraints: ClassVar[dict[str, Constraint]] = {}

    def _threads(self) -> AbstractContextManager[None]:
        return fitting_threads(getattr(self, "n_jobs", None))

    def _check_training_data(self, X: ArrayLike, y: Any) -> tuple[FloatArray, BoolArray]:
        """Check parameters and data, set `classes_`, and return X with the candidate matrix."""
        check_parameters(self, self._constraints)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        features = validate_data(self, X, dtype=np.float64, order="C")
        if _is_matrix(y):
            candidates = as_indicator(y)
            self.classes_ = np.arange(candidates.shape[1])
        else:
            labels = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
            check_classification_targets(labels)
            self.classes_ = np.unique(labels)
            candidates = labels[:, None] == self.classes_
        return features, check_candidates(candidates, len(features))

    def _check_new_data(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Fit on X (n, d) and y: an (n, L) candidate matrix, or n ordinary labels."""
        features, candidates = self._check_training_data(X, y)
        with self._threads():
            self._fit(features, candidates)
        return self

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class PartialLabelClassifier(ClassifierMixin, PartialLabelEstimator):
    def _scores(self, X: FloatArray) -> FloatArray:
        raise NotImplementedError

    def class_scores(self, X: ArrayLike) -> FloatArray:
        """One score per class, (n, L) even for two classes. The highest wins."""
        features = self._check_new_data(X)
        with self._threads():
            return self._scores(features)

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """`class_scores`, except that two classes give scikit-learn's (n,) margin of the second over the first."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Values of `classes_`: column indices after a fit on a candidate matrix."""
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy for 1-D labels; for a candidate matrix, the share of predictions inside their candidate set."""
        if not _is_matrix(y):
            return super().score(X, y, sample_weight)
        scores, candidates = self.class_scores(X), as_indicator(y)
        if candidates.shape != scores.shape:
            raise ValueError(f"Expected candidates of shape {scores.shape} (rows, classes), got {candidates.shape}.")
        covered = candidates[np.arange(len(scores)), scores.argmax(axis=1)]
        return float(np.average(covered, weights=None if sample_weight is None else np.asarray(sample_weight)))


class PerClassClassifier(PartialLabelClassifier):
    """A classifier that can learn each class's score on that class's own features, and so can serve UCL."""

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        self._fit_per_class(PlainFeatures(), X, candidates)

    def _fit_per_class(self, features: FeatureMap, X: FloatArray, candidates: BoolArray) -> None:
        raise NotImplementedError
