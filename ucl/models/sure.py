"""SURE: kernel ridge regression that retrains on its own best guesses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.candidates import unpack
from ucl._numerics.ridge import outputs_of
from ucl._parameters import AUTO, RIDGE, SOLVER
from ucl.models.base import PerClassClassifier
from ucl.models.estimator import COUNT, NON_NEGATIVE, POSITIVE, Constraint, as_seed, one_of
from ucl.models.feature_maps import FeatureMap
from ucl.models.regressions import (
    MOST_EXACT_ROWS,
    Recipe,
    factorise_all,
    landmarks_per_class,
    summed_scores,
)
from ucl.models.retraining import number_candidates, retrain
from ucl.models.ridge_choice import choose_ridge

_SETTLED = 1e-3
"""On landmarks, retraining ends when no target moves by this much, which is less than the landmarks' own error."""

_RIDGE = Constraint(lambda value: POSITIVE.accepts(value) or one_of(AUTO).accepts(value), "'auto' or a number above 0")


@dataclass(kw_only=True, eq=False, repr=False)
class SURE(PerClassClassifier):
    """Kernel ridge regression that retrains on its own best guesses. It is UCL's default classifier.

    Parameters
    ----------
    guidance : float, default=0.3
        The paper's λ, the push that each row's best candidate gets in every round.
    ridge : float or "auto", default=0.05
        The penalty of the kernel ridge regression. "auto" chooses one from 0.0008 to 3.2 by four-fold
        cross-validation against the candidates, which needs no true labels.
    n_rounds : int, default=50
        How often to retrain. A fit on landmark rows stops sooner if its targets have settled.
    solver : {"auto", "exact"}, default="auto"
        "exact" factors whole kernel matrices in float64. "auto" uses landmark rows on larger data.
    random_state : int, RandomState or None, default=0
        Picks the landmarks.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training targets after the last round.
    ridge_ : float
        The penalty that was used.
    effective_parameters_ : float
        How flexible a class's regression is: the trace of its hat matrix, as a mean over the classes.
    notes_ : list of str
        A sentence on each shortcut of this fit.

    References
    ----------
    Feng and An, "Partial Label Learning with Self-Guided Retraining", AAAI 2019.

    Examples
    --------
    >>> from ucl import SURE
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> SURE().fit(data.X[::2], candidates[::2]).score(data.X[1::2], data.y[1::2]) > 0.9
    True
    """

    guidance: Annotated[float, NON_NEGATIVE] = 0.3
    ridge: Annotated[float | str, _RIDGE] = RIDGE.default
    n_rounds: Annotated[int, COUNT] = 50
    solver: Annotated[str, one_of(*SOLVER.options)] = SOLVER.default
    random_state: Any = 0

    def _fit_per_class(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        self._fit_views(X, candidates, [features], np.zeros(candidates.shape))

    def _fit_views(self, X: Rows, candidates: BoolArray, views: list[FeatureMap], bonus: FloatArray) -> None:
        """Score each class by the mean of its regressions on `views`; `bonus` joins the outputs in every round."""
        cells = number_candidates(candidates)
        n_rows, seed, is_alone = X.shape[0], as_seed(self.random_state), len(views) == 1
        self.ridge_ = self._ridge_for(lambda _: views, X, candidates)
        recipes = [Recipe(v, self.ridge_, self._landmark_count(n_rows, v.is_shared, is_alone), seed) for v in views]
        placed = [(each, cells[each.rows, each.labels]) for each in factorise_all(recipes, X, candidates)]
        coarsest = min(recipes, key=lambda recipe: recipe.n_landmarks)
        tolerance = _SETTLED if coarsest.n_landmarks < n_rows else 0
        ridges, places = [regression.ridge for regression, _ in placed], [where for _, where in placed]
        added = np.append(bonus[candidates], 0.0)
        all_places = np.concatenate(places, axis=None) % len(added)

        def regress(targets: FloatArray) -> FloatArray:
            shares = targets / len(views)
            parts = outputs_of(ridges, [shares[where] for where in places])
            return np.bincount(all_places, np.concatenate(parts, axis=None), len(added)) + added

        fitted, final = retrain(regress, cells, self.guidance, self.n_rounds, tolerance)
        self._regressors = [regression.regressor(fitted[places] / len(views)) for regression, places in placed]
        self.confidence_ = unpack(final[:-1], candidates)
        self.effective_parameters_ = float(np.mean([regression.ridge.effective_parameters for regression, _ in placed]))
        self.notes_ = coarsest.notes("SURE", candidates)

    def _ridge_for(
        self, views_without: Callable[[IntArray], list[FeatureMap]], X: Rows, candidates: BoolArray
    ) -> float:
        if self.ridge != AUTO:
            return float(self.ridge)
        return choose_ridge(views_without, X, candidates, self.guidance, as_seed(self.random_state))

    def _landmark_count(self, n_rows: int, is_shared: bool, is_alone: bool) -> int:
        if self.solver == "exact":
            return n_rows
        if not is_shared:
            return landmarks_per_class(n_rows)
        if n_rows > MOST_EXACT_ROWS:
            return 1536
        return n_rows if is_alone else 768

    def _scores(self, X: Rows) -> FloatArray:
        return summed_scores(self._regressors, X, self.confidence_.shape[1])
