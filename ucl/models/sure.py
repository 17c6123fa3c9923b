"""SURE: kernel ridge regression that retrains on its own best guesses."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.candidates import unpack
from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl._numerics.lowrank import essential_landmarks
from ucl._numerics.ridge import ExactRidge, LandmarkRidge, Ridge
from ucl._numerics.sampling import sample_rows
from ucl._numerics.simplex import project_to_candidates
from ucl._parameters import (
    SOLVER,
)
from ucl._runtime.context import checkpoint
from ucl._runtime.threads import map_threads, row_blocks
from ucl.models.base import PerClassClassifier
from ucl.models.constraints import COUNT, NON_NEGATIVE, POSITIVE, Constraint, as_seed, one_of
from ucl.models.feature_maps import FeatureMap
from ucl.models.kernels import GaussianKernel

_BANDWIDTH_ROWS = 200


class _Problem(NamedTuple):
    """One factorised regression: a class on its own features, or all classes on shared ones."""

    labels: int | slice
    cells: IntArray
    """Where its targets lie in the vector of all candidates; −1 for a non-candidate."""
    kernel: GaussianKernel
    ridge: Ridge


class SURE(PerClassClassifier):
    """Kernel ridge regression that retrains on its own best guesses. It is UCL's default classifier.

    Parameters
    ----------
    guidance : float, default=0.3
        The paper's λ, the push that each row's best candidate gets in every round.
    ridge : float, default=0.05
        The penalty of the kernel ridge regression.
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
        "ridge": POSITIVE,
        "n_rounds": COUNT,
        "solver": one_of(*SOLVER.options),
    }

    def __init__(
        self,
        *,
        guidance: float = 0.3,
        ridge: float = 0.05,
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
        seed, is_alone = as_seed(self.random_state), len(views) == 1
        offered = np.flatnonzero(candidates.any(axis=0)).tolist()
        tasks = [(view, label) for view in views for label in ([0] if view.is_shared else offered)]
        counts = {view.is_shared: self._landmark_count(X.shape[0], view.is_shared, is_alone) for view in views}

        def factorise(task: tuple[FeatureMap, int]) -> _Problem:
            view, label = task
            rows = np.arange(X.shape[0]) if view.is_shared else np.flatnonzero(candidates[:, label])
            labels = slice(None) if view.is_shared else label
            kernel, ridge = self._regression(X, view, label, rows, counts[view.is_shared], seed)
            return _Problem(labels, cells[rows, labels], kernel, ridge)

        problems = map_threads(factorise, tasks, stage="classifier")
        fitted, final = self._retrain(problems, cells, 1 / len(views), bonus[candidates])
        self._regressors = [(p.labels, p.kernel, *p.ridge.solve(fitted[p.cells] / len(views))) for p in problems]
        self.confidence_ = unpack(final[:-1], candidates)
        fewest = min(counts.values())
        self.notes_ = [f"SURE's kernels use up to {fewest:,} landmark rows."] if fewest < X.shape[0] else []

    def _landmark_count(self, n_rows: int, is_shared: bool, is_alone: bool) -> int:
        """A kernel that is factored once can afford more than one that is factored for every class."""
        if self.solver == "exact" or n_rows <= (2000 if is_shared and is_alone else 300):
            return n_rows
        if n_rows > 2000:
            return 1536 if is_shared else 512
        if is_shared:
            return 768
        return 256 if n_rows > 1200 else 128

    def _regression(
        self, X: Rows, view: FeatureMap, label: int, rows: IntArray, n_landmarks: int, seed: int
    ) -> tuple[GaussianKernel, Ridge]:
        n_rows = X.shape[0]
        if n_landmarks >= n_rows:
            kernel = GaussianKernel.on(view, label, X)
            return kernel, ExactRidge(kernel.of_features(kernel.support), self.ridge, rows)
        features_of = _features_by_row(view, label, X)
        landmarks = features_of(_choose_landmarks(n_rows, rows, n_landmarks, seed + label))
        bandwidth = mean_distance(features_of(sample_rows(n_rows, _BANDWIDTH_ROWS, seed)))
        among_landmarks = gaussian_kernel(landmarks, landmarks, bandwidth, np.float32)
        # What is far below the ridge would be smoothed away, so landmarks that add no more than that are left out.
        kept, root = essential_landmarks(among_landmarks, float(np.clip(self.ridge / 200, 5e-5, 5e-4)))
        kernel = GaussianKernel(view, label, landmarks[kept], bandwidth, np.float32)
        blocks = ((block, kernel.of_features(features_of(block))) for block in row_blocks(n_rows))
        return kernel, LandmarkRidge(root, among_landmarks.mean(axis=0)[kept], blocks, self.ridge, rows)

    def _retrain(
        self, problems: list[_Problem], cells: IntArray, share: float, bonus: FloatArray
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
            for problem in problems:
                outputs[problem.cells] += problem.ridge.outputs(shares[problem.cells])
            # Rounding lets classes that tie in theory tie in fact, so that the lowest index wins on any machine.
            guided = outputs[slots]
            guided[rows, guided.round(11).argmax(axis=1)] += self.guidance / 2
            fitted, targets = targets, np.zeros_like(targets)
            targets[slots] = project_to_candidates(guided, is_candidate)
        return fitted, targets

    def _scores(self, X: Rows) -> FloatArray:
        def score(regressor: tuple[int | slice, GaussianKernel, FloatArray, FloatArray]) -> FloatArray:
            _, kernel, coefficients, bias = regressor
            return np.concatenate([kernel.of(X[block]) @ coefficients + bias for block in row_blocks(X.shape[0])])

        scores = np.zeros((X.shape[0], self.confidence_.shape[1]))
        parts = map_threads(score, self._regressors, stage="scores", parallel=X.shape[0] > 256)
        for (labels, *_), part in zip(self._regressors, parts, strict=True):
            scores[:, labels] += part
        return scores


def _features_by_row(view: FeatureMap, label: int, X: Rows) -> Callable[[IntArray | slice], Rows]:
    """Those of few rows are computed once. Those of many would not fit in memory."""
    if len(row_blocks(X.shape[0])) == 1:
        return view.of_class(label, X, np.float32).__getitem__
    return lambda rows: view.of_class(label, X[rows], np.float32)


def _choose_landmarks(n_rows: int, candidate_rows: IntArray, count: int, seed: int) -> IntArray:
    """Up to half from the class's candidates, near which its score varies most, and the rest from all rows."""
    chosen = candidate_rows[sample_rows(len(candidate_rows), count // 2, seed)]
    others = np.delete(np.arange(n_rows), chosen)
    return np.concatenate([chosen, others[sample_rows(len(others), count - len(chosen), seed)]])
