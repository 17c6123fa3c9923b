"""LIFT, UCL's ancestor for multi-label data, and the plain-feature model that it is measured against."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, MultiOutputMixin
from sklearn.metrics import accuracy_score

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.clustering import Subset, cluster_by_kmeans
from ucl._numerics.sampling import ceil_share
from ucl._numerics.svm import LinearSVM
from ucl._parameters import LIFT_RATIO
from ucl._runtime.threads import map_threads
from ucl.models.estimator import POSITIVE, POSITIVE_FRACTION, Estimator, as_seed
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.rescaling import UsableRange
from ucl.models.targets import Form, form_of, match_target
from ucl.stages.features import label_specific_features
from ucl.stages.prototypes import ClassPrototypes, Prototypes
from ucl.stages.regions import Region


@dataclass(kw_only=True, eq=False, repr=False)
class BinaryRelevance(MultiOutputMixin, ClassifierMixin, Estimator):
    """One linear SVM per label, with Platt's probabilities."""

    # Outside this range, the SVM's cost C means that it learns nothing, or never converges.
    _usable_range = UsableRange(smallest_spread=1e-4, largest_spread=1e5)
    _depends_on_scale = True

    C: Annotated[float, POSITIVE] = 1.0
    random_state: Any = 0

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Learn from rows that each have any number of true labels.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples, n_labels) or (n_samples,)
            A matrix with 1 where a row has a label, or a set of labels for each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        rows, seed = self._read_training_rows(X), as_seed(self.random_state)
        if form_of(y, is_multi_label=True) is Form.LABELS:
            raise ValueError("y must be a 0/1 matrix with a column per label, or a set of labels for each row.")
        label_sets = self._read_training_target(y, is_multi_label=True)
        if len(label_sets) != rows.shape[0]:
            raise ValueError(f"X has {rows.shape[0]} rows but y has {len(label_sets)}. Give y one row per sample.")
        with self._threads():
            self._features = self._fit_features(rows, label_sets, seed)
            self._shares = label_sets.mean(axis=0)

            def fit_label(label: int) -> LinearSVM | None:
                is_constant = self._shares[label] in (0, 1)
                return (
                    None
                    if is_constant
                    else LinearSVM(self._features.of_class(label, rows), label_sets[:, label], self.C)
                )

            self._models = map_threads(fit_label, range(len(self._shares)), stage="classifier")
        return self

    def _fit_features(self, X: FloatArray, label_sets: BoolArray, seed: int) -> FeatureMap:
        return PlainFeatures()

    def _probabilities(self, X: FloatArray) -> FloatArray:
        probabilities = np.tile(self._shares, (X.shape[0], 1))
        for label, model in enumerate(self._models):
            if model is not None:
                probabilities[:, label] = model.probability(self._features.of_class(label, X))
        return probabilities

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Estimate the probability of each label by itself, with Platt's sigmoid on its SVM's margin.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            A row need not sum to 1.
        """
        return self._map_rows(self._probabilities, X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give each row the labels whose probability is above one half.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            1 where a row gets a label. It may get none.
        """
        return (self.predict_proba(X) > 0.5).astype(int)

    def score(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Measure the share of rows whose labels are all predicted rightly.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples, n_labels) or (n_samples,)
            As for `fit`. A DataFrame's columns are matched to the fitted ones by name.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.

        Returns
        -------
        float
            From 0 to 1.
        """
        predicted = self.predict(X)
        return accuracy_score(
            match_target(y, self._classes, is_multi_label=True), predicted, sample_weight=sample_weight
        )


@dataclass(kw_only=True, eq=False, repr=False)
class LIFT(BinaryRelevance):
    """Multi-label learning with label-specific features, from which UCL descends.

    Each label gets a linear SVM on the distances to k-means prototypes of the rows with it and without it. Scale the
    features to [0, 1] first.

    Parameters
    ----------
    C : float, default=1.0
        The SVMs' cost.
    random_state : int, RandomState or None, default=0
        Seeds the clustering.
    ratio : float, default=0.1
        Each side of a label gets ⌈ratio · min(positives, negatives)⌉ prototypes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        What the columns of a prediction stand for.
    prototypes_ : list of ndarray of shape (n_prototypes, n_features)
        Each label's prototypes, the positive ones first.

    References
    ----------
    Zhang and Wu, "LIFT: Multi-Label Learning with Label-Specific Features", IEEE TPAMI 37(1), 2015.

    Examples
    --------
    >>> from ucl import LIFT
    >>> from ucl.datasets import load_dataset
    >>> data = load_dataset("patches")
    >>> LIFT().fit(data.X, data.label_sets).predict_proba(data.X).shape
    (360, 4)
    """

    _works_on_sparse = True

    ratio: Annotated[float, POSITIVE_FRACTION] = LIFT_RATIO.default

    def _fit_features(self, X: FloatArray, label_sets: BoolArray, seed: int) -> FeatureMap:
        by_label = map_threads(
            lambda marks: label_prototypes(X, marks, self.ratio, seed), list(label_sets.T), stage="prototypes"
        )
        features = label_specific_features(Prototypes(by_label))
        self.prototypes_ = [self._rescaling.undo(centres) for centres in features.centres]
        return features


def label_prototypes(X: FloatArray, marks: BoolArray, ratio: float, seed: int) -> ClassPrototypes:
    sides = {Region.POSITIVE: np.flatnonzero(marks), Region.NEGATIVE: np.flatnonzero(~marks)}
    smaller = min(sides.values(), key=len)
    # Rows that differ have different projections, and counting those works on sparse rows too.
    n_distinct = len(np.unique((X[smaller] * np.random.default_rng(0).random(X.shape[1])).sum(axis=1)))
    count = max(min(ceil_share(ratio, len(smaller)), n_distinct), 1)
    return ClassPrototypes(
        {region: cluster_by_kmeans(X, Subset(rows, count), seed=seed) for region, rows in sides.items() if len(rows)}
    )
