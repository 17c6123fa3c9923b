"""PL-SVM: a margin between the best candidate and the best non-candidate."""

import tempfile
import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._runtime.environment import checkpoint
from ucl.models.base import PerClassClassifier
from ucl.models.estimator import COUNT, POSITIVE
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.rescaling import UsableRange

_IN_MEMORY_BYTES = 2**29


@dataclass(kw_only=True, eq=False, repr=False)
class PLSVM(PerClassClassifier):
    """Linear scores, with a margin between the best candidate and the best non-candidate.

    It is trained by full-batch Pegasos and has no bias term, so standardize the features first. As UCL's classifier it
    does that itself.

    Parameters
    ----------
    regularization : float, default=0.1
        λ in λ/2·‖w‖² + mean hinge loss.
    max_iter : int, default=1000
        The number of Pegasos steps.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    coef_ : list of ndarray of shape (n_features,)
        Each class's weights.
    n_iter_ : int
        The steps taken.

    References
    ----------
    Nguyen and Caruana, "Classification with Partial Labels", KDD 2008.

    Examples
    --------
    >>> from sklearn.preprocessing import scale
    >>> from ucl import PLSVM
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("wine")
    >>> candidates = make_partial(data.y, r=1)
    >>> PLSVM().fit(scale(data.X), candidates).score(scale(data.X), data.y) > 0.9
    True
    """

    # It has no bias term, so it can't separate classes that lie far from zero.
    _usable_range = UsableRange(smallest_spread=1e-4, largest_spread=1e5, farthest_centre=20)
    _depends_on_scale = True
    _sharpness = 3

    regularization: Annotated[float, POSITIVE] = 0.1
    max_iter: Annotated[int, COUNT] = 1000

    def _fit_per_class(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        self._features = features
        self._scalers: list[StandardScaler] = []
        n_views = 1 if features.is_shared else candidates.shape[1]
        is_scaled = not isinstance(features, PlainFeatures)
        with tempfile.TemporaryFile() as spill:
            views: list[FloatArray] = []
            for label in range(n_views):
                unscaled = features.of_class(label, X)
                self._scalers.append(StandardScaler(with_mean=is_scaled, with_std=is_scaled).fit(unscaled))
                view = self._scalers[-1].transform(unscaled).astype(np.float32)
                # Every step reads all classes' features, so past a budget they live in a temporary file.
                if (offset := sum(earlier.nbytes for earlier in views)) > _IN_MEMORY_BYTES:
                    mapped = np.memmap(spill, view.dtype, "r+", offset, view.shape)
                    mapped[:], view = view, mapped
                views.append(view)
            self._weights = self._pegasos(views, candidates)
            self._warn_if_no_better_than_zero(views, candidates)
        unit = 1 if is_scaled else self._rescaling.unit
        self.coef_ = [column / unit for block in self._weights for column in block.T]

    def _pegasos(self, views: list[FloatArray], candidates: BoolArray) -> list[FloatArray]:
        """One block of weights per view: (d, L) for shared features, (d_j, 1) for a class's own."""
        rows, has_rival = np.arange(len(candidates)), ~candidates.all(axis=1)
        width = candidates.shape[1] // len(views)
        weights = [np.zeros((view.shape[1], width), view.dtype) for view in views]
        pull, offered = np.zeros(candidates.shape, views[0].dtype, order="F"), _listed(candidates)
        for step in range(1, self.max_iter + 1):
            checkpoint("classifier", step / self.max_iter)
            best, rival, margins = _margins(views, weights, offered)
            violated = rows[has_rival & (margins < 1)]
            rate = 1 / (self.regularization * step * len(rows))
            pull[violated, best[violated]], pull[violated, rival[violated]] = rate, -rate
            for index, (view, block) in enumerate(zip(views, weights, strict=True)):
                block *= 1 - 1 / step
                block += view.T @ pull[:, index * width : (index + 1) * width]
            pull[violated, best[violated]] = pull[violated, rival[violated]] = 0
            excess = np.sqrt(self.regularization * sum(float(np.vdot(block, block)) for block in weights))
            if excess > 1:
                for block in weights:
                    block /= excess
        self.n_iter_ = self.max_iter
        return weights

    def _warn_if_no_better_than_zero(self, views: list[FloatArray], candidates: BoolArray) -> None:
        """Zero weights have a hinge loss of 1. Steps that are too long for large features end far above that."""
        margins = _margins(views, self._weights, _listed(candidates))[2][~candidates.all(axis=1)]
        if len(margins) and np.maximum(1 - margins, 0).mean() > 1.1:
            message = "PLSVM ended with a higher loss than it began with. Standardize the features, or raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

    def _scores(self, X: Rows) -> FloatArray:
        parts = enumerate(zip(self._scalers, self._weights, strict=True))
        return np.hstack(
            [scaler.transform(self._features.of_class(label, X)) @ block for label, (scaler, block) in parts]
        )


def _listed(candidates: BoolArray) -> IntArray:
    """Return each row's candidates in order. A row with fewer than others repeats its first."""
    order = np.argsort(~candidates, axis=1, kind="stable")[:, : candidates.sum(axis=1).max()]
    return np.where(np.take_along_axis(candidates, order, axis=1), order, order[:, :1])


def _margins(
    views: list[FloatArray], weights: list[FloatArray], offered: IntArray
) -> tuple[IntArray, IntArray, FloatArray]:
    """Each row's best candidate, its best non-candidate, and the lead of the first over the second."""
    first, *others = (view @ block for view, block in zip(views, weights, strict=True))
    scores, rows = np.hstack([first, *others]) if others else first, np.arange(len(offered))
    own = scores[rows[:, None], offered]
    scores[rows[:, None], offered] = -np.inf
    rival = scores.argmax(axis=1)
    return offered[rows, own.argmax(axis=1)], rival, own.max(axis=1) - scores[rows, rival]
