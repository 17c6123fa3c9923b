"""SURE: kernel ridge regression that retrains on its own best guesses."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.candidates import unpack
from ucl._numerics.simplex import project_to_candidates
from ucl._parameters import AUTO, RIDGE, SOLVER
from ucl._runtime.environment import checkpoint
from ucl._runtime.threads import map_threads
from ucl.models.base import PerClassClassifier
from ucl.models.constraints import COUNT, NON_NEGATIVE, POSITIVE, Constraint, as_seed, one_of
from ucl.models.feature_maps import FeatureMap
from ucl.models.regressions import MOST_EXACT_ROWS, Recipe, Regression, landmarks_per_class, summed_scores
from ucl.models.ridge_choice import choose_ridge

_Placed = tuple[Regression, IntArray]
"""A regression, and where its targets lie in the vector of all candidates; −1 for a non-candidate."""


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
        How often to retrain.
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

    _constraints: ClassVar[dict[str, Constraint]] = {
        "guidance": NON_NEGATIVE,
        "ridge": Constraint(
            lambda value: POSITIVE.accepts(value) or one_of(AUTO).accepts(value), f"'auto' or {POSITIVE.expected}"
        ),
        "n_rounds": COUNT,
        "solver": one_of(*SOLVER.options),
    }

    def __init__(
        self,
        *,
        guidance: float = 0.3,
        ridge: float | str = RIDGE.default,
        n_rounds: int = 50,
        solver: str = SOLVER.default,
        random_state: Any = 0,
    ) -> None:
        self.guidance = guidance
        self.ridge = ridge
        self.n_rounds = n_rounds
        self.solver = solver
        self.random_state = random_state

    def _fit_per_class(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        self._fit_views(X, candidates, [features], np.zeros(candidates.shape))

    def _fit_views(self, X: Rows, candidates: BoolArray, views: list[FeatureMap], bonus: FloatArray) -> None:
        """Score each class by the mean of its regressions on `views`; `bonus` joins the outputs in every round."""
        cells = np.full(candidates.shape, -1)
        cells[candidates] = np.arange(candidates.sum())
        n_rows, seed, is_alone = X.shape[0], as_seed(self.random_state), len(views) == 1
        self.ridge_ = self._ridge_for(lambda _: views, X, candidates)
        recipes = [Recipe(v, self.ridge_, self._landmark_count(n_rows, v.is_shared, is_alone), seed) for v in views]

        def factorise(task: tuple[Recipe, int]) -> _Placed:
            recipe, label = task
            regression = recipe.factorise(X, candidates, label)
            return regression, cells[regression.rows, regression.labels]

        tasks = [(recipe, label) for recipe in recipes for label in recipe.labels(candidates)]
        placed = map_threads(factorise, tasks, stage="classifier")
        fitted, final = self._retrain(placed, cells, 1 / len(views), bonus[candidates])
        self._regressors = [regression.regressor(fitted[places] / len(views)) for regression, places in placed]
        self.confidence_ = unpack(final[:-1], candidates)
        self.effective_parameters_ = float(np.mean([regression.ridge.effective_parameters for regression, _ in placed]))
        fewest = min(recipe.n_landmarks for recipe in recipes)
        self.notes_ = [f"SURE's kernels use up to {fewest:,} landmark rows."] if fewest < n_rows else []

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

    def _retrain(
        self, placed: list[_Placed], cells: IntArray, share: float, bonus: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """The targets of the last regression, and those that follow from it.

        Targets are one vector over all candidates, with a zero at its end for the non-candidates to point at.
        """
        width = (cells >= 0).sum(axis=1).max()
        slots = np.take_along_axis(cells, np.argsort(cells < 0, axis=1, kind="stable")[:, :width], axis=1)
        is_candidate, rows = slots >= 0, np.arange(len(slots))
        targets = np.append(np.ones(len(bonus)), 0.0)
        for index in range(self.n_rounds):
            checkpoint("retraining", index / self.n_rounds)
            outputs, shares = np.append(bonus, -np.inf), share * targets
            for regression, places in placed:
                outputs[places] += regression.ridge.outputs(shares[places])
            # Rounding lets classes that tie in theory tie in fact, so that the lowest index wins on any machine.
            guided = outputs[slots]
            guided[rows, guided.round(11).argmax(axis=1)] += self.guidance / 2
            fitted, targets = targets, np.zeros_like(targets)
            targets[slots] = project_to_candidates(guided, is_candidate)
        return fitted, targets

    def _scores(self, X: Rows) -> FloatArray:
        return summed_scores(self._regressors, X, self.confidence_.shape[1])
