"""SURE: kernel ridge regression that retrains on its own best guesses."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ucl.models.base import PerClassClassifier
from ucl.models.kernels import GaussianKernel, Kernel
from ucl.models.parameters import COUNT, NON_NEGATIVE, POSITIVE, SOLVER, Rule, as_seed
from ucl.models.ridge import ExactRidge, LandmarkRidge, Ridge
from ucl.models.simplex import project_to_candidates
from ucl.stages.arrays import BoolArray, FloatArray, IntArray
from ucl.stages.context import checkpoint
from ucl.stages.distances import sample_rows
from ucl.stages.features import FeatureMap
from ucl.stages.propagation import unpack
from ucl.stages.threads import map_threads, row_blocks

_BANDWIDTH_ROWS = 200


class _Problem(NamedTuple):
    """One factorised regression: a class on its own features, or all classes on shared ones."""

    labels: int | slice
    cells: IntArray
    """Where its targets lie in the vector of all candidates; −1 for a non-candidate."""
    kernel: Kernel
    ridge: Ridge


class SURE(PerClassClassifier):
    """Self-guided retraining (Feng and An, AAAI 2019), and UCL's default classifier.

    Parameters
    ----------
    guidance : the paper's λ, the push that each row's best candidate gets in every round.
    ridge : the penalty of the kernel ridge regression.
    n_rounds : how often to retrain.
    solver : "exact" factors whole kernel matrices in float64; "auto" uses landmarks on larger data.
    random_state : picks the landmarks.

    Attributes
    ----------
    confidence_ : (n, L), the training targets after the last round.
    notes_ : sentences on what was approximated.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "guidance": NON_NEGATIVE,
        "ridge": POSITIVE,
        "n_rounds": COUNT,
        "solver": SOLVER,
    }

    def __init__(
        self,
        *,
        guidance: float = 0.3,
        ridge: float = 0.05,
        n_rounds: int = 50,
        solver: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.guidance = guidance
        self.ridge = ridge
        self.n_rounds = n_rounds
        self.solver = solver
        self.random_state = random_state

    def _fit_features(self, X: FloatArray, candidates: BoolArray, features: FeatureMap) -> None:
        n_landmarks = self._landmark_count(len(X), features.is_shared)
        seed = as_seed(self.random_state)
        cells = np.full(candidates.shape, -1)
        cells[candidates] = np.arange(candidates.sum())

        def factorise(label: int) -> _Problem:
            rows = np.arange(len(X)) if features.is_shared else np.flatnonzero(candidates[:, label])
            labels = slice(None) if features.is_shared else label
            if n_landmarks >= len(X):
                kernel = self._kernel(features, label, X, X, np.float64)
                return _Problem(labels, cells[rows, labels], kernel, ExactRidge(kernel.of_support(), self.ridge, rows))
            landmarks = X[_choose_landmarks(len(X), rows, n_landmarks, seed + label)]
            kernel = self._kernel(features, label, landmarks, X[sample_rows(len(X), _BANDWIDTH_ROWS, seed)], np.float32)
            blocks = ((block, kernel.of(X[block])) for block in row_blocks(len(X)))
            return _Problem(
                labels, cells[rows, labels], kernel, LandmarkRidge(kernel.of_support(), blocks, self.ridge, rows)
            )

        labels = [0] if features.is_shared else np.flatnonzero(candidates.any(axis=0)).tolist()
        problems = map_threads(factorise, labels, stage="classifier")
        fitted, final = self._retrain(problems, cells)
        self._regressors = [(p.labels, p.kernel, *p.ridge.solve(fitted[p.cells])) for p in problems]
        self.confidence_ = unpack(final[:-1], candidates)
        self.notes_ = [f"SURE's kernels use {n_landmarks:,} landmark rows."] if n_landmarks < len(X) else []

    def _landmark_count(self, n_rows: int, is_shared: bool) -> int:
        if self.solver == "exact" or n_rows <= (2000 if is_shared else 300):
            return n_rows
        return 1500 if is_shared else 256 if n_rows <= 2000 else 512

    def _kernel(self, features: FeatureMap, label: int, support: FloatArray, sample: FloatArray, dtype: type) -> Kernel:
        return GaussianKernel(features, label, support, sample, dtype)

    def _outputs(self, ridge: Ridge) -> Callable[[FloatArray], FloatArray]:
        return ridge.outputs

    def _retrain(self, problems: list[_Problem], cells: IntArray) -> tuple[FloatArray, FloatArray]:
        """The targets of the last regression, and those that follow from it.

        Targets are one vector over all candidates, with a zero at its end for the non-candidates to point at.
        """
        width = (cells >= 0).sum(axis=1).max()
        slots = np.take_along_axis(cells, np.argsort(cells < 0, axis=1, kind="stable")[:, :width], axis=1)
        is_candidate, rows = slots >= 0, np.arange(len(slots))
        regressions = [(problem.cells, self._outputs(problem.ridge)) for problem in problems]
        targets = np.append(np.ones(is_candidate.sum()), 0.0)
        outputs = np.empty_like(targets)
        for index in range(self.n_rounds):
            checkpoint("retraining", index / self.n_rounds)
            for own, regress in regressions:
                outputs[own] = regress(targets[own])
            outputs[-1] = -np.inf
            guided = outputs[slots]
            guided[rows, guided.argmax(axis=1)] += self.guidance / 2
            fitted, targets = targets, np.zeros_like(targets)
            targets[slots] = project_to_candidates(guided, is_candidate)
        return fitted, targets

    def _scores(self, X: FloatArray) -> FloatArray:
        scores = np.zeros((len(X), self.confidence_.shape[1]))

        def score(regressor: tuple[int | slice, Kernel, FloatArray, FloatArray]) -> None:
            labels, kernel, coefficients, bias = regressor
            for block in row_blocks(len(X)):
                scores[block, labels] = kernel.of(X[block], np.float64) @ coefficients + bias

        map_threads(score, self._regressors, stage="scores", parallel=len(X) > 256)
        return scores


def _choose_landmarks(n_rows: int, own_rows: IntArray, count: int, seed: int) -> IntArray:
    """Up to half from the class's candidates, near which its score varies most, and the rest from all rows."""
    own = own_rows[sample_rows(len(own_rows), count // 2, seed)]
    others = np.delete(np.arange(n_rows), own)
    return np.concatenate([own, others[sample_rows(len(others), count - len(own), seed)]])
