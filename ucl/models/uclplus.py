"""UCL+: UCL with a second view of the data, and with the evidence in which labels occur together."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._parameters import (
    BLEND,
    COOCCURRENCE,
)
from ucl.models.cooccurrence import explanation_shares
from ucl.models.estimator import SWITCH, Constraint
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.sure import SURE
from ucl.models.ucl import UCL

# Below SURE's own push of 0.15, so that it settles close calls and can't overrule the features.
_COOCCURRENCE_BONUS = 0.1
_CLASSIFIER = Constraint(lambda value: isinstance(value, SURE | None), "None or a SURE")


@dataclass(kw_only=True, eq=False, repr=False)
class UCLPlus(UCL):
    """UCL's stages unchanged, with two additions to its SURE classifier.

    This is our extension, not the paper's method.

    Parameters
    ----------
    n_neighbors : int, default=10
        k, the neighbours of each row in the graph.
    sigma : float, default=1.0
        σ, the bandwidth as a multiple of the mean distance between rows.
    beta : float, default=0.95
        β, the share of a row's confidence that comes from its neighbours.
    tau_high : float, default=0.6
        τh. A row is positive for a class when its confidence is above this.
    tau_low : float, default=0.2
        τl. A row is negative below this, and uncertain from here to `tau_high`.
    alpha : float, default=0.5
        α, the weight of distances to uncertain prototypes.
    rho : float, default=0.2
        ρ, prototypes per row of a region.
    partition : str, Strategy or callable, default="pun"
        A name from `ucl.stages.STRATEGIES`, or your own ``rule(confidence, candidates)``, which takes two arrays of
        shape (n_samples, n_classes) and returns one of `ucl.stages.Region`. A rule with a parameter named ``X`` also
        gets the rows. `set_params` reaches its own parameters as ``partition__name``.
    clustering : {"spectral", "kmeans"} or clusterer, default="spectral"
        How a region's rows are grouped into prototypes. Any scikit-learn clusterer will do; `rho` sets its
        `n_clusters`.
    classifier : SURE, default=None
        What learns from the features. It is cloned. None is a `SURE` with its defaults.
    solver : {"auto", "exact"}, default="auto"
        "exact" follows the paper in float64. "auto" takes shortcuts by size, and lists them in `notes_`.
    random_state : int, RandomState or None, default=0
        Seeds the clustering, and the default classifier.
    n_jobs : int, default=None
        The threads to use: None or −1 for all cores, −2 for all but one. Never more than 8, or than
        `threadpoolctl.threadpool_limits` allows. The result does not depend on it.
    n_prototypes : int or list of int, default=None
        If given, the number of prototypes for each class, in place of the number that `rho` gives.
    disambiguator : callable or estimator, default=None
        What takes the place of propagation: ``f(X, candidates)``, which returns confidences of shape
        (n_samples, n_classes), or an estimator whose fit sets `confidence_`. Each row is rescaled over its candidates.
    blend : bool, default=True
        Score each class by the mean of two regressions, on its label-specific features and on the plain ones.
    cooccurrence : bool, default=True
        In every round of retraining, favour the candidate that best explains the rest of its set.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' confidences after propagation.
    regions_ : ndarray of shape (n_samples, n_classes)
        Their regions, as values of `ucl.stages.Region`.
    prototypes_ : list of ndarray of shape (n_prototypes, n_features)
        Each class's prototypes: positive, negative, then uncertain. They are sparse if X was large and sparse.
    classifier_ : estimator
        The fitted classifier.
    notes_ : list of str
        A sentence on each shortcut, cap and fallback of this fit.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, for the stages.
    The additions are described in docs/beyond-the-paper.md.

    Examples
    --------
    >>> from ucl import UCLPlus
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> UCLPlus().fit(data.X[::2], candidates[::2]).score(data.X[1::2], data.y[1::2]) > 0.9
    True
    """

    classifier: Annotated[SURE | None, _CLASSIFIER] = None
    blend: Annotated[bool, SWITCH] = BLEND.default
    cooccurrence: Annotated[bool, SWITCH] = COOCCURRENCE.default

    def _views(self, features: FeatureMap) -> list[FeatureMap]:
        return [PlainFeatures(), features] if self.blend else [features]

    def _fit_classifier(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        assert isinstance(self.classifier_, SURE)
        bonus: FloatArray = np.zeros(candidates.shape)
        if self.cooccurrence:
            bonus = _COOCCURRENCE_BONUS * explanation_shares(self.confidence_, candidates)
        self.classifier_._fit_views(X, candidates, self._views(features), bonus)
