"""What all partial-label estimators share: `fit`, and the ways of asking a classifier."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.inputs import check_candidates
from ucl.models.estimator import Estimator
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.targets import is_labelled, match_target


class PartialLabelEstimator(Estimator):
    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Learn from rows and their candidate labels.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples, n_classes) or (n_samples,)
            A matrix with 1 where a class is a candidate and 0 or −1 elsewhere, which may be sparse or a DataFrame;
            or a set of labels for each row; or one ordinary label for each row, with −1 for unknown.

        Returns
        -------
        self
            The fitted estimator.
        """
        rows, candidates = self._read_training_set(X, y)
        with self._threads():
            self._fit(rows, candidates)
        return self

    def _read_training_set(self, X: ArrayLike, y: Any) -> tuple[Any, BoolArray]:
        rows = self._read_training_rows(X)
        return rows, self._read_candidates(y, rows.shape[0])

    def _read_candidates(self, y: Any, n_rows: int) -> BoolArray:
        return check_candidates(self._read_training_target(y), n_rows)

    def _fit(self, X: Any, candidates: BoolArray) -> None:
        """X is dense, unless the estimator `_works_on_sparse`."""
        raise NotImplementedError


class PartialLabelClassifier(ClassifierMixin, PartialLabelEstimator):
    _sharpness: ClassVar[float] = 6
    """What `predict_proba` multiplies the scores by. For scores from 0 to 1, a full lead gives odds of 400 to 1."""

    def _scores(self, X: Any) -> FloatArray:
        raise NotImplementedError

    def _probabilities(self, scores: FloatArray) -> FloatArray:
        return softmax(self._sharpness * scores, axis=1)

    def class_scores(self, X: ArrayLike) -> FloatArray:
        """Score every class. The highest score wins.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            One column for each of `classes_`, even where there are only two.
        """
        return self._map_rows(self._scores, X)

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Give `class_scores` in scikit-learn's form.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            The scores; for two classes, the lead of the second over the first.
        """
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Turn `class_scores` into shares that sum to 1. They rank a row's classes as the scores do.

        `Jury` calibrates them, alone or as UCL's classifier, so that about nine in ten predictions with a share of 0.9
        are right. The others don't: `PLKNN` gives each class's share of the neighbours' votes, `PLNet` its network's
        softmax, and the rest a softmax of their scores at a fixed temperature. None depends on another row of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            One column for each of `classes_`.
        """
        scores = self.class_scores(X)
        return self._probabilities(scores)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Choose the class with the highest score.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            Values of `classes_`. After a fit on a matrix or a DataFrame, those are column numbers.
        """
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Measure accuracy against true labels, or the covering rate against candidates.

        The covering rate is the share of predictions that are among their row's candidates. It flatters, since a
        false candidate counts as right.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            In any form that `fit` takes. A DataFrame's columns are matched to the fitted ones by name.
            Rows whose label is unknown are left out.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.

        Returns
        -------
        float
            From 0 to 1.
        """
        best = self.class_scores(X).argmax(axis=1)
        accepted = match_target(y, self._classes)
        if len(accepted) != len(best):
            raise ValueError(f"X has {len(best)} rows but y has {len(accepted)}. Give y one row per sample.")
        weights = is_labelled(y, self.classes_) * (1 if sample_weight is None else np.asarray(sample_weight))
        return float(np.average(accepted[np.arange(len(best)), best], weights=weights))


class PerClassClassifier(PartialLabelClassifier):
    """A classifier that can learn each class's score on that class's own features, and so can serve UCL."""

    _works_on_sparse = True

    def _fit(self, X: Rows, candidates: BoolArray) -> None:
        self._fit_per_class(PlainFeatures(), X, candidates)

    def _fit_per_class(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        raise NotImplementedError
